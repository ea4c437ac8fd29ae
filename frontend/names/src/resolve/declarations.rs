//! Enters the names that declarations introduce, and notes what they say of each.

use super::associations::Link;
use super::{Resolver, attributes, derived_types, directives, generics, units};
use crate::entity::{EntityId, Interface, Kind, Value};
use crate::scope::{Common, ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{
    self, Arg, Attribute, AttributeKind, CrayPointer, Declaration, ExprKind, Group, Initialiser, InterfaceKind, Listed,
    Name, Operator, TypeForm, TypeKeyword, TypeSpec, Unit,
};
use fortile_tree::Attrs;

pub(super) struct Declarer<'r, 'a, 'l> {
    pub resolver: &'r mut Resolver<'a, 'l>,
    scope: ScopeId,
    /// The references in declarations, which wait until every name of the scope is known.
    pub links: Vec<Link<'a>>,
    /// These wait too, since they may import any of those names.
    pub interface_bodies: Vec<ScopeId>,
}

impl<'r, 'a, 'l> Declarer<'r, 'a, 'l> {
    pub fn new(resolver: &'r mut Resolver<'a, 'l>, scope: ScopeId) -> Self {
        Declarer { resolver, scope, links: Vec::new(), interface_bodies: Vec::new() }
    }

    pub fn declaration(&mut self, declaration: &'a Declaration, span: Span) -> Fallible {
        match declaration {
            Declaration::Typed(spec, attributes, entities) => {
                for entity in entities {
                    let outcome = self.typed_entity(spec, attributes, entity);
                    self.resolver.recover(outcome);
                }
            }
            Declaration::Attribute(attribute, listed) => self.attribute_statement(attribute, listed)?,
            Declaration::Parameter(definitions) => definitions.iter().try_for_each(|one| self.parameter(one))?,
            Declaration::ImplicitNone { types, externals } => {
                let implicit = &mut self.resolver.names[self.scope].implicit;
                implicit.no_types |= types;
                implicit.no_externals |= externals;
            }
            Declaration::Implicit(rules) => {
                rules.iter().try_for_each(|(spec, letters)| self.implicit(spec, letters))?
            }
            Declaration::Import(names) if names.is_empty() => self.resolver.names[self.scope].sees_host = true,
            Declaration::Import(names) => names.iter().try_for_each(|name| self.import(name))?,
            Declaration::Common(groups) => groups.iter().try_for_each(|group| self.common(group))?,
            Declaration::Namelist(groups) => groups.iter().try_for_each(|group| self.namelist(group))?,
            Declaration::Equivalence(sets) => sets.iter().try_for_each(|set| self.equivalence(set))?,
            Declaration::CrayPointers(pairs) => pairs.iter().try_for_each(|pair| self.cray_pointer(pair))?,
            Declaration::DerivedType(definition) => {
                self.links.extend(derived_types::declare(self.resolver, self.scope, definition)?)
            }
            Declaration::Generic { access, name, specifics } => {
                let generic = self.generic(name, Vec::new(), specifics)?;
                access.iter().for_each(|&access| attributes::give_access(self.resolver, generic, access, name.span));
            }
            Declaration::Final(_) => return fail(span, "'final' belongs after the 'contains' of a derived type"),
            Declaration::Interface { kind, bodies, procedures } => self.interface_block(kind, bodies, procedures)?,
            Declaration::Enum(enumerators) => self.enumerators(enumerators)?,
            Declaration::Directive(directive) => directives::declare(self.resolver, self.scope, directive),
            Declaration::Refused(name, reason) => self.refused(name.as_ref(), reason)?,
            Declaration::Sequence if self.resolver.names[self.scope].kind != ScopeKind::DerivedType => {
                return fail(span, "'sequence' belongs in a derived type");
            }
            // `use` statements are taken first, and the others declare nothing.
            Declaration::Use(_) | Declaration::Sequence | Declaration::Data(_) => {}
        }
        Ok(())
    }

