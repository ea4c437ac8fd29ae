//! Puts a race into words.

use crate::iterations::{Access, Example, Pair};
use fortile_source::{Diagnostic, Severity};
use fortile_tree::omp::Leaf;
use fortile_tree::{Expr, Program, SymbolId};

/// Who makes the two accesses.
#[derive(Clone, Copy)]
pub enum Sides {
    /// Of so many loops that are shared out.
    Iterations(usize),
    Members(Leaf),
    Tasks,
}

pub struct Narrator<'n> {
    pub program: &'n Program,
    pub parameters: &'n [&'n Expr],
    pub sides: Sides,
}

fn verb(access: &Access) -> &'static str {
    if access.is_write { "writes" } else { "reads" }
}

impl Narrator<'_> {
    fn name(&self, id: SymbolId) -> &str {
        &self.program.symbols[id].name
    }

    pub fn variable<'v>(&'v self, access: &'v Access) -> &'v str {
        access.inside.as_ref().and_then(|inside| inside.hidden_name.as_deref()).unwrap_or(self.name(access.variable()))
    }

    fn noun(&self) -> &'static str {
        match self.sides {
            Sides::Iterations(_) => "iteration",
            Sides::Members(Leaf::Teams) => "team",
            Sides::Members(_) => "thread",
            Sides::Tasks => "task",
        }
    }

    pub fn warning(&self, pair: &Pair, example: Option<Example>) -> Diagnostic {
        let [first, second] = pair.accesses;
        let story = example.map(|example| self.story(pair, &example)).unwrap_or_default();
        let mut warning =
            Diagnostic::warning(first.expr.span, format!("data race on '{}'{story}", self.variable(first)))
                .with_note(second.expr.span, format!("another {} {} it here", self.noun(), verb(second)));
        for access in pair.accesses {
            let note = access.inside.as_ref().and_then(|inside| {
                Some((inside.span?, format!("the call of '{}' {} it here", self.name(inside.callee), verb(access))))
            });
            warning.notes.extend(note.filter(|note| !warning.notes.contains(note)));
        }
        warning
    }

    pub fn remark(&self, pair: &Pair) -> Diagnostic {
        let [first, second] = pair.accesses;
        let message = format!("a race on '{}' is neither proven nor ruled out", self.variable(first));
        Diagnostic::new(Severity::Remark, first.expr.span, message)
            .with_note(second.expr.span, "another iteration may use the same element here")
    }

    fn story(&self, pair: &Pair, example: &Example) -> String {
        let mut given = String::new();
        for (number, (parameter, value)) in self.parameters.iter().zip(&example.parameters).enumerate() {
            if pair.uses_parameter(number) {
                given += &format!("with {} = {value}, ", self.program.describe(parameter));
            }
        }
        let [first, second] = [0, 1].map(|side| {
            let access = pair.accesses[side];
            format!("{} {}", self.doer(access, side, &example.indices[side]), verb(access))
        });
        format!(": {given}{first} {}, which {second}", self.element(pair.accesses[0], example.element.as_deref()))
    }

    /// Such as `i = 1` or `thread 0`.
    fn doer(&self, access: &Access, side: usize, values: &[i64]) -> String {
        let depths = match (self.sides, access.at.unit) {
            (Sides::Iterations(depth), _) => 0..depth,
            (Sides::Members(_), None) => return format!("{} {}", self.noun(), values[0]),
            (Sides::Members(_), Some(unit)) => unit.depth..unit.depth + unit.construct.loops().len(),
            (Sides::Tasks, _) => 0..0,
        };
        let indices = access.at.indices.iter().zip(values).take(depths.end).skip(depths.start);
        let iteration: Vec<String> = indices.map(|(&index, value)| format!("{} = {value}", self.name(index))).collect();
        match side {
            _ if !iteration.is_empty() => iteration.join(", "),
            0 => format!("one {}", self.noun()),
            _ => "another".into(),
        }
    }

    fn element(&self, access: &Access, subscripts: Option<&[i64]>) -> String {
        if let Some(name) = access.inside.as_ref().and_then(|inside| inside.hidden_name.clone()) {
            return name;
        }
        let Some(subscripts) = subscripts else { return format!("an element of {}", self.variable(access)) };
        let (mut subscripts, mut parts) = (subscripts.iter().map(i64::to_string), Vec::new());
        for symbol in access.path.iter().map(|step| &self.program.symbols[step.symbol]) {
            let (name, own) = (&symbol.name, Vec::from_iter(subscripts.by_ref().take(symbol.shape.rank())));
            parts.push(if own.is_empty() { name.clone() } else { format!("{name}({})", own.join(", ")) });
        }
        parts.join("%")
    }
}
