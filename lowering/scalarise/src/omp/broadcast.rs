//! `copyin` and `copyprivate`, which give each thread the value of one.

use super::*;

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

impl<'a> Lowering<'a> {
    pub(super) fn copyin(&mut self, clauses: &[&'a Clause]) -> Copyin {
        let ids: Vec<SymbolId> = clauses.iter().flat_map(|clause| &clause.items).filter_map(sema::Expr::root).collect();
        let sources = ids.into_iter().map(|id| (id, self.binding(id).map(&mut |part| self.freeze(part)))).collect();
        Copyin { clause: clauses.first().map(|clause| hir::Clause::new(Terms::Copyin, clause.span)), sources }
    }

    pub(super) fn copy_in(&mut self, copyin: &Copyin) {
        for (id, source) in &copyin.sources {
            let own = self.binding(*id);
            self.when(location(&own).binary(Op::Ne, location(source)), |this| this.copy_variable(&own, source));
        }
    }

    /// A variable of each thread, by a descriptor, with the function that copies one such to another.
    pub(super) fn broadcast_item(&mut self, name: &str, variable: Binding, presence: Option<Expr>) -> hir::Item {
        let (slot, is_indirect) = match variable {
            Binding::Direct(data) => (self.describe(data, Attrs::empty()), false),
            Binding::Indirect(slot) => (slot, true),
        };
        let may_be_absent = presence.is_some();
        let function = self.helper(format!("copyprivate.{}", self.helpers.len()), |this, addresses: [Expr; 2]| {
            let size = slot.size.clone().filter(|size| size.as_int().is_some());
            let [to, from] =
                addresses.map(|address| Slot { address, size: size.clone(), origin: Origin::Unknown, ..slot.clone() });
            let is_given = if is_indirect { to.address.clone().is_nonzero() } else { to.is_set() };
            let [to, from] = [to, from]
                .map(|slot| if is_indirect { Binding::Indirect(slot) } else { Binding::Direct(slot.target()) });
            this.when(is_given.or((!may_be_absent).into()), |this| this.copy_variable(&to, &from));
        });
        hir::Item { name: name.into(), address: slot.address, role: Role::Broadcast(function) }
    }

    /// A word that all threads of the team reach. It lasts until their next barrier after its use.
    pub(super) fn team_word(&mut self, initial: Expr) -> Place {
        let own = self.table("shared", vec![initial.clone()]);
        let pointer = self.mutable("shared", own);
        let item =
            self.broadcast_item("shared", Binding::Direct(Reference::to_register(&pointer, Type::Procedure)), None);
        self.inside(Leaf::Single, vec![hir::Clause::listing(Terms::Copyprivate, vec![item], self.span)], |_| {});
        Place::at(pointer.load(), initial.ty(), Origin::Unknown)
    }
}
