//! Task dependences whose list is known only at run time, depend objects, and the events of `detach`.

use super::*;
use crate::emit::memory::Growable;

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
fn flags(clause: &Clause) -> i64 {
    [("in", 1), ("inoutset", 8)].into_iter().find(|kind| clause.says(kind.0)).map_or(INOUT, |kind| kind.1)
}

/// As with clang, a depend object points at its entries, and the entry before those holds their number.
fn entry_count(entries: Expr) -> Expr {
    word(entries.offset(-ENTRY_BYTES)).load()
}

pub fn is_computed(clause: &Clause) -> bool {
    clause.kind == ClauseKind::Depend && ["depobj", "iterator", "omp_all_memory"].iter().any(|word| clause.says(word))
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

    fn add_entries(&mut self, list: &Growable, clause: &'a Clause, items: &'a [sema::Expr]) {
        for item in items {
            match &item.kind {
                ExprKind::ImpliedDo(inner, control) => {
                    let header = self.fresh_header(control);
                    self.counted_loop(header, |this| this.add_entries(list, clause, inner));
                }
                _ if clause.says("depobj") => {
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
                    .for_each(|item| self.add_entry(list, item.address, flags(clause))),
            }
        }
    }

    /// The entries of `clause`, after one for the address `first`, and the number of them all.
    fn dependence_list(&mut self, clause: &'a Clause, first: Expr) -> (Growable, Expr) {
        let list = self.growable();
        self.add_entry(&list, first, INOUT);
        if clause.says("omp_all_memory") {
            self.add_entry(&list, Expr::NULL, ALL_MEMORY);
        }
        self.add_entries(&list, clause, &clause.items);
        let count = self.freeze(list.used.load().binary(Op::Div, ENTRY_BYTES.into()));
        (list, count)
    }

    /// The dialect takes only a fixed list. So empty tasks with the real dependences stand before and after the
    /// construct, and all three depend on one address, that of the last task, which nothing else has meanwhile.
    pub(super) fn computed_dependence(&mut self, clause: &'a Clause) -> hir::Clause {
        let (nothing, thread) = (self.helper("empty.task".into(), |_, [_, _]| {}), self.thread());
        let request = [int32(TIED_TASK), TASK_BYTES.into(), 0.into(), Expr::Function(nothing)];
        let [before, after] = [(); 2].map(|()| self.ask(Routine::AllocateTask, [&thread[..], &request].concat()));
        let (list, count) = self.dependence_list(clause, after.clone());
        let start = |this: &mut Self, task: Expr| {
            let dependences = [task, count.clone().convert(Ty::I32), list.base.load(), int32(0), Expr::NULL];
            this.ask(Routine::StartDependentTask, [&thread[..], &dependences].concat());
        };
        start(self, before);
        self.defer(|this| start(this, after.clone()));
        let items = vec![hir::Item { name: "dependences".into(), address: after, role: Role::Named }];
        hir::Clause { items, ..self.clause_with(ClauseKind::Depend, &["inout"], Vec::new()) }
    }

    pub(super) fn depend_object(&mut self, construct: &'a Construct) {
        let [action, object] = &construct.clauses[..] else { unreachable!("the front end checks the clauses") };
        let object = self.reference(&object.items[0]).place();
        let entries = object.load().convert(Ty::PTR);
        match action.kind {
            ClauseKind::Depend => {
                let (list, count) = self.dependence_list(action, Expr::NULL);
                self.set(&word(list.base.load()), count - 1);
                self.set(&object, list.base.load().offset(ENTRY_BYTES).convert(Ty::I64));
                self.set(&list.base, Expr::NULL);
            }
            ClauseKind::Update => self.times(entry_count(entries.clone()), |this, number| {
                this.set(&word(entries.offset(number * ENTRY_BYTES + FLAGS_OFFSET)), flags(action).into());
            }),
            _ => {
                self.run(Routine::Free, [entries.offset(-ENTRY_BYTES)]);
                self.set(&object, 0.into());
            }
        }
    }

    /// libomp makes an event after its task has its copies, and stores it in one place. That is a cell here, which the
    /// task and its creator both visit. The first to come sets the original, and the second frees the cell.
    pub(super) fn detached_task(&mut self, construct: &'a Construct, handle: &'a sema::Expr) {
        let (mut clauses, cell) = (self.kept_clauses(construct), self.malloc(16.into()));
        let (original, event, visited) = (self.reference(handle), word(cell.clone()), word(cell.clone().offset(8)));
        self.set(&visited, 0.into());
        clauses
            .iter_mut()
            .filter(|clause| clause.kind == ClauseKind::Detach)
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
        self.task(construct, clauses, |this, _| {
            this.store_word(handle, event.load());
            visit(this);
            this.block(&construct.body);
        });
        visit(self);
    }
}
