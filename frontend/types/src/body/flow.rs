//! The labels of a unit, and the constructs that a statement may leave.

use fortile_source::{Diagnostic, Fallible, Span};
use fortile_syntax::ast::{self, Name};
use fortile_tree::{Constant, Expr, ExprKind, Label, RETURN_LABEL, Type};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Flow {
    /// The text of each `format` statement.
    pub formats: BTreeMap<Label, Expr>,
    /// The variable and the label of each `assign` statement.
    pub assigned: Vec<(String, Label)>,
    /// Whether a loop here must stay on one thread, being pure or inside a parallel one.
    pub is_serial: bool,
    made_labels: Label,
    /// Of the block that is being read.
    pub depth: usize,
    pub enclosing: Vec<Enclosing>,
}

pub struct Enclosing {
    pub name: Option<String>,
    pub exit: Label,
    pub cycle: Option<Label>,
}

impl Flow {
    pub fn new_label(&mut self) -> Label {
        self.made_labels += 1;
        RETURN_LABEL + self.made_labels
    }

    pub fn note_labels(&mut self, block: &[ast::Stmt]) {
        for statement in block {
            if let ast::StmtKind::AssignLabel(label, variable) = &statement.kind {
                self.assigned.push((variable.text.clone(), *label));
            }
            if let (ast::StmtKind::Format(text), Some(label)) = (&statement.kind, statement.label) {
                let text = ExprKind::Constant(Constant::Text(text[..].into()));
                self.formats.insert(label, Expr::scalar(text, Type::TEXT, statement.span));
            }
            statement.kind.blocks().into_iter().for_each(|inner| self.note_labels(inner));
        }
    }

    pub fn enclosing(&self, name: Option<&Name>, span: Span) -> Fallible<&Enclosing> {
        let matches = |construct: &&Enclosing| {
            name.map_or(construct.cycle.is_some(), |name| construct.name.as_ref() == Some(&name.text))
        };
        self.enclosing.iter().rfind(matches).ok_or_else(|| {
            Diagnostic::error(
                span,
                name.map_or("this is not inside a loop".into(), |name| {
                    format!("this is not inside a construct named '{}'", name.text)
                }),
            )
        })
    }
}
