//! The one analysis of effects: what a statement reads and changes, and which expressions can be evaluated early.

use crate::{Callee, Expr, Kind, Math, Op, Origin, Place, RoutineEffects, Stmt, StmtKind, VarId};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect<'a> {
    Reads(&'a Place),
    Sets(&'a Place),
    Addresses(&'a Place),
    /// Hands the address of a variable to something that may set it.
    Lends(VarId),
    /// Gives each thread or task a variable of its own.
    Owns(VarId),
    /// May change any memory whose address has escaped, or let the changes of other threads be seen.
    Clobbers,
}

impl Stmt {
    /// Visits the effects of this statement, and not of those in its blocks.
    pub fn own_effects<'a>(&'a self, visit: &mut impl FnMut(Effect<'a>)) {
        for expression in self.expressions() {
            expression.walk(&mut |part| match part {
                Expr::Load(place) => visit(Effect::Reads(place)),
                Expr::Address(place) => visit(Effect::Addresses(place)),
                Expr::Int(..) | Expr::Real(..) | Expr::Global(_) | Expr::Function(_) | Expr::Op(..) => {}
            });
        }
        match &self.kind {
            StmtKind::Call { callee: Callee::Routine(routine), args, .. } => {
                if routine.effects().intersects(RoutineEffects::ANY_MEMORY | RoutineEffects::SYNCHRONISES) {
                    visit(Effect::Clobbers);
                }
                // A routine writes bytes, which may belong to several origins.
                for (arg, _) in args.iter().zip(routine.parameters()).filter(|pair| pair.1.access.writes()) {
                    lend([arg], visit);
                }
            }
            StmtKind::Call { callee: Callee::Function(_) | Callee::Pointer(_), args, .. } => lend(args, visit),
            StmtKind::Omp(construct) => {
                construct
                    .locals
                    .iter()
                    .copied()
                    .chain(construct.private_copies())
                    .for_each(|var| visit(Effect::Owns(var)));
                if let Some(atomic) = &construct.atomic {
                    visit(Effect::Reads(&atomic.target));
                }
                lend(self.expressions(), visit);
            }
            StmtKind::Assign(..)
            | StmtKind::If(..)
            | StmtKind::Do(..)
            | StmtKind::Nest(..)
            | StmtKind::Repeat(_)
            | StmtKind::Label(_)
            | StmtKind::Goto(_) => {}
        }
        self.targets().into_iter().for_each(|target| visit(Effect::Sets(target)));
    }

    /// Visits the effects at any depth.
    pub fn walk_effects<'a>(&'a self, visit: &mut impl FnMut(Effect<'a>)) {
        self.walk(&mut |inner| inner.own_effects(visit));
    }

    /// Visits each place that is used at any depth, and says whether it is set there.
    pub fn walk_places<'a>(&'a self, visit: &mut impl FnMut(&'a Place, bool)) {
        self.walk_effects(&mut |effect| match effect {
            Effect::Reads(place) | Effect::Addresses(place) => visit(place, false),
            Effect::Sets(place) => visit(place, true),
            Effect::Lends(_) | Effect::Owns(_) | Effect::Clobbers => {}
        });
    }
}

/// Whoever gets these values may write through them.
fn lend<'a>(values: impl IntoIterator<Item = &'a Expr>, visit: &mut impl FnMut(Effect<'a>)) {
    visit(Effect::Clobbers);
    for value in values {
        value.walk(&mut |part| {
            if let Expr::Address(Place::Var(var, _)) = part {
                visit(Effect::Lends(*var));
            }
        });
    }
}

/// What a block may change.
#[derive(Clone, Default)]
pub struct Effects {
    /// Those that it sets, lends or owns.
    pub vars: BTreeSet<VarId>,
    pub addressed: BTreeSet<VarId>,
    origins: BTreeSet<Origin>,
}

impl Effects {
    pub fn of(block: &[Stmt]) -> Effects {
        let mut effects = Effects::default();
        block.iter().for_each(|statement| statement.walk_effects(&mut |effect| effects.add(effect)));
        effects
    }

    fn add(&mut self, effect: Effect) {
        match effect {
            Effect::Sets(&Place::Var(var, _)) | Effect::Lends(var) | Effect::Owns(var) => self.vars.extend([var]),
            Effect::Sets(Place::Memory(memory)) => self.origins.extend([memory.origin]),
            Effect::Clobbers => self.origins.extend([Origin::Unknown]),
            Effect::Addresses(place) => self.addressed.extend(place.as_var()),
            Effect::Reads(_) => {}
        }
    }

    /// Whether no write to memory changes the expression's value.
    pub fn spares_memory_of(&self, expr: &Expr) -> bool {
        !expr.any(|part| match part {
            Expr::Load(Place::Memory(memory)) => {
                memory.is_volatile || self.origins.iter().any(|origin| origin.may_overlap(memory.origin))
            }
            // Input reaches its variable through a descriptor.
            Expr::Load(Place::Var(var, _)) => self.addressed.contains(var) && self.origins.contains(&Origin::Unknown),
            Expr::Int(..) | Expr::Real(..) | Expr::Address(_) | Expr::Global(_) | Expr::Function(_) | Expr::Op(..) => {
                false
            }
        })
    }

    /// Whether the expression has one value throughout the block.
    pub fn spares(&self, expr: &Expr) -> bool {
        self.spares_memory_of(expr) && !mentions_any(expr, &self.vars)
    }
}

pub fn mentions_any(expr: &Expr, vars: &BTreeSet<VarId>) -> bool {
    expr.any(|part| part.place().and_then(Place::as_var).is_some_and(|var| vars.contains(&var)))
}

/// Whether this node alone can fault where the program would not have evaluated it.
pub fn may_trap(expr: &Expr) -> bool {
    match expr {
        Expr::Load(Place::Memory(memory)) => {
            !memory.always_exists || memory.subscripts.iter().any(|subscript| subscript.index != subscript.lower)
        }
        Expr::Op(op, ty, operands) => {
            let divides = matches!(op, Op::Div | Op::Rem) && ty.kind == Kind::Integer;
            divides && operands[1].as_int().is_none_or(|divisor| divisor <= 0)
        }
        Expr::Load(Place::Var(..))
        | Expr::Int(..)
        | Expr::Real(..)
        | Expr::Address(_)
        | Expr::Global(_)
        | Expr::Function(_) => false,
    }
}

/// Whether this node alone can raise a floating-point flag other than that for inexact results.
pub fn may_raise(expr: &Expr) -> bool {
    let Expr::Op(op, _, operands) = expr else { return false };
    let computes = match op {
        Op::Math(function) => !matches!(function, Math::Fabs | Math::Copysign),
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::Power | Op::Convert => true,
        Op::Min | Op::Max | Op::Lt | Op::Le | Op::Gt | Op::Ge => true,
        _ => false,
    };
    computes && matches!(operands[0].ty().kind, Kind::Real | Kind::Complex)
}

/// Whether nothing shows if the expression is evaluated where the program would not have.
pub fn is_harmless(expr: &Expr) -> bool {
    !expr.any(|part| may_trap(part) || may_raise(part))
}

pub fn is_speculable(expr: &Expr) -> bool {
    !expr.any(may_trap)
}

#[cfg(test)]
mod tests {
    use super::{Effects, is_speculable};
    use crate::edit::Code;
    use crate::{Callee, Expr, Function, Op, Origin, Place, Routine, Site, Ty};

    fn element(origin: Origin) -> Place {
        Place::at(Expr::NULL, Ty::I64, origin)
    }

    fn effects(build: impl FnOnce(&mut Code)) -> Effects {
        let mut code = Code::new(Site::default());
        build(&mut code);
        Effects::of(&code.block)
    }

    #[test]
    fn a_store_spares_other_origins() {
        let store = effects(|code| code.assign(&element(Origin::Object(1)), 0.into()));
        assert!(store.spares(&element(Origin::Object(2)).load()));
        assert!(!store.spares(&element(Origin::Object(1)).load()));
        assert!(!store.spares(&element(Origin::Unknown).load()));
    }

    #[test]
    fn a_routine_changes_only_what_its_row_says() {
        let mut function = Function::default();
        let [to, from] = ["to", "from"].map(|name| function.temporary(name, Ty::I64));
        let call =
            |callee: Callee| effects(|code| code.call(None, callee, vec![to.address(), from.address(), 8.into()]));
        let changed = |callee: Callee| Vec::from_iter(call(callee).vars);
        let [to_var, from_var] = [&to, &from].map(|place| place.as_var().unwrap());
        assert_eq!(changed(Routine::Memcmp.into()), []);
        assert_eq!(changed(Routine::Memmove.into()), [to_var]);
        assert_eq!(changed(Callee::Pointer(Expr::NULL)), [to_var, from_var]);

        let data = element(Origin::Object(1)).load();
        assert!(call(Routine::Memcmp.into()).spares(&data));
        assert!(!call(Routine::Memmove.into()).spares(&data));
        assert!(!effects(|code| code.call(None, Routine::GpuBarrier, Vec::new())).spares(&data));
    }

    #[test]
    fn input_changes_the_variable_that_its_descriptor_points_at() {
        let mut function = Function::default();
        let [read, other] = ["read", "other"].map(|name| function.temporary(name, Ty::I64));
        let input = effects(|code| {
            code.assign(&Place::at(Expr::NULL, Ty::PTR, Origin::Descriptor), read.address());
            code.call(None, Routine::InputDescriptor, vec![Expr::NULL; 2]);
        });
        assert!(!input.spares(&read.load()));
        assert!(input.spares(&other.load()));
    }

    #[test]
    fn a_division_is_safe_only_by_a_positive_constant() {
        let number = Function::default().temporary("n", Ty::I64).load();
        let by = |divisor: Expr| is_speculable(&Expr::Op(Op::Div, Ty::I64, vec![number.clone(), divisor]));
        assert_eq!([by(3.into()), by((-1).into()), by(number.clone())], [true, false, false]);
    }
}
