//! What each scope asks of storage.

use crate::entities::{Typer, link_names};
use crate::table::Equivalence;
use fortile_fold::{Bindings, Evaluator};
use fortile_names::{EntityId, Provenance, ScopeId, ScopeKind};
use fortile_source::{Fallible, Span, fail};
use fortile_tree::{Attrs, Class, Symbol, SymbolId};

pub struct Frame {
    pub(super) kind: ScopeKind,
    /// Whether another object holds its data.
    pub(super) is_imported: bool,
    /// Whether it may be active twice at once, and so may keep nothing static that is not saved.
    pub(super) is_reentrant: bool,
    /// The start of its link names.
    pub(super) prefix: String,
    /// With the dummy arguments and the results.
    pub variables: Vec<SymbolId>,
    /// The constants of a module that flang's objects expect in memory.
    pub(super) constants: Vec<SymbolId>,
    pub(super) commons: Vec<CommonBlock>,
    /// Each with where it is written.
    pub(super) equivalences: Vec<(Equivalence, Span)>,
}

pub(super) struct CommonBlock {
    pub link_name: String,
    pub span: Span,
    pub members: Vec<SymbolId>,
}

fn is_data(symbol: &Symbol, scope: ScopeKind) -> bool {
    match symbol.class {
        // It has no memory of its own, but its bounds are taken on entry.
        Class::Variable if symbol.located_by.is_some() => {
            scope != ScopeKind::Main && symbol.specification().iter().any(|part| part.as_constant().is_none())
        }
        Class::Variable => true,
        _ => symbol.is_procedure() && symbol.has(Attrs::POINTER | Attrs::DUMMY),
    }
}

impl Frame {
    /// It has those entities of the scope that have been typed.
    pub fn of(typer: &Typer, id: ScopeId, prefix: String) -> Frame {
        let (scope, symbols, table) = (&typer.names[id], &typer.program.symbols, &typer.table);
        // A `module procedure` has the dummy arguments of its interface.
        let shared = || scope.named_dummies().chain(scope.result).filter(|&entity| typer.names[entity].scope != id);
        let typed = || shared().chain(scope.entities.iter().copied()).filter_map(|entity| table.symbol(entity));
        let is_imported = scope.provenance != Provenance::Source && scope.kind == ScopeKind::Module;
        let is_in_memory = |symbol: &Symbol| {
            matches!(symbol.class, Class::Constant(_)) && (symbol.shape.rank() > 0 || !symbol.data_type().is_plain())
        };
        let mut commons = Vec::new();
        for (name, common) in &scope.commons {
            let members: Option<Vec<SymbolId>> = common.members.iter().map(|&member| table.symbol(member)).collect();
            let usual = if name.is_empty() { "__BLNK__".into() } else { link_names::external(typer, name) };
            let link_name = table.common_label(id, name).map_or(usual, String::from);
            commons.extend(members.filter(|members| !members.is_empty()).map(|members| CommonBlock {
                link_name,
                span: common.span,
                members,
            }));
        }
        let signature = scope.owner.and_then(|owner| symbols[table.symbol(owner)?].signature.as_ref());
        let options = typer.options;
        let keepers = scope.entities.iter().filter_map(|entity| typer.length_keepers.get(entity).copied());
        Frame {
            kind: scope.kind,
            is_imported,
            is_reentrant: options.openmp.is_some()
                || options.all_recursive
                || signature.is_none_or(|signature| !signature.attrs.is_empty()),
            prefix,
            variables: typed().filter(|&symbol| is_data(&symbols[symbol], scope.kind)).chain(keepers).collect(),
            constants: typed()
                .filter(|&symbol| scope.kind == ScopeKind::Module && !is_imported && is_in_memory(&symbols[symbol]))
                .collect(),
            commons,
            equivalences: table
                .equivalences(id)
                .iter()
                .cloned()
                .zip(scope.equivalences.iter().map(|set| set[0].span))
                .collect(),
        }
    }
}

/// Types the scope's common blocks and equivalences, where each member's place depends on the others.
pub fn type_shared_storage(typer: &mut Typer, id: ScopeId) -> Fallible {
    let scope = &typer.names[id];
    for (name, common) in &scope.commons {
        common.members.iter().try_for_each(|&member| typer.symbol(member).map(drop))?;
        if let Some(label) = link_names::binding_label(typer, id, common.binding, name)? {
            typer.table.common_labels.insert((id, name.clone()), label);
        }
    }
    let mut sets = Vec::new();
    for set in &scope.equivalences {
        let mut members = Vec::new();
        for written in *set {
            let object = typer.within(id).expr(written)?;
            let place = Evaluator::new(&typer.program, &mut Bindings::default()).static_offset(&object);
            let is_allowed = |&root: &SymbolId| {
                let symbol = &typer.program.symbols[root];
                matches!(symbol.class, Class::Variable) && !symbol.has(Attrs::DUMMY | Attrs::INDIRECT | Attrs::RESULT)
            };
            match object.root().filter(is_allowed).zip(place) {
                Some(member) => members.push(member),
                None => {
                    return fail(written.span, "only a local variable with constant subscripts can be equivalenced");
                }
            }
        }
        sets.push(members);
    }
    if !sets.is_empty() {
        typer.table.equivalences.insert(id, sets);
    }
    Ok(())
}

/// For the variables that the file reaches in scopes which it does not define: those of modules from elsewhere, and
/// those in common blocks on which the bounds of an interface depend.
pub fn add_borrowed_frames(typer: &mut Typer) {
    let names = typer.names;
    for (id, scope) in names.scopes() {
        let is_imported = scope.provenance != Provenance::Source;
        let is_shared = |&entity: &EntityId| {
            names[entity].has(Attrs::COMMON | Attrs::EQUIVALENCED) && typer.table.symbol(entity).is_some()
        };
        let is_module = scope.kind == ScopeKind::Module && is_imported;
        let is_interface = scope.kind == ScopeKind::InterfaceBody || scope.provenance == Provenance::ModuleFile;
        let is_reached = is_module || (is_interface && has_bounds_in_common(typer, id));
        if !is_reached {
            continue;
        }
        if scope.entities.iter().any(is_shared) {
            let outcome = type_shared_storage(typer, id);
            typer.recover(outcome);
        }
        let mut frame = Frame::of(typer, id, link_names::prefix(names, id));
        frame.variables.retain(|_| is_module);
        typer.frames.push(frame);
    }
}

fn has_bounds_in_common(typer: &Typer, id: ScopeId) -> bool {
    let (scope, symbols) = (&typer.names[id], &typer.program.symbols);
    let typed = scope.named_dummies().chain(scope.result).filter_map(|entity| typer.table.symbol(entity));
    let mut parts = typed.flat_map(|symbol| symbols[symbol].specification());
    !scope.commons.is_empty()
        && parts.any(|part| part.any(|inner| inner.as_symbol().is_some_and(|id| symbols[id].has(Attrs::COMMON))))
}
