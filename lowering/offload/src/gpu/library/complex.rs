//! The elementary functions of complex numbers. The roots and the inverse functions follow Kahan's "Branch Cuts for
//! Complex Elementary Functions", so the sign of a zero picks the side of a cut.

use super::formula::{Formula, is, negated, of, over, real, with_sign};
use fortile_hir::{Expr, Math, Op};

/// The real and the imaginary part.
type Parts = [Expr; 2];

/// From here on, the exponential overflows although its product with a sine may not.
const LARGE_EXPONENT: f64 = 700.0;
/// From here on, the hyperbolic tangent rounds to one.
const SATURATED: f64 = 22.0;
/// Between its reciprocal and it, a square neither overflows nor loses bits.
const LARGE: f64 = 1e150;

pub fn parts(value: &Expr) -> Parts {
    [Op::RealPart, Op::ImaginaryPart].map(|part| value.clone().unary(part))
}

pub fn joined(parts: Parts) -> Expr {
    Expr::Op(Op::MakeComplex, parts[0].ty().paired(), parts.into())
}

fn angle(y: Expr, x: Expr) -> Expr {
    Expr::math(Math::Atan2, [y, x])
}

impl Formula<'_> {
    fn call(&mut self, function: Math, operand: Parts) -> Parts {
        parts(&self.name(of(function, &joined(operand))))
    }

    /// A power of four that brings the parts to a safe size, and their magnitudes at that size.
    fn scaled(&mut self, [x, y]: &Parts) -> (Expr, Parts) {
        let [x, y] = [x, y].map(|part| of(Math::Fabs, part));
        let larger = self.name(x.clone().max(y.clone()));
        let up = is(&larger, Op::Lt, 1.0 / LARGE).select(real(4_f64.powi(100)), real(1.0));
        let scale = self.name(is(&larger, Op::Gt, LARGE).select(real(0.25), up));
        (scale.clone(), [x, y].map(|part| self.name(part * scale.clone())))
    }

    fn square_root(&mut self, z: Parts) -> Parts {
        let ((scale, [a, b]), [x, y]) = (self.scaled(&z), z);
        let half = real(0.5) * (a.clone() + Expr::math(Math::Hypot, [a, b]));
        let larger = self.name(over(of(Math::Sqrt, &half), of(Math::Sqrt, &scale)));
        let size = self.name(of(Math::Fabs, &y));
        let is_extreme = is(&size, Op::Eq, 0.0).or(is(&size, Op::Eq, f64::INFINITY));
        let smaller = self.name(is_extreme.select(size.clone(), over(size, real(2.0) * larger.clone())));
        let is_left = is(&x, Op::Lt, 0.0);
        [is_left.clone().select(smaller.clone(), larger.clone()), with_sign(is_left.select(larger, smaller), &y)]
    }

    fn logarithm(&mut self, z: Parts) -> Parts {
        let ((scale, [a, b]), [x, y]) = (self.scaled(&z), z);
        let size = self.name(Expr::math(Math::Hypot, [a.clone(), b.clone()]));
        let [larger, smaller] = [self.name(a.clone().max(b.clone())), self.name(a.min(b))];
        let ([first, first_lacks], [second, second_lacks]) =
            (self.exact_product(&larger, &larger), self.exact_product(&smaller, &smaller));
        let [less_one, difference_lacks] = self.exact_sum(&first, &real(-1.0));
        let excess = self.name(less_one + second) + self.name(first_lacks + second_lacks + difference_lacks);
        let (near_one, is_near_one) =
            (real(0.5) * self.log_of_one_plus(excess), is(&size, Op::Gt, 0.7).and(is(&size, Op::Lt, 1.4)));
        [is_near_one.select(near_one, of(Math::Log, &size) - of(Math::Log, &scale)), angle(y, x)]
    }

    /// Each factor times its `usual`, which is `share * exp(size)` where it would overflow.
    fn grown(&mut self, factors: Parts, usual: Parts, size: &Expr, share: f64) -> Parts {
        let root = self.name(of(Math::Exp, &(real(0.5) * size.clone())));
        let mut usual = usual.into_iter();
        factors.map(|factor| {
            let (factor, usual) = (self.name(factor), usual.next().expect("there are two"));
            let large = self.name(factor.clone() * real(share) * root.clone()) * root.clone();
            let product = is(size, Op::Gt, LARGE_EXPONENT).select(large, factor.clone() * usual);
            is(&factor, Op::Eq, 0.0).select(factor, product)
        })
    }

    fn hyperbolic(&mut self, function: Math, [x, y]: Parts) -> Parts {
        let (size, sign) = (self.name(of(Math::Fabs, &x)), with_sign(real(1.0), &x));
        let [cos, sin, cosh, sinh] =
            [of(Math::Cos, &y), of(Math::Sin, &y), of(Math::Cosh, &size), of(Math::Sinh, &size)];
        match function {
            Math::Sinh => self.grown([cos * sign, sin], [sinh, cosh], &size, 0.5),
            _ => self.grown([cos, sin * sign], [cosh, sinh], &size, 0.5),
        }
    }

    fn hyperbolic_tangent(&mut self, [x, y]: Parts) -> Parts {
        let [tan, sinh, size] =
            [of(Math::Tan, &y), of(Math::Sinh, &x), of(Math::Fabs, &x)].map(|value| self.name(value));
        let secant_squared = self.name(real(1.0) + tan.clone() * tan.clone());
        let divisor = self.name(real(1.0) + secant_squared.clone() * sinh.clone() * sinh.clone());
        let (is_saturated, decay) = (is(&size, Op::Gt, SATURATED), of(Math::Exp, &(real(-2.0) * size)));
        [
            is_saturated.clone().select(
                with_sign(real(1.0), &x),
                over(secant_squared.clone() * of(Math::Cosh, &x) * sinh, divisor.clone()),
            ),
            is_saturated.select(over(real(4.0) * tan.clone(), secant_squared) * decay, over(tan, divisor)),
        ]
    }

    fn inverse(&mut self, function: Math, [x, y]: Parts) -> Parts {
        let below = match function {
            Math::Acosh => [x.clone() - real(1.0), y.clone()],
            _ => [real(1.0) - x.clone(), negated(y.clone())],
        };
        let ([a, b], [c, d]) = (self.call(Math::Sqrt, below), self.call(Math::Sqrt, [real(1.0) + x.clone(), y]));
        // For a large argument the products would overflow, and the inverse sine is then a logarithm.
        let is_large = is(&(of(Math::Fabs, &c) + of(Math::Fabs, &d)), Op::Gt, LARGE);
        let scale = self.name(is_large.select(real(0.25), real(1.0)));
        let [ac, ad, bc, bd] = [[&a, &c], [&a, &d], [&b, &c], [&b, &d]]
            .map(|[one, other]| self.name(one.clone() * scale.clone()) * other.clone());
        let mut height = |scaled: Expr| {
            let scaled = self.name(scaled);
            with_sign(of(Math::Asinh, &of(Math::Fabs, &scaled)) - of(Math::Log, &scale), &scaled)
        };
        match function {
            Math::Asin => [angle(x * scale.clone(), ac - bd), height(ad - bc)],
            Math::Acos => [real(2.0) * angle(a, c), height(bc - ad)],
            _ => [height(ac + bd), real(2.0) * angle(b, c)],
        }
    }

    fn inverse_hyperbolic_tangent(&mut self, [x, y]: Parts) -> Parts {
        let size = self.name(of(Math::Fabs, &x));
        let gap = self.name(real(1.0) - size.clone());
        let distance = self.name(Expr::math(Math::Hypot, [gap.clone(), y.clone()]));
        let usual =
            real(0.25) * self.log_of_one_plus(over(real(4.0) * over(size.clone(), distance.clone()), distance.clone()));
        let at_pole = real(0.5) * (of(Math::Log, &real(2.0)) - of(Math::Log, &distance));
        let turn = angle(real(2.0) * y.clone(), gap * (real(1.0) + size) - y.clone() * y.clone());
        let turn = is(&distance, Op::Gt, LARGE).select(with_sign(real(std::f64::consts::PI), &y), turn);
        [with_sign(is(&distance, Op::Lt, 1.0 / LARGE).select(at_pole, usual), &x), real(0.5) * turn]
    }
}

