//! A safe view of LLVM IR, for the passes that run before and after LLVM's own.
//!
//! A handle borrows its module. A pass holds none across a run of LLVM's passes, nor uses one that it has erased.
//! Each accessor checks what kind of value it is given, so those two rules are all that the `unsafe` blocks rely on.

use super::c_string;
use llvm_sys::core as c;
use llvm_sys::prelude::{
    LLVMAttributeRef, LLVMBasicBlockRef, LLVMContextRef, LLVMModuleRef, LLVMTypeRef, LLVMValueRef,
};
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind};
use std::ffi::OsStr;
use std::marker::PhantomData;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub struct Module<'m>(LLVMModuleRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'m>(pub(super) LLVMValueRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function<'m>(pub(super) LLVMValueRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'m>(pub(super) LLVMBasicBlockRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Integer(u32),
    F32,
    F64,
}

/// A number, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub element: Element,
    pub lanes: u32,
}

impl Element {
    pub fn bits(self) -> u32 {
        match self {
            Element::Integer(bits) => bits,
            Element::F32 => 32,
            Element::F64 => 64,
        }
    }

    pub fn times(self, lanes: u32) -> Numeric {
        Numeric { element: self, lanes }
    }
}

impl Numeric {
    pub fn is_real(self) -> bool {
        matches!(self.element, Element::F32 | Element::F64)
    }

    pub fn bytes(self) -> u32 {
        self.lanes * self.element.bits() / 8
    }

    pub fn mask(self) -> Numeric {
        Element::Integer(1).times(self.lanes)
    }

    /// The integers of the same size.
    pub fn integers(self) -> Numeric {
        Element::Integer(self.element.bits()).times(self.lanes)
    }
}

/// As in the names of intrinsics.
impl std::fmt::Display for Numeric {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.lanes > 1 {
            write!(f, "v{}", self.lanes)?;
        }
        write!(f, "{}{}", if self.is_real() { 'f' } else { 'i' }, self.element.bits())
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

impl<'m> Module<'m> {
    /// # Safety
    /// The module must outlive `'m`.
    pub(super) unsafe fn new(module: LLVMModuleRef) -> Module<'m> {
        Module(module, PhantomData)
    }

    pub(super) fn context(self) -> LLVMContextRef {
        // SAFETY: the module is alive.
        unsafe { c::LLVMGetModuleContext(self.0) }
    }

