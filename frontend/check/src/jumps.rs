//! No jump enters a construct, and none leaves an OpenMP region or a `do concurrent`.

use crate::place::is_unordered_loop;
use fortile_source::{Diagnostic, Span};
use fortile_tree::{Label, Program, RETURN_LABEL, Stmt, StmtKind};
use std::collections::HashMap;

pub fn check(program: &Program, body: &[Stmt], diagnostics: &mut Vec<Diagnostic>) {
    let mut survey = Survey::default();
    survey.block(body);
    for (label, jump) in &survey.jumps {
        let destination = &survey.labels[label];
        if let Some(error) = objection(program, jump, destination) {
            let is_written = *label < RETURN_LABEL;
            diagnostics.push(if is_written { error.with_note(destination.span, "the label is here") } else { error });
        }
    }
}

fn objection(program: &Program, jump: &Point, destination: &Point) -> Option<Diagnostic> {
    let shared = jump.inside.iter().zip(&destination.inside).take_while(|&(&a, &b)| std::ptr::eq(a, b)).count();
    if shared < destination.inside.len() {
        let error = Diagnostic::error(jump.span, "this jumps into a construct from outside it");
        return Some(error.with_help("a construct is entered only at its start"));
    }
    if jump.inside[shared..].iter().any(|left| is_unordered_loop(program, left)) {
        let error = Diagnostic::error(jump.span, "this branches out of a 'do concurrent'");
        return Some(error.with_help("an iteration may end early only by 'cycle'"));
    }
    let region = jump.inside[shared..].iter().rev().find_map(|left| match &left.kind {
        StmtKind::Omp(construct) => Some(construct.leaf.name()),
        _ => None,
    })?;
    let error = Diagnostic::error(jump.span, format!("this branches out of an OpenMP '{region}' region"));
    Some(error.with_help("a region is left only at its end, by 'stop' or by '!$omp cancel'"))
}

/// A jump or a label.
struct Point<'a> {
    span: Span,
    /// The constructs around it, from the outermost in.
    inside: Vec<&'a Stmt>,
}

#[derive(Default)]
struct Survey<'a> {
    inside: Vec<&'a Stmt>,
    labels: HashMap<Label, Point<'a>>,
    jumps: Vec<(Label, Point<'a>)>,
}

impl<'a> Survey<'a> {
    fn block(&mut self, block: &'a [Stmt]) {
        for statement in block {
            let here = || Point { span: statement.span, inside: self.inside.clone() };
            self.jumps.extend(statement.jump_targets().into_iter().map(|label| (label, here())));
            if let StmtKind::Label(label) = statement.kind {
                self.labels.insert(label, here());
            }
            let depth = self.inside.len();
            // Old programs jump into the blocks of an `if`, which needs nothing to be set up.
            if !matches!(statement.kind, StmtKind::If(_)) {
                self.inside.push(statement);
            }
            statement.blocks().into_iter().for_each(|inner| self.block(inner));
            self.inside.truncate(depth);
        }
    }
}
