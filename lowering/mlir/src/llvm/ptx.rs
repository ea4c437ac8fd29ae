//! Compiles a GPU module to PTX, with the mathematical functions that it needs from libclc.

use super::ir::{Function, list};
use super::unit::{Machine, Unit};
use super::{c_string, internal};
use crate::Output;
use llvm_sys::LLVMLinkage;
use llvm_sys::core::{
    LLVMCreateMemoryBufferWithMemoryRangeCopy, LLVMGetDataLayoutStr, LLVMGetFirstFunction, LLVMGetFirstGlobal,
    LLVMGetLinkage, LLVMGetNextFunction, LLVMGetNextGlobal, LLVMGetTarget, LLVMIsDeclaration,
    LLVMRemoveStringAttributeAtIndex, LLVMSetDataLayout, LLVMSetLinkage, LLVMSetTarget,
};
use llvm_sys::prelude::LLVMValueRef;
use melior::ir::operation::OperationRef;
use std::ptr::null_mut;

const TRIPLE: &str = "nvptx64-nvidia-cuda";
/// The generic build, since the one for NVIDIA leaves `log` and others to the CUDA toolkit.
const LIBCLC: &str = match option_env!("FORTILE_LIBCLC") {
    Some(path) => path,
    None => "/usr/lib/clc/nvptx64--.bc",
};

impl Unit {
    fn missing_math(&self) -> Option<&str> {
        let missing =
            self.ir().functions().into_iter().filter(|function| !function.is_defined() && !function.calls().is_empty());
        missing.map(Function::name).find(|name| name.starts_with("_Z") || name.starts_with("__"))
    }

    /// Only what is called is read and kept, and it is private to this unit.
    fn link_math(&self) -> Result<(), String> {
        let bytes =
            std::fs::read(LIBCLC).map_err(|error| format!("cannot read '{LIBCLC}': {error}; install libclc-22"))?;
        let (own, mut library) = (
            self.ir().functions().into_iter().map(|function| function.name().to_owned()).collect::<Vec<_>>(),
            null_mut(),
        );
        // SAFETY: the buffer is a copy, which the library owns; linking consumes the library.
        unsafe {
            let buffer =
                LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), c"libclc".as_ptr());
            if llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2(self.context, buffer, &mut library) != 0 {
                return Err(format!("'{LIBCLC}' is not LLVM bitcode"));
            }
            LLVMSetTarget(library, LLVMGetTarget(self.module));
            LLVMSetDataLayout(library, LLVMGetDataLayoutStr(self.module));
            let is_defined = |&value: &LLVMValueRef| LLVMIsDeclaration(value) == 0;
            let definitions = |module| {
                let functions = list(LLVMGetFirstFunction(module), LLVMGetNextFunction);
                functions.into_iter().chain(list(LLVMGetFirstGlobal(module), LLVMGetNextGlobal)).filter(is_defined)
            };
            let is = |value, linkage| LLVMGetLinkage(value) == linkage;
            for value in definitions(library).filter(|&value| is(value, LLVMLinkage::LLVMExternalLinkage)) {
                LLVMSetLinkage(value, LLVMLinkage::LLVMLinkOnceODRLinkage);
            }
            if llvm_sys::linker::LLVMLinkModules2(self.module, library) != 0 {
                return Err(format!("cannot link '{LIBCLC}'"));
            }
            for value in definitions(self.module).filter(|&value| is(value, LLVMLinkage::LLVMLinkOnceODRLinkage)) {
                LLVMSetLinkage(value, LLVMLinkage::LLVMInternalLinkage);
            }
            // With other features than its caller's, a function would not be inlined.
            for function in self
                .ir()
                .functions()
                .into_iter()
                .filter(|function| !own.contains(&function.name().into()) || function.name().starts_with("_Z"))
            {
                for key in ["target-features", "frame-pointer"] {
                    LLVMRemoveStringAttributeAtIndex(
                        function.0,
                        llvm_sys::LLVMAttributeFunctionIndex,
                        key.as_ptr().cast(),
                        key.len() as u32,
                    );
                }
            }
        }
        self.missing_math().map_or(Ok(()), |name| Err(format!("'{LIBCLC}' lacks '{name}'")))
    }
}

/// `module` is a `gpu.module` of the `llvm` and `nvvm` dialects. The error is absent if MLIR has reported it.
pub fn generate(module: OperationRef, capability: u32, output: Output) -> Result<Vec<u8>, Option<String>> {
    let machine = Machine {
        name: c"nvptx64",
        triple: TRIPLE,
        processor: &format!("sm_{capability}"),
        features: "",
        level: 3,
        has_far_data: false,
    };
    let unit = Unit::translate(module, &machine).ok_or(None)?;
    // SAFETY: the layout is copied into the module, and then disposed of.
    unsafe {
        let layout = llvm_sys::target_machine::LLVMCreateTargetDataLayout(unit.machine);
        llvm_sys::target::LLVMSetModuleDataLayout(unit.module, layout);
        llvm_sys::target::LLVMDisposeTargetData(layout);
        LLVMSetTarget(unit.module, c_string(TRIPLE).as_ptr());
    }
    if unit.missing_math().is_some() {
        unit.link_math()?;
    }
    // Unoptimised, every variable would lie in the GPU's slowest memory.
    unit.verify().and_then(|()| unit.optimise_for_gpu(3)).map_err(internal)?;
    unit.write(output).map_err(internal)
}
