//! Bounds and lengths need only what has a value when their procedure starts, and have no side effects.

use crate::purity;
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::characteristics::Intent;
use fortile_tree::{Attrs, Category, Class, Expr, ExprKind, Intrinsic, Procedure, Program, Symbol, SymbolId};
use std::collections::HashSet;

pub fn check(program: &Program, procedure: &Procedure, diagnostics: &mut Vec<Diagnostic>) {
    let dummies = program.signature_of(procedure.symbol).map_or(&[][..], |signature| &signature.dummies);
    let scope = Scope { program, dummies, variables: procedure.variables.iter().copied().collect() };
    for variable in procedure.variables.iter().map(|&id| &program.symbols[id]) {
        for expr in variable.specification() {
            let outcome = purity::check_expression(program, expr, "bounds or a length");
            diagnostics.extend(outcome.and_then(|()| scope.check_operands(variable, expr)).err());
        }
    }
}

struct Scope<'a> {
    program: &'a Program,
    dummies: &'a [SymbolId],
    variables: HashSet<SymbolId>,
}

impl Scope<'_> {
    fn check_operands(&self, declared: &Symbol, expr: &Expr) -> Fallible {
        match &expr.kind {
            &ExprKind::Symbol(id) => self.check_present(id, expr).and_then(|()| self.check_set(declared, id, expr)),
            ExprKind::Intrinsic(intrinsic, args) if intrinsic.category() == Category::Inquiry => match args.first() {
                Some(Some(subject)) if *intrinsic != Intrinsic::Present => {
                    subject.root().map_or(Ok(()), |root| self.check_present(root, subject))
                }
                _ => Ok(()),
            },
            // The function may only inquire about its arguments, as these intrinsics do about a mold.
            ExprKind::Call(_) | ExprKind::Intrinsic(Intrinsic::Transfer, _) => Ok(()),
            _ => expr.operands().into_iter().try_for_each(|operand| self.check_operands(declared, operand)),
        }
    }

    fn check_present(&self, id: SymbolId, used: &Expr) -> Fallible {
        let symbol = &self.program.symbols[id];
        if symbol.has(Attrs::OPTIONAL) && self.dummies.contains(&id) {
            return fail(used.span, format!("'{}' is optional, so no bounds or length may depend on it", symbol.name));
        }
        Ok(())
    }

    fn check_set(&self, declared: &Symbol, id: SymbolId, used: &Expr) -> Fallible {
        let symbol = &self.program.symbols[id];
        let outlives_call = Attrs::DUMMY | Attrs::COMMON | Attrs::EQUIVALENCED | Attrs::SAVE;
        let what = match symbol.class {
            Class::Variable if !self.variables.contains(&id) => return Ok(()),
            Class::Variable if symbol.intent() == Intent::Out => "is intent(out)",
            Class::Variable if !symbol.has(outlives_call) => "is a local variable",
            _ => return Ok(()),
        };
        let message = format!("'{}' {what}, so it has no value yet for these bounds or this length", symbol.name);
        // Old programs get away with any last bound on a dummy array.
        let report = if declared.has(Attrs::DUMMY) && !symbol.has(Attrs::DUMMY) {
            Diagnostic::warning
        } else {
            Diagnostic::error
        };
        Err(report(used.span, message).with_note(symbol.span, "declared here"))
    }
}
