//! The effects of each kind of statement.

use super::{Actions, Conduct, Effect, Lister, Object};
use crate::characteristics::Intent;
use crate::{Allocate, Attrs, Class, Expr, ExprKind, Format, Io, IoVerb, Status, Stmt, StmtKind, SymbolId};
use fortile_source::Span;

impl<'a> Lister<'a, '_> {
    pub(super) fn statement(&mut self, statement: &'a Stmt) {
        match &statement.kind {
            StmtKind::Assign(target, value) => {
                self.value(value);
                let is_allocatable = target.whole().is_some_and(|id| self.program.symbols[id].has(Attrs::ALLOCATABLE));
                self.act_on(target, if is_allocatable { Actions::WRITE | Actions::REFIT } else { Actions::WRITE });
                if self.program.assignment_may_call(target.ty) {
                    self.does(Conduct::UNKNOWN_CALL);
                }
            }
            StmtKind::PointerAssign(pointer, bounds, target) => {
                self.values(bounds.iter().flat_map(|(lower, upper)| [lower].into_iter().chain(upper)));
                self.act_on(target, Actions::EXPOSE | Actions::INQUIRE);
                self.act_on(pointer, Actions::RESEAT);
            }
            StmtKind::Call(call) => self.call(call),
            StmtKind::Intrinsic(intrinsic, args) => self.intrinsic(*intrinsic, args),
            StmtKind::If(branches) | StmtKind::Where(branches) => {
                let mut conditions = branches.iter().filter_map(|branch| branch.0.as_ref());
                self.values(conditions.next());
                self.perhaps(|this| this.values(conditions));
            }
            StmtKind::Select(selector, _) => self.value(selector),
            StmtKind::Forall(loops, mask, _) => {
                for control in loops {
                    self.found.push(Effect::Declares(control.variable));
                    self.loop_control(control);
                }
                self.perhaps(|this| this.values(mask));
            }
            StmtKind::Do(control, _) => self.loop_control(control),
            StmtKind::Associate(names, _) => names.iter().for_each(|(name, selector)| self.associate(*name, selector)),
            StmtKind::Block(locals, _) => self.declare(locals),
            StmtKind::Repeat(_) | StmtKind::Label(_) | StmtKind::Goto(_) => {}
            StmtKind::Stop { is_error, code, quiet } => {
                self.values(code.iter().chain(quiet));
                self.does(if *is_error { Conduct::ERROR_STOP } else { Conduct::STOP });
            }
            StmtKind::Allocate(allocate) => self.allocate(allocate),
            StmtKind::Deallocate(objects, status) => {
                // What is freed loses its value, under any name.
                objects.iter().for_each(|object| self.act_on(object, Actions::RESEAT | Actions::WRITE));
                objects.iter().for_each(|object| self.may_finalise(object.ty));
                self.status(status);
            }
            StmtKind::Io(io) => self.io(io, statement.span),
            StmtKind::Omp(construct) => self.directive(construct),
        }
    }

    /// The effects of a statement that is part of another, with those of its blocks.
    pub(super) fn embedded(&mut self, statement: &'a Stmt) {
        self.statement(statement);
        for inner in statement.blocks().into_iter().flatten() {
            self.perhaps(|this| this.embedded(inner));
        }
    }

    pub(super) fn declare(&mut self, variables: &[SymbolId]) {
        self.found.extend(variables.iter().copied().map(Effect::Declares));
        let program = self.program;
        for symbol in variables.iter().map(|&id| &program.symbols[id]) {
            self.values(symbol.specification());
            if !symbol.has(Attrs::POINTER) && (!symbol.has(Attrs::DUMMY) || symbol.intent() == Intent::Out) {
                self.may_finalise(symbol.data_type());
            }
            self.values(symbol.allocator.as_deref().into_iter().flatten());
        }
    }

    fn associate(&mut self, name: SymbolId, selector: &'a Expr) {
        if self.program.symbols[name].has(Attrs::READ_ONLY) {
            self.value(selector);
            self.found.push(Effect::Declares(name));
        } else {
            if self.locate(selector) {
                self.note(self.use_of(Object::Designator(selector), Actions::INQUIRE));
            }
            self.found.push(Effect::Aliases(name, selector));
        }
    }

    fn allocate(&mut self, allocate: &'a Allocate) {
        let Allocate { objects, ty: _, length, model, copies_model, allocators, status } = allocate;
        self.values(length.iter().chain(allocators.iter().flatten().flatten()));
        if let Some(model) = model {
            self.act_on(model, if *copies_model { Actions::READ } else { Actions::INQUIRE });
        }
        for (object, bounds) in objects {
            self.values(bounds.iter().flat_map(|(lower, upper)| [lower, upper]));
            self.act_on(object, Actions::RESEAT);
        }
        self.status(status);
    }

    fn status(&mut self, Status { code, message }: &'a Status) {
        self.perhaps(|this| code.iter().chain(message).for_each(|result| this.act_on(result, Actions::WRITE)));
    }

    fn io(&mut self, io: &'a Io, span: Span) {
        let Io { verb, unit, format, specifiers, jumps, items, defined: _ } = io;
        let is_internal = unit.as_ref().is_some_and(|unit| unit.ty.is_character());
        let on_items = match verb {
            IoVerb::Read => Actions::WRITE,
            IoVerb::Inquire => Actions::INQUIRE,
            IoVerb::Write
            | IoVerb::Open
            | IoVerb::Close
            | IoVerb::Rewind
            | IoVerb::Backspace
            | IoVerb::Endfile
            | IoVerb::Wait
            | IoVerb::Flush => Actions::READ,
        };
        // An error that the program survives may end the statement at any point. A list may leave its items as they are.
        let is_listed = *verb == IoVerb::Read && matches!(format, Format::List);
        let was_certain = self.is_certain;
        self.is_certain &= jumps.is_empty() && io.specifier("iostat").is_none() && !is_listed;
        match unit {
            Some(records) if is_internal && *verb == IoVerb::Write && records.rank > 0 => {
                self.perhaps(|this| this.act_on(records, Actions::WRITE))
            }
            Some(record) if is_internal && *verb == IoVerb::Write => self.act_on(record, Actions::WRITE),
            _ => self.values(unit),
        }
        self.perhaps(|this| {
            match format {
                Format::Unformatted | Format::List => {}
                Format::Text(text) => this.value(text),
                Format::Namelist(group) => {
                    if let Class::Namelist(members) = &this.program.symbols[*group].class {
                        members.iter().for_each(|member| this.act_on_implied(member.variable, span, on_items));
                    }
                }
            }
            for (specifier, value) in specifiers {
                this.act_on(value, if io.sets(specifier) { Actions::WRITE } else { Actions::READ });
            }
        });
        items.iter().for_each(|item| self.io_item(item, on_items));
        self.is_certain = was_certain;
        if self.program.has_defined_items(io) {
            self.does(Conduct::UNKNOWN_CALL);
        }
        self.does(if is_internal { Conduct::INTERNAL_IO } else { Conduct::IO });
    }

    /// The index of a loop in a list of items is the program's own variable.
    fn io_item(&mut self, item: &'a Expr, actions: Actions) {
        if let ExprKind::ImpliedDo(items, control) = &item.kind {
            self.loop_control(control);
            self.perhaps(|this| items.iter().for_each(|inner| this.io_item(inner, actions)));
        } else {
            self.act_on(item, actions);
        }
    }
}
