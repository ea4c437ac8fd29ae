//! What a debugger is told of the user's variables. Calls of `Routine::Describe` say where each is.

use crate::GlobalId;
use fortile_source::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Integer,
    Real,
    Complex,
    Logical,
}

/// Each refers to others by their places in `Debugging::types`.
#[derive(Clone, Debug, PartialEq)]
pub enum DataType {
    Basic {
        name: String,
        encoding: Encoding,
        bytes: u64,
    },
    /// With no length, it is reached through a descriptor.
    Text {
        bytes: Option<u64>,
    },
    /// With the lower bound and the extent of each dimension.
    Array {
        element: usize,
        bounds: Vec<(i64, i64)>,
    },
    /// Through a descriptor.
    Described {
        element: usize,
        rank: usize,
        is_allocatable: bool,
    },
    /// Each member has its name, its offset and its type.
    Record {
        name: String,
        bytes: u64,
        members: Vec<(String, u64, usize)>,
    },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub ty: usize,
    /// Among the dummy arguments of its procedure, from one.
    pub position: Option<u32>,
}

/// A variable of a module, which is in sight from everywhere.
#[derive(Clone, Debug)]
pub struct ModuleVariable {
    pub variable: usize,
    pub module: String,
    pub global: GlobalId,
    pub offset: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Debugging {
    pub types: Vec<DataType>,
    pub variables: Vec<Variable>,
    pub of_modules: Vec<ModuleVariable>,
}
