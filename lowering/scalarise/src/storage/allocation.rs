//! `allocate`, `deallocate` and pointer assignment.

use super::names::Binding;
use super::{designators, ownership};
use crate::arrays::{self, Array, assignment};
use crate::context::Context;
use crate::emit::{Builder, Flow, Reference, Slot, Value};
use crate::values;
use fortile_hir::{Expr, Op, Origin, Place, Routine, Ty};
use fortile_tree::{self as tree, Type};

/// The `stat=` codes of `ISO_Fortran_binding.h`.
const NOT_ALLOCATED: i64 = 11;
const ALREADY_ALLOCATED: i64 = 12;
const NO_MEMORY: i64 = 19;
const LARGEST_OBJECT: f64 = (1u64 << 60) as f64;

fn report<'a>(cx: &mut Context<'a>, status: &'a tree::Status, code: i64, message: &str) {
    let Some(variable) = &status.code else { return cx.code.fatal(message) };
    store_word(cx, variable, code.into());
    if let Some(variable) = status.message.as_ref().filter(|_| code != 0) {
        let (variable, text) = (designators::reference(cx, variable), cx.code.c_string(message));
        ownership::store(cx, &variable, Value::Text(text, (message.len() as i64).into()));
    }
}

pub fn store_word<'a>(cx: &mut Context<'a>, variable: &'a tree::Expr, value: Expr) {
    let variable = designators::reference(cx, variable);
    ownership::store(cx, &variable, Value::Plain(value));
}

fn clear<'a>(cx: &mut Context<'a>, status: &'a tree::Status) {
    status.code.iter().for_each(|code| store_word(cx, code, 0.into()));
}

pub fn allocate<'a>(cx: &mut Context<'a>, statement: &'a tree::Allocate) {
    clear(cx, &statement.status);
    let model = statement.model.as_ref().map(|model| match cx.program.is_variable(model) {
        true => Array::of(designators::reference(cx, model)),
        false => arrays::evaluate(cx, model),
    });
    for (position, (object, written)) in statement.objects.iter().enumerate() {
        let allocator = statement
            .allocators
            .get(position)
            .and_then(Option::as_ref)
            .map(|given| given.each_ref().map(|part| values::index(cx, part)));
        let (slot, name) = (designators::slot(cx, object), cx.program.describe(object));
        let mut bounds: Vec<(Expr, Expr)> = Vec::new();
        for (lower, upper) in written {
            let lower = values::index(cx, lower);
            bounds.push((lower.clone(), (values::index(cx, upper) - lower + 1).max(0.into())));
        }
        if let (Some(expr), Some(model), []) = (&statement.model, &model, &written[..]) {
            let lowers = model
                .memory
                .as_ref()
                .map_or(vec![1.into(); slot.rank], |data| designators::lower_bounds(cx.program, expr, data));
            bounds.extend(lowers.into_iter().zip(model.extents.clone()));
        }
        let given = statement
            .length
            .as_ref()
            .map(|length| values::index(cx, length).max(0.into()))
            .or(model.as_ref().map(|model| model.size.clone()));
        let size = slot.size.clone().or(given).unwrap_or(slot.target().size);
        let layout = cx.code.pin(Reference::scalar(Expr::NULL, slot.ty, size, slot.origin).packed(bounds));
        cx.branch(
            slot.is_set().and(slot.is_allocatable().into()),
            |cx| report(cx, &statement.status, ALREADY_ALLOCATED, &format!("'{name}' is already allocated")),
            |cx| {
                let base = memory_for(cx, &layout, !slot.is_allocatable(), allocator);
                let give = |cx: &mut Context<'a>| {
                    cx.code.point(&slot, Reference { base: base.clone(), ..layout });
                    match model.as_ref().filter(|_| statement.copies_model) {
                        Some(source) => arrays::fill(cx, &slot.target(), source),
                        None => ownership::initialise(cx, &slot.target()),
                    }
                };
                cx.branch(base.clone().is_nonzero(), give, |cx| {
                    report(cx, &statement.status, NO_MEMORY, &format!("not enough memory for '{name}'"))
                });
            },
        );
    }
}

