//! Evaluates constant expressions, giving just what the compiled program would compute.
//!
//! So each operation rounds to its own kind, sums and products run in the order of the program's loops, and the
//! mathematical functions are those of the C library that programs call. `driver/tests/random_constants` holds the
//! two sides together. Real arithmetic cannot fail: it gives infinities and NaNs, as the processor does.

mod arrays;
mod complex;
mod constructors;
mod conversion;
mod designators;
mod eager;
mod evaluator;
mod failure;
mod intrinsics;
mod library;
mod operators;
mod scalars;
mod targets;
mod wide;

pub use conversion::converted;
pub use eager::folded;
pub use evaluator::{Bindings, Evaluator};
pub use failure::{NotConstant, Reason};

use fortile_tree::{Constant, Expr, Program};

/// The most elements that a constant array may have, and the most characters in a string.
pub const MAX_ELEMENTS: usize = 10_000_000;

/// The value of an expression that must be constant.
pub fn evaluate(program: &Program, expr: &Expr) -> Result<Constant, NotConstant> {
    Evaluator::new(program, &mut Bindings::default()).value(expr)
}
