//! `where`.

use crate::*;
use sema::StmtKind as Source;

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
}
