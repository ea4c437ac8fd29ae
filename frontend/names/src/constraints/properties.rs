//! All that the statements of a scope say about each name, and where they say it.

use super::declarations;
use crate::entity::{EntityId, Kind};
use crate::names::Names;
use crate::scope::{ScopeId, ScopeKind};
use fortile_source::Span;
use fortile_syntax::ast::{
    Access, Attribute, AttributeKind, Declaration, Entity, Expr, ExprKind, Initialiser, Intent, InterfaceKind, Listed,
    Name, TypeDefinition, TypeForm, TypeKeyword, TypeSpec,
};
use fortile_tree::Attrs;
use indexmap::IndexMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Property {
    AbstractInterface,
    Allocatable,
    AssumedType,
    Asynchronous,
    Bind,
    Constant,
    Contiguous,
    CrayPointee,
    Dummy,
    Equivalenced,
    /// By the attribute, a `procedure` statement or an interface body.
    External,
    InCommon,
    InData,
    /// In its declaration.
    Initialised,
    IntentIn,
    /// `intent(out)` or `intent(inout)`.
    IntentToSet,
    Intrinsic,
    Optional,
    Pointer,
    Polymorphic,
    Private,
    /// Of any sort, declared here or not.
    Procedure,
    Protected,
    Public,
    Result,
    Save,
    StatementFunction,
    Target,
    Value,
    Volatile,
}

impl Property {
    /// Completes "it is".
    pub fn words(self) -> &'static str {
        match self {
            Self::AbstractInterface => "an abstract interface",
            Self::Allocatable => "allocatable",
            Self::AssumedType => "of assumed type",
            Self::Asynchronous => "asynchronous",
            Self::Bind => "bind(c)",
            Self::Constant => "a named constant",
            Self::Contiguous => "contiguous",
            Self::CrayPointee => "what a Cray pointer points at",
            Self::Dummy => "a dummy argument",
            Self::Equivalenced => "equivalenced",
            Self::External => "external",
            Self::InCommon => "in a common block",
            Self::InData => "in a data statement",
            Self::Initialised => "given an initial value",
            Self::IntentIn => "intent(in)",
            Self::IntentToSet => "intent(out) or intent(inout)",
            Self::Intrinsic => "intrinsic",
            Self::Optional => "optional",
            Self::Pointer => "a pointer",
            Self::Polymorphic => "polymorphic",
            Self::Private => "private",
            Self::Procedure => "a procedure",
            Self::Protected => "protected",
            Self::Public => "public",
            Self::Result => "a function's result",
            Self::Save => "saved",
            Self::StatementFunction => "a statement function",
            Self::Target => "a target",
            Self::Value => "passed by value",
            Self::Volatile => "volatile",
        }
    }

    fn of_attribute(attribute: &Attribute) -> Option<Property> {
        Some(match attribute.kind {
            AttributeKind::Access(Access::Private) => Self::Private,
            AttributeKind::Access(Access::Public) => Self::Public,
            AttributeKind::Allocatable => Self::Allocatable,
            AttributeKind::Asynchronous => Self::Asynchronous,
            AttributeKind::Bind(_) => Self::Bind,
            AttributeKind::Contiguous => Self::Contiguous,
            AttributeKind::External => Self::External,
            AttributeKind::Intent(Intent::In) => Self::IntentIn,
            AttributeKind::Intent(Intent::Out | Intent::InOut) => Self::IntentToSet,
            AttributeKind::Intrinsic => Self::Intrinsic,
            AttributeKind::Optional => Self::Optional,
            AttributeKind::Pointer => Self::Pointer,
            AttributeKind::Protected => Self::Protected,
            AttributeKind::Save => Self::Save,
            AttributeKind::Target => Self::Target,
            AttributeKind::Value => Self::Value,
            AttributeKind::Volatile => Self::Volatile,
            AttributeKind::Abstract
            | AttributeKind::Codimension(_)
            | AttributeKind::Deferred
            | AttributeKind::Dimension(_)
            | AttributeKind::Extends(_)
            | AttributeKind::Kind
            | AttributeKind::Len
            | AttributeKind::NoArgCheck
            | AttributeKind::NonOverridable
            | AttributeKind::NoPass
            | AttributeKind::Parameter
            | AttributeKind::Pass(_) => return None,
        })
    }

    fn of_type(spec: &TypeSpec) -> Option<Property> {
        match spec.form() {
            _ if spec.keyword == TypeKeyword::Procedure => Some(Self::External),
            _ if spec.is_polymorphic() => Some(Self::Polymorphic),
            TypeForm::Assumed => Some(Self::AssumedType),
            _ => None,
        }
    }
}

pub(super) struct Subject {
    pub name: String,
    /// What the name stands for in the end.
    pub entity: Option<EntityId>,
    pub properties: Vec<(Property, Span)>,
}

