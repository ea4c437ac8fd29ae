//! Program units and procedures.

use super::{Binding, Name, Stmt, TypeSpec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Program,
    Module,
    Subroutine,
    Function,
    BlockData,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Elemental,
    Impure,
    Module,
    NonRecursive,
    Pure,
    Recursive,
}

#[derive(Clone, Debug)]
pub enum Dummy {
    Named(Name),
    /// `*`.
    AlternateReturn,
}

#[derive(Clone, Debug)]
pub struct Heading {
    pub kind: UnitKind,
    pub name: Name,
    pub dummies: Vec<Dummy>,
    pub prefixes: Vec<Prefix>,
    pub result_type: Option<TypeSpec>,
    pub result: Option<Name>,
    pub binding: Option<Binding>,
}

impl Heading {
    pub fn new(kind: UnitKind, name: Name) -> Heading {
        let (dummies, prefixes) = (Vec::new(), Vec::new());
        Heading { kind, name, dummies, prefixes, result_type: None, result: None, binding: None }
    }

    /// The name of a function's result variable.
    pub fn result_name(&self) -> &Name {
        self.result.as_ref().unwrap_or(&self.name)
    }
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub heading: Heading,
    /// Declarations and executable statements, as written.
    pub body: Vec<Stmt>,
    pub contained: Vec<Unit>,
}

impl Unit {
    /// The heading of the procedure that this unit is, or is an entry of.
    pub fn first_heading(&self) -> &Heading {
        self.body.first().and_then(Stmt::as_entry).unwrap_or(&self.heading)
    }
}
