//! The methods of `ClauseProcessor` for the clauses that say who sees which copy of a variable.

use super::*;
use crate::builder::type_text;

impl<'c, 'm> ClauseProcessor<'_, 'c, 'm> {
    /// The copies already come from the allocator, so the operands only record it.
    pub fn process_allocate(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Allocate, |emitter, clause| {
            let Terms::Allocate(placement) = &clause.terms else { unreachable!("it is of that kind") };
            let allocator = placement.allocator.clone().unwrap_or(0.into());
            for item in &clause.items {
                operands.push(Segment::Allocate, emitter.expr(&item.address));
                operands.push(Segment::Allocator, emitter.expr(&allocator));
            }
        })
    }

    pub fn process_copyin(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Copyin, |_, clause| operands.prologue = &clause.code)
    }

    pub fn process_copyprivate(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Copyprivate, |emitter, clause| {
            for item in &clause.items {
                let Role::Broadcast(function) = &item.role else { unreachable!("each item has its function") };
                operands.push(Segment::Copyprivate, emitter.expr(&item.address));
                operands.push_to_list("copyprivate_syms", emitter.symbol(emitter.program.link_name(*function)));
            }
        })
    }

    /// `private` and `firstprivate`.
    pub fn process_private(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        let mut privatise = |emitter: &mut Emitter<'c, 'm>, clause: &'m Clause| {
            for item in &clause.items {
                let Role::Private(copy) = &item.role else { unreachable!("each item has its copy") };
                operands.push_for(Segment::Private, emitter.expr(&item.address), copy.as_var());
                operands.push_to_list("private_syms", emitter.privatiser(clause.kind(), copy.ty()));
            }
        };
        self.each(ClauseKind::Private, &mut privatise) | self.each(ClauseKind::Firstprivate, &mut privatise)
    }

    pub fn process_reduction(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        let mut count = 0;
        let is_there = self.each(ClauseKind::Reduction, |emitter, clause| {
            for item in &clause.items {
                let Role::Reduced(copy, op, identity) = &item.role else { unreachable!("each item has its operator") };
                operands.push_for(Segment::Reduction, emitter.expr(&item.address), copy.as_var());
                operands.push_to_list("reduction_syms", emitter.reducer(*op, identity));
                count += 1;
            }
        });
        operands.attributes.extend((count > 0).then(|| {
            ("reduction_byref", self.emitter.parsed(format!("array<i1: {}>", vec!["false"; count].join(", "))))
        }));
        is_there
    }
}

fn symbol_part(ty: Ty) -> String {
    type_text(ty).chars().filter(char::is_ascii_alphanumeric).collect()
}

impl<'c> Emitter<'c, '_> {
    fn privatiser(&mut self, kind: ClauseKind, ty: Ty) -> Attribute<'c> {
        self.declare_once(&format!("{}.{}", kind.name(), symbol_part(ty)), "omp.private", |this| {
            let pointer = this.ty(Ty::PTR);
            let copy = |this: &mut Self, arguments: Vec<Value<'c>>| {
                let value = this.op("llvm.load", &arguments[..1], &[], ty);
                this.effect("llvm.store", &[value, arguments[1]], &[]);
                this.effect("omp.yield", &arguments[1..], &[]);
            };
            let copy = if kind == ClauseKind::Firstprivate { this.region(&[pointer; 2], copy) } else { Region::new() };
            let sharing = this.parsed(format!("#omp<data_sharing_type{{type = {}}}>", kind.name()));
            (
                vec![("data_sharing_type", sharing), ("type", this.type_attribute(ty))],
                vec![Region::new(), copy, Region::new()],
            )
        })
    }

    fn reducer(&mut self, op: Op, identity: &Expr) -> Attribute<'c> {
        let ty = identity.ty();
        self.declare_once(&format!("{op:?}.{}", symbol_part(ty)).to_lowercase(), "omp.declare_reduction", |this| {
            let element = this.ty(ty);
            let start = this.region(&[element], |this, _| {
                let value = this.expr(identity);
                this.effect("omp.yield", &[value], &[]);
            });
            let combine = this.region(&[element; 2], |this, arguments| {
                let value = this.arithmetic(op, &arguments, ty, true);
                this.effect("omp.yield", &[value], &[]);
            });
            (
                vec![("type", this.type_attribute(ty))],
                vec![Region::new(), start, combine, Region::new(), Region::new(), Region::new()],
            )
        })
    }
}
