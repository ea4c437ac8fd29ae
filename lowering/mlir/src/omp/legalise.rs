//! Rewrites what the dialect can say, but MLIR cannot translate or translates wrongly.

use super::offload;
use super::ops::{Segment, has_segment_sizes, layout};
use crate::builder::{Builder, Regions, Value};
use crate::declarations::Declarations;
use crate::llvm;
use fortile_hir::Ty;
use melior::Context;
use melior::ir::attribute::{DenseI32ArrayAttribute, IntegerAttribute};
use melior::ir::operation::{OperationBuilder, OperationLike, OperationMutLike, OperationRefMut};
use melior::ir::{Attribute, BlockLike, BlockRef, Identifier, Location, RegionLike};

pub type Op<'c> = OperationRefMut<'c, 'c>;

pub fn legalise(code: &mut Builder, declarations: &mut Declarations) {
    let top_level = code.top_level;
    legalise_block(code, declarations, top_level);
}

fn legalise_block<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, block: BlockRef<'c, 'c>) {
    let ops: Vec<Op> = std::iter::successors(block.first_operation_mut(), |op| op.next_in_block_mut()).collect();
    for op in ops {
        for region in op.regions() {
            std::iter::successors(region.first_block(), |block| block.next_in_region())
                .for_each(|block| legalise_block(code, declarations, llvm::lasting(block)));
        }
        code.location = op.location();
        legalise_op(code, declarations, op);
    }
}

fn legalise_op<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, mut op: Op<'c>) {
    let context = code.context;
    let name = op.name();
    let name = name.as_string_ref().as_str().expect("op names are ASCII").to_string();
    // A barrier of the right kind follows it already. MLIR's would take the cancellation for that of the region.
    if matches!(name.as_str(), "omp.wsloop" | "omp.sections") && is_cancelled(&op) {
        op.set_attribute("nowait", Attribute::unit(context));
    }
    // LLVM passes `primary` as a number that means something else to libomp.
    if op.attribute("proc_bind_kind").is_ok_and(|kind| kind.to_string().contains("primary")) {
        let master = Attribute::parse(context, "#omp<procbindkind master>").expect("the dialect has it");
        op.set_attribute("proc_bind_kind", master);
    }
    let dropped: &[&str] = match name.as_str() {
        "llvm.func" | "llvm.mlir.global" => &["omp.declare_target"],
        // Calls of libomp order a doacross loop; left here, the attribute would order whole iterations.
        "omp.wsloop"
            if op
                .attribute("ordered")
                .ok()
                .and_then(|depth| IntegerAttribute::try_from(depth).ok())
                .is_some_and(|depth| depth.value() > 0) =>
        {
            &["ordered", "order", "order_mod"]
        }
        // Any order of the iterations is one that `order(concurrent)` allows.
        "omp.wsloop" | "omp.distribute" | "omp.simd" => &["order", "order_mod"],
        "omp.atomic.read" | "omp.atomic.write" | "omp.atomic.update" | "omp.atomic.capture" => &["hint"],
        "omp.target" => return run_region(code, declarations, op),
        "omp.target_data" => {
            offload::hold_data(code, declarations, &op);
            &[]
        }
        "omp.loop" => return bind_loop(context, op),
        "omp.taskwait" if op.operand_count() == 0 => &["nowait"],
        "omp.taskwait" | "omp.target_enter_data" | "omp.target_exit_data" | "omp.target_update" => {
            return run_in_order(code, declarations, op, &name);
        }
        _ => &[],
    };
    for attribute in dropped {
        op.remove_attribute(attribute).ok();
    }
    if has_segment_sizes(&name) {
        let is_dropped =
            |segment: Segment| name == "omp.target_data" || matches!(segment, Segment::Allocate | Segment::Allocator);
        let kept: Vec<_> = segments(&op, &name)
            .into_iter()
            .map(|(segment, values)| if is_dropped(segment) { Vec::new() } else { values })
            .collect();
        op.set_operands(&kept.concat());
        op.set_attribute("operandSegmentSizes", sizes(context, kept.iter().map(Vec::len)));
    }
}

/// On the host the region runs where it stands, and waits for the tasks that it makes. A deferred one is in a task.
fn run_region<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, op: Op<'c>) {
    let mapped = segments(&op, "omp.target")
        .into_iter()
        .filter(|segment| matches!(segment.0, Segment::HasDeviceAddr | Segment::Map))
        .flat_map(|segment| segment.1);
    let body = llvm::take_body(op.first_region().expect("a target has a region"));
    llvm::replace_arguments(
        body.first_block().expect("a region has a block"),
        &mapped.map(offload::host_address).collect::<Vec<_>>(),
    );
    if op.has_attribute(offload::PLACE) {
        offload::launch(code, declarations, &op, &body);
    }
    insert_before(&op, with_segments(code.context, "omp.taskgroup", op.location(), &[]).add_regions([body]));
    llvm::erase(op);
}

