//! Writes a stretch of nests back as a program of its own, which runs it on captured data.

mod driver;
mod statements;

use crate::iterations::{Outlook, Reader, View, collect, is_automatic};
use crate::{Callee, Summaries, statements};
use fortile_tree::effects::{Actions, Footprint};
use fortile_tree::omp::{self, ClauseKind};
use fortile_tree::printer::join;
use fortile_tree::{Attrs, Call, Expr, ExprKind, Procedure, Program, Stmt, StmtKind, Symbol, SymbolId};
use statements::Writer;
use std::collections::HashSet;

/// A variable, and the components that lead from it to numbers.
#[derive(Clone, PartialEq)]
pub struct Datum(pub Vec<SymbolId>);

impl Datum {
    /// Nothing if there are subscripts on the way, or something that may be missing.
    fn of(program: &Program, designator: &Expr) -> Option<Datum> {
        let mut path: Vec<SymbolId> = designator.parts().map(Expr::whole).collect::<Option<_>>()?;
        let is_there =
            |&id: &SymbolId| program.symbols[id].shape.rank() == 0 && !program.symbols[id].has(Attrs::INDIRECT);
        let is_reached = path[1..].iter().all(is_there) && designator.root().is_some();
        path.reverse();
        (is_reached && designator.ty.is_plain()).then_some(Datum(path))
    }

    /// As the replay declares it.
    fn symbol(&self, program: &Program) -> Symbol {
        let name = Vec::from_iter(self.0.iter().map(|&id| &*program.symbols[id].name)).join("$");
        Symbol { name, ..program.symbols[self.0[self.0.len() - 1]].clone() }
    }
}

pub struct Replay {
    /// All that it names; what is saved before it, and after it, in this order.
    pub data: Vec<Datum>,
    pub inputs: Vec<Datum>,
    pub outputs: Vec<Datum>,
    /// Its arguments are the two files, and the seconds past which one run is enough. It prints the best time of a few
    /// runs, or fails if an output differs.
    pub source: String,
}

/// What statements and their callees name, in the order in which they do.
struct Census<'a, 's> {
    summaries: &'s Summaries<'a>,
    data: Vec<Datum>,
    /// Each with its own variables.
    callees: Vec<(&'a Procedure, Vec<SymbolId>)>,
    has_complex_parts: bool,
}

impl<'a> Census<'a, '_> {
    fn block(&mut self, block: &'a [Stmt], own: &[SymbolId]) -> Option<()> {
        for statement in statements(block) {
            match &statement.kind {
                StmtKind::Call(call) => self.call(call, own)?,
                StmtKind::Do(control, _) => self.add(Datum(vec![control.variable]), own),
                _ => {}
            }
            let is_call = matches!(statement.kind, StmtKind::Call(_));
            statement.expressions().into_iter().filter(|_| !is_call).try_for_each(|expr| self.expression(expr, own))?;
        }
        Some(())
    }

    fn add(&mut self, datum: Datum, own: &[SymbolId]) {
        self.data.extend((!own.contains(&datum.0[0]) && !self.data.contains(&datum)).then_some(datum));
    }

    fn expression(&mut self, expr: &'a Expr, own: &[SymbolId]) -> Option<()> {
        self.has_complex_parts |= matches!(expr.kind, ExprKind::ComplexPart(..));
        match &expr.kind {
            ExprKind::Symbol(_) | ExprKind::Component(..) => self.add(Datum::of(self.summaries.program, expr)?, own),
            ExprKind::Call(call) => self.call(call, own)?,
            ExprKind::Let(..) | ExprKind::ImpliedDo(..) => return None,
            _ if expr.ty.is_plain() => {
                expr.operands().into_iter().try_for_each(|operand| self.expression(operand, own))?
            }
            _ => return None,
        }
        Some(())
    }

    fn call(&mut self, call: &'a Call, own: &[SymbolId]) -> Option<()> {
        let (program, Callee::Defined(id)) = (self.summaries.program, self.summaries.graph.callee(call)) else {
            return None;
        };
        call.args.iter().try_for_each(|actual| self.expression(actual.as_ref()?, own))?;
        let callee = self.summaries.graph.procedure(id);
        if self.callees.iter().any(|known| known.0.symbol == callee.symbol) {
            return Some(());
        }
        let signature = program.symbols[callee.symbol].signature.as_ref()?;
        let mut variables = callee.variables.clone();
        variables.extend(signature.dummies.iter().chain(&signature.result).filter(|id| !callee.variables.contains(id)));
        let is_plain = |&id: &SymbolId| {
            let is_special = program.symbols[id].has(Attrs::INDIRECT | Attrs::OPTIONAL | Attrs::EQUIVALENCED);
            is_automatic(program, id) && program.symbols[id].data_type().is_plain() && !is_special
        };
        variables.iter().all(is_plain).then_some(())?;
        self.callees.push((callee, variables.clone()));
        let bounds = variables.iter().flat_map(|&id| program.symbols[id].specification());
        Vec::from_iter(bounds).into_iter().try_for_each(|bound| self.expression(bound, &variables))?;
        self.block(&callee.body, &variables)
    }

