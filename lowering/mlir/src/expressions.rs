//! Expressions, loads and stores.

use crate::builder::Value;
use crate::context::FunctionContext;
use crate::{aliasing, complex, no_wrap, operations, slots};
use fortile_hir::effects::is_harmless;
use fortile_hir::{Expr, Kind, Op, Place, Ty};
use melior::ir::Attribute;

/// What the enclosing constructs have to say about expressions.
#[derive(Default)]
pub struct Hints<'c, 'm> {
    /// Expressions whose values are already at hand.
    pub known: Vec<(Expr, Value<'c>)>,
    /// The addresses of the arrays in `nontemporal` clauses.
    pub nontemporal: Vec<&'m Expr>,
}

pub fn emit<'c>(cx: &mut FunctionContext<'c, '_>, expr: &Expr) -> Value<'c> {
    if let Some(known) = cx.hints.known.iter().find(|known| known.0 == *expr) {
        return known.1;
    }
    match expr {
        Expr::Int(value, ty) => cx.code.constant(*value, *ty),
        Expr::Real(bits, ty) => cx.code.real(f64::from_bits(*bits), *ty),
        Expr::Load(place) => load(cx, place),
        Expr::Address(place) => address_of(cx, place, false),
        Expr::Global(id) => slots::global_address(cx, *id),
        Expr::Function(id) => cx.declarations.function_address(cx.code, cx.program.link_name(*id)),
        Expr::Op(Op::Conditional, ty, operands) if let (2.., Expr::Load(place)) = (ty.lanes, &operands[1]) => {
            let values = [address_of(cx, place, false), emit(cx, &operands[0]), emit(cx, &operands[2])];
            let alignment = cx.code.number(ty.alignment().into(), Ty::I32);
            cx.code.op("llvm.intr.masked.load", &values, &[("alignment", alignment)], *ty)
        }
        Expr::Op(Op::Conditional, ty, operands) if !operands[1..].iter().all(is_harmless) => {
            conditional(cx, operands, *ty)
        }
        Expr::Op(Op::Regroup, _, operands) => match &operands[0] {
            Expr::Op(op, ty, inner) => operations::emit(cx, *op, *ty, inner, true),
            other => emit(cx, other),
        },
        Expr::Op(op, ty, operands) => operations::emit(cx, *op, *ty, operands, false),
    }
}

fn conditional<'c>(cx: &mut FunctionContext<'c, '_>, operands: &[Expr], ty: Ty) -> Value<'c> {
    let (condition, ty) = (emit(cx, &operands[0]), cx.code.ty(ty));
    let (arms, join) = ([cx.code.new_block(&[]), cx.code.new_block(&[])], cx.code.new_block(&[ty]));
    cx.code.fork(condition, arms, &[], &[]);
    for (arm, operand) in arms.into_iter().zip(&operands[1..]) {
        cx.code.block = arm;
        let value = emit(cx, operand);
        cx.code.jump(join, &[value]);
    }
    cx.code.block = join;
    cx.code.arguments()[0]
}

/// An address that `is_accessed` lies within its array.
pub fn address_of<'c>(cx: &mut FunctionContext<'c, '_>, place: &Place, is_accessed: bool) -> Value<'c> {
    let memory = match place {
        Place::Var(var, _) => return slots::address(cx, *var),
        Place::Memory(memory) => memory,
    };
    let mut address = emit(cx, &memory.base);
    // The last subscript changes least often, so what comes of it can leave the inner loops.
    for subscript in memory.subscripts.iter().rev() {
        let bytes =
            subscript_bytes(cx, &((subscript.index.clone() - subscript.lower.clone()) * subscript.stride.clone()));
        address =
            if is_accessed { no_wrap::element_offset(cx.code, address, bytes) } else { cx.code.offset(address, bytes) };
    }
    address
}

fn subscript_bytes<'c>(cx: &mut FunctionContext<'c, '_>, expr: &Expr) -> Value<'c> {
    let (name, operands) = match expr {
        Expr::Op(Op::Add, Ty::I64, operands) => ("add", operands),
        Expr::Op(Op::Sub, Ty::I64, operands) => ("sub", operands),
        Expr::Op(Op::Mul, Ty::I64, operands) => ("mul", operands),
        _ => return emit(cx, expr),
    };
    let (left, right) = (subscript_bytes(cx, &operands[0]), subscript_bytes(cx, &operands[1]));
    no_wrap::without_overflow(cx.code, name, left, right)
}

fn access<'c>(cx: &mut FunctionContext<'c, '_>, place: &Place, part: usize) -> Vec<(&'static str, Attribute<'c>)> {
    let mut attributes = aliasing::tags(cx, place, part);
    if let Place::Memory(memory) = place {
        attributes.push(("alignment", cx.code.number(memory.ty.alignment().into(), Ty::I64)));
        attributes.extend(memory.is_volatile.then(|| ("volatile_", cx.code.unit())));
        attributes.extend(cx.hints.nontemporal.contains(&&memory.base).then(|| ("nontemporal", cx.code.unit())));
    }
    attributes
}

/// The address and the attributes of each access that the place takes: two for a complex number in memory.
fn accesses_of<'c>(
    cx: &mut FunctionContext<'c, '_>,
    place: &Place,
) -> Vec<(Value<'c>, Vec<(&'static str, Attribute<'c>)>)> {
    let address = address_of(cx, place, true);
    let mut accesses = vec![(address, access(cx, place, 0))];
    if place.ty().kind == Kind::Complex && place.as_memory().is_some() {
        let bytes = cx.code.constant(place.ty().part().bytes.into(), Ty::I64);
        accesses.push((no_wrap::element_offset(cx.code, address, bytes), access(cx, place, 1)));
    }
    accesses
}

fn load<'c>(cx: &mut FunctionContext<'c, '_>, place: &Place) -> Value<'c> {
    let (ty, mut accesses) = (place.ty(), accesses_of(cx, place));
    if place.as_memory().is_some_and(|memory| cx.function.unchanging.contains(&memory.origin)) {
        accesses.iter_mut().for_each(|access| access.1.push(("invariant", cx.code.unit())));
    }
    if let [(address, attributes)] = &accesses[..] {
        return cx.code.op("llvm.load", &[*address], attributes, ty);
    }
    let parts = [0, 1].map(|part| cx.code.op("llvm.load", &[accesses[part].0], &accesses[part].1, ty.part()));
    complex::joined(cx.code, parts, ty)
}

pub fn store<'c>(cx: &mut FunctionContext<'c, '_>, place: &Place, value: Value<'c>) {
    let accesses = accesses_of(cx, place);
    let values = if accesses.len() == 1 { vec![value] } else { complex::parts(cx.code, value, place.ty()).into() };
    for (value, (address, attributes)) in values.into_iter().zip(accesses) {
        cx.code.effect("llvm.store", &[value, address], &attributes);
    }
}

pub fn store_where(cx: &mut FunctionContext, mask: &Expr, place: &Place, value: &Expr) {
    let values = [emit(cx, value), address_of(cx, place, false), emit(cx, mask)];
    let alignment = cx.code.number(place.ty().alignment().into(), Ty::I32);
    cx.code.effect("llvm.intr.masked.store", &values, &[("alignment", alignment)]);
}
