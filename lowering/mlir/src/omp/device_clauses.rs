//! The methods of `ClauseProcessor` for devices and their data.

use super::*;
use fortile_abi::Map;
use fortile_openmp::{DeviceType, MapModifier};

/// What a `declare target` directive says.
#[derive(Default)]
pub struct DeclareTarget<'m> {
    /// Globals and functions, each with the clause that names it.
    pub entities: Vec<(&'m Expr, ClauseKind)>,
    pub device_type: Option<DeviceType>,
}

impl<'c, 'm> ClauseProcessor<'_, 'c, 'm> {
    /// `passing` is the flag of an item that has no layout.
    fn mapped(&mut self, kind: ClauseKind, segment: Segment, passing: Map, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(kind, |emitter, clause| {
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
                let info = emitter.map_info(item, &words.join("|"), flags.contains(Map::PARTIAL));
                operands.push_for(segment, info, item.private_copy());
            }
        })
    }

    fn declared(&mut self, kind: ClauseKind, directive: &mut DeclareTarget<'m>) -> bool {
        self.each(kind, |_, clause| directive.entities.extend(clause.items.iter().map(|item| (&item.address, kind))))
    }

    pub fn process_bare(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.flag(ClauseKind::Bare, "bare", operands)
    }

    pub fn process_device(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.value(ClauseKind::Device, Segment::Device, Ty::I32, operands)
    }

    pub fn process_device_type(&mut self, directive: &mut DeclareTarget<'m>) -> bool {
        self.each(ClauseKind::DeviceType, |_, clause| {
            if let Terms::DeviceType(given) = clause.terms {
                directive.device_type = Some(given)
            }
        })
    }

    pub fn process_enter(&mut self, directive: &mut DeclareTarget<'m>) -> bool {
        self.declared(ClauseKind::Enter, directive)
    }

    pub fn process_has_device_addr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::HasDeviceAddr, Segment::HasDeviceAddr, Map::LITERAL, operands)
    }

    /// The host and the CPU device can call any procedure through a pointer, and a GPU refuses such a call.
    pub fn process_indirect(&mut self) -> bool {
        self.each(ClauseKind::Indirect, |_, _| {})
    }

    pub fn process_is_device_ptr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::IsDevicePtr, |emitter, clause| {
            clause.items.iter().for_each(|item| operands.push(Segment::IsDevicePtr, emitter.expr(&item.address)))
        })
    }

    pub fn process_link(&mut self, directive: &mut DeclareTarget<'m>) -> bool {
        self.declared(ClauseKind::Link, directive)
    }

    pub fn process_map(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        let is_there = self.mapped(ClauseKind::Map, Segment::Map, Map::ADDRESS, operands);
        // The region of a target sees nothing from outside but its block arguments.
        for place in self.construct.captured().into_iter().filter(|_| self.construct.leaf == Leaf::Target) {
            let name = place.as_var().map_or(String::new(), |var| self.emitter.var(var).name.clone());
            let item = hir::Item { name, address: place.address(), role: Role::Named };
            operands.push_for(Segment::Map, self.emitter.map_info(&item, "to|from|implicit", false), place.as_var());
        }
        is_there
    }

    /// `to` and `from` on `target update`.
    pub fn process_motion_clauses(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::To, Segment::Map, Map::TO, operands)
            | self.mapped(ClauseKind::From, Segment::Map, Map::FROM, operands)
    }

    /// On `declare target`.
    pub fn process_to(&mut self, directive: &mut DeclareTarget<'m>) -> bool {
        self.declared(ClauseKind::To, directive)
    }

    pub fn process_use_device_addr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::UseDeviceAddr, Segment::UseDeviceAddr, Map::ADDRESS, operands)
    }

    pub fn process_use_device_ptr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::UseDevicePtr, Segment::UseDevicePtr, Map::ADDRESS, operands)
    }
}

impl<'c> Emitter<'c, '_> {
    fn map_bounds(&mut self, values: &[Expr], present: [usize; 5]) -> Value<'c> {
        let values: Vec<Value> = values.iter().map(|value| self.expr(value)).collect();
        let (ty, in_bytes) = (self.parsed_type("!omp.map_bounds_ty".into()), self.parsed("true"));
        let attributes = [self.segments(&present), ("stride_in_bytes", in_bytes)];
        self.typed("omp.map.bounds", &values, &attributes[..1 + present[3]], ty)
    }

    /// Data is mapped as bytes. The first bounds are those of one element, and each further one repeats it.
    fn map_info(&mut self, item: &hir::Item, flags: &str, is_partial: bool) -> Value<'c> {
        let (mut operands, mut attributes) = (vec![self.expr(&item.address)], Vec::new());
        if let Role::Mapped(_, layout) = &item.role {
            let hir::Layout { offset, element_bytes, dimensions, mapper } = (**layout).clone();
            let last = offset.clone() + element_bytes.clone() - 1;
            operands.push(self.map_bounds(&[offset, last, element_bytes], [1, 1, 1, 0, 0]));
            operands.extend(dimensions.iter().map(|dimension| self.map_bounds(dimension, [0, 0, 1, 1, 0])));
            attributes.extend(mapper.map(|mapper| (offload::MAPPER, self.symbol(self.program.link_name(mapper)))));
        }
        let (capture, ty) =
            if let Role::Private(copy) = &item.role { ("ByCopy", copy.ty()) } else { ("ByRef", Ty::I8) };
        attributes.extend([
            ("map_capture_type", self.parsed(format!("#omp<variable_capture_kind({capture})>"))),
            ("map_type", self.parsed(format!("#omp<clause_map_flags {flags}>"))),
            ("name", self.string(&item.name)),
            ("partial_map", self.parsed(is_partial.to_string())),
            ("var_type", self.type_attribute(ty)),
            self.segments(&[1, 0, 0, operands.len() - 1]),
        ]);
        self.op("omp.map.info", &operands, &attributes, Ty::PTR)
    }
}
