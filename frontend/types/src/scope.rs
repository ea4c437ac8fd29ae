//! Scopes, name lookup and implicit typing.

use crate::analyser::Analyser;
use crate::*;
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast::{self, Name};
use indexmap::IndexMap;
use la_arena::Idx;
use std::collections::HashMap;

pub type ScopeId = Idx<Scope>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ScopeKind {
    #[default]
    Global,
    Module,
    Main,
    Procedure,
    InterfaceBody,
    DerivedType,
    Block,
    /// Holds a few names of one statement or construct.
    Construct,
}

#[derive(Debug, Default)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub names: IndexMap<String, SymbolId>,
    /// Procedures that a generic name hides.
    pub hidden: HashMap<String, SymbolId>,
    /// Everything declared here, in order.
    pub declared: Vec<SymbolId>,
    pub implicit: HashMap<u8, (Type, Length)>,
    /// What an interface body sees of its host; everything, if empty.
    pub imports: Option<Vec<String>>,
    /// The start of the link names of what is declared here.
    pub prefix: String,
    pub module: Option<String>,
    /// The types of the integers that are declared here, for a dummy argument that a bound uses before then.
    pub announced_types: HashMap<String, ast::TypeSpec>,
    pub saves_all: bool,
    pub private_by_default: bool,
    /// Whether each name that has an access attribute is private.
    pub privacy: HashMap<String, bool>,
    pub uses: Vec<String>,
    pub equivalences: Vec<Vec<ast::Expr>>,
    /// Each set's members, with the offset in each of the byte that they share.
    pub shared_storage: Vec<Vec<(SymbolId, i64)>>,
    /// What `data` statements put where.
    pub data: Vec<(SymbolId, Fill)>,
    /// Declarative directives, for the module file.
    pub directives: Vec<fortile_syntax::omp::Directive>,
}

impl Scope {
    pub fn global(options: &Options) -> Scope {
        let real = Type::Real(if options.default_real_8 { 8 } else { 4 });
        let rule =
            |letter: u8| (letter, (if (b'i'..=b'n').contains(&letter) { Type::INTEGER } else { real }, Length::None));
        let implicit = (b'a'..=b'z').filter(|_| !options.implicit_none).map(rule).collect();
        Scope { implicit, prefix: "_Q".into(), ..Scope::default() }
    }

    pub fn is_private(&self, name: &str) -> bool {
        self.privacy.get(name).copied().unwrap_or(self.private_by_default)
    }

    fn is_unit(&self) -> bool {
        !matches!(self.kind, ScopeKind::Block | ScopeKind::Construct | ScopeKind::DerivedType)
    }
}

