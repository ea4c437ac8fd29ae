//! Makes the symbol of an entity when it is first needed.

pub(crate) mod bindings;
mod constants;
mod derived_types;
mod instances;
pub(crate) mod link_names;
pub(crate) mod procedures;
mod variables;

use crate::expressions::Expressions;
use crate::omp::Declared;
use crate::options::Options;
use crate::storage::Frame;
use crate::table::{Progress, SymbolTable};
use fortile_names::{EntityId, Interface, Kind, Names, Provenance, ScopeId};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_tree::{Attrs, Class, Constant, Expr, Fill, Program, Symbol, SymbolId, Type, TypeId};
use instances::Instances;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// How many declarations may be waiting, each for a later one.
const MOST_WAITING: usize = 500;

pub(crate) struct Typer<'a> {
    pub names: &'a Names<'a>,
    pub options: &'a Options,
    pub program: Program,
    pub table: SymbolTable,
    pub omp: Declared<'a>,
    /// The scopes whose variables need storage.
    pub frames: Vec<Frame>,
    /// What `data` statements put where.
    pub data: Vec<(SymbolId, Fill)>,
    /// Those of their values that may hold the address of a target.
    pub pointing: Vec<Constant>,
    /// The variables that they name, which may be set to zero alone.
    pub in_data: HashSet<SymbolId>,
    /// For each external function whose length is not constant, the variable that has that length.
    pub length_keepers: HashMap<EntityId, SymbolId>,
    /// For each associate name of a coarray, that coarray.
    pub selected_coarrays: HashMap<SymbolId, Expr>,
    pub instances: Instances,
    /// Components that point. Their types and interfaces wait, since those may hold the component's own type.
    postponed: Vec<SymbolId>,
    /// Those of them whose initial targets have been looked at.
    aimed: HashSet<SymbolId>,
    /// The bindings of each type that has needed them, in the order of its table.
    binding_tables: HashMap<TypeId, Rc<[EntityId]>>,
    /// The variables that a scope other than their own makes volatile. It is safe to treat them so in the whole file.
    made_volatile: HashSet<EntityId>,
    waiting: usize,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Typer<'a> {
    pub fn new(names: &'a Names<'a>, options: &'a Options) -> Self {
        let aliases = names.entities().filter(|(_, entity)| entity.origin().is_some() && entity.has(Attrs::VOLATILE));
        Typer {
            names,
            options,
            program: Program::default(),
            table: SymbolTable::default(),
            omp: Declared::default(),
            frames: Vec::new(),
            data: Vec::new(),
            pointing: Vec::new(),
            in_data: HashSet::new(),
            length_keepers: HashMap::new(),
            selected_coarrays: HashMap::new(),
            instances: Instances::default(),
            postponed: Vec::new(),
            aimed: HashSet::new(),
            binding_tables: HashMap::new(),
            made_volatile: aliases.map(|(id, _)| names.ultimate(id)).collect(),
            waiting: 0,
            diagnostics: Vec::new(),
        }
    }

    pub fn within(&mut self, scope: ScopeId) -> Expressions<'_, 'a> {
        Expressions::new(self, scope)
    }

    /// Records an error and goes on.
    pub fn recover<T>(&mut self, outcome: Fallible<T>) -> Option<T> {
        outcome.map_err(|error| self.diagnostics.push(error)).ok()
    }

    /// An entity that is in error gives the same error to all who ask.
    pub fn symbol(&mut self, id: EntityId) -> Fallible<SymbolId> {
        let id = self.names.ultimate(id);
        let entity = &self.names[id];
        match self.table.progress.get(id) {
            Some(Progress::Done(symbol) | Progress::Partial(symbol)) => return Ok(*symbol),
            Some(Progress::Failed(error)) => return Err(Diagnostic::clone(error)),
            Some(Progress::Begun) => {
                return fail(entity.span, format!("the declaration of '{}' depends on itself", entity.name));
            }
            None if self.waiting == MOST_WAITING => {
                return fail(
                    entity.span,
                    format!("at most {MOST_WAITING} declarations may each depend on a later one"),
                );
            }
            None => {}
        }
        self.table.progress.insert(id, Progress::Begun);
        self.waiting += 1;
        let outcome =
            entity.refusal.as_ref().map_or_else(|| self.define(id), |refusal| Err(Diagnostic::clone(refusal)));
        self.waiting -= 1;
        self.table
            .progress
            .insert(id, outcome.clone().map_or_else(|error| Progress::Failed(Box::new(error)), Progress::Done));
        outcome
    }

    fn define(&mut self, id: EntityId) -> Fallible<SymbolId> {
        let entity = &self.names[id];
        match &entity.kind {
            Kind::Variable => variables::variable(self, id),
            Kind::Constant(value) => constants::constant(self, id, *value),
            Kind::Procedure(interface) => procedures::procedure(self, id, *interface),
            Kind::Unit(scope) => Ok(procedures::program_unit(self, id, *scope)),
            Kind::StatementFunction { dummies, body } => procedures::statement_function(self, id, dummies, body),
            Kind::Generic(_) => Ok(procedures::generic(self, id)),
            Kind::Type(scope) => derived_types::define(self, id, *scope),
            Kind::Binding(procedure) => bindings::specific(self, id, procedure.expect("names are complete")),
            Kind::GenericBinding(specifics) => bindings::generic(self, id, specifics),
            Kind::Namelist(members) => variables::namelist(self, id, members),
            Kind::Ambiguous(both) => self.ambiguous(entity.span, &entity.name, *both),
            Kind::Bound | Kind::Intrinsic | Kind::Undecided => {
                fail(entity.span, format!("'{}' cannot be used here", entity.name))
            }
            Kind::Used(_) | Kind::Hosted(_) => unreachable!("these lead to another entity"),
        }
    }

    /// Two modules may have interfaces to one procedure.
    fn ambiguous(&mut self, span: Span, name: &str, both: [EntityId; 2]) -> Fallible<SymbolId> {
        let is_procedure =
            |id: EntityId| matches!(self.names[self.table.chosen(self.names, id)].kind, Kind::Procedure(_));
        if both.into_iter().all(is_procedure) {
            let symbols = [self.symbol(both[0])?, self.symbol(both[1])?];
            let [first, second] = symbols.map(|symbol| &self.program.symbols[symbol]);
            if !(first.attrs | second.attrs).intersects(Attrs::POINTER | Attrs::ABSTRACT)
                && first.procedure_link_name() == second.procedure_link_name()
            {
                return Ok(symbols[0]);
            }
        }
        let [first, second] = both.map(|id| self.names.name_of(self.names[self.names.ultimate(id)].scope));
        let message = format!("'{name}' is ambiguous: modules '{first}' and '{second}' both provide it");
        Err(Diagnostic::error(span, message).with_help("rename one of them in its use statement, or use an only list"))
    }

    /// Enters the symbol of an entity, which from now on those who ask are given, complete or not.
    fn begin(&mut self, id: EntityId, class: Class) -> SymbolId {
        let symbol = self.program.symbols.alloc(self.blank_symbol(id, class));
        self.table.entities.insert(symbol, id);
        self.table.progress.insert(id, Progress::Partial(symbol));
        symbol
    }

    fn blank_symbol(&self, id: EntityId, class: Class) -> Symbol {
        let entity = &self.names[id];
        let module = self.names.module_of(entity.scope).map(|module| self.names.name_of(module).into());
        let mut attrs =
            if self.made_volatile.contains(&id) { entity.attrs.inferring(Attrs::VOLATILE) } else { entity.attrs };
        attrs.set(Attrs::IMPORTED, self.names[entity.scope].provenance != Provenance::Source);
        Symbol { name: entity.name.clone(), span: entity.span, class, attrs, module, ..Symbol::default() }
    }

    /// A variable of the compiler's own, which no name leads to.
    pub fn new_variable(&mut self, name: &str, ty: Type, span: Span) -> SymbolId {
        self.program.symbols.alloc(Symbol { name: name.into(), span, ty: Some(ty), ..Symbol::default() })
    }

    pub fn refuse(&mut self, id: EntityId, reason: &Diagnostic) {
        self.table.progress.insert(id, Progress::Failed(Box::new(reason.clone())));
    }

    /// Whether the declaration of the symbol is being typed.
    pub fn is_partial(&self, symbol: SymbolId) -> bool {
        self.table.entity(symbol).is_some_and(|id| matches!(self.table.progress.get(id), Some(Progress::Partial(_))))
    }

    /// An error here is reported in the scope that declares the type or the interface, or where the component is used.
    pub fn finish_postponed(&mut self) {
        while let Some(component) = self.postponed.pop() {
            self.complete_component(component).ok();
        }
    }

    /// Lets a construct that is typed more than once have new symbols each time.
    pub fn forget(&mut self, scope: ScopeId) {
        for &id in &self.names[scope].entities {
            self.table.progress.remove(id);
            self.table.types.remove(id);
            if let Kind::Type(inner) | Kind::Procedure(Interface::Own(inner)) = self.names[id].kind {
                self.forget(inner);
            }
        }
    }
}