impl Subject {
    /// Where it is first given the property.
    pub fn place(&self, wanted: Property) -> Option<Span> {
        self.properties.iter().find(|given| given.0 == wanted).map(|given| given.1)
    }

    pub fn has(&self, wanted: Property) -> bool {
        self.place(wanted).is_some()
    }
}

pub(super) fn of_scope(names: &Names, id: ScopeId) -> IndexMap<String, Subject> {
    let (scope, mut survey) = (&names[id], Survey::default());
    if let Some((heading, spec)) = scope.unit.and_then(|unit| Some((&unit.heading, unit.heading.result_type.as_ref()?)))
    {
        survey.add(heading.result_name(), Property::of_type(spec));
    }
    declarations(scope).for_each(|declaration| survey.declaration(declaration));
    for subject in survey.subjects.values_mut() {
        let Some(local) = scope.get(&subject.name) else { continue };
        let ultimate = names.ultimate(local);
        let (span, entity) = (names[local].span, &names[ultimate]);
        let by_kind: &[Property] = match entity.kind {
            Kind::Constant(_) => &[Property::Constant],
            Kind::StatementFunction { .. } => &[Property::StatementFunction],
            Kind::Procedure(_) | Kind::Intrinsic => &[Property::Procedure],
            _ => &[],
        };
        subject.entity = Some(ultimate);
        subject.properties.extend(by_kind.iter().map(|&property| (property, span)));
        for (attrs, property) in [(Attrs::DUMMY, Property::Dummy), (Attrs::RESULT, Property::Result)] {
            if entity.has(attrs) && scope.kind != ScopeKind::DerivedType {
                subject.properties.push((property, span));
            }
        }
    }
    survey.subjects
}

#[derive(Default)]
struct Survey {
    subjects: IndexMap<String, Subject>,
}

impl Survey {
    fn add(&mut self, name: &Name, properties: impl IntoIterator<Item = Property>) {
        let new = || Subject { name: name.text.clone(), entity: None, properties: Vec::new() };
        let subject = self.subjects.entry(name.text.clone()).or_insert_with(new);
        subject.properties.extend(properties.into_iter().map(|property| (property, name.span)));
    }

    fn declaration(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::Typed(spec, attributes, entities) => {
                entities.iter().for_each(|entity| self.typed_entity(spec, attributes, entity))
            }
            Declaration::Attribute(attribute, listed) => {
                for item in listed {
                    if let Listed::Entity(entity) = item {
                        self.add(&entity.name, Property::of_attribute(attribute));
                    }
                }
            }
            Declaration::Common(groups) => {
                let members = groups.iter().flat_map(|group| &group.members);
                members.for_each(|member| self.add(&member.name, [Property::InCommon]))
            }
            Declaration::Equivalence(sets) => {
                sets.iter().flatten().for_each(|object| self.object(object, Property::Equivalenced))
            }
            Declaration::Data(sets) => {
                sets.iter().flat_map(|set| &set.0).for_each(|object| self.object(object, Property::InData))
            }
            Declaration::CrayPointers(pairs) => {
                pairs.iter().for_each(|pair| self.add(&pair.pointee.name, [Property::CrayPointee]))
            }
            Declaration::DerivedType(TypeDefinition { name, attributes, .. }) => {
                let access = attributes.iter().filter(|attribute| matches!(attribute.kind, AttributeKind::Access(_)));
                self.add(name, access.filter_map(Property::of_attribute))
            }
            Declaration::Interface { kind, bodies, .. } => {
                let is_abstract = matches!(kind, InterfaceKind::Abstract);
                let property = if is_abstract { Property::AbstractInterface } else { Property::External };
                bodies.iter().for_each(|body| self.add(&body.heading.name, [property]))
            }
            _ => {}
        }
    }

    fn typed_entity(&mut self, spec: &TypeSpec, attributes: &[Attribute], entity: &Entity) {
        self.add(&entity.name, attributes.iter().filter_map(Property::of_attribute).chain(Property::of_type(spec)));
        let is_constant = attributes.iter().any(|attribute| matches!(attribute.kind, AttributeKind::Parameter));
        match entity.initialiser {
            Some(Initialiser::Data(_)) => self.add(&entity.name, [Property::InData]),
            Some(_) if !is_constant => self.add(&entity.name, [Property::Initialised]),
            _ => {}
        }
    }

    fn object(&mut self, object: &Expr, property: Property) {
        if let ExprKind::ImpliedDo(items, _) = &object.kind {
            items.iter().for_each(|item| self.object(item, property));
        } else if let Some(text) = object.root_name() {
            self.add(&Name { text, span: object.span }, [property]);
        }
    }
}
