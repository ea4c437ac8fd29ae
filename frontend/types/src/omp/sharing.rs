//! Applies the implicit data-sharing and mapping rules, by adding the clauses that they stand for.

use super::scratch::{self, Setting};
use super::uses::{Uses, has_own_environment, sequential_indices, uses_in};
use crate::entities::Typer;
use crate::expressions::Expressions;
use fortile_openmp::{Category, ClauseKind, DataSharing, DefaultMapping, Leaf, MapType, Mapping, Terms};
use fortile_source::{Diagnostic, Span};
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Attrs, Expr, Program, Stmt, StmtKind, Symbol, SymbolId};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

pub fn settle_sharing(exprs: &mut Expressions, body: &mut [Stmt]) {
    // An error in a mapper is reported where that is declared.
    let default_mappers = exprs.default_mappers().unwrap_or_default();
    let mut sharing = Sharing { typer: exprs.typer, program: exprs.program(), default_mappers, errors: Vec::new() };
    sharing.settle_block(body, &Context::default());
    let errors = sharing.errors;
    exprs.typer.diagnostics.extend(errors);
}

/// Settles the constructs of one procedure.
struct Sharing<'a, 't> {
    program: &'a Program,
    typer: &'a Typer<'t>,
    default_mappers: Vec<usize>,
    errors: Vec<Diagnostic>,
}

/// What the constructs around a statement have settled.
#[derive(Clone, Default)]
struct Context {
    in_team: bool,
    private: HashSet<SymbolId>,
    /// Whether the next construct shares its loop, and its data, with the one around it.
    shares_loop: bool,
    /// The scalars that the loops of a `target` construct use as scratch, with the copy that each needs.
    scratch: HashMap<SymbolId, Attribute>,
}

/// What becomes of a variable that no clause lists.
#[derive(Clone, Copy, PartialEq)]
enum Attribute {
    Shared,
    Private,
    Firstprivate,
    Lastprivate,
    Mapped,
}

/// What `default` and `defaultmap` say.
#[derive(Default)]
struct Defaults {
    sharing: Option<DataSharing>,
    mappings: Vec<(DefaultMapping, Category)>,
    /// The first of them that says `none`.
    demands_lists: Option<(ClauseKind, Span)>,
}

impl Defaults {
    /// Takes those clauses off the construct. The ones that they stand for take their place.
    fn process(construct: &mut Construct) -> Defaults {
        let mut defaults = Defaults::default();
        construct.clauses.retain(|clause| {
            match clause.terms {
                Terms::Default(sharing) => defaults.sharing = Some(sharing),
                Terms::Defaultmap(mapping, category) => defaults.mappings.push((mapping, category)),
                _ => return true,
            }
            if matches!(clause.terms, Terms::Default(DataSharing::None) | Terms::Defaultmap(DefaultMapping::None, _)) {
                defaults.demands_lists.get_or_insert((clause.kind(), clause.span));
            }
            false
        });
        defaults
    }

    fn mapping_of(&self, symbol: &Symbol) -> DefaultMapping {
        let rule = self.mappings.iter().find(|rule| rule.1 == Category::All || rule.1 == category(symbol));
        rule.map_or(DefaultMapping::Default, |rule| rule.0)
    }

    /// For a variable of a `target` construct. `None` if it had to be listed.
    fn on_device(&self, symbol: &Symbol, is_loop_index: bool) -> Option<Attribute> {
        let is_plain_scalar = category(symbol) == Category::Scalar && !symbol.has(Attrs::TARGET);
        match self.mapping_of(symbol) {
            _ if symbol.has(Attrs::ASSOCIATE | Attrs::ON_DEVICE) => Some(Attribute::Mapped),
            DefaultMapping::None if !is_loop_index => None,
            DefaultMapping::Firstprivate => Some(Attribute::Firstprivate),
            DefaultMapping::Default | DefaultMapping::None if is_plain_scalar => Some(Attribute::Firstprivate),
            _ => Some(Attribute::Mapped),
        }
    }

    fn map_of(&self, symbol: &Symbol) -> Mapping {
        match self.mapping_of(symbol) {
            _ if symbol.has(Attrs::ON_DEVICE) => Mapping::of(MapType::Tofrom),
            DefaultMapping::Present => Mapping::already_present(),
            DefaultMapping::Alloc => Mapping::of(MapType::Alloc),
            DefaultMapping::To => Mapping::of(MapType::To),
            DefaultMapping::From => Mapping::of(MapType::From),
            _ => Mapping::of(MapType::Tofrom),
        }
    }
}

