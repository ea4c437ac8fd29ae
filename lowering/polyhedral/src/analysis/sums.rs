//! Integer expressions as sums of multiples, so that two can be compared without a model.

use fortile_hir::{Expr, Kind, Op, Subscript, Ty, VarId};
use std::ops::Sub;

/// Keeps all arithmetic on the numbers far inside 64 bits.
const LARGEST: i64 = 1 << 30;

#[derive(Clone, Debug, Default)]
pub struct Sum {
    /// No two are alike, and none has the factor zero.
    pub terms: Vec<(Expr, i64)>,
    pub constant: i64,
}

impl Sum {
    pub fn of(expr: &Expr) -> Sum {
        let mut sum = Sum::default();
        sum.add(expr, 1);
        sum
    }

    /// How far an element lies beyond the first of its dimension.
    pub fn position(subscript: &Subscript) -> Sum {
        Sum::of(&subscript.index) - &Sum::of(&subscript.lower)
    }

    fn add(&mut self, expr: &Expr, factor: i64) {
        let scaled = |number: &Expr| {
            number.as_int()?.checked_mul(factor).filter(|product| (-LARGEST..=LARGEST).contains(product))
        };
        let Expr::Op(op, ty, operands) = expr else {
            return match scaled(expr) {
                Some(constant) => self.constant += constant,
                None => self.add_term(expr, factor),
            };
        };
        match (op, &operands[..]) {
            (Op::Add | Op::Sub, [left, right]) => {
                self.add(left, factor);
                self.add(right, if *op == Op::Add { factor } else { -factor });
            }
            (Op::Neg, [operand]) => self.add(operand, -factor),
            (Op::Mul, [number, other] | [other, number]) if let Some(factor) = scaled(number) => {
                self.add(other, factor)
            }
            (Op::Narrow, [operand]) => self.add(operand, factor),
            (Op::Convert, [operand]) if operand.ty().kind == Kind::Integer && operand.ty().bytes <= ty.bytes => {
                self.add(operand, factor)
            }
            _ => self.add_term(expr, factor),
        }
    }

    fn add_term(&mut self, term: &Expr, factor: i64) {
        match self.terms.iter_mut().find(|known| known.0 == *term) {
            Some(known) => known.1 += factor,
            None => self.terms.push((term.clone(), factor)),
        }
        self.terms.retain(|known| known.1 != 0);
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The factor of a variable, and the rest.
    pub fn split(mut self, var: VarId) -> (i64, Sum) {
        let position = self.terms.iter().position(|term| term.0.as_var() == Some(var));
        (position.map_or(0, |position| self.terms.remove(position).1), self)
    }

    pub fn all(&self, test: impl Fn(&Expr) -> bool) -> bool {
        self.terms.iter().all(|term| test(&term.0))
    }

    pub fn expression(&self) -> Expr {
        self.terms.iter().fold(Expr::from(0), |sum, (term, factor)| sum + term.clone().convert(Ty::I64) * *factor)
            + self.constant
    }
}

impl Sub<&Sum> for Sum {
    type Output = Sum;

    fn sub(mut self, other: &Sum) -> Sum {
        other.terms.iter().for_each(|(term, factor)| self.add_term(term, -factor));
        self.constant -= other.constant;
        self
    }
}

/// By how much the first exceeds the second, if that is a constant.
pub fn excess(one: &Expr, other: &Expr) -> Option<i64> {
    (Sum::of(one) - &Sum::of(other)).as_constant()
}

#[cfg(test)]
mod tests {
    use super::excess;
    use fortile_hir::{Expr, Function, Op, Ty};

    #[test]
    fn sums_are_compared_through_widening_but_not_through_narrowing() {
        let mut function = Function::default();
        let [n, wide] = [Ty::I32, Ty::I64].map(|ty| function.temporary("n", ty).load());
        let twice = (n.clone() + Expr::Int(3, Ty::I32)).convert(Ty::I64) * 2;
        assert_eq!(excess(&twice, &(n.clone().convert(Ty::I64) + n.convert(Ty::I64))), Some(6));
        assert_eq!(excess(&Expr::Op(Op::Convert, Ty::I32, vec![wide.clone()]), &wide), None);
    }
}
