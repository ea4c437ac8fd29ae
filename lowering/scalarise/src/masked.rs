//! `where` and `forall`.

use crate::memory::{Growable, word};
use crate::*;
use sema::{LoopControl, StmtKind as Source};

/// One `forall` header around a statement.
enum Space<'a> {
    /// Nothing in the construct changes the bounds or the mask.
    Loops(&'a [LoopControl], Option<&'a sema::Expr>),
    /// The active values of these indices and of all outer ones, eight bytes each.
    Listed(Vec<SymbolId>, Growable),
}

impl<'a> Lowering<'a> {
    /// `control` is the mask of the constructs around this one.
    pub fn where_construct(&mut self, branches: &'a [sema::Branch], mut control: Option<Reference>) {
        if let ([(Some(mask), body)], None) = (branches, &control)
            && let [sema::Stmt { kind: Source::Assign(target, value), .. }] = &body[..]
            && !self.may_overwrite(target, mask)
        {
            let mask = self.array(mask);
            return self.assign_where(target, value, &mask);
        }
        for (position, (mask, body)) in branches.iter().enumerate() {
            let active = match mask {
                None => control.clone().expect("'elsewhere' follows a mask"),
                Some(mask) => {
                    let mask = self.array(mask);
                    let [active, pending] = [(); 2].map(|()| self.temporary(Type::Logical(1), 1.into(), &mask.extents));
                    self.each(&mask.extents, &mut |this, indices| {
                        let is_open =
                            control.as_ref().map_or(true.into(), |control| control.element(indices).load().word());
                        let holds = this.mutable("mask", false.into());
                        this.when(is_open.clone(), |this| {
                            let value = mask.at(this, indices).word();
                            this.set(&holds, value);
                        });
                        this.store(&active.element(indices), Value::Plain(holds.load()));
                        if position + 1 < branches.len() {
                            this.store(&pending.element(indices), Value::Plain(is_open.and(!holds.load())));
                        }
                    });
                    control = Some(pending);
                    active
                }
            };
            for statement in body {
                self.scoped(&[], |this| match &statement.kind {
                    Source::Assign(target, value) => this.assign_where(target, value, &Array::of(active.clone())),
                    Source::Where(inner) => this.where_construct(inner, Some(active.clone())),
                    _ => this.statement(statement),
                });
            }
        }
    }

    fn assign_where(&mut self, target: &'a sema::Expr, value: &'a sema::Expr, mask: &Array<'a>) {
        let may_overlap = self.may_overwrite(target, value);
        let (mut source, target) = (self.array(value), self.reference(target));
        let copy = |this: &mut Self, to: &Reference, from: &Array<'a>| {
            this.each(&to.extents(), &mut |this, indices| {
                let holds = mask.at(this, indices).word();
                this.when(holds, |this| {
                    let value = from.at(this, indices);
                    this.store(&to.element(indices), value);
                });
            });
        };
        if may_overlap {
            let saved = self.temporary(target.ty, target.size.clone(), &target.extents());
            self.initialise(&saved);
            self.defer(|this| this.destroy(&saved));
            copy(self, &saved, &source);
            source = Array::of(saved);
        }
        copy(self, &target, &source);
    }

    pub fn forall(&mut self, statement: &'a sema::Stmt) {
        let mut targets = Vec::new();
        statement.walk(&mut |inner| {
            targets.extend(if let Source::Assign(target, _) = &inner.kind { Some(target) } else { None })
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
                self.scoped(&[], |this| this.assign_afterwards(target, value, spaces))
            }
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
            _ => !overlap::is_same(self.program, target, value) && self.may_read(value, target),
        }
    }

    /// Lists each address, size and new value, and stores only when all are known.
    fn assign_afterwards(&mut self, target: &'a sema::Expr, value: &'a sema::Expr, spaces: &[Space<'a>]) {
        if self.program.owns_memory(target.ty) {
            self.refuse(target.span, "a 'forall' that reads and assigns values with allocatable components");
        }
        let (list, entry_size) = (self.growable(), |size: Expr| (size + 23).and((-8).into()));
        self.each_point(spaces, &mut |this| {
            let (source, target) = (this.array(value), this.reference(target));
            this.each(&target.extents(), &mut |this, indices| {
                let (value, entry) = (source.at(this, indices), this.grow(&list, entry_size(target.size.clone())));
                this.set(&word(&entry, 0, Ty::PTR), target.element(indices).address());
                this.set(&word(&entry, 1, Ty::I64), target.size.clone());
                this.store_new(
                    &Reference::scalar(entry.offset(16), target.ty, target.size.clone(), Origin::Unknown),
                    value,
                );
            });
        });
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
