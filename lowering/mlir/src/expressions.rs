//! Expressions, loads and stores.

use crate::*;

fn may_trap(expr: &Expr) -> bool {
    expr.any(|part| match part {
        Expr::Load(Place::Memory(memory)) => !memory.always_exists,
        Expr::Op(Op::Div | Op::Rem, ty, operands) => {
            ty.kind == Kind::Integer && operands[1].as_int().is_none_or(|divisor| divisor <= 0)
        }
        _ => false,
    })
}

impl<'c> Emitter<'c, '_> {
    pub fn expr(&mut self, expr: &Expr) -> Value<'c> {
        if let Some(known) = self.frame.known.iter().find(|known| known.0 == *expr) {
            return known.1;
        }
        match expr {
            Expr::Int(value, ty) => self.constant(*value, *ty),
            Expr::Real(bits, ty) => self.real(f64::from_bits(*bits), *ty),
            Expr::Load(place) => self.load(place),
            Expr::Address(place) => self.address(place, false),
            Expr::Global(id) => self.global_address(*id),
            Expr::Function(id) => self.function_address(*id),
            Expr::Op(Op::Conditional, ty, operands) if operands[1..].iter().any(may_trap) => {
                self.conditional(operands, *ty)
            }
            Expr::Op(Op::Regroup, _, operands) => match &operands[0] {
                Expr::Op(op, ty, inner) => self.operation(*op, *ty, inner, true),
                other => self.expr(other),
            },
            Expr::Op(op, ty, operands) => self.operation(*op, *ty, operands, false),
        }
    }

    fn conditional(&mut self, operands: &[Expr], ty: Ty) -> Value<'c> {
        let (condition, ty) = (self.expr(&operands[0]), self.ty(ty));
        let (arms, join) = ([self.new_block(&[]), self.new_block(&[])], self.new_block(&[ty]));
        self.fork(condition, arms, &[], &[]);
        for (arm, operand) in arms.into_iter().zip(&operands[1..]) {
            self.block = arm;
            let value = self.expr(operand);
            self.jump(join, &[value]);
        }
        self.block = join;
        self.arguments()[0]
    }

    /// An address that `is_accessed` lies within its array.
    pub fn address(&mut self, place: &Place, is_accessed: bool) -> Value<'c> {
        let memory = match place {
            Place::Var(var, _) => return self.slot(*var),
            Place::Memory(memory) => memory,
        };
        let mut address = self.expr(&memory.base);
        // The last subscript changes least often, so what comes of it can leave the inner loops.
        for subscript in memory.subscripts.iter().rev() {
            let bytes =
                self.subscript(&((subscript.index.clone() - subscript.lower.clone()) * subscript.stride.clone()));
            address = if is_accessed { self.element_offset(address, bytes) } else { self.offset(address, bytes) };
        }
        address
    }

    pub fn offset(&mut self, address: Value<'c>, bytes: Value<'c>) -> Value<'c> {
        let attributes = [
            ("elem_type", self.type_attribute(Ty::I8)),
            ("rawConstantIndices", self.parsed("array<i32: -2147483648>")),
        ];
        self.op("llvm.getelementptr", &[address, bytes], &attributes, Ty::PTR)
    }

    fn access(&mut self, place: &Place, part: usize) -> Vec<(&'static str, Attribute<'c>)> {
        let mut attributes = self.alias_tags(place, part);
        if let Place::Memory(memory) = place {
            attributes.push(("alignment", self.number(memory.ty.alignment().into(), Ty::I64)));
            attributes.extend(memory.is_volatile.then(|| ("volatile_", self.unit())));
            attributes.extend(self.frame.nontemporal.contains(&&memory.base).then(|| ("nontemporal", self.unit())));
        }
        attributes
    }

    /// The address and the attributes of each access that the place takes: two for a complex number in memory.
    fn accesses(&mut self, place: &Place) -> Vec<(Value<'c>, Vec<(&'static str, Attribute<'c>)>)> {
        let address = self.address(place, true);
        let mut accesses = vec![(address, self.access(place, 0))];
        if place.ty().kind == Kind::Complex && place.as_memory().is_some() {
            let bytes = self.constant(place.ty().part().bytes.into(), Ty::I64);
            accesses.push((self.element_offset(address, bytes), self.access(place, 1)));
        }
        accesses
    }

    fn load(&mut self, place: &Place) -> Value<'c> {
        let (ty, accesses) = (place.ty(), self.accesses(place));
        if let [(address, attributes)] = &accesses[..] {
            return self.op("llvm.load", &[*address], attributes, ty);
        }
        let parts = [0, 1].map(|part| self.op("llvm.load", &[accesses[part].0], &accesses[part].1, ty.part()));
        self.joined(parts, ty)
    }

    pub fn store(&mut self, place: &Place, value: Value<'c>) {
        let accesses = self.accesses(place);
        let values = if accesses.len() == 1 { vec![value] } else { self.parts(value, place.ty()).into() };
        for (value, (address, attributes)) in values.into_iter().zip(accesses) {
            self.effect("llvm.store", &[value, address], &attributes);
        }
    }
}
