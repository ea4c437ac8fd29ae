//! Operations on integers, reals, booleans and vectors of them.

use crate::builder::{Builder, Value};
use crate::{complex, no_wrap};
use fortile_hir::{Kind, Op, Ty};

/// `ty` is that of the operands.
pub fn apply<'c>(code: &mut Builder<'c>, op: Op, values: &[Value<'c>], ty: Ty, may_regroup: bool) -> Value<'c> {
    if ty.kind == Kind::Complex || op == Op::MakeComplex {
        return complex::apply(code, op, values, ty, may_regroup);
    }
    let is_real = ty.kind == Kind::Real;
    let names = match op {
        Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => return compare(code, op, values, ty),
        Op::Neg if !is_real => {
            let zero = code.constant(0, ty);
            return apply(code, Op::Sub, &[zero, values[0]], ty, false);
        }
        Op::Neg => ["", "fneg"],
        Op::Add => ["add", "fadd"],
        Op::Sub => ["sub", "fsub"],
        Op::Mul => ["mul", "fmul"],
        Op::Div => ["sdiv", "fdiv"],
        Op::Rem => ["srem", "frem"],
        Op::Min => ["intr.smin", "intr.minnum"],
        Op::Max => ["intr.smax", "intr.maxnum"],
        Op::And => ["and"; 2],
        Op::Or => ["or"; 2],
        Op::Xor => ["xor"; 2],
        Op::ShiftLeft => ["shl"; 2],
        Op::ShiftRight => ["lshr"; 2],
        Op::ShiftRightSigned => ["ashr"; 2],
        _ => unreachable!("{op:?} is no arithmetic"),
    };
    let attribute = is_real.then(|| code.real_flags(may_regroup));
    code.op(&format!("llvm.{}", names[usize::from(is_real)]), values, attribute.as_slice(), ty)
}

pub fn compare<'c>(code: &mut Builder<'c>, op: Op, values: &[Value<'c>], ty: Ty) -> Value<'c> {
    let (integer, real) = match op {
        Op::Eq => (0, 1),
        Op::Ne => (1, 13),
        Op::Lt => (2, 4),
        Op::Le => (3, 5),
        Op::Gt => (4, 2),
        _ => (5, 3),
    };
    let (name, predicate) = if ty.kind == Kind::Real { ("llvm.fcmp", real) } else { ("llvm.icmp", integer) };
    let predicate = code.number(predicate, Ty::I64);
    code.op(name, values, &[("predicate", predicate)], Ty::BOOL.with_lanes(ty.lanes))
}

pub fn convert<'c>(code: &mut Builder<'c>, value: Value<'c>, from: Ty, to: Ty, fits: bool) -> Value<'c> {
    let name = match (from.kind, to.kind) {
        _ if from == to => return value,
        (_, Kind::Bool) => {
            let zero = code.constant(0, from);
            return compare(code, Op::Ne, &[value, zero], from);
        }
        (Kind::Bool, _) => "llvm.zext",
        (Kind::Pointer, _) => "llvm.ptrtoint",
        (_, Kind::Pointer) => "llvm.inttoptr",
        (Kind::Integer, Kind::Real) => "llvm.sitofp",
        (Kind::Real, Kind::Integer) => "llvm.fptosi",
        (Kind::Real, _) => {
            if from.bits() < to.bits() {
                "llvm.fpext"
            } else {
                "llvm.fptrunc"
            }
        }
        _ => {
            if from.bits() < to.bits() {
                "llvm.sext"
            } else {
                "llvm.trunc"
            }
        }
    };
    if fits && name == "llvm.trunc" {
        no_wrap::exact_truncation(code, value, from, to)
    } else {
        code.op(name, &[value], &[], to)
    }
}

pub fn intrinsic<'c>(code: &mut Builder<'c>, name: &str, values: &[Value<'c>], ty: Ty) -> Value<'c> {
    let mut attributes = vec![
        ("intrin", code.string(&format!("llvm.{name}"))),
        ("op_bundle_sizes", code.parsed("array<i32>")),
        code.segments(&[values.len(), 0]),
    ];
    attributes.extend((ty.kind == Kind::Real).then(|| code.real_flags(false)));
    code.op("llvm.call_intrinsic", values, &attributes, ty)
}

/// The same value, which nothing that uses it may look into.
pub fn fence<'c>(code: &mut Builder<'c>, value: Value<'c>, ty: Ty) -> Value<'c> {
    if ty.kind != Kind::Complex {
        return intrinsic(code, "arithmetic.fence", &[value], ty);
    }
    let parts = complex::parts(code, value, ty).map(|part| fence(code, part, ty.part()));
    complex::joined(code, parts, ty)
}