    pub fn functions(self) -> Vec<Function<'m>> {
        // SAFETY: the module is alive.
        let all = list(unsafe { c::LLVMGetFirstFunction(self.0) }, c::LLVMGetNextFunction);
        all.into_iter().map(|function| Function(function, PhantomData)).collect()
    }

    pub fn definitions(self) -> Vec<Function<'m>> {
        self.functions().into_iter().filter(|function| function.is_defined()).collect()
    }

    pub fn instructions(self) -> Vec<Value<'m>> {
        self.functions().into_iter().flat_map(Function::instructions).collect()
    }

    pub fn named(self, name: &str) -> Option<Function<'m>> {
        // SAFETY: the module is alive.
        let function = unsafe { c::LLVMGetNamedFunction(self.0, c_string(name).as_ptr()) };
        (!function.is_null()).then_some(Function(function, PhantomData))
    }

    pub(super) fn ty(self, numeric: Numeric) -> LLVMTypeRef {
        // SAFETY: the context is alive.
        unsafe {
            let element = match numeric.element {
                Element::Integer(bits) => c::LLVMIntTypeInContext(self.context(), bits),
                Element::F32 => c::LLVMFloatTypeInContext(self.context()),
                Element::F64 => c::LLVMDoubleTypeInContext(self.context()),
            };
            if numeric.lanes == 1 { element } else { c::LLVMVectorType(element, numeric.lanes) }
        }
    }

    /// A function that has no effect but its result, unless the module has one of that name.
    pub fn declare_pure(self, name: &str, parameters: &[Numeric], result: Numeric) -> Function<'m> {
        self.named(name).unwrap_or_else(|| {
            let mut parameters: Vec<_> = parameters.iter().map(|&parameter| self.ty(parameter)).collect();
            // SAFETY: the types belong to the module's context.
            let function = unsafe {
                let ty = c::LLVMFunctionType(self.ty(result), parameters.as_mut_ptr(), parameters.len() as u32, 0);
                Function(c::LLVMAddFunction(self.0, c_string(name).as_ptr(), ty), PhantomData)
            };
            ["memory", "nounwind", "willreturn"].into_iter().for_each(|key| function.add_known_attribute(key, 0));
            function
        })
    }

    /// The address of a constant that no pass may look at.
    pub fn opaque_constant(self, value: Value<'m>) -> Value<'m> {
        assert!(value.is_constant());
        // SAFETY: the value is a constant of the module's context.
        unsafe {
            let global = c::LLVMAddGlobal(self.0, c::LLVMTypeOf(value.0), c"".as_ptr());
            c::LLVMSetInitializer(global, value.0);
            c::LLVMSetLinkage(global, LLVMLinkage::LLVMPrivateLinkage);
            c::LLVMSetExternallyInitialized(global, 1);
            Value::new(global)
        }
    }

    /// Keeps declarations that nothing uses yet, until `release`. It is called once at most before that.
    pub fn keep(self, functions: &[Function<'m>]) {
        let mut kept: Vec<_> = functions.iter().map(|function| function.0).collect();
        // SAFETY: the array holds `kept.len()` functions of this module.
        unsafe {
            let pointer = c::LLVMPointerTypeInContext(self.context(), 0);
            let list = c::LLVMConstArray2(pointer, kept.as_mut_ptr(), kept.len() as u64);
            let global = c::LLVMAddGlobal(self.0, c::LLVMTypeOf(list), c"llvm.compiler.used".as_ptr());
            c::LLVMSetInitializer(global, list);
            c::LLVMSetLinkage(global, LLVMLinkage::LLVMAppendingLinkage);
            c::LLVMSetSection(global, c"llvm.metadata".as_ptr());
        }
    }

    pub fn strip_lines(self) {
        // SAFETY: the module is alive.
        unsafe { llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.0) };
    }

    pub fn release(self) {
        // SAFETY: nothing refers to the list.
        unsafe {
            let global = c::LLVMGetNamedGlobal(self.0, c"llvm.compiler.used".as_ptr());
            if !global.is_null() {
                c::LLVMDeleteGlobal(global);
            }
        }
    }
}

fn attribute_kind(key: &str) -> u32 {
    // SAFETY: the key is this long.
    let kind = unsafe { c::LLVMGetEnumAttributeKindForName(key.as_ptr().cast(), key.len()) };
    assert_ne!(kind, 0, "LLVM has no attribute '{key}'");
    kind
}

