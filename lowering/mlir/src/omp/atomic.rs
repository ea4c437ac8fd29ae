//! `atomic`.

use super::clause_processor::ClauseProcessor;
use super::ops::Operands;
use crate::builder::Regions;
use crate::context::FunctionContext;
use crate::{expressions, slots};
use fortile_hir::{Construct, Expr, VarId};

pub fn emit<'c, 'm>(cx: &mut FunctionContext<'c, 'm>, construct: &'m Construct) {
    let atomic = construct.atomic.as_ref().expect("an atomic construct has its step");
    let (old, ty) = (atomic.old.as_var().expect("the old value is kept in a variable"), atomic.old.ty());
    let (reads, mut operands) = (atomic.captures || atomic.new_value.is_none(), Operands::default());
    let mut processor = ClauseProcessor::new(cx, construct);
    processor.process_hint(&mut operands);
    processor.process_memory_order(&mut operands, [reads, atomic.new_value.is_some()]);
    processor.finish();
    let (target, saved) = (expressions::address_of(cx, &atomic.target, true), slots::address(cx, old));
    atomic.new_value.iter().for_each(|value| evaluate_operands(cx, value, old));
    let read = |cx: &mut FunctionContext<'c, 'm>, attributes: &[_]| {
        let element = cx.code.type_attribute(ty);
        cx.code.effect("omp.atomic.read", &[target, saved], &[attributes, &[("element_type", element)]].concat());
    };
    let write = |cx: &mut FunctionContext<'c, 'm>, value: &Expr, attributes: &[_]| {
        if !value.mentions(old) {
            let value = expressions::emit(cx, value);
            return cx.code.effect("omp.atomic.write", &[target, value], attributes);
        }
        let element = cx.code.ty(ty);
        let update = cx.region(&[element], |cx, arguments| {
            cx.hints.known.push((atomic.old.load(), arguments[0]));
            let value = expressions::emit(cx, value);
            cx.code.effect("omp.yield", &[value], &[]);
        });
        cx.code.append(cx.code.start("omp.atomic.update", &[target], attributes).add_regions([update]));
    };
    match &atomic.new_value {
        None => read(cx, &operands.attributes),
        Some(value) if !reads => write(cx, value, &operands.attributes),
        Some(value) => {
            let both = cx.region(&[], |cx, _| {
                read(cx, &[]);
                write(cx, value, &[]);
                cx.code.effect("omp.terminator", &[], &[]);
            });
            cx.code.append(cx.code.start("omp.atomic.capture", &[], &operands.attributes).add_regions([both]));
        }
    }
    cx.hints.known.clear();
}

/// An update of one op becomes one instruction, so all that does not depend on `old` comes before it.
fn evaluate_operands(cx: &mut FunctionContext, expr: &Expr, old: VarId) {
    if expr.mentions(old) {
        return expr.operands().into_iter().for_each(|operand| evaluate_operands(cx, operand, old));
    }
    let value = expressions::emit(cx, expr);
    cx.hints.known.push((expr.clone(), value));
}
