//! The actual arguments of a call agree with the dummies of its explicit interface.

use crate::interfaces::{self, Difference};
use crate::procedures;
use fortile_source::{Diagnostic, Fallible, Severity, Span, fail};
use fortile_tree::association::{Ranks, associate};
use fortile_tree::characteristics::{
    Characteristics, Data, DeclaredType, Entity, Form, Intent, Interface, LengthClass, Returns, ShapeClass,
};
use fortile_tree::{Attrs, Call, Expr, ExprKind, Length, Program, Shape, Subscript, Symbol, Type};

pub struct Problem {
    pub severity: Severity,
    /// Completes a sentence that starts with the dummy argument.
    pub text: String,
}

fn refuse(text: impl Into<String>) -> Result<(), Problem> {
    Err(Problem { severity: Severity::Error, text: text.into() })
}

fn warn(text: String) -> Result<(), Problem> {
    Err(Problem { severity: Severity::Warning, text })
}

/// With or without an explicit interface. `expected` is what the call takes the procedure to return.
pub fn check_any(program: &Program, call: &Call, expected: Returns) -> Fallible {
    let mut passed = call.args.iter().flatten().filter_map(|actual| Some((actual.as_symbol()?, actual.span)));
    if let Some((id, span)) = passed.find(|&(id, _)| procedures::is_elemental(program, id)) {
        return fail(
            span,
            format!("'{}' is elemental, so it cannot be passed as an argument", program.symbols[id].name),
        );
    }
    match (call.callee.whole().map(|id| &program.symbols[id]), expected) {
        (Some(callee), Returns::Nothing) if call.signature.is_none() && callee.ty.is_some() => {
            let error =
                Diagnostic::error(call.callee.span, format!("'{}' has a type, so it is no subroutine", callee.name));
            Err(error.with_note(callee.span, "declared here"))
        }
        _ => Ok(()),
    }
}

pub fn check(program: &Program, call: &Call, span: Span) -> Fallible {
    let Some(signature) = &call.signature else { return Ok(()) };
    if let Some(name) = call.callee.as_symbol().map(|id| &program.symbols[id]).filter(|name| name.has(Attrs::ABSTRACT))
    {
        return fail(span, format!("'{}' is an abstract interface, which only 'procedure(...)' may name", name.name));
    }
    let callee = Characteristics::of(program, signature);
    // An impure elemental function may gather its results in a scalar, as gfortran allows.
    let is_over_arrays =
        callee.is_elemental && !callee.is_function() && call.args.iter().flatten().any(|actual| actual.rank > 0);
    let problems = callee.dummies.iter().zip(&call.args).filter_map(|(dummy, actual)| {
        let outcome = match actual {
            Some(actual) if is_over_arrays && actual.rank == 0 && dummy.intent.sets() => {
                refuse("must be an array, since it is set for each element of the others")
            }
            _ => check_argument(program, &callee, dummy, actual.as_ref()),
        };
        Some((outcome.err()?, dummy, actual.as_ref().map_or(span, |actual| actual.span)))
    });
    match problems.min_by_key(|(problem, ..)| problem.severity != Severity::Error) {
        Some((problem, dummy, span)) => Err(problem.diagnostic(program, call, dummy, span)),
        None => Ok(()),
    }
}

impl Problem {
    pub fn diagnostic(&self, program: &Program, call: &Call, dummy: &Entity, span: Span) -> Diagnostic {
        let declared = &program.symbols[dummy.symbol];
        let message = format!("the argument '{}' of '{}' {}", declared.name, program.describe(&call.callee), self.text);
        Diagnostic::new(self.severity, span, message).with_note(declared.span, "declared here")
    }
}

pub fn check_argument(
    program: &Program,
    callee: &Characteristics,
    dummy: &Entity,
    actual: Option<&Expr>,
) -> Result<(), Problem> {
    if let Err(mismatch) = associate(program, dummy, actual, Ranks::of(callee, Ranks::Sequences)) {
        return refuse(mismatch.describe(program));
    }
    let Some(actual) = actual.filter(|actual| !actual.is_null()) else { return Ok(()) };
    match &dummy.form {
        Form::Procedure(interface) => check_procedure(program, interface, actual),
        Form::Data(data) => {
            check_usable(program, callee, dummy, actual)?;
            check_dynamic_type(program, dummy, actual)?;
            check_size(program, data, actual)?;
            check_sequence(program, data, actual)?;
            check_length(program, dummy, data, actual)
        }
    }
}

fn check_procedure(program: &Program, dummy: &Interface, actual: &Expr) -> Result<(), Problem> {
    let Some(procedure) = actual.whole() else { return Ok(()) };
    let name = &program.symbols[procedure].name;
    // A procedure that is only passed on needs no more of an interface than its receiver has.
    if matches!(dummy, Interface::Implicit(None)) {
        return Ok(());
    }
    match interfaces::compare(program, dummy, procedure) {
        Some(Difference::Harmful(why)) => refuse(format!("cannot be '{name}': {why}")),
        Some(Difference::Formal(why)) => warn(format!("should not be '{name}': {why}")),
        None => Ok(()),
    }
}

