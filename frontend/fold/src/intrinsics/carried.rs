//! The standard's functions that programs get from the module `fortile_intrinsics`, and so refer to by a call.

use crate::arrays::{common_extents, element_at, tabulate};
use crate::failure::{NotConstant, Outcome, Reason};
use crate::{Evaluator, library, scalars};
use fortile_tree::constant::Real;
use fortile_tree::{Call, Constant, Expr, Intrinsic, Program};

const MODULE: &str = "fortile_intrinsics";
/// The time that `jn` and `yn` take grows with the order.
const MAX_ORDER: i64 = 10_000;

const QUAD: u8 = 16;

type Bessel = fn(i32, Real) -> Real;

#[derive(Clone, Copy)]
enum Function {
    Bessel(Bessel),
    BesselOrders(Bessel),
    ErfcScaled,
}

impl Function {
    fn called_by(call: &Call, program: &Program) -> Option<Function> {
        let callee = &program.symbols[call.callee.as_symbol()?];
        if callee.module.as_deref() != Some(MODULE) {
            return None;
        }
        Some(match callee.name.rsplit_once('_')?.0 {
            "jn" => Function::Bessel(library::bessel_jn),
            "yn" => Function::Bessel(library::bessel_yn),
            "jn_orders" => Function::BesselOrders(library::bessel_jn),
            "yn_orders" => Function::BesselOrders(library::bessel_yn),
            "erfc_scaled" => Function::ErfcScaled,
            _ => return None,
        })
    }

    fn of(self, args: &[Constant], kind: u8, limit: usize) -> Outcome<Constant> {
        let rounded = |value: Real| Ok(Constant::Real(value.to_kind(kind)));
        let real = |x: &Constant, at: usize| scalars::real(element_at(x, at));
        match (self, args) {
            (Function::Bessel(bessel), [n, x]) => {
                tabulate(common_extents(args)?, limit, |at| rounded(bessel(order(element_at(n, at))?, real(x, at)?)))
            }
            (Function::BesselOrders(bessel), [first, last, x]) => {
                let (first, last, x) = (order(first)?, order(last)?, real(x, 0)?);
                tabulate(&[(last - first + 1).max(0).into()], limit, |at| rounded(bessel(first + at as i32, x)))
            }
            (Function::ErfcScaled, [x]) => {
                tabulate(x.extents(), limit, |at| rounded(erfc_scaled(real(x, at)?.to_kind(QUAD))))
            }
            _ => Err(Reason::NeedsRunTime),
        }
    }
}

impl Evaluator<'_> {
    pub(crate) fn call(&mut self, call: &Call, expr: &Expr) -> Result<Constant, NotConstant> {
        let function = Function::called_by(call, self.program).ok_or(Reason::NeedsRunTime.at(expr.span))?;
        let args: Vec<Constant> = call.args.iter().flatten().map(|arg| self.value(arg)).collect::<Result<_, _>>()?;
        function.of(&args, expr.ty.kind(), self.limit).map_err(|reason| reason.at(expr.span))
    }
}

fn order(value: &Constant) -> Outcome<i32> {
    let order = scalars::index(value)?;
    if (-MAX_ORDER..=MAX_ORDER).contains(&order) { Ok(order as i32) } else { Err(Reason::NeedsRunTime) }
}

/// `exp(x**2) * erfc(x)`. The C library lacks it, so this may differ from a program's in the last places.
fn erfc_scaled(x: Real) -> Real {
    // Soon after this `erfc` underflows, and few terms of the asymptotic series are enough.
    const LARGE: f64 = 100.0;
    let of = |intrinsic, x| library::real_function(intrinsic).expect("the library has it").of(x);
    let number = |value: i128| Real::from_integer(value, QUAD);
    if x.to_f64() >= LARGE {
        let step = |rest: Real, term: i128| number(1) - number(2 * term - 1) / (number(2) * x) / x * rest;
        return (1..=14).rev().fold(number(1), step) / of(Intrinsic::Sqrt, Real::pi(QUAD)) / x;
    }
    // The square of `high` is exact, so `exp` has no rounding to magnify.
    let high = x.to_kind(8).to_kind(QUAD);
    let large = of(Intrinsic::Exp, high * high);
    if large.is_finite() { large * of(Intrinsic::Erfc, x) * of(Intrinsic::Exp, (x - high) * (x + high)) } else { large }
}
