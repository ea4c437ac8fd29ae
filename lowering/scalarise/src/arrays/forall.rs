//! `forall`.

use super::assignment;
use super::overlap::{self, Overlap};
use crate::context::Context;
use crate::emit::{Builder, Flow, Growable, Reference, Slot, word};
use crate::storage::{allocation, designators, ownership, variables};
use crate::{arrays, headers, statements, values};
use fortile_hir::{Expr, Op, Origin, Place, Ty};
use fortile_tree::{self as tree, ExprKind, LoopControl, StmtKind as Source, SymbolId, Type};

/// One `forall` header around a statement.
enum Space<'a> {
    /// Nothing in the construct changes the bounds or the mask.
    Loops(&'a [LoopControl], Option<&'a tree::Expr>),
    /// The active values of these indices and of all outer ones, eight bytes each.
    Listed(Vec<SymbolId>, Growable),
}

/// Of a postponed store: its address, its size, and its bytes in whole words.
fn entry_size(size: Expr) -> Expr {
    (size + 23).and((-8).into())
}

pub fn lower<'a>(cx: &mut Context<'a>, statement: &'a tree::Stmt) {
    let mut targets = Vec::new();
    statement.walk(&mut |inner| {
        let changed = cx.summaries.effects().uses(inner).filter(|used| used.may_change());
        targets.extend(changed.filter_map(|used| used.designator()));
    });
    cx.rebinding(|cx| forall_statement(cx, statement, &targets, &mut Vec::new(), &[]));
}

fn forall_statement<'a>(
    cx: &mut Context<'a>,
    statement: &'a tree::Stmt,
    targets: &[&'a tree::Expr],
    spaces: &mut Vec<Space<'a>>,
    outer: &[SymbolId],
) {
    cx.code.site.span = statement.span;
    match &statement.kind {
        Source::Forall(loops, mask, body) => {
            let indices: Vec<SymbolId> =
                outer.iter().copied().chain(loops.iter().map(|control| control.variable)).collect();
            spaces.push(Space::Loops(loops, mask.as_ref()));
            if statement
                .expressions()
                .into_iter()
                .any(|part| targets.iter().any(|target| Overlap::of(cx).may_read(part, target)))
            {
                let list = cx.code.growable();
                each_point(cx, spaces, &mut |cx| {
                    let entry = cx.code.grow(&list, (8 * indices.len() as i64).into());
                    for (position, &index) in (0..).zip(&indices) {
                        let value = variables::lookup(cx, index).data().place().load();
                        cx.code.set(&word(&entry, position, value.ty()), value);
                    }
                });
                *spaces.last_mut().expect("pushed above") = Space::Listed(indices.clone(), list);
            }
            body.iter().for_each(|inner| forall_statement(cx, inner, targets, spaces, &indices));
            spaces.pop();
        }
        Source::Assign(target, value) if reads_other_elements(cx, target, value) => {
            cx.scoped(|cx| assign_afterwards(cx, target, value, spaces, None))
        }
        Source::PointerAssign(pointer, bounds, target) => {
            cx.scoped(|cx| point_afterwards(cx, pointer, bounds, target, spaces))
        }
        Source::Where(branches) => cx.scoped(|cx| where_in_forall(cx, branches, spaces, None)),
        Source::Assign(target, value) => each_point(cx, spaces, &mut |cx| assignment::lower(cx, target, value)),
        _ => statements::lower(cx, statement),
    }
}

fn reads_other_elements<'a>(cx: &mut Context<'a>, target: &'a tree::Expr, value: &'a tree::Expr) -> bool {
    let mut subscripts =
        std::iter::successors(Some(target), |part| part.parent()).flat_map(|part| part.operands().into_iter().skip(1));
    subscripts.any(|subscript| Overlap::of(cx).may_read(subscript, target)) || reads_apart_from(cx, target, value)
}

fn reads_apart_from<'a>(cx: &mut Context<'a>, target: &'a tree::Expr, value: &'a tree::Expr) -> bool {
    match &value.kind {
        ExprKind::Paren(_) | ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => {
            value.operands().into_iter().any(|operand| reads_apart_from(cx, target, operand))
        }
        _ => !overlap::is_same(target, value) && Overlap::of(cx).may_read(value, target),
    }
}

/// Each mask is a list with one byte for each element at each point.
fn where_in_forall<'a>(
    cx: &mut Context<'a>,
    branches: &'a [tree::Branch],
    spaces: &[Space<'a>],
    mut control: Option<Place>,
) {
    for (mask, body) in branches {
        let active = match mask {
            None => control.clone().expect("'elsewhere' follows a mask"),
            Some(mask) => {
                let ([active, pending], next) =
                    ([(); 2].map(|()| cx.code.growable()), cx.code.mutable("next", 0.into()));
                each_point(cx, spaces, &mut |cx| {
                    let mask = arrays::evaluate(cx, mask);
                    cx.each(&mask.extents, &mut |cx, indices| {
                        let (is_open, holds) =
                            (next_flag(&mut cx.code, control.as_ref(), &next), cx.code.mutable("mask", false.into()));
                        cx.when(is_open.clone(), |cx| {
                            let value = mask.at(cx, indices).word();
                            cx.code.set(&holds, value);
                        });
                        for (list, flag) in [(&active, holds.load()), (&pending, is_open.and(!holds.load()))] {
                            let entry = cx.code.grow(list, 1.into());
                            cx.code.set(&word(&entry, 0, Ty::I8), flag.convert(Ty::I8));
                        }
                    });
                });
                control = Some(pending.base);
                active.base
            }
        };
        for statement in body {
            cx.scoped(|cx| match &statement.kind {
                Source::Assign(target, value) => assign_afterwards(cx, target, value, spaces, Some(&active)),
                Source::Where(inner) => where_in_forall(cx, inner, spaces, Some(active.clone())),
                _ => statements::lower(cx, statement),
            });
        }
    }
}

