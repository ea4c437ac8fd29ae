//! Types, places and expressions.

use crate::{FunctionId, GlobalId, Math, VarId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    Integer,
    Real,
    Complex,
    Pointer,
    /// The two words in which C returns a small structure, and whether each holds reals. It is only moved.
    Pair([bool; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub kind: Kind,
    /// The size of one lane.
    pub bytes: u8,
    pub lanes: u8,
    /// Whether its reals have 80 bits, and padding.
    pub is_extended: bool,
}

impl Ty {
    pub const BOOL: Ty = Ty::new(Kind::Bool, 1);
    pub const I8: Ty = Ty::new(Kind::Integer, 1);
    pub const I32: Ty = Ty::new(Kind::Integer, 4);
    pub const I64: Ty = Ty::new(Kind::Integer, 8);
    pub const F32: Ty = Ty::new(Kind::Real, 4);
    pub const F64: Ty = Ty::new(Kind::Real, 8);
    pub const PTR: Ty = Ty::new(Kind::Pointer, 8);

    pub const fn new(kind: Kind, bytes: u8) -> Ty {
        Ty { kind, bytes, lanes: 1, is_extended: false }
    }

    pub fn with_lanes(self, lanes: u8) -> Ty {
        Ty { lanes, ..self }
    }

    /// The type of each part of a complex number.
    pub fn part(self) -> Ty {
        Ty { kind: Kind::Real, bytes: self.bytes / 2, ..self }
    }

    /// The complex type that has this one for its parts.
    pub fn paired(self) -> Ty {
        Ty { kind: Kind::Complex, bytes: 2 * self.bytes, ..self }
    }

    /// Of an integer or a real.
    pub fn bits(self) -> u32 {
        if self.is_extended { 80 } else { 8 * u32::from(self.bytes) }
    }

    /// Whether it, or each of its parts, has more than 64 bits. No vector and no GPU has such.
    pub fn is_wide(self) -> bool {
        self.alignment() > 8
    }

    pub fn alignment(self) -> u8 {
        if matches!(self.kind, Kind::Complex | Kind::Pair(_)) { self.bytes / 2 } else { self.bytes }
    }
}

/// Accesses of different origins never overlap, unless one is `Unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Origin {
    Unknown,
    /// A field of an array descriptor.
    Descriptor,
    /// Anything that a pointer may point at.
    Target,
    /// One variable, component or group of equivalenced variables.
    Object(u32),
}

impl Origin {
    pub fn may_overlap(self, other: Origin) -> bool {
        self == other || self == Origin::Unknown || other == Origin::Unknown
    }
}

/// Adds `(index - lower) * stride` bytes to an address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subscript {
    pub index: Expr,
    pub lower: Expr,
    pub stride: Expr,
}

/// A vector type covers adjacent elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub base: Expr,
    pub subscripts: Vec<Subscript>,
    pub ty: Ty,
    pub origin: Origin,
    /// Whether it can be read even where the program does not read it.
    pub always_exists: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Var(VarId, Ty),
    Memory(Box<Memory>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Integer addition, subtraction, multiplication and negation may be assumed not to overflow.
    Add,
    Sub,
    Mul,
    Neg,
    /// Rounds toward zero.
    Div,
    Rem,
    /// The upper half of the unsigned product.
    MulHigh,
    /// By a constant integer that is not negative.
    Power,
    Min,
    Max,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// Between numbers, between a boolean and an integer, or between a pointer and an integer.
    Convert,
    /// Between an integer and a real of one size, keeping the bits.
    Bits,
    /// Narrows an integer that is known to fit.
    Narrow,
    /// Evaluates both choices.
    Select,
    /// Evaluates only the chosen operand. On vectors the first choice is a load, which is made in the chosen lanes.
    Conditional,
    /// A pointer plus bytes.
    Offset,
    MakeComplex,
    RealPart,
    ImaginaryPart,
    Math(Math),
    /// Has no operands. It is settled when the versions for devices are made.
    IsOnHost,
    /// Marks its operand, a step of a declared reduction, as free to be regrouped.
    Regroup,
    /// A real or complex value that is rounded before anything is done with it.
    Parenthesised,
    /// Selects like `Select`, and then what uses it must not be applied to the choices instead. It keeps from an
    /// operation the lanes that would raise a floating-point flag.
    Masked,
    /// A vector of one operand for each lane, or of one for all.
    Pack,
    Lane(u8),
    Shuffle(Shuffle),
}

/// Which lanes to take from two vectors of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    /// As many as the result has, from this one on. The second vector follows the first.
    From(u8),
    /// Of the groups of so many lanes, the first of each pair, from the two vectors in turn.
    Firsts(u8),
    Seconds(u8),
}

impl Shuffle {
    /// Where a lane of the result comes from, if each operand has `width` lanes.
    pub fn source(self, lane: u8, width: u8) -> u8 {
        match self {
            Shuffle::From(first) => first + lane,
            Shuffle::Firsts(group) if lane & group == 0 => lane,
            Shuffle::Firsts(group) => width + lane - group,
            Shuffle::Seconds(group) => Shuffle::Firsts(group).source(lane, width) + group,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// Also a boolean, or the null pointer.
    Int(i64, Ty),
    /// The bits of an `f64`.
    Real(u64, Ty),
    Load(Place),
    Address(Place),
    /// The address of a global; of the executing thread's copy, if it is threadprivate.
    Global(GlobalId),
    /// The address of a function.
    Function(FunctionId),
    Op(Op, Ty, Vec<Expr>),
}

impl Place {
    pub fn ty(&self) -> Ty {
        match self {
            Place::Var(_, ty) => *ty,
            Place::Memory(memory) => memory.ty,
        }
    }

    pub fn as_var(&self) -> Option<VarId> {
        match self {
            Place::Var(var, _) => Some(*var),
            Place::Memory(_) => None,
        }
    }

    pub fn as_memory(&self) -> Option<&Memory> {
        match self {
            Place::Var(..) => None,
            Place::Memory(memory) => Some(memory),
        }
    }
}

impl Expr {
    pub fn ty(&self) -> Ty {
        match self {
            Expr::Int(_, ty) | Expr::Real(_, ty) | Expr::Op(_, ty, _) => *ty,
            Expr::Load(place) => place.ty(),
            Expr::Address(_) | Expr::Global(_) | Expr::Function(_) => Ty::PTR,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Expr::Int(value, _) => Some(*value),
            _ => None,
        }
    }

    pub fn as_var(&self) -> Option<VarId> {
        match self {
            Expr::Load(place) => place.as_var(),
            _ => None,
        }
    }
}
