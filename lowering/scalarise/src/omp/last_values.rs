//! What `lastprivate` and `linear` leave in the original variables.

use super::privates::Copy;
use super::*;

/// For each conditional copy, the number of the latest iteration or section in which this thread set it.
pub struct Stamps<'a>(Vec<(Copy<'a>, Place)>);

impl<'a> Lowering<'a> {
    pub(super) fn copy_out(&mut self, copies: &[Copy<'a>]) {
        for copy in copies.iter().filter(|copy| copy.is_last() && !copy.clause.is_conditional()) {
            self.when(copy.exists(), |this| this.copy_variable(&copy.original, &copy.private));
        }
    }

    pub(super) fn stamps(&mut self, copies: &[Copy<'a>]) -> Stamps<'a> {
        Stamps(
            copies
                .iter()
                .filter(|copy| copy.clause.is_conditional())
                .map(|copy| (copy.clone(), self.mutable("stamp", (-1).into())))
                .collect(),
        )
    }

    /// Emits `body`, in which each assignment to a conditional copy also records `number`.
    pub(super) fn stamping(&mut self, stamps: &Stamps<'a>, number: Expr, body: impl FnOnce(&mut Self)) {
        let mut block = self.capture(body);
        stamps.0.iter().for_each(|(copy, stamp)| {
            add_stamps(&mut block, &copy.private.data().place(), &StmtKind::Assign(stamp.clone(), number.clone()))
        });
        self.frame.block.extend(block);
    }

    /// With `is_shared`, the threads of a team compete, and the latest stamp wins.
    pub(super) fn copy_out_latest(&mut self, stamps: &Stamps<'a>, is_shared: bool) {
        for (copy, stamp) in &stamps.0 {
            if !is_shared {
                self.when(stamp.load().test(Op::Ge, 0), |this| this.copy_variable(&copy.original, &copy.private));
                continue;
            }
            let latest = self.team_word((-1).into());
            self.copy_out_if_later(copy, stamp, &latest);
            self.barrier();
        }
    }

    fn copy_out_if_later(&mut self, copy: &Copy<'a>, stamp: &Place, latest: &Place) {
        self.critical(".lastprivate", |this| {
            this.when(stamp.load().binary(Op::Gt, latest.load()), |this| {
                this.set(latest, stamp.load());
                this.copy_variable(&copy.original, &copy.private);
            });
        });
    }

    /// For each conditional variable of a task loop, a word that all its tasks reach.
    pub(super) fn latest_stamps(&mut self, taskloop: &'a Construct) -> Vec<Place> {
        let conditional = taskloop.clauses.iter().filter(|clause| clause.is_conditional());
        let words: Vec<Place> = conditional
            .flat_map(|clause| &clause.items)
            .map(|_| Place::at(self.table("latest", vec![(-1).into()]), Ty::I64, Origin::Unknown))
            .collect();
        if let Some(nogroup) = taskloop.clause(ClauseKind::Nogroup).filter(|_| !words.is_empty()) {
            self.refuse(nogroup.span, "'nogroup' with a conditional 'lastprivate'");
        }
        words
    }

    pub(super) fn copy_out_later(&mut self, stamps: &Stamps<'a>, latest: &[Place]) {
        stamps.0.iter().zip(latest).for_each(|((copy, stamp), latest)| self.copy_out_if_later(copy, stamp, latest));
    }
}

impl Stamps<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn add_stamps(block: &mut Block, variable: &Place, stamp: &StmtKind) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(|inner| add_stamps(inner, variable, stamp));
        let (is_set, span) = (statement.targets().contains(&variable), statement.span);
        block.push(statement);
        block.extend(is_set.then(|| stamp.clone().at(span)));
    }
}
