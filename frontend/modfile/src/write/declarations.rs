//! The declarations of a module, and of the interfaces of its procedures.

use super::bodies::{self, COMMENT};
use super::spelling::Spelling;
use super::{Module, derived_types, entities};
use crate::header::checksum;
use fortile_names::{Common, Dummy, EntityId, Generic, Interface, Kind, Scope, ScopeId, ScopeKind};
use fortile_openmp::Leaf;
use fortile_syntax::ast::{Declaration, Stmt};
use fortile_tree::printer::{Names, join};
use fortile_tree::{Attrs, Class, Procedure, Symbol, SymbolId, Type};
use fortile_types::TWIN_PREFIX;
use indexmap::IndexSet;
use std::collections::HashMap;

/// `twins` has the lines that follow some procedures, and the name that those define.
pub fn of_module(module: Module, spelling: &Spelling, twins: &HashMap<ScopeId, (String, Vec<String>)>) -> Vec<String> {
    let (mut writer, scope) = (Writer { module, spelling, lines: Vec::new() }, &module.names[module.scope]);
    writer.entities(module.scope, scope.entities.iter().copied());
    scope.entities.iter().for_each(|&id| writer.statements_about(id));
    for set in module.table.equivalences(module.scope) {
        let objects = join(set, |&(id, offset)| element_at(module, id, offset));
        writer.lines.push(format!("equivalence({objects})"));
    }
    writer
        .directives(module.scope, &[Leaf::DeclareReduction, Leaf::DeclareVariant, Leaf::DeclareMapper, Leaf::Requires]);
    let names = scope.contained.iter().filter_map(|inner| twins.get(inner));
    writer.lines.extend(names.map(|(name, _)| format!("{COMMENT}private::{name}")));
    writer.lines.push("contains".into());
    for inner in scope.contained.iter().filter(|&&inner| module.names[inner].interface.is_none()) {
        writer.procedure(*inner);
        writer
            .lines
            .extend(twins.get(inner).into_iter().flat_map(|twin| &twin.1).map(|line| format!("{COMMENT}{line}")));
    }
    writer.lines.push("end".into());
    writer.lines
}

/// A procedure with its statements, under a name that ends in their checksum. Nothing if it gets no twin.
pub fn twin(module: Module, spelling: &Spelling, id: ScopeId, procedure: &Procedure) -> Option<(String, Vec<String>)> {
    let (mut writer, scope) = (Writer { module, spelling, lines: Vec::new() }, &module.names[id]);
    let signature = module.program.symbols[procedure.symbol].signature.as_ref().filter(|own| own.stars.is_empty())?;
    let mut statements = None;
    spelling.within(id, || {
        statements = bodies::statements(module, spelling, id, procedure).filter(|_| scope.interface.is_none());
        let is_data = |&own: &EntityId| matches!(module.names[own].kind, Kind::Variable | Kind::Constant(_));
        writer.entities(id, scope.entities.iter().copied().filter(is_data).filter(|_| statements.is_some()));
    });
    let (name_of, lines) =
        (|own: EntityId| module.names[own].name.clone(), [writer.lines, statements?, vec!["end".into()]].concat());
    let mut heading = format!("({})", join(scope.named_dummies(), name_of));
    heading.extend(scope.result.map(|result| format!(" result({})", name_of(result))));
    let name =
        format!("{TWIN_PREFIX}{:016x}", checksum(format!("{}{heading}{lines:?}", module.names.name_of(id)).as_bytes()));
    let keyword = if signature.result.is_some() { "function" } else { "subroutine" };
    Some((name.clone(), [vec![format!("{keyword} {name}{heading}")], lines].concat()))
}

struct Writer<'w, 'm, 'a> {
    module: Module<'m, 'a>,
    spelling: &'w Spelling<'m, 'a>,
    lines: Vec<String>,
}

