//! The statements of a specification part.

use crate::analyser::Analyser;
use crate::scope::ScopeKind;
use crate::type_specs::expression_of;
use crate::*;
use fortile_source::{Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, Attribute, Declaration, Entity, Initialiser, Name, TypeKeyword, TypeSpec};

pub(crate) const SIMPLE_ATTRIBUTES: &[(&str, Attrs)] = &[
    ("allocatable", Attrs::ALLOCATABLE),
    ("contiguous", Attrs::CONTIGUOUS),
    ("nopass", Attrs::NOPASS),
    ("optional", Attrs::OPTIONAL),
    ("pointer", Attrs::POINTER),
    ("protected", Attrs::PROTECTED),
    ("save", Attrs::SAVE),
    ("target", Attrs::TARGET),
    ("value", Attrs::VALUE),
    ("volatile", Attrs::VOLATILE),
];

impl Analyser<'_> {
    pub fn declaration(&mut self, declaration: &Declaration, span: Span) -> Fallible {
        match declaration {
            Declaration::Typed(spec, attributes, entities) => {
                for entity in entities {
                    let outcome = self.typed_entity(spec, attributes, entity);
                    if self.recover(outcome).is_none() {
                        self.spoil(&entity.name);
                    }
                }
            }
            Declaration::Attribute(attribute, entities) => self.attribute_statement(attribute, entities)?,
            Declaration::Parameter(definitions) => {
                for definition in definitions {
                    let Some(name) = &definition.keyword else {
                        return fail(definition.span, "expected 'name = value'");
                    };
                    let id = self.local(name)?;
                    self.define_constant(id, expression_of(definition)?)?;
                }
            }
            Declaration::ImplicitNone => self.current().implicit.clear(),
            Declaration::Implicit(rules) => {
                rules.iter().try_for_each(|(spec, letters)| self.implicit_rule(spec, letters))?
            }
            Declaration::Use(statement) => self.use_module(statement)?,
            Declaration::Import(names) => {
                self.current().imports.get_or_insert_default().extend(names.iter().map(|name| name.text.clone()))
            }
            Declaration::Common(list) => self.common(list, span)?,
            Declaration::CrayPointers(pairs) => pairs.iter().try_for_each(|pair| self.cray_pointer(pair, span))?,
            Declaration::Namelist(list) => self.namelist(list)?,
            Declaration::Equivalence(sets) => self.current().equivalences.extend(sets.iter().cloned()),
            Declaration::DerivedType { name, attributes, body } => self.define_type(name, attributes, body)?,
            Declaration::Interface { generic, is_abstract, bodies, procedures } => {
                self.interface_block(generic.as_ref(), *is_abstract, bodies, procedures)?
            }
            Declaration::Enum(enumerators) => self.enumerators(enumerators)?,
            Declaration::Refused(_, error) => return Err(error.clone()),
            Declaration::Sequence => return fail(span, "'sequence' belongs in a derived type"),
            // These wait until every name is declared.
            Declaration::Data(_) | Declaration::Directive(_) => {}
        }
        Ok(())
    }

    /// Makes later uses of a name whose declaration failed repeat that error, and not invent others.
    fn spoil(&mut self, name: &Name) {
        let Some(error) = self.diagnostics.last().map(|error| error.message.clone()) else { return };
        if let Ok(id) = self.local(name) {
            let symbol = self.symbol_mut(id);
            if symbol.ty.is_none() {
                symbol.class = Class::Unusable(error);
            }
        }
    }

    fn typed_entity(&mut self, spec: &TypeSpec, attributes: &[Attribute], entity: &Entity) -> Fallible {
        let id = self.local(&entity.name)?;
        if spec.keyword == TypeKeyword::Procedure {
            self.procedure_declaration(id, spec)?;
        } else {
            let (ty, length) = self.type_spec(spec)?;
            let length = entity.length.as_ref().map_or(Ok(length), |length| self.length(length))?;
            if entity.length.is_some() && ty != Type::Character {
                return unsupported(entity.name.span, "a size after the name of a variable that is not character");
            }
            // A dummy used in an earlier bound has been typed implicitly, and may be confirmed.
            let confirms = (self.symbol(id).has(Attrs::DUMMY) || self.is_cray_pointer(id))
                && matches!(self.symbol(id).class, Class::Variable)
                && self.symbol(id).ty == Some(ty);
            let can_have_type = matches!(
                self.symbol(id).class,
                Class::Undecided | Class::Variable | Class::Procedure(None) | Class::Intrinsic(_)
            );
            if !can_have_type || (self.symbol(id).ty.is_some() && !confirms) {
                return Err(self.redeclared(&entity.name, id));
            }
            let symbol = self.symbol_mut(id);
            (symbol.ty, symbol.length) = (Some(ty), length);
        }
        let is_constant = attributes.iter().any(|attribute| attribute.name.text == "parameter");
        attributes
            .iter()
            .filter(|attribute| attribute.name.text != "parameter")
            .try_for_each(|attribute| self.apply_attribute(id, attribute))?;
        self.apply_dimensions(id, entity.dimensions.as_deref())?;
        match &entity.initialiser {
            Some(Initialiser::Value(value)) if is_constant => self.define_constant(id, value),
            _ if is_constant => fail(entity.name.span, "a named constant needs a value"),
            Some(Initialiser::Value(value)) if !self.symbol(id).has(Attrs::INDIRECT | Attrs::DUMMY) => {
                let initial = self.initial_value(id, value)?;
                self.initialise(id, initial);
                Ok(())
            }
            Some(Initialiser::Value(value)) => {
                fail(value.span, "a dummy argument, pointer or allocatable cannot be given a value here")
            }
            Some(Initialiser::Target(target)) if target.as_call().is_some_and(|call| call.0.text == "null") => {
                self.initialise(id, Constant::Null);
                Ok(())
            }
            Some(Initialiser::Target(target)) => unsupported(target.span, "initialising a pointer with a target"),
            Some(Initialiser::Data(values)) => self.data_set(&[entity.name.clone().into()], values),
            None => Ok(()),
        }
    }

    fn initialise(&mut self, id: SymbolId, value: Constant) {
        let is_component = self.current().kind == ScopeKind::DerivedType;
        let symbol = self.symbol_mut(id);
        symbol.initial = Some(value);
        symbol.attrs.set(Attrs::SAVE, !is_component);
        if !symbol.is_procedure() {
            symbol.class = Class::Variable;
        }
    }

    fn procedure_declaration(&mut self, id: SymbolId, spec: &TypeSpec) -> Fallible {
        let mut interface = None;
        if let [written] = &spec.parameters[..] {
            match written.name().and_then(|name| self.specific_named(&name)) {
                Some(found) => interface = Some(found),
                None => {
                    let (ty, length) = self.type_spec(&TypeSpec { keyword: TypeKeyword::Type, ..spec.clone() })?;
                    (self.symbol_mut(id).ty, self.symbol_mut(id).length) = (Some(ty), length);
                }
            }
        }
        self.symbol_mut(id).class = Class::Procedure(interface);
        Ok(())
    }

    pub fn apply_dimensions(&mut self, id: SymbolId, dimensions: Option<&[Arg]>) -> Fallible {
        if let Some(dimensions) = dimensions {
            let shape = self.shape(dimensions)?;
            let symbol = self.symbol_mut(id);
            (symbol.shape, symbol.class) = (shape, Class::Variable);
        }
        Ok(())
    }

    fn apply_attribute(&mut self, id: SymbolId, attribute: &Attribute) -> Fallible {
        let Attribute { name, args } = attribute;
        let added = match name.text.as_str() {
            "dimension" if args.is_empty() => return Ok(()),
            "dimension" => return self.apply_dimensions(id, Some(args)),
            "intent" => match args.first().and_then(Arg::name).as_ref().map(|intent| intent.text.as_str()) {
                _ if !self.symbol(id).has(Attrs::DUMMY) => {
                    return fail(name.span, format!("'{}' is not a dummy argument", self.symbol(id).name));
                }
                Some("in") => Attrs::IN,
                Some("out") => Attrs::OUT,
                Some("inout") => Attrs::IN | Attrs::OUT,
                _ => return fail(name.span, "the intent is 'in', 'out' or 'inout'"),
            },
            "external" if self.symbol(id).is_procedure() => return Ok(()),
            "external" => {
                self.symbol_mut(id).class = Class::Procedure(None);
                return Ok(());
            }
            "intrinsic" => {
                let written = self.symbol(id).name.clone();
                if carried::is_known(&written, true) || carried::is_known(&written, false) {
                    return Ok(());
                }
                let found = Intrinsic::named(&written, self.importing);
                self.symbol_mut(id).class = found.map_or_else(
                    || Class::Unusable(format!("not supported: the intrinsic '{written}'")),
                    Class::Intrinsic,
                );
                return Ok(());
            }
            "private" | "public" => {
                let written = self.symbol(id).name.clone();
                self.current().privacy.insert(written, name.text == "private");
                return Ok(());
            }
            "bind" => {
                self.symbol_mut(id).link_name = Some(self.binding_label(attribute, &self.symbol(id).name.clone())?)
                    .filter(|label| !label.is_empty());
                Attrs::BIND_C
            }
            "asynchronous" => Attrs::VOLATILE,
            "pass" => return unsupported(name.span, "passed-object dummy arguments"),
            "codimension" => return unsupported(name.span, "coarrays"),
            "pointer" if !args.is_empty() => return fail(name.span, "a Cray pointer needs a statement of its own"),
            word => match SIMPLE_ATTRIBUTES.iter().find(|known| known.0 == word) {
                Some(known) => known.1,
                None => {
                    let known = SIMPLE_ATTRIBUTES.iter().map(|known| known.0).chain([
                        "dimension",
                        "intent",
                        "parameter",
                        "external",
                    ]);
                    return Err(fortile_source::Diagnostic::error(name.span, format!("unknown attribute '{word}'"))
                        .suggesting(word, known));
                }
            },
        };
        self.symbol_mut(id).attrs |= added;
        Ok(())
    }

    pub fn binding_label(&mut self, attribute: &Attribute, name: &str) -> Fallible<String> {
        let Some(label) = attribute.args.get(1) else { return Ok(name.trim_matches('/').into()) };
        let value = self.expr(expression_of(label)?)?;
        match self.constant(&value)?.as_text() {
            Some(text) => Ok(String::from_utf8_lossy(text.trim_ascii()).into_owned()),
            None => fail(label.span, "expected a character constant"),
        }
    }

    fn attribute_statement(&mut self, attribute: &Attribute, entities: &[Entity]) -> Fallible {
        let word = attribute.name.text.as_str();
        match word {
            "save" if entities.is_empty() => self.current().saves_all = true,
            "private" | "public" if entities.is_empty() => self.current().private_by_default = word == "private",
            "private" | "public" => self
                .current()
                .privacy
                .extend(entities.iter().map(|entity| (entity.name.text.clone(), word == "private"))),

            _ => {
                for entity in entities {
                    let outer = self.lookup(&entity.name.text).filter(|_| matches!(word, "volatile" | "asynchronous"));
                    let id = match outer {
                        Some(id) => id,
                        None if entity.name.text.starts_with('/') => {
                            self.group(&entity.name, Class::Common(Vec::new()))?
                        }
                        None => self.local(&entity.name)?,
                    };
                    self.apply_attribute(id, attribute)?;
                    self.apply_dimensions(id, entity.dimensions.as_deref())?;
                }
            }
        }
        Ok(())
    }

    fn define_constant(&mut self, id: SymbolId, written: &ast::Expr) -> Fallible {
        self.type_of(id)?;
        let value = self.initial_value(id, written)?;
        let value = match self.symbol(id).static_bounds() {
            Some(bounds) if !bounds.is_empty() && value.extents().is_empty() => {
                let count = self.symbol(id).static_count().filter(|&count| count <= fold::MAX_ELEMENTS as u64);
                let Some(count) = count else {
                    return fail(written.span, format!("a constant may have at most {} elements", fold::MAX_ELEMENTS));
                };
                Constant::Array(bounds.iter().map(|bound| bound.1).collect(), vec![value; count as usize].into())
            }
            _ => value,
        };
        self.symbol_mut(id).class = Class::Constant(value);
        Ok(())
    }

    /// Also settles a length or an extent that is written `*`.
    fn initial_value(&mut self, id: SymbolId, written: &ast::Expr) -> Fallible<Constant> {
        let ty = self.type_of(id)?;
        let typed = self.expr(written)?;
        let typed = self.assignable(typed, ty)?;
        let value = self.constant(&typed)?;
        let found_length = self.program.static_length(&typed).or(value
            .elements()
            .first()
            .and_then(Constant::as_text)
            .map(|text| text.len() as i64));
        let symbol = self.symbol_mut(id);
        if let Length::Assumed = symbol.length {
            symbol.length = Length::Given(Expr::integer(found_length.unwrap_or(0), Type::INDEX, written.span));
        }
        if let (Shape::Explicit(bounds), [.., extent]) = (&mut symbol.shape, value.extents())
            && let [.., (lower, upper @ None)] = &mut bounds[..]
        {
            *upper = lower.as_integer().map(|lower| Expr::integer(lower + extent - 1, Type::INDEX, written.span));
        }
        let extents: Option<Vec<i64>> =
            symbol.static_bounds().map(|bounds| bounds.iter().map(|bound| bound.1).collect());
        if extents.is_none_or(|extents| !value.extents().is_empty() && value.extents() != extents) {
            return fail(written.span, format!("the shape of this value differs from that of '{}'", symbol.name));
        }
        if symbol.static_length().is_some_and(|length| length as usize > fold::MAX_ELEMENTS) {
            return fail(written.span, format!("a constant may have at most {} characters", fold::MAX_ELEMENTS));
        }
        Ok(symbol.static_length().map_or(value.clone(), |length| value.with_length(length as usize)))
    }

    fn implicit_rule(&mut self, spec: &TypeSpec, letters: &[Arg]) -> Fallible {
        let rule = self.type_spec(spec)?;
        for range in letters {
            let ends = match &expression_of(range)?.kind {
                ast::ExprKind::Binary(Operator::Subtract, first, last) => [first.as_name(), last.as_name()],
                _ => [range.name(), range.name()],
            };
            let [Some(first), Some(last)] =
                ends.map(|name| name.filter(|name| name.text.len() == 1).map(|name| name.text.as_bytes()[0]))
            else {
                return fail(range.span, "expected a letter or a range of letters");
            };
            self.current().implicit.extend((first..=last).map(|letter| (letter, rule.clone())));
        }
        Ok(())
    }

    /// A common block or namelist group, which several statements may add to.
    pub fn group(&mut self, name: &Name, empty: Class) -> Fallible<SymbolId> {
        let id = match self.current().names.get(&name.text).copied() {
            Some(id) if self.owners[&id] != self.scope && name.text.starts_with('/') => {
                self.current().names.shift_remove(&name.text);
                self.local(name)?
            }
            _ => self.local(name)?,
        };
        if matches!(self.symbol(id).class, Class::Undecided) {
            self.symbol_mut(id).class = empty;
        }
        Ok(id)
    }

    fn common(&mut self, list: &[Entity], span: Span) -> Fallible {
        let mut block = Name { text: "//".into(), span };
        for entity in list {
            if entity.name.text.starts_with('/') {
                block = entity.name.clone();
                continue;
            }
            let member = self.local(&entity.name)?;
            if self.symbol(member).has(Attrs::COMMON | Attrs::DUMMY | Attrs::RESULT | Attrs::ALLOCATABLE) {
                return fail(entity.name.span, format!("'{}' cannot be put in this common block", entity.name.text));
            }
            self.apply_dimensions(member, entity.dimensions.as_deref())?;
            self.symbol_mut(member).attrs |= Attrs::COMMON;
            if !self.symbol(member).is_procedure() {
                self.symbol_mut(member).class = Class::Variable;
            }
            let block = self.group(&block, Class::Common(Vec::new()))?;
            if let Class::Common(members) = &mut self.symbol_mut(block).class {
                members.push(member);
            }
        }
        Ok(())
    }

    fn namelist(&mut self, list: &[Entity]) -> Fallible {
        let mut group = None;
        for Entity { name, .. } in list {
            if name.text.starts_with('/') {
                let name = Name { text: name.text.trim_matches('/').into(), span: name.span };
                group = (!name.text.is_empty()).then(|| self.group(&name, Class::Namelist(Vec::new()))).transpose()?;
                continue;
            }
            let member = self.resolve(name)?;
            match group.map(|group| &mut self.program.symbols[group].class) {
                Some(Class::Namelist(members)) => members.push(member),
                _ => return fail(name.span, "expected the name of a namelist group, between slashes, before this"),
            }
        }
        Ok(())
    }

    fn enumerators(&mut self, enumerators: &[Entity]) -> Fallible {
        let mut next = 0;
        for enumerator in enumerators {
            if let Some(Initialiser::Value(value)) = &enumerator.initialiser {
                next = self.constant_integer(value)?;
            }
            let id = self.declare(&enumerator.name, Class::Constant(Constant::Integer(next.into())))?;
            self.symbol_mut(id).ty = Some(Type::INTEGER);
            next = next.wrapping_add(1);
        }
        Ok(())
    }

    /// Types are declared before anything else, since a pointer may refer to one that is defined later.
    pub fn announce_type(&mut self, name: &Name) -> Fallible {
        let id =
            self.program.types.alloc(DerivedType { name: name.text.clone(), alignment: 1, ..DerivedType::default() });
        self.declare(name, Class::Type(id)).map(drop)
    }

    fn define_type(&mut self, name: &Name, attributes: &[Attribute], body: &[ast::Stmt]) -> Fallible {
        let id = self.derived_type(name)?;
        let (mut is_sequence, mut is_bind_c) = (false, false);
        for attribute in attributes {
            match attribute.name.text.as_str() {
                "bind" => (is_sequence, is_bind_c) = (true, true),
                word @ ("private" | "public") => {
                    self.current().privacy.insert(name.text.clone(), word == "private");
                }
                "extends" | "abstract" => return unsupported(attribute.name.span, "type extension"),
                "(" => return unsupported(attribute.name.span, "parameterised derived types"),
                _ => return fail(attribute.name.span, "unknown attribute of a type"),
            }
        }
        let scope = self.new_scope(ScopeKind::DerivedType, self.scope, "");
        let mut components = Vec::new();
        for statement in body {
            match &statement.kind {
                ast::StmtKind::Declaration(declaration) if matches!(**declaration, Declaration::Sequence) => {
                    is_sequence = true
                }
                ast::StmtKind::Declaration(declaration) => {
                    self.within(scope, |this| this.declaration(declaration, statement.span))?
                }
                _ => return fail(statement.span, "expected the declaration of a component"),
            }
            // Components hide nothing: `real :: x(n)` may follow a component named `n`.
            for (_, component) in std::mem::take(&mut self.scopes[scope].names) {
                if let Some(&earlier) =
                    components.iter().find(|&&earlier| self.symbol(earlier).name == self.symbol(component).name)
                {
                    let Symbol { name, span, .. } = self.symbol(component).clone();
                    return Err(self.redeclared(&Name { text: name, span }, earlier));
                }
                components.push(component);
            }
        }
        let (mut size, mut alignment) = (0u64, 1);
        for &component in &components {
            let symbol = self.symbol(component);
            if let Class::Unusable(reason) = &symbol.class {
                return fail(symbol.span, reason.clone());
            }
            let incomplete =
                matches!(symbol.data_type(), Type::Derived(inner) if !self.program.types[inner].is_complete);

            let bytes = self.program.storage_size(symbol).filter(|_| !incomplete || symbol.has(Attrs::INDIRECT));
            let Some(bytes) = bytes.filter(|&bytes| bytes < storage::MAX_OBJECT_BYTES) else {
                return fail(symbol.span, "a component needs a complete type, constant bounds and a constant length");
            };
            let needed = self.program.alignment(symbol);
            let is_private = self.scopes[scope].is_private(&symbol.name);
            let symbol = self.symbol_mut(component);
            symbol.offset = size.next_multiple_of(needed);
            symbol.attrs.set(Attrs::PRIVATE, is_private);
            (size, alignment) = (symbol.offset + bytes, alignment.max(needed));
        }
        let size = size.next_multiple_of(alignment);
        let parts = || components.iter().map(|&component| self.symbol(component));
        let owns = |part: &Symbol| {
            part.has(Attrs::ALLOCATABLE) || (!part.has(Attrs::POINTER) && self.program.owns_memory(part.data_type()))
        };
        let starts_set = |part: &Symbol| {
            part.has(Attrs::INDIRECT) || part.initial.is_some() || self.program.needs_initialisation(part.data_type())
        };
        self.program.types[id] = DerivedType {
            name: name.text.clone(),
            owns_memory: parts().any(owns),
            needs_initialisation: parts().any(starts_set),
            components,
            is_complete: true,
            is_sequence,
            is_bind_c,
            size,
            alignment,
        };
        Ok(())
    }
}
