//! The standard's functions that programs get from the module `fortile_intrinsics`, and so refer to by a call.

use crate::arrays::{common_extents, element_at, tabulate};
use crate::failure::{NotConstant, Outcome, Reason};
use crate::{Evaluator, library, scalars};
use fortile_tree::constant::Real;
use fortile_tree::{Call, Constant, Expr, Program};

const MODULE: &str = "fortile_intrinsics";
/// The time that `jn` and `yn` take grows with the order.
const MAX_ORDER: i64 = 10_000;

type Bessel = fn(i32, f64) -> f64;

/// Each works in double precision and then rounds to its kind, as the module's does.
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
        Some(match callee.name.as_str() {
            "jn_4" | "jn_8" => Function::Bessel(library::bessel_jn),
            "yn_4" | "yn_8" => Function::Bessel(library::bessel_yn),
            "jn_orders_4" | "jn_orders_8" => Function::BesselOrders(library::bessel_jn),
            "yn_orders_4" | "yn_orders_8" => Function::BesselOrders(library::bessel_yn),
            "erfc_scaled_4" | "erfc_scaled_8" => Function::ErfcScaled,
            _ => return None,
        })
    }

    fn of(self, args: &[Constant], kind: u8, limit: usize) -> Outcome<Constant> {
        let rounded = |value: f64| Ok(Constant::Real(Real::from(value).to_kind(kind)));
        let double = |x: &Constant, at: usize| scalars::real(element_at(x, at)).map(Real::to_f64);
        match (self, args) {
            (Function::Bessel(bessel), [n, x]) => {
                tabulate(common_extents(args)?, limit, |at| rounded(bessel(order(element_at(n, at))?, double(x, at)?)))
            }
            (Function::BesselOrders(bessel), [first, last, x]) => {
                let (first, last, x) = (order(first)?, order(last)?, double(x, 0)?);
                tabulate(&[(last - first + 1).max(0).into()], limit, |at| rounded(bessel(first + at as i32, x)))
            }
            (Function::ErfcScaled, [x]) => tabulate(x.extents(), limit, |at| rounded(erfc_scaled(double(x, at)?))),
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
fn erfc_scaled(x: f64) -> f64 {
    // Beyond this `erfc` underflows, and eight terms of the asymptotic series are enough.
    const LARGE: f64 = 25.0;
    if x >= LARGE {
        let series = (1..=8).rev().fold(1.0, |rest, term| 1.0 - f64::from(2 * term - 1) / (2.0 * x * x) * rest);
        return series * std::f64::consts::FRAC_2_SQRT_PI / 2.0 / x;
    }
    let square = x * x;
    if square.is_infinite() {
        return square;
    }
    // `exp` would magnify the rounding of the square, so that is put back.
    let lost = x.mul_add(x, -square);
    square.exp() * library::erfc(x) * lost.exp()
}
