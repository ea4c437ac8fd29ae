//! `forall`.

use super::overlap;
use crate::emit::memory::{Growable, word};
use crate::*;
use sema::{LoopControl, StmtKind as Source};

/// One `forall` header around a statement.
enum Space<'a> {
    /// Nothing in the construct changes the bounds or the mask.
    Loops(&'a [LoopControl], Option<&'a sema::Expr>),
    /// The active values of these indices and of all outer ones, eight bytes each.
    Listed(Vec<SymbolId>, Growable),
}

/// Of a postponed store: its address, its size, and its bytes in whole words.
fn entry_size(size: Expr) -> Expr {
    (size + 23).and((-8).into())
}

impl<'a> Lowering<'a> {
    pub fn forall(&mut self, statement: &'a sema::Stmt) {
        let mut targets = Vec::new();
        statement.walk(&mut |inner| {
            let changed = self.summaries.effects().uses(inner).filter(|used| used.may_change());
            targets.extend(changed.filter_map(|used| used.designator()));
        });
        self.rebinding(|this| this.forall_statement(statement, &targets, &mut Vec::new(), &[]));
    }

    fn forall_statement(
        &mut self,
        statement: &'a sema::Stmt,
        targets: &[&'a sema::Expr],
        spaces: &mut Vec<Space<'a>>,
        outer: &[SymbolId],
    ) {
        self.span = statement.span;
        match &statement.kind {
            Source::Forall(loops, mask, body) => {
                let indices: Vec<SymbolId> =
                    outer.iter().copied().chain(loops.iter().map(|control| control.variable)).collect();
                spaces.push(Space::Loops(loops, mask.as_ref()));
                if statement
                    .expressions()
                    .into_iter()
                    .any(|part| targets.iter().any(|target| self.may_read(part, target)))
                {
                    let list = self.growable();
                    self.each_point(spaces, &mut |this| {
                        let entry = this.grow(&list, (8 * indices.len() as i64).into());
                        for (position, &index) in (0..).zip(&indices) {
                            let value = this.binding(index).data().place().load();
                            this.set(&word(&entry, position, value.ty()), value);
                        }
                    });
                    *spaces.last_mut().expect("pushed above") = Space::Listed(indices.clone(), list);
                }
                body.iter().for_each(|inner| self.forall_statement(inner, targets, spaces, &indices));
                spaces.pop();
            }
            Source::Assign(target, value) if self.reads_other_elements(target, value) => {
                self.scoped(&[], |this| this.assign_afterwards(target, value, spaces, None))
            }
            Source::PointerAssign(pointer, bounds, target) => {
                self.scoped(&[], |this| this.point_afterwards(pointer, bounds, target, spaces))
            }
            Source::Where(branches) => self.scoped(&[], |this| this.where_in_forall(branches, spaces, None)),
            Source::Assign(target, value) => self.each_point(spaces, &mut |this| this.assignment(target, value)),
            _ => self.statement(statement),
        }
    }

    fn reads_other_elements(&mut self, target: &'a sema::Expr, value: &'a sema::Expr) -> bool {
        let mut subscripts = std::iter::successors(Some(target), |part| part.parent())
            .flat_map(|part| part.operands().into_iter().skip(1));
        subscripts.any(|subscript| self.may_read(subscript, target)) || self.reads_apart_from(target, value)
    }

    fn reads_apart_from(&mut self, target: &'a sema::Expr, value: &'a sema::Expr) -> bool {
        match &value.kind {
            ExprKind::Paren(_) | ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => {
                value.operands().into_iter().any(|operand| self.reads_apart_from(target, operand))
            }
            _ => !overlap::is_same(target, value) && self.may_read(value, target),
        }
    }

    /// Each mask is a list with one byte for each element at each point.
    fn where_in_forall(&mut self, branches: &'a [sema::Branch], spaces: &[Space<'a>], mut control: Option<Place>) {
        for (mask, body) in branches {
            let active = match mask {
                None => control.clone().expect("'elsewhere' follows a mask"),
                Some(mask) => {
                    let ([active, pending], next) = ([(); 2].map(|()| self.growable()), self.mutable("next", 0.into()));
                    self.each_point(spaces, &mut |this| {
                        let mask = this.array(mask);
                        this.each(&mask.extents, &mut |this, indices| {
                            let (is_open, holds) =
                                (this.next_flag(control.as_ref(), &next), this.mutable("mask", false.into()));
                            this.when(is_open.clone(), |this| {
                                let value = mask.at(this, indices).word();
                                this.set(&holds, value);
                            });
                            for (list, flag) in [(&active, holds.load()), (&pending, is_open.and(!holds.load()))] {
                                let entry = this.grow(list, 1.into());
                                this.set(&word(&entry, 0, Ty::I8), flag.convert(Ty::I8));
                            }
                        });
                    });
                    control = Some(pending.base);
                    active.base
                }
            };
            for statement in body {
                self.scoped(&[], |this| match &statement.kind {
                    Source::Assign(target, value) => this.assign_afterwards(target, value, spaces, Some(&active)),
                    Source::Where(inner) => this.where_in_forall(inner, spaces, Some(active.clone())),
                    _ => this.statement(statement),
                });
            }
        }
    }

