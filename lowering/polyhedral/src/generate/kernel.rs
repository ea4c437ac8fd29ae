//! Takes the statement of a product apart into results, operands and the arithmetic that joins them.

use super::complex;
use super::shape::{COLUMN, ROW};
use super::vector::{has_vector_form, passes_nans, quiet_nan};
use crate::Machine;
use crate::generate::jam::assigned;
use fortile_hir::effects::{may_raise, mentions_any};
use fortile_hir::{Block, Expr, Function, Kind, Memory, Op, Place, Stmt, StmtKind, Ty, VarId};
use std::collections::BTreeSet;

/// The most columns in a register tile: more would leave too many of them idle at the edges.
const MOST_COLUMNS: usize = 8;

pub struct Kernel {
    /// Assignments among variables alone.
    pub arithmetic: Block,
    /// The elements that are updated, each with the variable that stands for it.
    pub results: Vec<(VarId, Memory)>,
    /// Along rows and along columns, the values that are packed, each with its variable.
    pub operands: [Vec<(VarId, Expr)>; 2],
    pub lanes: u8,
    /// The register tile is this many vectors tall.
    pub vectors: usize,
    pub columns: usize,
}

impl Kernel {
    /// `indices` are those of the row, the column and the sum. A `height` of zero leaves the vectors of a tile open.
    pub fn recognise(
        function: &mut Function,
        body: &[Stmt],
        indices: [VarId; 3],
        machine: Machine,
        height: usize,
    ) -> Option<Kernel> {
        let mut locals = assigned(body);
        let mut arithmetic = complex::split(function, body, &mut locals);
        let mut results: Vec<(VarId, Memory)> = Vec::new();
        for target in arithmetic.iter().flat_map(Stmt::targets) {
            if let Some(memory) = target.as_memory().filter(|&memory| results.iter().all(|known| known.1 != *memory)) {
                if target.load().mentions(indices[2]) || mentions_any(&target.load(), &locals) {
                    return None;
                }
                results.push((function.temporary("result", memory.ty).as_var()?, memory.clone()));
            }
        }
        fortile_hir::edit::change_places(&mut arithmetic, &mut |place| {
            if let Some((var, memory)) = results.iter().find(|result| place.as_memory() == Some(&result.1)) {
                *place = Place::Var(*var, memory.ty);
            }
        });
        locals.extend(results.iter().map(|result| result.0));
        let mut finder = OperandFinder { function, indices, locals: &locals, operands: Default::default() };
        for statement in &mut arithmetic {
            let StmtKind::Assign(_, value) = &mut statement.kind else { return None };
            finder.replace(value)?;
        }
        let operands = finder.operands;
        let types =
            operands.iter().flatten().map(|operand| operand.1.ty()).chain(results.iter().map(|result| result.1.ty));
        let lanes =
            u8::try_from(machine.vector_bytes / u32::from(types.map(|ty| ty.bytes).max().filter(|&bytes| bytes <= 8)?))
                .ok()
                .filter(|&lanes| lanes > 1)?;
        // Each result, each row operand and one column's operands stay in registers, beside a product if it is not fused.
        let spare =
            (machine.vector_registers as usize).checked_sub(operands[COLUMN].len() + usize::from(!machine.has_fma))?;
        let columns_beside = |vectors: usize| {
            (spare.saturating_sub(vectors * operands[ROW].len()) / (vectors * results.len().max(1))).min(MOST_COLUMNS)
        };
        let (vectors, columns) = if height == 0 { [1, 3, 2] } else { [height; 3] }
            .map(|vectors| (vectors, columns_beside(vectors)))
            .into_iter()
            .max_by_key(|(vectors, columns)| vectors * columns)?;
        let is_sound = columns > 0 && !results.is_empty() && results.iter().all(|result| has_vector_form(result.1.ty));
        is_sound.then_some(Kernel { arithmetic, results, operands, lanes, vectors, columns })
    }

    /// What stands for the elements past the edges. It raises no floating-point flag that the others do not.
    pub fn padding(&self, ty: Ty) -> Expr {
        let signals_nans = |part: &Expr| may_raise(part) && !passes_nans(part);
        let mut values = self.arithmetic.iter().flat_map(Stmt::expressions);
        if ty.kind == Kind::Real && !values.any(|value| value.any(signals_nans)) {
            quiet_nan(ty)
        } else {
            Expr::number(1, ty)
        }
    }

    pub fn rows(&self) -> usize {
        self.vectors * usize::from(self.lanes)
    }
}

struct OperandFinder<'a> {
    function: &'a mut Function,
    indices: [VarId; 3],
    locals: &'a BTreeSet<VarId>,
    operands: [Vec<(VarId, Expr)>; 2],
}

impl OperandFinder<'_> {
    /// Replaces each largest part that can be packed. What is left is computed for padding too, so it must not trap.
    fn replace(&mut self, expr: &mut Expr) -> Option<()> {
        let (ty, [row, column, sum]) = (expr.ty(), self.indices.map(|index| expr.mentions(index)));
        if !has_vector_form(ty) {
            return None;
        }
        let needs_whole_tile = mentions_any(expr, self.locals) || (row && column);
        if !needs_whole_tile {
            if !(row || column || sum) {
                return Some(());
            }
            if ty.kind != Kind::Bool {
                let operands = &mut self.operands[if row { ROW } else { COLUMN }];
                if operands.iter().all(|known| known.1 != *expr) {
                    operands.push((self.function.temporary("operand", ty).as_var()?, expr.clone()));
                }
                *expr = Place::Var(operands.iter().find(|known| known.1 == *expr)?.0, ty).load();
                return Some(());
            }
        }
        use Op::{
            Add, And, Convert, Eq, Ge, Gt, Le, Lt, Math, Max, Min, Mul, Ne, Neg, Or, Parenthesised, Power, Regroup,
            Select, Sub, Xor,
        };
        match expr {
            Expr::Load(Place::Var(..)) => Some(()),
            Expr::Op(Power | Parenthesised, _, operands) => self.replace(&mut operands[0]),
            Expr::Op(Add | Sub | Mul | Neg | Min | Max | And | Or | Xor | Convert | Select | Regroup, _, operands)
            | Expr::Op(Eq | Ne | Lt | Le | Gt | Ge | Math(fortile_hir::Math::Fabs), _, operands) => {
                operands.iter_mut().try_for_each(|operand| self.replace(operand))
            }
            _ => None,
        }
    }
}
