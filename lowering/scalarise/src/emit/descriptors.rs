//! Reads and writes array descriptors.

use super::builder::Builder;
use super::reference::{Dim, Reference};
use fortile_hir::{self as hir, Expr, Origin, Place, Ty};
use fortile_tree::descriptor::{
    BASE, DIMENSION_SIZE, DIMENSIONS, ELEMENT_SIZE, EXTENT, HEADER, LOWER, STRIDE, addendum, header, size,
};
use fortile_tree::{Attrs, Type};

/// The descriptor of an allocatable or a pointer.
#[derive(Clone, Debug)]
pub struct Slot {
    pub address: Expr,
    pub ty: Type,
    pub rank: usize,
    pub attrs: Attrs,
    /// The size of an element, unless the descriptor holds it.
    pub size: Option<Expr>,
    /// Of the data.
    pub origin: Origin,
    pub always_exists: bool,
}

impl Slot {
    /// A descriptor that belongs to no variable.
    pub fn at(address: Expr, ty: Type, rank: usize) -> Slot {
        Slot { address, ty, rank, attrs: Attrs::empty(), size: None, origin: Origin::Unknown, always_exists: false }
    }

    fn field(&self, offset: i64, ty: Ty) -> Place {
        let (base, always_exists) = (self.address.clone().offset(offset), self.always_exists);
        hir::Memory { base, subscripts: Vec::new(), ty, origin: Origin::Descriptor, always_exists, is_volatile: false }
            .into()
    }

    fn dimension_field(&self, dimension: usize, offset: i64) -> Place {
        self.field(DIMENSIONS + DIMENSION_SIZE * dimension as i64 + offset, Ty::I64)
    }

    pub fn base(&self) -> Place {
        self.field(BASE, Ty::PTR)
    }

    pub fn is_set(&self) -> Expr {
        self.base().load().is_nonzero()
    }

    pub fn is_allocatable(&self) -> bool {
        self.attrs.contains(Attrs::ALLOCATABLE)
    }

    pub fn bytes(&self) -> i64 {
        size(self.ty, self.rank) as i64
    }

    pub fn target(&self) -> Reference {
        let size = self.size.clone().unwrap_or_else(|| self.field(ELEMENT_SIZE, Ty::I64).load());
        let is_packed = self.rank == 0 || self.attrs.intersects(Attrs::ALLOCATABLE | Attrs::CONTIGUOUS);
        let dim = |dimension: usize| {
            let [lower, extent, stride] =
                [LOWER, EXTENT, STRIDE].map(|offset| self.dimension_field(dimension, offset).load());
            Dim::whole(lower, extent, if is_packed && dimension == 0 { size.clone() } else { stride })
        };
        let (dims, is_volatile) = ((0..self.rank).map(dim).collect(), self.attrs.contains(Attrs::VOLATILE));
        Reference { dims, is_packed, is_volatile, ..Reference::scalar(self.base().load(), self.ty, size, self.origin) }
    }
}

impl Builder<'_> {
    fn write_header(&mut self, slot: &Slot, base: Expr, size: Expr) {
        self.set(&slot.base(), base);
        self.set(&slot.field(ELEMENT_SIZE, Ty::I64), size);
        self.set(&slot.field(HEADER, Ty::I64), header(slot.ty, slot.rank, slot.attrs).into());
        if let Type::Derived(ty) = slot.ty {
            let type_info = self.module.type_info(ty);
            self.set(&slot.field(addendum(slot.rank), Ty::PTR), type_info);
        }
    }

    /// Makes `slot` describe the whole array or the scalar `data`, which may be reached through the slot itself.
    pub fn point(&mut self, slot: &Slot, data: Reference) {
        let data = self.pin(data);
        self.write_header(slot, data.address(), data.size.clone());
        for (dimension, ((lower, extent), stride)) in data.bounds().into_iter().zip(data.strides()).enumerate() {
            for (offset, value) in [(LOWER, lower), (EXTENT, extent), (STRIDE, stride)] {
                self.set(&slot.dimension_field(dimension, offset), value);
            }
        }
    }

    pub fn nullify(&mut self, slot: &Slot) {
        let nothing = Reference::scalar(Expr::NULL, slot.ty, slot.size.clone().unwrap_or(0.into()), slot.origin);
        self.point(slot, nothing.packed(vec![(1.into(), 0.into()); slot.rank]));
    }

    /// A new descriptor of the whole array or the scalar `data`.
    pub fn describe(&mut self, data: Reference, attrs: Attrs) -> Slot {
        let mut slot = Slot {
            attrs,
            origin: data.origin,
            size: Some(data.size.clone()),
            ..Slot::at(Expr::NULL, data.ty, data.rank())
        };
        slot.address = self.scratch_descriptor(slot.bytes());
        self.point(&slot, data);
        slot
    }

    /// The address of a descriptor to pass to a procedure.
    pub fn descriptor(&mut self, data: &Reference) -> Expr {
        self.describe(data.counted_from_one(), Attrs::empty()).address
    }
}
