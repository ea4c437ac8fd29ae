//! Generates the code with which a group of threads stages and runs its tiles.

use super::Band;
use super::staging::{K, Plan, Staged, X, Y};
use fortile_hir::edit::{self, Code, Scratch, value};
use fortile_hir::{Block, Expr, Function, Header, Op, Origin, Place, Routine, StmtKind, Ty, Unroll, VarId, jumps};
use std::collections::BTreeMap;

pub const TILE_THREADS: i64 = 256;

/// A whole group of `TILE_THREADS` threads, which all reach the nest.
pub struct Group {
    pub thread: Expr,
    pub number: Expr,
    pub count: Expr,
    /// The address of shared memory that nothing else uses meanwhile.
    pub scratch: Expr,
}

pub struct Tiled {
    pub block: Block,
    pub tiles: Expr,
    pub shared_bytes: i64,
}

/// A loop, and the number of the first of its iterations in the current tile.
#[derive(Clone)]
struct Axis {
    header: Header,
    count: Expr,
    start: Expr,
}

impl Axis {
    fn new(function: &mut Function, code: &mut Code, header: &Header) -> Axis {
        let header = code.with_saved_bounds(function, header);
        Axis { count: code.save(function, "count", header.trip_count()), header, start: 0.into() }
    }

    fn index(&self, offset: Expr) -> Expr {
        self.header.value_at(self.start.clone() + offset)
    }

    fn holds(&self, offset: Expr) -> Expr {
        (self.start.clone() + offset).binary(Op::Lt, self.count.clone())
    }
}

/// One of the iterations that a thread runs side by side.
struct Copy {
    names: BTreeMap<VarId, Place>,
    offsets: [Expr; 2],
    exists: Expr,
}

struct Generator<'a> {
    function: &'a mut Function,
    plan: &'a Plan,
    group: &'a Group,
    axes: [Option<Axis>; 3],
    /// Where each staged read lies.
    tiles: Vec<Scratch>,
}

/// Of a number that is not negative, by a power of two.
fn remainder_and_quotient(number: &Expr, divisor: i64) -> [Expr; 2] {
    [number.clone().and((divisor - 1).into()), number.clone().binary(Op::ShiftRight, i64::from(divisor.ilog2()).into())]
}

