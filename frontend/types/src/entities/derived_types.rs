//! Derived types, and where their components lie.

use super::variables::{self, MAX_OBJECT_BYTES};
use super::{Typer, link_names, procedures};
use fortile_names::{EntityId, Interface, Kind, Provenance, ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast::{Declaration, Initialiser, Name, Stmt};
use fortile_tree::{ASSIGNMENT, Attrs, BoundProcedures, Class, DerivedType, Program, Symbol, SymbolId, Type, TypeId};

/// The number of a type, which may not be defined yet.
pub(super) fn announce(typer: &mut Typer, id: EntityId) -> TypeId {
    if let Some(&known) = typer.table.types.get(id) {
        return known;
    }
    let ty = typer.program.types.alloc(DerivedType {
        name: typer.names[id].name.clone(),
        alignment: 1,
        ..DerivedType::default()
    });
    typer.table.types.insert(id, ty);
    typer.table.type_entities.insert(ty, id);
    ty
}

pub(super) fn define(typer: &mut Typer, id: EntityId, inside: ScopeId) -> Fallible<SymbolId> {
    let ty = announce(typer, id);
    let symbol = typer.begin(id, Class::Type(ty));
    if typer.parameters_of(id).is_empty() {
        return lay_out(typer, id, inside, ty).map(|()| symbol);
    }
    // Only its instances have components.
    let names = typer.names;
    let parent = names.components(inside).find(|&id| names[id].has(Attrs::PARENT));
    if let Some(parent) = parent.map(|id| Name { text: names[id].name.clone(), span: names[id].span }) {
        let mut expressions = typer.within(inside);
        let defined = expressions.type_entity(&parent).and_then(|id| expressions.defined_type(id, parent.span))?;
        typer.program.types[ty].parent = Some(defined);
    }
    typer.program.types[ty].is_abstract = names[id].has(Attrs::ABSTRACT);
    Ok(symbol)
}

pub(super) fn lay_out(typer: &mut Typer, id: EntityId, inside: ScopeId, ty: TypeId) -> Fallible {
    let (entity, scope) = (&typer.names[id], &typer.names[inside]);
    let (mut components, mut size, mut alignment) = (Vec::new(), 0u64, 1);
    for component in typer.names.components(inside) {
        let component = typer.symbol(component)?;
        let own = &typer.program.symbols[component];
        let (bytes, needed) = (component_size(typer, own)?, typer.program.alignment(own));
        let own = &mut typer.program.symbols[component];
        own.offset = size.next_multiple_of(needed);
        own.attrs.set(Attrs::PRIVATE, scope.is_private(&own.name));
        (size, alignment) = (own.offset + bytes, alignment.max(needed));
        if own.has(Attrs::INDIRECT) {
            typer.postponed.push(component);
        }
        components.push(component);
    }
    let program = &typer.program;
    let parts = || components.iter().map(|&component| &program.symbols[component]);
    let owns = |part: &Symbol| {
        part.has(Attrs::ALLOCATABLE) || (!part.has(Attrs::POINTER) && program.owns_memory(part.data_type()))
    };
    let starts_set = |part: &Symbol| {
        part.has(Attrs::INDIRECT) || part.initial.is_some() || program.needs_initialisation(part.data_type())
    };
    let may_hold = |has: fn(&DerivedType) -> bool| {
        parts().filter(|part| !part.has(Attrs::POINTER)).any(|part| {
            part.data_type().is_polymorphic() || part.data_type().derived().is_some_and(|id| has(&program.types[id]))
        })
    };
    let parent = parts().find(|part| part.has(Attrs::PARENT));
    parent.iter().try_for_each(|parent| check_parent(typer, inside, parent))?;
    let is_in_module = typer.names[entity.scope].kind == ScopeKind::Module;
    let DerivedType { kinds, lengths, .. } = &program.types[ty];
    let is_always_there = |part: &Symbol| !part.has(Attrs::POINTER) && !part.is_allocatable();
    let has_lengths =
        !lengths.is_empty() || parts().any(|part| is_always_there(part) && program.has_lengths(part.data_type()));
    let mut declarations = scope.specification.iter().filter_map(Stmt::as_declaration);
    typer.program.types[ty] = DerivedType {
        name: entity.name.clone(),
        span: entity.span,
        link_prefix: is_in_module.then(|| link_names::prefix(typer.names, entity.scope)),
        // A binding suits the instances that its procedure takes, which each call checks.
        is_own: scope.provenance == Provenance::Source && kinds.is_empty(),
        kinds: kinds.clone(),
        lengths: lengths.clone(),
        has_lengths,
        parent: parent.and_then(|parent| parent.data_type().derived()),
        is_abstract: entity.has(Attrs::ABSTRACT),
        procedures: BoundProcedures::default(),
        may_be_finalised: !scope.finals.is_empty() || may_hold(|inner| inner.may_be_finalised),
        may_define_assignment: scope.get(ASSIGNMENT).is_some() || may_hold(|inner| inner.may_define_assignment),
        owns_memory: has_lengths || parts().any(owns),
        needs_initialisation: has_lengths || parts().any(starts_set),
        components,
        is_complete: true,
        is_sequence: entity.has(Attrs::BIND_C) || declarations.any(|one| matches!(one, Declaration::Sequence)),
        is_bind_c: entity.has(Attrs::BIND_C),
        size: size.next_multiple_of(alignment),
        alignment,
    };
    spread_to_holders(&mut typer.program, ty);
    Ok(())
}

fn check_parent(typer: &Typer, inside: ScopeId, parent: &Symbol) -> Fallible {
    let Some(ty) = parent.data_type().derived().filter(|&ty| !typer.program.types[ty].is_sequence) else {
        return fail(
            parent.span,
            format!("'{}' cannot be extended: it is intrinsic, bind(c) or a sequence type", parent.name),
        );
    };
    let names = typer.names;
    for own in names[inside].entities.iter().map(|&id| &names[id]).filter(|own| !own.has(Attrs::PARENT)) {
        let Some((_, inherited)) = typer.member(ty, &own.name) else { continue };
        let inherited = &names[inherited];
        let is_hidden =
            names[inherited.scope].is_private(&own.name) && names.module_of(inherited.scope) != names.module_of(inside);
        let is_override = matches!(
            (&own.kind, &inherited.kind),
            (Kind::Binding(_), Kind::Binding(_)) | (Kind::GenericBinding(_), Kind::GenericBinding(_))
        );
        if !is_hidden && !is_override {
            let error = Diagnostic::error(own.span, format!("the type inherits '{}' already", own.name));
            return Err(error.with_note(inherited.span, "declared here"));
        }
    }
    Ok(())
}

/// An earlier type may have an allocatable component of this one.
fn spread_to_holders(program: &mut Program, defined: TypeId) {
    let mut changed = vec![defined];
    while let Some(inner) = changed.pop() {
        let calls = |ty: &DerivedType| [ty.may_be_finalised, ty.may_define_assignment];
        let [finalises, assigns] = calls(&program.types[inner]);
        let holds = |part: &Symbol| !part.has(Attrs::POINTER) && part.ty == Some(Type::Derived(inner));
        for (id, outer) in program.types.iter_mut().filter(|_| finalises || assigns) {
            let before = calls(outer);
            if outer.components.iter().any(|&part| holds(&program.symbols[part])) {
                outer.may_be_finalised |= finalises;
                outer.may_define_assignment |= assigns;
            }
            if calls(outer) != before {
                changed.push(id);
            }
        }
    }
}

fn component_size(typer: &Typer, component: &Symbol) -> Fallible<u64> {
    let forbidden = Attrs::OPTIONAL | Attrs::VALUE | Attrs::SAVE | Attrs::TARGET | Attrs::PROTECTED | Attrs::BIND_C;
    let is_data_or_pointer =
        matches!(component.class, Class::Variable) || (component.is_procedure() && component.has(Attrs::POINTER));
    if component.has(forbidden) || !is_data_or_pointer {
        let error =
            Diagnostic::error(component.span, format!("the component '{}' cannot be declared so", component.name));
        return Err(error
            .with_help("it is data or a procedure pointer, and may be allocatable, contiguous, a pointer or private"));
    }
    let is_incomplete =
        matches!(component.data_type(), Type::Derived(inner) if !typer.program.types[inner].is_complete);
    match typer.program.storage_size(component) {
        Some(bytes) if bytes < MAX_OBJECT_BYTES && (!is_incomplete || component.has(Attrs::INDIRECT)) => Ok(bytes),
        _ => fail(component.span, "a component needs a complete type, constant bounds and a constant length"),
    }
}

impl Typer<'_> {
    /// Types what the definition of a component left for later.
    pub fn complete_component(&mut self, component: SymbolId) -> Fallible {
        if let Some(ty) = self.program.symbols[component].data_type().derived() {
            self.symbol(self.table.type_entity(ty))?;
        }
        let Some(id) = self.table.entity(component) else { return Ok(()) };
        if let Kind::Procedure(Interface::Like(model)) = self.names[id].kind {
            let model = self.symbol(model)?;
            self.check_own_convention(model, self.names[id].span)?;
            procedures::take_interface(self, component, model);
        }
        if self.program.symbols[component].is_procedure() {
            self.find_passed_object(id, component)?;
        }
        match self.names[id].declared.initialiser {
            // A target's own initial value may come back to this component.
            Some(Initialiser::Target(target)) if self.aimed.insert(component) => {
                let outcome = variables::initial_target(self, id, component, target);
                self.program.symbols[component].initial = self.recover(outcome);
            }
            _ => {}
        }
        Ok(())
    }
}
