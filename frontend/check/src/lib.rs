//! The constraints of the standard, checked on the typed program, which is never changed. Each topic has a file.

mod allocation;
mod calls;
mod components;
mod definability;
mod designators;
mod externals;
mod formats;
mod generics;
mod interfaces;
mod interoperability;
mod intrinsics;
mod io;
mod jumps;
mod masked;
mod objects;
mod openmp;
mod place;
mod pointers;
mod procedures;
mod purity;
mod select;
mod shapes;
mod specifications;
mod specifiers;
mod storage;

use crate::externals::Definitions;
use crate::place::Place;
use fortile_source::{Diagnostic, Fallible, Span};
use fortile_tree::characteristics::Returns;
use fortile_tree::omp::Reducer;
use fortile_tree::{Attrs, Call, Class, Expr, ExprKind, Procedure, Program, Stmt, StmtKind, SymbolId};

/// The errors and warnings about a program that was typed without error, in the order of the source.
pub fn check(program: &Program) -> Vec<Diagnostic> {
    let mut checker = Checker { program, definitions: Definitions::of(program), diagnostics: Vec::new() };
    program.symbols.iter().for_each(|(id, _)| checker.symbol(id));
    for (id, _) in program.types.iter().filter(|(_, ty)| ty.is_own) {
        objects::check(program, id, &mut checker.diagnostics);
    }
    for &(definition, interface) in &program.separate {
        checker.report(procedures::check_separate(program, definition, interface));
    }
    program.formats.iter().for_each(|format| checker.report(formats::check(format)));
    program.procedures.iter().for_each(|procedure| checker.procedure(procedure, None));
    let mut diagnostics = checker.diagnostics;
    interoperability::check_labels(program, &mut diagnostics);
    storage::check_initial_values(program, &mut diagnostics);
    diagnostics.sort_by(|a, b| (a.span.start, &a.message).cmp(&(b.span.start, &b.message)));
    // Typing copies some things, such as a clause to each leaf of a compound directive.
    diagnostics.dedup();
    diagnostics
}

/// Hands each part of the program to the topics that have a rule about it.
struct Checker<'a> {
    program: &'a Program,
    definitions: Definitions<'a>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    fn report(&mut self, outcome: Fallible) {
        self.diagnostics.extend(outcome.err());
    }

    fn symbol(&mut self, id: SymbolId) {
        let (program, symbol) = (self.program, &self.program.symbols[id]);
        if symbol.is_procedure() {
            self.report(self.definitions.check_interface(id));
        }
        if symbol.has(Attrs::IMPORTED) {
            return;
        }
        symbol.specification().into_iter().for_each(|expr| self.expression(expr));
        self.report(interoperability::check(program, symbol));
        match &symbol.class {
            Class::Variable => self.report(storage::check(program, symbol)),
            Class::Generic(specifics) => generics::check(program, symbol, specifics, &mut self.diagnostics),
            Class::Namelist(members) => self.report(io::check_namelist(program, symbol, members)),
            Class::Procedure(_) if symbol.has(Attrs::BINDING) => {}
            Class::Procedure(_) => {
                self.report(procedures::check_indirect(program, id).and_then(|()| pointers::check_initial(program, id)))
            }
            Class::Constant(_) | Class::StatementFunction(..) | Class::Type(_) => {}
        }
        if let Some(signature) = &symbol.signature {
            procedures::check_signature(program, symbol, signature, &mut self.diagnostics);
            purity::check_signature(program, signature, &mut self.diagnostics);
        }
    }

    fn procedure(&mut self, procedure: &'a Procedure, host: Option<&'a Procedure>) {
        self.report(procedures::check_definition(self.program, procedure.symbol));
        specifications::check(self.program, procedure, &mut self.diagnostics);
        purity::check_definition(self.program, procedure, &mut self.diagnostics);
        self.block(&mut Place::start_of(self.program, procedure, host), &procedure.body);
        jumps::check(self.program, &procedure.body, &mut self.diagnostics);

        procedure.internal.iter().for_each(|internal| self.procedure(internal, Some(procedure)));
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
            StmtKind::Assign(target, value) => {
                if matches!(&value.kind, ExprKind::Convert(given) if given.ty.is_truth_as_number(target.ty)) {
                    self.diagnostics.push(
                        Diagnostic::warning(value.span, "this converts between integer and logical")
                            .with_help("zero is false, and true is one; other compilers may differ"),
                    );
                }
                shapes::check_conformance(program, target, value)
            }
            StmtKind::PointerAssign(pointer, bounds, target) => {
                pointers::check_assignment(program, pointer, bounds, target)
            }
            StmtKind::Call(call) => self.call(call, Returns::Nothing, statement.span),
            StmtKind::Where(branches) => masked::check_where(program, branches),
            StmtKind::Forall(loops, _, body) => masked::check_forall(loops, body),
            StmtKind::Associate(names, body) => masked::check_concurrent_bounds(program, names, body),
            StmtKind::Intrinsic(intrinsic, args) => intrinsics::check(program, *intrinsic, args, statement.span),
            StmtKind::Allocate(allocate) => allocation::check_allocate(program, allocate),
            StmtKind::Deallocate(objects, status) => allocation::check_deallocate(program, objects, status),
            StmtKind::Io(io) => io::check(place, io, statement.span),
            StmtKind::Select(selector, cases) => {
                select::check(selector, cases, statement.span, &mut self.diagnostics);
                Ok(())
            }
            StmtKind::Omp(construct) => {
                openmp::check(place, construct, &mut self.diagnostics);
                construct
                    .clauses
                    .iter()
                    .flat_map(|clause| &clause.reducers)
                    .for_each(|reducer| self.reducer(place, reducer));
                Ok(())
            }
            StmtKind::If(_)
            | StmtKind::Do(..)
            | StmtKind::Repeat(_)
            | StmtKind::Block(..)
            | StmtKind::Label(_)
            | StmtKind::Goto(_)
            | StmtKind::Stop { .. } => Ok(()),
        };
        self.report(outcome);
        self.report(definability::check(place, statement).and_then(|()| purity::check_statement(place, statement)));
    }

    fn reducer(&mut self, place: &mut Place<'a>, reducer: &'a Reducer) {
        if let Reducer::Declared(declared) = reducer {
            declared.initialiser.iter().chain([&declared.combiner]).for_each(|step| self.statement(place, step));
        }
    }

    fn expression(&mut self, expr: &Expr) {
        expr.walk(&mut |part| {
            let outcome = match &part.kind {
                ExprKind::Call(call) => self.call(call, Returns::Value { ty: part.ty, rank: part.rank }, part.span),
                ExprKind::Structure(values) => pointers::check_components(self.program, part.ty, values),
                ExprKind::Intrinsic(intrinsic, args) => intrinsics::check(self.program, *intrinsic, args, part.span),
                _ => designators::check(self.program, part),
            };
            self.report(outcome);
        });
        self.report(shapes::check_expression(self.program, expr));
    }

    fn call(&self, call: &Call, expected: Returns, span: Span) -> Fallible {
        calls::check_any(self.program, call, expected)?;
        let Some(signature) = &call.signature else { return self.definitions.check_call(call, expected, span) };
        if signature.attrs.contains(Attrs::ELEMENTAL) {
            shapes::check_arrays(self.program, call.args.iter().flatten())?;
        }
        calls::check(self.program, call, span)
    }
}