    fn local(&mut self, name: &Name) -> Fallible<EntityId> {
        self.resolver.local(self.scope, name)
    }

    /// The entity with its bounds, if any follow the name.
    fn shaped(&mut self, written: &'a ast::Entity) -> Fallible<EntityId> {
        let id = self.local(&written.name)?;
        if let Some(dimensions) = &written.dimensions {
            attributes::give_shape(&mut self.resolver.names[id], dimensions, written.name.span)?;
        }
        if let Some(cobounds) = &written.codimensions {
            attributes::give_cobounds(&mut self.resolver.names[id], cobounds, written.name.span)?;
        }
        Ok(id)
    }

    fn typed_entity(&mut self, spec: &'a TypeSpec, attributes: &'a [Attribute], written: &'a ast::Entity) -> Fallible {
        let id = self.local(&written.name)?;
        let entity = &self.resolver.names[id];
        let takes_type = match entity.kind {
            Kind::Undecided | Kind::Variable | Kind::Intrinsic | Kind::Procedure(Interface::Implicit) => true,
            // The type may confirm the implicit one.
            Kind::Constant(Value::Written(_)) => true,
            _ => false,
        };
        if !takes_type || entity.declared.ty.is_some() {
            return Err(self.resolver.redeclared(written.name.span, id));
        }
        self.shaped(written)?;
        let entity = &mut self.resolver.names[id];
        entity.declared.length = written.length.as_ref();
        match (spec.keyword, spec.form()) {
            (TypeKeyword::Procedure, form) => {
                attributes::make_procedure(entity, written.name.span)?;
                match form {
                    TypeForm::Absent => {}
                    TypeForm::Named(interface, []) => {
                        self.links.push(Link::Interface { procedure: id, interface, spec })
                    }
                    _ => entity.declared.ty = Some(spec),
                }
            }
            _ => entity.declared.ty = Some(spec),
        }
        for attribute in attributes {
            // Bounds after the name override the attribute.
            if !(matches!(attribute.kind, AttributeKind::Dimension(_)) && written.dimensions.is_some()) {
                attributes::apply(self.resolver, id, attribute)?;
            }
        }
        let is_constant = attributes.iter().any(|attribute| matches!(attribute.kind, AttributeKind::Parameter));
        match &written.initialiser {
            Some(Initialiser::Value(value)) if is_constant => self.constant(id, Value::Written(value), value.span),
            _ if is_constant => fail(written.name.span, "a named constant needs a value, after '='"),
            Some(initialiser) => {
                let is_component = self.resolver.names[self.scope].kind == ScopeKind::DerivedType;
                let entity = &mut self.resolver.names[id];
                entity.declared.initialiser = Some(initialiser);
                entity.attrs.set(Attrs::SAVE, !is_component);
                Ok(())
            }
            None => Ok(()),
        }
    }

    fn attribute_statement(&mut self, attribute: &'a Attribute, listed: &'a [Listed]) -> Fallible {
        let scope = &mut self.resolver.names[self.scope];
        match attribute.kind {
            AttributeKind::Save if listed.is_empty() => scope.saves_all = true,
            AttributeKind::Access(access) if listed.is_empty() => scope.default_access = access,
            _ if listed.is_empty() => return fail(attribute.span, "this statement needs a list of names"),
            _ => {}
        }
        for item in listed {
            match (&attribute.kind, item) {
                (AttributeKind::Save, Listed::Group(_)) => {}
                (AttributeKind::Bind(binding), Listed::Group(block)) => self.block(block).binding = Some(binding),
                (_, Listed::Group(block)) => return fail(block.span, "a common block can have only 'save' and 'bind'"),
                (AttributeKind::Access(access), Listed::Entity(entity)) => {
                    let name = &entity.name;
                    self.resolver.names[self.scope].access.insert(name.text.clone(), (*access, name.span));
                }
                (AttributeKind::Volatile | AttributeKind::Asynchronous, Listed::Entity(entity)) => {
                    self.links.push(Link::Volatile(&entity.name))
                }
                (_, Listed::Entity(entity)) => {
                    let id = self.shaped(entity)?;
                    attributes::apply(self.resolver, id, attribute)?;
                }
            }
        }
        Ok(())
    }

