//! The methods of `ClauseProcessor` for devices and their data.

use super::*;

/// What a `declare target` directive says.
#[derive(Default)]
pub struct DeclareTarget<'m> {
    /// Globals and functions, each with the clause that names it.
    pub entities: Vec<(&'m Expr, &'static str)>,
    pub device_type: Option<&'m str>,
}

impl<'c, 'm> ClauseProcessor<'_, 'c, 'm> {
    fn mapped(&mut self, kind: ClauseKind, segment: Segment, flags: &str, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(kind, |emitter, clause| {
            let spelled = |word: &String| match word.as_str() {
                "tofrom" => Some("to|from"),
                "alloc" | "release" => Some("storage"),
                "delete" => Some("del"),
                other => {
                    ["to", "from", "always", "close", "present", "implicit"].into_iter().find(|&flag| flag == other)
                }
            };
            let has_type = ["to", "from", "tofrom", "alloc", "release", "delete"].iter().any(|word| clause.says(word));
            let flags: Vec<&str> =
                clause.words.iter().filter_map(spelled).chain((!has_type).then_some(flags)).collect();
            for item in &clause.items {
                let Role::Mapped(size) = &item.role else { unreachable!("each item has its size") };
                let address = emitter.expr(&item.address);
                operands.push(segment, emitter.map_info(&item.name, address, size, &flags.join("|")));
            }
        })
    }

    fn declared(&mut self, kind: ClauseKind, directive: &mut DeclareTarget<'m>) -> bool {
        self.each(kind, |_, clause| directive.entities.extend(clause.values.iter().map(|entity| (entity, kind.name()))))
    }

    pub fn process_bare(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.flag(ClauseKind::Bare, "bare", operands)
    }

    pub fn process_device(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.value(ClauseKind::Device, Segment::Device, Ty::I32, operands)
    }

    pub fn process_device_type(&mut self, directive: &mut DeclareTarget<'m>) -> bool {
        self.each(ClauseKind::DeviceType, |_, clause| directive.device_type = Some(&clause.words[0]))
    }

    pub fn process_enter(&mut self, directive: &mut DeclareTarget<'m>) -> bool {
        self.declared(ClauseKind::Enter, directive)
    }

    pub fn process_has_device_addr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::HasDeviceAddr, Segment::HasDeviceAddr, "to", operands)
    }

    /// On the host any procedure can be called through a pointer, and any allocator used.
    pub fn process_host_permissions(&mut self) -> bool {
        self.each(ClauseKind::Indirect, |_, _| {}) | self.each(ClauseKind::UsesAllocators, |_, _| {})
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
        let default = match self.construct.leaf {
            Leaf::TargetEnterData => "to",
            Leaf::TargetExitData => "from",
            _ => "to|from",
        };
        let is_there = self.mapped(ClauseKind::Map, Segment::Map, default, operands);
        // The region of a target sees nothing from outside but its block arguments.
        for var in
            self.construct.captured().iter().filter_map(Place::as_var).filter(|_| self.construct.leaf == Leaf::Target)
        {
            let (address, described) = (self.emitter.slot(var), self.emitter.var(var));
            let size = described.buffer.unwrap_or(described.ty.bytes.into()) as i64;
            operands.push_for(
                Segment::Map,
                self.emitter.map_info(&described.name, address, &size.into(), "to|from|implicit"),
                Some(var),
            );
        }
        is_there
    }

    /// `to` and `from` on `target update`.
    pub fn process_motion_clauses(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::To, Segment::Map, "to", operands)
            | self.mapped(ClauseKind::From, Segment::Map, "from", operands)
    }

    /// On `declare target`.
    pub fn process_to(&mut self, directive: &mut DeclareTarget<'m>) -> bool {
        self.declared(ClauseKind::To, directive)
    }

    pub fn process_use_device_addr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::UseDeviceAddr, Segment::UseDeviceAddr, "return_param", operands)
    }

    pub fn process_use_device_ptr(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.mapped(ClauseKind::UseDevicePtr, Segment::UseDevicePtr, "return_param", operands)
    }
}

impl<'c> Emitter<'c, '_> {
    /// Data is mapped as an array of `size` bytes.
    fn map_info(&mut self, name: &str, address: Value<'c>, size: &Expr, flags: &str) -> Value<'c> {
        let (range, ty) = (
            [0.into(), size.clone() - 1, size.clone()].map(|bound| self.expr(&bound)),
            self.parsed_type("!omp.map_bounds_ty".into()),
        );
        let bounds = self.typed("omp.map.bounds", &range, &[self.segments(&[1, 1, 1, 0, 0])], ty);
        let attributes = [
            ("map_capture_type", self.parsed("#omp<variable_capture_kind(ByRef)>")),
            ("map_type", self.parsed(format!("#omp<clause_map_flags {flags}>"))),
            ("name", self.string(name)),
            ("var_type", self.type_attribute(Ty::I8)),
            self.segments(&[1, 0, 0, 1]),
        ];
        self.op("omp.map.info", &[address, bounds], &attributes, Ty::PTR)
    }
}
