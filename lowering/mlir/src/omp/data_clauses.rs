//! The methods of `ClauseProcessor` for the clauses that say who sees which copy of a variable.

use super::clause_processor::ClauseProcessor;
use super::ops::{Operands, Segment};
use crate::builder::{Builder, Regions, Value, type_text};
use crate::context::FunctionContext;
use crate::declarations::Declarations;
use crate::{arithmetic, expressions};
use fortile_hir::{Clause, ClauseKind, Expr, Op, Role, Terms, Ty};
use melior::ir::{Attribute, Region};

impl<'c, 'm> ClauseProcessor<'_, 'c, 'm> {
    /// The copies already come from the allocator, so the operands only record it.
    pub fn process_allocate(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Allocate, |cx, clause| {
            let Terms::Allocate(placement) = &clause.terms else { unreachable!("it is of that kind") };
            let allocator = placement.allocator.clone().unwrap_or(0.into());
            for item in &clause.items {
                operands.push(Segment::Allocate, expressions::emit(cx, &item.address));
                operands.push(Segment::Allocator, expressions::emit(cx, &allocator));
            }
        })
    }

    pub fn process_copyin(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Copyin, |_, clause| operands.prologue = &clause.code)
    }

    pub fn process_copyprivate(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Copyprivate, |cx, clause| {
            for item in &clause.items {
                let Role::Broadcast(function) = &item.role else { unreachable!("each item has its function") };
                operands.push(Segment::Copyprivate, expressions::emit(cx, &item.address));
                operands.push_to_list("copyprivate_syms", cx.code.symbol(cx.program.link_name(*function)));
            }
        })
    }

    /// `private` and `firstprivate`.
    pub fn process_private(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        let mut privatise = |cx: &mut FunctionContext<'c, 'm>, clause: &'m Clause| {
            for item in &clause.items {
                let Role::Private(copy) = &item.role else { unreachable!("each item has its copy") };
                operands.push_for(Segment::Private, expressions::emit(cx, &item.address), copy.as_var());
                operands.push_to_list("private_syms", privatiser(cx.code, cx.declarations, clause.kind(), copy.ty()));
            }
        };
        self.each(ClauseKind::Private, &mut privatise) | self.each(ClauseKind::Firstprivate, &mut privatise)
    }

    pub fn process_reduction(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        let mut count = 0;
        let is_there = self.each(ClauseKind::Reduction, |cx, clause| {
            for item in &clause.items {
                let Role::Reduced(copy, op, identity) = &item.role else { unreachable!("each item has its operator") };
                operands.push_for(Segment::Reduction, expressions::emit(cx, &item.address), copy.as_var());
                operands.push_to_list("reduction_syms", reducer(cx.code, cx.declarations, *op, identity));
                count += 1;
            }
        });
        operands.attributes.extend((count > 0).then(|| {
            ("reduction_byref", self.cx.code.parsed(format!("array<i1: {}>", vec!["false"; count].join(", "))))
        }));
        is_there
    }
}

fn symbol_part(ty: Ty) -> String {
    type_text(ty).chars().filter(char::is_ascii_alphanumeric).collect()
}

fn privatiser<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, kind: ClauseKind, ty: Ty) -> Attribute<'c> {
    declarations.declare_once(code, &format!("{}.{}", kind.name(), symbol_part(ty)), "omp.private", |code| {
        let pointer = code.ty(Ty::PTR);
        let copy = |code: &mut Builder<'c>, arguments: Vec<Value<'c>>| {
            let value = code.op("llvm.load", &arguments[..1], &[], ty);
            code.effect("llvm.store", &[value, arguments[1]], &[]);
            code.effect("omp.yield", &arguments[1..], &[]);
        };
        let copy = if kind == ClauseKind::Firstprivate { code.region(&[pointer; 2], copy) } else { Region::new() };
        let sharing = code.parsed(format!("#omp<data_sharing_type{{type = {}}}>", kind.name()));
        (
            vec![("data_sharing_type", sharing), ("type", code.type_attribute(ty))],
            vec![Region::new(), copy, Region::new()],
        )
    })
}

fn reducer<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, op: Op, identity: &Expr) -> Attribute<'c> {
    let ty = identity.ty();
    declarations.declare_once(
        code,
        &format!("{op:?}.{}", symbol_part(ty)).to_lowercase(),
        "omp.declare_reduction",
        |code| {
            let element = code.ty(ty);
            let start = code.region(&[element], |code, _| {
                let value = match *identity {
                    Expr::Real(bits, _) => code.real(f64::from_bits(bits), ty),
                    _ => code.constant(identity.as_int().expect("an identity is constant"), ty),
                };
                code.effect("omp.yield", &[value], &[]);
            });
            let combine = code.region(&[element; 2], |code, arguments| {
                let value = arithmetic::apply(code, op, &arguments, ty, true);
                code.effect("omp.yield", &[value], &[]);
            });
            (
                vec![("type", code.type_attribute(ty))],
                vec![Region::new(), start, combine, Region::new(), Region::new(), Region::new()],
            )
        },
    )
}
