//! Calls.

use crate::builder::Value;
use crate::context::FunctionContext;
use crate::declarations::Destination;
use crate::gpu::instructions;
use crate::{arithmetic, convention, expressions};
use fortile_hir::{Callee, Expr, Library, Routine, RoutineEffects, Ty};

pub fn passed<'c>(cx: &mut FunctionContext<'c, '_>, expr: &Expr) -> Value<'c> {
    let value = expressions::emit(cx, expr);
    convention::sent(cx.code, value, expr.ty())
}

pub fn emit<'c>(
    cx: &mut FunctionContext<'c, '_>,
    callee: &Callee,
    args: &[Expr],
    result: Option<Ty>,
) -> Option<Value<'c>> {
    if let Callee::Routine(routine) = callee
        && routine.library() == Library::Gpu
    {
        return instructions::call(cx, *routine, args);
    }
    let mut values: Vec<(Value, Ty)> = args.iter().map(|arg| (expressions::emit(cx, arg), arg.ty())).collect();
    match (callee, &values[..]) {
        (Callee::Routine(Routine::AliasBarrier), &[(pointer, _)]) => {
            let attributes = [
                ("asm_string", cx.code.string("")),
                ("constraints", cx.code.string("r,~{memory}")),
                ("has_side_effects", cx.code.unit()),
            ];
            cx.code.effect("llvm.inline_asm", &[pointer], &attributes);
        }
        (&Callee::Routine(routine @ (Routine::Memmove | Routine::Memset)), &[(to, _), (mut from, ty), (bytes, _)]) => {
            if routine == Routine::Memset {
                from = arithmetic::convert(cx.code, from, ty, Ty::I8, false);
            }
            let is_volatile = cx.code.parsed("false");
            cx.code.effect(
                &format!("llvm.intr.{}", routine.name()),
                &[to, from, bytes],
                &[("isVolatile", is_volatile)],
            );
        }
        _ => {
            // C expects its small arguments widened.
            let is_ours = values.iter().any(|value| value.1.bytes < 4)
                && (cx.gpu.is_some() || matches!(callee, Callee::Function(id) if cx.program.function(*id).is_some()));
            for value in values.iter_mut().filter(|value| value.1.bytes < 4 && !is_ours) {
                *value = (arithmetic::convert(cx.code, value.0, value.1, Ty::I32, false), Ty::I32);
            }
            let destination = match callee {
                Callee::Routine(routine) => Destination::Symbol(routine.name(), routine.effects()),
                Callee::Function(id) => Destination::Symbol(cx.program.link_name(*id), RoutineEffects::empty()),
                Callee::Pointer(address) => Destination::Pointer(expressions::emit(cx, address)),
            };
            return cx.declarations.call(cx.code, destination, &values, result);
        }
    }
    None
}
