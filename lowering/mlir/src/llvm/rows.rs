//! Hides from LLVM's strength reduction how the address of a row is made, where the strides are not constants.
//!
//! It would try every way to split that sum of products, for a third of the time of a whole compilation, and find
//! nothing better than a register for each row.

use super::build::Builder;
use super::ir::{Module, Value};
use super::loops::Loops;
use llvm_sys::LLVMOpcode::{LLVMAdd, LLVMGetElementPtr, LLVMMul, LLVMShl, LLVMSub};

const DEEPEST: usize = 6;

pub fn hide_addresses(module: Module) {
    for function in module.definitions() {
        let loops = Loops::of(function);
        for &block in &loops.order {
            let (header, instructions) = (loops.header_of(block), block.instructions());
            let is_in_other_loop =
                |user: &Value| user.block().and_then(|own| loops.header_of(own)).is_some_and(|own| Some(own) != header);
            for (&row, &next) in instructions.iter().zip(&instructions[1..]) {
                if row.is(LLVMGetElementPtr) && has_product(row, DEEPEST) && row.users().iter().any(is_in_other_loop) {
                    let hidden = Builder::before(module, next).frozen(row);
                    row.replace_with(hidden);
                    hidden.set_operand(0, row);
                }
            }
        }
    }
}

/// Of two variables.
fn has_product(value: Value, depth: usize) -> bool {
    match value.opcode() {
        Some(LLVMMul) if !value.operands()[1].is_constant() => true,
        Some(LLVMGetElementPtr | LLVMAdd | LLVMSub | LLVMMul | LLVMShl) if depth > 0 => {
            value.operands().into_iter().any(|operand| has_product(operand, depth - 1))
        }
        _ => false,
    }
}
