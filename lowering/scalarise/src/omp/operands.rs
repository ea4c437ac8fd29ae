//! Evaluates the clauses that the emitter is to process.

use super::clauses::Clauses;
use super::usage::Usage;
use super::{dependences, maps};
use crate::context::Context;
use crate::emit::Flow;
use crate::expressions::Need;
use crate::operand::Operand;
use crate::storage::{Binding, designators};
use crate::values;
use fortile_hir::{self as hir, Expr, Role};
use fortile_openmp::{ClauseKind, Leaf, Terms};
use fortile_tree as tree;
use fortile_tree::omp::{Clause, Construct};

/// A clause that `lower` neither processes nor hands on is an error.
pub fn with_clauses<'a, T>(
    cx: &mut Context<'a>,
    construct: &'a Construct,
    lower: impl FnOnce(&mut Context<'a>, &mut Clauses<'a>) -> T,
) -> T {
    let mut clauses = Clauses::of(construct);
    let result = lower(cx, &mut clauses);
    cx.diagnostics.extend(clauses.finish().err());
    result
}

/// Evaluates the clauses that are left, for the emitter.
pub fn hand_on<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) -> Vec<hir::Clause> {
    hand_on_with(cx, clauses, None)
}

/// `usage` is that of a `target` region.
pub fn hand_on_with<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>, usage: Option<&Usage>) -> Vec<hir::Clause> {
    let (leaf, mut kept) = (clauses.construct.leaf, Vec::new());
    for clause in clauses.hand_on() {
        match (clause.kind(), cx.omp.launch.clone().filter(|_| leaf == Leaf::Teams)) {
            (ClauseKind::Map | ClauseKind::To | ClauseKind::From, _) => {
                kept.extend(maps::map_clause(cx, leaf, clause, usage))
            }
            (ClauseKind::NumTeams, Some([count, _])) => {
                kept.push(hir::Clause::new(Terms::NumTeams { lower: None, upper: count.load() }, clause.span))
            }
            (ClauseKind::ThreadLimit, Some([_, limit])) => {
                kept.push(hir::Clause::new(Terms::ThreadLimit(limit.load()), clause.span))
            }
            _ => kept.push(evaluated(cx, clause)),
        }
    }
    kept
}

fn evaluated<'a>(cx: &mut Context<'a>, clause: &'a Clause) -> hir::Clause {
    if let Some(dependence) = dependences::computed(clause) {
        return dependences::computed_dependence(cx, dependence, &clause.items);
    }
    let terms = clause.terms.map(|value| cx.settled(|cx| values::plain(cx, Operand::of(value))));
    let items = match clause.kind() {
        ClauseKind::Depend => clause.items.iter().flat_map(|item| dependences::dependence_items(cx, item)).collect(),
        // An `affinity` is only a hint.
        _ if clause.has_iterator() => Vec::new(),
        _ => clause.items.iter().map(|item| named_item(cx, item)).collect(),
    };
    hir::Clause::listing(terms, items, clause.span)
}

pub fn named_item<'a>(cx: &mut Context<'a>, item: &'a tree::Expr) -> hir::Item {
    named_items(cx, item, |binding| vec![binding.data().address()]).remove(0)
}

/// One for each address that stands for the item. They are null if it is absent.
pub fn named_items<'a>(
    cx: &mut Context<'a>,
    item: &'a tree::Expr,
    addresses: impl FnOnce(Binding) -> Vec<Expr>,
) -> Vec<hir::Item> {
    let presence = item.root().and_then(|root| cx.names.presence(root));
    let addresses = cx.or_zero(presence, |cx| addresses(designators::locate(cx, Operand::of(item), Need::Place)));
    addresses
        .into_iter()
        .map(|address| hir::Item { name: cx.program.describe(item), address, role: Role::Named })
        .collect()
}