impl Generator<'_> {
    fn element(&self, number: usize, offsets: impl IntoIterator<Item = Expr>) -> Place {
        let row = self.plan.extent(self.plan.staged[number].axes[0]) + 1;
        self.tiles[number].at(offsets.into_iter().zip([1, row])).into()
    }

    fn fetch(&mut self, code: &mut Code, number: usize, Staged { place, axes }: &Staged) {
        let (round, extents) = (edit::counter(self.function, "round"), axes.iter().map(|&axis| self.plan.extent(axis)));
        let (elements, position) = (extents.product::<i64>(), value(round) * TILE_THREADS + self.group.thread.clone());
        let offsets = remainder_and_quotient(&position, self.plan.extent(axes[0]));
        let own: Vec<_> = axes.iter().filter_map(|&axis| self.axes[axis].as_ref()).zip(offsets).collect();
        let indices =
            own.iter().filter_map(|(axis, offset)| Some((axis.header.index.as_var()?, axis.index(offset.clone()))));
        let copy = StmtKind::Assign(
            self.element(number, own.iter().map(|own| own.1.clone())),
            edit::substituted(&place.load(), &indices.collect()),
        );
        let inside =
            own.iter().map(|(axis, offset)| axis.holds(offset.clone())).chain([position.test(Op::Lt, elements)]);
        let mut step = code.inner();
        step.branch(edit::all(inside), vec![copy.at(code.site)], Vec::new());
        let header = Header {
            index: edit::counter_place(round),
            lower: 0.into(),
            upper: ((elements - 1) / TILE_THREADS).into(),
            step: 1.into(),
        };
        code.push(StmtKind::Do(Box::new(header), Unroll::Fully, step.block));
    }

    fn copies(&mut self, code: &mut Code) -> Vec<Copy> {
        let ([across, down], [threads_x, threads_y]) = (self.plan.copies, self.plan.threads);
        let ([x, y], mut copies) = (remainder_and_quotient(&self.group.thread, threads_x), Vec::new());
        for number in 0..across * down {
            let offsets = [x.clone() + number % across * threads_x, y.clone() + number / across * threads_y];
            let (names, mut exists) = (edit::twins(self.function, self.plan.private.iter().copied()), Expr::from(true));
            for (axis, offset) in self.axes[..K].iter().flatten().zip(&offsets) {
                code.assign(&names[&axis.header.index.as_var().expect("the model has it")], axis.index(offset.clone()));
                exists = exists.and(axis.holds(offset.clone()));
            }
            copies.push(Copy { names, offsets, exists });
        }
        copies
    }

    fn instance(&mut self, block: &Block, copy: &Copy) -> Block {
        let mut instance = jumps::duplicate(self.function, block);
        edit::rename(&mut instance, &copy.names);
        instance
    }

    /// What each copy does with the staged values, `step` iterations into the sequential loop's part.
    fn work(&mut self, code: &Code, copy: &Copy, step: Expr) -> Block {
        let (offsets, mut block) = ([copy.offsets[X].clone(), copy.offsets[Y].clone(), step.clone()], code.inner());
        self.axes[K].iter().for_each(|axis| block.assign(&axis.header.index, axis.index(step.clone())));
        block.block.extend(self.plan.inside.iter().cloned());
        for statement in &mut block.block {
            statement.rewrite(&mut |part| {
                let number = self
                    .plan
                    .staged
                    .iter()
                    .position(|staged| matches!(part, Expr::Load(own) if *own == staged.place))?;
                Some(
                    self.element(number, self.plan.staged[number].axes.iter().map(|&axis| offsets[axis].clone()))
                        .load(),
                )
            });
        }
        self.instance(&block.block, copy)
    }

    fn staged_part(&mut self, code: &mut Code, copies: &[Copy]) {
        self.plan.staged.iter().enumerate().for_each(|(number, staged)| self.fetch(code, number, staged));
        code.call(None, Routine::GpuBarrier, Vec::new());
        let (step, mut all) = (edit::counter(self.function, "step"), code.inner());
        for copy in copies {
            let work = self.work(code, copy, value(step));
            all.branch(if self.plan.is_harmless { true.into() } else { copy.exists.clone() }, work, Vec::new());
        }
        match &self.axes[K] {
            None => code.block.extend(all.block),
            Some(axis) => {
                let upper = (axis.count.clone() - axis.start.clone()).min(self.plan.depth.into()) - 1;
                let header = Header { index: edit::counter_place(step), lower: 0.into(), upper, step: 1.into() };
                code.push(StmtKind::Do(Box::new(header), Unroll::default(), all.block));
            }
        }
        code.call(None, Routine::GpuBarrier, Vec::new());
    }

    fn for_each(&mut self, code: &mut Code, copies: &[Copy], block: &Block) {
        for copy in copies.iter().filter(|_| !block.is_empty()) {
            code.branch(copy.exists.clone(), self.instance(block, copy), Vec::new());
        }
    }

    fn tile(&mut self, code: &mut Code) {
        let copies = self.copies(code);
        self.for_each(code, &copies, &self.plan.before);
        if let Some(axis) = &mut self.axes[K] {
            let (start, last, mut part) = (edit::counter(self.function, "start"), axis.count.clone() - 1, code.inner());
            axis.start = value(start);
            self.staged_part(&mut part, &copies);
            code.count(start, 0.into(), last, self.plan.depth, part.block);
        } else {
            self.staged_part(code, &copies);
        }
        self.for_each(code, &copies, &self.plan.after);
    }
}

pub fn generate(function: &mut Function, band: &Band, plan: &Plan, group: &Group) -> Tiled {
    let (mut code, mut body, number) = (Code::new(band.site), Code::new(band.site), edit::counter(function, "tile"));
    let mut axes = [None, None, plan.sequential.as_ref().map(|header| Axis::new(function, &mut code, header))];
    let (mut rest, mut tiles) = (value(number), Expr::from(1));
    for (position, header) in band.headers.iter().rev().enumerate() {
        let (mut axis, extent) =
            (Axis::new(function, &mut code, header), if position < K { plan.extent(position) } else { 1 });
        let count = code.save(function, "tiles", (axis.count.clone() + (extent - 1)).binary(Op::Div, extent.into()));
        axis.start = body.save(function, "start", rest.clone().binary(Op::Rem, count.clone()) * extent);
        (rest, tiles) = (rest.binary(Op::Div, count.clone()), tiles * count);
        if position < K { axes[position] = Some(axis) } else { body.assign(&header.index, axis.index(0.into())) }
    }
    let mut shared_bytes = 0;
    let mut place = |staged: &Staged| {
        let base = group.scratch.clone().offset(shared_bytes);
        shared_bytes += plan.bytes(staged);
        Scratch { base, ty: Ty { lanes: 1, ..staged.place.ty() }, origin: Origin::Unknown }
    };
    let scratches = plan.staged.iter().map(&mut place).collect();
    Generator { function, plan, group, axes, tiles: scratches }.tile(&mut body);
    code.count(number, group.number.clone(), tiles.clone() - 1, group.count.clone(), body.block);
    Tiled { block: code.block, tiles, shared_bytes }
}
