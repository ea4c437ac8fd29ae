//! What statements and expressions read, write and do. This is the only such analysis of the typed tree.
//!
//! [`Effects`] lists the effects of one statement or expression, and a [`Footprint`] adds up those of a block. Both
//! stop at a call: they say what it does to its arguments, and name it, so that its summary can give the rest.

mod calls;
mod directives;
mod expressions;
mod footprint;
mod statements;

pub use calls::{Callees, Interfaces};
pub use footprint::{Footprint, Usage};

use crate::{Attrs, Call, Expr, Program, Stmt, SymbolId, Type};
use fortile_source::Span;

bitflags::bitflags! {
    /// What is done to a variable. With none of these it is only named.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Actions: u8 {
        const READ = 1;
        const WRITE = 1 << 1;
        /// Its bounds, length, presence, allocation or association are looked at.
        const INQUIRE = 1 << 2;
        /// It is allocated, deallocated or pointed elsewhere.
        const RESEAT = 1 << 3;
        /// An assignment gives it a new allocation if the old one does not fit.
        const REFIT = 1 << 4;
        /// Its allocation or association, and not only its data, goes to a callee or to a private copy.
        const HAND_ON = 1 << 5;
        /// Its address is taken.
        const EXPOSE = 1 << 6;
    }
}

impl Actions {
    pub const UPDATE: Actions = Actions::READ.union(Actions::WRITE);
    /// Any of these may leave the variable with another value.
    pub const CHANGES: Actions = Actions::WRITE.union(Actions::RESEAT).union(Actions::REFIT);
}

bitflags::bitflags! {
    /// What code does besides using variables.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Conduct: u16 {
        const IO = 1;
        /// Reads or writes a character variable as a file.
        const INTERNAL_IO = 1 << 1;
        /// Uses a clock, the random numbers, or the like.
        const ENVIRONMENT = 1 << 2;
        const STOP = 1 << 3;
        const ERROR_STOP = 1 << 4;
        /// Waits for other threads, excludes them, or orders memory for them.
        const SYNCHRONISATION = 1 << 5;
        /// Starts threads or tasks.
        const CONCURRENCY = 1 << 6;
        const OFFLOAD = 1 << 7;
        /// Depends on which thread, team or device runs it.
        const THREAD_QUERY = 1 << 8;
        const THREADPRIVATE = 1 << 9;
        const VOLATILE = 1 << 10;
        /// Calls a procedure whose body is out of sight, or one that no statement names, such as a final subroutine.
        const UNKNOWN_CALL = 1 << 11;
    }
}

/// What a use is of.
#[derive(Clone, Copy, Debug)]
pub enum Object<'a> {
    /// A designator, or a reference to a function that returns a pointer.
    Designator(&'a Expr),
    /// A variable that no expression names, such as a loop's index or a member of a namelist.
    Implied(SymbolId, Span),
}

#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    pub object: Object<'a>,
    pub actions: Actions,
    /// Whether the reads and writes are sure to happen when the statement runs.
    pub is_certain: bool,
    /// Whether an element stands for the rest of its array too, as an actual argument can.
    pub starts_sequence: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Effect<'a> {
    /// Of a variable, a named constant or a procedure.
    Uses(Use<'a>),
    /// Introduces a variable that has storage of its own.
    Declares(SymbolId),
    /// Introduces another name for a variable, or for a part of one.
    Aliases(SymbolId, &'a Expr),
    Calls(&'a Call),
    Does(Conduct),
}

impl<'a> Use<'a> {
    pub fn designator(&self) -> Option<&'a Expr> {
        match self.object {
            Object::Designator(designator) => Some(designator),
            Object::Implied(..) => None,
        }
    }

    /// Nothing for data that is reached from a function's result.
    pub fn symbol(&self) -> Option<SymbolId> {
        match self.object {
            Object::Designator(designator) => designator.root(),
            Object::Implied(symbol, _) => Some(symbol),
        }
    }

    pub fn span(&self) -> Span {
        match self.object {
            Object::Designator(designator) => designator.span,
            Object::Implied(_, span) => span,
        }
    }

    pub fn may_change(&self) -> bool {
        self.actions.intersects(Actions::CHANGES)
    }

    /// Those of the actions that fall on the target of a pointer.
    pub fn through_pointers(&self, program: &Program) -> Actions {
        let is_pointer = |id: SymbolId| program.symbols[id].has(Attrs::POINTER);
        let holder = self.designator().and_then(Expr::parent);
        let Some(symbol) = self.symbol() else { return self.actions };
        if holder.is_some_and(|holder| holder.path().any(is_pointer)) {
            return self.actions;
        }
        let last = self.designator().and_then(Expr::whole).unwrap_or(symbol);
        if is_pointer(last) && !program.symbols[last].is_procedure() {
            self.actions & Actions::UPDATE
        } else {
            Actions::empty()
        }
    }
}

/// Lists effects, in the order in which they take place.
#[derive(Clone, Copy)]
pub struct Effects<'a, 'c> {
    pub program: &'a Program,
    pub callees: &'c dyn Callees,
}

impl<'a> Effects<'a, 'static> {
    /// Knows no more of a callee than its interface says.
    pub fn by_interfaces(program: &'a Program) -> Self {
        Effects { program, callees: &Interfaces }
    }
}

impl<'a, 'c> Effects<'a, 'c> {
    /// Those of the statement itself, and not those of its blocks.
    pub fn of_statement(self, statement: &'a Stmt) -> Vec<Effect<'a>> {
        self.list(|lister| lister.statement(statement))
    }

    pub fn of_expression(self, value: &'a Expr) -> Vec<Effect<'a>> {
        self.list(|lister| lister.value(value))
    }

    /// The uses among the effects of the statement itself.
    pub fn uses(self, statement: &'a Stmt) -> impl Iterator<Item = Use<'a>> + use<'a> {
        self.of_statement(statement).into_iter().filter_map(|effect| match effect {
            Effect::Uses(used) => Some(used),
            Effect::Declares(_) | Effect::Aliases(..) | Effect::Calls(_) | Effect::Does(_) => None,
        })
    }

    fn list(self, work: impl FnOnce(&mut Lister<'a, 'c>)) -> Vec<Effect<'a>> {
        let mut lister = Lister { program: self.program, callees: self.callees, found: Vec::new(), is_certain: true };
        work(&mut lister);
        lister.found
    }
}

struct Lister<'a, 'c> {
    program: &'a Program,
    callees: &'c dyn Callees,
    found: Vec<Effect<'a>>,
    /// Whether what is being listed is sure to be evaluated.
    is_certain: bool,
}

impl Lister<'_, '_> {
    /// Lists what may or may not take place.
    fn perhaps(&mut self, work: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_certain, false);
        work(self);
        self.is_certain = outer;
    }

    fn may_finalise(&mut self, ty: Type) {
        if self.program.may_be_finalised(ty) {
            self.does(Conduct::UNKNOWN_CALL);
        }
    }

    fn does(&mut self, conduct: Conduct) {
        if !conduct.is_empty() {
            self.found.push(Effect::Does(conduct));
        }
    }
}
