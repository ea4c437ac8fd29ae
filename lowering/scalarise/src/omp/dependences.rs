//! Task dependences whose list is known only at run time, depend objects, and the events of `detach`.

use super::clauses::{Clauses, Environment};
use super::{operands, regions, tasks};
use crate::context::Context;
use crate::emit::{Builder, Flow, Growable, int32};
use crate::operand::{Control, Operand};
use crate::storage::{Binding, allocation, designators};
use crate::{headers, statements};
use fortile_hir::{self as hir, Expr, Op, Origin, Place, Role, Routine, Ty};
use fortile_openmp::{ClauseKind, Dependence, DependenceType, Terms};
use fortile_tree::omp::Clause;
use fortile_tree::{self as tree, Attrs, ExprKind};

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

/// A task may allocate the variable that it depends on, so its descriptor stands for it too.
pub fn dependence_items<'a>(cx: &mut Context<'a>, item: &'a tree::Expr) -> Vec<hir::Item> {
    let is_allocatable = item.whole().is_some_and(|id| cx.symbol(id).has(Attrs::ALLOCATABLE));
    operands::named_items(cx, item, |binding| match binding {
        Binding::Indirect(slot) if is_allocatable => vec![slot.target().address(), slot.address],
        _ => vec![binding.data().address()],
    })
}

fn add_entry(code: &mut Builder, list: &Growable, address: Expr, flags: i64) {
    let entry = code.grow(list, ENTRY_BYTES.into());
    for (offset, value) in [(0, address.convert(Ty::I64)), (8, 1.into()), (FLAGS_OFFSET, flags.into())] {
        code.set(&word(entry.clone().offset(offset)), value);
    }
}

fn add_entries<'a>(cx: &mut Context<'a>, list: &Growable, kind: DependenceType, items: &'a [tree::Expr]) {
    for item in items {
        match &item.kind {
            ExprKind::ImpliedDo(inner, control) => {
                let header = headers::fresh_header(cx, Control::of(control));
                cx.counted_loop(header, |cx| add_entries(cx, list, kind, inner));
            }
            _ if kind == DependenceType::Depobj => {
                let objects = designators::reference(cx, Operand::of(item));
                cx.each(&objects.extents(), &mut |cx, indices| {
                    let entries = cx.code.freeze(objects.element(indices).place().load().convert(Ty::PTR));
                    let bytes = cx.code.freeze(entry_count(entries.clone()) * ENTRY_BYTES);
                    let room = cx.code.grow(list, bytes.clone());
                    cx.code.copy_bytes(room, entries, bytes);
                });
            }
            _ => dependence_items(cx, item)
                .into_iter()
                .for_each(|item| add_entry(&mut cx.code, list, item.address, flags(kind))),
        }
    }
}

/// The entries for `items`, after one for the address `first`, and the number of them all.
fn dependence_list<'a>(
    cx: &mut Context<'a>,
    dependence: Dependence,
    items: &'a [tree::Expr],
    first: Expr,
) -> (Growable, Expr) {
    let list = cx.code.growable();
    add_entry(&mut cx.code, &list, first, INOUT);
    if dependence.on_all_memory {
        add_entry(&mut cx.code, &list, Expr::NULL, ALL_MEMORY);
    }
    add_entries(cx, &list, dependence.kind, items);
    let count = cx.code.freeze(list.used.load().binary(Op::Div, ENTRY_BYTES.into()));
    (list, count)
}

/// The dialect takes only a fixed list. So empty tasks with the real dependences stand before and after the
/// construct, and all three depend on one address, that of the last task, which nothing else has meanwhile.
pub fn computed_dependence<'a>(cx: &mut Context<'a>, dependence: Dependence, items: &'a [tree::Expr]) -> hir::Clause {
    let (nothing, thread) = (cx.helper("empty.task".into(), |_, [_, _]| {}), regions::current_thread(&mut cx.code));
    let request = [int32(TIED_TASK), TASK_BYTES.into(), 0.into(), Expr::Function(nothing)];
    let [before, after] = [(); 2].map(|()| cx.code.ask(Routine::AllocateTask, [&thread[..], &request].concat()));
    let (list, count) = dependence_list(cx, dependence, items, after.clone());
    let start = |cx: &mut Context<'a>, task: Expr| {
        let dependences = [task, count.clone().convert(Ty::I32), list.base.load(), int32(0), Expr::NULL];
        cx.code.ask(Routine::StartDependentTask, [&thread[..], &dependences].concat());
    };
    start(cx, before);
    cx.defer(|cx| start(cx, after.clone()));
    let items = vec![hir::Item { name: "dependences".into(), address: after, role: Role::Named }];
    hir::Clause::listing(
        Terms::Depend(Dependence { kind: DependenceType::Inout, on_all_memory: false }),
        items,
        cx.code.site.span,
    )
}

pub fn depend_object<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let action = clauses.process_depend_object().expect("the front end demands a clause");
    let object = designators::reference(cx, Operand::of(&clauses.construct.list[0])).place();
    let entries = object.load().convert(Ty::PTR);
    match action.terms {
        Terms::Depend(dependence) => {
            let (list, count) = dependence_list(cx, dependence, &action.items, Expr::NULL);
            cx.code.set(&word(list.base.load()), count - 1);
            cx.code.set(&object, list.base.load().offset(ENTRY_BYTES).convert(Ty::I64));
            cx.code.set(&list.base, Expr::NULL);
        }
        Terms::Update(Some(kind)) => cx.times(entry_count(entries.clone()), |cx, number| {
            cx.code.set(&word(entries.offset(number * ENTRY_BYTES + FLAGS_OFFSET)), flags(kind).into());
        }),
        _ => {
            cx.code.run(Routine::Free, [entries.offset(-ENTRY_BYTES)]);
            cx.code.set(&object, 0.into());
        }
    }
}

/// libomp makes an event after its task has its copies, and stores it in one place. That is a cell here, which the
/// task and its creator both visit. The first to come sets the original, and the second frees the cell.
pub fn detached_task<'a>(
    cx: &mut Context<'a>,
    environment: &Environment<'a>,
    mut clauses: Vec<hir::Clause>,
    handle: &'a tree::Expr,
) {
    let cell = cx.code.malloc(16.into());
    let (original, event, visited) =
        (designators::reference(cx, Operand::of(handle)), word(cell.clone()), word(cell.clone().offset(8)));
    cx.code.set(&visited, 0.into());
    clauses
        .iter_mut()
        .filter(|clause| clause.kind() == ClauseKind::Detach)
        .for_each(|clause| clause.items[0].address = cell.clone());
    let visit = |cx: &mut Context<'a>| {
        regions::critical(cx, ".detach", |cx| {
            cx.branch(
                visited.load().is_nonzero(),
                |cx| cx.code.run(Routine::Free, [cell.clone()]),
                |cx| {
                    cx.code.set(&original.place(), event.load());
                    cx.code.set(&visited, 1.into());
                },
            )
        })
    };
    tasks::in_task(cx, environment, clauses, |cx, _| {
        allocation::store_word(cx, Operand::of(handle), event.load());
        visit(cx);
        statements::block(cx, &environment.construct.body);
    });
    visit(cx);
}