/// True if there is no list.
fn next_flag(code: &mut Builder, list: Option<&Place>, next: &Place) -> Expr {
    let Some(list) = list else { return true.into() };
    let flag = code.freeze(word(&list.load().offset(next.load()), 0, Ty::I8).load().is_nonzero());
    code.set(next, next.load() + 1);
    flag
}

/// Lists each address, size and new value, and stores only when all are known.
fn assign_afterwards<'a>(
    cx: &mut Context<'a>,
    target: &'a tree::Expr,
    value: &'a tree::Expr,
    spaces: &[Space<'a>],
    mask: Option<&Place>,
) {
    let next_in_mask = cx.code.mutable("next", 0.into());
    if cx.program.owns_memory(target.ty) {
        cx.refuse(target.span, "a 'forall' that reads and assigns values with allocatable components");
    }
    let list = cx.code.growable();
    each_point(cx, spaces, &mut |cx| {
        let (source, target) = (arrays::evaluate(cx, value), designators::reference(cx, target));
        cx.each(&target.extents(), &mut |cx, indices| {
            let is_active = next_flag(&mut cx.code, mask, &next_in_mask);
            cx.when(is_active, |cx| {
                let value = source.at(cx, indices);
                let bytes = postpone_store(&mut cx.code, &list, target.element(indices).address(), target.size.clone());
                ownership::store_new(
                    cx,
                    &Reference::scalar(bytes, target.ty, target.size.clone(), Origin::Unknown),
                    value,
                );
            });
        });
    });
    store_postponed(&mut cx.code, &list);
}

fn point_afterwards<'a>(
    cx: &mut Context<'a>,
    pointer: &'a tree::Expr,
    bounds: &'a [(tree::Expr, Option<tree::Expr>)],
    target: &'a tree::Expr,
    spaces: &[Space<'a>],
) {
    if pointer.ty == Type::Procedure {
        return assign_afterwards(cx, pointer, target, spaces, None);
    }
    let list = cx.code.growable();
    each_point(cx, spaces, &mut |cx| {
        let slot = designators::slot(cx, pointer);
        let address = postpone_store(&mut cx.code, &list, slot.address.clone(), slot.bytes().into());
        cx.code.copy_bytes(address.clone(), slot.address.clone(), slot.bytes().into());
        allocation::associate_pointer(cx, &Slot { address, always_exists: false, ..slot }, bounds, target);
    });
    store_postponed(&mut cx.code, &list);
}

/// Returns where the new bytes wait.
fn postpone_store(code: &mut Builder, list: &Growable, address: Expr, size: Expr) -> Expr {
    let entry = code.grow(list, entry_size(size.clone()));
    code.set(&word(&entry, 0, Ty::PTR), address);
    code.set(&word(&entry, 1, Ty::I64), size);
    entry.offset(16)
}

fn store_postponed(code: &mut Builder, list: &Growable) {
    let next = code.mutable("next", 0.into());
    code.repeat_while(next.load().binary(Op::Lt, list.used.load()), |code| {
        let entry = list.base.load().offset(next.load());
        let size = word(&entry, 1, Ty::I64).load();
        code.copy_bytes(word(&entry, 0, Ty::PTR).load(), entry.clone().offset(16), size.clone());
        code.set(&next, next.load() + entry_size(size));
    });
}

fn each_point<'a>(cx: &mut Context<'a>, spaces: &[Space<'a>], body: &mut dyn FnMut(&mut Context<'a>)) {
    match spaces.split_last() {
        None => cx.scoped(body),
        Some((Space::Listed(indices, list), _)) => {
            let entry_size = 8 * indices.len() as i64;
            cx.times(list.used.load().binary(Op::Div, entry_size.into()), |cx, number| {
                for (position, &index) in (0..).zip(indices) {
                    let register = variables::bind_register(cx, index);
                    cx.code.set(
                        &register,
                        word(&list.base.load().offset(number.clone() * entry_size), position, register.ty()).load(),
                    );
                }
                body(cx);
            });
        }
        Some((Space::Loops(loops, mask), outer)) => {
            each_point(cx, outer, &mut |cx| masked_loops(cx, loops, *mask, body))
        }
    }
}

fn masked_loops<'a>(
    cx: &mut Context<'a>,
    loops: &'a [LoopControl],
    mask: Option<&'a tree::Expr>,
    body: &mut dyn FnMut(&mut Context<'a>),
) {
    if let Some((control, inner)) = loops.split_first() {
        let header = headers::fresh_header(cx, control);
        return cx.counted_loop(header, |cx| masked_loops(cx, inner, mask, body));
    }
    let holds = mask.map_or(true.into(), |mask| values::plain(cx, mask));
    cx.when(holds, body);
}
