//! Takes a module from MLIR through LLVM to code.

use super::bulk::{self, Savings};
use super::{
    c_string, chains, discarded_tasks, internal, ir, masks, prepare, rows, set_options, take_message, variables,
    vectors,
};
use crate::{Compiled, Options, Output, Sanitizer, target};
use fortile_hir as hir;
use fortile_timing::Timer;
use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::core::{
    LLVMContextCreate, LLVMContextDispose, LLVMContextSetDiagnosticHandler, LLVMDisposeMemoryBuffer, LLVMGetBufferSize,
    LLVMGetBufferStart, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity, LLVMPrintModuleToString,
};
use llvm_sys::prelude::{LLVMContextRef, LLVMDiagnosticInfoRef, LLVMModuleRef};
use llvm_sys::target_machine::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMCreateTargetMachine, LLVMDisposeTargetMachine,
    LLVMGetTargetFromName, LLVMRelocMode, LLVMTargetMachineEmitToMemoryBuffer, LLVMTargetMachineRef,
};
use melior::ir::Module;
use melior::ir::operation::{OperationLike, OperationRef};
use std::collections::{BTreeSet, HashSet};
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::Once;

const SETTINGS: [&str; 7] = [
    // Scientific loops hold hundreds of accesses, and at LLVM's usual limits most descriptor loads stay inside them.
    "-licm-mssa-optimization-cap=4000",
    "-licm-mssa-max-acc-promotion=1000",
    "-memssa-check-limit=500",
    // Two columns of one array seldom overlap, but the ranges that they cover over an outer loop mostly do.
    "-hoist-runtime-checks=false",
    // A vector that ran past a loop's exit or its last iteration would raise floating-point flags there.
    "-enable-early-exit-vectorization=false",
    "-vectorizer-min-trip-count=0",
    // More copies of a loop's body spill their addresses, and leave short loops to the remainder.
    "-unroll-max-count=4",
];
/// More static data than this may lie out of reach of 32-bit offsets.
const MOST_NEAR_DATA: u64 = 1 << 30;

pub struct Machine<'a> {
    pub name: &'a CStr,
    pub triple: &'a str,
    pub processor: &'a str,
    pub features: &'a str,
    pub level: u8,
    pub has_far_data: bool,
}

impl Machine<'_> {
    /// Once the targets are registered.
    fn create(&self) -> LLVMTargetMachineRef {
        let [triple, processor, features] = [self.triple, self.processor, self.features].map(c_string);
        let level = [
            LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
            LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
            LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
            LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
        ];
        let model =
            if self.has_far_data { LLVMCodeModel::LLVMCodeModelLarge } else { LLVMCodeModel::LLVMCodeModelDefault };
        // SAFETY: the strings outlive the call.
        unsafe {
            LLVMCreateTargetMachine(
                LLVMGetTargetFromName(self.name.as_ptr()),
                triple.as_ptr(),
                processor.as_ptr(),
                features.as_ptr(),
                level[usize::from(self.level)],
                LLVMRelocMode::LLVMRelocPIC,
                model,
            )
        }
    }
}

/// A module with all that it needs. Every raw value below belongs to it.
pub struct Unit {
    pub context: LLVMContextRef,
    pub module: LLVMModuleRef,
    pub machine: LLVMTargetMachineRef,
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: the unit owns both, and a context disposes of its modules.
        unsafe {
            LLVMDisposeTargetMachine(self.machine);
            LLVMContextDispose(self.context);
        }
    }
}

/// LLVM warns of each `simd` loop that it cannot vectorise, which is no fault of the program.
extern "C" fn report_errors_only(info: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic.
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            eprintln!("fortile: error: {}", take_message(LLVMGetDiagInfoDescription(info)));
            std::process::exit(1);
        }
    }
}

/// The error is absent if MLIR has reported it. The names are those of the functions that were too large to optimise.
pub fn generate(
    module: &Module,
    program: &hir::Module,
    sources: &fortile_source::SourceMap,
    options: &Options,
    output: Output,
    timer: &Timer,
) -> Result<(Compiled, BTreeSet<String>), Option<String>> {
    let has_far_data = program.globals.values().map(|global| global.size).sum::<u64>() > MOST_NEAR_DATA;
    let (processor, features) = (&options.target.processor, &options.target.features);
    let machine =
        Machine { name: c"x86-64", triple: target::TRIPLE, processor, features, level: options.level, has_far_data };
    let mut unit = timer.time("translate to LLVM IR", || {
        let unit = Unit::translate(module.as_operation(), &machine).ok_or(None)?;
        prepare::mark_detachable_tasks(unit.ir());
        prepare::mark_device_tasks(unit.ir());
        discarded_tasks::add_support(&unit);
        prepare::functions(unit.ir(), &options.target);
        variables::describe(&unit, program, sources);
        if let Some(sanitizer) = options.sanitizer {
            let mark = if sanitizer == Sanitizer::Thread { "sanitize_thread" } else { "sanitize_address" };
            unit.ir().definitions().into_iter().for_each(|function| function.add_known_attribute(mark, 0));
        }
        bulk::unpool_constants(unit.ir());
        unit.verify().map(|()| unit).map_err(internal)
    })?;
    let savings = match options.level {
        0 => Savings::default(),
        _ => timer.time("optimise LLVM IR", || unit.optimise_for_host(program, options)).map_err(internal)?,
    };
    options.sanitizer.map_or(Ok(()), |sanitizer| unit.instrument(sanitizer)).map_err(internal)?;
    if savings.needs_quick_code {
        unit.change_machine(&Machine { level: 0, ..machine });
    }
    let in_vectors = if options.finds_vectors { vectors::lines(unit.ir()) } else { HashSet::new() };
    if !options.has_lines {
        unit.ir().strip_lines();
    }
    if options.level > 1 && output != Output::LlvmIr {
        chains::shorten(unit.ir());
        rows::hide_addresses(unit.ir());
    }
    if options.target.has_mask_registers() && output != Output::LlvmIr {
        masks::protect(unit.ir());
    }
    let bytes = timer.time("generate code", || unit.write(output)).map_err(internal)?;
    Ok((Compiled { parts: vec![bytes], in_vectors }, savings.unoptimised))
}

