//! Type-bound procedures. Their interfaces mention their type, so they are typed after it.

use super::Typer;
use fortile_names::{EntityId, Kind, ScopeId};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::Name;
use fortile_tree::{Attrs, BoundGeneric, BoundProcedures, Class, SymbolId, Type, TypeId};
use indexmap::IndexSet;
use std::rc::Rc;

impl Typer<'_> {
    /// The scope of its components and its bindings.
    pub fn inside(&self, ty: TypeId) -> ScopeId {
        let Kind::Type(inside) = self.names[self.table.type_entity(ty)].kind else { unreachable!("it is a type") };
        inside
    }

    /// The component or the binding of this name, with the type that declares it.
    pub fn member(&self, ty: TypeId, name: &str) -> Option<(TypeId, EntityId)> {
        self.program.lineage(ty).find_map(|owner| Some((owner, self.names[self.inside(owner)].get(name)?)))
    }

    fn binding_table(&mut self, ty: TypeId) -> Rc<[EntityId]> {
        if let Some(known) = self.binding_tables.get(&ty) {
            return known.clone();
        }
        let (names, inside) = (self.names, self.inside(ty));
        let mut table = self.program.types[ty].parent.map_or(Vec::new(), |parent| self.binding_table(parent).to_vec());
        let mut own = names[inside].entities.clone();
        own.retain(|&id| matches!(names[id].kind, Kind::Binding(_)));
        own.sort_by_key(|&id| &names[id].name);
        for binding in own {
            let is_overridden = |inherited: &&mut EntityId| {
                let inherited = &names[**inherited];
                let is_hidden = names[inherited.scope].is_private(&inherited.name)
                    && !inherited.has(Attrs::DEFERRED)
                    && names.module_of(inherited.scope) != names.module_of(inside);
                inherited.name == names[binding].name && !is_hidden
            };
            match table.iter_mut().rfind(is_overridden) {
                Some(place) => *place = binding,
                None => table.push(binding),
            }
        }
        self.binding_tables.entry(ty).or_insert(table.into()).clone()
    }

    /// The bindings that a generic has in this type, the inherited ones included.
    pub fn bound_specifics(&mut self, ty: TypeId, generic: &str) -> Fallible<Vec<SymbolId>> {
        let (names, mut found) = (self.names, IndexSet::new());
        for owner in self.program.lineage(ty).collect::<Vec<_>>().into_iter().rev() {
            let declared = names[self.inside(owner)].get(generic).map(|id| &names[id].kind);
            let Some(Kind::GenericBinding(specifics)) = declared else { continue };
            for specific in specifics {
                let place = self.specific_binding(owner, specific).map(|id| self.program.symbols[id].offset)?;
                found.insert(self.binding_table(ty)[place as usize]);
            }
        }
        found.into_iter().map(|binding| self.symbol(binding)).collect()
    }

    fn specific_binding(&mut self, ty: TypeId, name: &Name) -> Fallible<SymbolId> {
        match self.member(ty, &name.text) {
            Some((_, id)) if matches!(self.names[id].kind, Kind::Binding(_)) => self.symbol(id),
            _ => fail(name.span, format!("the type has no specific binding '{}'", name.text)),
        }
    }

    /// Says which dummy argument of a binding or a procedure component takes the object.
    pub(super) fn find_passed_object(&mut self, id: EntityId, symbol: SymbolId) -> Fallible {
        let entity = &self.names[id];
        if entity.has(Attrs::NOPASS) {
            return Ok(());
        }
        let dummies = self.program.signature_of(symbol).map_or(&[][..], |signature| &signature.dummies);
        let is_named = |dummy: &SymbolId| {
            entity.declared.passed_object.is_none_or(|name| name.text == self.program.symbols[*dummy].name)
        };
        let Some(position) = dummies.iter().position(is_named) else {
            let message = format!("'{}' has no interface with an argument for the object", entity.name);
            return Err(Diagnostic::error(entity.span, message).with_help("name one in 'pass', or say 'nopass'"));
        };
        self.program.symbols[symbol].passed_object = Some(position);
        Ok(())
    }

    fn owner_of(&mut self, member: EntityId) -> Fallible<TypeId> {
        let owner = self.names[self.names[member].scope].owner.expect("it is in a type");
        self.symbol(owner).map(|_| self.table.types[owner])
    }

    fn bound_procedures(&mut self, ty: TypeId) -> Fallible<BoundProcedures> {
        let (names, mut procedures) = (self.names, BoundProcedures::default());
        for &binding in self.binding_table(ty).iter() {
            procedures.table.push(self.symbol(binding)?);
        }
        for &subroutine in &names[self.inside(ty)].finals {
            let subroutine = self.symbol(subroutine)?;
            let is_for_other_kinds = self.program.subject_type(subroutine) != Some(Type::Derived(ty));
            if !is_for_other_kinds || self.program.types[ty].kinds.is_empty() {
                procedures.finals.push(subroutine);
            }
        }
        let members = self.program.lineage(ty).flat_map(|owner| &names[self.inside(owner)].entities);
        let generics = members.map(|&id| &names[id]).filter(|member| matches!(member.kind, Kind::GenericBinding(_)));
        for name in generics.map(|generic| generic.name.clone()).collect::<IndexSet<_>>() {
            procedures.generics.push(BoundGeneric { specifics: self.bound_specifics(ty, &name)?, name });
        }
        Ok(procedures)
    }

    /// Completes the types from this number on, and those that their procedures bring in. Returns the next number.
    pub fn bind_procedures(&mut self, mut next: usize) -> usize {
        self.finish_postponed();
        while next < self.program.types.len() {
            let ty = TypeId::from_raw((next as u32).into());
            if self.program.types[ty].is_complete {
                let outcome = self.bound_procedures(ty);
                self.program.types[ty].procedures = self.recover(outcome).unwrap_or_default();
                self.finish_postponed();
            }
            next += 1;
        }
        next
    }
}

pub(super) fn specific(typer: &mut Typer, id: EntityId, procedure: EntityId) -> Fallible<SymbolId> {
    let (entity, owner) = (&typer.names[id], typer.owner_of(id)?);
    let (procedure, symbol) = (typer.symbol(procedure)?, typer.begin(id, Class::Procedure(None)));
    if typer.program.signature_of(procedure).is_none() {
        return no_interface(entity.span, &typer.program.symbols[procedure].name);
    }
    typer.check_own_convention(procedure, entity.span)?;
    let place = typer.binding_table(owner).iter().position(|&binding| binding == id).expect("it is the type's own");
    let own = &mut typer.program.symbols[symbol];
    (own.class, own.offset) = (Class::Procedure(Some(procedure)), place as u64);
    own.attrs.set(Attrs::PRIVATE, typer.names[entity.scope].is_private(&entity.name));
    typer.find_passed_object(id, symbol).map(|()| symbol)
}

fn no_interface<T>(span: Span, procedure: &str) -> Fallible<T> {
    fail(span, format!("'{procedure}' is bound to a type, so it needs an explicit interface"))
}

/// Its specifics differ from type to type, so its symbol has none.
pub(super) fn generic(typer: &mut Typer, id: EntityId, specifics: &[&Name]) -> Fallible<SymbolId> {
    let (entity, owner) = (&typer.names[id], typer.owner_of(id)?);
    specifics.iter().try_for_each(|specific| typer.specific_binding(owner, specific).map(drop))?;
    let symbol = typer.begin(id, Class::Generic(Vec::new()));
    typer.program.symbols[symbol].attrs.set(Attrs::PRIVATE, typer.names[entity.scope].is_private(&entity.name));
    Ok(symbol)
}
