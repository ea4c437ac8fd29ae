//! Reads and writes array descriptors.

use super::builder::Builder;
use super::dynamic::DynamicType;
use super::reference::{Dim, Reference};
use fortile_hir::{self as hir, Expr, Op, Origin, Place, Ty};
use fortile_tree::descriptor::{
    BASE, COBOUNDS_SIZE, DIMENSION_SIZE, DIMENSIONS, ELEMENT_SIZE, EXTENT, FLAGS, HEADER, LOWER, RANK, STRIDE,
    STRUCTURE, TYPE_CODE, header, size,
};
use fortile_tree::{ANY_RANK, Attrs, Type};

/// The descriptor of an allocatable or a pointer.
#[derive(Clone, Debug)]
pub struct Slot {
    pub address: Expr,
    pub ty: Type,
    pub rank: usize,
    pub attrs: Attrs,
    /// The size of an element, unless the descriptor holds it.
    pub size: Option<Expr>,
    /// Of an element, while a polymorphic one has no target.
    pub declared_size: i64,
    /// The number of pairs of cobounds that follow the descriptor.
    pub corank: usize,
    /// Of the data.
    pub origin: Origin,
    pub always_exists: bool,
}

impl Slot {
    /// A descriptor that belongs to no variable.
    pub fn at(address: Expr, ty: Type, rank: usize) -> Slot {
        Slot {
            address,
            ty,
            rank,
            attrs: Attrs::empty(),
            size: None,
            declared_size: 0,
            corank: 0,
            origin: Origin::Unknown,
            always_exists: false,
        }
    }

    fn field(&self, offset: impl Into<Expr>, ty: Ty) -> Place {
        let offset: Expr = offset.into();
        let always_exists =
            self.always_exists && offset.as_int().is_some_and(|known| self.rank != ANY_RANK || known < DIMENSIONS);
        let base = self.address.clone().offset(offset);
        hir::Memory { base, subscripts: Vec::new(), ty, origin: Origin::Descriptor, always_exists, is_volatile: false }
            .into()
    }

    fn dimension_field(&self, dimension: usize, offset: i64) -> Place {
        self.field(DIMENSIONS + DIMENSION_SIZE * dimension as i64 + offset, Ty::I64)
    }

    /// One byte of the header, with its sign.
    fn header_byte(&self, offset: i64) -> Expr {
        let word = self.field(HEADER, Ty::I64).load();
        word.binary(Op::ShiftLeft, (56 - 8 * (offset - HEADER)).into()).binary(Op::ShiftRightSigned, 56.into())
    }

    pub fn run_time_rank(&self) -> Expr {
        if self.rank == ANY_RANK { self.header_byte(RANK) } else { (self.rank as i64).into() }
    }

    fn addendum(&self, rank: Expr) -> Place {
        self.field(rank * DIMENSION_SIZE + DIMENSIONS, Ty::PTR)
    }

    fn dynamic_type(&self) -> Option<DynamicType> {
        match self.ty {
            Type::Class(Some(_)) => Some(DynamicType {
                code: i64::from(STRUCTURE).into(),
                tables: self.addendum(self.run_time_rank()).load(),
            }),
            Type::Class(None) | Type::Typeless => {
                let has_addendum = self.header_byte(FLAGS).and(1.into()).is_nonzero();
                let addendum = Slot { always_exists: false, ..self.clone() }.addendum(self.run_time_rank());
                Some(DynamicType {
                    code: self.header_byte(TYPE_CODE),
                    tables: has_addendum.conditional(addendum.load(), Expr::NULL),
                })
            }
            _ => None,
        }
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
        (size(self.ty, self.rank) + COBOUNDS_SIZE * self.corank as u64) as i64
    }

    /// Each lower one comes before its upper one.
    pub fn cobound(&self, position: Expr) -> Place {
        self.field(position * 8 + size(self.ty, self.rank) as i64, Ty::I64)
    }

