//! Checks at run time that the shapes and lengths of arrays agree.

use crate::context::Context;
use crate::emit::Flow;
use fortile_hir::{Expr, Op};

/// Stops the program if it is checked and `is_wrong` holds.
pub fn refuse_if(cx: &mut Context, is_wrong: Expr, message: &str) {
    if cx.checks_bounds {
        cx.when(is_wrong, |cx| cx.code.fatal(message));
    }
}

/// A scalar, which has no extents, agrees with any array.
pub fn check(cx: &mut Context, what: &str, ours: &[Expr], theirs: &[Expr]) {
    if cx.checks_bounds {
        let differences = ours.iter().zip(theirs).map(|(ours, theirs)| ours.clone().binary(Op::Ne, theirs.clone()));
        refuse_if(cx, differences.fold(false.into(), Expr::or), &format!("the shapes of {what} differ"));
    }
}
