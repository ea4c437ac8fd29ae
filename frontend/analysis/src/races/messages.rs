//! Puts a race into words.

use crate::iterations::{Access, Example, Pair};
use fortile_source::{Diagnostic, Severity};
use fortile_tree::{Expr, Program, SymbolId};

pub struct Narrator<'n> {
    pub program: &'n Program,
    pub parameters: &'n [&'n Expr],
    /// How many loops are shared out.
    pub depth: usize,
}

fn verb(access: &Access) -> &'static str {
    if access.is_write { "writes" } else { "reads" }
}

impl Narrator<'_> {
    fn name(&self, id: SymbolId) -> &str {
        &self.program.symbols[id].name
    }

    pub fn warning(&self, pair: &Pair, example: Option<Example>) -> Diagnostic {
        let [first, second] = pair.accesses;
        let story = example.map(|example| self.story(pair, &example)).unwrap_or_default();
        Diagnostic::warning(first.expr.span, format!("data race on '{}'{story}", self.name(first.variable())))
            .with_note(second.expr.span, format!("another iteration {} it here", verb(second)))
    }

    pub fn remark(&self, pair: &Pair) -> Diagnostic {
        let [first, second] = pair.accesses;
        let message = format!("a race on '{}' is neither proven nor ruled out", self.name(first.variable()));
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
        let [first, second] = [0, 1].map(|side| self.deed(pair.accesses[side], &example.indices[side]));
        format!(": {given}{first} {}, which {second}", self.element(pair.accesses[0], &example.element))
    }

    /// Such as `i = 1 writes`.
    fn deed(&self, access: &Access, values: &[i64]) -> String {
        let indices = access.at.indices.iter().zip(values).take(self.depth);
        let iteration: Vec<String> = indices.map(|(&index, value)| format!("{} = {value}", self.name(index))).collect();
        format!("{} {}", iteration.join(", "), verb(access))
    }

    fn element(&self, access: &Access, subscripts: &[i64]) -> String {
        let (mut subscripts, mut parts) = (subscripts.iter().map(i64::to_string), Vec::new());
        for step in &access.path {
            let (name, own) = (self.name(step.symbol), Vec::from_iter(subscripts.by_ref().take(step.subscripts.len())));
            parts.push(if own.is_empty() { name.to_string() } else { format!("{name}({})", own.join(", ")) });
        }
        parts.join("%")
    }
}