    pub fn target(&self) -> Reference {
        let size = self.size.clone().unwrap_or_else(|| self.field(ELEMENT_SIZE, Ty::I64).load());
        let is_packed = self.rank == 0 || self.attrs.intersects(Attrs::ALLOCATABLE | Attrs::CONTIGUOUS);
        let assumed_rank = (self.rank == ANY_RANK).then(|| self.run_time_rank());
        let dim = |dimension: usize| {
            let exists = assumed_rank.clone().map_or(true.into(), |rank| rank.test(Op::Gt, dimension as i64));
            let [lower, extent, stride] = [LOWER, EXTENT, STRIDE]
                .map(|offset| exists.clone().conditional(self.dimension_field(dimension, offset).load(), 1.into()));
            Dim::whole(lower, extent, if is_packed && dimension == 0 { size.clone() } else { stride })
        };
        let (dims, is_volatile) = ((0..self.rank).map(dim).collect(), self.attrs.contains(Attrs::VOLATILE));
        let first = Reference::scalar(self.base().load(), self.ty, size, self.origin);
        Reference { dims, is_packed, is_volatile, assumed_rank, dynamic: self.dynamic_type(), ..first }
    }
}

impl Builder<'_> {
    fn write_header(&mut self, slot: &Slot, data: &Reference) {
        let rank = data.assumed_rank.clone().unwrap_or((data.rank() as i64).into());
        let (held, size) = match (slot.ty, data.ty) {
            (Type::Class(_) | Type::Typeless, _) => (self.type_of(data), data.size.clone()),
            (_, Type::Class(_)) => {
                (self.declared_type(slot.ty), slot.size.clone().unwrap_or(slot.declared_size.into()))
            }
            _ => (self.declared_type(slot.ty), data.size.clone()),
        };
        let shift = |offset: i64| 8 * (offset - HEADER);
        let fixed = header(slot.ty, 0, slot.attrs) & !(0xff << shift(TYPE_CODE));
        let word = rank.clone() * (1 << shift(RANK)) + held.code.and(0xff.into()) * (1 << shift(TYPE_CODE)) + fixed;
        self.set(&slot.base(), data.address());
        self.set(&slot.field(ELEMENT_SIZE, Ty::I64), size);
        self.set(&slot.field(HEADER, Ty::I64), word);
        if slot.ty.is_object() {
            self.set(&slot.addendum(rank), held.tables);
        }
    }

    /// Makes `slot` describe the whole array or the scalar `data`, which may be reached through the slot itself.
    pub fn point(&mut self, slot: &Slot, data: Reference) {
        let data = self.pin(data);
        // The addendum of an assumed rank lies where the spare dimensions would.
        if data.assumed_rank.is_none() {
            self.write_header(slot, &data);
        }
        for (dimension, ((lower, extent), stride)) in data.bounds().into_iter().zip(data.strides()).enumerate() {
            for (offset, value) in [(LOWER, lower), (EXTENT, extent), (STRIDE, stride)] {
                self.set(&slot.dimension_field(dimension, offset), value);
            }
        }
        if data.assumed_rank.is_some() {
            self.write_header(slot, &data);
        }
    }

    /// A polymorphic slot also gets its declared type back.
    pub fn nullify(&mut self, slot: &Slot) {
        let size = slot.size.clone().unwrap_or(slot.declared_size.into());
        let nothing = Reference::scalar(Expr::NULL, slot.ty, size, slot.origin);
        if slot.rank == ANY_RANK {
            let assumed_rank = Some(self.freeze(slot.run_time_rank()));
            return self.write_header(slot, &Reference { assumed_rank, ..nothing });
        }
        self.point(slot, nothing.packed(vec![(1.into(), 0.into()); slot.rank]));
    }

    /// Says that the target is gone.
    pub fn forget_target(&mut self, slot: &Slot) {
        if slot.ty.is_polymorphic() { self.nullify(slot) } else { self.set(&slot.base(), Expr::NULL) }
    }

    /// A new descriptor of the whole array or the scalar `data`.
    pub fn describe(&mut self, data: Reference, attrs: Attrs) -> Slot {
        let ty = if data.ty == Type::Typeless && data.dynamic.is_some() { Type::Class(None) } else { data.ty };
        self.describe_as(ty, data, attrs)
    }

    /// The same, for what expects the type `ty`, which is the data's own or polymorphic.
    pub fn describe_as(&mut self, ty: Type, data: Reference, attrs: Attrs) -> Slot {
        let mut slot =
            Slot { attrs, origin: data.origin, size: Some(data.size.clone()), ..Slot::at(Expr::NULL, ty, data.rank()) };
        slot.address = self.scratch_descriptor(slot.bytes());
        self.point(&slot, data);
        slot
    }

    /// The address of a descriptor to pass to a procedure.
    pub fn descriptor(&mut self, data: &Reference) -> Expr {
        self.describe(data.counted_from_one(), Attrs::empty()).address
    }
}
