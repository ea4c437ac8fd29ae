//! Pure procedures have no side effects, and only they may be called in `do concurrent` and `forall`.

use crate::definability::{Change, changes};
use crate::place::Place;
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_tree::characteristics::{Characteristics, Entity, Form, Intent, Interface};
use fortile_tree::effects::{Conduct, Effect, Effects, Object};
use fortile_tree::{
    Attrs, Call, Class, Expr, ExprKind, Linkage, Procedure, Program, Signature, Stmt, StmtKind, SymbolId,
};

pub fn check_statement<'a>(place: &Place<'a>, statement: &'a Stmt) -> Fallible {
    let program = place.program;
    let is_in_pure = is_pure(program, place.procedure.symbol);
    let context = match (place.unordered_loop(), &statement.kind) {
        // OpenMP has rules of its own for its directives.
        (_, StmtKind::Omp(_)) => return Ok(()),
        _ if is_in_pure => "a pure procedure",
        (Some(Stmt { kind: StmtKind::Forall(..), .. }), _) => "'forall'",
        (Some(_), _) => "'do concurrent'",
        (None, StmtKind::Forall(_, Some(mask), _)) => {
            return check_expression(program, mask, "'forall'");
        }
        (None, _) => return Ok(()),
    };
    let effects = Effects::by_interfaces(program).of_statement(statement);
    check_calls(program, &effects, context)?;
    if let StmtKind::Intrinsic(intrinsic, _) = statement.kind
        && conduct(&effects).intersects(Conduct::ENVIRONMENT | Conduct::STOP)
    {
        return Err(impure_call(intrinsic.name(), context, statement.span));
    }
    if is_in_pure { check_side_effects(place, statement, conduct(&effects)) } else { Ok(()) }
}

/// For an expression that stands where only pure functions may be called.
pub fn check_expression(program: &Program, expr: &Expr, context: &str) -> Fallible {
    check_calls(program, &Effects::by_interfaces(program).of_expression(expr), context)
}

fn is_pure(program: &Program, procedure: SymbolId) -> bool {
    program.signature_of(procedure).is_some_and(|signature| signature.attrs.contains(Attrs::PURE))
}

fn conduct(effects: &[Effect]) -> Conduct {
    effects.iter().filter_map(|effect| if let Effect::Does(conduct) = effect { Some(*conduct) } else { None }).collect()
}

fn check_calls(program: &Program, effects: &[Effect], context: &str) -> Fallible {
    let is_impure =
        |call: &Call| call.signature.as_ref().is_none_or(|signature| !signature.attrs.contains(Attrs::PURE));
    effects.iter().try_for_each(|effect| match effect {
        Effect::Calls(call) if is_impure(call) => {
            Err(impure_call(&program.describe(&call.callee), context, call.callee.span))
        }
        _ => Ok(()),
    })
}

fn impure_call(name: &str, context: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("'{name}' is not pure, so it cannot be called in {context}"))
        .with_help("only a procedure whose interface says 'pure' or 'elemental' may be")
}

fn check_side_effects<'a>(place: &Place<'a>, statement: &'a Stmt, conduct: Conduct) -> Fallible {
    if conduct.contains(Conduct::IO) {
        return fail(statement.span, "a pure procedure may read and write only internal files");
    }
    if conduct.contains(Conduct::STOP) {
        return fail(statement.span, "a pure procedure may stop only by 'error stop'");
    }
    for Change { object, span, .. } in changes(place.program, statement) {
        let variable = match object {
            Object::Designator(designator) => place.base_of(designator),
            Object::Implied(variable, _) => Some(variable),
        };
        check_is_own(place, variable, "change", span)?;
    }
    statement.expressions().into_iter().try_for_each(|expr| check_constructors(place, expr))?;
    match &statement.kind {
        StmtKind::PointerAssign(.., target) => check_target(place, target),
        StmtKind::Block(locals, _) => locals.iter().try_for_each(|&local| check_local(place.program, local)),
        _ => Ok(()),
    }
}

/// A structure constructor sets pointers too.
fn check_constructors(place: &Place, expr: &Expr) -> Fallible {
    let mut targets = Vec::new();
    expr.walk(&mut |part| {
        if let ExprKind::Structure(values) = &part.kind {
            let pairs = place.program.components(part.ty).iter().zip(values);
            targets.extend(pairs.filter(|pair| place.program.symbols[*pair.0].has(Attrs::POINTER)).map(|pair| pair.1));
        }
    });
    targets.into_iter().try_for_each(|target| check_target(place, target))
}

