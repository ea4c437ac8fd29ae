//! What is known of a value or a variable.

/// No variable holds a number of greater magnitude.
pub const LIMIT: i64 = 99;
/// No variable holds a longer string.
pub const LONGEST: i64 = 12;
/// No array expression has more elements.
pub const MOST_ELEMENTS: i64 = 300;
pub const INTEGER: Type = Type::Integer(4);
pub const STRING: Type = Type::Character(None);

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Type {
    Integer(u8),
    Real(u8),
    Complex,
    Logical,
    /// With its length, if that is always the same.
    Character(Option<i64>),
    /// An index into the program's derived types.
    Derived(usize),
}

impl Type {
    pub fn is_integer(self) -> bool {
        matches!(self, Type::Integer(_))
    }

    pub fn is_ordered(self) -> bool {
        matches!(self, Type::Integer(_) | Type::Real(_))
    }

    pub fn is_numeric(self) -> bool {
        self.is_ordered() || self == Type::Complex
    }

    pub fn is_character(self) -> bool {
        matches!(self, Type::Character(_))
    }

    pub fn is_derived(self) -> bool {
        matches!(self, Type::Derived(_))
    }

    /// The type that a generic sees, and that intrinsic assignment accepts.
    pub fn of_any_length(self) -> Type {
        if self.is_character() { STRING } else { self }
    }

    /// Every whole number up to this is exact.
    pub fn capacity(self) -> i64 {
        match self {
            Type::Integer(2) => i16::MAX.into(),
            Type::Integer(4) => i32::MAX.into(),
            Type::Real(4) => 1 << 24,
            _ => 1 << 53,
        }
    }

    /// The bound on the value of a variable.
    pub fn limit(self) -> i64 {
        match self {
            Type::Character(length) => length.unwrap_or(LONGEST),
            _ => LIMIT,
        }
    }

    pub fn number(self, value: i64) -> String {
        match self {
            Type::Integer(4) => value.to_string(),
            Type::Integer(kind) => format!("{value}_{kind}"),
            Type::Real(4) => format!("{value}.0"),
            Type::Real(_) => format!("{value}d0"),
            _ => format!("({value}d0, {}d0)", value / 2),
        }
    }

    pub fn name(self) -> String {
        match self {
            Type::Integer(4) => "integer".into(),
            Type::Integer(kind) => format!("integer({kind})"),
            Type::Real(kind) => format!("real({kind})"),
            Type::Complex => "complex(8)".into(),
            Type::Logical => "logical".into(),
            Type::Character(Some(length)) => format!("character({length})"),
            Type::Character(None) => "character(:)".into(),
            Type::Derived(index) => format!("type(t{index})"),
        }
    }
}

/// An extent of a value. Its text has no side effect, and the same value throughout a statement.
#[derive(Clone, Hash)]
pub struct Extent {
    pub text: String,
    pub least: i64,
    pub most: i64,
}

impl Extent {
    pub fn of(count: i64) -> Self {
        Self { text: count.to_string(), least: count, most: count }
    }

    pub fn known(&self) -> Option<i64> {
        (self.least == self.most).then_some(self.least)
    }

    pub fn equals(&self, other: &Extent) -> bool {
        self.text == other.text || self.known().is_some() && self.known() == other.known()
    }

    pub fn product(shape: &[Extent]) -> Self {
        let (least, most) =
            shape.iter().fold((1, 1), |(least, most), extent| (least * extent.least, most * extent.most));
        if least == most {
            return Self::of(most);
        }
        let factors: Vec<String> = shape.iter().map(|extent| format!("({})", extent.text)).collect();
        Self { text: factors.join(" * "), least, most }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Dimension {
    /// The lower bound, if that is always the same.
    pub lower: Option<i64>,
    pub least: i64,
    pub most: i64,
}

impl Dimension {
    pub fn new(lower: Option<i64>, extent: &Extent) -> Self {
        Self { lower, least: extent.least, most: extent.most }
    }

    pub fn allows(&self, least: i64, most: i64) -> bool {
        self.least <= least && most <= self.most
    }

    pub fn is_steady(&self) -> bool {
        self.lower.is_some() && self.least == self.most
    }

    /// As the dimension at this position, from 0, of the whole array `array`.
    pub fn extent(&self, array: &str, position: usize) -> Extent {
        if self.least == self.most {
            return Extent::of(self.most);
        }
        Extent { text: format!("size({array}, {})", position + 1), least: self.least, most: self.most }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holding {
    Plain,
    Allocatable,
    Pointer,
}

/// What is true of a variable or a component between any two statements.
#[derive(Clone, PartialEq)]
pub struct Object {
    pub ty: Type,
    pub dimensions: Vec<Dimension>,
    pub holding: Holding,
    /// It may be unallocated, disassociated or absent.
    pub lapses: bool,
}

impl Object {
    pub fn plain(ty: Type, dimensions: Vec<Dimension>) -> Self {
        Self { ty, dimensions, holding: Holding::Plain, lapses: false }
    }

    pub fn shape(&self, name: &str) -> Vec<Extent> {
        self.dimensions.iter().enumerate().map(|(position, dimension)| dimension.extent(name, position)).collect()
    }

    /// Whether every shape that `other` may have is one that this may have.
    pub fn allows_shape_of(&self, other: &Object) -> bool {
        self.dimensions.len() == other.dimensions.len()
            && self.dimensions.iter().zip(&other.dimensions).all(|(own, other)| own.allows(other.least, other.most))
    }

    pub fn allows_lower_bounds(&self, lowers: impl IntoIterator<Item = Option<i64>>) -> bool {
        self.dimensions.iter().zip(lowers).all(|(own, lower)| own.lower.is_none() || own.lower == lower)
    }

    /// The intrinsic function that says whether it is there.
    pub fn inquiry(&self) -> &'static str {
        match self.holding {
            Holding::Plain => "present",
            Holding::Allocatable => "allocated",
            Holding::Pointer => "associated",
        }
    }
}

#[derive(Clone)]
pub struct Component {
    pub name: String,
    pub object: Object,
    /// It meets the invariants without being given a value.
    pub has_default: bool,
}

/// The parenthesised list, or nothing for an empty one.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
}

pub fn plus(text: &str, addend: i64) -> String {
    match (text.parse::<i64>(), addend) {
        (Ok(number), _) => (number + addend).to_string(),
        (_, 0) => text.into(),
        (_, 1..) => format!("{text} + {addend}"),
        _ => format!("{text} - {}", -addend),
    }
}
