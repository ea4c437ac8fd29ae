//! Private copies of variables.

use super::*;
use fortile_openmp::ReductionModifier;
use sema::omp::Reducer;

/// A private copy that ordinary code makes.
#[derive(Clone)]
pub struct Copy<'a> {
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

impl Copy<'_> {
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

impl<'a> Lowering<'a> {
    /// Adds the clauses for plain scalars, if the construct's op `takes_them`. Loop indices are left to the loop.
    pub(super) fn private_operands(
        &mut self,
        environment: &Environment<'a>,
        takes_them: bool,
        clauses: &mut Vec<hir::Clause>,
    ) -> Operands {
        let construct = environment.construct;
        let mut operands = Operands {
            settled: construct.loops().iter().map(|found| found.0.variable).collect(),
            ..Operands::default()
        };
        let may_reduce = construct.leaf != Leaf::Taskloop && !has_cancel(construct);
        for (clause, position, id) in environment.variables().filter(|_| takes_them) {
            let is_alone = construct
                .clauses
                .iter()
                .filter(|other| other.names(id) && (other.privatises() || other.kind() == ClauseKind::Allocate))
                .count()
                == 1;
            let symbol = self.symbol(id);
            if !is_alone || !self.fits_register(id) || symbol.has(Attrs::OPTIONAL) || operands.settled.contains(&id) {
                continue;
            }
            let reduction = match (clause.kind(), clause.reducers.get(position)) {
                (ClauseKind::Private | ClauseKind::Firstprivate, _) => None,
                (_, Some(&Reducer::Builtin(operator)))
                    if may_reduce
                        && clause.is_reduction_with(ReductionModifier::Default)
                        && matches!(symbol.data_type(), Type::Integer(_) | Type::Real(_)) =>
                {
                    Some(operator)
                }
                _ => continue,
            };
            let address = self.binding(id).data().address();
            let (copy, binding) = self.rebinding(|this| (this.bind_register(id), this.binding(id)));
            self.frame.omp.reduced.extend(copy.as_var().filter(|_| reduction.is_some()));
            let role = reduction.map_or(Role::Private(copy.clone()), |operator| {
                Role::Reduced(copy, intrinsics::combine(operator), intrinsics::identity(operator, symbol.data_type()))
            });
            let (terms, item) =
                (clause.terms.map(|value| self.plain(value)), hir::Item { name: symbol.name.clone(), address, role });
            clauses.push(hir::Clause::listing(terms, vec![item], clause.span));
            operands.settled.push(id);
            operands.bindings.push((id, binding));
        }
        operands
    }

    /// Makes the other copies, and binds every name to its copy.
    pub(super) fn private_copies(
        &mut self,
        environment: &Environment<'a>,
        operands: &Operands,
        storage: &Storage,
    ) -> Vec<Copy<'a>> {
        let (construct, mut copies) = (environment.construct, Vec::<Copy<'a>>::new());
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
                Some(Terms::Allocate(placement)) => self.placed_storage(placement),
                _ => storage.clone(),
            };
            let (is_first, reducer) = (named_in(ClauseKind::Firstprivate).is_some(), clause.reducers.get(position));
            let original = match self.locate(&clause.items[position], true) {
                Binding::Indirect(slot) if reducer.is_some() && !slot.is_allocatable() => {
                    Binding::Direct(slot.target())
                }
                original => original,
            };
            let original = original.map(&mut |part| self.freeze(part));
            let presence = self.frame.presence.get(&id).cloned();
            let private = self.provided(presence.clone(), |this| this.copy_of(id, &original, is_first, &storage));
            let copy = Copy { id, clause, is_first, reducer, original, private, presence };
            self.start_reduction(&copy);
            copies.push(copy);
        }
        self.frame
            .bindings
            .extend(operands.bindings.iter().cloned().chain(copies.iter().map(|copy| (copy.id, copy.private.clone()))));
        copies
    }

    fn copy_of(&mut self, id: SymbolId, original: &Binding, is_first: bool, storage: &Storage) -> Binding {
        let symbol = self.symbol(id);
        let origin = if symbol.has(Attrs::TARGET | Attrs::POINTER) { Origin::Target } else { self.origins.fresh() };
        let private = match original {
            Binding::Indirect(slot) => {
                let address = self.reserve(&symbol.name, slot.bytes().into(), storage);
                self.copy_bytes(address.clone(), slot.address.clone(), slot.bytes().into());
                let private = Binding::Indirect(Slot { address, origin, ..slot.clone() });
                self.duplicate_variable(&private);
                if let (Binding::Indirect(slot), false) = (&private, is_first)
                    && slot.is_allocatable()
                    && self.program.needs_initialisation(slot.ty)
                {
                    self.when(slot.is_set(), |this| this.restore_defaults(&slot.target()));
                }
                private
            }
            Binding::Direct(data) => {
                let private = if self.fits_register(id) && matches!(storage, Storage::Automatic) {
                    Reference::to_register(&self.rebinding(|this| this.bind_register(id)), data.ty)
                } else {
                    let storage = if matches!(storage, Storage::Automatic) && data.dims.is_empty() && data.ty.is_plain()
                    {
                        &Storage::Heap
                    } else {
                        storage
                    };
                    Reference {
                        origin,
                        is_volatile: data.is_volatile,
                        ..self.object(&symbol.name, data.ty, data.size.clone(), covering_bounds(data), storage)
                    }
                };
                let part = same_part(&private, data);
                // Allocatable components are allocated as the original's are.
                if is_first || self.program.owns_memory(data.ty) {
                    self.fill(&part, &Array::of(data.clone()));
                }
                if !is_first {
                    self.restore_defaults(&part);
                }
                Binding::Direct(private)
            }
        };
        self.defer(|this| this.end(&private));
        private
    }

    /// Initialises all but the allocatable components.
    fn restore_defaults(&mut self, data: &Reference) {
        if !self.program.owns_memory(data.ty) {
            return self.initialise(data);
        }
        self.each(&data.extents(), &mut |this, indices| {
            for &id in this.program.components(data.ty) {
                match (this.component(&data.element(indices), id), &this.symbol(id).initial) {
                    (Binding::Direct(component), Some(value)) if !this.program.owns_memory(component.ty) => {
                        let mut image = Vec::new();
                        this.program.encode_object(this.symbol(id), value, &mut image);
                        let default = this.constant_bytes(image);
                        this.copy_bytes(component.address(), default, component.bytes());
                    }
                    (Binding::Direct(component), _) => this.restore_defaults(&component),
                    (Binding::Indirect(slot), _) if !slot.is_allocatable() => this.nullify(&slot),
                    _ => {}
                }
            }
        });
    }

    /// No thread may change an original while another still reads it to start its copy.
    pub(super) fn protect_originals(&mut self, copies: &[Copy<'a>]) {
        let reads_original = |copy: &Copy| match copy.reducer {
            Some(Reducer::Declared(reducer)) => {
                let mut initialisers = reducer.initialiser.iter().flat_map(sema::Stmt::expressions);
                initialisers.any(|expr| expr.mentions(reducer.initialised[1]))
                    || self.program.owns_memory(copy.original.data().ty)
            }
            _ => {
                copy.is_last()
                    && (copy.is_first
                        || copy.clause.kind() == ClauseKind::Linear
                        || matches!(copy.original, Binding::Indirect(_))
                        || self.program.owns_memory(copy.original.data().ty))
            }
        };
        if copies.iter().any(reads_original) {
            self.barrier();
        }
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
