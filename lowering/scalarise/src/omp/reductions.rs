//! Reductions that ordinary code starts and combines.

use super::privates::{PrivateCopy, same_part};
use super::regions;
use crate::context::Context;
use crate::emit::{Flow, Reference, Value, int32, text};
use crate::storage::{Binding, ownership};
use crate::{intrinsics, statements};
use fortile_hir::{BUILTIN_REDUCTION, DECLARED_REDUCTION, Expr, Routine};
use fortile_tree::omp::Reducer;
use fortile_tree::{self as tree, SymbolId};

impl PrivateCopy<'_> {
    /// The original and the part of the copy that matches it, and whether they are there.
    pub fn reduced_parts(&self) -> (Reference, Reference, Expr) {
        let is_allocated = if let Binding::Indirect(slot) = &self.private { slot.is_set() } else { true.into() };
        let original = self.original.data();
        (
            original.clone(),
            same_part(&self.private.data(), &original),
            self.exists().conditional(is_allocated, false.into()),
        )
    }
}

pub fn start<'a>(cx: &mut Context<'a>, copy: &PrivateCopy<'a>) {
    let Some(reducer) = copy.reducer else { return };
    let (original, private, exists) = copy.reduced_parts();
    cx.when(exists, |cx| set_to_identity(cx, reducer, &private, &original));
    if matches!(reducer, Reducer::Builtin(_)) && !copy.is_scanned() {
        cx.code.allow_regrouping(&private.place());
    }
}

pub fn set_to_identity<'a>(cx: &mut Context<'a>, reducer: &'a Reducer, private: &Reference, original: &Reference) {
    cx.each(&private.extents(), &mut |cx, indices| {
        let element = private.element(indices);
        match reducer {
            Reducer::Builtin(operator) => {
                ownership::store(cx, &element, Value::Plain(intrinsics::identity(*operator, private.ty)))
            }
            Reducer::Declared(user) => match &user.initialiser {
                Some(initialiser) => {
                    run_stylised(cx, user.initialised, [element, original.element(indices)], initialiser)
                }
                None if cx.program.needs_initialisation(private.ty) => {}
                None if private.ty.is_character() => text::fill_with_blanks(&mut cx.code, element.load()),
                None => cx.code.run(Routine::Memset, [element.address(), int32(0), element.size]),
            },
        }
    });
}

fn run_stylised<'a>(cx: &mut Context<'a>, names: [SymbolId; 2], data: [Reference; 2], statement: &'a tree::Stmt) {
    cx.rebinding(|cx| {
        cx.names.bind_all(names.into_iter().zip(data.map(Binding::Direct)));
        statements::lower(cx, statement);
    });
}

pub fn combine_into<'a>(cx: &mut Context<'a>, reducer: &'a Reducer, total: &Reference, part: &Reference) {
    cx.each(&total.extents(), &mut |cx, indices| {
        let (total, part) = (total.element(indices), part.element(indices));
        match reducer {
            Reducer::Builtin(operator) => ownership::store(
                cx,
                &total,
                Value::Plain(total.load().word().binary(intrinsics::combine(*operator), part.load().word())),
            ),
            Reducer::Declared(user) => run_stylised(cx, user.combined, [total, part], &user.combiner),
        }
    });
}

pub fn combine_copy<'a>(cx: &mut Context<'a>, copy: &PrivateCopy<'a>) {
    let (original, private, exists) = copy.reduced_parts();
    copy.reducer
        .into_iter()
        .for_each(|reducer| cx.when(exists.clone(), |cx| combine_into(cx, reducer, &original, &private)));
}

pub fn combine_reductions<'a>(cx: &mut Context<'a>, copies: &[PrivateCopy<'a>]) {
    let reduced = copies.iter().filter(|copy| copy.reducer.is_some() && !copy.is_scanned());
    let (builtin, declared): (Vec<_>, Vec<_>) =
        reduced.partition(|copy| matches!(copy.reducer, Some(Reducer::Builtin(_))));
    for (name, alike) in [(BUILTIN_REDUCTION, builtin), (DECLARED_REDUCTION, declared)] {
        if !alike.is_empty() {
            regions::critical(cx, name, |cx| alike.into_iter().for_each(|copy| combine_copy(cx, copy)));
        }
    }
}

/// For a loop that one thread runs.
pub fn combine_alone<'a>(cx: &mut Context<'a>, copies: &[PrivateCopy<'a>]) {
    copies.iter().filter(|copy| !copy.is_scanned()).for_each(|copy| combine_copy(cx, copy));
}
