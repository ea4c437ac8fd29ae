//! `forall`.

use super::overlap::{self, Overlap};
use super::postponed::{Assignments, Stores};
use super::{Array, assignment};
use crate::calls::{self, Called};
use crate::context::Context;
use crate::emit::{Builder, Flow, Growable, Reference, Slot, word};
use crate::expressions::Need;
use crate::operand::{Control, Invocation, Operand};
use crate::storage::{Binding, designators, ownership, pointers, variables};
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
                each_point(cx, spaces, |cx| {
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
        Source::Assign(target, value)
            if let [Space::Loops(loops, mask)] = spaces[..]
                && target.rank == 0
                && target.ty.is_plain()
                && !picks_by_itself(cx, target)
                && reads_apart_from(cx, target, value) =>
        {
            cx.scoped(|cx| assign_through_array(cx, [target, value].map(Operand::of), loops, mask))
        }
        Source::Assign(target, value) if picks_by_itself(cx, target) || reads_apart_from(cx, target, value) => {
            cx.scoped(|cx| assign_afterwards(cx, [target, value].map(Operand::of), spaces, None))
        }
        Source::PointerAssign(pointer, bounds, target) => {
            cx.scoped(|cx| point_afterwards(cx, [pointer, target].map(Operand::of), pointers::bounds(bounds), spaces))
        }
        Source::Call(call) => cx.scoped(|cx| call_afterwards(cx, Invocation::of(call), spaces, None)),
        Source::Where(branches) => cx.scoped(|cx| where_in_forall(cx, branches, spaces, None)),
        Source::Assign(target, value) => {
            each_point(cx, spaces, |cx| assignment::lower(cx, Operand::of(target), Operand::of(value)))
        }
        _ => statements::lower(cx, statement),
    }
}

/// Whether the subscripts of the target may read its own variable.
fn picks_by_itself(cx: &mut Context, target: &tree::Expr) -> bool {
    let mut subscripts =
        std::iter::successors(Some(target), |part| part.parent()).flat_map(|part| part.operands().into_iter().skip(1));
    subscripts.any(|subscript| Overlap::of(cx).may_read(subscript, target))
}

fn reads_apart_from(cx: &mut Context, target: &tree::Expr, value: &tree::Expr) -> bool {
    match &value.kind {
        ExprKind::Paren(_) | ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => {
            value.operands().into_iter().any(|operand| reads_apart_from(cx, target, operand))
        }
        _ => !overlap::is_same(target, value) && Overlap::of(cx).may_read(value, target),
    }
}

