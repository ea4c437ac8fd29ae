//! A row on the stack with an element for each of some iterations.

use fortile_hir::edit::{self, Origins};
use fortile_hir::{Expr, Function, Memory, Place, Subscript, Ty, Var, VarId};

pub struct Row(Memory);

impl Row {
    /// Booleans are held as integers.
    pub fn new(function: &mut Function, origins: &mut Origins, ty: Ty, length: i64) -> Row {
        let ty = if ty == Ty::BOOL { Ty::I32 } else { ty };
        let buffer = Some((length * i64::from(ty.bytes)) as u64);
        let room = function.vars.alloc(Var { name: "row".into(), ty: Ty::BOOL, buffer, is_temporary: true });
        let (base, origin) = (Expr::Address(Place::Var(room, Ty::BOOL)), origins.fresh());
        Row(Memory { base, subscripts: Vec::new(), ty, origin, always_exists: false, is_volatile: false })
    }

    /// The element at `index`, if the row starts at `lower`.
    pub fn element(&self, index: Expr, lower: Expr) -> Place {
        let subscripts = vec![Subscript { index, lower, stride: i64::from(self.0.ty.bytes).into() }];
        Memory { subscripts, ..self.0.clone() }.into()
    }

    pub fn at(&self, position: Expr) -> Place {
        self.element(position, 0.into())
    }

    pub fn of(&self, counter: VarId, first: &Expr) -> Place {
        self.element(edit::value(counter), first.clone())
    }
}
