//! What `lastprivate` and `linear` leave in the original variables.

use super::privates::PrivateCopy;
use super::{broadcast, regions};
use crate::arrays::assignment;
use crate::context::Context;
use crate::emit::{Builder, Flow};
use fortile_hir::{Block, Expr, Op, Origin, Place, StmtKind, Ty};
use fortile_openmp::ClauseKind;
use fortile_tree::omp::Construct;

/// For each conditional copy, the number of the latest iteration or section in which this thread set it.
pub struct Stamps<'a>(Vec<(PrivateCopy<'a>, Place)>);

impl<'a> Stamps<'a> {
    pub fn start(code: &mut Builder, copies: &[PrivateCopy<'a>]) -> Stamps<'a> {
        let conditional = copies.iter().filter(|copy| copy.clause.is_conditional());
        Stamps(conditional.map(|copy| (copy.clone(), code.mutable("stamp", (-1).into()))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Emits `body`, in which each assignment to a conditional copy also records `number`.
    pub fn around(&self, cx: &mut Context<'a>, number: Expr, body: impl FnOnce(&mut Context<'a>)) {
        let mut block = cx.capture(body);
        self.0.iter().for_each(|(copy, stamp)| {
            add_stamps(&mut block, &copy.private.data().place(), &StmtKind::Assign(stamp.clone(), number.clone()))
        });
        cx.code.extend(block);
    }

    /// With `is_shared`, the threads of a team compete, and the latest stamp wins.
    pub fn copy_out_latest(&self, cx: &mut Context<'a>, is_shared: bool) {
        for (copy, stamp) in &self.0 {
            if !is_shared {
                cx.when(stamp.load().test(Op::Ge, 0), |cx| {
                    assignment::copy_variable(cx, &copy.original, &copy.private)
                });
                continue;
            }
            let latest = broadcast::team_word(cx, (-1).into());
            copy_out_if_later(cx, copy, stamp, &latest);
            regions::barrier(cx);
        }
    }

    pub fn copy_out_later(&self, cx: &mut Context<'a>, latest: &[Place]) {
        self.0.iter().zip(latest).for_each(|((copy, stamp), latest)| copy_out_if_later(cx, copy, stamp, latest));
    }
}

pub fn copy_out<'a>(cx: &mut Context<'a>, copies: &[PrivateCopy<'a>]) {
    for copy in copies.iter().filter(|copy| copy.is_last() && !copy.clause.is_conditional()) {
        cx.when(copy.exists(), |cx| assignment::copy_variable(cx, &copy.original, &copy.private));
    }
}

fn copy_out_if_later<'a>(cx: &mut Context<'a>, copy: &PrivateCopy<'a>, stamp: &Place, latest: &Place) {
    regions::critical(cx, ".lastprivate", |cx| {
        cx.when(stamp.load().binary(Op::Gt, latest.load()), |cx| {
            cx.code.set(latest, stamp.load());
            assignment::copy_variable(cx, &copy.original, &copy.private);
        });
    });
}

/// For each conditional variable of a task loop, a word that all its tasks reach.
pub fn latest_stamps<'a>(cx: &mut Context<'a>, taskloop: &'a Construct) -> Vec<Place> {
    let conditional = taskloop.clauses.iter().filter(|clause| clause.is_conditional());
    let words: Vec<Place> = conditional
        .flat_map(|clause| &clause.items)
        .map(|_| Place::at(cx.code.table("latest", vec![(-1).into()]), Ty::I64, Origin::Unknown))
        .collect();
    if let Some(nogroup) = taskloop.clause(ClauseKind::Nogroup).filter(|_| !words.is_empty()) {
        cx.refuse(nogroup.span, "'nogroup' with a conditional 'lastprivate'");
    }
    words
}

fn add_stamps(block: &mut Block, variable: &Place, stamp: &StmtKind) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(|inner| add_stamps(inner, variable, stamp));
        let (is_set, site) = (statement.targets().contains(&variable), statement.site);
        block.push(statement);
        if is_set {
            block.push(stamp.clone().at(site));
        }
    }
}
