//! Variables, components and namelist groups.

use super::{Typer, constants, derived_types, link_names, procedures};
use fortile_names::{EntityId, ImplicitRule, Provenance, ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Heading, Initialiser, TypeForm, TypeSpec};
use fortile_tree::{Attrs, Class, Constant, Expr, Intrinsic, Length, Member, Shape, Symbol, SymbolId, Type};
use indexmap::IndexSet;

pub(super) const MAX_OBJECT_BYTES: u64 = 1 << 46;

impl Typer<'_> {
    /// The type of a name that nothing gives one. `scope` is where the name is used.
    pub fn implicit_type(&mut self, scope: ScopeId, name: &str, span: Span) -> Fallible<(Type, Length)> {
        let is_ours = self.names[scope].provenance == Provenance::Source;
        match self.names.implicit_rule(scope, name) {
            ImplicitRule::Given(spec, scope) => self.within(scope).type_spec(spec),
            ImplicitRule::Default if !(self.options.implicit_none && is_ours) => {
                let is_integer = name.starts_with(['i', 'j', 'k', 'l', 'm', 'n']);
                let kinds = self.default_kinds(scope);
                Ok((if is_integer { kinds.integer() } else { kinds.real() }, Length::None))
            }
            ImplicitRule::Default | ImplicitRule::None => {
                let others = self.names.visible_names(scope).filter(|&other| other != name);
                let intrinsics = Intrinsic::ALL.iter().map(|intrinsic| intrinsic.name());
                Err(Diagnostic::error(span, format!("'{name}' has no declared type"))
                    .suggesting(name, others.chain(intrinsics)))
            }
        }
    }

    /// Whether the scope has a `save` with no list, or the flags stand for one.
    pub(super) fn saves_all(&self, id: ScopeId) -> bool {
        let scope = &self.names[id];
        let is_plain =
            |heading: &Heading| !procedures::prefix_attrs(heading).intersects(Attrs::RECURSIVE | Attrs::PURE);
        let is_own_procedure = scope.kind == ScopeKind::Procedure && scope.provenance == Provenance::Source;
        scope.saves_all
            || (self.options.saves_locals && is_own_procedure && self.names.heading(id).is_some_and(is_plain))
    }

    /// Declared or implicit, with the length that may follow the name.
    pub fn type_of_entity(&mut self, id: EntityId) -> Fallible<(Type, Length)> {
        let entity = &self.names[id];
        let (ty, length) = match entity.declared.ty {
            Some(spec) if entity.has(Attrs::PARENT) => self.within(entity.scope).parent_type(spec)?,
            Some(spec) if let Some(target) = self.later_type(id, spec)? => {
                let ty = derived_types::announce(self, target);
                (if spec.is_polymorphic() { Type::Class(Some(ty)) } else { Type::Derived(ty) }, Length::None)
            }
            Some(spec) => self.within(entity.scope).type_spec(spec)?,
            None if entity.declared.is_cray_pointer => (Type::INDEX, Length::None),
            None => self.implicit_type(entity.scope, &entity.name, entity.span)?,
        };
        match entity.declared.length {
            Some(length) if ty.is_character() => Ok((ty, self.within(entity.scope).length(length)?)),
            Some(_) => unsupported(entity.span, "a size after the name of a variable that is not character"),
            None => Ok((ty, length)),
        }
    }

    /// The type of a component that need not be defined yet, since the component holds only its address.
    fn later_type(&mut self, id: EntityId, spec: &TypeSpec) -> Fallible<Option<EntityId>> {
        let entity = &self.names[id];
        let is_indirect_component =
            self.names[entity.scope].kind == ScopeKind::DerivedType && entity.has(Attrs::INDIRECT);
        let TypeForm::Named(name, []) = spec.form() else { return Ok(None) };
        if !is_indirect_component {
            return Ok(None);
        }
        let target = self.within(entity.scope).type_entity(&name)?;
        if !self.parameters_of(target).is_empty() {
            return Ok(None);
        }
        // What an allocatable holds is freed with its owner, so its type must be usable too.
        let is_earlier = self.names[entity.scope].owner.is_some_and(|owner| target < owner);
        Ok(if entity.has(Attrs::ALLOCATABLE) && is_earlier && !spec.is_polymorphic() { None } else { Some(target) })
    }
}

