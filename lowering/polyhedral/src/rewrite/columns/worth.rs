//! Whether columns run faster in lanes than one after another.

use super::SHORTEST_LOOP;
use crate::analysis::effort::{self, is_costly};
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::measures::has_loop;
use crate::analysis::strides::is_dense;
use crate::analysis::touches::{Iterations, Touch, motion};
use crate::generate::jam::assigned;
use crate::plan::cost::{Motion, spreads_over_cache};
use fortile_hir::effects::mentions_any;
use fortile_hir::{Block, Expr, Header, Origin, Stmt, StmtKind, Unroll};
use std::collections::BTreeSet;

pub fn is_long(header: &Header) -> bool {
    header.trip_count().as_int().is_none_or(|trips| trips >= SHORTEST_LOOP)
}

/// The bodies of the long innermost loops whose iterations wait for each other.
pub fn recurrences(block: &[Stmt]) -> Vec<&Block> {
    let mut found = Vec::new();
    for statement in block {
        statement
            .walk(&mut |part| found.extend(recurrence(part).filter(|(header, _)| is_long(header)).map(|own| own.1)));
    }
    found
}

/// Whether the columns' elements must be gathered. Nothing if the loops inside do better on their own.
pub fn worth(
    iterations: &Iterations,
    body: &[Stmt],
    work: &BTreeSet<Origin>,
    lanes: u8,
    conditions: &mut Vec<Expr>,
) -> Option<bool> {
    let varying = assigned(body);
    let along = |touch: &Touch, index| motion(touch.memory, index, |part| mentions_any(part, &varying));
    let mut inner: Vec<&Touch> =
        iterations.touches.iter().filter(|touch| touch.loops[1..].iter().any(|header| is_long(header))).collect();
    inner.dedup();
    let in_work_arrays = inner.iter().filter(|touch| work.contains(&touch.memory.origin)).count();
    let is_adjacent = |touch: &Touch| along(touch, iterations.index) == Motion::Contiguous && is_dense(touch.memory);
    let gathered: Vec<_> =
        inner.iter().filter(|touch| along(touch, iterations.index) != Motion::Still && !is_adjacent(touch)).collect();
    let crosses_rows = |touch: &&Touch| {
        touch.loops[1..]
            .iter()
            .filter_map(|header| header.index.as_var())
            .any(|index| along(touch, index) == Motion::Strided)
    };
    let strided_as_written = inner.iter().filter(|touch| is_adjacent(touch) && crosses_rows(touch)).count();
    let recurrences = recurrences(body);
    if gathered.is_empty() {
        return (strided_as_written > 0 || !recurrences.is_empty()).then_some(false);
    }
    let arithmetic: usize = recurrences.iter().map(|body| effort::of(body)[0]).sum();
    if 4 * gathered.len() <= strided_as_written {
        return Some(false);
    }
    // A deeper loop may have the columns side by side.
    let is_shallow = inner.iter().all(|touch| touch.loops[1..].iter().filter(|header| is_long(header)).count() == 1);
    let streams =
        2 * usize::from(lanes) * gathered.iter().map(|touch| touch.memory.origin).collect::<BTreeSet<_>>().len();
    for subscript in gathered
        .iter()
        .flat_map(|touch| &touch.memory.subscripts)
        .filter(|subscript| subscript.index.mentions(iterations.index))
    {
        let test = spreads_over_cache(subscript.stride.clone(), streams);
        conditions.extend((iterations.is_known_before(&test) && !conditions.contains(&test)).then_some(test));
    }
    (is_shallow && recurrences.iter().any(|body| is_costly(body)) && arithmetic + in_work_arrays >= 3 * gathered.len())
        .then_some(true)
}

/// The parts of an innermost loop whose iterations wait for each other.
fn recurrence(statement: &Stmt) -> Option<(&Header, &Block)> {
    let StmtKind::Do(header, _, body) = &statement.kind else { return None };
    if has_loop(body) {
        return None;
    }
    let (read_first, upward) =
        (Liveness::at_start(body, &Live::default()), Header { step: 1.into(), ..(**header).clone() });
    let upward = StmtKind::Do(Box::new(upward), Unroll::default(), body.clone()).at(statement.site);
    let waits = assigned(body).into_iter().any(|var| read_first.contains(var))
        || !Iterations::of(&upward)?.sharing().origins.is_empty();
    waits.then_some((header, body))
}
