//! Program units, procedures and interface blocks.

use crate::analyser::Analyser;
use crate::scope::{ScopeId, ScopeKind};
use crate::*;
use fortile_source::{Fallible, fail, unsupported};
use fortile_syntax::ast::{self, Declaration, Heading, Name, Unit, UnitKind};
use std::rc::Rc;

/// A procedure whose specification part has been read.
struct Opened<'a> {
    unit: &'a Unit,
    symbol: SymbolId,
    scope: ScopeId,
    /// The first statement that is not part of the specification.
    first_executable: usize,
    contained: Vec<Opened<'a>>,
}

pub(crate) fn declaration_in(statement: &ast::Stmt) -> Option<&Declaration> {
    match &statement.kind {
        ast::StmtKind::Declaration(declaration) => Some(declaration),
        _ => None,
    }
}

impl Analyser<'_> {
    pub fn program_unit(&mut self, unit: &Unit) {
        let name = &unit.heading.name;
        let symbol = self.new_symbol(name, Class::Procedure(None));
        let (kind, mangled, link_name) = match unit.heading.kind {
            UnitKind::Module => (ScopeKind::Module, format!("M{}", name.text), None),
            UnitKind::Program => (ScopeKind::Main, "F".into(), Some("_QQmain".into())),
            UnitKind::BlockData => (
                ScopeKind::Procedure,
                format!("D{}", name.text),
                (!name.text.is_empty()).then(|| format!("{}_", name.text)),
            ),
            _ => (
                ScopeKind::Procedure,
                format!("F{}", entries::first_heading(unit).name.text),
                Some(format!("{}_", name.text)),
            ),
        };
        self.symbol_mut(symbol).link_name = link_name;
        let scope = self.new_scope(kind, self.global_scope(), &mangled);
        if kind == ScopeKind::Module {
            self.scopes[scope].module = Some(name.text.clone());
        }
        let opened = self.open(unit, symbol, scope);
        if kind != ScopeKind::Module {
            let procedure = self.close(opened);
            return self.define(procedure);
        }
        let module = self.close(opened);
        if let Some(first) = module.body.iter().find(|statement| !matches!(statement.kind, StmtKind::Label(_))) {
            self.recover::<()>(fail(first.span, "a module cannot hold executable statements"));
        }
        if !self.importing {
            module.internal.into_iter().for_each(|procedure| self.define(procedure));
        } else if self.modules.get(&name.text).is_some_and(|module| module.is_intrinsic) {
            self.program.carried.extend(module.internal);
        }
        self.finish_module(name, scope);
    }

    fn define(&mut self, procedure: Procedure) {
        let symbol = self.symbol(procedure.symbol);
        if symbol.link_name.is_none() {
            return;
        }
        let earlier = self
            .program
            .procedures
            .iter()
            .map(|other| self.symbol(other.symbol))
            .find(|other| other.link_name == symbol.link_name);
        if let Some(earlier) = earlier {
            let what = if procedure.is_main { "the main program".into() } else { format!("'{}'", symbol.name) };
            let error = fortile_source::Diagnostic::error(symbol.span, format!("{what} is defined twice"))
                .with_note(earlier.span, "first here");
            self.diagnostics.push(error);
        }
        self.program.procedures.push(procedure);
    }

    fn open<'a>(&mut self, unit: &'a Unit, symbol: SymbolId, scope: ScopeId) -> Opened<'a> {
        self.procedure_scopes.insert(symbol, scope);
        self.within(scope, |this| {
            let heading = this.heading(&unit.heading, symbol);
            let mut signature = this.recover(heading).unwrap_or_default();
            let outcome = this.other_entries(unit, symbol);
            this.recover(outcome);
            let announced: Vec<_> =
                unit.contained.iter().map(|inner| this.announce_procedure(&inner.heading)).collect();
            let first = entries::first_heading(unit);
            let result_type =
                first.result_type.as_ref().zip(this.current().names.get(&entries::result_name(first).text).copied());
            let first_executable = this.specification_part(&unit.body, result_type);
            let label = unit.heading.attributes.iter().find(|attribute| attribute.name.text == "bind");
            if let Some(label) = label
                .map(|attribute| this.binding_label(attribute, &unit.heading.name.text))
                .and_then(|label| this.recover(label))
            {
                signature.attrs |= Attrs::BIND_C;
                if !label.is_empty() && !this.symbol(symbol).has(Attrs::INTERNAL) {
                    this.symbol_mut(symbol).link_name = Some(label);
                }
            }
            // An undecided dummy may yet prove to be a procedure, which needs no type.
            for &dummy in signature.dummies.iter().chain(&signature.result) {
                let implicit = this.scopes[scope].implicit.contains_key(&this.symbol(dummy).name.as_bytes()[0]);
                if !this.symbol(dummy).is_procedure() && (implicit || this.symbol(dummy).has(Attrs::RESULT)) {
                    let outcome = this.type_of(dummy);
                    this.recover(outcome);
                }
            }
            this.symbol_mut(symbol).signature = Some(Rc::new(signature));
            this.symbol_mut(symbol).class = Class::Procedure(Some(symbol));
            let mut contained = Vec::new();
            for (inner, announced) in unit.contained.iter().zip(announced) {
                if let Some(symbol) = this.recover(announced) {
                    let scope = this.new_scope(
                        ScopeKind::Procedure,
                        scope,
                        &format!("F{}", entries::first_heading(inner).name.text),
                    );
                    let known = this.diagnostics.len();
                    let opened = this.open(inner, symbol, scope);
                    contained.extend((!this.postpone_errors(known, symbol, false)).then_some(opened));
                }
            }
            Opened { unit, symbol, scope, first_executable, contained }
        })
    }

    fn close(&mut self, opened: Opened) -> Procedure {
        self.within(opened.scope, |this| {
            let body = this.procedure_body(opened.unit, opened.first_executable);
            let is_module = this.current().kind == ScopeKind::Module;
            if is_module {
                this.decide_variables();
            }
            let internal = opened.contained.into_iter().map(|inner| this.close(inner)).collect();
            let variables = this.finish_scope();
            let outcome = this.check_results(opened.unit.heading.name.span);
            this.recover(outcome);
            Procedure {
                symbol: opened.symbol,
                is_main: this.current().kind == ScopeKind::Main,
                variables,
                body,
                internal,
            }
        })
    }

    fn announce_procedure(&mut self, heading: &Heading) -> Fallible<SymbolId> {
        let id = self.declare(&heading.name, Class::Procedure(None))?;
        let is_internal = self.current().kind != ScopeKind::Module;
        let link_name = format!("{}P{}", self.current().prefix, heading.name.text);
        let symbol = self.symbol_mut(id);
        (symbol.class, symbol.link_name) = (Class::Procedure(Some(id)), Some(link_name));
        symbol.attrs.set(Attrs::INTERNAL, is_internal);
        Ok(id)
    }

    fn heading(&mut self, heading: &Heading, symbol: SymbolId) -> Fallible<Signature> {
        let mut signature = Signature::default();

        for attribute in &heading.attributes {
            match (attribute.name.text.as_str(), attribute.args.first().and_then(ast::Arg::name)) {
                ("pure", _) => signature.attrs |= Attrs::PURE,
                ("elemental", _) => signature.attrs |= Attrs::ELEMENTAL | Attrs::PURE,
                ("recursive", _) => signature.attrs |= Attrs::RECURSIVE,
                ("result", Some(_)) | ("impure" | "non_recursive" | "bind", _) => {}
                ("module", _) => return unsupported(attribute.name.span, "submodules (separate module procedures)"),
                _ => return fail(attribute.name.span, "expected 'result(name)' or 'bind(c)'"),
            }
        }
        if heading.attributes.iter().any(|attribute| attribute.name.text == "impure") {
            signature.attrs -= Attrs::PURE;
        }
        for name in &heading.dummies {
            if name.text == "*" {
                signature.stars.push(signature.dummies.len() + signature.stars.len());
                continue;
            }
            let dummy = self.declare(name, Class::Undecided)?;
            self.symbol_mut(dummy).attrs |= Attrs::DUMMY;
            signature.dummies.push(dummy);
        }
        if !signature.stars.is_empty() {
            if heading.kind == UnitKind::Function {
                return fail(heading.name.span, "a function cannot have an alternate return");
            }
            let name = Name { text: entries::ALTERNATE_RETURN.into(), span: heading.name.span };
            signature.alternate_return = Some(self.typed_variable(&name, Type::INDEX)?);
        }
        if heading.kind == UnitKind::Function {
            let variable = self.declare(&entries::result_name(heading), Class::Variable)?;
            self.symbol_mut(variable).attrs |= Attrs::RESULT;
            signature.result = Some(variable);
        }
        if matches!(heading.kind, UnitKind::Function | UnitKind::Subroutine)
            && self.owners[&symbol] == self.global_scope()
        {
            self.current().names.entry(heading.name.text.clone()).or_insert(symbol);
        }
        Ok(signature)
    }

    /// Reads declarations up to the first executable statement, whose position it returns.
    pub fn specification_part(
        &mut self,
        body: &[ast::Stmt],
        mut result_type: Option<(&ast::TypeSpec, SymbolId)>,
    ) -> usize {
        for declaration in body.iter().filter_map(declaration_in) {
            match declaration {
                Declaration::DerivedType { name, .. } => {
                    let outcome = self.announce_type(name);
                    self.recover(outcome);
                }
                Declaration::Typed(spec, _, entities) if spec.keyword == ast::TypeKeyword::Integer => {
                    self.current()
                        .announced_types
                        .extend(entities.iter().map(|entity| (entity.name.text.clone(), spec.clone())));
                }
                _ => {}
            }
        }
        let mut position = 0;
        loop {
            let statement = body.get(position);
            let declaration = statement.and_then(declaration_in);
            // The type before `function` may use names that `use` and `import` bring in.
            if let Some((spec, result)) = result_type.take_if(|_| {
                !matches!(declaration, Some(Declaration::Use(_) | Declaration::Import(_)))
                    && !statement.is_some_and(|next| matches!(next.kind, ast::StmtKind::Entry(_)))
            }) {
                let outcome = self.type_spec(spec);
                let (ty, length) = self.recover(outcome).unwrap_or((Type::INTEGER, Length::None));
                (self.symbol_mut(result).ty, self.symbol_mut(result).length) = (Some(ty), length);
            }
            let Some(statement) = statement else { break };
            let outcome = match (declaration, &statement.kind) {
                (Some(declaration), _) if self.importing && self.current().kind == ScopeKind::Module => {
                    self.declare_if_possible(&refusals::declared_names(declaration), |this| {
                        this.declaration(declaration, statement.span)
                    });
                    Ok(())
                }
                (Some(declaration), _) => self.declaration(declaration, statement.span),
                (_, ast::StmtKind::Format(_) | ast::StmtKind::Entry(_)) => Ok(()),
                (_, ast::StmtKind::Assign(head, value)) if self.is_statement_function(head) => {
                    self.statement_function(head, value)
                }
                (_, ast::StmtKind::Omp(directive, _))
                    if omp::is_utility(directive)
                        && body[position..].iter().any(|later| declaration_in(later).is_some()) =>
                {
                    self.utility_in_specification(directive)
                }
                _ => break,
            };
            self.recover(outcome);
            position += 1;
        }
        let outcome = self.resolve_equivalences();
        self.recover(outcome);
        for declaration in body[..position].iter().filter_map(declaration_in) {
            let outcome = match declaration {
                Declaration::Data(sets) => sets.iter().try_for_each(|(objects, values)| self.data_set(objects, values)),
                Declaration::Directive(directive) => self.declarative_directive(directive),
                _ => Ok(()),
            };
            self.recover(outcome);
        }
        position
    }

    fn is_statement_function(&self, head: &ast::Expr) -> bool {
        let Some((name, dummies)) = head.as_call() else { return false };
        let is_free = |symbol: &Symbol| matches!(symbol.class, Class::Undecided) && !symbol.has(Attrs::DUMMY);
        self.scopes[self.scope].kind != ScopeKind::Block
            && dummies.iter().all(|dummy| dummy.name().is_some())
            && self.lookup(&name.text).is_none_or(|id| is_free(self.symbol(id)))
    }

    fn statement_function(&mut self, head: &ast::Expr, value: &ast::Expr) -> Fallible {
        let (name, dummies) = head.as_call().expect("checked by is_statement_function");
        let id = self.local(&name)?;
        let ty = self.type_of(id)?;
        let (dummies, body) = self.in_construct(|this| {
            let dummies = dummies
                .iter()
                .filter_map(ast::Arg::name)
                .map(|name| this.statement_entity(&name))
                .collect::<Fallible<_>>()?;
            let body = this.expr(value)?;
            Ok((dummies, this.assignable(body, ty)?))
        })?;
        self.symbol_mut(id).class = Class::StatementFunction(dummies, body);
        Ok(())
    }

    /// A new variable with the type that its name has in the enclosing scope.
    pub fn statement_entity(&mut self, name: &Name) -> Fallible<SymbolId> {
        let outer = self
            .lookup(&name.text)
            .map(|id| self.symbol(id))
            .and_then(|symbol| Some((symbol.ty?, symbol.length.clone())));
        let (ty, length) = outer.map_or_else(|| self.implicit_type(self.scope, name), Ok)?;
        let id = self.typed_variable(name, ty)?;
        self.symbol_mut(id).length = length;
        Ok(id)
    }

    /// The procedure of this name, even if a generic name hides it.
    pub fn specific_named(&self, name: &Name) -> Option<SymbolId> {
        let id = self.lookup(&name.text)?;
        match &self.symbol(id).class {
            Class::Procedure(_) => Some(id),
            Class::Unusable(_) if self.importing => Some(id),
            Class::Generic(specifics, _) => {
                let hidden = self.ancestors(self.scope).find_map(|scope| self.scopes[scope].hidden.get(&name.text));
                hidden.or(specifics.iter().find(|&&specific| self.symbol(specific).name == name.text)).copied()
            }
            _ => None,
        }
    }

    pub fn interface_block(
        &mut self,
        generic: Option<&Name>,
        is_abstract: bool,
        bodies: &[Unit],
        named: &[Name],
    ) -> Fallible {
        let mut specifics = Vec::new();
        for body in bodies {
            let name = &body.heading.name;
            let hidden = self
                .current()
                .names
                .get(&name.text)
                .copied()
                .is_some_and(|id| matches!(self.symbol(id).class, Class::Generic(..)));
            let symbol = if hidden { self.new_symbol(name, Class::Undecided) } else { self.local(name)? };
            if hidden {
                self.current().hidden.insert(name.text.clone(), symbol);
            }
            if self.symbol(symbol).signature.is_some() {
                return Err(self.redeclared(name, symbol));
            }
            self.symbol_mut(symbol).attrs.set(Attrs::ABSTRACT, is_abstract);
            let scope = self.new_scope(ScopeKind::InterfaceBody, self.scope, "");
            let known = self.diagnostics.len();
            self.open(body, symbol, scope);
            self.within(scope, Self::decide_variables);
            // What a source cannot declare stays out of its module file.
            if !self.postpone_errors(known, symbol, generic.is_some()) || self.importing {
                specifics.push(symbol);
            }
        }
        let Some(generic) = generic else { return Ok(()) };
        if generic.text.ends_with("formatted)") {
            return unsupported(generic.span, "defined input and output");
        }
        for name in named {
            match self.specific_named(name) {
                Some(specific) => specifics.push(specific),
                // A module file lists its generics before the interfaces that they name.
                None => specifics.push(self.local(name)?),
            }
        }
        self.extend_generic(generic, specifics, None)
    }

    /// Gives `name` a generic that holds `specifics` and whatever the name meant before.
    pub fn extend_generic(
        &mut self,
        name: &Name,
        mut specifics: Vec<SymbolId>,
        mut same_name_type: Option<SymbolId>,
    ) -> Fallible {
        let local = self.current().names.get(&name.text).copied();
        if let Some(earlier) = local.or(self.lookup(&name.text)) {
            match &self.symbol(earlier).class {
                Class::Generic(known, ty) => {
                    specifics.retain(|specific| !known.contains(specific));
                    specifics.splice(0..0, known.iter().copied());
                    same_name_type = same_name_type.or(*ty);
                }
                Class::Type(_) => same_name_type = Some(earlier),
                Class::Procedure(_) if local.is_some() => {
                    self.current().hidden.insert(name.text.clone(), earlier);
                }
                Class::Intrinsic(_) => {}
                // A type or a procedure of this name that cannot be used may be what a reference means.
                Class::Unusable(_) if local.is_some() && self.importing => specifics.push(earlier),
                _ if local.is_some() => return Err(self.redeclared(name, earlier)),
                _ => {}
            }
        }
        let id = self.new_symbol(name, Class::Generic(specifics, same_name_type));
        self.current().names.insert(name.text.clone(), id);
        Ok(())
    }
}