impl<'m> Writer<'_, 'm, '_> {
    /// Nothing for what has no symbol, as a procedure that takes a kind which the compiler lacks.
    fn symbol(&self, id: EntityId) -> Option<&'m Symbol> {
        Some(&self.module.program.symbols[self.module.table.symbol(id)?])
    }

    /// Writes `wanted`, each after the entities of `scope` that its declaration mentions.
    fn entities(&mut self, scope: ScopeId, wanted: impl Iterator<Item = EntityId>) {
        let mut order = Order { module: self.module, scope, seen: IndexSet::new(), done: Vec::new() };
        wanted.for_each(|id| order.visit(id));
        order.done.iter().for_each(|&id| self.entity(id));
        for (name, common) in &self.module.names[scope].commons {
            if common.members.first().is_some_and(|first| order.seen.contains(first)) {
                self.common(scope, name, common);
            }
        }
    }

    fn entity(&mut self, id: EntityId) {
        let (names, entity) = (self.module.names, &self.module.names[id]);
        if matches!(entity.kind, Kind::Intrinsic) && entity.refusal.is_none() {
            return self.lines.push(format!("intrinsic::{}", entity.name));
        }
        let Some(symbol) = self.symbol(id) else { return };
        match (&entity.kind, &symbol.class) {
            (&Kind::Type(inside), &Class::Type(ty)) => {
                let ty = &self.module.program.types[ty];
                self.lines.extend(derived_types::definition(self.module, self.spelling, ty, inside));
            }
            (&Kind::Procedure(Interface::Own(inner)), _) if names[inner].kind == ScopeKind::InterfaceBody => {
                self.lines.push(if entity.has(Attrs::ABSTRACT) { "abstract interface" } else { "interface" }.into());
                self.procedure(inner);
                self.lines.push("end interface".into());
                let words = entities::attribute_words(entity.attrs);
                self.lines.extend(words.iter().map(|word| format!("{word}::{}", entity.name)));
            }
            (Kind::Procedure(Interface::Own(_)), _) => {}
            (Kind::Variable | Kind::Constant(_) | Kind::Procedure(_), _) => {
                let pointer = entity.declared.located_by;
                let attrs = if pointer.is_some() { entity.attrs - Attrs::TARGET } else { entity.attrs };
                self.lines.push(entities::declaration(self.spelling, symbol, attrs, None));
                self.lines.extend(pointer.map(|pointer| format!("pointer({},{})", names[pointer].name, entity.name)));
            }
            _ => {}
        }
    }

    fn common(&mut self, scope: ScopeId, name: &str, common: &Common) {
        self.lines.push(format!("common/{name}/{}", join(&common.members, |&member| self.spelling.entity(member))));
        if let Some(label) = self.module.table.common_label(scope, name) {
            self.lines.push(format!("bind(c,name={})::/{name}/", self.spelling.text(label.as_bytes())));
        }
        if let Some(first) = self.symbol(common.members[0]) {
            self.placement(first, &format!("/{name}/"));
        }
    }

    /// The statements of a module that must follow the declarations of all that they name.
    fn statements_about(&mut self, id: EntityId) {
        let entity = &self.module.names[id];
        match &entity.kind {
            Kind::Generic(generic) if entity.refusal.is_none() => self.generic(&entity.name, generic),
            Kind::Namelist(members) => {
                let members = join(members, |&member| self.spelling.local(member));
                self.lines.push(format!("namelist/{}/{members}", entity.name));
            }
            Kind::Used(_) if entity.has(Attrs::VOLATILE) => {
                self.lines.push(format!("volatile::{}", self.spelling.local(id)))
            }
            Kind::Variable | Kind::Procedure(Interface::Implicit | Interface::Like(_))
                if !entity.has(Attrs::COMMON) =>
            {
                self.symbol(id).into_iter().for_each(|symbol| self.placement(symbol, &entity.name))
            }
            _ => {}
        }
    }

    /// What it takes from other modules comes with their `use` statements.
    fn generic(&mut self, name: &str, generic: &Generic) {
        if generic.specifics.is_empty() && !generic.inherited.is_empty() {
            return;
        }
        self.lines.push(format!("interface {name}"));
        for &specific in &generic.specifics {
            let specific = self.module.table.chosen(self.module.names, specific);
            if self.symbol(specific).is_some() {
                self.lines.push(format!("procedure::{}", self.spelling.entity(specific)));
            }
        }
        self.lines.push("end interface".into());
    }

    /// The directives that say which threads and devices have a copy.
    fn placement(&mut self, symbol: &Symbol, name: &str) {
        if symbol.has(Attrs::THREADPRIVATE) {
            self.lines.push(format!("!$omp threadprivate({name})"));
        }
        if symbol.has(Attrs::ON_DEVICE) {
            let clause = if symbol.has(Attrs::LINKED) { "link" } else { "enter" };
            self.lines.push(format!("!$omp declare target {clause}({name}){}", device_type(symbol)));
        }
    }

    fn directives(&mut self, scope: ScopeId, wanted: &[Leaf]) {
        for declaration in self.module.names[scope].specification.iter().filter_map(Stmt::as_declaration) {
            if let Declaration::Directive(directive) = declaration
                && wanted.contains(&directive.leaves[0])
            {
                self.lines.push(self.spelling.verbatim(&directive.text));
            }
        }
    }

    fn procedure(&mut self, id: ScopeId) {
        let (spelling, scope) = (self.spelling, &self.module.names[id]);
        let Some(symbol) = scope.owner.and_then(|owner| self.symbol(owner)) else { return };
        self.lines.push(self.heading(id, symbol));
        if scope.kind == ScopeKind::InterfaceBody && !is_separate(scope) {
            self.lines.push("import".into());
        }
        spelling.within(id, || self.entities(id, scope.named_dummies().chain(scope.result)));
        self.directives(id, &[Leaf::DeclareVariant]);
        if symbol.has(Attrs::ON_DEVICE) {
            self.lines.push(format!("!$omp declare target{}", device_type(symbol)));
        }
        if symbol.has(Attrs::SIMD) {
            let dummies = scope.named_dummies().filter_map(|dummy| self.symbol(dummy));
            let uniform = dummies.filter(|dummy| dummy.has(Attrs::UNIFORM));
            let clauses: String = uniform.map(|dummy| format!(" uniform({})", dummy.name)).collect();
            self.lines.push(format!("!$omp declare simd{clauses}"));
        }
        self.lines.push("end".into());
    }

    fn heading(&self, scope: ScopeId, symbol: &Symbol) -> String {
        let (names, scope) = (self.module.names, &self.module.names[scope]);
        let has = |attrs: Attrs| symbol.signature.as_ref().is_some_and(|signature| signature.attrs.contains(attrs));
        let prefixes = [
            (is_separate(scope), "module "),
            (has(Attrs::RECURSIVE), "recursive "),
            (has(Attrs::PURE), "pure "),
            (has(Attrs::ELEMENTAL) && !has(Attrs::PURE), "impure "),
            (has(Attrs::ELEMENTAL), "elemental "),
        ];
        let prefixes: String = prefixes.iter().filter(|prefix| prefix.0).map(|prefix| prefix.1).collect();
        let keyword = if scope.result.is_some() { "function" } else { "subroutine" };
        let dummies = join(&scope.dummies, |dummy| match dummy {
            Dummy::Named(id) => names[*id].name.clone(),
            Dummy::AlternateReturn => "*".into(),
        });
        let mut heading = format!("{prefixes}{keyword} {}({dummies})", symbol.name);
        if has(Attrs::BIND_C) {
            heading += &format!(" {}", entities::binding(self.spelling, symbol));
        }
        if let Some(result) = scope.result.map(|result| &names[result].name).filter(|&result| *result != symbol.name) {
            heading += &format!(" result({result})");
        }
        heading
    }
}

