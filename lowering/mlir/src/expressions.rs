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
            Expr::Load(place) => {
                let (address, attributes) = (self.address(place, true), self.access(place));
                self.op("llvm.load", &[address], &attributes, place.ty())
            }
            Expr::Address(place) => self.address(place, false),
            Expr::Global(id) => self.global_address(*id),
            Expr::Function(name) => self.function_address(name),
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

    fn access(&mut self, place: &Place) -> Vec<(&'static str, Attribute<'c>)> {
        let mut attributes = self.alias_tags(place);
        if let Place::Memory(memory) = place {
            attributes.push(("alignment", self.number(memory.ty.alignment().into(), Ty::I64)));
            attributes.extend(memory.is_volatile.then(|| ("volatile_", self.unit())));
            attributes.extend(self.frame.nontemporal.contains(&&memory.base).then(|| ("nontemporal", self.unit())));
        }
        attributes
    }

    pub fn store(&mut self, place: &Place, value: Value<'c>) {
        let (address, attributes) = (self.address(place, true), self.access(place));
        self.effect("llvm.store", &[value, address], &attributes);
    }
}