/// The symbol with its type and its shape, both of which its value may ask for.
pub(super) fn declared(typer: &mut Typer, id: EntityId) -> Fallible<SymbolId> {
    let entity = &typer.names[id];
    let (ty, length) = typer.type_of_entity(id)?;
    let symbol = typer.begin(id, Class::Variable);
    let own = &mut typer.program.symbols[symbol];
    (own.ty, own.length) = (Some(ty), length);
    if let Some(dimensions) = entity.declared.dimensions {
        own.shape = Shape::Open(vec![Expr::integer(1, Type::INDEX, entity.span); dimensions.len()]);
        typer.program.symbols[symbol].shape = typer.within(entity.scope).shape(dimensions)?;
    }
    if let Some(cobounds) = entity.declared.codimensions {
        typer.program.symbols[symbol].cobounds = typer.within(entity.scope).shape(cobounds)?;
    }
    Ok(symbol)
}

pub(super) fn variable(typer: &mut Typer, id: EntityId) -> Fallible<SymbolId> {
    let (entity, symbol) = (&typer.names[id], declared(typer, id)?);
    let located_by = entity.declared.located_by.map(|pointer| typer.symbol(pointer)).transpose()?;
    let label = link_names::binding_label(typer, entity.scope, entity.declared.binding, &entity.name)?;
    let own = &mut typer.program.symbols[symbol];
    (own.located_by, own.link_name) = (located_by, label);
    if entity.declared.is_cray_pointer && own.ty != Some(Type::INDEX) {
        return fail(entity.span, "a Cray pointer is an integer of 8 bytes");
    }
    if let Some(problem) = problem(typer, symbol) {
        return fail(entity.span, format!("'{}' {problem}", entity.name));
    }
    let has_fixed_size = typer.program.storage_size(&typer.program.symbols[symbol]).is_some()
        && typer.program.symbols[symbol]
            .specification()
            .iter()
            .all(|part| part.as_constant().is_some() || entity.has(Attrs::INDIRECT));
    if typer.saves_all(entity.scope)
        && has_fixed_size
        && located_by.is_none()
        && !entity.has(Attrs::DUMMY | Attrs::RESULT)
    {
        typer.program.symbols[symbol].attrs |= Attrs::SAVE;
    }
    initialise(typer, id, symbol).map(|()| symbol)
}

pub(super) fn initialise(typer: &mut Typer, id: EntityId, symbol: SymbolId) -> Fallible {
    let entity = &typer.names[id];
    let initial = match entity.declared.initialiser {
        Some(Initialiser::Value(value)) if entity.has(Attrs::INDIRECT | Attrs::DUMMY) => {
            return fail(value.span, "a dummy argument, pointer or allocatable cannot be given a value here");
        }
        Some(Initialiser::Value(value)) if typer.program.symbols[symbol].is_procedure() => {
            return fail(value.span, "a procedure cannot be given a value");
        }
        Some(Initialiser::Value(value)) => constants::initial_value(typer, id, symbol, value)?,
        Some(Initialiser::Target(target)) if !entity.has(Attrs::POINTER) => {
            return fail(target.span, "only a pointer is initialised with '=>'");
        }
        // The target of a component may be of the component's own type, so it waits until that is defined.
        Some(Initialiser::Target(_)) if typer.names[entity.scope].kind == ScopeKind::DerivedType => Constant::Null,
        Some(Initialiser::Target(target)) => initial_target(typer, id, symbol, target)?,
        Some(Initialiser::Data(list)) if typer.names[entity.scope].kind == ScopeKind::DerivedType => {
            if entity.has(Attrs::INDIRECT) {
                return fail(entity.span, "a pointer or allocatable cannot be given a value here");
            }
            constants::listed_value(typer, id, symbol, list)?
        }
        // It is taken with the scope's `data` statements.
        Some(Initialiser::Data(_)) | None => return Ok(()),
    };
    typer.program.symbols[symbol].initial = Some(initial);
    Ok(())
}

pub(super) fn initial_target(
    typer: &mut Typer,
    id: EntityId,
    pointer: SymbolId,
    written: &ast::Expr,
) -> Fallible<Constant> {
    let mut expressions = typer.within(typer.names[id].scope);
    let designator = expressions.expr(written)?;
    expressions.initial_target(pointer, &designator)
}

