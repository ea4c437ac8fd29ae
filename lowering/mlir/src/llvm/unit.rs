//! Optimises LLVM IR and generates code from it.

use super::{c_string, internal, nan_tests, take_message};
use crate::{Options, Output, target};
use fortile_hir as hir;
use fortile_timing::Timer;
use llvm_sys::core::{
    LLVMAddAttributeAtIndex, LLVMAddCallSiteAttribute, LLVMAddFunction, LLVMAddGlobal, LLVMBuildOr, LLVMConstArray2,
    LLVMConstInt, LLVMContextCreate, LLVMContextDispose, LLVMContextSetDiagnosticHandler, LLVMCreateBuilderInContext,
    LLVMCreateEnumAttribute, LLVMCreateStringAttribute, LLVMDisposeBuilder, LLVMDisposeMemoryBuffer, LLVMFunctionType,
    LLVMGetBufferSize, LLVMGetBufferStart, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
    LLVMGetEnumAttributeKindForName, LLVMGetFirstBasicBlock, LLVMGetFirstFunction, LLVMGetFirstInstruction,
    LLVMGetFirstUse, LLVMGetMDKindIDInContext, LLVMGetNSW, LLVMGetNamedFunction, LLVMGetNextBasicBlock,
    LLVMGetNextFunction, LLVMGetNextInstruction, LLVMGetNextUse, LLVMGetOperand, LLVMGetReturnType, LLVMGetUser,
    LLVMGlobalGetValueType, LLVMInsertIntoBuilder, LLVMInstructionRemoveFromParent, LLVMIsAAllocaInst, LLVMIsASExtInst,
    LLVMIsATruncInst, LLVMIsConstant, LLVMIsDeclaration, LLVMPointerTypeInContext, LLVMPositionBuilderBefore,
    LLVMPrintModuleToString, LLVMReplaceAllUsesWith, LLVMSetInitializer, LLVMSetLinkage, LLVMSetMetadata,
    LLVMSetOperand, LLVMSetSection, LLVMTypeOf, LLVMVectorType,
};
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::prelude::{
    LLVMAttributeRef, LLVMBasicBlockRef, LLVMContextRef, LLVMDiagnosticInfoRef, LLVMModuleRef, LLVMTypeRef,
    LLVMValueRef,
};
use llvm_sys::target_machine::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMCreateTargetMachine, LLVMDisposeTargetMachine,
    LLVMGetTargetFromName, LLVMRelocMode, LLVMTargetMachineEmitToMemoryBuffer, LLVMTargetMachineRef,
};
use llvm_sys::transforms::pass_builder::{
    LLVMCreatePassBuilderOptions, LLVMDisposePassBuilderOptions, LLVMPassBuilderOptionsSetSLPVectorization,
    LLVMRunPasses,
};
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMDiagnosticSeverity, LLVMLinkage};
use melior::ir::Module;
use melior::ir::operation::{OperationLike, OperationRef};
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::Once;

