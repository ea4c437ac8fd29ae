//! What may stand in the list of each clause.

use fortile_openmp::{ClauseKind, Dependence, DependenceType, Leaf, LinearModifier, Terms};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{ANY_RANK, Attrs, Expr, Program, Symbol, Type};

/// What a variable is, and what the clause takes instead.
type Objection = (&'static str, &'static str);

pub fn check(program: &Program, construct: &Construct) -> Fallible {
    if construct.leaf == Leaf::Depobj && !matches!(&construct.list[..], [object] if is_handle(object)) {
        return fail(construct.span, "expected one scalar variable of kind omp_depend_kind");
    }
    for clause in construct.clauses.iter().filter(|clause| !clause.is_implicit) {
        for item in clause.locators() {
            let Some(symbol) = item.root().map(|root| &program.symbols[root]) else { continue };
            if let Some((fault, allowed)) = objection(clause, item, symbol) {
                let message = format!("'{}' {fault}, so it cannot be in '{}'", symbol.name, clause.kind().name());
                return Err(Diagnostic::error(item.span, message).with_help(format!("it takes {allowed}")));
            }
        }
    }
    Ok(())
}

fn is_handle(item: &Expr) -> bool {
    item.ty == Type::INDEX && item.rank == 0
}

fn objection(clause: &Clause, item: &Expr, symbol: &Symbol) -> Option<Objection> {
    let sets_sharing = clause.privatises() || clause.kind() == ClauseKind::Shared;
    let is_read_only = symbol.attrs & (Attrs::IN | Attrs::OUT | Attrs::VALUE) == Attrs::IN;
    let is_plain_scalar = item.rank == 0 && item.ty.is_plain() && !symbol.has(Attrs::INDIRECT);
    Some(match &clause.terms {
        _ if sets_sharing && symbol.has(Attrs::THREADPRIVATE) => ("is threadprivate", "variables that are not"),
        Terms::Map(_) if symbol.has(Attrs::THREADPRIVATE) => ("is threadprivate", "variables that are not"),
        _ if item.rank == ANY_RANK && clause.kind() != ClauseKind::Shared => {
            ("has an assumed rank", "the name that 'select rank' gives it")
        }
        _ if item.has_vector_subscript() => ("has a vector subscript", "elements and sections"),
        _ if clause.privatises() && item.as_symbol().is_some() && symbol.shape.is_assumed_size() => {
            ("has an assumed size", "variables whose size is known")
        }
        Terms::Lastprivate(_) | Terms::Linear(..) if is_read_only => ("is intent(in)", "variables that may be set"),
        Terms::Copyprivate if symbol.shape.is_assumed_size() => {
            ("has an assumed size", "variables whose size is known")
        }
        Terms::Lastprivate(Some(_)) if !is_plain_scalar => {
            ("is not a plain scalar", "numbers and logical values that are neither allocatable nor pointers")
        }
        Terms::Linear(modifier, _)
            if *modifier != Some(LinearModifier::Ref) && (item.rank > 0 || !item.ty.is_integer()) =>
        {
            ("is not a scalar integer", "scalar integers")
        }
        Terms::Copyin if !symbol.has(Attrs::THREADPRIVATE) => ("is not threadprivate", "threadprivate variables"),
        Terms::Detach if !is_handle(item) => ("is not of kind omp_event_handle_kind", "one scalar of that kind"),
        Terms::Depend(Dependence { kind: DependenceType::Depobj, .. }) if item.ty != Type::INDEX => {
            ("is not of kind omp_depend_kind", "depend objects after 'depobj'")
        }
        _ => return None,
    })
}
