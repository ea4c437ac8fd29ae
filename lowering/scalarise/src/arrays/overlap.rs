//! Decides whether an array assignment could change its right side before reading it.

use super::constructors;
use crate::calls;
use crate::context::Context;
use crate::emit::Origins;
use crate::storage::{Aliasing, Names};
use fortile_analysis::Summaries;
use fortile_hir::Origin;
use fortile_tree::effects::Effect;
use fortile_tree::{self as tree, Attrs, Call, Category, ExprKind, Intrinsic, Program, Subscript, SymbolId, Type};

/// Whether two expressions certainly have one value, or name the same data.
pub fn is_same(a: &tree::Expr, b: &tree::Expr) -> bool {
    !a.any(constructors::is_call) && a.is_same_as(b)
}

/// The steps of a designator, from its variable on.
fn steps(expr: &tree::Expr) -> Vec<&tree::Expr> {
    let mut steps: Vec<&tree::Expr> = std::iter::successors(Some(expr), |part| part.parent()).collect();
    steps.reverse();
    steps
}

/// It emits nothing, but gives a variable its origin if that has none yet.
pub struct Overlap<'c, 'a> {
    program: &'a Program,
    summaries: &'a Summaries<'a>,
    names: &'c Names,
    aliasing: &'c mut Aliasing<'a>,
    origins: &'c mut Origins,
}

impl<'c, 'a> Overlap<'c, 'a> {
    pub fn of(cx: &'c mut Context<'a>) -> Overlap<'c, 'a> {
        let Context { program, summaries, names, aliasing, code, .. } = cx;
        Overlap { program, summaries, names, aliasing, origins: &mut code.origins }
    }

    /// Follows `arrays::evaluate`, in what it evaluates beforehand and what it leaves to each element.
    pub fn may_overwrite(&mut self, target: &tree::Expr, value: &tree::Expr) -> bool {
        let is_elemental = match &value.kind {
            _ if value.rank == 0 => return !value.ty.is_plain() && self.may_read(value, target),
            ExprKind::Constant(_)
            | ExprKind::Constructor(..)
            | ExprKind::Intrinsic(Intrinsic::Matmul | Intrinsic::Pack | Intrinsic::Unpack, _) => return false,
            ExprKind::Call(call) if calls::is_elemental(call.signature.as_deref()) => !self.may_touch(call, target),
            ExprKind::Call(_) => return self.program.is_variable(value) && self.is_target(target),
            ExprKind::Intrinsic(intrinsic, _) => intrinsic.category() == Category::Elemental,
            _ if value.root().is_some() => return self.may_share(target, value) && !self.is_aligned(target, value),
            _ => true,
        };
        if !is_elemental {
            return self.may_read(value, target);
        }
        // A scalar is passed to an elemental procedure where it lies.
        let is_call = constructors::is_call(value);
        value.operands().into_iter().any(|operand| {
            if is_call && operand.rank == 0 {
                self.may_read(operand, target)
            } else {
                self.may_overwrite(target, operand)
            }
        })
    }

    /// Whether evaluating `value` may read any part of the variable that `target` belongs to.
    pub fn may_read(&mut self, value: &tree::Expr, target: &tree::Expr) -> bool {
        self.summaries.effects().of_expression(value).into_iter().any(|effect| match effect {
            Effect::Uses(used) => match used.designator() {
                Some(data) if data.root().is_none() => self.is_target(target),
                Some(procedure) if procedure.ty == Type::Procedure => {
                    procedure.parent().is_some_and(|holder| self.may_share(target, holder))
                }
                Some(data) => self.may_share(target, data),
                None => false,
            },
            Effect::Calls(call) => self.may_touch(call, target),
            Effect::Declares(_) | Effect::Aliases(..) | Effect::Does(_) => false,
        })
    }

    /// Whether the callee may reach `target` other than through its arguments.
    fn may_touch(&self, call: &Call, target: &tree::Expr) -> bool {
        !self.summaries.of_call(call).actions_on(self.program, target).is_empty()
    }

    fn is_target(&self, expr: &tree::Expr) -> bool {
        expr.root().is_none() || expr.path().any(|id| self.program.symbols[id].has(Attrs::TARGET | Attrs::POINTER))
    }

    fn family(&mut self, id: SymbolId) -> Option<Origin> {
        let origin = match self.names.get(id) {
            Some(binding) => Some(binding.data().origin)
                .filter(|&origin| origin != Origin::Unknown || self.program.symbols[id].shape.rank() > 0)?,
            None => self.aliasing.variable(self.origins, id),
        };
        Some(self.origins.family(origin))
    }

    fn may_share(&mut self, a: &tree::Expr, b: &tree::Expr) -> bool {
        let has_pointer = |expr: &tree::Expr| {
            expr.root().is_none()
                || expr.path().any(|id| self.program.symbols[id].has(Attrs::POINTER | Attrs::ASSOCIATE))
        };
        let is_alias = |expr: &tree::Expr| {
            has_pointer(expr)
                || expr.root().is_some_and(|root| self.program.symbols[root].has(Attrs::DUMMY | Attrs::COMMON))
        };
        let (Some(first), Some(second)) = (a.root(), b.root()) else { return self.is_target(b) };
        if first == second && !has_pointer(a) && !has_pointer(b) {
            let [a, b] = [a, b].map(|expr| steps(expr).into_iter().filter_map(tree::Expr::whole));
            return a.zip(b).all(|(a, b)| a == b);
        }
        if self.is_target(a) && self.is_target(b) {
            return is_alias(a) || is_alias(b);
        }
        first == second || self.family(first).zip(self.family(second)).is_some_and(|(a, b)| a.may_overlap(b))
    }

    /// Whether the elements at each position of the two are either one and the same, or wholly apart.
    fn is_aligned(&self, a: &tree::Expr, b: &tree::Expr) -> bool {
        let same = |a: &Option<tree::Expr>, b: &Option<tree::Expr>| match (a, b) {
            (Some(a), Some(b)) => is_same(a, b),
            _ => a.is_none() && b.is_none(),
        };
        let (ours, theirs) = (steps(a), steps(b));
        let is_last_array = |position: usize| {
            !ours[position..]
                .iter()
                .filter_map(|step| step.whole())
                .any(|id| self.program.symbols[id].has(Attrs::POINTER))
        };
        let agree = |(position, (a, b)): (usize, (&&tree::Expr, &&tree::Expr))| match (&a.kind, &b.kind) {
            (ExprKind::Index(_, a), ExprKind::Index(_, b)) => a.iter().zip(b).all(|pair| match pair {
                (Subscript::Value(a), Subscript::Value(b)) => {
                    a.rank + b.rank == 0 && (is_last_array(position) || is_same(a, b))
                }
                (Subscript::Range(a), Subscript::Range(b)) => a.iter().zip(b.iter()).all(|(a, b)| same(a, b)),
                _ => false,
            }),
            _ => a.whole().is_some() && a.whole() == b.whole(),
        };
        ours.len() == theirs.len() && ours.iter().zip(&theirs).enumerate().all(agree)
    }
}
