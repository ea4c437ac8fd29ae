//! `copyin` and `copyprivate`, which give each thread the value of one.

use super::regions;
use crate::arrays::assignment;
use crate::context::Context;
use crate::emit::{Flow, Reference, Slot};
use crate::storage::{Binding, variables};
use fortile_hir::{self as hir, Expr, Op, Origin, Place, Role};
use fortile_openmp::{Leaf, Terms};
use fortile_tree::omp::Clause;
use fortile_tree::{self as tree, Attrs, SymbolId, Type};

pub struct Copyin {
    pub clause: Option<hir::Clause>,
    /// Where each variable of the primary thread is.
    sources: Vec<(SymbolId, Binding)>,
}

fn location(binding: &Binding) -> Expr {
    match binding {
        Binding::Direct(data) => data.address(),
        Binding::Indirect(slot) => slot.address.clone(),
    }
}

impl Copyin {
    pub fn copy_in(&self, cx: &mut Context) {
        for (id, source) in &self.sources {
            let own = variables::lookup(cx, *id);
            cx.when(location(&own).binary(Op::Ne, location(source)), |cx| assignment::copy_variable(cx, &own, source));
        }
    }
}

pub fn find_copyin<'a>(cx: &mut Context<'a>, clauses: &[&'a Clause]) -> Copyin {
    let ids: Vec<SymbolId> = clauses.iter().flat_map(|clause| &clause.items).filter_map(tree::Expr::root).collect();
    let sources =
        ids.into_iter().map(|id| (id, variables::lookup(cx, id).map(&mut |part| cx.code.freeze(part)))).collect();
    Copyin { clause: clauses.first().map(|clause| hir::Clause::new(Terms::Copyin, clause.span)), sources }
}

/// A variable of each thread, by a descriptor, with the function that copies one such to another.
pub fn broadcast_item(cx: &mut Context, name: &str, variable: Binding, presence: Option<Expr>) -> hir::Item {
    let (slot, is_indirect) = match variable {
        Binding::Direct(data) => (cx.code.describe(data, Attrs::empty()), false),
        Binding::Indirect(slot) => (slot, true),
    };
    let may_be_absent = presence.is_some();
    let function = cx.helper(format!("copyprivate.{}", cx.code.module.helper_number()), |cx, addresses: [Expr; 2]| {
        let size = slot.size.clone().filter(|size| size.as_int().is_some());
        let [to, from] =
            addresses.map(|address| Slot { address, size: size.clone(), origin: Origin::Unknown, ..slot.clone() });
        let is_given = if is_indirect { to.address.clone().is_nonzero() } else { to.is_set() };
        let [to, from] =
            [to, from].map(|slot| if is_indirect { Binding::Indirect(slot) } else { Binding::Direct(slot.target()) });
        cx.when(is_given.or((!may_be_absent).into()), |cx| assignment::copy_variable(cx, &to, &from));
    });
    hir::Item { name: name.into(), address: slot.address, role: Role::Broadcast(function) }
}

/// A word that all threads of the team reach. It lasts until their next barrier after its use.
pub fn team_word(cx: &mut Context, initial: Expr) -> Place {
    let own = cx.code.table("shared", vec![initial.clone()]);
    let pointer = cx.code.mutable("shared", own);
    let item = broadcast_item(cx, "shared", Binding::Direct(Reference::to_register(&pointer, Type::Procedure)), None);
    regions::inside(
        cx,
        Leaf::Single,
        vec![hir::Clause::listing(Terms::Copyprivate, vec![item], cx.code.site.span)],
        |_| {},
    );
    Place::at(pointer.load(), initial.ty(), Origin::Unknown)
}
