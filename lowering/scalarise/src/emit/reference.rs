//! Data in memory: a scalar, an array, or a selection from one.

use super::builder::Builder;
use super::dynamic::DynamicType;
use super::memory::Storage;
use super::text;
use super::value::{product, stored};
use fortile_hir::{self as hir, Expr, Op, Origin, Place};
use fortile_tree::Type;

#[derive(Clone, Debug)]
pub struct Reference {
    pub base: Expr,
    pub dims: Vec<Dim>,
    pub ty: Type,
    /// The bytes of one element.
    pub size: Expr,
    /// Only for what is polymorphic, or has a descriptor and an assumed type.
    pub dynamic: Option<DynamicType>,
    /// What has an assumed rank has all the dimensions that it might. Those past this many have one element.
    pub assumed_rank: Option<Expr>,
    pub origin: Origin,
    /// Known at compile time to be contiguous.
    pub is_packed: bool,
    pub always_exists: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Debug)]
pub struct Dim {
    pub lower: Expr,
    /// In bytes.
    pub stride: Expr,
    pub selection: Selection,
}

#[derive(Clone, Debug)]
pub enum Selection {
    Fixed(Expr),
    Range { first: Expr, step: Expr, extent: Expr },
    Vector(Box<Reference>),
}

impl Dim {
    pub fn whole(lower: Expr, extent: Expr, stride: Expr) -> Dim {
        Dim { selection: Selection::Range { first: lower.clone(), step: 1.into(), extent }, lower, stride }
    }

    pub fn extent(&self) -> Option<Expr> {
        match &self.selection {
            Selection::Fixed(_) => None,
            Selection::Range { extent, .. } => Some(extent.clone()),
            Selection::Vector(vector) => vector.extents().pop(),
        }
    }
}

impl Reference {
    pub fn scalar(base: Expr, ty: Type, size: Expr, origin: Origin) -> Reference {
        Reference {
            base,
            dims: Vec::new(),
            ty,
            size,
            dynamic: None,
            assumed_rank: None,
            origin,
            is_packed: true,
            always_exists: false,
            is_volatile: false,
        }
    }

    /// A scalar of the same type somewhere else.
    pub fn another_at(&self, base: Expr, origin: Origin) -> Reference {
        Reference { dynamic: self.dynamic.clone(), ..Reference::scalar(base, self.ty, self.size.clone(), origin) }
    }

    pub fn to_register(place: &Place, ty: Type) -> Reference {
        Reference::scalar(place.address(), ty, i64::from(place.ty().bytes).into(), Origin::Unknown)
    }

    /// Makes a scalar the first element of a contiguous array with these lower bounds and extents.
    pub fn packed(mut self, bounds: impl IntoIterator<Item = (Expr, Expr)>) -> Reference {
        let mut stride = self.size.clone();
        for (lower, extent) in bounds {
            self.dims.push(Dim::whole(lower, extent.clone(), stride.clone()));
            stride = stride * extent;
        }
        self
    }

    pub fn extents(&self) -> Vec<Expr> {
        self.dims.iter().filter_map(Dim::extent).collect()
    }

    pub fn rank(&self) -> usize {
        self.extents().len()
    }

    /// Of characters.
    pub fn length(&self) -> Expr {
        text::length_of(self.size.clone(), self.ty.kind())
    }

    pub fn bytes(&self) -> Expr {
        product(&self.extents()) * self.size.clone()
    }

    /// The lower bounds, which mean something only for a whole array, and the extents.
    pub fn bounds(&self) -> Vec<(Expr, Expr)> {
        self.dims.iter().filter_map(|dim| Some((dim.lower.clone(), dim.extent()?))).collect()
    }

    pub fn lower_bounds(&self) -> Vec<Expr> {
        self.bounds().into_iter().map(|bound| bound.0).collect()
    }

    /// The bytes from each element to the next, in each dimension.
    pub fn strides(&self) -> Vec<Expr> {
        let stride = |dim: &Dim| {
            if let Selection::Range { step, .. } = &dim.selection {
                Some(dim.stride.clone() * step.clone())
            } else {
                None
            }
        };
        self.dims.iter().filter_map(stride).collect()
    }

    pub fn has_vector(&self) -> bool {
        self.dims.iter().any(|dim| matches!(dim.selection, Selection::Vector(_)))
    }

    /// `indices` count from zero.
    pub fn element(&self, indices: &[Expr]) -> Reference {
        let (mut element, mut indices) =
            (Reference { is_packed: true, assumed_rank: None, ..self.clone() }, indices.iter().cloned());
        for dim in &mut element.dims {
            dim.selection = Selection::Fixed(match &dim.selection {
                Selection::Fixed(_) => continue,
                Selection::Range { first, step, .. } => {
                    indices.next().expect("one for each dimension") * step.clone() + first.clone()
                }
                Selection::Vector(vector) => {
                    vector.element(&[indices.next().expect("one for each dimension")]).place().load()
                }
            });
        }
        element
    }

