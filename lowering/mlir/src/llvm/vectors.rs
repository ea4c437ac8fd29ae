//! Finds the lines of the source that have ended up in vectors.

use super::bulk::owner;
use super::ir::{Block, Module, Value};
use crate::LineInFunction;
use llvm_sys::LLVMOpcode::{LLVMAdd, LLVMCall, LLVMFAdd, LLVMFCmp, LLVMFDiv, LLVMFMul, LLVMFSub, LLVMICmp, LLVMStore};
use std::collections::HashSet;

fn works_on_vectors(instruction: Value) -> bool {
    let is_work = matches!(
        instruction.opcode(),
        Some(LLVMAdd | LLVMCall | LLVMFAdd | LLVMFCmp | LLVMFDiv | LLVMFMul | LLVMFSub | LLVMICmp | LLVMStore)
    );
    // The C library fills and copies in vectors.
    let moves_bytes = || {
        instruction.callee().is_some_and(|callee| matches!(callee.intrinsic(), Some("memset" | "memcpy" | "memmove")))
    };
    is_work
        && (instruction.operands().into_iter().any(|operand| operand.numeric().is_some_and(|ty| ty.lanes > 1))
            || moves_bytes())
}

pub fn lines(module: Module) -> HashSet<LineInFunction> {
    let mut found = HashSet::new();
    for function in module.definitions() {
        let instructions = function
            .blocks()
            .into_iter()
            .flat_map(Block::instructions)
            .filter(|&instruction| works_on_vectors(instruction));
        found.extend(instructions.filter_map(Value::place).map(|(path, line)| (owner(function).into(), path, line)));
    }
    found
}
