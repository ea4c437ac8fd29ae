//! Enters a derived type, with its components and its bindings.

use super::associations::Link;
use super::declarations::Declarer;
use super::{Resolver, attributes, generics, units};
use crate::entity::{EntityId, Kind};
use crate::scope::{ScopeId, ScopeKind};
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::ast::{
    Access, Attribute, AttributeKind, Declaration, Entity, Initialiser, Name, Stmt, TypeDefinition, TypeForm,
    TypeKeyword, TypeSpec,
};
use fortile_tree::Attrs;

/// Returns the references that wait until every name of `scope` is known.
pub(super) fn declare<'a>(
    resolver: &mut Resolver<'a, '_>,
    scope: ScopeId,
    definition: &'a TypeDefinition,
) -> Fallible<Vec<Link<'a>>> {
    let (host, parameters) = parameters(resolver, scope, definition)?;
    let (name, inside) = (&definition.name, resolver.names.add_scope(ScopeKind::DerivedType, host));
    (resolver.names[inside].parameters, resolver.names[inside].definition) = (parameters, Some(definition));
    let id = generics::declare_homonym(resolver, scope, name)?;
    if resolver.names[id].declared.ty.is_some() || resolver.names[id].has(Attrs::DUMMY | Attrs::RESULT) {
        return Err(resolver.redeclared(name.span, id));
    }
    resolver.names[id].kind = Kind::Type(inside);
    (resolver.names[inside].owner, resolver.names[inside].specification) = (Some(id), &definition.body);
    definition.attributes.iter().try_for_each(|attribute| apply(resolver, id, inside, attribute))?;
    let mut links = components(resolver, inside, &definition.body);
    check_parameters(resolver, inside, definition)?;
    let mut binder = Binder { resolver, inside, default_access: Access::Public, links: &mut links };
    for statement in &definition.bindings {
        let outcome = binder.statement(statement);
        binder.resolver.recover(outcome);
    }
    let Some(reason) = resolver.names[id].refusal.clone() else { return Ok(links) };
    for member in resolver.names[inside].entities.clone() {
        resolver.names[member].refusal = Some(reason.clone());
    }
    Ok(Vec::new())
}

/// Their names hide the host's, as those of components do not, so they have a scope around that of the type.
fn parameters(
    resolver: &mut Resolver,
    scope: ScopeId,
    definition: &TypeDefinition,
) -> Fallible<(ScopeId, Vec<EntityId>)> {
    let (names, mut all) = (&resolver.names, Vec::new());
    for attribute in &definition.attributes {
        if let AttributeKind::Extends(parent) = &attribute.kind
            && let Some(parent) = parent.parameters[0].name().and_then(|name| names.specific(scope, &name.text))
            && let Kind::Type(inside) = names[parent].kind
        {
            let inherited = names[inside].parameters.iter();
            all.extend(inherited.map(|&id| Name { text: names[id].name.clone(), span: attribute.span }));
        }
    }
    all.extend(definition.parameters.iter().cloned());
    let host = if all.is_empty() { scope } else { resolver.names.add_scope(ScopeKind::Construct, scope) };
    Ok((host, all.iter().map(|name| resolver.declare(host, name, Kind::Bound)).collect::<Fallible<_>>()?))
}

fn check_parameters(resolver: &Resolver, inside: ScopeId, definition: &TypeDefinition) -> Fallible {
    let (names, sorts) = (&resolver.names, Attrs::KIND_PARAMETER | Attrs::LENGTH_PARAMETER);
    for name in &definition.parameters {
        let own = names[inside].get(&name.text).map(|id| &names[id]);
        if !own
            .is_some_and(|own| [Attrs::KIND_PARAMETER, Attrs::LENGTH_PARAMETER].contains(&own.attrs) && !own.is_array())
        {
            return fail(
                name.span,
                format!("'{}' must be declared as a scalar, with either 'kind' or 'len'", name.text),
            );
        }
    }
    let mut declared = names[inside].entities.iter().map(|&id| &names[id]).filter(|own| own.has(sorts));
    match declared.find(|own| definition.parameters.iter().all(|name| name.text != own.name)) {
        Some(extra) => fail(extra.span, format!("'{}' is not among the parameters of the type", extra.name)),
        None => Ok(()),
    }
}

fn apply<'a>(resolver: &mut Resolver<'a, '_>, id: EntityId, inside: ScopeId, attribute: &'a Attribute) -> Fallible {
    match &attribute.kind {
        AttributeKind::Bind(_) => resolver.names[id].attrs |= Attrs::BIND_C,
        AttributeKind::Access(access) => attributes::give_access(resolver, id, *access, attribute.span),
        AttributeKind::Abstract => resolver.names[id].attrs |= Attrs::ABSTRACT,
        AttributeKind::Extends(parent) if resolver.names[inside].entities.is_empty() => {
            let name = parent.parameters[0].name().expect("the parser has made it of a name");
            let component = resolver.names.add(inside, &name, Kind::Variable);
            (resolver.names[component].attrs, resolver.names[component].declared.ty) = (Attrs::PARENT, Some(&**parent));
            attributes::give_access(resolver, component, Access::Public, name.span);
        }
        _ => {
            return fail(
                attribute.span,
                "a type can be 'public', 'private', 'bind(c)', 'abstract' or 'extends(parent)'",
            );
        }
    }
    Ok(())
}

