//! The gamma function, by Stirling's series after a shift to where that is exact.

use super::formula::{Formula, is, negated, of, over, real};
use super::times;
use fortile_hir::{Expr, Math, Op, Ty};
use std::f64::consts::PI;

const SERIES_FROM: f64 = 12.0;
/// B(2k) / (2k (2k - 1)), for the Bernoulli numbers B.
const SERIES: [f64; 7] = [1. / 12., -1. / 360., 1. / 1260., -1. / 1680., 1. / 1188., -691. / 360360., 1. / 156.];
/// Past this the result overflows, or for the negative argument underflows, and neither of its factors does.
const LARGEST: f64 = 200.0;
const LARGEST_EXACT_FACTORIAL: f64 = 23.0;
/// Below this the result is the reciprocal.
const SMALLEST: f64 = f64::EPSILON / 4.0;

/// The product of `count` numbers from `first` on, and its relative error.
fn rising_product(formula: &mut Formula, first: &Expr, count: &Expr) -> [Expr; 2] {
    let [product, error] = ["product", "error"].map(|name| formula.function.temporary(name, Ty::F64));
    formula.code.assign(&product, real(1.0));
    formula.code.assign(&error, real(0.0));
    times(formula.function, formula.code, count.clone().convert(Ty::I64), |function, code, number| {
        let mut step = Formula { function, code };
        let [factor, factor_lacks] = step.exact_sum(first, &number.convert(Ty::F64));
        let [new, lacks] = step.exact_product(&product.load(), &factor);
        step.code.assign(&error, error.load() + over(factor_lacks, factor) + over(lacks, new.clone()));
        step.code.assign(&product, new);
    });
    [formula.name(product.load()), formula.name(error.load())]
}

/// Two numbers whose product it is, for a positive argument.
fn factors(formula: &mut Formula, x: &Expr) -> [Expr; 2] {
    let shift =
        formula.name(is(x, Op::Lt, SERIES_FROM).select(of(Math::Ceil, &(real(SERIES_FROM) - x.clone())), real(0.0)));
    let ([product, product_error], [y, y_lacks]) = (rising_product(formula, x, &shift), formula.exact_sum(x, &shift));
    let reciprocal = formula.name(over(real(1.0), y.clone()));
    let square = formula.name(reciprocal.clone() * reciprocal.clone());
    let series =
        SERIES.iter().rev().fold(real(0.0), |sum, &term| sum * square.clone() + real(term)) * reciprocal.clone();
    let slope = of(Math::Log, &y) - real(0.5) * reciprocal;
    let correction = of(Math::Exp, &(series + slope * y_lacks - product_error));
    let power = formula.name(Expr::math(Math::Pow, [y.clone(), real(0.5) * y.clone() - real(0.25)]));
    let rest = power.clone() * of(Math::Exp, &negated(y)) * real((2.0 * PI).sqrt()) * correction;
    [formula.name(over(rest, product)), power]
}

pub fn gamma(formula: &mut Formula, x: &Expr) -> Expr {
    let size = formula.name(of(Math::Fabs, x));
    let bounded = formula.name(size.clone().min(real(LARGEST)).max(real(SMALLEST)));
    let [rest, power] = factors(formula, &bounded);
    let nearest = formula.name(of(Math::Round, &size));
    let is_odd = (real(2.0) * of(Math::Floor, &(real(0.5) * nearest.clone()))).binary(Op::Ne, nearest.clone());
    let sine = of(Math::Sin, &(real(PI) * formula.name(size.clone() - nearest.clone())));
    let reflected =
        over(over(is_odd.select(real(PI), real(-PI)), formula.name(bounded * rest.clone()) * sine), power.clone());
    let is_whole = size.clone().binary(Op::Eq, nearest);
    let is_exact = is_whole.clone().and(is(x, Op::Gt, 0.0)).and(is(x, Op::Le, LARGEST_EXACT_FACTORIAL));
    let count = formula.name(is_exact.clone().select(x.clone() - real(1.0), real(0.0)));
    let [factorial, _] = rising_product(formula, &real(1.0), &count);
    let usual =
        is(x, Op::Gt, 0.0).select(is_exact.select(factorial, rest * power), is_whole.select(real(f64::NAN), reflected));
    is(&size, Op::Ge, SMALLEST).select(usual, over(real(1.0), x.clone()))
}

/// PoCL's overflows a little too soon. Out there the leading term is all that counts.
pub fn logarithm(x: &Expr) -> Expr {
    is(x, Op::Gt, 1e300).select(x.clone() * (of(Math::Log, x) - real(1.0)), of(Math::LogGamma, x))
}