    fn parameter(&mut self, definition: &'a Arg) -> Fallible {
        let Some((name, value)) = definition.keyword.as_ref().zip(definition.expr()) else {
            return fail(definition.span, "expected 'name = value'");
        };
        let id = self.local(name)?;
        self.constant(id, Value::Written(value), name.span)
    }

    fn constant(&mut self, id: EntityId, value: Value<'a>, span: Span) -> Fallible {
        let entity = &mut self.resolver.names[id];
        if !matches!(entity.kind, Kind::Undecided | Kind::Variable) {
            return Err(self.resolver.redeclared(span, id));
        }
        if entity.has(Attrs::DUMMY | Attrs::RESULT | Attrs::COMMON | Attrs::INDIRECT) {
            let rule =
                "a named constant is no dummy argument, result, pointer, allocatable or member of a common block";
            return Err(Diagnostic::error(span, format!("'{}' cannot be a constant", entity.name)).with_help(rule));
        }
        entity.kind = Kind::Constant(value);
        Ok(())
    }

    fn enumerators(&mut self, enumerators: &'a [ast::Entity]) -> Fallible {
        let mut previous = None;
        for ast::Entity { name, initialiser, .. } in enumerators {
            let written = if let Some(Initialiser::Value(value)) = initialiser { Some(value) } else { None };
            let kind = Kind::Constant(Value::Enumerator { written, previous });
            previous = Some(self.resolver.declare(self.scope, name, kind)?);
        }
        Ok(())
    }

    fn implicit(&mut self, spec: &'a TypeSpec, ranges: &[Arg]) -> Fallible {
        let letter = |name: Option<Name>| name.filter(|name| name.text.len() == 1).map(|name| name.text.as_bytes()[0]);
        for range in ranges {
            let ends = match range.expr().map(|written| &written.kind) {
                Some(ExprKind::Binary(Operator::Subtract, first, last)) => [first.as_name(), last.as_name()],
                _ => [range.name(), range.name()],
            };
            let [Some(first), Some(last)] = ends.map(letter) else {
                return fail(range.span, "expected a letter or a range of letters");
            };
            self.resolver.names[self.scope].implicit.rules.push((first..=last, spec));
        }
        Ok(())
    }

    fn import(&mut self, name: &Name) -> Fallible {
        let names = &self.resolver.names;
        let host = names[self.scope].parent.expect("only a file has no host");
        match (names.lookup(host, &name.text), names[self.scope].get(&name.text)) {
            _ if names[self.scope].sees_host => Ok(()),
            (Some(origin), Some(local)) if names.ultimate(origin) == names.ultimate(local) => Ok(()),
            (Some(origin), _) => self.resolver.declare(self.scope, name, Kind::Hosted(origin)).map(drop),
            (None, _) => Err(Diagnostic::error(name.span, format!("the host has no '{}' to import", name.text))
                .suggesting(&name.text, names.visible_names(host))),
        }
    }