impl<'m> Function<'m> {
    pub fn name(self) -> &'m str {
        let mut length = 0;
        // SAFETY: the name is this long, and no pass renames a function.
        let bytes = unsafe { std::slice::from_raw_parts(c::LLVMGetValueName2(self.0, &mut length).cast(), length) };
        std::str::from_utf8(bytes).unwrap_or_default()
    }

    /// The name of an intrinsic without its prefix and its types, such as `sqrt`.
    pub fn intrinsic(self) -> Option<&'m str> {
        self.name().strip_prefix("llvm.")?.split('.').next()
    }

    pub fn is_defined(self) -> bool {
        // SAFETY: the function is alive.
        unsafe { c::LLVMIsDeclaration(self.0) == 0 }
    }

    pub fn blocks(self) -> Vec<Block<'m>> {
        // SAFETY: the function is alive.
        let all = list(unsafe { c::LLVMGetFirstBasicBlock(self.0) }, c::LLVMGetNextBasicBlock);
        all.into_iter().map(|block| Block(block, PhantomData)).collect()
    }

    pub fn instructions(self) -> Vec<Value<'m>> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    pub fn add_block(self) -> Block<'m> {
        // SAFETY: the function is alive.
        Block(unsafe { c::LLVMAppendBasicBlockInContext(self.value().context(), self.0, c"".as_ptr()) }, PhantomData)
    }

    pub fn parameters(self) -> Vec<Value<'m>> {
        // SAFETY: the function is alive.
        list(unsafe { c::LLVMGetFirstParam(self.0) }, c::LLVMGetNextParam).into_iter().map(Value::new).collect()
    }

    fn value(self) -> Value<'m> {
        Value::new(self.0)
    }

    pub fn calls(self) -> Vec<Value<'m>> {
        self.value().users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    /// Both have one type.
    pub fn replace_with(self, other: Function<'m>) {
        self.value().replace_with(other.value());
    }

    /// For a declaration.
    pub fn become_known_as(self, module: Module<'m>, name: &str) {
        match module.named(name) {
            Some(other) => self.replace_with(other),
            // SAFETY: the function is live, and the name is copied.
            None => unsafe { c::LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) },
        }
    }

    pub fn make_internal(self) {
        // SAFETY: the function is alive.
        unsafe { c::LLVMSetLinkage(self.0, LLVMLinkage::LLVMInternalLinkage) }
    }

    pub fn add_attribute(self, key: &str, value: &str) {
        // SAFETY: the function is alive.
        unsafe { c::LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, self.value().attribute(key, value)) }
    }

    pub fn has_known_attribute(self, key: &str) -> bool {
        // SAFETY: the function is alive, and LLVM knows the key.
        !unsafe { c::LLVMGetEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute_kind(key)) }.is_null()
    }

    pub fn remove_known_attribute(self, key: &str) {
        // SAFETY: the function is alive, and LLVM knows the key.
        unsafe { c::LLVMRemoveEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute_kind(key)) }
    }

    pub fn add_known_attribute(self, key: &str, value: u64) {
        // SAFETY: the function is alive, and LLVM knows the key.
        unsafe {
            let attribute = c::LLVMCreateEnumAttribute(self.value().context(), attribute_kind(key), value);
            c::LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute);
        }
    }
}

impl<'m> Block<'m> {
    pub fn instructions(self) -> Vec<Value<'m>> {
        // SAFETY: the block is alive.
        let all = list(unsafe { c::LLVMGetFirstInstruction(self.0) }, c::LLVMGetNextInstruction);
        all.into_iter().map(Value::new).collect()
    }

    /// Both are in one function.
    pub fn move_before(self, other: Block<'m>) {
        // SAFETY: the blocks are alive.
        unsafe { c::LLVMMoveBasicBlockBefore(self.0, other.0) }
    }

    /// Of a finished block.
    pub fn terminator(self) -> Value<'m> {
        // SAFETY: the block is alive.
        let last = unsafe { c::LLVMGetBasicBlockTerminator(self.0) };
        assert!(!last.is_null(), "the block is unfinished");
        Value::new(last)
    }

    pub fn successors(self) -> Vec<Block<'m>> {
        let last = self.terminator().0;
        // SAFETY: it is a terminator, with this many successors.
        unsafe {
            (0..c::LLVMGetNumSuccessors(last)).map(|next| Block(c::LLVMGetSuccessor(last, next), PhantomData)).collect()
        }
    }

    /// What chooses between its two successors.
    pub fn condition(self) -> Option<Value<'m>> {
        let last = self.terminator();
        // SAFETY: each question is put only to a branch that can answer it.
        unsafe {
            (last.is(LLVMOpcode::LLVMBr) && c::LLVMIsConditional(last.0) != 0)
                .then(|| Value::new(c::LLVMGetCondition(last.0)))
        }
    }
}