fn problem(typer: &Typer, id: SymbolId) -> Option<&'static str> {
    let symbol = &typer.program.symbols[id];
    let is_deferred = |length: &Length| matches!(length, Length::Deferred);
    let is_assumed = |length: &Length| matches!(length, Length::Assumed);
    let has_cobounds = match &symbol.cobounds {
        Shape::Scalar => true,
        Shape::Open(_) => symbol.has(Attrs::ALLOCATABLE),
        Shape::Explicit(all) => {
            !symbol.has(Attrs::INDIRECT) && all.iter().position(|bound| bound.1.is_none()) == Some(all.len() - 1)
        }
        Shape::AssumedRank => false,
    };
    Some(match (&symbol.shape, symbol.length.all()) {
        _ if !has_cobounds => "is a coarray, so it is allocatable with cobounds ':', or only its last cobound is '*'",
        (Shape::Explicit(_), _) if symbol.has(Attrs::INDIRECT) => {
            "is allocatable or a pointer, so its bounds must be ':'"
        }
        (Shape::Open(_), _) if !symbol.has(Attrs::INDIRECT | Attrs::DUMMY) => {
            "has bounds ':', so it must be allocatable, a pointer or a dummy argument"
        }
        (Shape::AssumedRank, _) if !symbol.has(Attrs::DUMMY) || symbol.has(Attrs::VALUE) => {
            "has an assumed rank, so it must be a dummy argument that is not passed by value"
        }
        (shape, _) if shape.is_assumed_size() && !symbol.has(Attrs::DUMMY) && symbol.located_by.is_none() => {
            "has an assumed size, so it must be a dummy argument"
        }
        (Shape::Explicit(bounds), _) if bounds.iter().rev().skip(1).any(|bound| bound.1.is_none()) => {
            "is not a constant, so only its last upper bound may be '*'"
        }
        (_, lengths) if lengths.iter().any(is_deferred) && !symbol.has(Attrs::INDIRECT) => {
            "has a deferred length, so it must be allocatable or a pointer"
        }
        (_, lengths) if lengths.iter().any(is_assumed) && !symbol.has(Attrs::DUMMY | Attrs::RESULT) => {
            "has an assumed length, so it must be a dummy argument or a constant"
        }
        _ if symbol.has(Attrs::OPTIONAL | Attrs::VALUE) && !symbol.has(Attrs::DUMMY) => {
            "is not a dummy argument, so it can be neither 'optional' nor 'value'"
        }
        _ if symbol.ty == Some(Type::Typeless) && !symbol.has(Attrs::DUMMY) => {
            "has an assumed type, so it must be a dummy argument"
        }
        _ if symbol.attrs.contains(Attrs::INDIRECT) => "cannot be both allocatable and a pointer",
        _ if depends_on(typer, symbol, id) => "is used in its own bounds or length",
        _ if typer.program.storage_size(symbol).is_some_and(|size| size >= MAX_OBJECT_BYTES) => {
            "is larger than the limit of 64 TiB"
        }
        _ => return None,
    })
}

/// Whether the bounds or the length of `symbol` need `wanted`, directly or through those of others.
fn depends_on(typer: &Typer, symbol: &Symbol, wanted: SymbolId) -> bool {
    let (mut reached, mut next) = (IndexSet::new(), Some(symbol));
    for position in 0.. {
        let Some(symbol) = next else { break };
        symbol.specification().into_iter().for_each(|part| part.walk(&mut |inner| reached.extend(inner.as_symbol())));
        next = reached.get_index(position).map(|&id| &typer.program.symbols[id]);
    }
    reached.contains(&wanted)
}

pub(super) fn namelist(typer: &mut Typer, id: EntityId, written: &[EntityId]) -> Fallible<SymbolId> {
    let mut members = Vec::new();
    for &member in written {
        let (name, variable) = (typer.names[member].name.clone(), typer.symbol(member)?);
        if !matches!(typer.program.symbols[variable].class, Class::Variable) {
            return fail(typer.names[id].span, format!("a namelist group holds variables, and '{name}' is none"));
        }
        members.push(Member { name, variable });
    }
    Ok(typer.begin(id, Class::Namelist(members)))
}