    /// Of the first element.
    pub fn place(&self) -> Place {
        let ty = stored(self.ty);
        if let Expr::Address(register) = &self.base
            && self.dims.is_empty()
            && register.as_var().is_some()
            && register.ty() == ty
        {
            return register.clone();
        }
        let subscript = |dim: &Dim| {
            let index = match &dim.selection {
                Selection::Fixed(index) | Selection::Range { first: index, .. } => index.clone(),
                Selection::Vector(vector) => vector.place().load(),
            };
            hir::Subscript { index, lower: dim.lower.clone(), stride: dim.stride.clone() }
        };
        let (subscripts, always_exists) =
            (self.dims.iter().map(subscript).collect(), self.always_exists && self.dims.is_empty());
        hir::Memory {
            base: self.base.clone(),
            subscripts,
            ty,
            origin: self.origin,
            always_exists,
            is_volatile: self.is_volatile,
        }
        .into()
    }

    pub fn address(&self) -> Expr {
        self.place().address()
    }

    /// The part of each element that starts `offset` bytes in.
    pub fn part(&self, offset: Expr, ty: Type, size: Expr) -> Reference {
        Reference {
            base: self.base.clone().offset(offset),
            ty,
            size,
            dynamic: None,
            is_packed: self.rank() == 0,
            ..self.clone()
        }
    }

    pub fn is_contiguous(&self) -> Expr {
        if self.is_packed || self.has_vector() {
            return self.is_packed.into();
        }
        let (mut all, mut expected) = (Expr::from(true), self.size.clone());
        for (extent, stride) in self.extents().into_iter().zip(self.strides()) {
            all = all.and(stride.binary(Op::Eq, expected.clone()).or(extent.clone().test(Op::Eq, 1)));
            expected = expected * extent;
        }
        all.or(expected.test(Op::Eq, 0))
    }

    /// The same elements as a whole array with these lower bounds.
    pub fn rebased(&self, lowers: impl IntoIterator<Item = Expr>) -> Reference {
        let dims = lowers
            .into_iter()
            .zip(self.extents())
            .zip(self.strides())
            .map(|((lower, extent), stride)| Dim::whole(lower, extent, stride));
        Reference {
            base: self.address(),
            dims: dims.collect(),
            always_exists: self.always_exists && self.dims.is_empty(),
            ..self.clone()
        }
    }

    pub fn counted_from_one(&self) -> Reference {
        self.rebased(std::iter::repeat(1.into()))
    }

    /// Replaces everything that is computed at run time.
    pub fn map(mut self, change: &mut impl FnMut(Expr) -> Expr) -> Reference {
        (self.base, self.size) = (change(self.base), change(self.size));
        self.dynamic = self.dynamic.map(|dynamic| dynamic.map(change));
        self.assumed_rank = self.assumed_rank.map(&mut *change);
        let dims = self.dims.into_iter().map(|dim| {
            let lower = change(dim.lower.clone());
            let selection = match dim.selection {
                Selection::Fixed(index) => Selection::Fixed(change(index)),
                Selection::Range { first, step, extent } => Selection::Range {
                    first: if first == dim.lower { lower.clone() } else { change(first) },
                    step: change(step),
                    extent: change(extent),
                },
                Selection::Vector(vector) => Selection::Vector(vector),
            };
            Dim { lower, stride: change(dim.stride), selection }
        });
        Reference { dims: dims.collect(), ..self }
    }
}

impl Builder<'_> {
    pub fn pin(&mut self, reference: Reference) -> Reference {
        reference.map(&mut |part| self.freeze(part))
    }

    /// Uninitialised memory that lasts as long as the current scope.
    pub fn object(
        &mut self,
        name: &str,
        ty: Type,
        size: Expr,
        bounds: Vec<(Expr, Expr)>,
        storage: &Storage,
    ) -> Reference {
        if bounds.is_empty() && (ty.is_plain() || ty == Type::Procedure) && matches!(storage, Storage::Automatic) {
            return Reference::to_register(&self.variable(name, stored(ty)), ty);
        }
        let layout = Reference::scalar(Expr::NULL, ty, size, self.origins.fresh()).packed(bounds);
        let layout = self.pin(layout);
        Reference { base: self.reserve(name, layout.bytes(), storage), always_exists: true, ..layout }
    }

    /// Like an object, but its memory may be that of an earlier statement's temporary.
    pub fn temporary(&mut self, ty: Type, size: Expr, extents: &[Expr]) -> Reference {
        if extents.is_empty() && (ty.is_plain() || ty == Type::Procedure) {
            return Reference::to_register(&self.variable("temporary", stored(ty)), ty);
        }
        let bounds = extents.iter().map(|extent| (1.into(), extent.clone()));
        let layout = self.pin(Reference::scalar(Expr::NULL, ty, size, Origin::Unknown).packed(bounds));
        self.temporary_like(layout)
    }

    pub fn temporary_like(&mut self, layout: Reference) -> Reference {
        let (base, origin) = self.scratch(layout.bytes(), layout.ty);
        Reference { base, origin, always_exists: true, ..layout }
    }
}
