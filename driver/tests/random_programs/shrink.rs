//! Makes a program smaller for as long as it keeps its fault.

use crate::draft::{Choice, Draft, Edit, Edits};
use std::collections::BTreeSet;

struct Shrinker<'a, F> {
    draft: &'a Draft,
    edits: Edits<'a>,
    keeps_fault: F,
}

pub fn shrink(draft: &Draft, keeps_fault: impl FnMut(&str) -> bool) -> String {
    let mut shrinker = Shrinker { draft, edits: Edits::new(), keeps_fault };
    shrinker.simplify_runs(Choice::is_statement);
    shrinker.promote_stand_ins();
    shrinker.simplify_runs(Choice::has_simplest);
    draft.render(&shrinker.edits).source
}

impl<'a, F: FnMut(&str) -> bool> Shrinker<'a, F> {
    fn choices(&self, wanted: impl Fn(&Choice) -> bool) -> Vec<&'a Choice> {
        self.draft.render(&self.edits).choices.into_iter().filter(|choice| wanted(choice)).collect()
    }

    fn attempt(&mut self, more: impl IntoIterator<Item = (usize, Edit<'a>)>) -> bool {
        let mut edits = self.edits.clone();
        edits.extend(more);
        let [before, after] = [&self.edits, &edits].map(|edits| self.draft.render(edits).source);
        let is_better = after.len() < before.len() && (self.keeps_fault)(&after);
        if is_better {
            self.edits = edits;
        }
        is_better
    }

    /// Tries long runs of choices first, since most of a program has no part in its fault.
    fn simplify_runs(&mut self, wanted: fn(&Choice) -> bool) {
        let mut length = self.choices(wanted).len();
        while length > 0 {
            length = length.div_ceil(3);
            for run in self.choices(wanted).chunks(length) {
                self.attempt(run.iter().map(|choice| (choice.id, Edit::Simplest)));
            }
            length -= usize::from(length == 1);
        }
    }

    fn promote_stand_ins(&mut self) {
        let mut tried = BTreeSet::new();
        while let Some(&choice) = self.choices(|choice| !tried.contains(&choice.id)).first() {
            tried.insert(choice.id);
            choice.stand_ins().into_iter().any(|inner| self.attempt([(choice.id, Edit::StandIn(inner))]));
        }
    }
}
