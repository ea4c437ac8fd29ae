//! Why an expression has no value at compile time.

use crate::MAX_ELEMENTS;
use fortile_source::{Diagnostic, Span};
use fortile_tree::Intrinsic;
use fortile_tree::constant::largest_integer;

/// The span is that of the innermost part that fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NotConstant {
    pub reason: Reason,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    /// It needs a variable, a procedure of the program, or something else that is known only at run time.
    NeedsRunTime,
    /// The result does not fit an integer of this kind.
    Overflow(u8),
    DivisionByZero,
    ZeroStep,
    /// A subscript, or an end of a substring.
    OutOfBounds {
        index: i64,
        lower: i64,
        upper: i64,
    },
    /// With the rule that the arguments break.
    OutsideDomain(Intrinsic, &'static str),
    ShapesDiffer,
    TooLarge,
    /// With what is wrong with it.
    NoInitialTarget(&'static str),
}

/// The result of a step that does not know its place in the source.
pub(crate) type Outcome<T> = Result<T, Reason>;

impl Reason {
    pub fn at(self, span: Span) -> NotConstant {
        NotConstant { reason: self, span }
    }
}

impl NotConstant {
    pub fn into_diagnostic(self) -> Diagnostic {
        let error = |message: &str| Diagnostic::error(self.span, message);
        match self.reason {
            Reason::NeedsRunTime => error("expected a constant expression")
                .with_help("it may use literals, named constants, and intrinsic operators and functions of them"),
            Reason::Overflow(kind) => {
                let largest = largest_integer(kind);
                error(&format!("overflow: this constant does not fit integer({kind})"))
                    .with_help(format!("that kind runs from {} to {largest}", -largest - 1))
            }
            Reason::DivisionByZero => error("division by zero in a constant expression"),
            Reason::ZeroStep => error("the step cannot be zero"),
            Reason::OutOfBounds { index, lower, upper } => {
                error(&format!("the subscript {index} is out of the bounds {lower}:{upper}"))
            }
            Reason::OutsideDomain(intrinsic, rule) => {
                error(&format!("outside the domain of '{}': {rule}", intrinsic.name()))
            }
            Reason::NoInitialTarget(fault) => error(&format!("this initial target {fault}")),
            Reason::ShapesDiffer => error("the arrays in this constant expression differ in shape"),
            Reason::TooLarge => error("this constant expression is too large")
                .with_help(format!("it may have at most {MAX_ELEMENTS} elements, characters or trips of its loops")),
        }
    }
}