impl Analyser<'_> {
    pub fn current(&mut self) -> &mut Scope {
        &mut self.scopes[self.scope]
    }

    pub fn global_scope(&self) -> ScopeId {
        self.ancestors(self.scope).last().expect("a scope is its own first ancestor")
    }

    pub fn new_scope(&mut self, kind: ScopeKind, parent: ScopeId, mangled: &str) -> ScopeId {
        let host = &self.scopes[parent];
        let rules = if kind == ScopeKind::InterfaceBody { &self.scopes[self.global_scope()] } else { host };
        let (implicit, prefix, module) =
            (rules.implicit.clone(), format!("{}{mangled}", host.prefix), host.module.clone());
        self.scopes.alloc(Scope { kind, parent: Some(parent), implicit, prefix, module, ..Scope::default() })
    }

    pub fn within<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    pub fn in_construct<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.new_scope(ScopeKind::Construct, self.scope, "");
        self.within(scope, work)
    }

    pub fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The module or procedure that `scope` is part of.
    pub fn unit_of(&self, scope: ScopeId) -> ScopeId {
        self.ancestors(scope).find(|&scope| self.scopes[scope].is_unit()).expect("the global scope is a unit")
    }

    pub fn lookup(&self, name: &str) -> Option<SymbolId> {
        for scope in self.ancestors(self.scope).map(|scope| &self.scopes[scope]) {
            if let Some(&symbol) = scope.names.get(name) {
                return Some(symbol);
            }
            let imported =
                scope.imports.as_ref().is_some_and(|names| names.is_empty() || names.iter().any(|known| known == name));
            if scope.kind == ScopeKind::InterfaceBody && !imported && !self.importing {
                break;
            }
        }
        None
    }

    /// A symbol of the current scope that no name leads to yet.
    pub fn new_symbol(&mut self, name: &Name, class: Class) -> SymbolId {
        let scope = &self.scopes[self.scope];
        let in_module = scope.kind == ScopeKind::Module;
        let attrs = if in_module { Attrs::MODULE } else { Attrs::empty() };
        let symbol = Symbol {
            name: name.text.clone(),
            span: name.span,
            class,
            attrs,
            module: scope.module.clone(),
            ..Symbol::default()
        };
        let id = self.program.symbols.alloc(symbol);
        self.current().declared.push(id);
        self.owners.insert(id, self.scope);
        id
    }

    /// Declares a name that must be new to the current scope.
    pub fn declare(&mut self, name: &Name, class: Class) -> Fallible<SymbolId> {
        if let Some(&earlier) = self.current().names.get(&name.text) {
            return Err(self.redeclared(name, earlier));
        }
        let id = self.new_symbol(name, class);
        self.current().names.insert(name.text.clone(), id);
        Ok(id)
    }

    pub fn redeclared(&self, name: &Name, earlier: SymbolId) -> Diagnostic {
        let error = Diagnostic::error(name.span, format!("'{}' is already declared", name.text));
        match &self.symbol(earlier).module {
            Some(module) if self.owners[&earlier] != self.scope => {
                error.with_help(format!("it comes from module '{module}'"))
            }
            _ => error.with_note(self.symbol(earlier).span, "declared here"),
        }
    }

    /// The current scope's own symbol of this name, declared now if need be.
    pub fn local(&mut self, name: &Name) -> Fallible<SymbolId> {
        match self.current().names.get(&name.text).copied() {
            Some(symbol) if self.owners[&symbol] == self.scope => Ok(symbol),
            _ => self.declare(name, Class::Undecided),
        }
    }

    pub fn typed_variable(&mut self, name: &Name, ty: Type) -> Fallible<SymbolId> {
        let id = self.declare(name, Class::Variable)?;
        self.symbol_mut(id).ty = Some(ty);
        Ok(id)
    }

    /// Finds a name in use, declaring it in the enclosing procedure if it is new.
    pub fn resolve(&mut self, name: &Name) -> Fallible<SymbolId> {
        let Some(id) = self.lookup(&name.text) else {
            return self.within(self.unit_of(self.scope), |this| this.declare(name, Class::Undecided));
        };
        if let Class::Unusable(reason) = &self.symbol(id).class {
            return fail(name.span, reason.clone());
        }
        if self.symbol(id).located_by.is_some() && self.unit_of(self.owners[&id]) != self.unit_of(self.scope) {
            return fortile_source::unsupported(name.span, "using what a host's Cray pointer points at");
        }
        self.note_use(id);
        Ok(id)
    }

    pub fn note_use(&mut self, id: SymbolId) {
        let owner = self.unit_of(self.owners[&id]);
        if owner != self.unit_of(self.scope)
            && matches!(self.scopes[owner].kind, ScopeKind::Main | ScopeKind::Procedure)
        {
            self.symbol_mut(id).attrs |= Attrs::CAPTURED;
        }
    }

    pub fn implicit_type(&self, scope: ScopeId, name: &Name) -> Fallible<(Type, Length)> {
        self.scopes[scope].implicit.get(&name.text.as_bytes()[0]).cloned().ok_or_else(|| {
            let visible =
                self.ancestors(self.scope).flat_map(|scope| self.scopes[scope].names.keys()).map(String::as_str);
            let intrinsics = Intrinsic::ALL.iter().map(|intrinsic| intrinsic.name());
            Diagnostic::error(name.span, format!("'{}' has no declared type", name.text))
                .suggesting(&name.text, visible.chain(intrinsics))
        })
    }

    /// The symbol's type, which the implicit rules give if nothing has yet.
    pub fn type_of(&mut self, id: SymbolId) -> Fallible<Type> {
        let symbol = self.symbol(id);
        if let Some(ty) = symbol.ty {
            return Ok(ty);
        }
        let (name, owner) = (Name { text: symbol.name.clone(), span: symbol.span }, self.owners[&id]);
        let announced =
            symbol.has(Attrs::DUMMY).then(|| self.scopes[owner].announced_types.remove(&name.text)).flatten();
        let outcome = announced.map_or(self.implicit_type(owner, &name), |spec| self.type_spec(&spec));
        // A type is given even on failure, so that the name is reported once.
        let (ty, length) = outcome.clone().unwrap_or((Type::INTEGER, Length::None));
        let symbol = self.symbol_mut(id);
        (symbol.ty, symbol.length) = (Some(ty), length);
        outcome.map(|_| ty)
    }

    pub fn variable(&mut self, name: &Name) -> Fallible<SymbolId> {
        let id = self.resolve(name)?;
        if !matches!(self.symbol(id).class, Class::Undecided | Class::Variable) {
            return fail(name.span, format!("'{}' is not a variable", name.text));
        }
        self.symbol_mut(id).class = Class::Variable;
        self.type_of(id).map(|_| id)
    }
}