    fn can_be_declared(&self) -> bool {
        let program = self.summaries.program;
        let is_sized = |datum: &Datum| {
            let root = &program.symbols[datum.0[0]];
            !root.shape.is_assumed_size() && !root.has(Attrs::OPTIONAL | Attrs::THREADPRIVATE)
        };
        let callees = self.callees.iter().map(|(callee, _)| program.symbols[callee.symbol].name.clone());
        let mut names = HashSet::new();
        self.data.iter().all(is_sized)
            && self.data.iter().map(|datum| datum.symbol(program).name).chain(callees).all(|name| names.insert(name))
            && !(self.has_complex_parts && self.has_components())
    }

    fn has_components(&self) -> bool {
        self.data.iter().any(|datum| datum.0.len() > 1)
    }
}

fn is_reduced(block: &[Stmt], variable: SymbolId) -> bool {
    let reduces = |clause: &omp::Clause| clause.kind() == ClauseKind::Reduction && clause.names(variable);
    statements(block)
        .iter()
        .any(|inner| matches!(&inner.kind, StmtKind::Omp(found) if found.clauses.iter().any(reduces)))
}

impl Replay {
    /// Nothing unless the block only computes numbers, in arrays with known bounds. If a team is to run it, `private`
    /// has the variables of which each thread has its own.
    pub fn of<'a>(summaries: &Summaries<'a>, block: &'a [Stmt], private: Option<&[SymbolId]>) -> Option<Replay> {
        let (program, all) = (summaries.program, statements(block));
        let is_inside = |label| all.iter().any(|own| matches!(own.kind, StmtKind::Label(here) if here == label));
        let mut census = Census { summaries, data: Vec::new(), callees: Vec::new(), has_complex_parts: false };
        census.block(block, &[])?;
        (census.can_be_declared() && all.iter().flat_map(|own| own.jump_targets()).all(is_inside)).then_some(())?;

        let outlook = Outlook { summaries, deeds: None, view: View::Iterations, is_own: &|_| false };
        let accesses = collect(outlook, &mut Reader::new(program, &|_| false), block);
        let footprint = summaries.effects().footprint(block);
        let of_callees = Vec::from_iter(census.callees.iter().map(|own| summaries.effects().footprint(&own.0.body)));
        // A scalar that is set before it is read is scratch, whose last value the optimiser need not keep.
        let starts_with_read =
            |id: SymbolId| accesses.iter().find(|access| access.variable() == id).is_some_and(|first| !first.is_write);
        let is_input = |datum: &Datum| {
            let id = datum.0[0];
            datum.0.len() > 1
                || program.symbols[id].shape.rank() > 0
                || !footprint.varies(id)
                || starts_with_read(id)
                || is_reduced(block, id)
                || of_callees.iter().any(|own| own.named.contains_key(&id))
        };
        let is_private = |datum: &&Datum| private.is_some_and(|own| own.contains(&datum.0[0]));
        let is_output = |datum: &&Datum| {
            let changes = |own: &Footprint| own.actions_on(datum.0[0]).intersects(Actions::CHANGES);
            (changes(&footprint) || of_callees.iter().any(changes)) && !is_private(datum)
        };
        let (inputs, scratch): (Vec<_>, Vec<_>) = census.data.iter().cloned().partition(is_input);
        let outputs = Vec::from_iter(inputs.iter().filter(is_output).cloned());

        let mut writer = Writer { program, labels: Vec::new() };
        let mut nest = writer.block(block)?;
        if private.is_some() {
            let copied = join(census.data.iter().filter(is_private), |datum| datum.symbol(program).name);
            let clause = if copied.is_empty() { copied } else { format!(" firstprivate({copied})") };
            nest = format!("!$omp parallel{clause}\n{nest}!$omp end parallel\n");
        }
        nest += "contains\n";
        for (callee, own) in &census.callees {
            nest += &writer.callee(callee, own)?;
        }
        let nest = if census.has_components() { nest.replace('%', "$") } else { nest };
        let source = driver::driver_text(program, &inputs, &outputs)
            + &driver::subroutine_text(program, &inputs, &scratch, &nest);
        (!outputs.is_empty()).then_some(Replay { data: census.data, inputs, outputs, source })
    }
}