fn category(symbol: &Symbol) -> Category {
    if symbol.has(Attrs::POINTER) {
        Category::Pointer
    } else if symbol.has(Attrs::ALLOCATABLE) {
        Category::Allocatable
    } else if symbol.shape.rank() == 0 && symbol.data_type().is_plain() {
        Category::Scalar
    } else {
        Category::Aggregate
    }
}

fn is_listed(construct: &Construct, id: SymbolId) -> bool {
    use ClauseKind::{HasDeviceAddr, IsDevicePtr, Map, Shared};
    let settles =
        |clause: &Clause| clause.privatises() || matches!(clause.kind(), Shared | Map | IsDevicePtr | HasDeviceAddr);
    construct.clauses.iter().any(|clause| clause.names(id) && settles(clause))
}

fn with_attribute(settled: &[(Attribute, SymbolId)], wanted: Attribute) -> impl Iterator<Item = SymbolId> {
    settled.iter().filter(move |entry| entry.0 == wanted).map(|entry| entry.1)
}

impl Sharing<'_, '_> {
    fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.program.symbols[id]
    }

    fn settle_block(&mut self, block: &mut [Stmt], context: &Context) {
        for statement in block {
            let mut inner = Cow::Borrowed(context);
            match &mut statement.kind {
                StmtKind::Omp(construct) => inner = Cow::Owned(self.settle(construct, context)),
                StmtKind::Block(locals, _) if context.in_team => {
                    inner.to_mut().private.extend(locals.iter().filter(|&&id| !self.symbol(id).has(Attrs::SAVE)))
                }
                _ => {}
            }
            statement.blocks_mut().into_iter().for_each(|block| self.settle_block(block, &inner));
        }
    }

    /// Returns the context of the construct's body.
    fn settle(&mut self, construct: &mut Construct, outer: &Context) -> Context {
        let mut settled = if outer.shares_loop { Vec::new() } else { loop_indices(construct) };
        let defaults = Defaults::process(construct);
        if has_own_environment(construct.leaf) {
            settled.extend(self.unlisted_variables(construct, &defaults, outer));
        }
        self.add_copies(construct, &settled);
        self.add_maps(construct, &settled, &defaults);
        let starts_team = matches!(construct.leaf, Leaf::Parallel | Leaf::Teams);
        let mut inner = if starts_team { Context { in_team: true, ..Context::default() } } else { outer.clone() };
        inner.shares_loop = construct.wrapped().is_some();
        inner.scratch = if construct.leaf == Leaf::Target {
            let copy = |id: SymbolId| match scratch::setting_at_reads(self.program, construct, id) {
                Setting::Unset => None,
                Setting::Likely => Some((id, Attribute::Firstprivate)),
                Setting::Sure => Some((id, Attribute::Private)),
            };
            let copied = with_attribute(&settled, Attribute::Firstprivate);
            copied.filter(|&id| category(self.symbol(id)) == Category::Scalar).filter_map(copy).collect()
        } else {
            // Inside a reduction the name means its copy, which is no scratch.
            outer.scratch.clone().into_iter().filter(|own| !scratch::reduces(construct, own.0)).collect()
        };
        let copying = construct.clauses.iter().filter(|clause| clause.privatises());
        inner.private.extend(copying.flat_map(|clause| &clause.items).filter_map(Expr::root));
        inner
    }

    /// Gives an attribute to each variable that the body uses, and that is neither listed nor an index of the construct.
    fn unlisted_variables(
        &mut self,
        construct: &Construct,
        defaults: &Defaults,
        outer: &Context,
    ) -> Vec<(Attribute, SymbolId)> {
        let (loops, mut sequential) = (construct.loops(), HashSet::new());
        sequential_indices(&construct.body, &mut sequential);
        let in_iterations = loops.last().map_or(Uses::new(), |innermost| uses_in(self.typer, innermost.1));
        let (mut settled, mut missing) = (Vec::new(), Vec::new());
        for (id, span) in uses_in(self.typer, &construct.body) {
            if self.maps_only_targets_of(construct, id) {
                settled.push((Attribute::Mapped, id));
            }
            let is_own_index = loops.iter().any(|found| found.0.variable == id);
            if is_listed(construct, id) || is_own_index || self.symbol(id).has(Attrs::THREADPRIVATE) {
                continue;
            }
            let attribute = match construct.leaf {
                Leaf::Target => defaults.on_device(self.symbol(id), sequential.contains(&id)),
                _ if sequential.contains(&id) => Some(Attribute::Private),
                Leaf::Teams | Leaf::Parallel
                    if let Some(&copy) = outer.scratch.get(&id)
                        && defaults.sharing.is_none()
                        && scratch::changes(self.program, &construct.body, id)
                        && !scratch::only_reduces(self.program, construct, id) =>
                {
                    Some(copy)
                }
                leaf => self.on_host(leaf, id, defaults, outer),
            };
            match attribute {
                Some(attribute) => settled.push((attribute, id)),
                // The bounds of a task loop are evaluated before its tasks exist.
                None if construct.leaf == Leaf::Taskloop && !in_iterations.contains_key(&id) => {
                    settled.push((Attribute::Firstprivate, id))
                }
                None => missing.push((id, span)),
            }
        }
        if let Some((kind, span)) = defaults.demands_lists.filter(|_| !missing.is_empty()) {
            self.errors.push(self.missing_clauses(kind, span, &missing));
        }
        settled
    }

    /// `None` if the variable had to be listed.
    fn on_host(&self, leaf: Leaf, id: SymbolId, defaults: &Defaults, outer: &Context) -> Option<Attribute> {
        let symbol = self.symbol(id);
        let is_static = symbol.has(Attrs::SAVE | Attrs::MODULE | Attrs::COMMON);
        let is_shared_by_team = !outer.private.contains(&id) && (outer.in_team || is_static);
        Some(match defaults.sharing {
            _ if symbol.has(Attrs::ASSOCIATE) || symbol.shape.is_assumed_size() => Attribute::Shared,
            Some(DataSharing::None) => return None,
            Some(DataSharing::Private) => Attribute::Private,
            Some(DataSharing::Firstprivate) => Attribute::Firstprivate,
            None if matches!(leaf, Leaf::Task | Leaf::Taskloop) && !is_shared_by_team => Attribute::Firstprivate,
            Some(DataSharing::Shared) | None => Attribute::Shared,
        })
    }

    /// Whether a structure is named only to map what its pointers point at. Its other components are mapped as usual.
    fn maps_only_targets_of(&self, construct: &Construct, id: SymbolId) -> bool {
        let is_behind_pointer =
            |item: &Expr| item.path().any(|part| part != id && self.symbol(part).has(Attrs::POINTER));
        let clauses = construct.clauses.iter().filter(|clause| clause.kind() == ClauseKind::Map);
        let mut items = clauses.flat_map(Clause::locators).filter(|item| item.root() == Some(id)).peekable();
        items.peek().is_some() && items.all(is_behind_pointer) && !self.program.owns_memory(self.symbol(id).data_type())
    }

    fn add_copies(&self, construct: &mut Construct, settled: &[(Attribute, SymbolId)]) {
        for (attribute, terms) in [
            (Attribute::Private, Terms::Private),
            (Attribute::Firstprivate, Terms::Firstprivate),
            (Attribute::Lastprivate, Terms::Lastprivate(None)),
        ] {
            let span = construct.span;
            let items: Vec<Expr> =
                with_attribute(settled, attribute).map(|id| self.program.whole_variable(id, span)).collect();
            if !items.is_empty() {
                construct.clauses.push(Clause::implicit(terms, items, span));
            }
        }
    }

    fn add_maps(&self, construct: &mut Construct, settled: &[(Attribute, SymbolId)], defaults: &Defaults) {
        for id in with_attribute(settled, Attribute::Mapped) {
            let (terms, span) = (Terms::Map(defaults.map_of(self.symbol(id))), construct.span);
            let clause = Clause::implicit(terms, vec![self.program.whole_variable(id, span)], span);
            construct.clauses.push(Clause { mappers: self.default_mappers.clone(), ..clause });
        }
    }

    fn missing_clauses(&self, kind: ClauseKind, span: Span, missing: &[(SymbolId, Span)]) -> Diagnostic {
        let names: Vec<&str> = missing.iter().map(|entry| self.symbol(entry.0).name.as_str()).collect();
        let mut error =
            Diagnostic::error(span, format!("{}(none) needs a clause for: {}", kind.name(), names.join(", ")));
        for (&(_, place), name) in missing.iter().zip(names) {
            error = error.with_note(place, format!("'{name}' is used here"));
        }
        error
    }
}

/// The attributes of the associated loops' indices that no clause lists.
fn loop_indices(construct: &Construct) -> Vec<(Attribute, SymbolId)> {
    let mut leaves = std::iter::successors(Some(construct), |outer| outer.wrapped());
    let keeps_last_index = leaves.any(|leaf| matches!(leaf.leaf, Leaf::Simd | Leaf::Loop));
    let attribute = if keeps_last_index { Attribute::Lastprivate } else { Attribute::Private };
    let indices = construct.loops().into_iter().map(|found| found.0.variable);
    indices.filter(|&index| !is_listed(construct, index)).map(|index| (attribute, index)).collect()
}
