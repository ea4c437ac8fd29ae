//! Private copies of variables.

use super::clauses::Environment;
use super::regions::{self, has_cancel};
use super::{allocators, reductions};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Dim, Flow, Reference, Selection, Slot, Storage};
use crate::expressions::Need;
use crate::operand::Operand;
use crate::storage::{Binding, designators, images, objects, ownership, variables};
use crate::{intrinsics, values};
use fortile_hir::{self as hir, Expr, Math, Origin, Role};
use fortile_openmp::{ClauseKind, Leaf, ReductionModifier, Terms};
use fortile_tree::omp::{Clause, Reducer};
use fortile_tree::{self as tree, Attrs, SymbolId, Type};

/// A private copy that ordinary code makes.
#[derive(Clone)]
pub struct PrivateCopy<'a> {
    pub id: SymbolId,
    /// The clause that says what becomes of it.
    pub clause: &'a Clause,
    pub is_first: bool,
    pub reducer: Option<&'a Reducer>,
    /// For the reduction of a section, that section.
    pub original: Binding,
    pub private: Binding,
    pub presence: Option<Expr>,
}

/// The variables that need no copy in code, and what those among them that are operands stand for inside.
#[derive(Default)]
pub struct Operands {
    pub settled: Vec<SymbolId>,
    pub bindings: Vec<(SymbolId, Binding)>,
}

impl PrivateCopy<'_> {
    pub fn is_last(&self) -> bool {
        matches!(self.clause.kind(), ClauseKind::Lastprivate | ClauseKind::Linear)
    }

    pub fn is_scanned(&self) -> bool {
        self.clause.is_reduction_with(ReductionModifier::Inscan)
    }

    pub fn exists(&self) -> Expr {
        self.presence.clone().unwrap_or(true.into())
    }
}

/// Adds the clauses for plain scalars, if the construct's op `takes_them`. Loop indices are left to the loop.
pub fn private_operands<'a>(
    cx: &mut Context<'a>,
    environment: &Environment<'a>,
    takes_them: bool,
    clauses: &mut Vec<hir::Clause>,
) -> Operands {
    let construct = environment.construct;
    let mut operands =
        Operands { settled: construct.loops().iter().map(|found| found.0.variable).collect(), ..Operands::default() };
    let may_reduce = construct.leaf != Leaf::Taskloop && !has_cancel(construct);
    for (clause, position, id) in environment.variables().filter(|_| takes_them) {
        let is_alone = construct
            .clauses
            .iter()
            .filter(|other| other.names(id) && (other.privatises() || other.kind() == ClauseKind::Allocate))
            .count()
            == 1;
        let symbol = cx.symbol(id);
        if !is_alone
            || !variables::fits_register(cx.program, id)
            || symbol.has(Attrs::OPTIONAL)
            || operands.settled.contains(&id)
        {
            continue;
        }
        let reduction = match (clause.kind(), clause.reducers.get(position)) {
            (ClauseKind::Private | ClauseKind::Firstprivate, _) => None,
            (_, Some(&Reducer::Builtin(operator)))
                if may_reduce
                    && clause.is_reduction_with(ReductionModifier::Default)
                    && matches!(symbol.data_type(), Type::Integer(..=8) | Type::Real(..=8)) =>
            {
                Some(operator)
            }
            _ => continue,
        };
        let address = variables::lookup(cx, id).data().address();
        let (copy, binding) = cx.rebinding(|cx| (variables::bind_register(cx, id), variables::lookup(cx, id)));
        if reduction.is_some() {
            cx.code.allow_regrouping(&copy);
        }
        let role = reduction.map_or(Role::Private(copy.clone()), |operator| {
            Role::Reduced(copy, intrinsics::combine(operator), intrinsics::identity(operator, symbol.data_type()))
        });
        let (terms, item) = (
            clause.terms.map(|value| values::plain(cx, Operand::of(value))),
            hir::Item { name: symbol.name.clone(), address, role },
        );
        clauses.push(hir::Clause::listing(terms, vec![item], clause.span));
        operands.settled.push(id);
        operands.bindings.push((id, binding));
    }
    operands
}

/// Makes the other copies, and binds every name to its copy.
pub fn private_copies<'a>(
    cx: &mut Context<'a>,
    environment: &Environment<'a>,
    operands: &Operands,
    storage: &Storage,
) -> Vec<PrivateCopy<'a>> {
    let (construct, mut copies) = (environment.construct, Vec::<PrivateCopy<'a>>::new());
    for (clause, position, id) in environment.variables().filter(|entry| !operands.settled.contains(&entry.2)) {
        let named_in =
            |kind: ClauseKind| construct.clauses.iter().find(|clause| clause.kind() == kind && clause.names(id));
        let is_task_reduction = construct.leaf == Leaf::Taskloop && clause.kind() == ClauseKind::Reduction;
        if is_task_reduction
            || (clause.kind() == ClauseKind::Firstprivate && named_in(ClauseKind::Lastprivate).is_some())
        {
            continue;
        }
        let storage = match named_in(ClauseKind::Allocate).map(|clause| &clause.terms) {
            Some(Terms::Allocate(placement)) => allocators::placed_storage(cx, placement),
            _ => storage.clone(),
        };
        let (is_first, reducer) = (named_in(ClauseKind::Firstprivate).is_some(), clause.reducers.get(position));
        let original = match designators::locate(cx, Operand::of(&clause.items[position]), Need::LastingPlace) {
            Binding::Indirect(slot) if reducer.is_some() && !slot.is_allocatable() => Binding::Direct(slot.target()),
            original => original,
        };
        let original = original.map(&mut |part| cx.code.freeze(part));
        let presence = cx.names.presence(id);
        let private = cx.provided(presence.clone(), |cx| copy_of(cx, id, &original, is_first, &storage));
        let copy = PrivateCopy { id, clause, is_first, reducer, original, private, presence };
        reductions::start(cx, &copy);
        copies.push(copy);
    }
    cx.names
        .bind_all(operands.bindings.iter().cloned().chain(copies.iter().map(|copy| (copy.id, copy.private.clone()))));
    copies
}

