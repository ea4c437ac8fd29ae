//! Sizes and alignments, as flang lays data out.

use crate::{Attrs, Expr, Length, Program, Shape, Symbol, SymbolId, Type};

/// The layout of the descriptor that LLVM's Fortran runtime uses.
pub mod descriptor {
    use crate::Type;

    pub const BASE: i64 = 0;
    pub const ELEMENT_SIZE: i64 = 8;
    /// Version, rank, type, attribute and flags, in one word.
    pub const HEADER: i64 = 16;
    pub const RANK: i64 = 20;
    pub const TYPE_CODE: i64 = 21;
    pub const ATTRIBUTE: i64 = 22;
    /// Its lowest bit says whether there is an addendum.
    pub const FLAGS: i64 = 23;
    /// The type code of every derived type.
    pub const STRUCTURE: i8 = 42;
    pub const DIMENSIONS: i64 = 24;
    pub const DIMENSION_SIZE: i64 = 24;
    pub const LOWER: i64 = 0;
    pub const EXTENT: i64 = 8;
    pub const STRIDE: i64 = 16;
    /// The two that each codimension has follow all else.
    pub const COBOUNDS_SIZE: u64 = 16;
    const VERSION: i64 = 20240719;
    const ADDENDUM_SIZE: u64 = 16;

    /// The descriptor of a derived type goes on here, with the address of what the runtime knows of the type.
    pub fn addendum(rank: usize) -> i64 {
        DIMENSIONS + DIMENSION_SIZE * rank as i64
    }

    pub fn size(ty: Type, rank: usize) -> u64 {
        addendum(rank) as u64 + if ty.is_object() { ADDENDUM_SIZE } else { 0 }
    }

    /// As `ISO_Fortran_binding.h` has it.
    pub fn type_code(ty: Type) -> i8 {
        let step = |kind: u8| kind.ilog2() as i8;
        match ty {
            Type::Integer(kind) => 7 + step(kind),
            Type::Real(10) => 29,
            Type::Real(16) => 31,
            Type::Real(kind) => 25 + step(kind),
            Type::Complex(10) => 36,
            Type::Complex(16) => 38,
            Type::Complex(kind) => 32 + step(kind),
            Type::Logical(1) => 39,
            Type::Logical(kind) => 12 + step(kind),
            Type::Character(1) => 40,
            Type::Character(kind) => 42 + step(kind),
            Type::Derived(_) | Type::Class(Some(_)) | Type::Procedure => STRUCTURE,
            Type::Class(None) | Type::Typeless => -1,
        }
    }

    pub fn header(ty: Type, rank: usize, attrs: crate::Attrs) -> i64 {
        let attribute =
            i64::from(attrs.contains(crate::Attrs::POINTER)) + 2 * i64::from(attrs.contains(crate::Attrs::ALLOCATABLE));
        let (code, has_addendum) = (i64::from(type_code(ty).cast_unsigned()), i64::from(ty.is_object()));
        VERSION | (rank as i64) << 32 | code << 40 | attribute << 48 | has_addendum << 56
    }
}

impl Symbol {
    pub fn static_length(&self) -> Option<i64> {
        match &self.length {
            Length::Given(length) => Some(length.as_integer()?.max(0)),
            _ => None,
        }
    }

    /// Lower bounds and extents, if all are constant.
    pub fn static_bounds(&self) -> Option<Vec<(i64, i64)>> {
        let dimension = |(lower, upper): &(Expr, Option<Expr>)| {
            let (lower, upper) = (lower.as_integer()?, upper.as_ref()?.as_integer()?);
            Some((lower, upper.saturating_sub(lower).saturating_add(1).max(0)))
        };
        match &self.shape {
            Shape::Scalar => Some(Vec::new()),
            Shape::Explicit(bounds) => bounds.iter().map(dimension).collect(),
            Shape::Open(_) | Shape::AssumedRank => None,
        }
    }

    pub fn static_count(&self) -> Option<u64> {
        Some(self.static_bounds()?.iter().fold(1u64, |count, bound| count.saturating_mul(bound.1 as u64)))
    }
}

impl Program {
    /// The size of one element of the declared type, or of one character.
    pub fn type_size(&self, ty: Type) -> u64 {
        match ty {
            Type::Complex(_) => 2 * u64::from(ty.width()),
            Type::Derived(id) | Type::Class(Some(id)) => self.types[id].size,
            Type::Class(None) => 0,
            Type::Procedure => 8,
            _ => u64::from(ty.width()),
        }
    }

    pub fn element_size(&self, symbol: &Symbol) -> Option<u64> {
        match symbol.data_type() {
            Type::Character(kind) => symbol.static_length().map(|length| (length as u64).saturating_mul(kind.into())),
            ty => Some(self.type_size(ty)),
        }
    }

    /// The bytes that a variable or component occupies, if they are known at compile time.
    pub fn storage_size(&self, symbol: &Symbol) -> Option<u64> {
        if symbol.has_descriptor() {
            let cobounds = descriptor::COBOUNDS_SIZE * symbol.cobounds.rank() as u64;
            return Some(descriptor::size(symbol.data_type(), symbol.shape.rank()) + cobounds);
        }
        Some(self.element_size(symbol)?.saturating_mul(symbol.static_count()?))
    }

    pub fn alignment(&self, symbol: &Symbol) -> u64 {
        if symbol.has(Attrs::INDIRECT) { 8 } else { self.type_alignment(symbol.data_type()) }
    }

    pub fn type_alignment(&self, ty: Type) -> u64 {
        match ty {
            Type::Derived(id) => self.types[id].alignment,
            Type::Procedure => 8,
            ty => u64::from(ty.width()),
        }
    }

    pub fn components(&self, ty: Type) -> &[SymbolId] {
        ty.derived().map_or(&[], |id| &self.types[id].components)
    }

    /// Whether it is `c_ptr` or `c_funptr`, which are passed by value and returned as one word.
    pub fn is_c_address(&self, ty: Type) -> bool {
        matches!(self.components(ty), [only] if self.symbols[*only].module.as_deref() == Some("iso_c_binding"))
    }

    /// Whether a value of the type may hold allocatable components at any depth.
    pub fn owns_memory(&self, ty: Type) -> bool {
        ty.is_polymorphic() || matches!(ty, Type::Derived(id) if self.types[id].owns_memory)
    }

    pub fn needs_initialisation(&self, ty: Type) -> bool {
        ty.is_polymorphic() || matches!(ty, Type::Derived(id) if self.types[id].needs_initialisation)
    }
}