/// Null if there is not enough.
fn memory_for(cx: &mut Context, layout: &Reference, is_pointer: bool, allocator: Option<[Expr; 2]>) -> Expr {
    let take = |cx: &mut Context, bytes: Expr| match &allocator {
        Some(allocator) => memory_like(&mut cx.code, allocator, bytes),
        None => cx.code.try_malloc(bytes),
    };
    let estimate = layout
        .extents()
        .into_iter()
        .fold(layout.size.clone().convert(Ty::F64), |bytes, extent| bytes * extent.convert(Ty::F64));
    let fits = estimate.binary(Op::Lt, Expr::real(LARGEST_OBJECT, Ty::F64));
    let mut memory = cx.or_zero(Some(fits), |cx| {
        if !is_pointer {
            return vec![take(cx, layout.bytes())];
        }
        // LLVM's runtime frees a pointer's target only if the inverse of its address follows it.
        let padded = cx.code.freeze((layout.bytes() + 7).and((-8).into()));
        let memory = take(cx, padded.clone() + 8);
        let footer = Place::at(memory.clone().offset(padded), Ty::I64, Origin::Unknown);
        cx.when(memory.clone().is_nonzero(), |cx| cx.code.set(&footer, !memory.clone().convert(Ty::I64)));
        vec![memory]
    });
    memory.remove(0)
}

/// Any code may deallocate the object, with `free`. So the allocator is asked whether it has that much memory and
/// how it aligns it, and the C library then gives the like. Null if either has not enough.
fn memory_like(code: &mut Builder, choice @ [allocator, _]: &[Expr; 2], bytes: Expr) -> Expr {
    let bytes = code.freeze(bytes.max(1.into()));
    let sample = code.try_allocator(choice, bytes.clone());
    let mut memory = code.or_zero(Some(sample.clone().is_nonzero()), |code| {
        code.run(Routine::OmpFree, [sample.clone(), allocator.clone()]);
        let address = sample.convert(Ty::I64);
        let alignment = code.freeze(address.clone().and(address.unary(Op::Neg)));
        let whole = (bytes + alignment.clone() - 1).and(alignment.clone().unary(Op::Neg));
        vec![code.ask(Routine::AlignedAlloc, [alignment, whole])]
    });
    memory.remove(0)
}

pub fn deallocate<'a>(cx: &mut Context<'a>, objects: &'a [tree::Expr], status: &'a tree::Status) {
    clear(cx, status);
    for object in objects {
        let (slot, name) = (designators::slot(cx, object), cx.program.describe(object));
        cx.branch(
            slot.is_set(),
            |cx| ownership::release(cx, &slot),
            |cx| report(cx, status, NOT_ALLOCATED, &format!("'{name}' is not allocated")),
        );
    }
}

pub fn pointer_assignment<'a>(
    cx: &mut Context<'a>,
    pointer: &'a tree::Expr,
    bounds: &'a [(tree::Expr, Option<tree::Expr>)],
    target: &'a tree::Expr,
) {
    if pointer.ty == Type::Procedure {
        return assignment::assign_in_place(cx, pointer, target);
    }
    let slot = designators::slot(cx, pointer);
    let slot = Slot { address: cx.code.freeze(slot.address), ..slot };
    associate_pointer(cx, &slot, bounds, target);
}

pub fn associate_pointer<'a>(
    cx: &mut Context<'a>,
    slot: &Slot,
    bounds: &'a [(tree::Expr, Option<tree::Expr>)],
    target: &'a tree::Expr,
) {
    if target.is_null() {
        return cx.code.nullify(slot);
    }
    let data = designators::reference(cx, target);
    let lowers: Vec<Expr> = if bounds.is_empty() {
        designators::lower_bounds(cx.program, target, &data)
    } else {
        bounds.iter().map(|bound| values::index(cx, &bound.0)).collect()
    };
    let uppers: Vec<Expr> = bounds.iter().filter_map(|bound| Some(values::index(cx, bound.1.as_ref()?))).collect();
    if uppers.is_empty() {
        return cx.code.point(slot, data.rebased(lowers));
    }
    let stride = if data.rank() == 1 { data.strides().remove(0) } else { data.size.clone() };
    let bounds =
        lowers.into_iter().zip(uppers).map(|(lower, upper)| (lower.clone(), (upper - lower + 1).max(0.into())));
    cx.code.point(
        slot,
        Reference {
            size: data.size.clone(),
            ..Reference::scalar(data.address(), data.ty, stride, data.origin).packed(bounds)
        },
    );
}

pub fn move_alloc<'a>(cx: &mut Context<'a>, from: &'a tree::Expr, to: &'a tree::Expr) {
    let [from, to] = [from, to].map(|expr| designators::slot(cx, expr));
    let (data, to) = (cx.code.pin(from.target()), Slot { address: cx.code.freeze(to.address), ..to });
    cx.code.set(&from.base(), Expr::NULL);
    ownership::end(cx, &Binding::Indirect(to.clone()));
    // The data changes its origin, so no access may move across this point.
    cx.code.run(Routine::AliasBarrier, [data.base.clone()]);
    cx.code.point(&to, data);
}