fn copy_of(cx: &mut Context, id: SymbolId, original: &Binding, is_first: bool, storage: &Storage) -> Binding {
    let symbol = cx.symbol(id);
    let origin = if symbol.has(Attrs::TARGET | Attrs::POINTER) { Origin::Target } else { cx.code.origins.fresh() };
    let private = match original {
        Binding::Indirect(slot) => {
            let address = cx.code.reserve(&symbol.name, slot.bytes().into(), storage);
            cx.code.copy_bytes(address.clone(), slot.address.clone(), slot.bytes().into());
            let private = Binding::Indirect(Slot { address, origin, ..slot.clone() });
            ownership::duplicate_variable(cx, &private);
            if let (Binding::Indirect(slot), false) = (&private, is_first)
                && slot.is_allocatable()
                && cx.program.needs_initialisation(slot.ty)
            {
                cx.when(slot.is_set(), |cx| restore_object(cx, &slot.target(), &original.data()));
            }
            private
        }
        Binding::Direct(data) => {
            let private = if variables::fits_register(cx.program, id) && matches!(storage, Storage::Automatic) {
                Reference::to_register(&cx.rebinding(|cx| variables::bind_register(cx, id)), data.ty)
            } else {
                let storage = if matches!(storage, Storage::Automatic) && data.dims.is_empty() && data.ty.is_plain() {
                    &Storage::Heap
                } else {
                    storage
                };
                Reference {
                    origin,
                    dynamic: data.dynamic.clone(),
                    is_volatile: data.is_volatile,
                    ..cx.code.object(&symbol.name, data.ty, data.size.clone(), covering_bounds(data), storage)
                }
            };
            let part = same_part(&private, data);
            // Allocatable components are allocated as the original's are.
            if is_first || cx.program.owns_memory(data.ty) {
                arrays::fill(cx, &part, &Array::of(data.clone()));
            }
            if !is_first {
                restore_object(cx, &part, data);
            }
            Binding::Direct(private)
        }
    };
    cx.defer(|cx| ownership::end(cx, &private));
    private
}

/// Gives a copy of `original` its default values. Its allocatable components stay allocated.
fn restore_object(cx: &mut Context, copy: &Reference, original: &Reference) {
    if !copy.ty.is_polymorphic() {
        return restore_defaults(cx, copy);
    }
    ownership::destroy(cx, copy);
    objects::initialise(cx, copy);
    objects::allocate_components_like(cx, copy, original);
}

/// Initialises all but the allocatable components.
fn restore_defaults(cx: &mut Context, data: &Reference) {
    if !cx.program.owns_memory(data.ty) {
        return ownership::initialise(cx, data);
    }
    cx.each(&data.extents(), &mut |cx, indices| {
        for &id in cx.program.components(data.ty) {
            match (designators::component(cx, &data.element(indices), id), &cx.symbol(id).initial) {
                (Binding::Direct(component), Some(value)) if !cx.program.owns_memory(component.ty) => {
                    images::store(cx, component.address(), &cx.program.fills(cx.symbol(id), value));
                }
                (Binding::Direct(component), _) => restore_defaults(cx, &component),
                (Binding::Indirect(slot), Some(value)) => {
                    images::store(cx, slot.address, &cx.program.fills(cx.symbol(id), value))
                }
                (Binding::Indirect(slot), None) if !slot.is_allocatable() => cx.code.nullify(&slot),
                _ => {}
            }
        }
    });
}

/// No thread may change an original while another still reads it to start its copy.
pub fn protect_originals<'a>(cx: &mut Context<'a>, copies: &[PrivateCopy<'a>]) {
    let reads_original = |copy: &PrivateCopy| match copy.reducer {
        Some(Reducer::Declared(reducer)) => {
            let mut initialisers = reducer.initialiser.iter().flat_map(tree::Stmt::expressions);
            initialisers.any(|expr| expr.mentions(reducer.initialised[1]))
                || cx.program.owns_memory(copy.original.data().ty)
        }
        _ => {
            copy.is_last()
                && (copy.is_first
                    || copy.clause.kind() == ClauseKind::Linear
                    || matches!(copy.original, Binding::Indirect(_))
                    || cx.program.owns_memory(copy.original.data().ty))
        }
    };
    if copies.iter().any(reads_original) {
        regions::barrier(cx);
    }
}

/// The bounds of the smallest array that has the subscripts of a selection.
fn covering_bounds(data: &Reference) -> Vec<(Expr, Expr)> {
    let cover = |dim: &Dim| match &dim.selection {
        Selection::Range { first, step, extent } if step.as_int() == Some(1) => (first.clone(), extent.clone()),
        Selection::Range { first, step, extent } => {
            let last = first.clone() + (extent.clone() - 1) * step.clone();
            (first.clone().min(last.clone()), Expr::math(Math::Abs, vec![last - first.clone()]) + 1)
        }
        Selection::Fixed(index) => (index.clone(), 1.into()),
        Selection::Vector(_) => unreachable!("the front end refuses these"),
    };
    data.dims.iter().map(cover).collect()
}

/// Selects from `whole` what `part` selects from its own array.
pub fn same_part(whole: &Reference, part: &Reference) -> Reference {
    let dims =
        whole.dims.iter().zip(&part.dims).map(|(own, other)| Dim { selection: other.selection.clone(), ..own.clone() });
    Reference { dims: dims.collect(), ..whole.clone() }
}
