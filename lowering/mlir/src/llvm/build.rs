//! Builds instructions of LLVM IR. The rules of `ir` hold here too, and the verifier checks the types.

use super::ir::{Block, Element, Function, Module, Numeric, Value};
use llvm_sys::core as c;
use llvm_sys::prelude::{LLVMBuilderRef, LLVMTypeRef, LLVMValueRef};
use llvm_sys::{LLVMInlineAsmDialect, LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate};
use std::ffi::c_char;
use std::ptr::null_mut;

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder<'m> {
    pub module: Module<'m>,
    raw: LLVMBuilderRef,
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        // SAFETY: this is its last use.
        unsafe { c::LLVMDisposeBuilder(self.raw) }
    }
}

fn raw(values: &[Value]) -> Vec<LLVMValueRef> {
    values.iter().map(|value| value.0).collect()
}

/// Its type and itself. It counts as having effects.
fn empty_assembly(
    result: LLVMTypeRef,
    parameters: &mut [LLVMTypeRef],
    constraints: &str,
) -> (LLVMTypeRef, LLVMValueRef) {
    let (text, dialect) = (constraints.as_ptr().cast(), LLVMInlineAsmDialect::LLVMInlineAsmDialectATT);
    // SAFETY: there are this many parameters, and LLVM copies the strings.
    unsafe {
        let signature = c::LLVMFunctionType(result, parameters.as_mut_ptr(), parameters.len() as u32, 0);
        (signature, c::LLVMGetInlineAsm(signature, UNNAMED, 0, text, constraints.len(), 1, 0, dialect, 0))
    }
}

