//! Mends a fault of LLVM 22's vectoriser. It tests the terms of `max` and `min` reductions for NaNs two at a time, with
//! `fcmp uno`, even where the two differ in kind. That is no valid IR, and the code generator crashes on it.

use super::build::Builder;
use super::ir::Module;
use llvm_sys::LLVMOpcode::{LLVMFCmp, LLVMOr};
use llvm_sys::LLVMRealPredicate::LLVMRealUNO;

/// Gives each operand of such a test one of its own.
pub fn separate_kinds(module: Module) {
    for test in module.instructions().into_iter().filter(|instruction| instruction.is(LLVMFCmp)) {
        let terms = test.operands();
        if terms[0].numeric() != terms[1].numeric() {
            let code = Builder::before(module, test);
            let [first, second] = [terms[0], terms[1]].map(|term| code.compare_reals(LLVMRealUNO, term, term));
            test.give_way_to(code.binary(LLVMOr, first, second));
        }
    }
}
