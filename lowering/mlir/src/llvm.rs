//! Every use of the C APIs of LLVM and MLIR that melior does not wrap.

use crate::{Options, Output, hir, target};
use fortile_source::{Diagnostic, Span};
use llvm_sys::core::*;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::prelude::*;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMDiagnosticSeverity, LLVMLinkage};
use melior::dialect::{DialectHandle, DialectRegistry};
use melior::ir::operation::{Operation, OperationLike, OperationRefMut};
use melior::ir::{Attribute, BlockLike, BlockRef, Module, Region, RegionLike, RegionRef, Value, ValueLike};
use melior::{Context, utility};
use std::ffi::{CStr, CString, c_char, c_void};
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

pub fn mlir_context() -> Context {
    let registry = DialectRegistry::new();
    // SAFETY: the handle of a dialect that is linked in is static.
    let openmp = unsafe { DialectHandle::from_raw(mlir_sys::mlirGetDialectHandle__omp__()) };
    [openmp, DialectHandle::llvm()].iter().for_each(|dialect| dialect.insert_dialect(&registry));
    let context = Context::new_with_registry(&registry, false);
    context.load_all_available_dialects();
    utility::register_all_llvm_translations(&context);
    context
}

/// A block stays where it is when its region moves into an op, and the emitter erases none.
pub fn lasting<'c>(block: BlockRef<'c, '_>) -> BlockRef<'c, 'c> {
    // SAFETY: as above, the block lives until its module does not, and the emitter is gone by then.
    unsafe { BlockRef::from_raw(BlockLike::to_raw(&block)) }
}

/// A value lives as long as the op that defines it.
pub fn lasting_value<'c>(value: Value<'c, '_>) -> Value<'c, 'c> {
    // SAFETY: the callers erase no op that has results.
    unsafe { Value::from_raw(value.to_raw()) }
}

/// Puts `values` in the place of all the arguments of `block`.
pub fn replace_arguments(block: BlockRef, values: &[Value]) {
    for value in values {
        // SAFETY: the argument exists, and has no uses left when it is erased.
        unsafe {
            mlir_sys::mlirValueReplaceAllUsesOfWith(
                block.argument(0).expect("one for each value").to_raw(),
                value.to_raw(),
            );
            mlir_sys::mlirBlockEraseArgument(BlockLike::to_raw(&block), 0);
        }
    }
}

pub fn byte_string<'c>(context: &'c Context, bytes: &[u8]) -> Attribute<'c> {
    // SAFETY: MLIR copies the bytes, and takes any.
    unsafe {
        Attribute::from_raw(mlir_sys::mlirStringAttrGet(
            context.to_raw(),
            mlir_sys::MlirStringRef { data: bytes.as_ptr().cast(), length: bytes.len() },
        ))
    }
}

/// Moves the blocks of `from` into a new region.
pub fn take_body<'c>(from: RegionRef<'c, '_>) -> Region<'c> {
    let region = Region::new();
    // SAFETY: both regions are alive, and they differ.
    unsafe { mlir_sys::mlirRegionTakeBody(RegionLike::to_raw(&region), RegionLike::to_raw(&from)) };
    region
}

/// `op` is not to be used again, and its results have no uses.
pub fn erase(op: OperationRefMut) {
    // SAFETY: destroying an op also unlinks it from its block.
    drop(unsafe { Operation::from_raw(OperationLike::to_raw(&op)) });
}

/// # Safety
/// `message` is a string that LLVM has handed over.
unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// The name and the features of this machine's processor.
pub fn host() -> (String, String) {
    // SAFETY: both return strings that the caller owns.
    unsafe { (take_message(LLVMGetHostCPUName()), take_message(LLVMGetHostCPUFeatures())) }
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("the compiler's own strings hold no NUL")
}

