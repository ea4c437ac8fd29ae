//! Functions.

use crate::aliasing::Facts;
use crate::builder::{Builder, Regions};
use crate::context::FunctionContext;
use crate::convention::{self, Signature, in_registers};
use crate::declarations::Declarations;
use crate::parts::Presence;
use crate::{aliasing, calls, expressions, gpu, lines, slots, statements};
use fortile_hir::{self as hir, Place};
use melior::ir::{Attribute, Region, Type};

/// For a function that another part defines.
pub fn declare(code: &mut Builder, declarations: &Declarations, program: &hir::Module, function: &hir::Function) {
    let traits = static_chain(code, function).into_iter().collect();
    declarations.function(
        code,
        program.link_name(function.id),
        &Signature::of(function),
        "external",
        traits,
        Region::new(),
    );
}

fn static_chain<'c>(code: &mut Builder<'c>, function: &hir::Function) -> Option<(&'static str, Attribute<'c>)> {
    let others = function.has_static_chain.then(|| "{}, ".repeat(function.parameters.len() - 1))?;
    Some(("arg_attrs", code.parsed(format!("[{others}{{llvm.nest}}]"))))
}

pub fn emit(cx: &mut FunctionContext, presence: Presence) {
    let function = cx.function;
    lines::locate(cx, function.span);
    let signature = Signature::of(function);
    let types: Vec<Type> = signature.parameters.iter().map(|&ty| cx.code.ty(in_registers(ty))).collect();
    let body = cx.region(&types, |cx, arguments| {
        slots::scope(cx, |cx| {
            aliasing::declare_scopes(cx);
            for (&var, argument) in function.parameters.iter().zip(arguments) {
                let ty = function.vars[var].ty;
                let value = convention::received(cx.code, argument, ty);
                expressions::store(cx, &Place::Var(var, ty), value);
            }
            statements::block(cx, &function.body);
            let result = function.result.map(|var| calls::passed(cx, &Place::Var(var, function.vars[var].ty).load()));
            cx.code.effect("llvm.return", result.as_slice(), &[]);
        });
    });
    define(cx, function, presence, body);
}

fn define<'c>(cx: &mut FunctionContext<'c, '_>, function: &hir::Function, presence: Presence, body: Region<'c>) {
    let mut traits = Vec::new();
    if function.is_kernel {
        traits.push((gpu::KERNEL, cx.code.unit()));
    }
    if let Some(threads) = function.promised_threads {
        traits.push(("nvvm.maxntid", cx.code.parsed(format!("array<i32: {threads}>"))));
    }
    if function.is_strict && cx.gpu.is_none() {
        traits.extend([("optimize_none", cx.code.unit()), ("no_inline", cx.code.unit())]);
    } else if cx.facts == Facts::ForOneCall {
        // A call of itself at its end would become a loop too.
        traits.extend([
            ("no_inline", cx.code.unit()),
            ("passthrough", cx.code.parsed(r#"[["disable-tail-calls", "true"]]"#)),
        ]);
    }
    traits.extend(static_chain(cx.code, function));
    let linkage = match presence {
        Presence::Borrowed => "available_externally",
        _ if function.is_exported => "external",
        _ if cx.part.is_whole() => "internal",
        _ => {
            traits.push(cx.code.hidden());
            "external"
        }
    };
    let name = cx.program.link_name(function.id);
    cx.declarations.function(cx.code, name, &Signature::of(function), linkage, traits, body);
}
