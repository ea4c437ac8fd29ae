//! Assignments that wait until a `forall` has evaluated all their right sides.

use super::Array;
use crate::arrays;
use crate::context::Context;
use crate::emit::{Builder, Flow, Growable, Reference, Storage, word};
use crate::storage::{Binding, ownership};
use fortile_hir::{Expr, Op, Routine, Ty};

/// Bytes that are to replace others. An entry has the address, the size, and the bytes in whole words.
pub struct Stores(Growable);

fn entry_size(size: Expr) -> Expr {
    (size + 23).and((-8).into())
}

impl Stores {
    pub fn new(code: &mut Builder) -> Stores {
        Stores(code.growable())
    }

    /// Returns where the new bytes wait.
    pub fn add(&self, code: &mut Builder, address: Expr, size: Expr) -> Expr {
        let entry = code.grow(&self.0, entry_size(size.clone()));
        code.set(&word(&entry, 0, Ty::PTR), address);
        code.set(&word(&entry, 1, Ty::I64), size);
        entry.offset(16)
    }

    pub fn carry_out(self, code: &mut Builder) {
        let (Stores(list), next) = (self, code.mutable("next", 0.into()));
        code.repeat_while(next.load().binary(Op::Lt, list.used.load()), |code| {
            let entry = list.base.load().offset(next.load());
            let size = word(&entry, 1, Ty::I64).load();
            code.copy_bytes(word(&entry, 0, Ty::PTR).load(), entry.clone().offset(16), size.clone());
            code.set(&next, next.load() + entry_size(size));
        });
    }
}

/// Assignments that take more than a copy of bytes. An entry says where the variable and a copy of the value are.
pub struct Assignments {
    list: Growable,
    /// The variable and the copy, whose computed parts are in each entry.
    pattern: Vec<Binding>,
}

impl Assignments {
    pub fn new(code: &mut Builder) -> Assignments {
        Assignments { list: code.growable(), pattern: Vec::new() }
    }

    /// The code that does this may run any number of times, but is emitted once.
    pub fn add<'a>(&mut self, cx: &mut Context<'a>, target: Binding, value: &Array<'a>) {
        let bounds = value.lower_bounds().into_iter().zip(value.extents.clone()).collect();
        let (copy, _freed_later) =
            cx.withholding(|cx| cx.code.object("saved", value.ty, value.size.clone(), bounds, &Storage::Heap));
        let copy = Reference { dynamic: value.dynamic.clone(), ..copy };
        arrays::fill(cx, &copy, value);
        self.pattern = vec![target, Binding::Direct(Reference { always_exists: false, ..copy })];
        let parts: Vec<Expr> = self.pattern.iter().flat_map(Binding::computed_parts).collect();
        let entry = cx.code.grow(&self.list, (8 * parts.len() as i64).into());
        (0..).zip(parts).for_each(|(position, part)| cx.code.set(&word(&entry, position, part.ty()), part));
    }

    pub fn carry_out<'a>(self, cx: &mut Context<'a>, assign: impl FnOnce(&mut Context<'a>, Binding, Reference)) {
        let bytes = 8 * self.pattern.iter().flat_map(Binding::computed_parts).count() as i64;
        cx.times(self.list.used.load().binary(Op::Div, bytes.into()), |cx, number| {
            let (entry, mut positions) = (self.list.base.load().offset(number * bytes), 0..);
            let mut read = |ty: Ty| cx.code.freeze(word(&entry, positions.next().expect("endless"), ty).load());
            let [target, copy] = [0, 1].map(|side| self.pattern[side].with_computed_parts(&mut read));
            assign(cx, target, copy.data());
            ownership::discard(cx, &copy);
            cx.code.run(Routine::Free, [copy.data().base]);
        });
    }
}
