//! `allocate`, `deallocate` and `move_alloc`.

use super::names::Binding;
use super::{designators, ownership, parameters};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Builder, Flow, Reference, Slot, Value};
use crate::operand::Operand;
use crate::values;
use fortile_hir::{Expr, Op, Origin, Place, Routine, Ty};
use fortile_tree::{self as tree, Type};

/// The `stat=` codes of `ISO_Fortran_binding.h`, and of LLVM's runtime.
const NOT_ALLOCATED: i64 = 11;
const ALREADY_ALLOCATED: i64 = 12;
const NO_MEMORY: i64 = 19;
const NOT_FROM_ALLOCATE: i64 = 110;
const LARGEST_OBJECT: f64 = (1u64 << 60) as f64;

/// The variables of `stat=` and `errmsg=`.
struct Status {
    code: Option<Reference>,
    message: Option<Reference>,
}

impl Status {
    fn cleared<'a>(cx: &mut Context<'a>, written: &'a tree::Status) -> Status {
        let [code, message] = [&written.code, &written.message].map(|variable| {
            let variable = designators::reference(cx, Operand::of(variable.as_ref()?));
            Some(cx.code.pin(variable))
        });
        code.iter().for_each(|code| ownership::store(cx, code, Value::Plain(0.into())));
        Status { code, message }
    }

    fn report(&self, cx: &mut Context, code: i64, message: &str) {
        let Some(variable) = &self.code else { return cx.code.fatal(message) };
        ownership::store(cx, variable, Value::Plain(code.into()));
        if let Some(variable) = &self.message {
            let text = cx.code.c_string(message);
            ownership::store(cx, variable, Value::Text(text, (message.len() as i64).into(), 1));
        }
    }
}

pub fn store_word<'a>(cx: &mut Context<'a>, variable: Operand<'a>, value: Expr) {
    let variable = designators::reference(cx, variable);
    ownership::store(cx, &variable, Value::Plain(value));
}

pub fn allocate<'a>(cx: &mut Context<'a>, statement: &'a tree::Allocate) {
    let status = Status::cleared(cx, &statement.status);
    let model = statement.model.as_ref().map(|model| match arrays::unread(cx, Operand::of(model)) {
        // Each object gets the one value, although an elemental function might give another each time.
        values if statement.copies_model && statement.objects.len() > 1 && values.memory.is_none() => {
            Array::temporary(arrays::materialise(cx, &values))
        }
        values => values,
    });
    let length = statement.length.as_ref().map(|length| values::index(cx, Operand::of(length)).max(0.into()));
    let size = length.zip(statement.ty).map(|(length, ty)| length * cx.type_size(ty));
    let size = size.or(model.as_ref().map(|model| model.size.clone()));
    for (position, (object, written)) in statement.objects.iter().enumerate() {
        let allocator = statement
            .allocators
            .get(position)
            .and_then(Option::as_ref)
            .map(|given| given.each_ref().map(|part| values::index(cx, Operand::of(part))));
        let (slot, name) = (designators::slot(cx, Operand::of(object)), cx.program.describe(object));
        let mut bounds: Vec<(Expr, Expr)> = Vec::new();
        for (lower, upper) in written {
            let lower = values::index(cx, Operand::of(lower));
            bounds.push((lower.clone(), (values::index(cx, Operand::of(upper)) - lower + 1).max(0.into())));
        }
        if let (Some(model), []) = (&model, &written[..]) {
            bounds.extend(model.lower_bounds().into_iter().zip(model.extents.clone()));
        }
        let element = match (slot.ty, &model) {
            (Type::Class(_), Some(model)) => model.element_at(Expr::NULL, slot.origin),
            (Type::Class(_), None) => {
                let ty = statement.ty.unwrap_or(slot.ty.declared());
                Reference::scalar(Expr::NULL, ty, size.clone().unwrap_or(cx.type_size(ty)), slot.origin)
            }
            (ty, _) => {
                let size = slot.size.clone().or(size.clone()).unwrap_or(slot.target().size);
                Reference::scalar(Expr::NULL, ty, size, slot.origin)
            }
        };
        let layout = cx.code.pin(element.packed(bounds));
        cx.branch(
            slot.is_set().and(slot.is_allocatable().into()),
            |cx| status.report(cx, ALREADY_ALLOCATED, &format!("'{name}' is already allocated")),
            |cx| {
                let base = memory_for(cx, &layout, !slot.is_allocatable(), allocator);
                let give = |cx: &mut Context<'a>| {
                    let data = Reference { base: base.clone(), ..layout };
                    match model.as_ref().filter(|_| statement.copies_model) {
                        Some(source) => arrays::fill(cx, &data, source),
                        None => {
                            ownership::initialise(cx, &data);
                            model.iter().for_each(|mold| take_lengths(cx, &data, mold));
                        }
                    }
                    // The source may be found through the pointer that is allocated.
                    cx.code.point(&slot, data);
                };
                cx.branch(base.clone().is_nonzero(), give, |cx| {
                    status.report(cx, NO_MEMORY, &format!("not enough memory for '{name}'"))
                });
            },
        );
    }
}

