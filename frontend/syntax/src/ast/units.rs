//! Program units and procedures.

use super::{Binding, Name, Stmt, TypeSpec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Program,
    Module,
    Submodule,
    Subroutine,
    Function,
    /// `module procedure`, whose interface says all that a heading would.
    SeparateBody,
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

/// What a submodule extends.
#[derive(Clone, Debug)]
pub struct Ancestry {
    pub module: Name,
    /// Another submodule of that module.
    pub parent: Option<Name>,
}

impl Ancestry {
    /// The name of the file of this submodule of the module, without its extension.
    pub fn key_of(&self, submodule: &str) -> String {
        format!("{}-{submodule}", self.module.text)
    }

    /// The same for what is extended.
    pub fn parent_key(&self) -> Name {
        let Some(parent) = &self.parent else { return self.module.clone() };
        Name { text: self.key_of(&parent.text), span: parent.span }
    }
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
    pub ancestry: Option<Ancestry>,
}

impl Heading {
    pub fn new(kind: UnitKind, name: Name) -> Heading {
        let (dummies, prefixes) = (Vec::new(), Vec::new());
        Heading { kind, name, dummies, prefixes, result_type: None, result: None, binding: None, ancestry: None }
    }

    /// What a module or a submodule is known by, among all of them.
    pub fn module_key(&self) -> Option<String> {
        match &self.ancestry {
            Some(ancestry) => Some(ancestry.key_of(&self.name.text)),
            None => (self.kind == UnitKind::Module).then(|| self.name.text.clone()),
        }
    }

    /// Whether it declares or defines a separate module procedure.
    pub fn is_separate(&self) -> bool {
        self.kind == UnitKind::SeparateBody || self.prefixes.contains(&Prefix::Module)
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