/// The functions that glibc has vector versions of, with their numbers of arguments.
const VECTOR_FUNCTIONS: [(&str, usize); 5] = [("exp", 1), ("log", 1), ("sin", 1), ("cos", 1), ("pow", 2)];
const SETTINGS: [&str; 4] = [
    // Scientific loops hold hundreds of accesses, and at LLVM's usual limits most descriptor loads stay inside them.
    "-licm-mssa-optimization-cap=4000",
    "-licm-mssa-max-acc-promotion=1000",
    "-memssa-check-limit=500",
    // Two columns of one array seldom overlap, but the ranges that they cover over an outer loop mostly do.
    "-hoist-runtime-checks=false",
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

/// The error is absent if MLIR has reported it.
pub fn generate(
    module: &Module,
    program: &hir::Module,
    options: &Options,
    output: Output,
    timer: &Timer,
) -> Result<Vec<u8>, Option<String>> {
    let has_far_data = program.globals.values().map(|global| global.size).sum::<u64>() > MOST_NEAR_DATA;
    let (processor, features) = (&options.target.processor, &options.target.features);
    let machine =
        Machine { name: c"x86-64", triple: target::TRIPLE, processor, features, level: options.level, has_far_data };
    let unit = timer.time("translate to LLVM IR", || {
        let unit = Unit::translate(module.as_operation(), &machine).ok_or(None)?;
        unit.prepare(options);
        unit.mark_detachable_tasks();
        unit.verify().map(|()| unit).map_err(internal)
    })?;
    if options.level > 0 {
        let variants =
            if options.vector_math { unit.offer_vector_functions(options.target.vector_bytes) } else { Vec::new() };
        timer.time("optimise LLVM IR", || unit.optimise(options.level)).map_err(internal)?;
        unit.use_vector_functions(&variants);
    }
    timer.time("generate code", || unit.write(output)).map_err(internal)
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
                let words: Vec<_> = ["fortile"].into_iter().chain(SETTINGS).map(c_string).collect();
                let words: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
                llvm_sys::support::LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr());
            });
            let [triple, processor, features] = [wanted.triple, wanted.processor, wanted.features].map(c_string);
            let level = [
                LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
                LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
                LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
                LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            ];
            let model = if wanted.has_far_data {
                LLVMCodeModel::LLVMCodeModelLarge
            } else {
                LLVMCodeModel::LLVMCodeModelDefault
            };
            let machine = LLVMCreateTargetMachine(
                LLVMGetTargetFromName(wanted.name.as_ptr()),
                triple.as_ptr(),
                processor.as_ptr(),
                features.as_ptr(),
                level[usize::from(wanted.level)],
                LLVMRelocMode::LLVMRelocPIC,
                model,
            );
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

    /// Follows one of LLVM's lists.
    pub fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
        std::iter::successors(Some(first).filter(|first| !first.is_null()), |&member| {
            // SAFETY: `next` is called only on live members.
            Some(unsafe { next(member) }).filter(|next| !next.is_null())
        })
        .collect()
    }

    pub fn functions(&self) -> Vec<LLVMValueRef> {
        // SAFETY: the module is alive.
        Self::list(unsafe { LLVMGetFirstFunction(self.module) }, LLVMGetNextFunction)
    }

    fn blocks(function: LLVMValueRef) -> Vec<LLVMBasicBlockRef> {
        // SAFETY: the function is one of the module's.
        Self::list(unsafe { LLVMGetFirstBasicBlock(function) }, LLVMGetNextBasicBlock)
    }

    fn instructions(block: LLVMBasicBlockRef) -> Vec<LLVMValueRef> {
        // SAFETY: the block is one of the module's.
        Self::list(unsafe { LLVMGetFirstInstruction(block) }, LLVMGetNextInstruction)
    }

    fn all_instructions(&self) -> Vec<LLVMValueRef> {
        self.functions().into_iter().flat_map(Self::blocks).flat_map(Self::instructions).collect()
    }

    fn named(&self, name: &str) -> Option<LLVMValueRef> {
        // SAFETY: the module is alive.
        Some(unsafe { LLVMGetNamedFunction(self.module, c_string(name).as_ptr()) })
            .filter(|function| !function.is_null())
    }

    fn attribute(&self, key: &str, value: &str) -> LLVMAttributeRef {
        // SAFETY: LLVM copies both strings.
        unsafe {
            LLVMCreateStringAttribute(
                self.context,
                key.as_ptr().cast(),
                key.len() as u32,
                value.as_ptr().cast(),
                value.len() as u32,
            )
        }
    }

    fn known_attribute(&self, key: &str, value: u64) -> LLVMAttributeRef {
        // SAFETY: LLVM knows the key, and the callers give a value that it can have.
        unsafe {
            LLVMCreateEnumAttribute(
                self.context,
                LLVMGetEnumAttributeKindForName(key.as_ptr().cast(), key.len()),
                value,
            )
        }
    }

    /// Gives every function, the outlined ones too, its target and its stack slots at its start.
    fn prepare(&self, options: &Options) {
        let (target, width) = (&options.target, (8 * options.target.vector_bytes).to_string());
        let attributes =
            [("target-cpu", &target.processor), ("target-features", &target.features), ("prefer-vector-width", &width)];
        let attributes: Vec<_> =
            attributes.into_iter().chain(target.tuning.iter().map(|tuning| ("tune-cpu", tuning))).collect();
        // SAFETY: instructions are listed before any is moved, and none is erased.
        unsafe {
            let (builder, group) = (LLVMCreateBuilderInContext(self.context), "llvm.access.group");
            let group = LLVMGetMDKindIDInContext(self.context, group.as_ptr().cast(), group.len() as u32);
            for function in self.functions().into_iter().filter(|&function| LLVMIsDeclaration(function) == 0) {
                attributes.iter().for_each(|(key, value)| {
                    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, self.attribute(key, value))
                });
                // Profilers and debuggers walk the stack by these tables.
                LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, self.known_attribute("uwtable", 2));
                let blocks = Self::blocks(function);
                let later: Vec<_> = blocks[1..].iter().copied().flat_map(Self::instructions).collect();
                for instruction in later {
                    // `simd` does not prove that a loop's accesses are independent: its private arrays are not.
                    LLVMSetMetadata(instruction, group, null_mut());
                    if !LLVMIsAAllocaInst(instruction).is_null() && LLVMIsConstant(LLVMGetOperand(instruction, 0)) != 0
                    {
                        LLVMInstructionRemoveFromParent(instruction);
                        LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(blocks[0]));
                        LLVMInsertIntoBuilder(builder, instruction);
                    }
                }
            }
            LLVMDisposeBuilder(builder);
        }
    }

    /// LLVM makes a task's event, but leaves out the flag without which libomp does not wait for it.
    fn mark_detachable_tasks(&self) {
        const DETACHABLE: u64 = 0x40;
        let Some(make_event) = self.named("__kmpc_task_allow_completion_event") else { return };
        // SAFETY: the last argument of each call is the call that allocates the task, whose third is the flags.
        unsafe {
            let builder = LLVMCreateBuilderInContext(self.context);
            for used in Self::list(LLVMGetFirstUse(make_event), LLVMGetNextUse) {
                let allocation = LLVMGetOperand(LLVMGetUser(used), 2);
                let flags = LLVMGetOperand(allocation, 2);
                LLVMPositionBuilderBefore(builder, allocation);
                let detachable = LLVMConstInt(LLVMTypeOf(flags), DETACHABLE, 0);
                LLVMSetOperand(allocation, 2, LLVMBuildOr(builder, flags, detachable, c"".as_ptr()));
            }
            LLVMDisposeBuilder(builder);
        }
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

    /// Names libmvec's versions at each call. Returns LLVM's vector intrinsics with the functions that can replace them.
    fn offer_vector_functions(&self, vector_bytes: u32) -> Vec<(String, String)> {
        let (mut replacements, mut kept) = (Vec::new(), Vec::new());
        for ((name, count), (bytes, suffix)) in
            VECTOR_FUNCTIONS.into_iter().flat_map(|function| [(function, (8, "")), (function, (4, "f"))])
        {
            let (scalar, arguments, mut mappings) =
                (format!("llvm.{name}.f{}", 8 * bytes), "v".repeat(count), Vec::new());
            for (width, isa) in [(16, 'b'), (32, 'd'), (64, 'e')].into_iter().filter(|isa| isa.0 <= vector_bytes) {
                let lanes = width / bytes;
                let variant = format!("_ZGV{isa}N{lanes}{arguments}_{name}{suffix}");
                mappings.push((lanes, variant.clone(), format!("_ZGV_LLVM_N{lanes}{arguments}_{scalar}({variant})")));
                replacements.push((format!("llvm.{name}.v{lanes}f{}", 8 * bytes), variant));
            }
            let Some(function) = self.named(&scalar) else { continue };
            let offer = self.attribute(
                "vector-function-abi-variant",
                &mappings.iter().map(|mapping| &*mapping.2).collect::<Vec<_>>().join(","),
            );
            // SAFETY: an intrinsic is used only by calls.
            unsafe {
                for (lanes, variant, _) in &mappings {
                    let vector = LLVMVectorType(LLVMGetReturnType(LLVMGlobalGetValueType(function)), *lanes);
                    kept.push(
                        self.declare_pure(variant, LLVMFunctionType(vector, [vector; 2].as_mut_ptr(), count as u32, 0)),
                    );
                }
                Self::list(LLVMGetFirstUse(function), LLVMGetNextUse)
                    .into_iter()
                    .for_each(|used| LLVMAddCallSiteAttribute(LLVMGetUser(used), LLVMAttributeFunctionIndex, offer));
            }
        }
        if !kept.is_empty() {
            // SAFETY: the array holds `kept.len()` functions of this module.
            unsafe {
                let list =
                    LLVMConstArray2(LLVMPointerTypeInContext(self.context, 0), kept.as_mut_ptr(), kept.len() as u64);
                let global = LLVMAddGlobal(self.module, LLVMTypeOf(list), c"llvm.compiler.used".as_ptr());
                LLVMSetInitializer(global, list);
                LLVMSetLinkage(global, LLVMLinkage::LLVMAppendingLinkage);
                LLVMSetSection(global, c"llvm.metadata".as_ptr());
            }
        }
        replacements
    }

    fn declare_pure(&self, name: &str, ty: LLVMTypeRef) -> LLVMValueRef {
        // SAFETY: the type is a function's, and zero is a valid value of each attribute.
        self.named(name).unwrap_or_else(|| unsafe {
            let function = LLVMAddFunction(self.module, c_string(name).as_ptr(), ty);
            for key in ["memory", "nounwind", "willreturn"] {
                LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, self.known_attribute(key, 0));
            }
            function
        })
    }

    /// The code generator would take a vector intrinsic apart.
    fn use_vector_functions(&self, replacements: &[(String, String)]) {
        for (intrinsic, variant) in
            replacements.iter().filter_map(|(intrinsic, variant)| Some((self.named(intrinsic)?, variant)))
        {
            // SAFETY: both functions have one type.
            unsafe { LLVMReplaceAllUsesWith(intrinsic, self.declare_pure(variant, LLVMGlobalGetValueType(intrinsic))) };
        }
    }

    /// An index is counted in 64 bits, narrowed to its kind, and widened for a subscript. LLVM would turn that round
    /// trip into shifts, and then no longer see the stride.
    fn keep_indices_wide(&self) {
        // SAFETY: each value is asked only what its kind can answer, and none is erased.
        unsafe {
            for widened in self.all_instructions() {
                if LLVMIsASExtInst(widened).is_null() {
                    continue;
                }
                let narrowed = LLVMIsATruncInst(LLVMGetOperand(widened, 0));
                let is_exact = !narrowed.is_null() && LLVMGetNSW(narrowed) != 0;
                if is_exact && LLVMTypeOf(LLVMGetOperand(narrowed, 0)) == LLVMTypeOf(widened) {
                    LLVMReplaceAllUsesWith(widened, LLVMGetOperand(narrowed, 0));
                }
            }
        }
    }

    pub fn optimise(&self, level: u8) -> Result<(), String> {
        self.run_passes("function(sroa,early-cse)", level)?;
        self.keep_indices_wide();
        self.run_passes(&format!("default<O{level}>"), level)?;
        // SAFETY: the module's instructions are listed once each.
        unsafe { nan_tests::separate_kinds(self.context, self.all_instructions()) };
        Ok(())
    }

    fn run_passes(&self, pipeline: &str, level: u8) -> Result<(), String> {
        // SAFETY: the options and the error are disposed of after their last use.
        unsafe {
            let settings = LLVMCreatePassBuilderOptions();
            LLVMPassBuilderOptionsSetSLPVectorization(settings, (level > 1).into());
            let error = LLVMRunPasses(self.module, c_string(pipeline).as_ptr(), self.machine, settings);
            LLVMDisposePassBuilderOptions(settings);
            if error.is_null() {
                return Ok(());
            }
            let message = LLVMGetErrorMessage(error);
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            LLVMDisposeErrorMessage(message);
            Err(text)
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