fn components<'a>(resolver: &mut Resolver<'a, '_>, inside: ScopeId, body: &'a [Stmt]) -> Vec<Link<'a>> {
    let mut declarer = Declarer::new(resolver, inside);
    for statement in body {
        let outcome = match statement.as_declaration() {
            Some(declaration) if belongs_in_type(declaration) => declarer.declaration(declaration, statement.span),
            _ => fail(statement.span, "expected the declaration of a component"),
        };
        declarer.resolver.recover(outcome);
    }
    let links = declarer.links;
    units::settle(resolver, inside);
    links
}

fn belongs_in_type(declaration: &Declaration) -> bool {
    match declaration {
        Declaration::Typed(..) | Declaration::Sequence | Declaration::Refused(..) => true,
        Declaration::Attribute(Attribute { kind: AttributeKind::Access(_), .. }, listed) => listed.is_empty(),
        _ => false,
    }
}

/// Enters what follows `contains`.
struct Binder<'r, 'a, 'l> {
    resolver: &'r mut Resolver<'a, 'l>,
    inside: ScopeId,
    default_access: Access,
    links: &'r mut Vec<Link<'a>>,
}

impl<'a> Binder<'_, 'a, '_> {
    fn statement(&mut self, statement: &'a Stmt) -> Fallible {
        match statement.as_declaration() {
            Some(Declaration::Attribute(Attribute { kind: AttributeKind::Access(Access::Private), .. }, listed))
                if listed.is_empty() =>
            {
                self.default_access = Access::Private;
                Ok(())
            }
            Some(Declaration::Typed(spec, attributes, bindings)) if spec.keyword == TypeKeyword::Procedure => {
                bindings.iter().try_for_each(|binding| self.specific(spec, attributes, binding))
            }
            Some(Declaration::Generic { access, name, specifics }) => {
                self.generic(access.unwrap_or(self.default_access), name, specifics)
            }
            Some(Declaration::Final(subroutines)) => {
                self.links.extend(subroutines.iter().map(|subroutine| Link::Final { inside: self.inside, subroutine }));
                Ok(())
            }
            _ => fail(statement.span, "expected 'procedure', 'generic' or 'final'"),
        }
    }

    fn specific(&mut self, spec: &TypeSpec, attributes: &'a [Attribute], written: &'a Entity) -> Fallible {
        let name = &written.name;
        let binding = self.resolver.declare(self.inside, name, Kind::Binding(None))?;
        self.resolver.names[binding].attrs |= Attrs::BINDING;
        attributes::give_access(self.resolver, binding, self.default_access, name.span);
        attributes.iter().try_for_each(|attribute| self.apply(binding, attribute))?;
        let is_deferred = self.resolver.names[binding].has(Attrs::DEFERRED);
        let procedure = match (spec.form(), &written.initialiser) {
            _ if written.dimensions.is_some() || written.length.is_some() => None,
            (TypeForm::Named(interface, []), None) if is_deferred => Some(interface),
            (TypeForm::Absent, None) if !is_deferred => Some(name.clone()),
            (TypeForm::Absent, Some(Initialiser::Target(target))) if !is_deferred => target.as_name(),
            _ => None,
        };
        let Some(procedure) = procedure else {
            return fail(
                name.span,
                "expected 'procedure :: name [=> procedure]' or 'procedure(interface), deferred :: name'",
            );
        };
        self.links.push(Link::Binding { binding, procedure });
        Ok(())
    }

    fn apply(&mut self, id: EntityId, Attribute { kind, span }: &'a Attribute) -> Fallible {
        let binding = &mut self.resolver.names[id];
        match kind {
            AttributeKind::Access(access) => attributes::give_access(self.resolver, id, *access, *span),
            AttributeKind::Deferred => binding.attrs |= Attrs::DEFERRED,
            AttributeKind::NonOverridable => binding.attrs |= Attrs::NON_OVERRIDABLE,
            AttributeKind::NoPass => binding.attrs |= Attrs::NOPASS,
            AttributeKind::Pass(dummy) => binding.declared.passed_object = dummy.as_ref(),
            _ => {
                return fail(
                    *span,
                    "a binding can be 'public', 'private', 'pass', 'nopass', 'deferred' or 'non_overridable'",
                );
            }
        }
        self.check_apart(id, *span)
    }

    fn check_apart(&self, id: EntityId, span: Span) -> Fallible {
        let binding = &self.resolver.names[id];
        if binding.attrs.contains(Attrs::DEFERRED | Attrs::NON_OVERRIDABLE) {
            return fail(span, "a deferred binding must be overridden, so it cannot be non_overridable");
        }
        if binding.has(Attrs::NOPASS) && binding.declared.passed_object.is_some() {
            return fail(span, "a binding cannot have both 'pass' and 'nopass'");
        }
        Ok(())
    }

    fn generic(&mut self, access: Access, name: &Name, added: &'a [Name]) -> Fallible {
        let (inside, names) = (self.inside, &mut self.resolver.names);
        if let Some(earlier) = names[inside].get(&name.text) {
            if names[inside].is_private(&name.text) != (access == Access::Private) {
                return fail(name.span, format!("'{}' cannot be both public and private", name.text));
            }
            if let Kind::GenericBinding(specifics) = &mut names[earlier].kind {
                specifics.extend(added);
                return Ok(());
            }
        }
        let generic = self.resolver.declare(inside, name, Kind::GenericBinding(added.iter().collect()))?;
        attributes::give_access(self.resolver, generic, access, name.span);
        Ok(())
    }
}
