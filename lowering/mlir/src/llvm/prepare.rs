//! Mends the IR that MLIR's translation leaves.

use super::build::Builder;
use super::ir::{Block, Function, Module, Numeric, Value};
use crate::Target;
use fortile_hir::Routine;
use llvm_sys::LLVMOpcode::{LLVMOr, LLVMSExt, LLVMTrunc};

/// How many operations may lie between an index and a subscript.
const DEEPEST_INDEX: usize = 6;

pub fn set_target(function: Function, target: &Target) {
    function.add_attribute("target-cpu", &target.processor);
    function.add_attribute("target-features", &target.features);
    function.add_attribute("prefer-vector-width", &(8 * target.vector_bytes).to_string());
    if let Some(tuning) = &target.tuning {
        function.add_attribute("tune-cpu", tuning);
    }
    // Profilers and debuggers walk the stack by these tables.
    function.add_known_attribute("uwtable", 2);
}

/// Gives every function, the outlined ones too, its target and its stack slots at its start.
pub fn functions(module: Module, target: &Target) {
    for function in module.definitions() {
        set_target(function, target);
        let blocks = function.blocks();
        let mut first = blocks[0].instructions()[0];
        for instruction in blocks[1..].iter().copied().flat_map(Block::instructions) {
            // `simd` does not prove that a loop's accesses are independent: its private arrays are not.
            instruction.drop_metadata("llvm.access.group");
            if instruction.is_fixed_slot() {
                Builder::before(module, first).move_here(instruction);
                first = instruction;
            }
        }
    }
}

/// LLVM makes a task's event, but leaves out the flag without which libomp does not wait for it.
pub fn mark_detachable_tasks(module: Module) {
    const DETACHABLE: u64 = 0x40;
    for make_event in module.named("__kmpc_task_allow_completion_event").into_iter().flat_map(Function::calls) {
        let allocation = make_event.operands()[2];
        let (flags, code) = (allocation.operands()[2], Builder::before(module, allocation));
        allocation.set_operand(2, code.binary(LLVMOr, flags, code.integer(DETACHABLE, flags.ty())));
    }
}

/// Lets the runtime say, for each task that is marked as waiting for a device, which thread is to run it.
pub fn mark_device_tasks(module: Module) {
    let Some(marker) = module.named(Routine::TaskWaitsForDevice.name()) else { return };
    let is_marked = |routine: Function| {
        marker.calls().iter().any(|call| call.block().is_some_and(|block| routine.blocks().contains(&block)))
    };
    let marked: Vec<Function> = module.definitions().into_iter().filter(|&routine| is_marked(routine)).collect();
    for allocation in module.named(Routine::AllocateTask.name()).into_iter().flat_map(Function::calls) {
        let (operands, code) = (allocation.operands(), Builder::before(module, allocation));
        if marked.iter().any(|routine| routine.0 == operands[5].0) {
            let ask = module.declare_pure(Routine::NowaitFlags.name(), &[], operands[2].ty());
            ask.remove_known_attribute("memory");
            allocation.set_operand(2, code.binary(LLVMOr, operands[2], code.call(ask, &[])));
        }
    }
    marker.calls().into_iter().for_each(Value::erase);
}

/// An index is counted in 64 bits, narrowed to its kind, and widened for a subscript, perhaps after `next = i + 1`. LLVM
/// would turn that round trip into shifts, and then no longer see the stride.
pub fn keep_indices_wide(module: Module) {
    for widened in module.instructions().into_iter().filter(|instruction| instruction.is(LLVMSExt)) {
        let (narrow, Some(ty)) = (widened.operands()[0], widened.numeric()) else { continue };
        if follows_index(narrow, ty, DEEPEST_INDEX) {
            widened.replace_with(made_wide(&Builder::before(module, widened), narrow, ty, DEEPEST_INDEX));
        }
    }
}

fn as_index(value: Value, ty: Numeric) -> Option<Value> {
    (value.is(LLVMTrunc) && value.cannot_wrap()).then(|| value.operands()[0]).filter(|wide| wide.numeric() == Some(ty))
}

fn follows_index(value: Value, ty: Numeric, depth: usize) -> bool {
    let is_passed_on = || value.operands().into_iter().any(|operand| follows_index(operand, ty, depth - 1));
    as_index(value, ty).is_some() || (depth > 0 && !value.is(LLVMTrunc) && value.cannot_wrap() && is_passed_on())
}

fn made_wide<'m>(code: &Builder<'m>, value: Value<'m>, ty: Numeric, depth: usize) -> Value<'m> {
    match (as_index(value, ty), value.opcode()) {
        (Some(index), _) => index,
        (None, Some(opcode)) if follows_index(value, ty, depth) => {
            let [left, right] = [0, 1].map(|side| made_wide(code, value.operands()[side], ty, depth - 1));
            code.without_wrap(opcode, left, right)
        }
        _ => code.cast(LLVMSExt, value, ty),
    }
}