fn is_separate(scope: &Scope) -> bool {
    scope.unit.is_some_and(|unit| unit.heading.is_separate())
}

fn device_type(symbol: &Symbol) -> &'static str {
    match (symbol.has(Attrs::HOST_ONLY), symbol.has(Attrs::DEVICE_ONLY)) {
        (true, _) => " device_type(host)",
        (_, true) => " device_type(nohost)",
        _ => "",
    }
}

/// The element or the substring that starts at this byte of a variable.
fn element_at(module: Module, id: SymbolId, offset: i64) -> String {
    let symbol = &module.program.symbols[id];
    let size = (module.program.element_size(symbol).unwrap_or(1) as i64).max(1);
    let (mut text, mut index) = (symbol.name.clone(), offset / size);
    if symbol.shape.rank() > 0 {
        let subscript = |(lower, extent): (i64, i64)| {
            let here = lower + index % extent.max(1);
            index /= extent.max(1);
            here.to_string()
        };
        text += &format!("({})", join(symbol.static_bounds().unwrap_or_default(), subscript));
    }
    if offset % size > 0 {
        text += &format!("({}:)", offset % size / i64::from(symbol.data_type().kind()) + 1);
    }
    text
}

/// Puts the entities of one scope in the order that the standard demands of declarations.
struct Order<'m, 'a> {
    module: Module<'m, 'a>,
    scope: ScopeId,
    seen: IndexSet<EntityId>,
    done: Vec<EntityId>,
}

impl Order<'_, '_> {
    fn visit(&mut self, id: EntityId) {
        let (names, entity) = (self.module.names, &self.module.names[id]);
        if !names.ancestors(entity.scope).any(|scope| scope == self.scope) || !self.seen.insert(id) {
            return;
        }
        self.mentioned(id).into_iter().for_each(|other| self.visit(other));
        if entity.scope == self.scope {
            self.done.push(id);
        }
        // Where a member lies depends on all the others.
        for common in names[entity.scope].commons.values().filter(|_| entity.has(Attrs::COMMON)) {
            if common.members.contains(&id) {
                common.members.iter().for_each(|&member| self.visit(member));
            }
        }
    }

    fn mentioned(&self, id: EntityId) -> Vec<EntityId> {
        let Module { names, program, table, .. } = self.module;
        let Some(symbol) = table.symbol(id).map(|symbol| &program.symbols[symbol]) else { return Vec::new() };
        let is_component = names[names[id].scope].kind == ScopeKind::DerivedType;
        let (mut symbols, mut types) = (Vec::new(), Vec::new());
        // A component may point at what is defined later, and that may hold the component's own type.
        if !(is_component && symbol.has(Attrs::INDIRECT) && self.scope == self.module.scope) {
            types.extend(symbol.ty);
        }
        for part in symbol.specification() {
            part.walk(&mut |inner| {
                symbols.extend(inner.as_symbol());
                types.push(inner.ty);
            });
        }
        let mut found = Vec::from_iter(names[id].declared.located_by);
        match names[id].kind {
            Kind::Type(inner) => found.extend(&names[inner].entities),
            Kind::Procedure(Interface::Like(model)) | Kind::Binding(Some(model))
                if !is_component || self.scope != self.module.scope =>
            {
                found.push(model)
            }
            Kind::Procedure(Interface::Own(inner)) if names[inner].kind == ScopeKind::InterfaceBody => {
                found.extend(names[inner].named_dummies().chain(names[inner].result))
            }
            _ => {}
        }
        found.extend(symbols.into_iter().filter_map(|symbol| table.entity(symbol)));
        found.extend(types.into_iter().filter_map(Type::derived).map(|ty| table.type_entity(ty)));
        found
    }
}
