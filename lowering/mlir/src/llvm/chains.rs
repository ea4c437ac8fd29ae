//! Turns `(total + a) + b` into `total + (a + b)` for integers, so that a running total waits for one addition.
//!
//! LLVM's own order adds to the total first.

use super::build::Builder;
use super::ir::{Module, Value};
use llvm_sys::LLVMOpcode::{LLVMAdd, LLVMLoad};

/// Of an addition, the operand that is loaded and the one that is not.
fn sides(sum: Value) -> Option<[Value; 2]> {
    let operands = sum.is(LLVMAdd).then(|| sum.operands())?;
    let orders = [[operands[0], operands[1]], [operands[1], operands[0]]];
    orders.into_iter().find(|[loaded, other]| loaded.is(LLVMLoad) && !other.is(LLVMLoad))
}

pub fn shorten(module: Module) {
    for sum in module.instructions() {
        if let Some([second, inner]) = sides(sum)
            && let Some([first, total]) = sides(inner)
            && inner.users().len() == 1
            && [first, second, total].iter().all(|part| part.block() == sum.block())
        {
            let code = Builder::before(module, sum);
            let shorter = code.binary(LLVMAdd, total, code.binary(LLVMAdd, first, second));
            sum.give_way_to(shorter);
            inner.erase();
        }
    }
}
