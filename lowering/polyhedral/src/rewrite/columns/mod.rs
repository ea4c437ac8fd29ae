//! Runs a loop over independent columns with one column in each lane.
//!
//! The loop is cut into strips, and moves inside the loops of its body: each stretch of statements between them runs
//! for a whole strip. Scalars that last longer than a stretch become rows, and work arrays get a row for each element.

mod short_loops;
mod staging;
mod strips;
mod worth;

use super::{Counted, in_turn, work_arrays};
use crate::analysis::effort;
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::measures::size;
use crate::analysis::strides::UnitStrides;
use crate::analysis::sums::Sum;
use crate::analysis::touches::{Iterations, are_laid_out_alike, has_fixed_layout};
use crate::generate::jam::assigned;
use crate::region::Setting;
use crate::{Change, Machine};
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, Expr, Function, Memory, Op, Origin, Place, Routine, Stmt, Subscript, Ty, Unroll};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;
use strips::{Strips, inside_out, ordered_stretch};
use worth::worth;

const LARGEST_BODY: usize = 12_000;
/// Long rows keep the prefetcher running.
const WIDEST_STRIP: i64 = 256;
/// For a work array whose length is not known at compile time.
const USUAL_LEVELS: i64 = 64;
const LARGEST_EXTENT: i64 = 1 << 16;
const CACHE_LINE: i64 = 64;
/// A loop with a constant count below this is unrolled, and is no reason to turn a nest inside out.
const SHORTEST_LOOP: i64 = 8;

