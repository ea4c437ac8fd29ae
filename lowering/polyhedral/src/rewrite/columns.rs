//! Runs a loop over independent columns with one column in each lane.
//!
//! The loop is cut into strips, and moves inside the loops of its body: each stretch of statements between them runs
//! for a whole strip. Scalars that last longer than a stretch become rows, and work arrays get a row for each element.

use super::{Counted, in_turn, work_arrays};
use crate::analysis::effort::{self, is_costly};
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::measures::{has_loop, size};
use crate::analysis::strides::{UnitStrides, is_dense};
use crate::analysis::touches::{Iterations, Touch, are_laid_out_alike, has_fixed_layout, motion};
use crate::generate::jam::assigned;
use crate::generate::lanes;
use crate::plan::cost::{Motion, spreads_over_cache};
use crate::region::Setting;
use crate::{Change, Machine};
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effects, is_speculable, mentions_any};
use fortile_hir::{
    Block, Expr, Function, Header, Memory, Op, Origin, Place, Routine, Stmt, StmtKind, Subscript, Ty, Unroll, Var,
    VarId, jumps,
};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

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
    let UnitStrides { mut block, mut conditions } = UnitStrides::assume(&[counted.nest()]);
    let contiguous = block.pop()?;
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
    if !work.is_empty() {
        conditions.push(
            setting
                .with_isl(|_, context| work_arrays::condition(context, &iterations, contiguous.blocks()[0], &work))?,
        );
    }

    let hulls: Vec<_> = work
        .iter()
        .map(|origin| Some((arrays(origin)[0].memory, iterations.hull(&arrays(origin))?)))
        .collect::<Option<_>>()?;
    let width =
        if is_gathered { 2 * i64::from(lanes) } else { strip_width(&hulls, machine.l2_bytes as i64).max(lanes.into()) };
    let start = edit::counter(function, "strip");
    let lane = Subscript { index: edit::value(counted.counter), lower: edit::value(start), stride: 0.into() };
    let (mut set_up, memory) = (Code::new(nest.site), function.temporary("widened", Ty::PTR));
    let (mut bytes, mut layouts) = (Expr::from(0), BTreeMap::new());
    for (array, hull) in hulls {
        // A spare line keeps the rows from all falling into the same sets of the cache.
        let (element, origin) = (i64::from(array.ty.bytes), setting.origins.fresh());
        let mut stride = Expr::from((width * element + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE + CACHE_LINE);
        let mut subscripts = vec![Subscript { stride: element.into(), ..lane.clone() }];
        for [least, most] in hull {
            let extent = (most - least.clone() + 1).max(1.into());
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
    let end = counted.end_of_vectors(function, lanes, (!work.is_empty()).into());
    let stop = (edit::value(start) + width).min(end.clone()) - 1;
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
        .chain((!work.is_empty()).then_some(Change::Widened { arrays: work.len() }));
    Some((counted.finish(code.block, next.load(), Unroll::NorVectorise), changes.collect()))
}

/// Whether the columns' elements must be gathered. Nothing if the loops inside do better on their own.
fn worth(
    iterations: &Iterations,
    body: &[Stmt],
    work: &BTreeSet<Origin>,
    lanes: u8,
    conditions: &mut Vec<Expr>,
) -> Option<bool> {
    let is_long = |header: &Header| header.trip_count().as_int().is_none_or(|trips| trips >= SHORTEST_LOOP);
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
    let mut recurrences = Vec::new();
    body.iter().for_each(|statement| {
        statement.walk(&mut |part| recurrences.extend(recurrence(part).filter(|(header, _)| is_long(header))))
    });
    if gathered.is_empty() {
        return (strided_as_written > 0 || !recurrences.is_empty()).then_some(false);
    }
    let arithmetic: usize = recurrences.iter().map(|(_, body)| effort::of(body)[0]).sum();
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
    (is_shallow
        && recurrences.iter().any(|(_, body)| is_costly(body))
        && arithmetic + in_work_arrays >= 3 * gathered.len())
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

fn strip_width(hulls: &[(&Memory, Vec<[Expr; 2]>)], cache_bytes: i64) -> i64 {
    let extent = |[least, most]: &[Expr; 2]| {
        (most.clone() - least.clone() + 1).as_int().unwrap_or(USUAL_LEVELS).clamp(1, LARGEST_EXTENT)
    };
    let bytes = |(array, hull): &(&Memory, Vec<[Expr; 2]>)| {
        hull.iter().map(extent).fold(i64::from(array.ty.bytes), i64::saturating_mul)
    };
    1 << (cache_bytes / 2 / hulls.iter().map(bytes).fold(1, i64::saturating_add)).clamp(16, WIDEST_STRIP).ilog2()
}

fn has_counted_loop(statement: &Stmt) -> bool {
    statement.any(|inner| matches!(inner.kind, StmtKind::Do(..)))
}

/// Leaves no counted loop under a branch that columns take differently: the branch moves inside, as `guard` does.
fn inside_out(
    function: &mut Function,
    block: &[Stmt],
    guard: &Expr,
    iterations: &Iterations,
    live: &Live,
) -> Option<Block> {
    let mut code = Code::new(block.first().map(|first| first.site).unwrap_or_default());
    let StmtKind::Do(_, _, whole) = &iterations.nest.kind else { return None };
    let (varying, is_guarded) = (assigned(whole), guard.as_int().is_none());
    let is_uniform = |control: &Expr| {
        !control.mentions(iterations.index)
            && !mentions_any(control, &varying)
            && iterations.effects.spares_memory_of(control)
            && (!is_guarded || is_speculable(control))
    };
    for stretch in stretches(block) {
        let mut statement = stretch[0].clone();
        code.site = statement.site;
        match &mut statement.kind {
            _ if jumps::labels(stretch) != jumps::destinations(stretch) => return None,
            _ if !has_counted_loop(&stretch[0]) => {
                code.branch(guard.clone(), stretch.to_vec(), Vec::new());
                continue;
            }
            StmtKind::Do(header, _, body) => {
                let index = header.index.as_var().filter(|index| !varying.contains(index) && !live.contains(*index))?;
                let shows_if_run =
                    is_guarded && (header.step.as_int().is_none() || is_read_outside_its_loops(whole, index));
                if shows_if_run || ![&header.lower, &header.upper, &header.step].into_iter().all(is_uniform) {
                    return None;
                }
                *body = inside_out(function, body, guard, iterations, live)?;
            }
            StmtKind::If(condition, then, otherwise) if is_uniform(condition) && !is_guarded => {
                for arm in [then, otherwise] {
                    *arm = inside_out(function, arm, guard, iterations, live)?;
                }
            }
            StmtKind::If(condition, then, otherwise) => {
                let holds = code.save(function, "holds", guard.clone().conditional(condition.clone(), false.into()));
                for (arm, own) in [(then, holds.clone()), (otherwise, guard.clone().and(!holds))] {
                    let own = code.save(function, "holds", own);
                    code.block.extend(inside_out(function, arm, &own, iterations, live)?);
                }
                continue;
            }
            _ => return None,
        }
        code.block.push(statement);
    }
    Some(code.block)
}

fn is_read_outside_its_loops(block: &[Stmt], index: VarId) -> bool {
    block.iter().any(|statement| {
        let counts_it = matches!(&statement.kind, StmtKind::Do(header, ..) if header.index.as_var() == Some(index));
        statement.expressions().into_iter().any(|expr| expr.mentions(index))
            || (!counts_it && statement.blocks().into_iter().any(|inner| is_read_outside_its_loops(inner, index)))
    })
}

fn stretches(block: &[Stmt]) -> impl Iterator<Item = &[Stmt]> {
    block.chunk_by(|one, next| !has_counted_loop(one) && !has_counted_loop(next))
}

/// Which stretch of the body must take the columns in order. Nothing if that would not do.
fn ordered_stretch(body: &[Stmt], carried: &BTreeSet<VarId>, shared: &BTreeSet<Origin>) -> Option<Order> {
    let is_carried = |place: &Place| {
        place.as_var().is_some_and(|var| carried.contains(&var))
            || place.as_memory().is_some_and(|memory| shared.contains(&memory.origin))
    };
    let mut order = Order::Free;
    for (number, stretch) in stretches(body).enumerate() {
        let mut carries = false;
        stretch.iter().for_each(|statement| statement.walk_places(&mut |place, _| carries |= is_carried(place)));
        match order {
            _ if !carries => {}
            Order::Free if !has_counted_loop(&stretch[0]) => order = Order::KeptIn(number),
            Order::Free | Order::KeptIn(_) => return None,
        }
    }
    Some(order)
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Free,
    KeptIn(usize),
}

struct Strips<'a, 's> {
    function: &'a mut Function,
    setting: &'a mut Setting<'s>,
    liveness: Liveness,
    /// Of a column in its strip, without the stride.
    lane: Subscript,
    counter: VarId,
    /// The last column of the strip.
    stop: Expr,
    lanes: u8,
    width: i64,
    /// The variables of which each column has its own, and the rows of those that outlast a stretch.
    private: BTreeSet<VarId>,
    rows: BTreeMap<VarId, Place>,
}

impl Strips<'_, '_> {
    fn block(&mut self, block: &[Stmt], after: &Live, order: Order) -> Option<Block> {
        let (afters, mut done, mut strips) = (self.liveness.after_each(block, after), 0, Vec::new());
        for (number, stretch) in stretches(block).enumerate() {
            done += stretch.len();
            if !has_counted_loop(&stretch[0]) {
                strips.push(self.stretch(stretch, &afters[done - 1], order == Order::KeptIn(number))?);
                continue;
            }
            let (mut control, inside) = (stretch[0].clone(), self.liveness.inside(&stretch[0], &afters[done - 1]));
            for inner in control.blocks_mut() {
                *inner = self.block(inner, &inside, Order::Free)?;
            }
            if let StmtKind::Do(_, unroll, _) = &mut control.kind {
                *unroll = Unroll::Never;
            }
            strips.push(control);
        }
        Some(strips)
    }

    fn stretch(&mut self, stretch: &[Stmt], after: &Live, is_ordered: bool) -> Option<Stmt> {
        let set = Effects::of(stretch).vars;
        let kept: Vec<VarId> =
            self.private.iter().copied().filter(|var| set.contains(var) && after.contains(*var)).collect();
        let needed = Liveness::at_start(stretch, &kept.iter().copied().collect());
        let mut code = Code::new(stretch[0].site);
        for var in self.private.clone().into_iter().filter(|&var| needed.contains(var)) {
            let (ty, row) = (self.function.vars[var].ty, self.row(var));
            code.assign(&Place::Var(var, ty), row.load().convert(ty));
        }
        code.block.extend_from_slice(stretch);
        for var in kept {
            let (ty, row) = (self.function.vars[var].ty, self.row(var));
            code.assign(&row, Place::Var(var, ty).load().convert(row.ty()));
        }
        let (step, unroll, body) = match is_ordered {
            true => (1, Unroll::AsLlvmChooses, jumps::duplicate(self.function, &code.block)),
            false => (
                self.lanes,
                Unroll::NorVectorise,
                lanes::at_once(self.function, self.counter, &code.block, &[], self.lanes, 1)?,
            ),
        };
        let header = Header {
            index: edit::counter_place(self.counter),
            lower: self.lane.lower.clone(),
            upper: self.stop.clone(),
            step: i64::from(step).into(),
        };
        Some(StmtKind::Do(Box::new(header), unroll, body).at(code.site))
    }

    /// A column's element of the row that stands for a variable.
    fn row(&mut self, var: VarId) -> Place {
        let make = || {
            let Var { name, ty, .. } = self.function.vars[var].clone();
            let ty = if ty == Ty::BOOL { Ty::I32 } else { ty };
            let buffer = Some((self.width * i64::from(ty.bytes)) as u64);
            let base = Expr::Address(Place::Var(
                self.function.vars.alloc(Var { name, ty: Ty::BOOL, buffer, is_temporary: true }),
                Ty::BOOL,
            ));
            let subscripts = vec![Subscript { stride: i64::from(ty.bytes).into(), ..self.lane.clone() }];
            Memory {
                base,
                subscripts,
                ty,
                origin: self.setting.origins.fresh(),
                always_exists: false,
                is_volatile: false,
            }
            .into()
        };
        self.rows.entry(var).or_insert_with(make).clone()
    }
}
