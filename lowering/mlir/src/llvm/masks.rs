//! Keeps LLVM 22's code generator from erasing a mask of AVX-512 that is still in use.
//!
//! It turns `vpmovd2m` and `kmov` into `vmovmskps`, and overlooks a later instruction that updates the mask in place.
//! No option stops that, but it leaves alone a register that another block reads. So a function with vectors gets a
//! block that reads them all. That block has no machine code, and nothing jumps to it.

use super::build::Builder;
use super::ir::{Function, Module};

const MASK_REGISTERS: usize = 8;

/// After the last optimisation, and only for a processor that has the registers.
pub fn protect(module: Module) {
    for function in module.definitions().into_iter().filter(|&function| has_vectors(function)) {
        let old_entry = function.blocks()[0];
        let [entry, reader] = [(); 2].map(|()| function.add_block());
        entry.move_before(old_entry);
        let code = Builder::at_end(module, entry);
        // Only those of the first block are part of the frame.
        old_entry.instructions().into_iter().filter(|slot| slot.is_fixed_slot()).for_each(|slot| code.move_here(slot));
        code.seem_to_fork(old_entry, reader);
        let code = Builder::at_end(module, reader);
        code.seem_to_read((0..MASK_REGISTERS).map(|number| format!("k{number}")));
        code.unreachable();
    }
}

fn has_vectors(function: Function) -> bool {
    function.instructions().iter().any(|instruction| instruction.numeric().is_some_and(|ty| ty.lanes > 1))
}
