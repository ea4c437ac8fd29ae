//! The array descriptors of gfortran, from version 8 on.

use crate::emit::{Builder, Reference};
use fortile_hir::{Expr, Op};
use fortile_tree::{ANY_RANK, Type};

/// Whether each stride is a whole number of elements, which is how gfortran counts them.
pub fn can_describe(data: &Reference) -> Expr {
    let is_whole = |stride: Expr| stride.binary(Op::Rem, data.size.clone().max(1.into())).test(Op::Eq, 0);
    data.strides().into_iter().map(is_whole).fold(true.into(), Expr::and)
}

pub fn descriptor(code: &mut Builder, data: &Reference) -> Expr {
    let category: i64 = match data.ty {
        Type::Integer(_) => 1,
        Type::Logical(_) => 2,
        Type::Real(_) => 3,
        Type::Complex(_) => 4,
        Type::Character(_) => 6,
        Type::Derived(_) | Type::Class(_) | Type::Procedure | Type::Typeless => 5,
    };
    let rank = data.assumed_rank.clone().unwrap_or((data.rank() as i64).into());
    let (mut offset, mut dimensions) = (Expr::from(0), Vec::new());
    for (extent, stride) in data.extents().into_iter().zip(data.strides()).take(ANY_RANK - 1) {
        let stride = code.freeze(stride.binary(Op::Div, data.size.clone().max(1.into())));
        offset = offset - stride.clone();
        dimensions.extend([stride, 1.into(), extent]);
    }
    let header = [data.address(), offset, data.size.clone(), rank * (1 << 32) + (category << 40), data.size.clone()];
    code.table("descriptor", header.into_iter().chain(dimensions).collect())
}
