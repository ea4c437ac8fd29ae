//! Which variables of its surroundings a construct's body uses, and how.

use crate::entities::Typer;
use fortile_names::Kind;
use fortile_openmp::{ClauseKind, Leaf};
use fortile_source::Span;
use fortile_tree::omp::Construct;
use fortile_tree::{Attrs, Class, Expr, ExprKind, Format, Stmt, StmtKind, SymbolId};
use indexmap::IndexMap;
use std::collections::HashSet;

/// Variables, each with the place of its first use, in the order of those.
pub type Uses = IndexMap<SymbolId, Span>;

pub(super) fn has_own_environment(leaf: Leaf) -> bool {
    matches!(leaf, Leaf::Parallel | Leaf::Teams | Leaf::Task | Leaf::Taskloop | Leaf::Target)
}

/// The variables from outside `block` that it refers to.
pub fn uses_in(typer: &Typer, block: &[Stmt]) -> Uses {
    let mut uses = Uses::new();
    gather(typer, block, &mut uses);
    uses
}

/// Whether the variable of an implied loop is declared by that loop, as in a constructor and unlike in an I/O list.
fn is_own_index(typer: &Typer, variable: SymbolId) -> bool {
    typer.table.entity(variable).is_some_and(|id| matches!(typer.names[id].kind, Kind::Bound))
}

fn gather(typer: &Typer, block: &[Stmt], uses: &mut Uses) {
    let symbols = &typer.program.symbols;
    for statement in block {
        let (mut inner, mut own) = (Uses::new(), Vec::new());
        let mut expressions = statement.expressions();
        statement.blocks().into_iter().for_each(|block| gather(typer, block, &mut inner));
        match &statement.kind {
            StmtKind::Do(control, _) => drop(inner.insert(control.variable, control.span)),
            StmtKind::Forall(loops, ..) => own.extend(loops.iter().map(|control| control.variable)),
            StmtKind::Associate(names, _) => own.extend(names.iter().map(|name| name.0)),
            StmtKind::Block(locals, _) => {
                own.extend(locals);
                expressions.extend(locals.iter().flat_map(|&local| symbols[local].specification()));
            }
            StmtKind::Io(io) => {
                if let Format::Namelist(group) = io.format
                    && let Class::Namelist(members) = &symbols[group].class
                {
                    inner.extend(members.iter().map(|member| (member.variable, statement.span)));
                }
            }
            StmtKind::Omp(construct) => own = own_variables(construct),
            _ => {}
        }
        for expression in expressions {
            expression.walk(&mut |part| match &part.kind {
                ExprKind::Symbol(id) => {
                    inner.entry(symbols[*id].located_by.unwrap_or(*id)).or_insert(part.span);
                }
                ExprKind::Let(bindings, _) => own.extend(bindings.iter().map(|binding| binding.0)),
                ExprKind::ImpliedDo(_, control) if is_own_index(typer, control.variable) => own.push(control.variable),
                _ => {}
            });
        }
        for (id, span) in inner {
            let symbol = &symbols[id];
            let is_variable =
                matches!(symbol.class, Class::Variable) || (symbol.is_procedure() && symbol.has(Attrs::POINTER));
            if is_variable && !own.contains(&id) {
                uses.entry(id).or_insert(span);
            }
        }
    }
}

/// The variables that a construct names without touching their originals.
fn own_variables(construct: &Construct) -> Vec<SymbolId> {
    let (private, others): (Vec<_>, Vec<_>) =
        construct.clauses.iter().partition(|clause| clause.kind() == ClauseKind::Private);
    let mut own: HashSet<SymbolId> = private.iter().flat_map(|clause| &clause.items).filter_map(Expr::root).collect();
    own.extend(construct.loops().iter().map(|found| found.0.variable));
    if has_own_environment(construct.leaf) && construct.leaf != Leaf::Target {
        sequential_indices(&construct.body, &mut own);
    }
    own.retain(|&id| !others.iter().any(|clause| clause.names(id)));
    if let Some(atomic) = &construct.atomic {
        own.extend(atomic.operands.iter().map(|operand| operand.0).chain([atomic.old]));
    }
    own.into_iter().collect()
}

/// The variables of the loops whose innermost data environment is that of `block`.
pub(super) fn sequential_indices(block: &[Stmt], indices: &mut HashSet<SymbolId>) {
    for statement in block {
        match &statement.kind {
            StmtKind::Omp(construct) if has_own_environment(construct.leaf) => continue,
            StmtKind::Omp(construct) if construct.is_loop() => {
                let mut inner = HashSet::new();
                sequential_indices(&construct.body, &mut inner);
                indices.extend(inner.into_iter().filter(|&id| {
                    !construct.loops().iter().any(|found| found.0.variable == id)
                        && !construct.clauses.iter().any(|clause| clause.privatises() && clause.names(id))
                }));
                continue;
            }
            StmtKind::Do(control, _) => drop(indices.insert(control.variable)),
            StmtKind::Io(io) => io.items.iter().for_each(|item| {
                item.walk(&mut |part| {
                    if let ExprKind::ImpliedDo(_, control) = &part.kind {
                        indices.insert(control.variable);
                    }
                })
            }),
            _ => {}
        }
        statement.blocks().into_iter().for_each(|inner| sequential_indices(inner, indices));
    }
}