    fn block(&mut self, name: &Name) -> &mut Common<'a> {
        let commons = &mut self.resolver.names[self.scope].commons;
        commons.entry(name.text.clone()).or_insert(Common { span: name.span, members: Vec::new(), binding: None })
    }

    fn common(&mut self, group: &'a Group) -> Fallible {
        for written in &group.members {
            let id = self.shaped(written)?;
            let member = &mut self.resolver.names[id];
            if member.has(Attrs::COMMON | Attrs::DUMMY | Attrs::RESULT | Attrs::ALLOCATABLE)
                || !matches!(member.kind, Kind::Undecided | Kind::Variable | Kind::Procedure(_))
            {
                let message = format!("'{}' cannot be put in this common block", member.name);
                let rule = "a member is a local variable that is not allocatable, and is in no other block";
                return Err(Diagnostic::error(written.name.span, message).with_help(rule));
            }
            member.attrs |= Attrs::COMMON;
            self.block(&group.name).members.push(id);
        }
        Ok(())
    }

    fn namelist(&mut self, group: &'a Group) -> Fallible {
        if group.name.text.is_empty() {
            return fail(
                group.members[0].name.span,
                "expected the name of a namelist group, between slashes, before this",
            );
        }
        let id = match self.resolver.names[self.scope].get(&group.name.text) {
            Some(id) if matches!(self.resolver.names[id].kind, Kind::Namelist(_)) => id,
            _ => self.resolver.declare(self.scope, &group.name, Kind::Namelist(Vec::new()))?,
        };
        self.links.extend(group.members.iter().map(|member| Link::Member { group: id, member: &member.name }));
        Ok(())
    }

    fn equivalence(&mut self, set: &'a [ast::Expr]) -> Fallible {
        for object in set {
            let Some(text) = object.root_name() else { return fail(object.span, "expected a variable") };
            let id = self.local(&Name { text, span: object.span })?;
            self.resolver.names[id].attrs |= Attrs::EQUIVALENCED;
        }
        self.resolver.names[self.scope].equivalences.push(set);
        Ok(())
    }

    fn cray_pointer(&mut self, pair: &'a CrayPointer) -> Fallible {
        let (pointer, pointee) = (self.local(&pair.pointer)?, self.shaped(&pair.pointee)?);
        self.resolver.mentions.entry(pointee).or_default().push(pointer);
        attributes::make_data(&mut self.resolver.names[pointer], pair.pointer.span)?;
        self.resolver.names[pointer].declared.is_cray_pointer = true;
        let pointee = &mut self.resolver.names[pointee];
        if pointee.has(Attrs::DUMMY) || matches!(pointee.kind, Kind::Procedure(_)) {
            let feature = "a Cray pointer to a procedure or a dummy argument";
            pointee.refuse(Diagnostic::unsupported(pair.pointer.span, feature));
        }
        pointee.declared.located_by = Some(pointer);
        pointee.attrs |= Attrs::TARGET;
        Ok(())
    }

    fn interface_block(&mut self, kind: &'a InterfaceKind, bodies: &'a [Unit], listed: &'a [Name]) -> Fallible {
        let mut specifics = Vec::new();
        for body in bodies {
            let declared = generics::declare_homonym(self.resolver, self.scope, &body.heading.name);
            let Some(id) = self.resolver.recover(declared) else { continue };
            if self.resolver.names[id].declared.ty.is_some() {
                return Err(self.resolver.redeclared(body.heading.name.span, id));
            }
            self.resolver.names[id].attrs.set(Attrs::ABSTRACT, matches!(kind, InterfaceKind::Abstract));
            self.interface_bodies.push(units::add_scope(self.resolver, ScopeKind::InterfaceBody, self.scope, id, body));
            specifics.push(id);
        }
        let InterfaceKind::Generic(name) = kind else {
            return listed
                .first()
                .map_or(Ok(()), |first| fail(first.span, "only a generic interface can list procedures"));
        };
        self.generic(name, specifics, listed).map(drop)
    }

    fn generic(&mut self, name: &Name, bodies: Vec<EntityId>, listed: &'a [Name]) -> Fallible<EntityId> {
        let generic = generics::extend(self.resolver, self.scope, name, bodies)?;
        self.links.extend(listed.iter().map(|specific| Link::Specific { generic, specific }));
        Ok(generic)
    }

    /// What a refused statement declares cannot be used, and the rest of its module can.
    fn refused(&mut self, name: Option<&Name>, reason: &Diagnostic) -> Fallible {
        let scope = &self.resolver.names[self.scope];
        let id = match (name, scope.owner) {
            (Some(name), _) => self.local(name)?,
            (None, Some(owner)) if scope.kind != ScopeKind::Module => owner,
            (None, _) => return Err(reason.clone()),
        };
        self.resolver.names[id].refuse(reason.clone());
        Ok(())
    }
}
