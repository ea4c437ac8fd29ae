//! Task dependences whose list is known only at run time, depend objects, and the events of `detach`.

use super::*;
use crate::emit::memory::Growable;
use fortile_openmp::{Dependence, DependenceType};

/// A `kmp_depend_info_t` holds an address, a length and flags.
const ENTRY_BYTES: i64 = 24;
const FLAGS_OFFSET: i64 = 16;
const INOUT: i64 = 3;
const ALL_MEMORY: i64 = 0x80;
const TIED_TASK: i64 = 1;
const TASK_BYTES: i64 = 40;

fn word(address: Expr) -> Place {
    Place::at(address, Ty::I64, Origin::Unknown)
}

/// Only the task itself could hold the lock of `mutexinoutset`, so such tasks run in the order of their creation.
fn flags(kind: DependenceType) -> i64 {
    match kind {
        DependenceType::In => 1,
        DependenceType::Inoutset => 8,
        DependenceType::Out | DependenceType::Inout | DependenceType::Mutexinoutset | DependenceType::Depobj => INOUT,
    }
}

/// As with clang, a depend object points at its entries, and the entry before those holds their number.
fn entry_count(entries: Expr) -> Expr {
    word(entries.offset(-ENTRY_BYTES)).load()
}

/// What a `depend` clause says, if its list is known only at run time.
pub fn computed(clause: &Clause) -> Option<Dependence> {
    let Terms::Depend(dependence) = clause.terms else { return None };
    (dependence.kind == DependenceType::Depobj || dependence.on_all_memory || clause.has_iterator())
        .then_some(dependence)
}

impl<'a> Lowering<'a> {
    /// A task may allocate the variable that it depends on, so its descriptor stands for it too.
    pub(super) fn dependence_items(&mut self, item: &'a sema::Expr) -> Vec<hir::Item> {
        let data = self.item(item);
        let is_allocatable = item.whole().is_some_and(|id| self.symbol(id).has(Attrs::ALLOCATABLE));
        let descriptor = is_allocatable.then(|| hir::Item { address: self.slot(item).address, ..data.clone() });
        [data].into_iter().chain(descriptor).collect()
    }

    fn add_entry(&mut self, list: &Growable, address: Expr, flags: i64) {
        let entry = self.grow(list, ENTRY_BYTES.into());
        for (offset, value) in [(0, address.convert(Ty::I64)), (8, 1.into()), (FLAGS_OFFSET, flags.into())] {
            self.set(&word(entry.clone().offset(offset)), value);
        }
    }

    fn add_entries(&mut self, list: &Growable, kind: DependenceType, items: &'a [sema::Expr]) {
        for item in items {
            match &item.kind {
                ExprKind::ImpliedDo(inner, control) => {
                    let header = self.fresh_header(control);
                    self.counted_loop(header, |this| this.add_entries(list, kind, inner));
                }
                _ if kind == DependenceType::Depobj => {
                    let objects = self.reference(item);
                    self.each(&objects.extents(), &mut |this, indices| {
                        let entries = this.freeze(objects.element(indices).place().load().convert(Ty::PTR));
                        let bytes = this.freeze(entry_count(entries.clone()) * ENTRY_BYTES);
                        let room = this.grow(list, bytes.clone());
                        this.copy_bytes(room, entries, bytes);
                    });
                }
                _ => self
                    .dependence_items(item)
                    .into_iter()
                    .for_each(|item| self.add_entry(list, item.address, flags(kind))),
            }
        }
    }

    /// The entries for `items`, after one for the address `first`, and the number of them all.
    fn dependence_list(&mut self, dependence: Dependence, items: &'a [sema::Expr], first: Expr) -> (Growable, Expr) {
        let list = self.growable();
        self.add_entry(&list, first, INOUT);
        if dependence.on_all_memory {
            self.add_entry(&list, Expr::NULL, ALL_MEMORY);
        }
        self.add_entries(&list, dependence.kind, items);
        let count = self.freeze(list.used.load().binary(Op::Div, ENTRY_BYTES.into()));
        (list, count)
    }

    /// The dialect takes only a fixed list. So empty tasks with the real dependences stand before and after the
    /// construct, and all three depend on one address, that of the last task, which nothing else has meanwhile.
    pub(super) fn computed_dependence(&mut self, dependence: Dependence, items: &'a [sema::Expr]) -> hir::Clause {
        let (nothing, thread) = (self.helper("empty.task".into(), |_, [_, _]| {}), self.thread());
        let request = [int32(TIED_TASK), TASK_BYTES.into(), 0.into(), Expr::Function(nothing)];
        let [before, after] = [(); 2].map(|()| self.ask(Routine::AllocateTask, [&thread[..], &request].concat()));
        let (list, count) = self.dependence_list(dependence, items, after.clone());
        let start = |this: &mut Self, task: Expr| {
            let dependences = [task, count.clone().convert(Ty::I32), list.base.load(), int32(0), Expr::NULL];
            this.ask(Routine::StartDependentTask, [&thread[..], &dependences].concat());
        };
        start(self, before);
        self.defer(|this| start(this, after.clone()));
        let items = vec![hir::Item { name: "dependences".into(), address: after, role: Role::Named }];
        hir::Clause::listing(
            Terms::Depend(Dependence { kind: DependenceType::Inout, on_all_memory: false }),
            items,
            self.span,
        )
    }

    pub(super) fn depend_object(&mut self, clauses: &mut Clauses<'a>) {
        let action = clauses.process_depend_object().expect("the front end demands a clause");
        let object = self.reference(&clauses.construct.list[0]).place();
        let entries = object.load().convert(Ty::PTR);
        match action.terms {
            Terms::Depend(dependence) => {
                let (list, count) = self.dependence_list(dependence, &action.items, Expr::NULL);
                self.set(&word(list.base.load()), count - 1);
                self.set(&object, list.base.load().offset(ENTRY_BYTES).convert(Ty::I64));
                self.set(&list.base, Expr::NULL);
            }
            Terms::Update(Some(kind)) => self.times(entry_count(entries.clone()), |this, number| {
                this.set(&word(entries.offset(number * ENTRY_BYTES + FLAGS_OFFSET)), flags(kind).into());
            }),
            _ => {
                self.run(Routine::Free, [entries.offset(-ENTRY_BYTES)]);
                self.set(&object, 0.into());
            }
        }
    }

    /// libomp makes an event after its task has its copies, and stores it in one place. That is a cell here, which the
    /// task and its creator both visit. The first to come sets the original, and the second frees the cell.
    pub(super) fn detached_task(
        &mut self,
        environment: &Environment<'a>,
        mut clauses: Vec<hir::Clause>,
        handle: &'a sema::Expr,
    ) {
        let cell = self.malloc(16.into());
        let (original, event, visited) = (self.reference(handle), word(cell.clone()), word(cell.clone().offset(8)));
        self.set(&visited, 0.into());
        clauses
            .iter_mut()
            .filter(|clause| clause.kind() == ClauseKind::Detach)
            .for_each(|clause| clause.items[0].address = cell.clone());
        let visit = |this: &mut Self| {
            this.critical(".detach", |this| {
                this.branch(
                    visited.load().is_nonzero(),
                    |this| this.run(Routine::Free, [cell.clone()]),
                    |this| {
                        this.set(&original.place(), event.load());
                        this.set(&visited, 1.into());
                    },
                )
            })
        };
        self.task(environment, clauses, |this, _| {
            this.store_word(handle, event.load());
            visit(this);
            this.block(&environment.construct.body);
        });
        visit(self);
    }
}
