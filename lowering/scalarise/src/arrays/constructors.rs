//! Array and structure constructors.

use crate::*;

impl<'a> Lowering<'a> {
    pub fn constructor(
        &mut self,
        expr: &'a sema::Expr,
        items: &'a [sema::Expr],
        length: Option<&'a sema::Expr>,
    ) -> Array<'a> {
        let size = match length {
            _ if expr.ty != Type::Character => self.type_size(expr.ty),
            Some(length) => self.index(length).max(0.into()),
            None => self.program.static_length(expr).map_or_else(|| self.first_length(items), Expr::from),
        };
        let (ty, size, origin) = (expr.ty, self.freeze(size), self.origins.fresh());
        let count = match items {
            [sema::Expr { kind: ExprKind::ImpliedDo(inner, control), .. }]
                if inner.iter().all(|item| item.rank == 0)
                    && !control.bounds().iter().any(|bound| bound.any(is_call)) =>
            {
                Some(self.rebinding(|this| this.fresh_header(control)).trip_count() * inner.len() as i64)
            }
            _ => self.program.static_shape(expr)[0].map(Expr::from),
        };
        let data = match count {
            Some(count) => {
                let (data, next) = (self.temporary(ty, size, &[count]), self.mutable("next", 0.into()));
                self.each_item(items, &mut |this, value| {
                    this.store_new(&data.element(&[next.load()]), value);
                    this.set(&next, next.load() + 1);
                });
                data
            }
            None => {
                let (list, count) = (self.growable(), self.mutable("count", 0.into()));
                self.each_item(items, &mut |this, value| {
                    let address = this.grow(&list, size.clone());
                    this.store_new(&Reference::scalar(address, ty, size.clone(), Origin::Unknown), value);
                    this.set(&count, count.load() + 1);
                });
                Reference::scalar(list.base.load(), ty, size, origin).packed([(1.into(), count.load())])
            }
        };
        self.defer(|this| this.destroy(&data));
        Array::of(data)
    }

    fn first_length(&mut self, items: &'a [sema::Expr]) -> Expr {
        match &items[0].kind {
            ExprKind::ImpliedDo(inner, control) => self.rebinding(|this| {
                let header = this.fresh_header(control);
                this.set(&header.index, header.lower.convert(header.index.ty()));
                this.first_length(inner)
            }),
            _ => self.array(&items[0]).size,
        }
    }

    fn each_item(&mut self, items: &'a [sema::Expr], take: &mut dyn FnMut(&mut Self, Value)) {
        for item in items {
            self.scoped(&[], |this| match &item.kind {
                ExprKind::ImpliedDo(inner, control) => this.rebinding(|this| {
                    let header = this.fresh_header(control);
                    this.counted_loop(header, |this| this.each_item(inner, take));
                }),
                _ => {
                    let array = this.array(item);
                    this.each(&array.extents, &mut |this, indices| {
                        let value = array.at(this, indices);
                        take(this, value);
                    });
                }
            });
        }
    }

    pub fn structure(&mut self, ty: Type, values: &'a [sema::Expr]) -> Reference {
        let record = self.temporary(ty, self.type_size(ty), &[]);
        self.initialise(&record);
        self.defer(|this| this.destroy(&record));
        for (&id, value) in self.program.components(ty).iter().zip(values) {
            match self.component(&record, id) {
                Binding::Indirect(slot) if !slot.is_allocatable() => self.associate_pointer(&slot, &[], value),
                Binding::Indirect(_) if value.is_null() => {}
                Binding::Indirect(slot) => {
                    let is_allocated = self.presence(value).unwrap_or(true.into());
                    self.when(is_allocated, |this| this.assign_allocatable(&slot, value, false));
                }
                Binding::Direct(_) if value.is_null() && !self.symbol(id).is_procedure() => {}
                Binding::Direct(component) => {
                    let source = self.array(value);
                    self.copy(&component, &source);
                }
            }
        }
        record
    }
}

pub fn is_call(expr: &sema::Expr) -> bool {
    matches!(expr.kind, ExprKind::Call(_))
}
