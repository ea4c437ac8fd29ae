//! The actual arguments of a call agree with the dummies of its explicit interface.

use fortile_source::{Diagnostic, Fallible, Span};
use fortile_tree::association::{Ranks, associate};
use fortile_tree::characteristics::{Characteristics, Entity, ShapeClass};
use fortile_tree::{Attrs, Call, Expr, Program};

pub fn check(program: &Program, call: &Call, span: Span) -> Fallible {
    let Some(signature) = &call.signature else { return Ok(()) };
    let callee = Characteristics::of(program, signature);
    for (dummy, actual) in callee.dummies.iter().zip(&call.args) {
        if let Err(problem) = check_argument(program, &callee, dummy, actual.as_ref()) {
            let declared = &program.symbols[dummy.symbol];
            let message = format!("the argument '{}' of '{}' {problem}", declared.name, program.describe(&call.callee));
            let error = Diagnostic::error(actual.as_ref().map_or(span, |actual| actual.span), message);
            return Err(error.with_note(declared.span, "declared here"));
        }
    }
    Ok(())
}

/// A problem completes a sentence that starts with the dummy argument.
fn check_argument(
    program: &Program,
    callee: &Characteristics,
    dummy: &Entity,
    actual: Option<&Expr>,
) -> Result<(), String> {
    associate(program, dummy, actual, Ranks::of(callee, Ranks::Sequences))
        .map_err(|mismatch| mismatch.describe(program))?;
    let (Some(actual), Some(data)) = (actual, dummy.data()) else { return Ok(()) };
    let needs_shape =
        callee.is_elemental || matches!(data.shape, ShapeClass::AssumedShape(_) | ShapeClass::Deferred(_));
    if needs_shape && actual.as_symbol().is_some_and(|array| program.symbols[array].shape.is_assumed_size()) {
        return Err("cannot be an assumed-size array; pass a section with a last upper bound".into());
    }
    if dummy.intent.sets() && !dummy.has(Attrs::POINTER) && !program.is_variable(actual) {
        return Err("must be a variable, since its intent is to be set".into());
    }
    Ok(())
}
