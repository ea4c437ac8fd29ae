//! Calls and interface bodies agree with the external procedures that the same file defines.
//!
//! Old programs pass one type for another on purpose, so that arguments which do not fit draw only a warning.

use crate::calls::{self, Problem};
use crate::interfaces::{self, Difference};
use fortile_source::{Diagnostic, Fallible, Severity, Span};
use fortile_tree::characteristics::{Characteristics, Returns};
use fortile_tree::{Call, ExprKind, Intrinsic, Program, Symbol, SymbolId};
use std::collections::HashMap;

pub struct Definitions<'a> {
    program: &'a Program,
    by_linked_name: HashMap<String, SymbolId>,
}

impl<'a> Definitions<'a> {
    pub fn of(program: &'a Program) -> Definitions<'a> {
        let defined = program.procedures.iter().map(|procedure| procedure.symbol);
        Definitions { program, by_linked_name: defined.filter_map(|id| Some((program.linked_name(id)?, id))).collect() }
    }

    fn find(&self, procedure: SymbolId) -> Option<(&'a Symbol, Characteristics)> {
        let &defined = self.by_linked_name.get(&self.program.linked_name(procedure)?)?;
        Some((&self.program.symbols[defined], Characteristics::of(self.program, self.program.signature_of(defined)?)))
    }

    /// For a call with no explicit interface. `expected` is what it takes the procedure to return.
    pub fn check_call(&self, call: &Call, expected: Returns, span: Span) -> Fallible {
        let program = self.program;
        let Some((symbol, defined)) = call.callee.as_symbol().and_then(|callee| self.find(callee)) else {
            return Ok(());
        };
        // It then says itself how its arguments are passed, as it would to C.
        if call.args.iter().flatten().any(|actual| matches!(actual.kind, ExprKind::Intrinsic(Intrinsic::PercentVal, _)))
        {
            return Ok(());
        }
        let name = &symbol.name;
        let report =
            |severity, message| Diagnostic::new(severity, span, message).with_note(symbol.span, "defined here");
        if let Some(reason) = interfaces::need_for_explicit(program, &defined) {
            let error = report(Severity::Error, format!("'{name}' needs an explicit interface: {reason}"));
            return Err(error.with_help("put it in a module, or declare it in an interface block"));
        }
        // A call with alternate returns is typed as a function that returns the number of its label.
        if defined.alternate_returns.is_empty() && !expected.agrees_with(program, defined.returns()) {
            let [expected, found] = [expected, defined.returns()].map(|returns| returns.describe(program));
            return Err(report(Severity::Error, format!("'{name}' is {found}, but is used as {expected}")));
        }
        let (needed, found) = (defined.dummies.len(), call.args.len());
        if needed != found {
            return Err(report(Severity::Warning, format!("'{name}' takes {needed} arguments, not {found}")));
        }
        for (dummy, actual) in defined.dummies.iter().zip(call.args.iter().flatten()) {
            if let Err(problem) = calls::check_argument(program, &defined, dummy, Some(actual)) {
                let problem = Problem { severity: Severity::Warning, ..problem };
                return Err(problem.diagnostic(program, call, dummy, actual.span));
            }
        }
        Ok(())
    }

    /// For a procedure that may be declared by an interface body.
    pub fn check_interface(&self, procedure: SymbolId) -> Fallible {
        let program = self.program;
        let declared = &program.symbols[procedure];
        let Some(signature) = &declared.signature else { return Ok(()) };
        // A C function may be given several interfaces.
        let Some((symbol, defined)) = self.find(procedure).filter(|(_, defined)| !defined.is_bind_c) else {
            return Ok(());
        };
        match interfaces::compare_explicit(program, &Characteristics::of(program, signature), &defined) {
            Some(Difference::Harmful(why)) => {
                let warning =
                    Diagnostic::warning(symbol.span, format!("'{}' differs from its interface: {why}", symbol.name));
                Err(warning.with_note(declared.span, "the interface"))
            }
            Some(Difference::Formal(_)) | None => Ok(()),
        }
    }
}