/// Replaces the op by what it moves, if anything. With dependences that is in a task, deferred only under `nowait`.
fn run_in_order<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, op: Op<'c>, name: &str) {
    let mut work = |code: &mut Builder<'c>| {
        if op.has_attribute(offload::PLACE) {
            offload::move_data(code, declarations, &op, name);
        }
    };
    offload::before(code, &op, |code| {
        let Ok(kinds) = op.attribute("depend_kinds") else { return work(code) };
        let is_deferred = code.constant(op.has_attribute("nowait").into(), Ty::BOOL);
        let operands = [segments(&op, name).remove(0), (Segment::If, vec![is_deferred])];
        let body = code.region(&[], |code, _| {
            work(code);
            code.effect("omp.terminator", &[], &[]);
        });
        let task = with_segments(code.context, "omp.task", op.location(), &operands);
        code.append(task.add_attributes(&[(Identifier::new(code.context, "depend_kinds"), kinds)]).add_regions([body]));
    });
    llvm::erase(op);
}

fn is_cancelled(op: &Op) -> bool {
    let children =
        op.regions().flat_map(|region| std::iter::successors(region.first_block(), |block| block.next_in_region()));
    let mut ops = children.flat_map(|block| {
        std::iter::successors(llvm::lasting(block).first_operation_mut(), |op| op.next_in_block_mut())
    });
    ops.any(|inner| match inner.name().as_string_ref().as_str() {
        Ok("omp.loop_nest" | "omp.section") => is_cancelled(&inner),
        name => matches!(name, Ok("omp.cancel" | "omp.cancellation_point")),
    })
}

fn sizes<'c>(context: &'c Context, sizes: impl Iterator<Item = usize>) -> Attribute<'c> {
    DenseI32ArrayAttribute::new(context, &sizes.map(|size| size as i32).collect::<Vec<_>>()).into()
}

pub fn segments<'c>(op: &Op<'c>, name: &str) -> Vec<(Segment, Vec<Value<'c>>)> {
    let sizes = op.attribute("operandSegmentSizes").ok().and_then(|sizes| DenseI32ArrayAttribute::try_from(sizes).ok());
    let size =
        |position: usize| sizes.and_then(|sizes| sizes.element(position).ok()).map_or(usize::MAX, |size| size as usize);
    let mut operands = op.operands();
    layout(name)
        .iter()
        .enumerate()
        .map(|(position, &segment)| (segment, operands.by_ref().take(size(position)).collect()))
        .collect()
}

fn insert_before<'c>(op: &Op<'c>, builder: OperationBuilder<'c>) -> melior::ir::operation::OperationRef<'c, 'c> {
    let block = op.block().expect("the op is in a block");
    let anchor = std::iter::successors(block.first_operation(), |other| other.next_in_block())
        .find(|other| **other == **op)
        .expect("the op is in its block");
    block.insert_operation_before(anchor, builder.build().expect("no result type is inferred"))
}

fn with_segments<'c>(
    context: &'c Context,
    name: &str,
    location: Location<'c>,
    given: &[(Segment, Vec<Value<'c>>)],
) -> OperationBuilder<'c> {
    let values: Vec<Vec<Value>> = layout(name)
        .iter()
        .map(|wanted| given.iter().find(|given| given.0 == *wanted).map_or(Vec::new(), |given| given.1.clone()))
        .collect();
    OperationBuilder::new(name, location).add_operands(&values.concat()).add_attributes(&[(
        Identifier::new(context, "operandSegmentSizes"),
        sizes(context, values.iter().map(Vec::len)),
    )])
}

/// `loop` is shared out among whatever it is bound to.
fn bind_loop<'c>(context: &'c Context, op: Op<'c>) {
    let binding = op.attribute("bind_kind").map(|binding| binding.to_string()).unwrap_or_default();
    let name = [("teams", "omp.distribute"), ("parallel", "omp.wsloop")]
        .into_iter()
        .find(|choice| binding.contains(choice.0))
        .map_or("omp.simd", |choice| choice.1);
    let body = llvm::take_body(op.first_region().expect("a wrapper has a region"));
    insert_before(&op, with_segments(context, name, op.location(), &[]).add_regions([body]));
    llvm::erase(op);
}