pub fn vectorise(
    function: &mut Function,
    setting: &mut Setting,
    machine: Machine,
    nest: &Stmt,
    live_after: &Live,
) -> Option<(Block, Vec<Change>)> {
    let whole = slice::from_ref(nest);
    let lanes = effort::lanes(whole, machine.vector_bytes)
        .filter(|_| size(whole) <= LARGEST_BODY && effort::of(whole)[0] > 0)?;
    let mut counted = Counted::of(function, nest, live_after)?;
    counted.save_inner_bounds(function);
    let UnitStrides { mut block, mut conditions } = UnitStrides::assume(&[counted.nest()]);
    let mut contiguous = block.pop()?;
    let unroll = |function: &mut Function, nest: &mut Stmt| {
        let body = std::mem::take(nest.blocks_mut()[0]);
        *nest.blocks_mut()[0] = short_loops::unrolled(function, &body, &body, &counted.live);
    };
    unroll(function, &mut contiguous);
    let staged = staging::stage(function, setting, &mut contiguous);
    unroll(function, &mut contiguous);
    conditions.extend(staged.conditions);
    let (iterations, body) = (Iterations::of(&contiguous)?, contiguous.blocks().pop()?);
    let sharing = iterations.sharing();
    let arrays =
        |origin: &Origin| iterations.touches.iter().filter(|touch| touch.memory.origin == *origin).collect::<Vec<_>>();
    let is_work_array = |origin: &Origin| {
        let own = arrays(origin);
        own.iter().all(|touch| {
            are_laid_out_alike(touch.memory, own[0].memory)
                && !Place::from(touch.memory.clone()).load().mentions(iterations.index)
        }) && has_fixed_layout(own[0].memory, &iterations.effects)
            && !own[0].memory.subscripts.is_empty()
    };
    let (work, shared): (BTreeSet<_>, BTreeSet<_>) = sharing.origins.iter().partition(|origin| is_work_array(origin));
    let is_gathered = worth(&iterations, body, &work, lanes, &mut conditions)?;
    if counted.header.trip_count().as_int().is_some_and(|trips| trips < 2 * i64::from(lanes)) {
        return None;
    }
    let carried = iterations.effects.vars.iter().copied().filter(|&var| counted.live.contains(var)).collect();
    let mut body = inside_out(function, body, &Expr::from(true), &iterations, &counted.live)?;
    let ordered = ordered_stretch(&body, &carried, &shared)?;
    conditions.extend(sharing.conditions);
    let of_program = &work - &staged.origins;
    if !of_program.is_empty() {
        conditions.push(setting.with_isl(|_, context| {
            work_arrays::condition(context, &iterations, contiguous.blocks()[0], &of_program)
        })?);
    }

    let hulls: Vec<_> = work
        .iter()
        .map(|origin| Some((arrays(origin)[0].memory, iterations.hull(&arrays(origin))?)))
        .collect::<Option<_>>()?;
    // Two vectors hide each other's waits, unless the copies would then crowd the cache.
    let width = match is_gathered {
        true if staged.origins.is_empty() => 2 * i64::from(lanes),
        true => lanes.into(),
        false => strip_width(&hulls, machine.l2_bytes as i64).max(lanes.into()),
    };
    let start = edit::counter(function, "strip");
    let lane = Subscript { index: edit::value(counted.counter), lower: edit::value(start), stride: 0.into() };
    let (mut set_up, memory) = (Code::new(nest.site), function.temporary("widened", Ty::PTR));
    let (mut bytes, mut layouts) = (Expr::from(0), BTreeMap::new());
    for (array, hull) in hulls {
        // A spare line keeps the rows from all falling into the same sets of the cache.
        let (element, origin) = (i64::from(array.ty.bytes), setting.origins.fresh());
        let row = width * element;
        let mut stride =
            Expr::from(if row <= CACHE_LINE { row } else { (row + 2 * CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE });
        let mut subscripts = vec![Subscript { stride: element.into(), ..lane.clone() }];
        for ends in hull {
            let (extent, [least, _]) = (extent(&ends).max(1.into()), ends);
            conditions.push(extent.clone().test(Op::Le, LARGEST_EXTENT.min(1 << (40 / array.subscripts.len()))));
            subscripts.push(Subscript {
                index: 0.into(),
                lower: set_up.save(function, "least", least),
                stride: stride.clone(),
            });
            stride = set_up.save(function, "stride", stride * extent);
        }
        let base = memory.load().offset(bytes.clone());
        layouts.insert(array.origin, Memory { base, subscripts, origin, always_exists: false, ..array.clone() });
        bytes = set_up.save(function, "bytes", bytes + stride);
    }
    edit::change_places(&mut body, &mut |place| {
        if let Some((own, mut wide)) = place.as_memory().and_then(|own| Some((own, layouts.get(&own.origin)?.clone())))
        {
            for (subscript, given) in wide.subscripts[1..].iter_mut().zip(&own.subscripts) {
                subscript.index = given.index.clone() - given.lower.clone();
            }
            *place = wide.into();
        }
    });

    // The last column runs as it was written, and leaves its values in the work arrays.
    let end = counted.end_of_vectors(function, lanes, (!of_program.is_empty()).into());
    let past = edit::value(start) + width;
    let stop = if width == i64::from(lanes) { past } else { past.min(end.clone()) } - 1;
    let mut strips = Strips {
        function,
        setting,
        liveness: Liveness::of(&body, &Live::default()),
        lane,
        counter: counted.counter,
        stop,
        lanes,
        width,
        rows: BTreeMap::new(),
        private: &assigned(&body) - &carried,
    };
    let strip = strips.block(&body, &Live::default(), ordered)?;
    let (mut code, mut run, next) = (Code::new(nest.site), Code::new(nest.site), function.temporary("next", Ty::I64));
    run.count(start, counted.header.lower.clone(), end.clone() - 1, width, strip);
    run.assign(&next, end.clone());
    if work.is_empty() {
        set_up = run;
    } else {
        run.call(None, Routine::Free, vec![memory.load()]);
        set_up.call(Some(memory.clone()), Routine::AlignedAlloc, vec![CACHE_LINE.into(), bytes]);
        set_up.branch(memory.load().is_nonzero(), run.block, Vec::new());
    }
    conditions.insert(0, end.binary(Op::Gt, counted.header.lower.clone()));
    code.assign(&next, counted.header.lower.clone());
    code.branch(in_turn(conditions), set_up.block, Vec::new());
    let index = function.vars[counted.header.index.as_var()?].name.clone();
    let changes = [Change::Columns { index }]
        .into_iter()
        .chain((!of_program.is_empty()).then_some(Change::Widened { arrays: of_program.len() }))
        .chain((!staged.origins.is_empty()).then_some(Change::Copied { arrays: staged.origins.len() }));
    // The loops as they were written are left a few columns, which are not worth the time to vectorise.
    edit::keep_rolled(&mut counted.original, Unroll::NorVectorise);
    Some((counted.finish(code.block, next.load(), Unroll::NorVectorise), changes.collect()))
}

fn extent([least, most]: &[Expr; 2]) -> Expr {
    (Sum::of(most) - &Sum::of(least)).expression() + 1
}

fn strip_width(hulls: &[(&Memory, Vec<[Expr; 2]>)], cache_bytes: i64) -> i64 {
    let extent = |ends: &[Expr; 2]| extent(ends).as_int().unwrap_or(USUAL_LEVELS).clamp(1, LARGEST_EXTENT);
    let bytes = |(array, hull): &(&Memory, Vec<[Expr; 2]>)| {
        hull.iter().map(extent).fold(i64::from(array.ty.bytes), i64::saturating_mul)
    };
    1 << (cache_bytes / 2 / hulls.iter().map(bytes).fold(1, i64::saturating_add)).clamp(16, WIDEST_STRIP).ilog2()
}
