//! Which leaves of a compound directive each clause is for.

use crate::{Association, ClauseKind, Leaf, Terms};

pub fn directive_name(leaves: &[Leaf]) -> String {
    leaves.iter().map(|leaf| leaf.name()).collect::<Vec<_>>().join(" ")
}

/// The leaves of a directive, as their constructs nest.
pub struct Compound {
    leaves: Vec<Leaf>,
}

impl Compound {
    /// `distribute parallel do` is ordered as MLIR nests it: `parallel` first.
    pub fn new(written: &[Leaf]) -> Compound {
        let mut leaves = written.to_vec();
        if let Some(at) = leaves.windows(2).position(|pair| pair == [Leaf::Distribute, Leaf::Parallel]) {
            leaves.swap(at, at + 1);
        }
        Compound { leaves }
    }

    /// From the outermost in.
    pub fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    fn takers(&self, kind: ClauseKind) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.leaves.len()).filter(move |&at| self.leaves[at].clauses().contains(&kind))
    }

    /// The position of the leaf that makes the copies which a clause asks for. The leaves that share a loop share one
    /// data environment, which the first of them holds.
    pub fn owner(&self, kind: ClauseKind) -> usize {
        let innermost = self.takers(kind).next_back().unwrap_or(0);
        let first_loop = self.leaves.iter().position(|leaf| leaf.association() == Association::Loop);
        first_loop.map_or(innermost, |first| first.min(innermost))
    }

    /// The positions of the leaves that get a clause.
    pub fn receivers<V>(&self, terms: &Terms<V>) -> Vec<usize> {
        use ClauseKind::*;
        let (kind, owner) = (terms.kind(), self.owner(terms.kind()));
        let takers = self.takers(kind);
        match kind {
            If if let Terms::If(Some(named), _) = terms => takers.filter(|&at| self.leaves[at] == *named).collect(),
            Nowait => takers.take(1).collect(),
            Collapse | Private | Lastprivate | Linear | Allocate => vec![owner],
            Firstprivate | Reduction => {
                let outer = takers.filter(|&at| at != owner && matches!(self.leaves[at], Leaf::Teams | Leaf::Target));
                outer.chain([owner]).collect()
            }
            _ => takers.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Compound;
    use crate::Leaf::{self, Distribute, Do, Parallel, Simd, Target, Teams};
    use crate::{ReductionModifier, Terms};

    const LONGEST: &[Leaf] = &[Target, Teams, Distribute, Parallel, Do, Simd];

    fn receivers(written: &[Leaf], terms: Terms<i32>) -> Vec<Leaf> {
        let compound = Compound::new(written);
        compound.receivers(&terms).into_iter().map(|at| compound.leaves()[at]).collect()
    }

    #[test]
    fn the_first_loop_leaf_holds_the_copies() {
        assert_eq!(receivers(LONGEST, Terms::Private), [Distribute]);
        assert_eq!(receivers(&[Parallel, Do, Simd], Terms::Lastprivate(None)), [Do]);
        assert_eq!(receivers(&[Parallel, Leaf::Masked], Terms::Private), [Parallel]);
    }

    #[test]
    fn values_are_copied_in_and_reduced_at_each_league_too() {
        assert_eq!(receivers(LONGEST, Terms::Firstprivate), [Target, Teams, Distribute]);
        assert_eq!(receivers(LONGEST, Terms::Reduction(ReductionModifier::Default)), [Teams, Distribute]);
    }

    #[test]
    fn a_condition_is_for_all_that_take_one_unless_it_names_a_leaf() {
        assert_eq!(receivers(LONGEST, Terms::If(None, 1)), [Target, Teams, Parallel, Simd]);
        assert_eq!(receivers(LONGEST, Terms::If(Some(Parallel), 1)), [Parallel]);
    }

    #[test]
    fn nowait_is_for_the_outermost() {
        assert_eq!(receivers(LONGEST, Terms::Nowait), [Target]);
    }
}
