//! `matmul`, as loops in which the optimiser finds a matrix product.

use super::{combine, elements, identity};
use crate::arrays::{self, Array, conformance};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value};
use crate::operand::{Arguments, Operand};
use crate::storage::ownership;
use fortile_hir::{Op, Routine};
use fortile_tree::omp::ReductionOperator;
use fortile_tree::{ExprKind, Intrinsic, Type};

fn factor<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Array<'a> {
    let is_view = match &operand.kind {
        ExprKind::Intrinsic(Intrinsic::Transpose, inner) => inner.iter().flatten().all(|inner| inner.root().is_some()),
        _ => false,
    };
    let array = elements(cx, operand);
    if is_view { array } else { Array::of(arrays::in_memory(cx, &array)) }
}

pub fn lower<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>, ty: Type) -> Array<'a> {
    let [left, right] = [0, 1].map(|position| factor(cx, args.required(position)));
    let ((rows, inner), columns) = (left.extents.split_at(left.extents.len() - 1), &right.extents[1..]);
    conformance::check(cx, "the factors of 'matmul'", inner, &right.extents);
    let result = cx.code.temporary(ty, cx.type_size(ty), &[rows, columns].concat());
    match ty {
        _ if cx.options.is_optimised || cx.options.offloads => by_loops(cx, &result, [&left, &right]),
        Type::Real(4) => by_library(cx, Routine::Matmul4, &result, [&left, &right]),
        Type::Real(8) => by_library(cx, Routine::Matmul8, &result, [&left, &right]),
        _ => by_loops(cx, &result, [&left, &right]),
    }
    Array::temporary(result)
}

fn by_loops<'a>(cx: &mut Context<'a>, result: &Reference, [left, right]: [&Array<'a>; 2]) {
    let (ty, rows) = (result.ty, &left.extents[..left.extents.len() - 1]);
    let (add, multiply) =
        if ty.is_logical() { (ReductionOperator::Or, Op::And) } else { (ReductionOperator::Add, Op::Mul) };
    let zero = arrays::broadcast(cx, Value::Plain(identity(add, ty)), ty);
    arrays::fill(cx, result, &zero);
    cx.each(&[rows, &right.extents].concat(), &mut |cx, indices| {
        let (row, inner_and_column) = indices.split_at(rows.len());
        let term = left.at(cx, &indices[..=rows.len()]).word().binary(multiply, right.at(cx, inner_and_column).word());
        let element = result.element(&[row, &inner_and_column[1..]].concat());
        ownership::store(cx, &element, Value::Plain(element.load().word().binary(combine(add), term)));
    });
}

/// Given contiguous factors, the runtime adds in the order and the precision of the loops.
fn by_library<'a>(cx: &mut Context<'a>, routine: Routine, result: &Reference, factors: [&Array<'a>; 2]) {
    let mut args = vec![cx.code.descriptor(result)];
    for factor in factors {
        let packed = arrays::reshaped(cx, factor, factor.extents.clone()).memory.expect("it lies in memory");
        args.push(cx.code.descriptor(&packed));
    }
    args.extend(cx.code.position());
    cx.code.run(routine, args);
}
