//! Checks where jumps go, and drops the labels that nothing jumps to.

use crate::statements::RETURN_LABEL;
use crate::*;
use fortile_source::{Diagnostic, Span};
use std::collections::{HashMap, HashSet};

/// A construct that cannot be jumped into, and its name if it is an OpenMP region, which cannot be left either.
type Fence = (usize, Option<&'static str>);

#[derive(Default)]
struct Survey {
    fences: Vec<Fence>,
    count: usize,
    labels: HashMap<Label, (Span, Vec<Fence>)>,
    jumps: Vec<(Label, Span, Vec<Fence>)>,
    errors: Vec<Diagnostic>,
}

pub fn check_and_prune(body: &mut Vec<Stmt>) -> Vec<Diagnostic> {
    let mut survey = Survey::default();
    survey.block(body);
    for (label, span, inside) in &survey.jumps {
        let Some((place, around)) = survey.labels.get(label) else {
            survey.errors.push(Diagnostic::error(*span, format!("no executable statement has the label {label}")));
            continue;
        };
        let error = match inside.strip_prefix(&around[..]).map(|left| left.iter().rev().find_map(|fence| fence.1)) {
            None => Diagnostic::error(*span, "this jumps into a construct from outside it"),
            Some(Some(region)) => Diagnostic::error(*span, format!("this branches out of an OpenMP '{region}' region"))
                .with_help("a region is left only at its end, by 'stop' or by '!$omp cancel'"),
            Some(None) => continue,
        };
        survey.errors.push(if *label < RETURN_LABEL { error.with_note(*place, "the label is here") } else { error });
    }
    prune(body, &survey.jumps.iter().map(|jump| jump.0).collect());
    survey.errors
}

impl Survey {
    fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            self.jumps
                .extend(statement.jump_targets().into_iter().map(|label| (label, statement.span, self.fences.clone())));
            let fence = match &statement.kind {
                StmtKind::Label(label) => {
                    let earlier = self.labels.insert(*label, (statement.span, self.fences.clone()));
                    self.errors.extend(earlier.map(|earlier| {
                        Diagnostic::error(statement.span, format!("the label {label} is used twice"))
                            .with_note(earlier.0, "first here")
                    }));
                    None
                }
                StmtKind::Omp(construct) => Some(Some(construct.leaf.name())),
                StmtKind::If(_) => None,
                _ => Some(None),
            };
            self.count += 1;
            self.fences.extend(fence.map(|name| (self.count, name)));
            statement.blocks().into_iter().for_each(|inner| self.block(inner));
            self.fences.pop_if(|_| fence.is_some());
        }
    }
}

fn prune(block: &mut Vec<Stmt>, used: &HashSet<Label>) {
    block.retain(|statement| !matches!(statement.kind, StmtKind::Label(label) if !used.contains(&label)));
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| prune(inner, used));
}