impl Unit {
    pub fn translate(module: OperationRef, wanted: &Machine) -> Option<Unit> {
        static TARGETS: Once = Once::new();
        // SAFETY: the targets are registered once, the strings outlive the calls, and the unit takes what is made.
        unsafe {
            TARGETS.call_once(|| {
                llvm_sys::target::LLVMInitializeX86TargetInfo();
                llvm_sys::target::LLVMInitializeX86Target();
                llvm_sys::target::LLVMInitializeX86TargetMC();
                llvm_sys::target::LLVMInitializeX86AsmPrinter();
                llvm_sys::target::LLVMInitializeX86AsmParser();
                llvm_sys::target::LLVMInitializeNVPTXTargetInfo();
                llvm_sys::target::LLVMInitializeNVPTXTarget();
                llvm_sys::target::LLVMInitializeNVPTXTargetMC();
                llvm_sys::target::LLVMInitializeNVPTXAsmPrinter();
                set_options(&SETTINGS);
            });
            let machine = wanted.create();
            let context = LLVMContextCreate();
            LLVMContextSetDiagnosticHandler(context, Some(report_errors_only), null_mut());
            let unit = Unit {
                context,
                module: mlir_sys::mlirTranslateModuleToLLVMIR(OperationLike::to_raw(&module), context.cast()).cast(),
                machine,
            };
            (!unit.module.is_null()).then_some(unit)
        }
    }

    fn change_machine(&mut self, wanted: &Machine) {
        // SAFETY: only the unit holds the old one.
        unsafe { LLVMDisposeTargetMachine(std::mem::replace(&mut self.machine, wanted.create())) }
    }

    pub fn ir(&self) -> ir::Module<'_> {
        // SAFETY: the module lives as long as the unit.
        unsafe { ir::Module::new(self.module) }
    }

    /// A new module in the same context, from the compiler's own text. The caller owns it.
    pub fn parse(&self, text: &str) -> LLVMModuleRef {
        let mut module = null_mut();
        // SAFETY: the parser keeps nothing of the text.
        unsafe {
            let text = llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy(
                text.as_ptr().cast(),
                text.len(),
                c"".as_ptr(),
            );
            assert_eq!(llvm_sys::ir_reader::LLVMParseIRInContext2(self.context, text, &mut module, &mut null_mut()), 0);
            LLVMDisposeMemoryBuffer(text);
        }
        module
    }

    pub fn verify(&self) -> Result<(), String> {
        let mut message = null_mut();
        // SAFETY: LLVM always sets the message.
        unsafe {
            let is_broken = llvm_sys::analysis::LLVMVerifyModule(
                self.module,
                llvm_sys::analysis::LLVMVerifierFailureAction::LLVMReturnStatusAction,
                &mut message,
            );
            Some(take_message(message)).filter(|_| is_broken != 0).map_or(Ok(()), Err)
        }
    }

    pub fn write(&self, output: Output) -> Result<Vec<u8>, String> {
        let kind = if output == Output::Object {
            LLVMCodeGenFileType::LLVMObjectFile
        } else {
            LLVMCodeGenFileType::LLVMAssemblyFile
        };
        let (mut message, mut buffer) = (null_mut(), null_mut());
        // SAFETY: LLVM sets the message on failure and the buffer on success, whose bytes are copied before it goes.
        unsafe {
            if output == Output::LlvmIr {
                return Ok(take_message(LLVMPrintModuleToString(self.module)).into_bytes());
            }
            if LLVMTargetMachineEmitToMemoryBuffer(self.machine, self.module, kind, &mut message, &mut buffer) != 0 {
                return Err(take_message(message));
            }
            let bytes =
                std::slice::from_raw_parts(LLVMGetBufferStart(buffer).cast::<u8>(), LLVMGetBufferSize(buffer)).to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            Ok(bytes)
        }
    }
}
