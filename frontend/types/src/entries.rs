//! The `entry` statement and alternate returns.

use crate::analyser::Analyser;
use crate::*;
use fortile_source::{Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Heading, Name, Unit, UnitKind};

/// No user's variable has such a name.
pub(crate) const ALTERNATE_RETURN: &str = "alternate return";

fn entry_in(statement: &ast::Stmt) -> Option<&Heading> {
    if let ast::StmtKind::Entry(heading) = &statement.kind { Some(heading) } else { None }
}

/// The heading of the procedure that `unit` is, or is an entry of.
pub(crate) fn first_heading(unit: &Unit) -> &Heading {
    unit.body.first().and_then(entry_in).unwrap_or(&unit.heading)
}

pub(crate) fn result_name(heading: &Heading) -> Name {
    let given = heading.attributes.iter().find(|attribute| attribute.name.text == "result");
    given.and_then(|attribute| attribute.args.first()?.name()).unwrap_or(heading.name.clone())
}

/// Where in its body `unit` starts to run, if it is an entry.
pub(crate) fn start(unit: &Unit) -> usize {
    unit.body
        .iter()
        .position(|statement| entry_in(statement).is_some_and(|entry| entry.name == unit.heading.name))
        .unwrap_or(0)
}

impl Analyser<'_> {
    /// Declares the dummy arguments and the results that only the other entries have.
    pub fn other_entries(&mut self, unit: &Unit, symbol: SymbolId) -> Fallible {
        for entry in unit.body.iter().filter_map(entry_in) {
            let is_external = matches!(entry.kind, UnitKind::Subroutine | UnitKind::Function)
                && !self.symbol(symbol).has(Attrs::INTERNAL);
            if !is_external {
                return fail(entry.name.span, "only an external or a module procedure can have an entry");
            }
            if let Some(internal) = unit.contained.first() {
                return unsupported(internal.heading.name.span, "an internal procedure of a procedure with entries");
            }
            for name in entry.dummies.iter().filter(|name| name.text != "*") {
                if !self.current().names.contains_key(&name.text) {
                    let absent = self.declare(name, Class::Undecided)?;
                    self.symbol_mut(absent).attrs |= Attrs::DUMMY | Attrs::OPTIONAL;
                }
            }
            let result = result_name(entry);
            let known = self.current().names.get(&result.text).copied();
            if entry.kind == UnitKind::Function && known.is_none() {
                let variable = self.declare(&result, Class::Variable)?;
                self.symbol_mut(variable).attrs |= Attrs::RESULT;
            }
        }
        Ok(())
    }

    /// Results share storage, which only numbers and logicals can do unless they are alike.
    pub fn check_results(&mut self, span: Span) -> Fallible {
        let declared = self.current().declared.clone();
        let results: Vec<&Symbol> =
            declared.iter().map(|&id| self.symbol(id)).filter(|symbol| symbol.has(Attrs::RESULT)).collect();
        let is_word = |result: &&Symbol| {
            result.data_type().is_plain() && result.shape.rank() == 0 && !result.has(Attrs::INDIRECT)
        };
        let form = |result: &Symbol| {
            (result.ty, result.shape.rank(), result.attrs & Attrs::INDIRECT, self.program.storage_size(result))
        };
        if results.iter().all(is_word) || results.windows(2).all(|pair| form(pair[0]) == form(pair[1])) {
            return Ok(());
        }
        fail(span, "the results of entries must be alike, unless all are scalar numbers or logicals")
    }

    pub fn return_statement(&mut self, chosen: Option<&ast::Expr>, span: Span) -> Fallible<StmtKind> {
        let leave = StmtKind::Goto(RETURN_LABEL);
        let Some(chosen) = chosen else { return Ok(leave) };
        let chosen = self.index(chosen)?;
        let variable = self.scopes[self.unit_of(self.scope)].names.get(ALTERNATE_RETURN);
        // With no `*` of that number, the return is an ordinary one.
        let choose = variable.map(|&variable| StmtKind::Assign(self.symbol_expr(variable, span), chosen).at(span));
        Ok(StmtKind::Block(Vec::new(), choose.into_iter().chain([leave.at(span)]).collect()))
    }

    pub fn with_alternate_returns(&mut self, call: StmtKind, labels: Vec<Label>, span: Span) -> Fallible<StmtKind> {
        let StmtKind::Call(call) = call else { return Ok(call) };
        if let Some(signature) = call.signature.as_ref().filter(|signature| signature.stars.len() != labels.len()) {
            return fail(span, format!("this procedure has {} alternate returns", signature.stars.len()));
        }
        if labels.is_empty() {
            return Ok(StmtKind::Call(call));
        }
        let tests = labels.into_iter().zip(1..).map(|(label, number)| (Operator::Eq, number, label)).collect();
        self.jump_by_value(Expr::scalar(ExprKind::Call(Box::new(call)), Type::INTEGER, span), tests)
    }
}
