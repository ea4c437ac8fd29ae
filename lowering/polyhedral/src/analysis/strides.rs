//! How accesses move through memory.

use fortile_hir::effects::{Effects, is_speculable};
use fortile_hir::{Block, Expr, Memory, Op, Place, Stmt, VarId, edit};

/// Beyond this many arrays, one that is not contiguous is too likely to spoil the version.
const MOST_STRIDES: usize = 32;

pub fn is_dense(memory: &Memory) -> bool {
    memory.subscripts.first().is_some_and(|first| first.stride.as_int() == Some(memory.ty.bytes.into()))
}

/// How much the expression grows when the variable grows by one, if that is a constant.
fn slope(expr: &Expr, var: VarId) -> Option<i64> {
    match expr {
        _ if !expr.mentions(var) => Some(0),
        Expr::Load(Place::Var(..)) => Some(1),
        Expr::Op(Op::Add, _, operands) => slope(&operands[0], var)?.checked_add(slope(&operands[1], var)?),
        Expr::Op(Op::Sub, _, operands) => slope(&operands[0], var)?.checked_sub(slope(&operands[1], var)?),
        Expr::Op(Op::Mul, _, operands) => match (operands[0].as_int(), operands[1].as_int()) {
            (Some(factor), _) => slope(&operands[1], var)?.checked_mul(factor),
            (_, Some(factor)) => slope(&operands[0], var)?.checked_mul(factor),
            _ => None,
        },
        _ => None,
    }
}

/// Whether successive values of the index reach adjacent elements.
pub fn is_contiguous(memory: &Memory, index: VarId) -> bool {
    let place = Place::from(memory.clone());
    is_dense(memory)
        && slope(&memory.subscripts[0].index, index) == Some(1)
        && place.operands().into_iter().filter(|operand| operand.mentions(index)).count() == 1
}

/// A copy of a nest that takes the first strides that are known only at run time to be those of contiguous arrays.
pub struct UnitStrides {
    pub block: Block,
    /// When the copy is right; there are none if it is the same as the original.
    pub conditions: Vec<Expr>,
}

impl UnitStrides {
    /// Of the arrays whose first subscript moves.
    pub fn assume(block: &[Stmt]) -> UnitStrides {
        UnitStrides::assume_where(block, |effects, index| !effects.spares(index))
    }

    pub fn assume_of_all(block: &[Stmt]) -> UnitStrides {
        UnitStrides::assume_where(block, |_, _| true)
    }

    fn assume_where(block: &[Stmt], gains: impl Fn(&Effects, &Expr) -> bool) -> UnitStrides {
        let (effects, mut block, mut conditions) = (Effects::of(block), block.to_vec(), Vec::new());
        edit::change_places(&mut block, &mut |place| {
            let Place::Memory(memory) = place else { return };
            let bytes = i64::from(memory.ty.bytes);
            let Some(first) = memory.subscripts.first_mut() else { return };
            if first.stride.as_int().is_some() || !effects.spares(&first.stride) || !is_speculable(&first.stride) {
                return;
            }
            let condition = first.stride.clone().test(Op::Eq, bytes);
            if !conditions.contains(&condition) {
                if conditions.len() == MOST_STRIDES || !gains(&effects, &first.index) {
                    return;
                }
                conditions.push(condition);
            }
            first.stride = bytes.into();
        });
        UnitStrides { block, conditions }
    }
}
