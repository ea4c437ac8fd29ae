//! Splits complex arithmetic into its real parts, which have vector forms.

use fortile_hir::edit::Code;
use fortile_hir::{Block, Expr, Function, Kind, Memory, Op, Place, Stmt, StmtKind, VarId};
use std::collections::{BTreeMap, BTreeSet};

/// Replaces each complex variable in `private` by two, and adds to `private` all the variables that it makes.
pub fn split(function: &mut Function, block: &[Stmt], private: &mut BTreeSet<VarId>) -> Block {
    let mut vars = BTreeMap::new();
    for var in private.iter().copied().filter(|&var| function.vars[var].ty.kind == Kind::Complex).collect::<Vec<_>>() {
        let part = function.vars[var].ty.part();
        vars.insert(var, ["re", "im"].map(|name| function.temporary(name, part)));
    }
    private.extend(vars.values().flatten().filter_map(Place::as_var));
    Splitter { function, vars, private }.block(block)
}

struct Splitter<'a> {
    function: &'a mut Function,
    vars: BTreeMap<VarId, [Place; 2]>,
    private: &'a mut BTreeSet<VarId>,
}

impl Splitter<'_> {
    fn block(&mut self, block: &[Stmt]) -> Block {
        let mut split = Vec::new();
        for statement in block {
            let mut statement = statement.clone();
            statement.expressions_mut().into_iter().for_each(|expr| *expr = self.simplified(expr));
            statement.blocks_mut().into_iter().for_each(|inner| *inner = self.block(inner));
            match &statement.kind {
                StmtKind::Assign(target, value) if let Some(targets) = self.places(target) => {
                    // Either part of the value may read either part of the target.
                    let mut code = Code::new(statement.site);
                    let values = self.parts(value).map(|part| code.save(self.function, "part", part));
                    self.private.extend(values.iter().filter_map(Expr::as_var));
                    targets.iter().zip(values).for_each(|(target, value)| code.assign(target, value));
                    split.extend(code.block);
                }
                _ => split.push(statement),
            }
        }
        split
    }

    fn places(&self, place: &Place) -> Option<[Place; 2]> {
        match place {
            Place::Var(var, _) => self.vars.get(var).cloned(),
            Place::Memory(memory) if memory.ty.kind == Kind::Complex => {
                let part = |offset: u8| {
                    Memory {
                        base: memory.base.clone().offset(i64::from(offset)),
                        ty: memory.ty.part(),
                        ..(**memory).clone()
                    }
                    .into()
                };
                Some([part(0), part(memory.ty.part().bytes)])
            }
            Place::Memory(_) => None,
        }
    }

    /// The same value, computed from parts wherever the operation has a form in parts.
    fn simplified(&self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        expr.operands_mut().into_iter().for_each(|operand| *operand = self.simplified(operand));
        match &expr {
            Expr::Op(Op::RealPart, _, operands) => self.parts(&operands[0])[0].clone(),
            Expr::Op(Op::ImaginaryPart, _, operands) => self.parts(&operands[0])[1].clone(),
            _ if expr.ty().kind == Kind::Complex => {
                self.in_parts(&expr).map_or(expr.clone(), |parts| Expr::Op(Op::MakeComplex, expr.ty(), parts.into()))
            }
            _ => expr,
        }
    }

    /// Of an expression that is already simplified.
    fn parts(&self, expr: &Expr) -> [Expr; 2] {
        match expr {
            Expr::Op(Op::MakeComplex, _, parts) => [parts[0].clone(), parts[1].clone()],
            _ => [Op::RealPart, Op::ImaginaryPart].map(|op| expr.clone().unary(op)),
        }
    }

    fn in_parts(&self, expr: &Expr) -> Option<[Expr; 2]> {
        let Expr::Op(op, ty, operands) = expr else { return Some(self.places(expr.place()?)?.map(Expr::Load)) };
        Some(match (op, &operands[..]) {
            (Op::Neg | Op::Regroup | Op::Parenthesised, [operand]) => self.parts(operand).map(|part| part.unary(*op)),
            (Op::Convert, [operand]) if operand.ty().kind == Kind::Complex => {
                self.parts(operand).map(|part| part.convert(ty.part()))
            }
            (Op::Convert, [operand]) => [operand.clone().convert(ty.part()), Expr::number(0, ty.part())],
            (Op::Add | Op::Sub | Op::Mul, [left, right]) => {
                let ([a, b], [c, d]) = (self.parts(left), self.parts(right));
                match op {
                    Op::Mul => [a.clone() * c.clone() - b.clone() * d.clone(), a * d + b * c],
                    _ => [a.binary(*op, c), b.binary(*op, d)],
                }
            }
            _ => return None,
        })
    }
}
