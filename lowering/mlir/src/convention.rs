//! How the C calling convention passes values.

use crate::builder::{Builder, Value};
use crate::complex;
use fortile_hir::{self as hir, Kind, Ty};

#[derive(Clone, Default, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Ty>,
    pub result: Option<Ty>,
}

impl Signature {
    pub fn of(function: &hir::Function) -> Signature {
        Signature {
            parameters: function.parameters.iter().map(|&var| function.vars[var].ty).collect(),
            result: function.result.map(|var| function.vars[var].ty),
        }
    }
}

/// The type in which the C calling convention passes a value.
pub fn in_registers(ty: Ty) -> Ty {
    if ty == Ty::new(Kind::Complex, 8) { Ty::F32.with_lanes(2) } else { ty }
}

pub fn sent<'c>(code: &mut Builder<'c>, value: Value<'c>, ty: Ty) -> Value<'c> {
    if in_registers(ty) == ty {
        return value;
    }
    let parts = complex::parts(code, value, ty);
    code.pack(&parts, in_registers(ty))
}

pub fn received<'c>(code: &mut Builder<'c>, value: Value<'c>, ty: Ty) -> Value<'c> {
    if in_registers(ty) == ty {
        return value;
    }
    let parts = [0, 1].map(|position| code.lane(value, position, ty.part()));
    complex::joined(code, parts, ty)
}
