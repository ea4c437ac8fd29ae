//! Keeps the lanes of a register that nothing uses from raising flags.
//!
//! LLVM divides two single-precision numbers in a register of four, whatever the rest holds. It divides in all lanes
//! where some are to be multiplied. And it takes a whole register to integers and back for the sake of one number.

use crate::llvm::build::Builder;
use crate::llvm::ir::{Module, Value};
use llvm_sys::LLVMOpcode::{LLVMFDiv, LLVMFPToSI, LLVMSIToFP};

const LEAST_BYTES: u32 = 16;

pub fn fill_unused(module: Module, register_bytes: u32) {
    for operation in module.instructions() {
        if operation.is(LLVMSIToFP) && operation.ty().lanes == 1 && operation.operands()[0].is(LLVMFPToSI) {
            operation.set_operand(0, Builder::before(module, operation).held_in_place(operation.operands()[0]));
        }
        let is_root = operation.callee().is_some_and(|callee| callee.intrinsic() == Some("sqrt"));
        let Some(ty) = operation.numeric().filter(|ty| ty.lanes > 1 && (is_root || operation.is(LLVMFDiv))) else {
            continue;
        };
        let used = used_lanes(operation);
        let whole = ty.element.times(ty.lanes.next_power_of_two().max(8 * LEAST_BYTES / ty.element.bits()));
        if used.is_empty() || used.len() == whole.lanes as usize || whole.bytes() > register_bytes {
            continue;
        }
        let code = Builder::before(module, operation);
        let filled = |operand| {
            let lanes = (0..whole.lanes).map(|lane| if used.contains(&lane) { lane } else { used[0] });
            code.held_in_place(code.shuffle(operand, lanes))
        };
        let operands: Vec<_> = operation.operands().into_iter().map(filled).collect();
        let result =
            if is_root { code.intrinsic("sqrt", &operands) } else { code.binary(LLVMFDiv, operands[0], operands[1]) };
        operation.give_way_to(code.shuffle(result, 0..ty.lanes));
    }
}

fn used_lanes(vector: Value) -> Vec<u32> {
    let (lanes, users) = (vector.ty().lanes, vector.users());
    let uses = |user: Value, lane: u32| {
        let Some(taken) = user.shuffled_lanes() else { return true };
        let mut sides = user.operands().into_iter().zip([lane, lanes + lane]);
        sides.any(|(side, number)| side.0 == vector.0 && taken.contains(&Some(number)))
    };
    (0..lanes).filter(|&lane| users.iter().any(|&user| uses(user, lane))).collect()
}
