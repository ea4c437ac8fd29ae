//! Statements, functions and modules.

use crate::{ClauseKind, Expr, FunctionId, FunctionSymbols, Leaf, Op, Place, Routine, Ty};
use fortile_abi::Map;
use fortile_source::Span;
use la_arena::{Arena, Idx};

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
    /// `declare target` directives, whose values are globals and functions.
    pub declarations: Vec<Construct>,
    /// The clauses of `requires` directives.
    pub requirements: Vec<(ClauseKind, Span)>,
    /// For each nest that can be captured, code that saves its inputs and code that saves its outputs. Neither is part
    /// of a function yet, so that the optimiser does not see it.
    pub captures: Vec<(Span, [Block; 2])>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Internal,
    Exported,
    Imported,
    Common,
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
    /// Takes the place of the image: 64-bit integers, and the addresses of globals and functions.
    pub words: Vec<Expr>,
    /// Where the linker is to gather it with its like, and keep it.
    pub section: Option<&'static str>,
    /// The first of the user's variables in it.
    pub variable: String,
    /// Whether only one procedure can name it, and that is not the main program.
    pub is_local: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub id: FunctionId,
    pub is_exported: bool,
    pub is_kernel: bool,
    /// Whether its real operations must stay as written, since it uses the floating-point flags or modes.
    pub is_strict: bool,
    pub vars: Arena<Var>,
    pub parameters: Vec<VarId>,
    pub result: Option<VarId>,
    pub body: Block,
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
    pub span: Span,
}

/// Runs from `lower` through `upper`. The three are evaluated once, in 64 bits.
#[derive(Clone, Debug)]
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

#[derive(Clone, Debug)]
pub struct Construct {
    pub leaf: Leaf,
    pub clauses: Vec<Clause>,
    /// Of a `critical` construct; of the record of a `target` region; or `EVEN_SHARES`.
    pub name: Option<String>,
    pub atomic: Option<Atomic>,
    /// The variables of which each thread or task that runs the body has its own.
    pub locals: Vec<VarId>,
    /// For a loop construct, one `Nest`, or the next construct that shares it.
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Atomic {
    pub target: Place,
    pub old: Place,
    /// In terms of `old`.
    pub new_value: Option<Expr>,
    /// Whether `old` is used afterwards.
    pub captures: bool,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub words: Vec<String>,
    pub values: Vec<Expr>,
    pub items: Vec<Item>,
    /// What `copyin` does at the start of the region.
    pub code: Block,
    pub span: Span,
}

/// A variable in a clause.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    pub address: Expr,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub enum Role {
    Named,
    /// The address is that of the whole variable.
    Mapped(Box<Layout>),
    /// With the buffer whose address, inside, is the corresponding one on the device.
    Argument(Place),
    /// With the variable that stands for it inside.
    Private(Place),
    /// With the private variable, the operator and its identity.
    Reduced(Place, Op, Expr),
    /// With the function that copies it from its second argument to its first.
    Broadcast(FunctionId),
}

/// Where mapped data lies.
#[derive(Clone, Debug)]
pub struct Layout {
    /// From the address of the variable to the first element.
    pub offset: Expr,
    pub element_bytes: Expr,
    /// The number of elements and the bytes from each to the next.
    pub dimensions: Vec<[Expr; 2]>,
    /// The function that lists the parts of each element.
    pub mapper: Option<FunctionId>,
}

/// What a word of a map means to the runtime, as OpenMP, lowering or the `omp` dialect spells it.
pub fn map_flags(word: &str) -> Map {
    match word {
        "tofrom" => Map::TO | Map::FROM,
        "del" => Map::DELETE,
        "ref_ptr" => Map::DESCRIPTOR,
        "ref_ptee" => Map::LIST,
        "return_param" => Map::ADDRESS,
        _ => Map::from_name(&word.to_uppercase()).unwrap_or_default(),
    }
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
    pub fn of_words(name: String, words: Vec<Expr>) -> Global {
        Global { name, size: 8 * words.len() as u64, alignment: 8, words, ..Global::default() }
    }

    pub fn constant(name: String, image: Vec<u8>) -> Global {
        Global { name, size: image.len() as u64, alignment: 8, image, is_constant: true, ..Global::default() }
    }
}

impl StmtKind {
    pub fn at(self, span: Span) -> Stmt {
        Stmt { kind: self, span }
    }
}

impl Function {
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

impl Clause {
    pub fn new(kind: ClauseKind, span: Span) -> Clause {
        Clause { kind, words: Vec::new(), values: Vec::new(), items: Vec::new(), code: Vec::new(), span }
    }

    pub fn says(&self, word: &str) -> bool {
        self.words.iter().any(|known| known == word)
    }

    pub fn has_map_type(&self) -> bool {
        ["to", "from", "tofrom", "alloc", "release", "delete", "attach"].iter().any(|word| self.says(word))
    }
}

impl Item {
    pub fn private_copy(&self) -> Option<VarId> {
        match &self.role {
            Role::Private(copy) | Role::Argument(copy) | Role::Reduced(copy, ..) => copy.as_var(),
            _ => None,
        }
    }
}

impl Construct {
    pub fn new(leaf: Leaf, clauses: Vec<Clause>, body: Block) -> Construct {
        Construct { leaf, clauses, name: None, atomic: None, locals: Vec::new(), body }
    }

    pub fn at(self, span: Span) -> Stmt {
        StmtKind::Omp(Box::new(self)).at(span)
    }

    pub fn clause(&self, kind: ClauseKind) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.kind == kind)
    }

    /// Whether the body becomes a function of its own.
    pub fn is_outlined(&self) -> bool {
        matches!(self.leaf, Leaf::Parallel | Leaf::Teams | Leaf::Task | Leaf::Target)
    }

    pub fn private_copies(&self) -> impl Iterator<Item = VarId> {
        self.clauses.iter().flat_map(|clause| &clause.items).filter_map(Item::private_copy)
    }
}

/// Names a `distribute` that gives each team one even share of a `parallel do`, where the program asks for nothing
/// else. Its nest counts the shares, and starts with a call that sets their number.
pub const EVEN_SHARES: &str = "even shares";