fn take_lengths<'a>(cx: &mut Context<'a>, data: &Reference, mold: &Array<'a>) {
    if !cx.program.has_lengths(mold.ty) {
        return;
    }
    if mold.ty.is_polymorphic() {
        return cx.refuse(cx.code.site.span, "a polymorphic mold with length parameters");
    }
    let sample = arrays::in_memory(cx, mold);
    let lengths = parameters::current(cx, &sample);
    parameters::establish(cx, &Reference { ty: mold.ty, dynamic: None, ..data.clone() }, &lengths);
}

/// As in LLVM's runtime, the inverse of its address follows the target that is allocated for a pointer. This is how far
/// from the start that word lies.
fn footer_offset(target: &Reference) -> Expr {
    (target.bytes() + 7).and((-8).into())
}

fn has_footer(target: &Reference) -> Expr {
    let footer = Place::at(target.base.clone().offset(footer_offset(target)), Ty::I64, Origin::Unknown);
    target
        .is_contiguous()
        .conditional(footer.load().binary(Op::Eq, !target.base.clone().convert(Ty::I64)), false.into())
}

/// Null if there is not enough.
fn memory_for(cx: &mut Context, layout: &Reference, is_pointer: bool, allocator: Option<[Expr; 2]>) -> Expr {
    let take = |cx: &mut Context, bytes: Expr| match &allocator {
        Some(allocator) => memory_like(&mut cx.code, allocator, bytes),
        None => {
            let memory = cx.code.try_malloc(bytes.clone());
            let is_allowed = cx.options.asks_for_huge_pages && cx.code.serves_optimiser;
            if let Some(stride) = layout.strides().pop().filter(|_| is_allowed) {
                cx.code.ask_for_huge_pages(memory.clone(), bytes, stride);
            }
            memory
        }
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
        let padded = cx.code.freeze(footer_offset(layout));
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
    let status = Status::cleared(cx, status);
    for object in objects {
        let (slot, name) = (designators::slot(cx, Operand::of(object)), cx.program.describe(object));
        // Without `stat=` the C library judges the address, so that memory from `malloc` can be given back too.
        let is_whole =
            if slot.is_allocatable() || status.code.is_none() { true.into() } else { has_footer(&slot.target()) };
        let release = |cx: &mut Context<'a>| {
            cx.branch(
                is_whole,
                |cx| ownership::release(cx, &slot),
                |cx| status.report(cx, NOT_FROM_ALLOCATE, &format!("'{name}' points at no whole allocated object")),
            )
        };
        cx.branch(slot.is_set(), release, |cx| status.report(cx, NOT_ALLOCATED, &format!("'{name}' is not allocated")));
    }
}

pub fn move_alloc<'a>(cx: &mut Context<'a>, from: Operand<'a>, to: Operand<'a>) {
    let [from, to] = [from, to].map(|expr| designators::slot(cx, expr));
    let (data, to) = (cx.code.pin(from.target()), Slot { address: cx.code.freeze(to.address), ..to });
    cx.code.forget_target(&from);
    ownership::end(cx, &Binding::Indirect(to.clone()));
    // The data changes its origin, so no access may move across this point.
    cx.code.run(Routine::AliasBarrier, [data.base.clone()]);
    cx.code.point(&to, data);
    for position in 0..2 * to.corank.min(from.corank) as i64 {
        cx.code.set(&to.cobound(position.into()), from.cobound(position.into()).load());
    }
}
