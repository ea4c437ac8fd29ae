//! The one place where an expression is taken apart. `values`, `arrays` and `designators` ask for what it comes to
//! as a scalar, as elements or as memory.

use crate::arrays::{self, Array, constructors};
use crate::calls::{self, callees, dispatch};
use crate::context::Context;
use crate::emit::{Flow, Reference, Slot, Value, stored};
use crate::operand::{Form, Operand, Operation};
use crate::storage::{Binding, designators, images, ownership, status, variables};
use crate::{intrinsics, values};
use fortile_hir::{Expr, Op, Ty};
use fortile_tree::{Attrs, SymbolId, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// A number, which is used at once.
    Value,
    /// An address, which is used at once.
    Place,
    /// An address that stays right while arrays are stored to.
    LastingPlace,
}

pub enum Outcome<'a> {
    /// A variable, a constant, or a temporary that nothing else changes.
    Stored(Binding),
    Scalar(Value),
    Elements(Array<'a>),
}

pub fn lower<'a>(cx: &mut Context<'a>, operand: Operand<'a>, need: Need) -> Outcome<'a> {
    let (ty, rank, span) = (operand.ty, operand.rank, operand.span);
    let word = |word: Expr| Outcome::Scalar(Value::Plain(word));
    let direct = |data| Outcome::Stored(Binding::Direct(data));
    let place = if need == Need::Value { Need::Place } else { need };
    match operand.open() {
        Form::Constant(value) => {
            values::constant(value, ty).map_or_else(|| direct(images::constant_object(cx, value, ty)), word)
        }
        Form::Symbol(id) if ty == Type::Procedure && !cx.symbol(id).has(Attrs::POINTER | Attrs::DUMMY) => {
            word(callees::address_to_keep(cx, id, span))
        }
        Form::Symbol(id) => Outcome::Stored(variables::lookup(cx, id)),
        Form::Component(owner, id) => {
            let locate = if cx.symbol(id).has(Attrs::NOPASS) { designators::locate } else { status::locate };
            let owner = locate(cx, owner, place).data();
            if cx.symbol(id).has(Attrs::BINDING) {
                return word(dispatch::procedure(cx, &owner, id));
            }
            Outcome::Stored(designators::component(cx, &owner, id))
        }
        // The whole number can stay in a register.
        Form::ComplexPart(whole, is_imaginary) if need == Need::Value => {
            word(values::plain(cx, whole).unary(if is_imaginary { Op::ImaginaryPart } else { Op::RealPart }))
        }
        Form::ComplexPart(whole, is_imaginary) => {
            let (whole, size) = (designators::locate(cx, whole, place).data(), i64::from(ty.width()));
            direct(whole.part((size * i64::from(is_imaginary)).into(), ty, size.into()))
        }
        Form::Index(array, subscripts) => direct(designators::section(cx, array, subscripts, place)),
        Form::Substring(text, ends) => direct(designators::substring(cx, text, ends, place)),
        // An array hands out copies of its elements, which in a long chain of operators would take quadratic time.
        Form::Elemental(operation, operands) if rank == 0 && !matches!(operation, Operation::Intrinsic(_)) => {
            let operands = operands.into_iter().map(|operand| Some(values::evaluate(cx, operand?))).collect();
            Outcome::Scalar(values::operate(&mut cx.code, operation, operands, ty))
        }
        Form::Elemental(operation, operands) => {
            let result = arrays::elemental::apply(cx, operation, operands, ty, rank);
            if rank == 0 { Outcome::Scalar(result.at(cx, &[])) } else { Outcome::Elements(result) }
        }
        Form::Intrinsic(args) => Outcome::Elements(intrinsics::function(cx, args, ty, rank, span)),
        Form::Call(call) if rank > 0 && calls::is_elemental(call.signature) => {
            Outcome::Elements(calls::elemental::function(cx, call, ty))
        }
        Form::Call(call) => Outcome::Stored(calls::function_result(cx, call, ty)),
        Form::Constructor(items, length) => Outcome::Elements(constructors::array(cx, items, length, ty)),
        Form::Structure(values) => direct(constructors::structure(cx, ty, values)),
        Form::Conditional(parts) => conditional(cx, parts, ty, rank),
        Form::IsOnHost => word(Expr::Op(Op::IsOnHost, Ty::BOOL, Vec::new())),
        Form::Let(bindings, body) => Outcome::Scalar(statement_function(cx, bindings, body)),
    }
}

fn conditional<'a>(
    cx: &mut Context<'a>,
    [condition, then, otherwise]: [Operand<'a>; 3],
    ty: Type,
    rank: usize,
) -> Outcome<'a> {
    let condition = cx.settled(|cx| values::plain(cx, condition));
    if rank == 0 && ty.is_plain() {
        let result = Reference::to_register(&cx.code.variable("chosen", stored(ty)), ty);
        let take = |cx: &mut Context<'a>, part: Operand<'a>| {
            let value = values::evaluate(cx, part);
            ownership::store(cx, &result, value);
        };
        cx.branch(condition, |cx| take(cx, then), |cx| take(cx, otherwise));
        return Outcome::Scalar(result.load());
    }
    let mut result = Slot { attrs: Attrs::CONTIGUOUS, ..Slot::at(Expr::NULL, ty, rank) };
    result.size = (!ty.is_character() && !ty.is_polymorphic()).then(|| cx.type_size(ty));
    result.address = cx.code.scratch_descriptor(result.bytes());
    let condition = cx.code.freeze(condition);
    for (is_chosen, part) in [(condition.clone(), then), (!condition, otherwise)] {
        cx.provided(Some(is_chosen), |cx| {
            let value = arrays::evaluate(cx, part);
            let value = arrays::materialise(cx, &value);
            cx.code.point(&result, value);
        });
    }
    Outcome::Elements(Array::temporary(cx.code.pin(result.target())))
}

fn statement_function<'a>(cx: &mut Context<'a>, bindings: Vec<(SymbolId, Operand<'a>)>, body: Operand<'a>) -> Value {
    cx.rebinding(|cx| {
        // An argument may use the same function, so each is evaluated before any is bound.
        let mut values = Vec::new();
        for (id, value) in bindings {
            values.push(cx.rebinding(|cx| {
                variables::bind_value(cx, id, value);
                (id, variables::lookup(cx, id))
            }));
        }
        cx.names.bind_all(values);
        values::evaluate(cx, body)
    })
}

/// Like `lower`, for an operand whose value is read.
pub fn with_data<'a>(cx: &mut Context<'a>, operand: Operand<'a>, need: Need) -> Outcome<'a> {
    let complaint = status::complaint(cx, &operand);
    let outcome = lower(cx, operand, need);
    if let Outcome::Stored(binding) = &outcome {
        status::check(cx, complaint, binding);
    }
    outcome
}