impl<'m> Builder<'m> {
    pub fn before(module: Module<'m>, instruction: Value<'m>) -> Builder<'m> {
        assert!(instruction.opcode().is_some());
        // SAFETY: it is an instruction, whose place in the source the new ones take.
        unsafe {
            let raw = c::LLVMCreateBuilderInContext(module.context());
            c::LLVMPositionBuilderBefore(raw, instruction.0);
            Builder { module, raw }
        }
    }

    pub fn at_end(module: Module<'m>, block: Block<'m>) -> Builder<'m> {
        // SAFETY: the block is alive.
        unsafe {
            let raw = c::LLVMCreateBuilderInContext(module.context());
            c::LLVMPositionBuilderAtEnd(raw, block.0);
            Builder { module, raw }
        }
    }

    pub fn move_here(&self, instruction: Value<'m>) {
        assert!(instruction.opcode().is_some());
        // SAFETY: it is an instruction, and leaves one block before it enters another.
        unsafe {
            c::LLVMInstructionRemoveFromParent(instruction.0);
            c::LLVMInsertIntoBuilder(self.raw, instruction.0);
        }
    }

    fn splat(scalar: LLVMValueRef, lanes: u32) -> Value<'m> {
        let mut all = vec![scalar; lanes as usize];
        // SAFETY: there are this many constants.
        Value::new(if lanes == 1 { scalar } else { unsafe { c::LLVMConstVector(all.as_mut_ptr(), lanes) } })
    }

    /// The low bits of `value`, in each lane.
    pub fn integer(&self, value: u64, ty: Numeric) -> Value<'m> {
        let (scalar, bits) = (self.module.ty(ty.integers().element.times(1)), ty.element.bits());
        // SAFETY: the type is an integer's, and the value fits it.
        Self::splat(unsafe { c::LLVMConstInt(scalar, value & (u64::MAX >> (64 - bits)), 0) }, ty.lanes)
    }

    pub fn real(&self, value: f64, ty: Numeric) -> Value<'m> {
        assert!(ty.is_real());
        // SAFETY: the type is a real's.
        Self::splat(unsafe { c::LLVMConstReal(self.module.ty(ty.element.times(1)), value) }, ty.lanes)
    }

    pub fn binary(&self, opcode: LLVMOpcode, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        assert_eq!(left.ty(), right.ty());
        // SAFETY: the operands agree.
        Value::new(unsafe { c::LLVMBuildBinOp(self.raw, opcode, left.0, right.0, UNNAMED) })
    }

    /// For a sum, a difference or a product of integers that is known to fit.
    pub fn without_wrap(&self, opcode: LLVMOpcode, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let result = self.binary(opcode, left, right);
        if result.is(opcode) {
            // SAFETY: it is an instruction that has this flag.
            unsafe { c::LLVMSetNSW(result.0, 1) };
        }
        result
    }

    pub fn negated(&self, real: Value<'m>) -> Value<'m> {
        // SAFETY: the operand is alive.
        Value::new(unsafe { c::LLVMBuildFNeg(self.raw, real.0, UNNAMED) })
    }

    pub fn load(&self, address: Value<'m>, ty: Numeric) -> Value<'m> {
        // SAFETY: the operand is alive.
        Value::new(unsafe { c::LLVMBuildLoad2(self.raw, self.module.ty(ty), address.0, UNNAMED) })
    }

    pub fn frozen(&self, value: Value<'m>) -> Value<'m> {
        // SAFETY: the operand is alive.
        Value::new(unsafe { c::LLVMBuildFreeze(self.raw, value.0, UNNAMED) })
    }

    pub fn cast(&self, opcode: LLVMOpcode, value: Value<'m>, to: Numeric) -> Value<'m> {
        // SAFETY: the operand is alive.
        Value::new(unsafe { c::LLVMBuildCast(self.raw, opcode, value.0, self.module.ty(to), UNNAMED) })
    }

    pub fn compare_integers(&self, predicate: LLVMIntPredicate, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        // SAFETY: the operands are alive.
        Value::new(unsafe { c::LLVMBuildICmp(self.raw, predicate, left.0, right.0, UNNAMED) })
    }

    pub fn compare_reals(&self, predicate: LLVMRealPredicate, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        // SAFETY: the operands are alive.
        Value::new(unsafe { c::LLVMBuildFCmp(self.raw, predicate, left.0, right.0, UNNAMED) })
    }

    pub fn select(&self, condition: Value<'m>, then: Value<'m>, otherwise: Value<'m>) -> Value<'m> {
        // SAFETY: the operands are alive.
        Value::new(unsafe { c::LLVMBuildSelect(self.raw, condition.0, then.0, otherwise.0, UNNAMED) })
    }

    /// The value, as a choice that LLVM drops once it sees that `truth` always holds.
    pub fn chosen_by(&self, truth: Value<'m>, value: Value<'m>) -> Value<'m> {
        // SAFETY: the value is alive.
        self.select(truth, value, Value::new(unsafe { c::LLVMGetPoison(c::LLVMTypeOf(value.0)) }))
    }

    pub fn lane(&self, vector: Value<'m>, position: Value<'m>) -> Value<'m> {
        // SAFETY: the operands are alive.
        Value::new(unsafe { c::LLVMBuildExtractElement(self.raw, vector.0, position.0, UNNAMED) })
    }

    pub fn with_lane(&self, vector: Value<'m>, position: Value<'m>, value: Value<'m>) -> Value<'m> {
        // SAFETY: the operands are alive.
        Value::new(unsafe { c::LLVMBuildInsertElement(self.raw, vector.0, value.0, position.0, UNNAMED) })
    }

    /// A vector of two or more of the lanes of `vector`.
    pub fn shuffle(&self, vector: Value<'m>, lanes: impl IntoIterator<Item = u32>) -> Value<'m> {
        let position = |lane: u32| self.integer(lane.into(), Element::Integer(32).times(1)).0;
        let mut lanes: Vec<_> = lanes.into_iter().map(position).collect();
        // SAFETY: the mask is a vector of constants.
        unsafe {
            let mask = c::LLVMConstVector(lanes.as_mut_ptr(), lanes.len() as u32);
            Value::new(c::LLVMBuildShuffleVector(self.raw, vector.0, vector.0, mask, UNNAMED))
        }
    }

    pub fn call(&self, function: Function<'m>, arguments: &[Value<'m>]) -> Value<'m> {
        let mut arguments = raw(arguments);
        // SAFETY: there are this many arguments.
        Value::new(unsafe {
            let ty = c::LLVMGlobalGetValueType(function.0);
            c::LLVMBuildCall2(self.raw, ty, function.0, arguments.as_mut_ptr(), arguments.len() as u32, UNNAMED)
        })
    }

    /// One whose result has the type of its first argument, which is all that its full name tells.
    pub fn intrinsic(&self, name: &str, arguments: &[Value<'m>]) -> Value<'m> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        self.call(self.module.declare_pure(&format!("llvm.{name}.{}", types[0]), &types, types[0]), arguments)
    }

    /// The same value, in a register of x86-64, by a step that the code generator neither moves nor sees through.
    pub fn held_in_place(&self, value: Value<'m>) -> Value<'m> {
        let (ty, mut argument) = (self.module.ty(value.ty()), value.0);
        let (signature, nothing) = empty_assembly(ty, &mut [ty], if value.is_real() { "=v,0" } else { "=r,0" });
        // SAFETY: the function has one parameter.
        Value::new(unsafe { c::LLVMBuildCall2(self.raw, signature, nothing, &mut argument, 1, UNNAMED) })
    }

    /// The code generator takes this for a use of registers of 16 bits or more, and puts nothing in them.
    pub fn seem_to_read(&self, registers: impl Iterator<Item = String>) {
        let constraints: Vec<_> = registers.map(|name| format!("{{{name}}}")).collect();
        let (ty, count) = (self.module.ty(Element::Integer(16).times(1)), constraints.len());
        let (signature, nothing) = empty_assembly(self.void(), &mut vec![ty; count], &constraints.join(","));
        // SAFETY: the function has this many parameters.
        unsafe {
            let mut arguments = vec![c::LLVMGetPoison(ty); count];
            c::LLVMBuildCall2(self.raw, signature, nothing, arguments.as_mut_ptr(), count as u32, UNNAMED);
        }
    }

    /// Goes on to `next`, while the code generator must keep `kept` as if it might go there.
    pub fn seem_to_fork(&self, next: Block<'m>, mut kept: Block<'m>) {
        let (signature, nothing) = empty_assembly(self.void(), &mut [], "!i");
        let (arguments, bundles) = (null_mut(), null_mut());
        // SAFETY: there is one label, and no argument.
        unsafe {
            c::LLVMBuildCallBr(self.raw, signature, nothing, next.0, &mut kept.0, 1, arguments, 0, bundles, 0, UNNAMED)
        };
    }

    fn void(&self) -> LLVMTypeRef {
        // SAFETY: the context is alive.
        unsafe { c::LLVMVoidTypeInContext(self.module.context()) }
    }

    pub fn unreachable(&self) {
        // SAFETY: the builder is alive.
        unsafe { c::LLVMBuildUnreachable(self.raw) };
    }

    /// It starts with one of its values.
    pub fn phi(&self, value: Value<'m>, from: Block<'m>) -> Value<'m> {
        // SAFETY: the type belongs to the module's context.
        let phi = Value::new(unsafe { c::LLVMBuildPhi(self.raw, self.module.ty(value.ty()), UNNAMED) });
        self.add_to_phi(phi, value, from);
        phi
    }

    pub fn add_to_phi(&self, phi: Value<'m>, mut value: Value<'m>, mut from: Block<'m>) {
        assert!(phi.is(LLVMOpcode::LLVMPHI));
        // SAFETY: it is a phi, and there is one of each.
        unsafe { c::LLVMAddIncoming(phi.0, &mut value.0, &mut from.0, 1) }
    }

    pub fn fork(&self, condition: Value<'m>, then: Block<'m>, otherwise: Block<'m>) {
        // SAFETY: the operands are alive.
        unsafe { c::LLVMBuildCondBr(self.raw, condition.0, then.0, otherwise.0) };
    }

    pub fn give_back(&self, result: Value<'m>) {
        // SAFETY: the operand is alive.
        unsafe { c::LLVMBuildRet(self.raw, result.0) };
    }
}
