//! Keeps the lanes of a register that nothing uses from raising flags.
//!
//! LLVM divides two single-precision numbers in a register of four, whatever the rest holds. It divides in all lanes
//! where some are to be multiplied. And it takes a whole register to integers and back for the sake of one number.
//! What is left in such lanes may be a NaN, so comparing and converting them needs the same care.

use super::{intrinsic_of, is_extreme, marker_for};
use crate::llvm::build::Builder;
use crate::llvm::ir::{Element, Module, Value};
use crate::llvm::markers::Marker;
use llvm_sys::LLVMOpcode::{
    self, LLVMExtractElement, LLVMFAdd, LLVMFCmp, LLVMFDiv, LLVMFMul, LLVMFPToSI, LLVMFSub, LLVMInsertElement,
    LLVMSIToFP,
};

const LEAST_BYTES: u32 = 16;

pub fn fill_unused(module: Module, register_bytes: u32) {
    for operation in module.instructions() {
        match (operation.opcode(), operation.numeric()) {
            (Some(LLVMSIToFP), Some(ty)) if ty.lanes == 1 && operation.operands()[0].is(LLVMFPToSI) => {
                operation.set_operand(0, Builder::before(module, operation).held_in_place(operation.operands()[0]));
            }
            (Some(opcode @ (LLVMFAdd | LLVMFSub | LLVMFMul)), Some(ty)) if ty.lanes > 1 => {
                keep_to_one_lane(module, operation, opcode)
            }
            (Some(_), Some(ty)) if ty.lanes > 1 && minds_unused_lanes(operation) => {
                fill(module, operation, register_bytes)
            }
            _ => {}
        }
    }
}

/// Whether a zero or a quiet NaN can make it raise a flag.
fn minds_unused_lanes(operation: Value) -> bool {
    match operation.opcode() {
        Some(LLVMFDiv | LLVMFPToSI) => true,
        Some(LLVMFCmp) => marker_for(operation) == Some(Marker::OneWhereIdle),
        _ => is_extreme(operation) || intrinsic_of(operation) == Some("sqrt"),
    }
}

/// LLVM does an operation on whole vectors to save taking an operand out of one.
fn keep_to_one_lane<'m>(module: Module<'m>, operation: Value<'m>, opcode: LLVMOpcode) {
    let [lane] = used_lanes(operation)[..] else { return };
    let (code, operands) = (Builder::before(module, operation), operation.operands());
    let lane = code.integer(lane.into(), Element::Integer(32).times(1));
    let [left, right] = [operands[0], operands[1]].map(|operand| code.lane(operand, lane));
    operation.give_way_to(code.with_lane(operands[0], lane, code.binary(opcode, left, right)));
}

/// Repeats a lane that is used in those that are not.
fn fill<'m>(module: Module<'m>, operation: Value<'m>, register_bytes: u32) {
    // Wider reals have no vector instructions, and so no spare lanes.
    let (Some(ty), used) = (operation.operands()[0].numeric(), used_lanes(operation)) else { return };
    let whole = ty.element.times(ty.lanes.next_power_of_two().max(8 * LEAST_BYTES / ty.element.bits()));
    if used.is_empty() || used.len() == whole.lanes as usize || whole.bytes() > register_bytes {
        return;
    }
    let code = Builder::before(module, operation);
    let filled = |operand| {
        let lanes = (0..whole.lanes).map(|lane| if used.contains(&lane) { lane } else { used[0] });
        code.held_in_place(code.shuffle(operand, lanes))
    };
    let operands: Vec<_> = operation.operands().into_iter().map(filled).collect();
    let result = match (operation.real_predicate(), intrinsic_of(operation)) {
        (Some(predicate), _) => code.compare_reals(predicate, operands[0], operands[1]),
        (_, Some(name)) => code.intrinsic(name, &operands),
        _ if operation.is(LLVMFDiv) => code.binary(LLVMFDiv, operands[0], operands[1]),
        _ => code.cast(LLVMFPToSI, operands[0], operation.ty().element.times(whole.lanes)),
    };
    operation.give_way_to(code.shuffle(result, 0..ty.lanes));
}

fn used_lanes(vector: Value) -> Vec<u32> {
    let (lanes, users) = (vector.ty().lanes, vector.users());
    let uses = |user: Value, lane: u32| {
        if user.is(LLVMExtractElement) {
            return user.operands()[1].as_integer().is_none_or(|taken| taken == i64::from(lane));
        }
        if user.is(LLVMInsertElement) {
            return user.operands()[2].as_integer() != Some(lane.into());
        }
        let Some(taken) = user.shuffled_lanes() else { return true };
        let mut sides = user.operands().into_iter().zip([lane, lanes + lane]);
        sides.any(|(side, number)| side.0 == vector.0 && taken.contains(&Some(number)))
    };
    (0..lanes).filter(|&lane| users.iter().any(|&user| uses(user, lane))).collect()
}
