//! The extents of expressions, as far as they are known at compile time.

use crate::inquiry::trip_count;
use crate::{ANY_RANK, Category, Class, Constant, Expr, ExprKind, Intrinsic, Program, Subscript, Symbol};

/// One entry for each dimension, which is empty if that extent is not constant.
type Extents = Vec<Option<i64>>;

impl Program {
    pub fn static_shape(&self, expr: &Expr) -> Extents {
        if expr.rank == 0 {
            return Vec::new();
        }
        self.array_shape(expr).unwrap_or_else(|| vec![None; expr.rank])
    }

    /// The number of elements.
    pub fn static_size(&self, expr: &Expr) -> Option<i64> {
        self.static_shape(expr).into_iter().try_fold(1_i64, |count, extent| count.checked_mul(extent?))
    }

    fn array_shape(&self, expr: &Expr) -> Option<Extents> {
        if let Some(array) = self.whole_array(expr) {
            return Some(self.declared_shape(array));
        }
        match &expr.kind {
            ExprKind::Constant(Constant::Null) | ExprKind::Conditional(_) => None,
            ExprKind::Constant(value) => Some(value.extents().iter().copied().map(Some).collect()),
            ExprKind::Index(base, subscripts) => self.section_shape(base, subscripts),
            ExprKind::Constructor(items, _) => Some(vec![self.item_count(items)]),
            ExprKind::Intrinsic(intrinsic, args) if intrinsic.category() != Category::Elemental => {
                self.transformed_shape(*intrinsic, args)
            }
            ExprKind::Call(_) => match self.entity(expr) {
                Some(result) if result.shape.rank() > 0 => Some(self.declared_shape(result)),
                _ => self.common_shape(expr.operands()),
            },
            _ => self.common_shape(expr.operands()),
        }
    }

    fn declared_shape(&self, array: &Symbol) -> Extents {
        (0..array.shape.rank()).map(|dimension| self.declared_bounds(array, dimension).1).collect()
    }

    /// The arrays among these conform, so an extent of any is an extent of all.
    fn common_shape(&self, operands: Vec<&Expr>) -> Option<Extents> {
        let shapes = operands.into_iter().filter(|operand| operand.rank > 0).map(|operand| self.static_shape(operand));
        shapes.reduce(|known, other| known.into_iter().zip(other).map(|(a, b)| a.or(b)).collect())
    }

    fn section_shape(&self, base: &Expr, subscripts: &[Subscript]) -> Option<Extents> {
        let mut extents = Vec::new();
        for (dimension, subscript) in subscripts.iter().enumerate() {
            match subscript {
                Subscript::Value(indices) => extents.extend(self.static_shape(indices)),
                Subscript::Range(range) => extents.push(self.range_extent(base, dimension, range)),
            }
        }
        // With only scalar subscripts, as in `a%b(1)`, the array is what owns the component.
        if extents.is_empty() { base.parent().map(|owner| self.static_shape(owner)) } else { Some(extents) }
    }

    fn range_extent(&self, array: &Expr, dimension: usize, [first, last, step]: &[Option<Expr>; 3]) -> Option<i64> {
        let (lower, extent) =
            self.whole_array(array).map_or((None, None), |array| self.declared_bounds(array, dimension));
        let upper = lower.zip(extent).map(|(lower, extent)| lower + (extent - 1));
        let given = |part: &Option<Expr>, default: Option<i64>| part.as_ref().map_or(default, Expr::as_integer);
        trip_count(given(first, lower)?, given(last, upper)?, given(step, Some(1))?)
    }

    fn item_count(&self, items: &[Expr]) -> Option<i64> {
        items.iter().try_fold(0_i64, |total, item| {
            let count = match &item.kind {
                ExprKind::ImpliedDo(inner, control) => {
                    let [lower, upper, step] = control.bounds().map(Expr::as_integer);
                    trip_count(lower?, upper?, step?)?.checked_mul(self.item_count(inner)?)?
                }
                _ => self.static_size(item)?,
            };
            total.checked_add(count)
        })
    }

    /// Of the result of an intrinsic function that is not elemental.
    fn transformed_shape(&self, intrinsic: Intrinsic, args: &[Option<Expr>]) -> Option<Extents> {
        use Intrinsic::*;
        let named = |dummy: &str| args[intrinsic.position(dummy)?].as_ref();
        let dim = || usize::try_from(named("dim")?.as_integer()?).ok()?.checked_sub(1);
        let first = args.first()?.as_ref()?;
        Some(match intrinsic {
            Shape | Lbound | Ubound => vec![(first.rank != ANY_RANK).then_some(first.rank as i64)],
            Maxloc | Minloc | Findloc if named("dim").is_none() => vec![Some(first.rank as i64)],
            All | Any | Count | Iall | Iany | Iparity | Maxval | Minval | Norm2 | Parity | Product | Sum | Maxloc
            | Minloc | Findloc | Reduce => {
                let mut extents = self.static_shape(first);
                extents.remove(dim().filter(|&dim| dim < first.rank)?);
                extents
            }
            Spread => {
                let mut extents = self.static_shape(first);
                let copies = named("ncopies")?.as_integer().map(|copies| copies.max(0));
                extents.insert(dim().filter(|&dim| dim <= first.rank)?, copies);
                extents
            }
            Cshift | Eoshift => self.static_shape(first),
            Transpose => self.static_shape(first).into_iter().rev().collect(),
            Matmul => {
                let (left, right) = (self.static_shape(first), self.static_shape(named("matrix_b")?));
                [left.split_last()?.1, right.split_first()?.1].concat()
            }
            Pack => self.static_shape(named("vector")?),
            Unpack => self.static_shape(named("mask")?),
            Reshape => self.known_value(named("shape")?)?.elements().iter().map(Constant::as_integer).collect(),
            Transfer => match named("size") {
                Some(size) => vec![Some(size.as_integer()?.max(0))],
                None => vec![self.transferred_count(first, named("mold")?)],
            },
            _ => return None,
        })
    }

    /// How many elements like those of `mold` it takes to hold `source`.
    fn transferred_count(&self, source: &Expr, mold: &Expr) -> Option<i64> {
        let bytes = self.static_size(source)?.checked_mul(self.static_element_size(source)?)?;
        let size = self.static_element_size(mold)?;
        bytes.checked_add(size - 1)?.checked_div(size)
    }

    /// The value of a literal or of a named constant.
    pub fn known_value<'a>(&'a self, expr: &'a Expr) -> Option<&'a Constant> {
        match expr.as_symbol().map(|id| &self.symbols[id].class) {
            Some(Class::Constant(value)) => Some(value),
            _ => expr.as_constant(),
        }
    }
}
