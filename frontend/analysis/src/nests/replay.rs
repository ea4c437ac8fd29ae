//! Writes a nest back as a program of its own, which runs it on captured data.

use crate::iterations::{Outlook, Reader, View, collect};
use crate::{Summaries, statements};
use fortile_openmp::{ReductionModifier, Schedule, Terms};
use fortile_tree::omp::{self, ClauseKind, Leaf};
use fortile_tree::{Attrs, Branch, Expr, ExprKind, Program, Stmt, StmtKind, Symbol, SymbolId, Type};
use std::collections::HashSet;

/// The first bytes of a capture. The digit is the version of its format.
const MAGIC: &str = "FORTCAP1";

pub struct Replay {
    /// The variables that are saved before the nest, and after it, in this order.
    pub inputs: Vec<SymbolId>,
    pub outputs: Vec<SymbolId>,
    /// Its arguments are the two files, and the seconds past which one run is enough. It prints the best time of a few
    /// runs, or fails if an output differs.
    pub source: String,
}

fn block_text(program: &Program, block: &[Stmt]) -> Option<String> {
    block.iter().map(|statement| statement_text(program, statement)).collect()
}

fn statement_text(program: &Program, statement: &Stmt) -> Option<String> {
    let text = |expr: &Expr| program.describe(expr);
    Some(match &statement.kind {
        StmtKind::Assign(target, value) => format!("{} = {}\n", text(target), text(value)),
        StmtKind::Do(control, body) => {
            let [first, last, step] = control.bounds().map(text);
            format!(
                "do {} = {first}, {last}, {step}\n{}end do\n",
                program.symbols[control.variable].name,
                block_text(program, body)?
            )
        }
        StmtKind::If(branches) => {
            let branch = |(condition, body): &Branch| {
                let head =
                    condition.as_ref().map_or(String::new(), |condition| format!("if ({}) then", text(condition)));
                Some(format!("{head}\n{}", block_text(program, body)?))
            };
            branches.iter().map(branch).collect::<Option<Vec<_>>>()?.join("else ") + "end if\n"
        }
        StmtKind::Omp(construct) if matches!(construct.leaf, Leaf::Parallel | Leaf::Do | Leaf::Simd) => {
            let name = construct.leaf.name();
            let clauses: String =
                construct.clauses.iter().map(|clause| clause_text(program, clause)).collect::<Option<_>>()?;
            match construct.wrapped() {
                Some(simd) => format!("!$omp do simd{clauses}\n{}", block_text(program, &simd.body)?),
                None => format!("!$omp {name}{clauses}\n{}!$omp end {name}\n", block_text(program, &construct.body)?),
            }
        }
        _ => return None,
    })
}

fn clause_text(program: &Program, clause: &omp::Clause) -> Option<String> {
    use omp::Reducer;
    use omp::ReductionOperator::{Add, Max, Min, Multiply};
    let (name, keywords) = (clause.kind().name(), clause.terms.keywords().into_iter().map(String::from));
    let list = keywords.chain(clause.expressions().map(|part| program.describe(part))).collect::<Vec<_>>().join(", ");
    Some(match (&clause.terms, clause.reducers.first()) {
        _ if clause.is_implicit => String::new(),
        (Terms::Shared, _) => String::new(),
        (Terms::Nowait, _) => " nowait".into(),
        (
            Terms::Reduction(ReductionModifier::Default),
            Some(Reducer::Builtin(operator @ (Add | Multiply | Max | Min))),
        ) => {
            format!(
                " reduction({}: {list})",
                match operator {
                    Add => "+",
                    Multiply => "*",
                    Max => "max",
                    _ => "min",
                }
            )
        }
        (
            Terms::Private
            | Terms::Firstprivate
            | Terms::Collapse(_)
            | Terms::NumThreads(_)
            | Terms::Safelen(_)
            | Terms::Schedule(Schedule { order: None, is_for_simd: false, .. }),
            _,
        ) => format!(" {name}({list})"),
        _ => return None,
    })
}

/// The variables of a nest in the order in which it names them, if a replay can declare them all.
fn variables(program: &Program, nest: &Stmt) -> Option<Vec<SymbolId>> {
    let (mut named, mut is_plain) = (Vec::new(), true);
    nest.walk(&mut |statement| {
        if let StmtKind::Do(control, _) = &statement.kind {
            named.push(control.variable);
        }
        for expression in statement.expressions() {
            expression.walk(&mut |part| {
                named.extend(part.as_symbol());
                is_plain &= part.ty.is_plain() && !matches!(part.kind, ExprKind::Let(..) | ExprKind::ImpliedDo(..));
            });
        }
    });
    let mut seen = HashSet::new();
    named.retain(|&id| seen.insert(id));
    let mut names = HashSet::new();
    let can_be_declared = named.iter().map(|&id| &program.symbols[id]).all(|symbol| {
        names.insert(&symbol.name)
            && !symbol.shape.is_assumed_size()
            && !symbol.has(Attrs::OPTIONAL | Attrs::THREADPRIVATE)
    });
    (is_plain && can_be_declared).then_some(named)
}

fn is_reduced(block: &[Stmt], variable: SymbolId) -> bool {
    let reduces = |clause: &omp::Clause| clause.kind() == ClauseKind::Reduction && clause.names(variable);
    statements(block)
        .iter()
        .any(|inner| matches!(&inner.kind, StmtKind::Omp(found) if found.clauses.iter().any(reduces)))
}

