//! The methods of `ClauseProcessor` for devices and their data.

use super::clause_processor::ClauseProcessor;
use super::ops::{Operands, Segment};
use super::{map_flags, offload};
use crate::builder::Value;
use crate::context::FunctionContext;
use crate::expressions;
use fortile_abi::Map;
use fortile_hir::{self as hir, ClauseKind, Expr, Leaf, Role, Terms, Ty};
use fortile_openmp::MapModifier;

impl<'c, 'm> ClauseProcessor<'_, 'c, 'm> {
    /// `passing` is the flag of an item that has no layout.
    fn mapped(&mut self, kind: ClauseKind, segment: Segment, passing: Map, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(kind, |cx, clause| {
            let is_close = matches!(&clause.terms, Terms::Map(given) if given.modifiers.contains(&MapModifier::Close));
            for item in &clause.items {
                let flags = match item.role {
                    Role::Mapped(flags, _) => flags,
                    Role::Private(_) => Map::LITERAL,
                    _ => passing,
                };
                let mut words = map_flags::spell(flags);
                if is_close {
                    words.push("close");
                }
                let info = map_info(cx, item, &words.join("|"), flags.contains(Map::PARTIAL));
                operands.push_for(segment, info, item.private_copy());
            }
        })
    }

    pub fn process_bare(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.flag(ClauseKind::Bare, "bare", operands)
    }

    pub fn process_device(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.value(ClauseKind::Device, Segment::Device, Ty::I32, operands)
    }

    pub fn process_has_device_addr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::HasDeviceAddr, Segment::HasDeviceAddr, Map::LITERAL, operands)
    }

    pub fn process_is_device_ptr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::IsDevicePtr, |cx, clause| {
            clause
                .items
                .iter()
                .for_each(|item| operands.push(Segment::IsDevicePtr, expressions::emit(cx, &item.address)))
        })
    }

    pub fn process_map(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        let is_there = self.mapped(ClauseKind::Map, Segment::Map, Map::ADDRESS, operands);
        // The region of a target sees nothing from outside but its block arguments.
        for place in self.construct.captured().into_iter().filter(|_| self.construct.leaf == Leaf::Target) {
            let name = place.as_var().map_or(String::new(), |var| self.cx.function.vars[var].name.clone());
            let item = hir::Item { name, address: place.address(), role: Role::Named };
            operands.push_for(Segment::Map, map_info(self.cx, &item, "to|from|implicit", false), place.as_var());
        }
        is_there
    }

    /// `to` and `from` on `target update`.
    pub fn process_motion_clauses(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::To, Segment::Map, Map::TO, operands)
            | self.mapped(ClauseKind::From, Segment::Map, Map::FROM, operands)
    }

    pub fn process_use_device_addr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::UseDeviceAddr, Segment::UseDeviceAddr, Map::ADDRESS, operands)
    }

    pub fn process_use_device_ptr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::UseDevicePtr, Segment::UseDevicePtr, Map::ADDRESS, operands)
    }
}

fn map_bounds<'c>(cx: &mut FunctionContext<'c, '_>, values: &[Expr], present: [usize; 5]) -> Value<'c> {
    let values: Vec<Value> = values.iter().map(|value| expressions::emit(cx, value)).collect();
    let (ty, in_bytes) = (cx.code.parsed_type("!omp.map_bounds_ty".into()), cx.code.parsed("true"));
    let attributes = [cx.code.segments(&present), ("stride_in_bytes", in_bytes)];
    cx.code.typed("omp.map.bounds", &values, &attributes[..1 + present[3]], ty)
}

/// Data is mapped as bytes. The first bounds are those of one element, and each further one repeats it.
fn map_info<'c>(cx: &mut FunctionContext<'c, '_>, item: &hir::Item, flags: &str, is_partial: bool) -> Value<'c> {
    let (mut operands, mut attributes) = (vec![expressions::emit(cx, &item.address)], Vec::new());
    if let Role::Mapped(_, layout) = &item.role {
        let hir::Layout { offset, element_bytes, dimensions, mapper } = (**layout).clone();
        let last = offset.clone() + element_bytes.clone() - 1;
        operands.push(map_bounds(cx, &[offset, last, element_bytes], [1, 1, 1, 0, 0]));
        operands.extend(dimensions.iter().map(|dimension| map_bounds(cx, dimension, [0, 0, 1, 1, 0])));
        attributes.extend(mapper.map(|mapper| (offload::MAPPER, cx.code.symbol(cx.program.link_name(mapper)))));
    }
    let (capture, ty) = if let Role::Private(copy) = &item.role { ("ByCopy", copy.ty()) } else { ("ByRef", Ty::I8) };
    attributes.extend([
        ("map_capture_type", cx.code.parsed(format!("#omp<variable_capture_kind({capture})>"))),
        ("map_type", cx.code.parsed(format!("#omp<clause_map_flags {flags}>"))),
        ("name", cx.code.string(&item.name)),
        ("partial_map", cx.code.parsed(is_partial.to_string())),
        ("var_type", cx.code.type_attribute(ty)),
        cx.code.segments(&[1, 0, 0, operands.len() - 1]),
    ]);
    cx.code.op("omp.map.info", &operands, &attributes, Ty::PTR)
}
