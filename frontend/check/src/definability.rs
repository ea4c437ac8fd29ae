//! Which variables a statement may change.

use crate::place::Place;
use fortile_openmp::ClauseKind;
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_tree::characteristics::Intent;
use fortile_tree::effects::{Actions, Callees, Effects, Object, Use};
use fortile_tree::omp::Construct;
use fortile_tree::{Attrs, Call, Expr, Program, Stmt, StmtKind, SymbolId, Type};

/// What a statement is sure to be allowed to change: a variable, or the association of a pointer.
pub struct Change<'a> {
    pub object: Object<'a>,
    pub aspect: Aspect,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aspect {
    Value,
    /// Its allocation, or what it points at.
    Association,
}

/// Takes a callee to change only the arguments whose intent says so.
struct DeclaredIntents;

impl Callees for DeclaredIntents {
    fn argument(&self, program: &Program, call: &Call, position: usize) -> Actions {
        match call.signature.as_ref().map(|signature| &program.symbols[signature.dummies[position]]) {
            Some(dummy) if dummy.intent().sets() && dummy.has(Attrs::POINTER) => Actions::RESEAT,
            Some(dummy) if dummy.intent().sets() => Actions::WRITE,
            _ => Actions::READ,
        }
    }
}

/// The changes of the statement itself, and not those of its blocks.
pub fn changes<'a>(program: &'a Program, statement: &'a Stmt) -> Vec<Change<'a>> {
    if let StmtKind::Omp(construct) = &statement.kind {
        return changes_by_directive(program, construct);
    }
    let uses = Effects { program, callees: &DeclaredIntents }.uses(statement);
    let change = |used: Use<'a>| {
        let aspect = if used.actions.contains(Actions::RESEAT) { Aspect::Association } else { Aspect::Value };
        Change { object: used.object, aspect, span: used.span() }
    };
    uses.filter(Use::may_change).map(change).collect()
}

/// A clause such as `map` may store to its items, and yet takes those that cannot be changed.
fn changes_by_directive<'a>(program: &'a Program, construct: &'a Construct) -> Vec<Change<'a>> {
    let of_value = |item: &'a Expr| Change { object: Object::Designator(item), aspect: Aspect::Value, span: item.span };
    let reductions = construct.clauses.iter().filter(|clause| {
        matches!(clause.kind(), ClauseKind::Reduction | ClauseKind::InReduction | ClauseKind::TaskReduction)
    });
    let mut all: Vec<Change> = reductions.flat_map(|clause| &clause.items).map(of_value).collect();
    if let Some(atomic) = &construct.atomic {
        if atomic.new_value.is_some() {
            all.push(of_value(&atomic.target));
        }
        for capture in &atomic.captures {
            capture.walk(&mut |inner| all.extend(changes(program, inner)));
        }
    }
    all
}

pub fn check<'a>(place: &Place<'a>, statement: &'a Stmt) -> Fallible {
    if place.steps_real_loop(statement) {
        return Ok(());
    }
    changes(place.program, statement).iter().try_for_each(|change| match change.object {
        Object::Designator(designator) => check_designator(place, designator, change.aspect, change.span),
        Object::Implied(variable, _) => {
            check_not_counting(place, variable, change.span)?;
            check_attributes(place, variable, change.span)
        }
    })
}

fn check_designator(place: &Place, designator: &Expr, aspect: Aspect, span: Span) -> Fallible {
    let symbols = &place.program.symbols;
    // The target of a pointer is no part of the variable that holds the pointer.
    let mut holders = designator.path().skip(usize::from(aspect == Aspect::Association));
    let is_target = holders.any(|part| symbols[part].has(Attrs::POINTER));
    if let Some(variable) = designator.as_symbol() {
        check_not_counting(place, variable, span)?;
    }
    let Some(root) = designator.root().filter(|_| !is_target) else { return Ok(()) };
    check_attributes(place, root, span)?;
    match place.selector(root) {
        Some(selector) => check_designator(place, selector, Aspect::Value, span),
        None => Ok(()),
    }
}

fn check_not_counting(place: &Place, variable: SymbolId, span: Span) -> Fallible {
    let Some(control) = place.loop_over(variable) else { return Ok(()) };
    let error = refusal(place, variable, "is the variable of an enclosing loop", span);
    Err(error.with_note(control.span, "it may be changed only before or after this loop"))
}

fn check_attributes(place: &Place, variable: SymbolId, span: Span) -> Fallible {
    let symbol = &place.program.symbols[variable];
    let (reason, allowed) = if symbol.intent() == Intent::In {
        ("is intent(in)", "an argument that is changed needs intent(inout), intent(out) or no intent")
    } else if symbol.has(Attrs::READ_ONLY) {
        ("stands for an expression", "only the name of a variable with no vector subscript may be changed")
    } else if symbol.has(Attrs::PROTECTED) && symbol.module.as_deref() != place.module() {
        ("is protected", "only the procedures of its module may change it")
    } else {
        return Ok(());
    };
    Err(refusal(place, variable, reason, span).with_help(allowed))
}

fn refusal(place: &Place, variable: SymbolId, reason: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("'{}' {reason}, so it cannot be changed", place.program.symbols[variable].name))
}

/// For what is given a value: it must not be a constant or an expression.
pub fn check_is_variable(program: &Program, expr: &Expr) -> Fallible {
    if program.is_variable(expr) && expr.ty != Type::Procedure {
        Ok(())
    } else {
        fail(expr.span, "expected a variable")
    }
}
