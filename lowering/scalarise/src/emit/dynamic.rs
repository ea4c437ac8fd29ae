//! Types that are known only at run time.

use super::builder::Builder;
use super::reference::Reference;
use fortile_hir::{Expr, Op, Origin, Place, Ty};
use fortile_tree::{Type, descriptor};

/// Of an entry in a type's table of bindings.
pub const BINDING_BYTES: i64 = 32;
/// Where a type's tables say that its values own nothing, and have nothing to finalise.
pub const NEEDS_NO_DESTRUCTION: i64 = 430;
pub const NEEDS_NO_INITIALISATION: i64 = 429;
pub const NEEDS_NO_FINALISATION: i64 = 431;

#[derive(Clone, Debug)]
pub struct DynamicType {
    /// As a descriptor has it, in 64 bits.
    pub code: Expr,
    /// The address of the type's tables. Null for an intrinsic type.
    pub tables: Expr,
}

impl DynamicType {
    pub fn map(self, change: &mut impl FnMut(Expr) -> Expr) -> DynamicType {
        DynamicType { code: change(self.code), tables: change(self.tables) }
    }

    pub fn is_derived(&self) -> Expr {
        self.code.clone().test(Op::Eq, descriptor::STRUCTURE.into())
    }

    /// The procedure at this place in the table of bindings.
    pub fn binding(&self, place: u64) -> Expr {
        let table = constant_at(self.tables.clone(), Ty::PTR);
        constant_at(table.offset(BINDING_BYTES * place as i64), Ty::PTR)
    }

    /// Whether it is derived, and its tables have this flag clear.
    pub fn lacks(&self, flag: i64) -> Expr {
        let is_clear = constant_at(self.tables.clone().offset(flag), Ty::I8).test(Op::Eq, 0);
        self.is_derived().conditional(is_clear, false.into())
    }
}

/// Nothing stores to the tables, so they can be in a class that no data is in.
pub fn constant_at(address: Expr, ty: Ty) -> Expr {
    Place::at(address, ty, Origin::Descriptor).load()
}

impl Builder<'_> {
    /// The type of what is declared as `ty`, and is not polymorphic or has no value.
    pub fn declared_type(&mut self, ty: Type) -> DynamicType {
        let tables = ty.derived().map_or(Expr::NULL, |id| self.module.type_info(id));
        DynamicType { code: i64::from(descriptor::type_code(ty)).into(), tables }
    }

    pub fn type_of(&mut self, data: &Reference) -> DynamicType {
        data.dynamic.clone().unwrap_or_else(|| self.declared_type(data.ty))
    }
}
