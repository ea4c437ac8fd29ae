//! The parts that a designator selects exist.

use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::{Expr, ExprKind, Program};

pub fn check(program: &Program, designator: &Expr) -> Fallible {
    match &designator.kind {
        ExprKind::Substring(string, first, last) => {
            let length = program.static_length(string);
            let first = first.as_ref().map_or(Some(1), |first| first.as_integer());
            match (first, last.as_ref().map_or(length, |last| last.as_integer())) {
                (Some(first), Some(last))
                    if first <= last && (first < 1 || length.is_some_and(|length| last > length)) =>
                {
                    fail(designator.span, format!("the characters {first}:{last} are not all within this string"))
                }
                _ => Ok(()),
            }
        }
        ExprKind::Component(base, _) if matches!(base.kind, ExprKind::Call(_)) => {
            let error = Diagnostic::error(designator.span, "a component cannot be taken from a function's result");
            Err(error.with_help("assign the result first, or name it with 'associate'"))
        }
        _ => Ok(()),
    }
}