impl<'m> Value<'m> {
    pub(super) fn new(value: LLVMValueRef) -> Value<'m> {
        Value(value, PhantomData)
    }

    fn passes(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        // SAFETY: any live value can be tested for its class.
        !unsafe { test(self.0) }.is_null()
    }

    fn context(self) -> LLVMContextRef {
        // SAFETY: the value is alive.
        unsafe { c::LLVMGetTypeContext(c::LLVMTypeOf(self.0)) }
    }

    fn attribute(self, key: &str, value: &str) -> LLVMAttributeRef {
        let (key_length, length) = (key.len() as u32, value.len() as u32);
        // SAFETY: LLVM copies both strings.
        unsafe {
            c::LLVMCreateStringAttribute(self.context(), key.as_ptr().cast(), key_length, value.as_ptr().cast(), length)
        }
    }

    /// Nothing unless it is an instruction.
    pub fn opcode(self) -> Option<LLVMOpcode> {
        // SAFETY: it is an instruction.
        self.passes(c::LLVMIsAInstruction).then(|| unsafe { c::LLVMGetInstructionOpcode(self.0) })
    }

    pub fn is(self, opcode: LLVMOpcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn block(self) -> Option<Block<'m>> {
        // SAFETY: it is an instruction.
        self.opcode().map(|_| Block(unsafe { c::LLVMGetInstructionParent(self.0) }, PhantomData))
    }

    pub fn is_constant(self) -> bool {
        self.passes(c::LLVMIsAConstant)
    }

    /// Whether it takes stack space of a constant size.
    pub fn is_fixed_slot(self) -> bool {
        self.is(LLVMOpcode::LLVMAlloca) && self.operands()[0].is_constant()
    }

    pub fn as_integer(self) -> Option<i64> {
        let is_narrow = self.numeric().is_some_and(|ty| ty.element.bits() <= 64);
        // SAFETY: it is an integer constant that fits.
        (self.passes(c::LLVMIsAConstantInt) && is_narrow).then(|| unsafe { c::LLVMConstIntGetSExtValue(self.0) })
    }

    pub fn numeric(self) -> Option<Numeric> {
        // SAFETY: each type is asked only what its kind can answer.
        unsafe {
            let ty = c::LLVMTypeOf(self.0);
            let (ty, lanes) = match c::LLVMGetTypeKind(ty) {
                LLVMTypeKind::LLVMVectorTypeKind => (c::LLVMGetElementType(ty), c::LLVMGetVectorSize(ty)),
                _ => (ty, 1),
            };
            let element = match c::LLVMGetTypeKind(ty) {
                LLVMTypeKind::LLVMIntegerTypeKind => Element::Integer(c::LLVMGetIntTypeWidth(ty)),
                LLVMTypeKind::LLVMFloatTypeKind => Element::F32,
                LLVMTypeKind::LLVMDoubleTypeKind => Element::F64,
                _ => return None,
            };
            Some(element.times(lanes))
        }
    }

    /// Of a value that is known to be a number or a vector of them.
    pub fn ty(self) -> Numeric {
        self.numeric().expect("the value is a number")
    }

    pub fn is_real(self) -> bool {
        self.numeric().is_some_and(Numeric::is_real)
    }

    /// Those of a call are its arguments, and what is no instruction has none.
    pub fn operands(self) -> Vec<Value<'m>> {
        // SAFETY: an instruction has this many operands.
        unsafe {
            let count = match self.opcode() {
                Some(LLVMOpcode::LLVMCall) => c::LLVMGetNumArgOperands(self.0),
                Some(_) => c::LLVMGetNumOperands(self.0) as u32,
                None => 0,
            };
            (0..count).map(|position| Value::new(c::LLVMGetOperand(self.0, position))).collect()
        }
    }

    pub fn set_operand(self, position: usize, operand: Value<'m>) {
        assert!(position < self.operands().len());
        // SAFETY: the instruction has this operand.
        unsafe { c::LLVMSetOperand(self.0, position as u32, operand.0) }
    }

    pub fn users(self) -> Vec<Value<'m>> {
        // SAFETY: the value and its uses are alive.
        unsafe {
            let uses = list(c::LLVMGetFirstUse(self.0), c::LLVMGetNextUse);
            uses.into_iter().map(|used| Value::new(c::LLVMGetUser(used))).collect()
        }
    }

    /// Nothing unless it is a direct call.
    pub fn callee(self) -> Option<Function<'m>> {
        // SAFETY: it is a call.
        let callee = self.is(LLVMOpcode::LLVMCall).then(|| Value::new(unsafe { c::LLVMGetCalledValue(self.0) }))?;
        callee.passes(c::LLVMIsAFunction).then_some(Function(callee.0, PhantomData))
    }

    pub fn add_call_attribute(self, key: &str, value: &str) {
        assert!(self.is(LLVMOpcode::LLVMCall));
        // SAFETY: it is a call.
        unsafe { c::LLVMAddCallSiteAttribute(self.0, LLVMAttributeFunctionIndex, self.attribute(key, value)) }
    }

    pub fn real_predicate(self) -> Option<LLVMRealPredicate> {
        // SAFETY: it compares reals.
        self.is(LLVMOpcode::LLVMFCmp).then(|| unsafe { c::LLVMGetFCmpPredicate(self.0) })
    }

    /// For each lane of a shuffle, the one of its two operands' lanes that it takes, unless any will do.
    pub fn shuffled_lanes(self) -> Option<Vec<Option<u32>>> {
        // SAFETY: it is a shuffle, with this many lanes.
        self.is(LLVMOpcode::LLVMShuffleVector).then(|| unsafe {
            (0..c::LLVMGetNumMaskElements(self.0))
                .map(|lane| u32::try_from(c::LLVMGetMaskValue(self.0, lane)).ok())
                .collect()
        })
    }

    pub fn may_be_regrouped(self) -> bool {
        // SAFETY: only an instruction that can have the flags is asked for them.
        unsafe {
            c::LLVMCanValueUseFastMathFlags(self.0) != 0
                && c::LLVMGetFastMathFlags(self.0) & llvm_sys::LLVMFastMathAllowReassoc != 0
        }
    }

    /// Whether it is a sum, a difference, a product or a truncation of integers whose result is known to fit.
    pub fn cannot_wrap(self) -> bool {
        use LLVMOpcode::{LLVMAdd, LLVMMul, LLVMSub, LLVMTrunc};
        // SAFETY: these have the flag.
        matches!(self.opcode(), Some(LLVMAdd | LLVMSub | LLVMMul | LLVMTrunc)) && unsafe { c::LLVMGetNSW(self.0) } != 0
    }

    /// The file and the line of an instruction that has them.
    pub fn place(self) -> Option<(PathBuf, usize)> {
        let mut length = 0;
        // SAFETY: it is an instruction, and the name is null or this long.
        unsafe {
            let name = self
                .opcode()
                .map(|_| c::LLVMGetDebugLocFilename(self.0, &mut length))
                .filter(|name| !name.is_null())?;
            let name = OsStr::from_bytes(std::slice::from_raw_parts(name.cast(), length as usize));
            Some((name.into(), c::LLVMGetDebugLocLine(self.0) as usize))
        }
    }

    pub fn drop_metadata(self, kind: &str) {
        assert!(self.opcode().is_some());
        // SAFETY: it is an instruction.
        unsafe {
            let kind = c::LLVMGetMDKindIDInContext(self.context(), kind.as_ptr().cast(), kind.len() as u32);
            c::LLVMSetMetadata(self.0, kind, std::ptr::null_mut());
        }
    }

    pub fn replace_with(self, other: Value<'m>) {
        // SAFETY: both are alive, and have one type.
        unsafe {
            assert_eq!(c::LLVMTypeOf(self.0), c::LLVMTypeOf(other.0));
            c::LLVMReplaceAllUsesWith(self.0, other.0);
        }
    }

    /// Erases an instruction, and gives its uses to `other`.
    pub fn give_way_to(self, other: Value<'m>) {
        self.replace_with(other);
        self.erase();
    }

    pub fn erase(self) {
        assert!(self.opcode().is_some() && self.users().is_empty());
        // SAFETY: the instruction has no uses left.
        unsafe { c::LLVMInstructionEraseFromParent(self.0) }
    }
}
