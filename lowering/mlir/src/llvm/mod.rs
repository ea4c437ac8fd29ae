//! Every use of the C APIs of LLVM and MLIR that melior does not wrap.

mod build;
mod bulk;
mod chains;
mod data_types;
mod discarded_tasks;
mod flags;
mod flow;
mod interleaving;
mod ir;
mod loops;
mod markers;
mod masks;
mod nan_tests;
mod passes;
mod prepare;
pub mod ptx;
mod rows;
mod unit;
mod variables;
mod vector_math;
mod vectoriser_paths;
mod vectors;

pub use unit::generate;

use llvm_sys::core::LLVMDisposeMessage;
use llvm_sys::target_machine::{LLVMGetHostCPUFeatures, LLVMGetHostCPUName};
use melior::dialect::{DialectHandle, DialectRegistry};
use melior::ir::operation::{Operation, OperationLike, OperationRef, OperationRefMut};
use melior::ir::{Attribute, AttributeLike, BlockLike, BlockRef, Region, RegionLike, RegionRef, Value, ValueLike};
use melior::{Context, utility};
use std::ffi::{CStr, CString, c_char};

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

/// Only registering all dialects brings the interfaces by which `gpu` modules are converted and serialised.
pub fn gpu_context() -> Context {
    let registry = DialectRegistry::new();
    utility::register_all_dialects(&registry);
    let context = Context::new_with_registry(&registry, false);
    for dialect in ["arith", "gpu", "llvm", "nvvm", "spirv"] {
        context.get_or_load_dialect(dialect);
    }
    utility::register_all_llvm_translations(&context);
    context
}

/// The code in a `gpu.binary` that has one target.
pub fn object_bytes(binary: OperationRef) -> Vec<u8> {
    let objects = binary.attribute("objects").expect("a binary has objects");
    // SAFETY: the attribute is an array of objects, whose bytes live as long as the context and are copied at once.
    unsafe {
        let bytes = mlir_sys::mlirGPUObjectAttrGetObject(mlir_sys::mlirArrayAttrGetElement(objects.to_raw(), 0));
        std::slice::from_raw_parts(bytes.data.cast(), bytes.length).to_vec()
    }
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

/// An op lives until it is erased.
pub fn lasting_op<'c>(op: OperationRef<'c, '_>) -> OperationRef<'c, 'c> {
    // SAFETY: the callers erase no op that has results.
    unsafe { OperationRef::from_raw(OperationLike::to_raw(&op)) }
}

pub fn replace_uses(old: Value, new: Value) {
    // SAFETY: both values are alive.
    unsafe { mlir_sys::mlirValueReplaceAllUsesOfWith(old.to_raw(), new.to_raw()) }
}

/// Moves all the ops of `block` to before `anchor`.
pub fn move_ops(block: BlockRef, anchor: &OperationRefMut) {
    while let Some(op) = block.first_operation() {
        // SAFETY: both ops are in blocks.
        unsafe { mlir_sys::mlirOperationMoveBefore(OperationLike::to_raw(&op), OperationLike::to_raw(anchor)) }
    }
}

/// Puts `values` in the place of all the arguments of `block`.
pub fn replace_arguments(block: BlockRef, values: &[Value]) {
    for value in values {
        replace_uses(block.argument(0).expect("one for each value").into(), *value);
        // SAFETY: the argument exists, and has no uses left.
        unsafe { mlir_sys::mlirBlockEraseArgument(BlockLike::to_raw(&block), 0) };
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

/// The part of a function's debugging `scope` that lies in another file.
pub fn scope_in_file<'c>(context: &'c Context, scope: Attribute<'c>, file: Attribute<'c>) -> Attribute<'c> {
    // SAFETY: the callers give a subprogram and a file.
    unsafe {
        Attribute::from_raw(mlir_sys::mlirLLVMDILexicalBlockFileAttrGet(
            context.to_raw(),
            scope.to_raw(),
            file.to_raw(),
            0,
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

fn set_options(options: &[&str]) {
    let words: Vec<_> = ["fortile"].iter().chain(options).map(|word| c_string(word)).collect();
    let words: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
    // SAFETY: the strings outlive the call.
    unsafe { llvm_sys::support::LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr()) }
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("the compiler's own strings hold no NUL")
}

fn internal(message: String) -> Option<String> {
    Some(format!("internal error: {}", message.lines().next().unwrap_or_default()))
}
