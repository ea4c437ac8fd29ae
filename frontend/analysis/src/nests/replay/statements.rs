//! Writes statements and callees back as Fortran.

use fortile_openmp::{ReductionModifier, Schedule, Terms};
use fortile_tree::omp::{self, Leaf};
use fortile_tree::printer::join;
use fortile_tree::{Attrs, Branch, Expr, Label, Procedure, Program, Shape, Stmt, StmtKind, Symbol, SymbolId};

pub struct Writer<'a> {
    pub program: &'a Program,
    /// Those that typing makes are too large for the source.
    pub labels: Vec<Label>,
}

impl Writer<'_> {
    pub fn block(&mut self, block: &[Stmt]) -> Option<String> {
        block.iter().map(|statement| self.statement(statement)).collect()
    }

    fn label(&mut self, label: Label) -> usize {
        self.labels.extend((!self.labels.contains(&label)).then_some(label));
        self.labels.iter().take_while(|&&known| known != label).count() + 1
    }

    fn statement(&mut self, statement: &Stmt) -> Option<String> {
        let program = self.program;
        let text = |expr: &Expr| program.describe(expr);
        Some(match &statement.kind {
            StmtKind::Assign(target, value) => format!("{} = {}\n", text(target), text(value)),
            StmtKind::Call(call) => {
                format!("call {}({})\n", text(&call.callee), join(call.args.iter().flatten(), text))
            }
            StmtKind::Do(control, body) => {
                let (index, bounds) = (&program.symbols[control.variable].name, join(control.bounds(), text));
                format!("do {index} = {bounds}\n{}end do\n", self.block(body)?)
            }
            StmtKind::Repeat(body) => format!("do\n{}end do\n", self.block(body)?),
            StmtKind::Label(label) => format!("{} continue\n", self.label(*label)),
            StmtKind::Goto(label) => format!("goto {}\n", self.label(*label)),
            StmtKind::If(branches) => self.branches(branches, "if", " then")?,
            StmtKind::Where(branches) => self.branches(branches, "where", "")?,
            StmtKind::Omp(construct) if construct.leaf == Leaf::Barrier => "!$omp barrier\n".into(),
            StmtKind::Omp(construct) if matches!(construct.leaf, Leaf::Parallel | Leaf::Do | Leaf::Simd) => {
                let name = construct.leaf.name();
                let clauses: String =
                    construct.clauses.iter().map(|clause| clause_text(program, clause)).collect::<Option<_>>()?;
                match construct.wrapped() {
                    Some(simd) => format!("!$omp do simd{clauses}\n{}", self.block(&simd.body)?),
                    None => format!("!$omp {name}{clauses}\n{}!$omp end {name}\n", self.block(&construct.body)?),
                }
            }
            _ => return None,
        })
    }

    fn branches(&mut self, branches: &[Branch], keyword: &str, last_word: &str) -> Option<String> {
        let mut texts = Vec::new();
        for (condition, body) in branches {
            let head = match condition {
                Some(condition) => format!("{keyword} ({}){last_word}", self.program.describe(condition)),
                None if keyword == "where" => keyword.into(),
                None => String::new(),
            };
            texts.push(format!("{head}\n{}", self.block(body)?));
        }
        Some(format!("{}end {keyword}\n", texts.join("else ")))
    }

    /// `own` are its dummies, its result and its locals.
    pub fn callee(&mut self, procedure: &Procedure, own: &[SymbolId]) -> Option<String> {
        let (symbols, symbol) = (&self.program.symbols, &self.program.symbols[procedure.symbol]);
        let signature =
            symbol.signature.as_ref().filter(|own| own.stars.is_empty() && procedure.internal.is_empty())?;
        let prefix = match [Attrs::ELEMENTAL, Attrs::PURE].map(|attrs| signature.attrs.contains(attrs)) {
            [true, true] => "elemental ",
            [true, false] => "impure elemental ",
            [false, true] => "pure ",
            [false, false] => "",
        };
        let keyword = if signature.result.is_some() { "function" } else { "subroutine" };
        let mut text =
            format!("{prefix}{keyword} {}({})", symbol.name, join(&signature.dummies, |&id| symbols[id].name.clone()));
        let result = signature.result.map(|id| &symbols[id].name).filter(|&name| *name != symbol.name);
        text.extend(result.map(|name| format!(" result({name})")));
        // Bounds may name the scalars.
        let (scalars, arrays): (Vec<&Symbol>, Vec<_>) =
            own.iter().map(|&id| &symbols[id]).partition(|own| own.shape.rank() == 0);
        for variable in scalars.into_iter().chain(arrays) {
            text += &format!("\n{}", self.declaration(variable)?);
        }
        Some(format!("{text}\n{}end {keyword}\n", self.block(&procedure.body)?))
    }

    fn declaration(&self, variable: &Symbol) -> Option<String> {
        let text = |expr: &Expr| self.program.describe(expr);
        let shape = match &variable.shape {
            Shape::Scalar => String::new(),
            Shape::Explicit(bounds) => {
                format!(
                    "({})",
                    join(bounds, |(lower, upper)| format!(
                        "{}:{}",
                        text(lower),
                        upper.as_ref().map_or("*".into(), text)
                    ))
                )
            }
            Shape::Open(lowers) => format!("({})", join(lowers, |lower| format!("{}:", text(lower)))),
            Shape::AssumedRank => return None,
        };
        let intent = match [Attrs::VALUE, Attrs::IN, Attrs::OUT].map(|attrs| variable.has(attrs)) {
            [true, ..] => ", value",
            [_, true, true] => ", intent(inout)",
            [_, true, false] => ", intent(in)",
            [_, false, true] => ", intent(out)",
            [_, false, false] => "",
        };
        Some(format!("{}{intent} :: {}{shape}", self.program.describe_type(variable.data_type()), variable.name))
    }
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
