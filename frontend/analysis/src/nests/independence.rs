//! Whether the iterations of a loop depend on each other, or on the world.

use crate::iterations::{Access, Condition, Outlook, Pair, Reader, View, collect, is_scratch};
use crate::{Summaries, statements};
use fortile_tree::effects::Conduct;
use fortile_tree::{Attrs, Program, Stmt, StmtKind, SymbolId};
use std::slice;

/// With more pairs of accesses than this, a loop is not searched for independence.
const MOST_PAIRS: usize = 5000;

/// Whether it does I/O, may stop, or makes a call that is not pure.
pub fn has_side_effects<'a>(summaries: &Summaries<'a>, nest: &'a Stmt) -> bool {
    let footprint = summaries.effects().footprint(slice::from_ref(nest));
    let outward = Conduct::IO | Conduct::INTERNAL_IO | Conduct::ENVIRONMENT | Conduct::STOP | Conduct::ERROR_STOP;
    footprint.conduct.intersects(outward) || footprint.calls.iter().any(|call| !summaries.of_call(call).is_pure())
}

/// Whether it leaves the loop, or changes what a name stands for.
fn is_opaque(statement: &Stmt, all: &[&Stmt]) -> bool {
    let has_label = |label| all.iter().any(|inner| matches!(inner.kind, StmtKind::Label(here) if here == label));
    !statement.jump_targets().into_iter().all(has_label)
        || matches!(
            statement.kind,
            StmtKind::Call(_)
                | StmtKind::Intrinsic(..)
                | StmtKind::PointerAssign(..)
                | StmtKind::Allocate(_)
                | StmtKind::Deallocate(..)
        )
}

fn may_alias(program: &Program, accesses: &[Access]) -> bool {
    let is_alias = |id: SymbolId| {
        let symbol = &program.symbols[id];
        symbol.has(Attrs::POINTER | Attrs::EQUIVALENCED | Attrs::ASSOCIATE) || symbol.located_by.is_some()
    };
    let arrays = || accesses.iter().filter(|access| !access.is_scalar());
    let conflicts =
        |one: &Access, other: &Access| other.variable() != one.variable() && (one.is_write || other.is_write);
    arrays().any(|one| one.expr.path().any(is_alias) && arrays().any(|other| conflicts(one, other)))
}

/// Whether the iterations of a counted loop are proven to be independent, scratch variables apart.
pub fn is_map<'a>(summaries: &Summaries<'a>, statement: &'a Stmt) -> bool {
    let (program, block) = (summaries.program, slice::from_ref(statement));
    let inside = statements(block);
    if has_side_effects(summaries, statement) || inside.iter().any(|inner| is_opaque(inner, &inside)) {
        return false;
    }
    let footprint = summaries.effects().footprint(block);
    let is_fixed = |variable| !footprint.varies(variable);
    let mut reader = Reader::new(program, &is_fixed);
    let index = |inner: &&Stmt| if let StmtKind::Do(control, _) = &inner.kind { Some(control.variable) } else { None };
    let indices: Vec<SymbolId> = inside.iter().filter_map(index).collect();
    let is_own = &|variable| indices.contains(&variable);
    let accesses = collect(Outlook { summaries, deeds: None, view: View::Iterations, is_own }, &mut reader, block);
    let writes = || accesses.iter().filter(|access| access.is_write);
    let is_seen_by_callee = |write: &Access| {
        footprint.calls.iter().any(|call| !summaries.of_call(call).actions_on(program, write.expr).is_empty())
    };
    if may_alias(program, &accesses) || writes().any(is_seen_by_callee) {
        return false;
    }
    let parameters = reader.parameters.len();
    let lasting = writes().filter(|write| !(write.is_scalar() && is_scratch(&accesses, write.variable())));
    let in_loop = || accesses.iter().filter(|other| !other.at.indices.is_empty());
    let pairs = lasting.flat_map(|write| in_loop().filter_map(move |other| Pair::of([write, other], parameters)));
    let pairs: Vec<Pair> = pairs.take(MOST_PAIRS).collect();
    pairs.len() < MOST_PAIRS && !pairs.iter().any(|pair| pair.may_collide(&Condition::differ(1)))
}
