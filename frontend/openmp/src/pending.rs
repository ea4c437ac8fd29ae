//! The one check that no clause is forgotten.

use crate::{AnyClause, ClauseKind, Leaf};
use fortile_source::{Fallible, unsupported};

/// The clauses of one leaf that nothing has acted on yet. A stage takes those that it gives their meaning. It then hands
/// the rest to the next stage, or, where the construct ends with it, calls `finish`.
#[must_use]
pub struct Pending<'a, C> {
    leaf: Leaf,
    left: Vec<&'a C>,
}

impl<'a, C: AnyClause> Pending<'a, C> {
    pub fn new(leaf: Leaf, clauses: &'a [C]) -> Self {
        Pending { leaf, left: clauses.iter().collect() }
    }

    /// Takes the clauses of which `read` makes something, in the order in which they are written.
    pub fn take_with<T>(&mut self, mut read: impl FnMut(&'a C) -> Option<T>) -> Vec<T> {
        let mut taken = Vec::new();
        self.left.retain(|clause| read(clause).map(|found| taken.push(found)).is_none());
        taken
    }

    pub fn take_any(&mut self, kinds: &[ClauseKind]) -> Vec<&'a C> {
        self.left.extract_if(.., |clause| kinds.contains(&clause.kind())).collect()
    }

    pub fn take(&mut self, kind: ClauseKind) -> Vec<&'a C> {
        self.take_any(&[kind])
    }

    /// For a clause that may stand only once.
    pub fn take_one(&mut self, kind: ClauseKind) -> Option<&'a C> {
        let position = self.left.iter().position(|clause| clause.kind() == kind)?;
        Some(self.left.remove(position))
    }

    /// For the next stage, which must take them in its turn.
    pub fn take_rest(&mut self) -> Vec<&'a C> {
        std::mem::take(&mut self.left)
    }

    /// A clause that nothing took is an error.
    pub fn finish(self) -> Fallible {
        match self.left.first() {
            Some(clause) => unsupported(clause.span(), format!("'{}' on '{}'", clause.kind().name(), self.leaf.name())),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Pending;
    use crate::clause_list::tests::written;
    use crate::{AnyClause, ClauseKind, Leaf};

    #[test]
    fn a_clause_that_is_left_is_an_error_at_its_own_place() {
        let clauses = written(&[ClauseKind::Private, ClauseKind::Nowait, ClauseKind::Private]);
        let mut pending = Pending::new(Leaf::Single, &clauses);
        assert_eq!(pending.take(ClauseKind::Private).len(), 2);
        let error = pending.finish().unwrap_err();
        assert_eq!((error.message.as_str(), error.span), ("not supported: 'nowait' on 'single'", clauses[1].span()));
    }

    #[test]
    fn a_clause_is_taken_only_once() {
        let clauses = written(&[ClauseKind::Nowait, ClauseKind::Private]);
        let mut pending = Pending::new(Leaf::Single, &clauses);
        assert!(pending.take_one(ClauseKind::Nowait).is_some());
        assert_eq!(pending.take_with(|clause| Some(clause.kind())), [ClauseKind::Private]);
        assert!(pending.take_rest().is_empty());
        assert_eq!(pending.finish(), Ok(()));
    }
}
