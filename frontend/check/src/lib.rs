//! The constraints of the standard, checked on the typed program, which is never changed. Each topic has a file.

mod allocation;
mod calls;
mod definability;
mod io;
mod jumps;
mod masked;
mod openmp;
mod place;
mod pointers;
mod select;
mod shapes;

use crate::place::Place;
use fortile_source::Diagnostic;
use fortile_tree::omp::Reducer;
use fortile_tree::{Expr, ExprKind, Procedure, Program, Stmt, StmtKind};

/// The errors and warnings about a program that was typed without error, in the order of the source.
pub fn check(program: &Program) -> Vec<Diagnostic> {
    let mut checker = Checker { program, diagnostics: Vec::new() };
    for symbol in program.symbols.values() {
        symbol.specification().into_iter().for_each(|expr| checker.expression(expr));
    }
    program.procedures.iter().for_each(|procedure| checker.procedure(procedure));
    let mut diagnostics = checker.diagnostics;
    diagnostics.sort_by(|a, b| (a.span.start, &a.message).cmp(&(b.span.start, &b.message)));
    // Typing copies some things, such as a clause to each leaf of a compound directive.
    diagnostics.dedup();
    diagnostics
}

/// Hands each part of the program to the topics that have a rule about it.
struct Checker<'a> {
    program: &'a Program,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    fn procedure(&mut self, procedure: &'a Procedure) {
        self.block(&mut Place::start_of(self.program, procedure), &procedure.body);
        jumps::check(&procedure.body, &mut self.diagnostics);
        openmp::check_block(self.program, &procedure.body, &mut Vec::new(), &mut self.diagnostics);
        procedure.internal.iter().for_each(|internal| self.procedure(internal));
    }

    fn block(&mut self, place: &mut Place<'a>, block: &'a [Stmt]) {
        for statement in block {
            self.statement(place, statement);
            place.enclosing.push(statement);
            statement.blocks().into_iter().for_each(|inner| self.block(place, inner));
            place.enclosing.pop();
        }
    }

    fn statement(&mut self, place: &mut Place<'a>, statement: &'a Stmt) {
        let program = self.program;
        statement.expressions().into_iter().for_each(|expr| self.expression(expr));
        let outcome = match &statement.kind {
            StmtKind::Assign(target, value) => shapes::check_conformance(program, target, value),
            StmtKind::PointerAssign(pointer, bounds, target) => {
                pointers::check_assignment(program, pointer, bounds, target)
            }
            StmtKind::Call(call) => calls::check(program, call, statement.span),
            StmtKind::Where(branches) => masked::check_where(program, branches),
            StmtKind::Forall(.., body) => masked::check_forall(body),
            StmtKind::Allocate(allocate) => allocation::check_allocate(program, allocate),
            StmtKind::Deallocate(objects, status) => allocation::check_deallocate(program, objects, status),
            StmtKind::Io(io) => io::check(program, io, statement.span),
            StmtKind::Select(selector, cases) => {
                select::check(selector, cases, statement.span, &mut self.diagnostics);
                Ok(())
            }
            StmtKind::Omp(construct) => {
                construct
                    .clauses
                    .iter()
                    .flat_map(|clause| &clause.reducers)
                    .for_each(|reducer| self.reducer(place, reducer));
                Ok(())
            }
            StmtKind::Intrinsic(..)
            | StmtKind::If(_)
            | StmtKind::Do(..)
            | StmtKind::Repeat(_)
            | StmtKind::Associate(..)
            | StmtKind::Block(..)
            | StmtKind::Label(_)
            | StmtKind::Goto(_)
            | StmtKind::Stop { .. } => Ok(()),
        };
        self.diagnostics.extend(outcome.and_then(|()| definability::check(place, statement)).err());
    }

    fn reducer(&mut self, place: &mut Place<'a>, reducer: &'a Reducer) {
        if let Reducer::Declared(declared) = reducer {
            declared.initialiser.iter().chain([&declared.combiner]).for_each(|step| self.statement(place, step));
        }
    }

    fn expression(&mut self, expr: &Expr) {
        expr.walk(&mut |part| {
            let outcome = match &part.kind {
                ExprKind::Call(call) => calls::check(self.program, call, part.span),
                ExprKind::Structure(values) => pointers::check_components(self.program, part.ty, values),
                _ => Ok(()),
            };
            self.diagnostics.extend(outcome.err());
        });
    }
}
