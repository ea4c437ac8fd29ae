//! The means to write mathematical functions in double precision, from which those in single precision are rounded.

use super::{complex, define, gamma};
use fortile_hir::edit::Code;
use fortile_hir::{Expr, Function, FunctionId, Kind, Math, Op, Ty};

pub struct Formula<'f> {
    pub function: &'f mut Function,
    pub code: &'f mut Code,
}

impl Formula<'_> {
    /// Rounds it here, so that no later sum takes it unrounded.
    pub fn name(&mut self, value: Expr) -> Expr {
        self.code.save(self.function, "value", value.unary(Op::Parenthesised))
    }

    /// The rounded sum, and what it lacks.
    pub fn exact_sum(&mut self, a: &Expr, b: &Expr) -> [Expr; 2] {
        let sum = self.name(a.clone() + b.clone());
        let of_b = self.name(sum.clone() - a.clone());
        let of_a = self.name(sum.clone() - of_b.clone());
        [sum, self.name(a.clone() - of_a) + self.name(b.clone() - of_b)]
    }

    /// The rounded product, and what it lacks.
    pub fn exact_product(&mut self, a: &Expr, b: &Expr) -> [Expr; 2] {
        let product = self.name(a.clone() * b.clone());
        [product.clone(), self.name(Expr::math(Math::Fma, [a.clone(), b.clone(), negated(product)]))]
    }

    pub fn log_of_one_plus(&mut self, small: Expr) -> Expr {
        let small = self.name(small);
        let sum = self.name(small.clone() + real(1.0));
        let scaled = of(Math::Log, &sum) * over(small.clone(), self.name(sum.clone() - real(1.0)));
        is(&sum, Op::Eq, 1.0).or(is(&sum, Op::Eq, f64::INFINITY)).select(small, scaled)
    }
}

pub fn real(value: f64) -> Expr {
    Expr::real(value, Ty::F64)
}

pub fn of(function: Math, operand: &Expr) -> Expr {
    Expr::math(function, [operand.clone()])
}

pub fn over(dividend: Expr, divisor: Expr) -> Expr {
    dividend.binary(Op::Div, divisor)
}

pub fn negated(value: Expr) -> Expr {
    value.unary(Op::Neg)
}

pub fn with_sign(size: Expr, sign: &Expr) -> Expr {
    Expr::math(Math::Copysign, [size, sign.clone()])
}

pub fn is(value: &Expr, op: Op, bound: f64) -> Expr {
    value.clone().binary(op, real(bound))
}

fn converted(value: Expr, part: Ty) -> Expr {
    match value.ty().kind {
        Kind::Complex => complex::joined(complex::parts(&value).map(|own| own.convert(part))),
        _ => value.convert(part),
    }
}

/// libclc gives zero for a subnormal result.
fn exponential_down_to_zero(x: &Expr) -> Expr {
    let [subnormal_from, shift, factor, zero, one] =
        [-87.0, 32.0, (-32_f64).exp(), 0.0, 1.0].map(|own| Expr::real(own, Ty::F32));
    let is_small = x.clone().binary(Op::Lt, subnormal_from);
    of(Math::Exp, &(x.clone() + is_small.clone().select(shift, zero))) * is_small.select(factor, one)
}

/// libclc overflows on the way with a vast exponent. From this one on, which is even, the power is zero, one or infinite.
fn power_of_bounded_exponent(base: &Expr, exponent: &Expr) -> Expr {
    let bound = 2_f64.powi(64);
    let bounded =
        is(&of(Math::Fabs, exponent), Op::Gt, bound).select(with_sign(real(bound), exponent), exponent.clone());
    Expr::math(Math::Pow, [base.clone(), bounded])
}

fn value(formula: &mut Formula, function: Math, operands: &[Expr]) -> Expr {
    match operands[0].ty() {
        Ty::F32 if function == Math::Exp => exponential_down_to_zero(&operands[0]),
        Ty::F64 if function == Math::Pow => power_of_bounded_exponent(&operands[0], &operands[1]),
        Ty::F64 if function == Math::LogGamma => gamma::logarithm(&operands[0]),
        ty if ty.alignment() == 4 => {
            let wide = operands.iter().map(|operand| converted(operand.clone(), Ty::F64));
            converted(formula.name(Expr::math(function, Vec::from_iter(wide))), Ty::F32)
        }
        ty if ty.kind == Kind::Complex => complex::value(formula, function, operands),
        _ => gamma::gamma(formula, &operands[0]),
    }
}

pub fn definition(id: FunctionId, math: Math, ty: Ty) -> Function {
    match math.operand_count() {
        1 => define(id, [ty], |function, code, operands| Some(value(&mut Formula { function, code }, math, &operands))),
        _ => define(id, [ty; 2], |function, code, operands| {
            Some(value(&mut Formula { function, code }, math, &operands))
        }),
    }
}
