//! Where the values of a function's variables come from.

use crate::statements;
use fortile_hir::{Expr, Function, Op, Place, Routine, Stmt, StmtKind, VarId};
use std::collections::{BTreeMap, BTreeSet};

enum Definition {
    Value(Expr),
    Allocation,
    Other,
}

pub struct Definitions {
    parameters: Vec<VarId>,
    by_var: BTreeMap<VarId, Vec<Definition>>,
    /// What is known not to be zero.
    divisors: Vec<Expr>,
}

impl Definitions {
    pub fn of(function: &Function, body: &[Stmt]) -> Definitions {
        let mut by_var: BTreeMap<VarId, Vec<Definition>> = BTreeMap::new();
        for statement in statements(body) {
            for var in statement.targets().into_iter().filter_map(Place::as_var) {
                by_var.entry(var).or_default().push(match (&statement.kind, statement.called_routine()) {
                    (StmtKind::Assign(_, value), _) => Definition::Value(value.clone()),
                    (_, Some(Routine::Malloc | Routine::AlignedAlloc)) => Definition::Allocation,
                    _ => Definition::Other,
                });
            }
        }
        // What is given an address may set the variable.
        for var in fortile_hir::effects::Effects::of(body).addressed {
            by_var.entry(var).or_default().push(Definition::Other);
        }
        Definitions { parameters: function.parameters.clone(), by_var, divisors: Vec::new() }
    }

    /// Takes a variable that holds a positive number for one more parameter.
    pub fn given_positive(mut self, value: &Expr) -> Definitions {
        self.parameters.extend(value.as_var());
        self.divisors.push(value.clone());
        self
    }

    /// The value in terms of the parameters, if assignments that cannot fail and that stand alone lead to it.
    pub fn in_parameters(&self, value: &Expr) -> Option<Expr> {
        self.resolve(value, &mut BTreeSet::new())
    }

    fn resolve(&self, value: &Expr, open: &mut BTreeSet<VarId>) -> Option<Expr> {
        match value {
            Expr::Load(Place::Var(var, _)) if self.parameters.contains(var) => Some(value.clone()),
            Expr::Load(Place::Var(var, _)) => {
                let [Definition::Value(definition)] = &self.by_var.get(var)?[..] else { return None };
                let resolved = if open.insert(*var) { self.resolve(definition, open) } else { None };
                open.remove(var);
                resolved
            }
            Expr::Op(op, ty, operands) => {
                let operands = operands.iter().map(|operand| self.resolve(operand, open)).collect::<Option<_>>()?;
                let is_safe =
                    |divisor: &Expr| divisor.as_int().is_some_and(|own| own != 0) || self.divisors.contains(divisor);
                let mut resolved = Expr::Op(*op, *ty, operands);
                resolved.rewrite(&mut |_| None);
                Some(resolved)
                    .filter(|own| !matches!(own, Expr::Op(Op::Div | Op::Rem, _, operands) if !is_safe(&operands[1])))
            }
            _ => value.as_int().map(|_| value.clone()),
        }
    }

    /// Whether the address is surely in a variable of the function, or in memory that it has allocated.
    pub fn is_own_memory(&self, address: &Expr) -> bool {
        self.leads_to_own(address, &mut BTreeSet::new())
    }

    fn leads_to_own(&self, address: &Expr, seen: &mut BTreeSet<VarId>) -> bool {
        match address {
            Expr::Address(Place::Var(..)) => true,
            Expr::Address(Place::Memory(memory)) => self.leads_to_own(&memory.base, seen),
            Expr::Op(Op::Offset, _, operands) => self.leads_to_own(&operands[0], seen),
            Expr::Load(Place::Var(var, _)) if !self.parameters.contains(var) => {
                !seen.insert(*var)
                    || self.by_var.get(var).into_iter().flatten().all(|definition| match definition {
                        Definition::Value(value) => self.leads_to_own(value, seen),
                        Definition::Allocation => true,
                        Definition::Other => false,
                    })
            }
            _ => *address == Expr::NULL,
        }
    }
}
