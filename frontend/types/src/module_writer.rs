//! Writes a module's interface in flang's format: a checksum line, then Fortran declarations.

use crate::analyser::Analyser;
use crate::declarations::SIMPLE_ATTRIBUTES;
use crate::printer::{Names, Printer, join};
use crate::scope::{Scope, ScopeId};
use crate::*;
use indexmap::{IndexMap, IndexSet};
use std::cell::RefCell;
use std::hash::Hasher;

pub(crate) const HEADER: &str = "!mod$ v1 sum:";

pub(crate) fn checksum(body: &[u8]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(body);
    hasher.finish()
}

impl Analyser<'_> {
    pub fn module_file(&self, name: &str, scope: ScopeId) -> (Vec<u8>, u64) {
        let writer = Writer { analyser: self, module: scope, borrowed: RefCell::default() };
        let declarations = writer.module_declarations();
        let mut uses: Vec<(String, SymbolId)> = writer.used_names();
        uses.extend(writer.borrowed.take().into_iter().map(|(symbol, alias)| (alias, symbol)));
        let mut needed = IndexSet::new();
        let mut lines = vec![format!("module {name}")];
        let mut private = Vec::new();
        for (local, symbol) in &uses {
            let Symbol { name: original, module: Some(module), .. } = self.symbol(*symbol) else { continue };
            let nature = if self.modules[module].is_intrinsic { ",intrinsic::" } else { " " };
            let renamed = if local == original { String::new() } else { format!("{local}=>") };
            needed.insert(module);
            match self.symbol(*symbol).class {
                Class::Directives(_) => lines.push(format!("use{nature}{module},only:")),
                _ => lines.push(format!("use{nature}{module},only:{renamed}{original}")),
            }
            private.extend(local.contains('$').then_some(local));
        }
        let names = &self.scopes[scope].names;
        let has_access = |id: SymbolId| {
            !matches!(self.symbol(id).class, Class::Common(_) | Class::Directives(_) | Class::Unusable(_))
        };
        private.extend(
            names
                .iter()
                .filter(|(name, id)| self.scopes[scope].is_private(name) && has_access(**id))
                .map(|entry| entry.0),
        );
        lines.extend(private.iter().map(|name| format!("private::{name}")));
        let need = |module: &String| format!("!need$ {:016x} n {module}", self.modules[module].checksum);
        let needs = needed.into_iter().filter(|module| !self.modules[*module].is_intrinsic).map(need);
        let body: String = needs.chain(lines).chain(declarations).map(|line| line + "\n").collect();
        let sum = checksum(body.as_bytes());
        (format!("\u{feff}{HEADER}{sum:016x}\n{body}").into_bytes(), sum)
    }
}

struct Writer<'a> {
    analyser: &'a Analyser<'a>,
    module: ScopeId,
    /// What the declarations mention from other modules without the module having a name for it.
    borrowed: RefCell<IndexMap<SymbolId, String>>,
}

impl Names for Writer<'_> {
    fn symbol(&self, id: SymbolId) -> String {
        let symbol = self.analyser.symbol(id);
        if symbol.module == self.scope().module || !symbol.has(Attrs::MODULE) {
            return symbol.name.clone();
        }
        let leads_here = |found: SymbolId| {
            found == id || matches!(self.analyser.symbol(found).class, Class::Generic(_, Some(ty)) if ty == id)
        };
        match self.scope().names.iter().find(|(_, found)| leads_here(**found)) {
            Some((name, _)) => name.clone(),
            None => self
                .borrowed
                .borrow_mut()
                .entry(id)
                .or_insert(format!("{}${}", symbol.module.as_deref().unwrap_or_default(), symbol.name))
                .clone(),
        }
    }

    fn derived_type(&self, id: TypeId) -> String {
        let mut symbols = self.analyser.program.symbols.iter();
        self.symbol(
            symbols
                .find(|(_, symbol)| matches!(symbol.class, Class::Type(ty) if ty == id))
                .expect("each type has a symbol")
                .0,
        )
    }
}

