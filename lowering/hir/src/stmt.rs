//! Statements, functions and modules.

use crate::{ClauseKind, Construct, Expr, FunctionId, FunctionSymbols, Origin, Place, Routine, Site, SourceNest, Ty};
use fortile_source::Span;
use la_arena::{Arena, Idx};
use std::collections::BTreeSet;

pub type VarId = Idx<Var>;
pub type GlobalId = Idx<Global>;
pub type Label = u32;
pub type Block = Vec<Stmt>;

#[derive(Debug, Default)]
pub struct Module {
    pub globals: Arena<Global>,
    pub symbols: FunctionSymbols,
    /// Those that are defined here.
    pub functions: Vec<Function>,
    /// `declare target` directives, whose items are globals and functions.
    pub declarations: Vec<Construct>,
    /// The clauses of `requires` directives.
    pub requirements: Vec<(ClauseKind, Span)>,
    pub nests: Arena<SourceNest>,
    pub debugging: crate::debugging::Debugging,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Internal,
    Exported,
    Imported,
    Common,
    /// Several objects may define it alike, and the linker keeps one.
    Merged,
}

#[derive(Debug, Default)]
pub struct Global {
    pub name: String,
    pub linkage: Linkage,
    pub size: u64,
    pub alignment: u64,
    /// The first bytes; the rest are zero.
    pub image: Vec<u8>,
    pub is_constant: bool,
    pub is_threadprivate: bool,
    /// Whether each thread of the system has its own, with no help from OpenMP.
    pub is_thread_local: bool,
    /// The addresses that stand in the image, each with its offset there: of functions, and in globals.
    pub addresses: Vec<(u64, Expr)>,
    /// Where the linker is to gather it with its like, and keep it.
    pub section: Option<&'static str>,
    /// The first of the user's variables in it.
    pub variable: String,
    /// Whether only one procedure can name it, and that is not the main program.
    pub is_local: bool,
    /// Whether it describes a derived type, for which its address stands.
    pub is_type: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub id: FunctionId,
    pub is_exported: bool,
    pub is_kernel: bool,
    /// The size of a group with which a kernel must be able to run, whatever registers that leaves it.
    pub promised_threads: Option<i64>,
    /// Those whose memory no thread sets while a kernel runs.
    pub unchanging: BTreeSet<Origin>,
    /// Whether its real operations must stay as written, since it uses the floating-point flags or modes.
    pub is_strict: bool,
    /// Whether accesses of different origins may overlap if they belong to different calls from this module.
    pub is_given_overlaps: bool,
    /// Whether its last parameter comes in the register that trampolines set.
    pub has_static_chain: bool,
    pub vars: Arena<Var>,
    pub parameters: Vec<VarId>,
    pub result: Option<VarId>,
    pub body: Block,
    /// The calls whose place the callee's code has taken.
    pub inlined: Vec<(Site, FunctionId)>,
    /// No label in the body is this large.
    pub next_label: Label,
    pub span: Span,
}

/// A slot on the stack. No pointer to it outlives the statement that takes its address, unless it is a buffer.
#[derive(Clone, Debug)]
pub struct Var {
    pub name: String,
    pub ty: Ty,
    /// The size of a buffer, which is used only through its address.
    pub buffer: Option<u64>,
    /// Made by the compiler, and not the user's.
    pub is_temporary: bool,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub site: Site,
}

/// Runs from `lower` through `upper`. The three are evaluated once, in 64 bits.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub index: Place,
    pub lower: Expr,
    pub upper: Expr,
    pub step: Expr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Unroll {
    #[default]
    AsLlvmChooses,
    Never,
    /// The loop is short or seldom runs, and so is not vectorised either.
    NorVectorise,
    Fully,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    Routine(Routine),
    Function(FunctionId),
    /// Whatever function is at this address.
    Pointer(Expr),
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Assign(Place, Expr),
    Call {
        result: Option<Place>,
        callee: Callee,
        args: Vec<Expr>,
    },
    /// On a vector of booleans, it holds one store of a vector, which is made in the lanes that are true.
    If(Expr, Block, Block),
    /// Leaves the index at the first value that it does not run.
    Do(Box<Header>, Unroll, Block),
    Repeat(Block),
    Label(Label),
    Goto(Label),
    Omp(Box<Construct>),
    /// The collapsed loops that a loop construct shares out.
    Nest(Vec<Header>, Block),
}

impl Module {
    pub fn link_name(&self, id: FunctionId) -> &str {
        self.symbols[id].link_name()
    }

    /// Nothing if another object defines it.
    pub fn function(&self, id: FunctionId) -> Option<&Function> {
        self.functions.iter().find(|function| function.id == id)
    }
}

impl From<Routine> for Callee {
    fn from(routine: Routine) -> Callee {
        Callee::Routine(routine)
    }
}

impl From<FunctionId> for Callee {
    fn from(id: FunctionId) -> Callee {
        Callee::Function(id)
    }
}

impl Global {
    /// Of 64-bit integers and addresses.
    pub fn of_words(name: String, words: Vec<Expr>) -> Global {
        let image: Vec<u8> = words.iter().flat_map(|word| word.as_int().unwrap_or(0).to_le_bytes()).collect();
        let addresses = (0..).step_by(8).zip(words).filter(|(_, word)| word.as_int().is_none()).collect();
        Global { name, size: image.len() as u64, alignment: 8, image, addresses, ..Global::default() }
    }

    pub fn constant(name: String, image: Vec<u8>) -> Global {
        Global {
            name,
            size: image.len() as u64,
            alignment: if image.len() >= 16 { 16 } else { 8 },
            image,
            is_constant: true,
            ..Global::default()
        }
    }
}

impl StmtKind {
    pub fn at(self, site: Site) -> Stmt {
        Stmt { kind: self, site }
    }
}

impl Function {
    /// For code that belongs to no statement.
    pub fn site(&self) -> Site {
        Site::outside_nests(self.span)
    }

    pub fn temporary(&mut self, name: &str, ty: Ty) -> Place {
        Place::Var(self.vars.alloc(Var { name: name.into(), ty, buffer: None, is_temporary: true }), ty)
    }

    /// Adds one at the end, and returns its value.
    pub fn parameter(&mut self, name: &str, ty: Ty) -> Expr {
        let place = self.temporary(name, ty);
        self.parameters.extend(place.as_var());
        place.load()
    }

    pub fn new_label(&mut self) -> Label {
        self.next_label += 1;
        self.next_label - 1
    }
}
