//! The layout of each `omp` op: the order of its operands and of its block arguments.

use crate::builder::{Regions, Value};
use crate::context::FunctionContext;
use fortile_hir::{self as hir, Expr, VarId};
use melior::ir::attribute::ArrayAttribute;
use melior::ir::{Attribute, Type, ValueLike};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment {
    Aligned,
    Allocate,
    Allocator,
    Chunk,
    Copyprivate,
    Depend,
    Device,
    Event,
    Filter,
    Final,
    Flushed,
    HasDeviceAddr,
    If,
    IsDevicePtr,
    LowerBound,
    Map,
    Nontemporal,
    NumTeamsLower,
    NumTeamsUpper,
    NumThreads,
    Priority,
    Private,
    Reduction,
    Step,
    ThreadLimit,
    /// Of a clause that is expanded before it gets here.
    Unused,
    UpperBound,
    UseDeviceAddr,
    UseDevicePtr,
}

impl Segment {
    fn has_block_argument(self) -> bool {
        matches!(
            self,
            Segment::Private
                | Segment::Reduction
                | Segment::HasDeviceAddr
                | Segment::Map
                | Segment::UseDeviceAddr
                | Segment::UseDevicePtr
        )
    }
}

pub fn layout(op: &str) -> &'static [Segment] {
    use Segment::*;
    match op {
        "omp.parallel" => &[Allocate, Allocator, If, NumThreads, Private, Reduction],
        "omp.wsloop" => &[Allocate, Allocator, Unused, Unused, Private, Reduction, Chunk],
        "omp.simd" => &[Aligned, If, Unused, Unused, Nontemporal, Private, Reduction],
        "omp.loop" => &[Private, Reduction],
        "omp.distribute" => &[Allocate, Allocator, Chunk, Private],
        "omp.loop_nest" => &[LowerBound, UpperBound, Step],
        "omp.teams" => &[Allocate, Allocator, If, NumTeamsLower, NumTeamsUpper, Private, Reduction, ThreadLimit],
        "omp.sections" => &[Allocate, Allocator, Private, Reduction],
        "omp.single" => &[Allocate, Allocator, Copyprivate, Private],
        "omp.task" => &[Allocate, Allocator, Depend, Final, If, Unused, Priority, Private, Event],
        "omp.taskgroup" => &[Allocate, Allocator, Unused],
        "omp.target" => &[
            Allocate,
            Allocator,
            Depend,
            Device,
            HasDeviceAddr,
            Unused,
            If,
            Unused,
            IsDevicePtr,
            Map,
            Private,
            ThreadLimit,
        ],
        "omp.target_data" => &[Device, If, Map, UseDeviceAddr, UseDevicePtr],
        "omp.target_enter_data" | "omp.target_exit_data" | "omp.target_update" => &[Depend, Device, If, Map],
        "omp.masked" => &[Filter],
        "omp.cancel" => &[If],
        "omp.taskwait" => &[Depend],
        "omp.flush" => &[Flushed],
        _ => &[],
    }
}

pub fn has_segment_sizes(op: &str) -> bool {
    layout(op).len() > 1 && op != "omp.loop_nest"
}

/// Fills a region, given its own variables, each with its slot if it has one yet.
type Body<'f, 'c, 'm> = dyn FnMut(&mut FunctionContext<'c, 'm>, Vec<(VarId, Option<Value<'c>>)>) + 'f;

/// What the clauses of one construct come to.
#[derive(Default)]
pub struct Operands<'c, 'm> {
    /// Each with the variable that its block argument stands for.
    values: Vec<(Segment, Value<'c>, Option<VarId>)>,
    pub attributes: Vec<(&'static str, Attribute<'c>)>,
    /// Attributes that have one entry for each operand of a segment.
    lists: Vec<(&'static str, Vec<Attribute<'c>>)>,
    /// What each thread runs, and then waits for the others, before the body.
    pub prologue: &'m [hir::Stmt],
    pub nontemporal: Vec<&'m Expr>,
}

impl<'c> Operands<'c, '_> {
    pub fn push(&mut self, segment: Segment, value: Value<'c>) {
        self.values.push((segment, value, None));
    }

    pub fn push_for(&mut self, segment: Segment, value: Value<'c>, inside: Option<VarId>) {
        self.values.push((segment, value, inside));
    }

    pub fn push_to_list(&mut self, name: &'static str, entry: Attribute<'c>) {
        match self.lists.iter_mut().find(|list| list.0 == name) {
            Some(list) => list.1.push(entry),
            None => self.lists.push((name, vec![entry])),
        }
    }
}

/// Builds an op, and its region if there is a `body`, which is told where its private variables are.
pub fn build<'c, 'm>(
    cx: &mut FunctionContext<'c, 'm>,
    op: &str,
    operands: &Operands<'c, 'm>,
    body: Option<&mut Body<'_, 'c, 'm>>,
) {
    let of = |segment: Segment| operands.values.iter().filter(move |value| value.0 == segment);
    let ordered: Vec<_> = layout(op).iter().flat_map(|&segment| of(segment)).collect();
    assert_eq!(ordered.len(), operands.values.len(), "{op} has a segment for each operand");
    let mut attributes = operands.attributes.clone();
    attributes.extend(
        operands.lists.iter().map(|(name, entries)| (*name, ArrayAttribute::new(cx.code.context, entries).into())),
    );
    attributes.extend(
        has_segment_sizes(op)
            .then(|| cx.code.segments(&layout(op).iter().map(|&segment| of(segment).count()).collect::<Vec<_>>())),
    );
    let is_argument =
        |segment: Segment| segment.has_block_argument() && (segment != Segment::Map || op == "omp.target");
    let inside: Vec<_> = ordered.iter().filter(|value| is_argument(value.0)).collect();
    let types: Vec<Type> = match op {
        "omp.loop_nest" => of(Segment::Step).map(|value| value.1.r#type()).collect(),
        _ => inside.iter().map(|value| value.1.r#type()).collect(),
    };
    let bound = |arguments: Vec<Value<'c>>| {
        inside.iter().zip(arguments).filter_map(|(value, argument)| Some((value.2?, Some(argument)))).collect()
    };
    let region = body.map(|body| cx.region(&types, |cx, arguments| body(cx, bound(arguments))));
    cx.code.append(
        cx.code
            .start(op, &ordered.iter().map(|value| value.1).collect::<Vec<_>>(), &attributes)
            .add_regions_vec(region.into_iter().collect()),
    );
}