impl Writer<'_> {
    fn scope(&self) -> &Scope {
        &self.analyser.scopes[self.module]
    }

    fn printer(&self) -> Printer<'_> {
        Printer { program: &self.analyser.program, names: self }
    }

    fn used_names(&self) -> Vec<(String, SymbolId)> {
        let mut used = Vec::new();
        for (name, &id) in &self.scope().names {
            match &self.analyser.symbol(id).class {
                Class::Generic(_, Some(ty))
                    if self.analyser.owners[ty] != self.module && self.analyser.owners[&id] == self.module =>
                {
                    used.push((name.clone(), *ty))
                }
                Class::Common(_) => {}
                _ if self.analyser.owners[&id] != self.module => used.push((name.clone(), id)),
                _ => {}
            }
        }
        used
    }

    fn module_declarations(&self) -> Vec<String> {
        let scope = self.scope();
        let symbols = || scope.declared.iter().map(|&id| (id, self.analyser.symbol(id)));
        let is_contained = |id: SymbolId| {
            self.analyser
                .procedure_scopes
                .get(&id)
                .is_some_and(|&inner| self.analyser.scopes[inner].kind == scope::ScopeKind::Procedure)
        };
        let mut lines = Vec::new();
        self.entities(scope.declared.iter().copied().filter(|&id| !is_contained(id)), &mut lines);
        for (id, symbol) in symbols() {
            let list = |members: &[SymbolId]| join(members, |&member| self.symbol(member));
            match &symbol.class {
                Class::Generic(specifics, _) if scope.names.get(&symbol.name) == Some(&id) => {
                    lines.push(format!("interface {}", symbol.name));
                    lines.extend(specifics.iter().map(|&specific| format!("procedure::{}", self.symbol(specific))));
                    lines.push("end interface".into());
                }
                Class::Namelist(members) => lines.push(format!("namelist/{}/{}", symbol.name, list(members))),
                Class::Common(members) if !members.is_empty() => {
                    lines.push(format!("common{}{}", symbol.name, list(members)));
                    lines.extend(
                        symbol.link_name.iter().map(|label| format!("bind(c,name=\"{label}\")::{}", symbol.name)),
                    );
                    if self.analyser.symbol(members[0]).has(Attrs::THREADPRIVATE) {
                        lines.push(format!("!$omp threadprivate({})", symbol.name));
                    }
                    lines.extend(declare_target(self.analyser.symbol(members[0]), &symbol.name));
                }
                _ if symbol.has(Attrs::THREADPRIVATE) && !symbol.has(Attrs::COMMON) => {
                    lines.push(format!("!$omp threadprivate({})", symbol.name))
                }
                Class::Variable if !symbol.has(Attrs::COMMON) => lines.extend(declare_target(symbol, &symbol.name)),
                _ => {}
            }
        }
        lines.extend(
            scope
                .shared_storage
                .iter()
                .map(|set| format!("equivalence({})", join(set, |&(id, offset)| self.element_at(id, offset)))),
        );
        lines.extend(scope.directives.iter().map(|directive| directive.text.clone()));
        lines.push("contains".into());
        symbols().filter(|&(id, _)| is_contained(id)).for_each(|(id, _)| self.procedure(id, &mut lines));
        lines.push("end".into());
        lines
    }

    fn element_at(&self, id: SymbolId, offset: i64) -> String {
        let symbol = self.analyser.symbol(id);
        let size = (self.analyser.program.element_size(symbol).unwrap_or(1) as i64).max(1);
        let mut index = offset / size;
        let subscript = |(lower, extent): (i64, i64)| {
            let here = lower + index % extent.max(1);
            index /= extent.max(1);
            here.to_string()
        };
        let subscripts = if symbol.shape.rank() > 0 {
            format!("({})", join(symbol.static_bounds().unwrap_or_default(), subscript))
        } else {
            String::new()
        };
        let substring = if offset % size > 0 { format!("({}:)", offset % size + 1) } else { String::new() };
        format!("{}{subscripts}{substring}", symbol.name)
    }

    /// Writes types first, and everything else after what its declaration mentions.
    fn entities(&self, wanted: impl Iterator<Item = SymbolId>, lines: &mut Vec<String>) {
        let mut ordered = IndexSet::new();
        let wanted: Vec<SymbolId> = wanted.collect();
        for &id in &wanted {
            self.order(id, self.analyser.owners[&id], &mut IndexSet::new(), &mut ordered);
        }
        let is_module_procedure = |id: SymbolId| !wanted.contains(&id) && self.analyser.owners[&id] == self.module;
        for id in ordered.into_iter().filter(|&id| !is_module_procedure(id)) {
            let symbol = self.analyser.symbol(id);
            match &symbol.class {
                Class::Type(ty) => {
                    let ty = &self.analyser.program.types[*ty];
                    lines.push(format!("type{}::{}", if ty.is_bind_c { ",bind(c)" } else { "" }, ty.name));
                    lines.extend((ty.is_sequence && !ty.is_bind_c).then(|| "sequence".into()));
                    lines.extend(
                        ty.components.iter().map(|&component| self.entity(self.analyser.symbol(component), true)),
                    );
                    lines.push("end type".into());
                }
                Class::Procedure(_) if symbol.signature.is_some() => {
                    lines.push(if symbol.has(Attrs::ABSTRACT) { "abstract interface" } else { "interface" }.into());
                    self.procedure(id, lines);
                    lines.push("end interface".into());
                    lines.extend(
                        SIMPLE_ATTRIBUTES
                            .iter()
                            .filter(|known| symbol.has(known.1))
                            .map(|known| format!("{}::{}", known.0, symbol.name)),
                    );
                }
                Class::Intrinsic(_) => lines.push(format!("intrinsic::{}", symbol.name)),
                Class::Variable | Class::Constant(_) | Class::Procedure(_) => lines.push(self.entity(symbol, false)),
                _ => {}
            }
        }
    }

    fn order(&self, id: SymbolId, scope: ScopeId, open: &mut IndexSet<SymbolId>, ordered: &mut IndexSet<SymbolId>) {
        if ordered.contains(&id) || !open.insert(id) {
            return;
        }
        let program = &self.analyser.program;
        let symbol = &program.symbols[id];
        let mut mentioned = Vec::new();
        symbol.specification().into_iter().for_each(|part| part.walk(&mut |inner| mentioned.extend(inner.as_symbol())));
        match &symbol.class {
            Class::Type(ty) => mentioned.extend(&program.types[*ty].components),
            Class::Procedure(Some(interface)) => mentioned.push(*interface),
            _ => {}
        }
        if let Some(signature) = symbol.signature.as_ref().filter(|_| {
            self.analyser.scopes[self.analyser.procedure_scopes[&id]].kind == scope::ScopeKind::InterfaceBody
        }) {
            mentioned.extend(signature.dummies.iter().chain(&signature.result));
        }
        if let (Some(Type::Derived(ty)), false) =
            (symbol.ty, symbol.has(Attrs::POINTER) && self.analyser.owners[&id] != scope)
        {
            mentioned.extend(
                self.analyser.scopes[scope]
                    .declared
                    .iter()
                    .find(|&&other| matches!(program.symbols[other].class, Class::Type(found) if found == ty)),
            );
        }
        mentioned.into_iter().for_each(|other| self.order(other, scope, open, ordered));
        if self.analyser.owners[&id] == scope {
            ordered.insert(id);
        }
    }

    fn entity(&self, symbol: &Symbol, is_component: bool) -> String {
        let printer = self.printer();
        let ty = symbol.ty.map(|ty| match &symbol.length {
            Length::Given(length) => format!("character({},1)", printer.expr(length)),
            Length::Assumed => "character(*,1)".into(),
            Length::Deferred => "character(:,1)".into(),
            Length::None => printer.ty(ty),
        });
        let mut words = vec![match symbol.class {
            Class::Procedure(Some(interface)) => format!("procedure({})", self.symbol(interface)),
            Class::Procedure(None) => format!("procedure({})", ty.unwrap_or_default()),
            _ => ty.unwrap_or_default(),
        }];
        words.extend(
            SIMPLE_ATTRIBUTES
                .iter()
                .filter(|known| symbol.has(known.1) && !(known.1 == Attrs::SAVE && symbol.has(Attrs::COMMON)))
                .map(|known| known.0.into()),
        );
        words.extend(symbol.has(Attrs::IN | Attrs::OUT).then(|| {
            format!(
                "intent({}{})",
                if symbol.has(Attrs::IN) { "in" } else { "" },
                if symbol.has(Attrs::OUT) { "out" } else { "" }
            )
        }));
        words.extend(symbol.has(Attrs::PRIVATE).then(|| "private".into()));
        words.extend(
            symbol
                .link_name
                .iter()
                .filter(|_| symbol.has(Attrs::BIND_C))
                .map(|label| format!("bind(c,name=\"{label}\")")),
        );
        let value = match &symbol.class {
            Class::Constant(value) => {
                words.push("parameter".into());
                Some(value)
            }
            _ => symbol.initial.as_ref().filter(|_| is_component),
        };
        let bounds = match &symbol.shape {
            Shape::Scalar => String::new(),
            Shape::Open(lower) if symbol.has(Attrs::INDIRECT) => format!("({})", join(lower, |_| ":".into())),
            Shape::Open(lower) => format!("({})", join(lower, |lower| printer.expr(lower) + ":")),
            Shape::Explicit(bounds) => {
                format!(
                    "({})",
                    join(bounds, |(lower, upper)| format!(
                        "{}:{}",
                        printer.expr(lower),
                        upper.as_ref().map_or("*".into(), |upper| printer.expr(upper))
                    ))
                )
            }
        };
        let mark = if symbol.has(Attrs::POINTER) { "=>" } else { "=" };
        let value =
            value.map(|value| format!("{mark}{}", printer.constant(value, symbol.data_type()))).unwrap_or_default();
        format!("{}::{}{bounds}{value}", words.join(","), symbol.name)
    }

    fn procedure(&self, id: SymbolId, lines: &mut Vec<String>) {
        let symbol = self.analyser.symbol(id);
        let signature = symbol.signature.as_ref().expect("only procedures with a signature are written");
        let scope = &self.analyser.scopes[self.analyser.procedure_scopes[&id]];
        let has = |attrs: Attrs| signature.attrs.contains(attrs);
        let prefixes = [
            (has(Attrs::RECURSIVE), "recursive "),
            (has(Attrs::PURE), "pure "),
            (has(Attrs::ELEMENTAL) && !has(Attrs::PURE), "impure "),
            (has(Attrs::ELEMENTAL), "elemental "),
        ];
        let mut heading: String = prefixes.iter().filter(|prefix| prefix.0).map(|prefix| prefix.1).collect();
        let keyword = if signature.result.is_some() { "function" } else { "subroutine" };
        let mut dummies: Vec<String> = signature.dummies.iter().map(|&dummy| self.symbol(dummy)).collect();
        signature.stars.iter().for_each(|&position| dummies.insert(position, "*".into()));
        heading += &format!("{keyword} {}({})", symbol.name, dummies.join(","));
        match &symbol.link_name {
            _ if !has(Attrs::BIND_C) => {}
            Some(label) if !symbol.has(Attrs::ABSTRACT | Attrs::DUMMY | Attrs::POINTER) => {
                heading += &format!(" bind(c,name=\"{label}\")")
            }
            _ => heading += " bind(c)",
        }
        heading.extend(
            signature
                .result
                .map(|result| self.symbol(result))
                .filter(|result| *result != symbol.name)
                .map(|result| format!(" result({result})")),
        );
        lines.push(heading);
        lines.extend((scope.kind == scope::ScopeKind::InterfaceBody).then(|| "import".into()));
        self.entities(signature.dummies.iter().chain(&signature.result).copied(), lines);
        lines.extend(
            scope
                .directives
                .iter()
                .filter(|directive| directive.leaves == [omp::Leaf::DeclareVariant])
                .map(|directive| directive.text.clone()),
        );
        lines.extend(symbol.has(Attrs::ON_DEVICE).then(|| "!$omp declare target".into()));
        lines.push("end".into());
    }
}

fn declare_target(variable: &Symbol, name: &str) -> Option<String> {
    let clause = if variable.has(Attrs::LINKED) { "link" } else { "enter" };
    variable.has(Attrs::ON_DEVICE).then(|| format!("!$omp declare target {clause}({name})"))
}