/// Computes all the values into an array with a dimension for each index, and then stores them.
fn assign_through_array<'a>(
    cx: &mut Context<'a>,
    [target, value]: [Operand<'a>; 2],
    loops: &'a [LoopControl],
    mask: Option<&'a tree::Expr>,
) {
    let headers: Vec<_> = loops.iter().rev().map(|control| headers::fresh_header(cx, Control::of(control))).collect();
    let extents: Vec<_> = headers.iter().map(|header| cx.code.freeze(header.trip_count())).collect();
    let saved = cx.code.temporary(target.ty, cx.type_size(target.ty), &extents);
    let (mut value, mut target) = (Some(value), Some(target));
    for _ in ["compute", "store"] {
        cx.each(&extents, &mut |cx, indices| {
            headers
                .iter()
                .zip(indices)
                .for_each(|(header, index)| cx.code.set(&header.index, header.value_at(index.clone())));
            let holds = mask.map_or(true.into(), |mask| values::plain(cx, Operand::of(mask)));
            cx.when(holds, |cx| match value.take() {
                Some(value) => {
                    let value = values::evaluate(cx, value);
                    ownership::store(cx, &saved.element(indices), value);
                }
                None => {
                    let target = designators::reference(cx, target.take().expect("each loop is built once"));
                    ownership::store(cx, &target, saved.element(indices).load());
                }
            });
        });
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
                each_point(cx, spaces, |cx| {
                    let mask = arrays::evaluate(cx, Operand::of(mask));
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
                Source::Assign(target, value) => {
                    assign_afterwards(cx, [target, value].map(Operand::of), spaces, Some(&active))
                }
                Source::Call(call) => call_afterwards(cx, Invocation::of(call), spaces, Some(&active)),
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

/// Visits the elements that the statement sets, at each point, with the values that they are to get.
fn each_assigned<'a>(
    cx: &mut Context<'a>,
    [target, value]: [Operand<'a>; 2],
    spaces: &[Space<'a>],
    mask: Option<&Place>,
    mut visit: impl FnMut(&mut Context<'a>, Reference, Array<'a>),
) {
    let next_in_mask = cx.code.mutable("next", 0.into());
    each_point(cx, spaces, |cx| {
        let (source, target) = (arrays::evaluate(cx, value), designators::reference(cx, target));
        cx.each(&target.extents(), &mut |cx, indices| {
            let is_active = next_flag(&mut cx.code, mask, &next_in_mask);
            cx.when(is_active, |cx| {
                let value = source.at(cx, indices);
                let value = arrays::broadcast(cx, value, source.ty);
                visit(cx, target.element(indices), value);
            });
        });
    });
}

fn list_elements<'a>(
    cx: &mut Context<'a>,
    sides: [Operand<'a>; 2],
    spaces: &[Space<'a>],
    mask: Option<&Place>,
) -> Assignments {
    let mut list = Assignments::new(&mut cx.code);
    each_assigned(cx, sides, spaces, mask, |cx, element, value| {
        list.add(cx, Binding::Direct(element.counted_from_one()), &value)
    });
    list
}

fn list_wholes<'a>(cx: &mut Context<'a>, [target, value]: [Operand<'a>; 2], spaces: &[Space<'a>]) -> Assignments {
    let mut list = Assignments::new(&mut cx.code);
    each_point(cx, spaces, |cx| {
        let (source, target) = (arrays::evaluate(cx, value), designators::locate(cx, target, Need::LastingPlace));
        list.add(cx, target, &source);
    });
    list
}

/// Stores only when all the addresses and values are known.
fn assign_afterwards<'a>(cx: &mut Context<'a>, sides: [Operand<'a>; 2], spaces: &[Space<'a>], mask: Option<&Place>) {
    if mask.is_none() && assignment::may_allocate(cx.program, &sides[0], &sides[1]) {
        return list_wholes(cx, sides, spaces)
            .carry_out(cx, |cx, target, value| assignment::assign_allocatable(cx, &target, Array::whole(value)));
    }
    if cx.program.owns_memory(sides[0].ty) || cx.program.assignment_may_call(sides[0].ty) {
        return list_elements(cx, sides, spaces, mask)
            .carry_out(cx, |cx, target, value| ownership::store(cx, &target.data(), value.load()));
    }
    let stores = Stores::new(&mut cx.code);
    each_assigned(cx, sides, spaces, mask, |cx, element, value| {
        let bytes = stores.add(&mut cx.code, element.address(), element.size.clone());
        arrays::fill(cx, &Reference::scalar(bytes, element.ty, element.size, Origin::Unknown), &value);
    });
    stores.carry_out(&mut cx.code);
}

/// A defined assignment.
fn call_afterwards<'a>(cx: &mut Context<'a>, call: Invocation<'a>, spaces: &[Space<'a>], mask: Option<&Place>) {
    let (called, sides) = Called::of_assignment(cx, call);
    let list = if calls::is_elemental(called.signature) {
        list_elements(cx, sides, spaces, mask)
    } else {
        list_wholes(cx, sides, spaces)
    };
    list.carry_out(cx, |cx, target, value| calls::assignment(cx, &called, target, value));
}

fn point_afterwards<'a>(
    cx: &mut Context<'a>,
    [pointer, target]: [Operand<'a>; 2],
    bounds: pointers::Bounds<'a>,
    spaces: &[Space<'a>],
) {
    if pointer.ty == Type::Procedure {
        return assign_afterwards(cx, [pointer, target], spaces, None);
    }
    let stores = Stores::new(&mut cx.code);
    each_point(cx, spaces, |cx| {
        let slot = designators::slot(cx, pointer);
        let address = stores.add(&mut cx.code, slot.address.clone(), slot.bytes().into());
        cx.code.copy_bytes(address.clone(), slot.address.clone(), slot.bytes().into());
        pointers::associate(cx, &Slot { address, always_exists: false, ..slot }, bounds, target);
    });
    stores.carry_out(&mut cx.code);
}

type Body<'b, 'a> = Box<dyn FnOnce(&mut Context<'a>) + 'b>;

/// The headers are evaluated anew for each statement, which nothing can tell, since all that they call is pure.
fn each_point<'a>(cx: &mut Context<'a>, spaces: &[Space<'a>], body: impl FnOnce(&mut Context<'a>)) {
    within(cx, spaces, Box::new(body));
}

fn within<'a>(cx: &mut Context<'a>, spaces: &[Space<'a>], body: Body<'_, 'a>) {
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
            within(cx, outer, Box::new(|cx| masked_loops(cx, loops, *mask, body)))
        }
    }
}

fn masked_loops<'a>(cx: &mut Context<'a>, loops: &'a [LoopControl], mask: Option<&'a tree::Expr>, body: Body<'_, 'a>) {
    // The index that is written first comes last, and is mostly the first subscript.
    if let Some((control, inner)) = loops.split_first() {
        let header = headers::fresh_header(cx, Control::of(control));
        return cx.counted_loop(header, |cx| masked_loops(cx, inner, mask, body));
    }
    let holds = mask.map_or(true.into(), |mask| values::plain(cx, Operand::of(mask)));
    cx.when(holds, body);
}