/// A module with all that it needs. Every raw value below belongs to it.
struct Unit {
    context: LLVMContextRef,
    module: LLVMModuleRef,
    machine: LLVMTargetMachineRef,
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
) -> Result<Vec<u8>, Option<Diagnostic>> {
    let has_far_data = program.globals.values().map(|global| global.size).sum::<u64>() > MOST_NEAR_DATA;
    let unit = Unit::translate(module, options, has_far_data).ok_or(None)?;
    unit.prepare(options);
    unit.mark_detachable_tasks();
    let failed = |message: String| {
        Some(Diagnostic::error(
            Span::default(),
            format!("internal error: {}", message.lines().next().unwrap_or_default()),
        ))
    };
    unit.verify().map_err(failed)?;
    if options.level > 0 {
        let variants =
            if options.vector_math { unit.offer_vector_functions(options.target.vector_bytes) } else { Vec::new() };
        unit.run_passes("function(sroa,early-cse)", options.level).map_err(failed)?;
        unit.keep_indices_wide();
        unit.run_passes(&format!("default<O{}>", options.level), options.level).map_err(failed)?;
        unit.use_vector_functions(&variants);
    }
    unit.write(output).map_err(failed)
}

impl Unit {
    fn translate(module: &Module, options: &Options, has_far_data: bool) -> Option<Unit> {
        static TARGETS: Once = Once::new();
        // SAFETY: the targets are registered once, the strings outlive the calls, and the unit takes what is made.
        unsafe {
            TARGETS.call_once(|| {
                llvm_sys::target::LLVMInitializeX86TargetInfo();
                llvm_sys::target::LLVMInitializeX86Target();
                llvm_sys::target::LLVMInitializeX86TargetMC();
                llvm_sys::target::LLVMInitializeX86AsmPrinter();
                llvm_sys::target::LLVMInitializeX86AsmParser();
                let words: Vec<_> = ["fortile"].into_iter().chain(SETTINGS).map(c_string).collect();
                let words: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
                llvm_sys::support::LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr());
            });
            let [triple, processor, features] =
                [target::TRIPLE, &options.target.processor, &options.target.features].map(c_string);
            let level = [
                LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
                LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
                LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
                LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            ];
            let model =
                if has_far_data { LLVMCodeModel::LLVMCodeModelLarge } else { LLVMCodeModel::LLVMCodeModelDefault };
            let x86 = LLVMGetTargetFromName(c"x86-64".as_ptr());
            let machine = LLVMCreateTargetMachine(
                x86,
                triple.as_ptr(),
                processor.as_ptr(),
                features.as_ptr(),
                level[usize::from(options.level)],
                LLVMRelocMode::LLVMRelocPIC,
                model,
            );
            let context = LLVMContextCreate();
            LLVMContextSetDiagnosticHandler(context, Some(report_errors_only), null_mut());
            let unit = Unit {
                context,
                module: mlir_sys::mlirTranslateModuleToLLVMIR(
                    OperationLike::to_raw(&module.as_operation()),
                    context.cast(),
                )
                .cast(),
                machine,
            };
            (!unit.module.is_null()).then_some(unit)
        }
    }

    /// Follows one of LLVM's lists.
    fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
        std::iter::successors(Some(first).filter(|first| !first.is_null()), |&member| {
            // SAFETY: `next` is called only on live members.
            Some(unsafe { next(member) }).filter(|next| !next.is_null())
        })
        .collect()
    }

    fn functions(&self) -> Vec<LLVMValueRef> {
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

    /// Gives every function, the outlined ones too, its target and its stack slots at its start.
    fn prepare(&self, options: &Options) {
        let (target, width) = (&options.target, (8 * options.target.vector_bytes).to_string());
        let attributes =
            [("target-cpu", &target.processor), ("target-features", &target.features), ("prefer-vector-width", &width)];
        // SAFETY: instructions are listed before any is moved, and none is erased.
        unsafe {
            let (builder, group) = (LLVMCreateBuilderInContext(self.context), "llvm.access.group");
            let group = LLVMGetMDKindIDInContext(self.context, group.as_ptr().cast(), group.len() as u32);
            for function in self.functions().into_iter().filter(|&function| LLVMIsDeclaration(function) == 0) {
                attributes.iter().for_each(|(key, value)| {
                    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, self.attribute(key, value))
                });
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

    fn verify(&self) -> Result<(), String> {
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
                let kind = LLVMGetEnumAttributeKindForName(key.as_ptr().cast(), key.len());
                LLVMAddAttributeAtIndex(
                    function,
                    LLVMAttributeFunctionIndex,
                    LLVMCreateEnumAttribute(self.context, kind, 0),
                );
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
            for widened in self.functions().into_iter().flat_map(Self::blocks).flat_map(Self::instructions) {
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

    fn write(&self, output: Output) -> Result<Vec<u8>, String> {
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