/// The callee can find the shape that it needs, and store what it sets.
fn check_usable(program: &Program, callee: &Characteristics, dummy: &Entity, actual: &Expr) -> Result<(), Problem> {
    let needs_shape = callee.is_elemental
        || dummy.data().is_some_and(|data| !data.shape.is_sequence() && data.shape != ShapeClass::AssumedRank);
    if needs_shape && actual.as_symbol().is_some_and(|array| program.symbols[array].shape.is_assumed_size()) {
        return refuse("cannot be an assumed-size array; pass a section with a last upper bound");
    }
    if dummy.intent != Intent::In && !dummy.has(Attrs::VALUE) && chooses_variable(program, actual) {
        return refuse("may be set, and a conditional argument that chooses a variable is not supported there");
    }
    if dummy.has(Attrs::ALLOCATABLE) && dummy.intent != Intent::In && !program.is_variable(actual) {
        return refuse("must be an allocatable variable, which a function's result is not");
    }
    if dummy.intent.sets() && !program.is_variable(actual) {
        return refuse("must be a variable, since its intent is to be set");
    }
    if dummy.intent.sets() && !callee.is_elemental && actual.has_vector_subscript() {
        return refuse("must have no vector subscript, since its intent is to be set");
    }
    Ok(())
}

fn chooses_variable(program: &Program, actual: &Expr) -> bool {
    matches!(&actual.kind, ExprKind::Conditional(parts)
        if parts[1..].iter().any(|part| program.is_variable(part) || chooses_variable(program, part)))
}

/// The callee could give an allocatable or a pointer a type that the caller's cannot have.
fn check_dynamic_type(program: &Program, dummy: &Entity, actual: &Expr) -> Result<(), Problem> {
    if dummy.has(Attrs::INDIRECT) && dummy.intent != Intent::In && !program.same_type(dummy.ty(), actual.ty) {
        let [needed, found] = [dummy.ty(), actual.ty].map(|ty| program.describe_type(ty));
        return refuse(format!("is allocatable or a pointer, so it must be {needed}, not {found}"));
    }
    Ok(())
}

fn check_size(program: &Program, dummy: &Data, actual: &Expr) -> Result<(), Problem> {
    let ShapeClass::Explicit(extents) = &dummy.shape else { return Ok(()) };
    let needed = extents.iter().try_fold(1_i64, |count, &extent| count.checked_mul(extent?));
    let found = if actual.rank == 0 { elements_from(program, actual) } else { program.static_size(actual) };
    let Some((needed, found)) = needed.zip(found) else { return Ok(()) };
    // Characters are cut into elements afresh.
    let (needed, found, unit) = match (dummy.length, program.static_length(actual)) {
        (None, _) => (needed, found, "elements"),
        (Some(LengthClass::Constant(own)), Some(given)) => {
            (needed.saturating_mul(own), found.saturating_mul(given), "characters")
        }
        _ => return Ok(()),
    };
    if found < needed { refuse(format!("must have at least {needed} {unit}, not {found}")) } else { Ok(()) }
}

/// How many elements there are from this one to the end of its array.
fn elements_from(program: &Program, element: &Expr) -> Option<i64> {
    let ExprKind::Index(array, subscripts) = &element.kind else { return None };
    // Old programs declare a dummy of any size as `a(1)`, and run on past the end of an array in a common block.
    let is_exact = |array: &&Symbol| !array.has(Attrs::DUMMY | Attrs::COMMON) && array.located_by.is_none();
    let (mut offset, mut size) = (0_i64, 1_i64);
    for (subscript, (lower, extent)) in
        subscripts.iter().zip(program.whole_array(array).filter(is_exact)?.static_bounds()?)
    {
        let Subscript::Value(index) = subscript else { return None };
        offset = offset.checked_add(index.as_integer()?.checked_sub(lower)?.checked_mul(size)?)?;
        size = size.checked_mul(extent)?;
    }
    size.checked_sub(offset).filter(|&left| left > 0)
}

/// An element stands for those that follow it in memory, which need not be those that follow it in its array.
fn check_sequence(program: &Program, dummy: &Data, actual: &Expr) -> Result<(), Problem> {
    let ExprKind::Index(array, _) = &actual.kind else { return Ok(()) };
    let may_have_gaps = program.whole_array(array).is_some_and(|array| {
        matches!(array.shape, Shape::Open(_)) && !array.has(Attrs::ALLOCATABLE | Attrs::CONTIGUOUS | Attrs::ASSOCIATE)
    });
    let may_have_gaps =
        may_have_gaps || (actual.ty.is_polymorphic() && matches!(dummy.ty, DeclaredType::Exactly(Type::Derived(_))));
    if may_have_gaps && actual.rank == 0 && !actual.ty.is_character() && dummy.shape.is_sequence() {
        let text = "is an array, but this is an element of one that may have gaps; pass a section";
        return if dummy.ty == DeclaredType::Assumed { warn(text.into()) } else { refuse(text) };
    }
    Ok(())
}

fn check_length(program: &Program, dummy: &Entity, data: &Data, actual: &Expr) -> Result<(), Problem> {
    let Some(length) = data.length else { return Ok(()) };
    let is_deferred = program.entity(actual).is_some_and(|symbol| matches!(symbol.length, Length::Deferred));
    // Only then does the callee store a length, or rely on finding one.
    let shares_descriptor = dummy.has(Attrs::ALLOCATABLE) || (dummy.has(Attrs::POINTER) && dummy.intent != Intent::In);
    if shares_descriptor && is_deferred != (length == LengthClass::Deferred) {
        return refuse(format!("must {} a deferred length", if is_deferred { "not have" } else { "have" }));
    }
    match (length, program.static_length(actual)) {
        (LengthClass::Constant(needed), Some(found)) if found < needed && !data.shape.is_sequence() => {
            warn(format!("must have at least {needed} characters, not {found}"))
        }
        _ => Ok(()),
    }
}
