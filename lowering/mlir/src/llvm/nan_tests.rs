//! Mends a fault of LLVM 22's vectoriser. It tests the terms of `max` and `min` reductions for NaNs two at a time, with
//! `fcmp uno`, even where the two differ in kind. That is no valid IR, and the code generator crashes on it.

use llvm_sys::LLVMRealPredicate::LLVMRealUNO;
use llvm_sys::core::{
    LLVMBuildFCmp, LLVMBuildOr, LLVMCreateBuilderInContext, LLVMDisposeBuilder, LLVMGetOperand,
    LLVMInstructionEraseFromParent, LLVMIsAFCmpInst, LLVMPositionBuilderBefore, LLVMReplaceAllUsesWith, LLVMTypeOf,
};
use llvm_sys::prelude::{LLVMContextRef, LLVMValueRef};

/// Gives each operand of such a test one of its own.
///
/// # Safety
/// The instructions must be distinct and belong to `context`, and the caller must not use them afterwards.
pub unsafe fn separate_kinds(context: LLVMContextRef, instructions: Vec<LLVMValueRef>) {
    // SAFETY: a comparison has two operands, and is erased only once nothing uses it.
    unsafe {
        let builder = LLVMCreateBuilderInContext(context);
        for test in instructions.into_iter().filter(|&instruction| !LLVMIsAFCmpInst(instruction).is_null()) {
            let terms = [0, 1].map(|position| LLVMGetOperand(test, position));
            if LLVMTypeOf(terms[0]) != LLVMTypeOf(terms[1]) {
                LLVMPositionBuilderBefore(builder, test);
                let [first, second] = terms.map(|term| LLVMBuildFCmp(builder, LLVMRealUNO, term, term, c"".as_ptr()));
                LLVMReplaceAllUsesWith(test, LLVMBuildOr(builder, first, second, c"".as_ptr()));
                LLVMInstructionEraseFromParent(test);
            }
        }
        LLVMDisposeBuilder(builder);
    }
}