pub fn value(formula: &mut Formula, function: Math, operands: &[Expr]) -> Expr {
    let [x, y] = parts(&operands[0]);
    // Multiplying by i, and conjugating, turns each circular function into its hyperbolic twin.
    let mut mirrored = |twin: Math| {
        let [imaginary, real] = formula.call(twin, [y.clone(), x.clone()]);
        joined([real, imaginary])
    };
    joined(match function {
        Math::Sin => return mirrored(Math::Sinh),
        Math::Tan => return mirrored(Math::Tanh),
        Math::Asinh => return mirrored(Math::Asin),
        Math::Atan => return mirrored(Math::Atanh),
        Math::Cos => formula.call(Math::Cosh, [negated(y), x]),
        Math::Sinh | Math::Cosh => formula.hyperbolic(function, [x, y]),
        Math::Tanh => formula.hyperbolic_tangent([x, y]),
        Math::Asin | Math::Acos | Math::Acosh => formula.inverse(function, [x, y]),
        Math::Atanh => formula.inverse_hyperbolic_tangent([x, y]),
        Math::Sqrt => formula.square_root([x, y]),
        Math::Log => formula.logarithm([x, y]),
        Math::Exp => {
            let grown = formula.name(of(Math::Exp, &x));
            formula.grown([of(Math::Cos, &y), of(Math::Sin, &y)], [grown.clone(), grown], &x, 1.0)
        }
        Math::Pow => {
            let [zero, one] = [0, 1].map(|value| Expr::number(value, operands[0].ty()));
            let of_zero = operands[1].clone().binary(Op::Eq, zero.clone()).select(one, zero.clone());
            let usual = of(Math::Exp, &(operands[1].clone() * of(Math::Log, &operands[0])));
            return operands[0].clone().binary(Op::Eq, zero).select(of_zero, usual);
        }
        other => unreachable!("'{}' takes no complex number", other.name()),
    })
}