/// What a pointer points at can be changed through it.
fn check_target(place: &Place, target: &Expr) -> Fallible {
    let is_procedure = target.whole().is_some_and(|id| place.program.symbols[id].is_procedure());
    if is_procedure { Ok(()) } else { check_is_own(place, place.base_of(target), "point at", target.span) }
}

fn check_is_own(place: &Place, variable: Option<SymbolId>, verb: &str, span: Span) -> Fallible {
    let Some(variable) = variable else { return Ok(()) };
    let symbol = &place.program.symbols[variable];
    let is_function = place.program.signature_of(place.procedure.symbol).is_some_and(|own| own.result.is_some());
    let is_passed_by_reference = symbol.has(Attrs::DUMMY) && !symbol.has(Attrs::VALUE);
    let what = if symbol.area.is_some_and(|area| place.program.areas[area].linkage == Linkage::Common) {
        "in a common block"
    } else if symbol.has(Attrs::MODULE) {
        "a variable of a module"
    } else if place.host.is_some_and(|host| host.variables.contains(&variable)) {
        "a variable of its host"
    } else if is_passed_by_reference && is_function {
        "an argument of a function"
    } else if is_passed_by_reference && symbol.intent() == Intent::In {
        "intent(in)"
    } else {
        return Ok(());
    };
    let error = Diagnostic::error(span, format!("a pure procedure cannot {verb} '{}', which is {what}", symbol.name));
    Err(error
        .with_help(format!("it may {verb} its own variables and, if it is a subroutine, the arguments that it sets")))
}

/// For a procedure that is defined, or has an interface body.
pub fn check_signature(program: &Program, signature: &Signature, diagnostics: &mut Vec<Diagnostic>) {
    if !signature.attrs.intersects(Attrs::PURE | Attrs::ELEMENTAL) {
        return;
    }
    let own = Characteristics::of(program, signature);
    if own.is_elemental {
        diagnostics
            .extend(own.dummies.iter().chain(&own.result).filter_map(|part| check_elemental(program, part).err()));
    }
    diagnostics.extend(own.dummies.iter().filter_map(|dummy| check_dummy(program, &own, dummy).err()));
}

pub fn check_definition(program: &Program, procedure: &Procedure, diagnostics: &mut Vec<Diagnostic>) {
    if !is_pure(program, procedure.symbol) {
        return;
    }
    diagnostics.extend(procedure.variables.iter().filter_map(|&local| check_local(program, local).err()));
    for internal in procedure.internal.iter().filter(|internal| !is_pure(program, internal.symbol)) {
        let symbol = &program.symbols[internal.symbol];
        diagnostics.push(Diagnostic::error(symbol.span, format!("'{}' must be pure, since its host is", symbol.name)));
    }
}

fn check_elemental(program: &Program, entity: &Entity) -> Fallible {
    if entity.data().is_some() && entity.rank() == 0 && !entity.has(Attrs::INDIRECT) {
        return Ok(());
    }
    let symbol = &program.symbols[entity.symbol];
    let demand = "must be a scalar variable, and neither allocatable nor a pointer";
    fail(symbol.span, format!("in an elemental procedure, '{}' {demand}", symbol.name))
}

fn check_dummy(program: &Program, owner: &Characteristics, dummy: &Entity) -> Fallible {
    let demand = match &dummy.form {
        Form::Procedure(Interface::Explicit(interface)) if interface.is_pure => return Ok(()),
        Form::Procedure(_) if !owner.is_pure => return Ok(()),
        Form::Procedure(_) => "an interface that says 'pure'",
        Form::Data(_) if dummy.has(Attrs::VALUE | Attrs::POINTER) || dummy.intent == Intent::In => return Ok(()),
        Form::Data(_) if owner.is_pure && owner.is_function() => "intent(in) or 'value'",
        Form::Data(_) if dummy.intent == Intent::Unspecified => "an intent or 'value'",
        Form::Data(_) => return Ok(()),
    };
    let symbol = &program.symbols[dummy.symbol];
    let owner = match (owner.is_pure, owner.is_function()) {
        (true, true) => "a pure function",
        (true, false) => "a pure subroutine",
        (false, _) => "an elemental procedure",
    };
    fail(symbol.span, format!("the argument '{}' of {owner} needs {demand}", symbol.name))
}

fn check_local(program: &Program, local: SymbolId) -> Fallible {
    let symbol = &program.symbols[local];
    if !symbol.has(Attrs::SAVE) || symbol.has(Attrs::COMMON) || !matches!(symbol.class, Class::Variable) {
        return Ok(());
    }
    let error = Diagnostic::error(symbol.span, format!("a pure procedure cannot save '{}' between calls", symbol.name));
    Err(error.with_help("an initial value implies 'save'; assign the value, or make it a parameter"))
}