    /// True if there is no list.
    fn next_flag(&mut self, list: Option<&Place>, next: &Place) -> Expr {
        let Some(list) = list else { return true.into() };
        let flag = self.freeze(word(&list.load().offset(next.load()), 0, Ty::I8).load().is_nonzero());
        self.set(next, next.load() + 1);
        flag
    }

    /// Lists each address, size and new value, and stores only when all are known.
    fn assign_afterwards(
        &mut self,
        target: &'a sema::Expr,
        value: &'a sema::Expr,
        spaces: &[Space<'a>],
        mask: Option<&Place>,
    ) {
        let next_in_mask = self.mutable("next", 0.into());
        if self.program.owns_memory(target.ty) {
            self.refuse(target.span, "a 'forall' that reads and assigns values with allocatable components");
        }
        let list = self.growable();
        self.each_point(spaces, &mut |this| {
            let (source, target) = (this.array(value), this.reference(target));
            this.each(&target.extents(), &mut |this, indices| {
                let is_active = this.next_flag(mask, &next_in_mask);
                this.when(is_active, |this| {
                    let value = source.at(this, indices);
                    let bytes = this.postpone_store(&list, target.element(indices).address(), target.size.clone());
                    this.store_new(&Reference::scalar(bytes, target.ty, target.size.clone(), Origin::Unknown), value);
                });
            });
        });
        self.store_postponed(&list);
    }

    fn point_afterwards(
        &mut self,
        pointer: &'a sema::Expr,
        bounds: &'a [(sema::Expr, Option<sema::Expr>)],
        target: &'a sema::Expr,
        spaces: &[Space<'a>],
    ) {
        if pointer.ty == Type::Procedure {
            return self.assign_afterwards(pointer, target, spaces, None);
        }
        let list = self.growable();
        self.each_point(spaces, &mut |this| {
            let slot = this.slot(pointer);
            let address = this.postpone_store(&list, slot.address.clone(), slot.bytes().into());
            this.copy_bytes(address.clone(), slot.address.clone(), slot.bytes().into());
            this.associate_pointer(&Slot { address, always_exists: false, ..slot }, bounds, target);
        });
        self.store_postponed(&list);
    }

    /// Returns where the new bytes wait.
    fn postpone_store(&mut self, list: &Growable, address: Expr, size: Expr) -> Expr {
        let entry = self.grow(list, entry_size(size.clone()));
        self.set(&word(&entry, 0, Ty::PTR), address);
        self.set(&word(&entry, 1, Ty::I64), size);
        entry.offset(16)
    }

    fn store_postponed(&mut self, list: &Growable) {
        let next = self.mutable("next", 0.into());
        self.repeat_while(next.load().binary(Op::Lt, list.used.load()), |this| {
            let entry = list.base.load().offset(next.load());
            let size = word(&entry, 1, Ty::I64).load();
            this.copy_bytes(word(&entry, 0, Ty::PTR).load(), entry.clone().offset(16), size.clone());
            this.set(&next, next.load() + entry_size(size));
        });
    }

    fn each_point(&mut self, spaces: &[Space<'a>], body: &mut dyn FnMut(&mut Self)) {
        match spaces.split_last() {
            None => self.scoped(&[], body),
            Some((Space::Listed(indices, list), _)) => {
                let entry_size = 8 * indices.len() as i64;
                self.times(list.used.load().binary(Op::Div, entry_size.into()), |this, number| {
                    for (position, &index) in (0..).zip(indices) {
                        let register = this.bind_register(index);
                        this.set(
                            &register,
                            word(&list.base.load().offset(number.clone() * entry_size), position, register.ty()).load(),
                        );
                    }
                    body(this);
                });
            }
            Some((Space::Loops(loops, mask), outer)) => {
                self.each_point(outer, &mut |this| this.masked_loops(loops, *mask, body))
            }
        }
    }

    fn masked_loops(
        &mut self,
        loops: &'a [LoopControl],
        mask: Option<&'a sema::Expr>,
        body: &mut dyn FnMut(&mut Self),
    ) {
        if let Some((control, inner)) = loops.split_first() {
            let header = self.fresh_header(control);
            return self.counted_loop(header, |this| this.masked_loops(inner, mask, body));
        }
        let holds = mask.map_or(true.into(), |mask| self.plain(mask));
        self.when(holds, body);
    }
}