impl Replay {
    /// Nothing unless the nest is plain assignments to numbers, whose arrays have known bounds.
    pub(super) fn of<'a>(summaries: &Summaries<'a>, statement: &'a Stmt) -> Option<Replay> {
        let (program, block) = (summaries.program, std::slice::from_ref(statement));
        let (nest, named) = (statement_text(program, statement)?, variables(program, statement)?);
        let outlook = Outlook { summaries, deeds: None, view: View::Iterations, is_own: &|_| false };
        let accesses = collect(outlook, &mut Reader::new(program, &|_| false), block);
        let footprint = summaries.effects().footprint(block);
        // A scalar that is set before it is read is scratch, whose last value the optimiser need not keep.
        let starts_with_read =
            |id: SymbolId| accesses.iter().find(|access| access.variable() == id).is_some_and(|first| !first.is_write);
        let is_input = |&id: &SymbolId| {
            program.symbols[id].shape.rank() > 0
                || !footprint.varies(id)
                || starts_with_read(id)
                || is_reduced(block, id)
        };
        let (inputs, scratch): (Vec<_>, Vec<_>) = named.into_iter().partition(is_input);
        let outputs: Vec<_> = inputs.iter().copied().filter(|&id| footprint.varies(id)).collect();
        let source = driver_text(program, &inputs, &outputs) + &subroutine_text(program, &inputs, &scratch, &nest);
        (!outputs.is_empty()).then_some(Replay { inputs, outputs, source })
    }
}

/// No name of the user's has a `$`.
fn bounds_text(symbol: &Symbol) -> String {
    let dimension = |number| format!("{0}$(1, {number}):{0}$(1, {number}) + {0}$(2, {number}) - 1", symbol.name);
    let dimensions: Vec<String> = (1..=symbol.shape.rank()).map(dimension).collect();
    if dimensions.is_empty() { String::new() } else { format!("({})", dimensions.join(", ")) }
}

fn argument_list(program: &Program, inputs: &[SymbolId]) -> String {
    inputs.iter().map(|&id| format!("{0}, {0}$", program.symbols[id].name)).collect::<Vec<_>>().join(", ")
}

fn declaration(program: &Program, symbol: &Symbol, rest: &str) -> String {
    let (name, rank) = (&symbol.name, symbol.shape.rank());
    format!("integer(8) :: {name}$(2, {rank})\n{}{rest}\n", program.describe_type(symbol.data_type()))
}

fn subroutine_text(program: &Program, inputs: &[SymbolId], scratch: &[SymbolId], nest: &str) -> String {
    let mut text = format!("subroutine nest$({})\n", argument_list(program, inputs));
    for symbol in inputs.iter().chain(scratch).map(|&id| &program.symbols[id]) {
        text += &declaration(program, symbol, &format!(" :: {}{}", symbol.name, bounds_text(symbol)));
    }
    text + nest + "end subroutine\n"
}

/// It names the variables by number, so that none of them hides an intrinsic.
fn driver_text(program: &Program, inputs: &[SymbolId], outputs: &[SymbolId]) -> String {
    let (mut declarations, mut load, mut compare, mut arguments) =
        (String::new(), String::new(), String::new(), Vec::new());
    for (number, id) in inputs.iter().enumerate() {
        let symbol = Symbol { name: format!("v{number}"), ..program.symbols[*id].clone() };
        let (name, bounds) = (&symbol.name, bounds_text(&symbol));
        let shape =
            if bounds.is_empty() { String::new() } else { format!("({})", vec![":"; symbol.shape.rank()].join(", ")) };
        declarations +=
            &declaration(program, &symbol, &format!(", allocatable :: {name}{shape}, {name}_wanted{shape}"));
        load += &format!("read (10) {name}$\nif (run == 1) allocate ({name}{bounds})\nread (10) {name}\n");
        arguments.push(format!("{name}, {name}$"));
        let differs = match symbol.data_type() {
            Type::Integer(_) => format!("any([{name} /= {name}_wanted])"),
            Type::Logical(_) => format!("any([{name} .neqv. {name}_wanted])"),
            // Fused and regrouped operations round differently, by a few of the largest element's last digits.
            _ => format!(
                "any([.not. ({name} == {name}_wanted .or. abs({name} - {name}_wanted) <= 1000 * spacing(maxval([abs({name}_wanted)])))])"
            ),
        };
        if outputs.contains(id) {
            compare += &format!(
                "read (11) {name}$\nallocate ({name}_wanted{bounds})\nread (11) {name}_wanted\nif ({differs}) error stop 'its output differs'\n"
            );
        }
    }
    format!(
        "program replay\n{declarations}character(4096) :: path\ncharacter(8) :: magic\ninteger(8) :: start, finish, rate\n\
         integer :: run\nreal(8) :: best = huge(1d0), total = 0, hopeless\n\
         call get_command_argument(3, path)\nread (path, *) hopeless\n\
         do run = 1, 2\ncall get_command_argument(run, path)\n\
         open (9 + run, file=path, access='stream', status='old', action='read')\nread (9 + run) magic\n\
         if (magic /= '{MAGIC}') error stop 'this is not a capture in version 1 of the format'\nend do\n\
         do run = 1, 100\nread (10, pos=9)\n{load}\
         call system_clock(start, rate)\ncall nest$({})\ncall system_clock(finish)\n\
         best = min(best, real(finish - start, 8) / rate)\ntotal = total + real(finish - start, 8) / rate\n\
         if (run >= 3 .and. total > 0.1d0 .or. best > hopeless + 0.01d0) exit\nend do\n{compare}print '(es14.6)', best\nend program\n\n",
        arguments.join(", ")
    )
}
