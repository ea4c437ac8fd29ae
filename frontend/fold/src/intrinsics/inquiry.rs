//! Inquiry functions, which need the properties of their argument and seldom its value.

use super::{dimension, kinds};
use crate::Evaluator;
use crate::failure::{NotConstant, Reason};
use fortile_source::Span;
use fortile_tree::constant::Text;
use fortile_tree::inquiry::trip_count;
use fortile_tree::{ANY_RANK, Attrs, Constant, Expr, ExprKind, Intrinsic, Shape, Subscript, Type};

impl Evaluator<'_> {
    /// An integer result has yet to be fitted to its kind.
    pub(super) fn inquiry(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Option<Expr>],
        span: Span,
    ) -> Result<Constant, NotConstant> {
        let Some(Some(subject)) = args.first() else { return Err(Reason::NeedsRunTime.at(span)) };
        if let Some(answer) = kinds::of_type(intrinsic, subject.ty) {
            return Ok(answer);
        }
        if subject.rank == ANY_RANK && !matches!(intrinsic, Intrinsic::Len | Intrinsic::NewLine) {
            return Err(Reason::NeedsRunTime.at(subject.span));
        }
        let dim = intrinsic.position("dim").and_then(|position| args[position].as_ref());
        Ok(match intrinsic {
            Intrinsic::NewLine => Constant::Text(Text::from_codes(['\n'.into()], subject.ty.kind())),
            Intrinsic::IsContiguous if self.is_explicit_array(subject) => Constant::Logical(true),
            Intrinsic::SameTypeAs | Intrinsic::ExtendsTypeOf
                if let (Type::Derived(own), Some(Type::Derived(mold))) =
                    (subject.ty, args[1].as_ref().map(|mold| mold.ty)) =>
            {
                let is_ancestor =
                    intrinsic == Intrinsic::ExtendsTypeOf && self.program.lineage(own).any(|id| id == mold);
                Constant::Logical(own == mold || is_ancestor)
            }
            Intrinsic::Len => Constant::Integer(self.length(subject)?.into()),
            Intrinsic::StorageSize => Constant::Integer(8 * i128::from(self.element_size(subject)?)),
            Intrinsic::Sizeof => {
                Constant::Integer(self.size(subject)?.saturating_mul(self.element_size(subject)?.into()))
            }
            Intrinsic::Size if dim.is_none() => Constant::Integer(self.size(subject)?),
            Intrinsic::Size | Intrinsic::Shape | Intrinsic::Lbound | Intrinsic::Ubound => {
                let extents = self.extents(subject);
                match dim {
                    Some(dim) => {
                        let chosen = dimension(intrinsic, self.integer(dim)?.into(), subject.rank);
                        let chosen = chosen.map_err(|reason| reason.at(dim.span))?;
                        self.bound(intrinsic, subject, chosen, extents[chosen])?
                    }
                    None => {
                        let bound = |(dim, extent)| self.bound(intrinsic, subject, dim, extent);
                        Constant::vector(extents.into_iter().enumerate().map(bound).collect::<Result<_, _>>()?)
                    }
                }
            }
            _ => return Err(Reason::NeedsRunTime.at(span)),
        })
    }

    fn is_explicit_array(&self, subject: &Expr) -> bool {
        let array = subject.as_symbol().map(|id| &self.program.symbols[id]);
        array.is_some_and(|array| matches!(array.shape, Shape::Explicit(_)) && !array.has(Attrs::ASSOCIATE))
    }

    /// The extents of `subject`, or why each is unknown.
    fn extents(&mut self, subject: &Expr) -> Vec<Result<i64, NotConstant>> {
        let mut known = self.program.static_shape(subject);
        if known.contains(&None)
            && let Some(section) = self.with_constant_ranges(subject)
        {
            known = self.program.static_shape(&section);
        }
        if !known.contains(&None) {
            return known.into_iter().flatten().map(Ok).collect();
        }
        let value = self.value(subject);
        let of_value = |dim: usize| {
            let extent = value.as_ref().map_err(|failure| *failure)?.extents().get(dim);
            extent.copied().ok_or(Reason::NeedsRunTime.at(subject.span))
        };
        known.into_iter().enumerate().map(|(dim, extent)| extent.map_or_else(|| of_value(dim), Ok)).collect()
    }

    /// A section such as `a(1:i)`, with the values of the implied-do variables in its ranges.
    fn with_constant_ranges(&mut self, section: &Expr) -> Option<Expr> {
        let ExprKind::Index(array, subscripts) = &section.kind else { return None };
        let mut subscripts = subscripts.clone();
        for subscript in &mut subscripts {
            let Subscript::Range(range) = subscript else { continue };
            for part in range.iter_mut().flatten() {
                if let Ok(value) = self.value(part) {
                    part.kind = ExprKind::Constant(value);
                }
            }
        }
        Some(Expr { kind: ExprKind::Index(array.clone(), subscripts), ..*section })
    }

    fn size(&mut self, subject: &Expr) -> Result<i128, NotConstant> {
        self.extents(subject).into_iter().try_fold(1, |size: i128, extent| Ok(size.saturating_mul(extent?.into())))
    }

    /// The lower bound, the upper bound or the extent of one dimension.
    fn bound(
        &self,
        intrinsic: Intrinsic,
        subject: &Expr,
        dim: usize,
        extent: Result<i64, NotConstant>,
    ) -> Result<Constant, NotConstant> {
        let array = self.program.whole_array(subject);
        let lower = array.map_or(Some(1), |array| self.program.declared_bounds(array, dim).0);
        let lower = lower.ok_or(Reason::NeedsRunTime.at(subject.span));
        let is_assumed_size = array.is_some_and(|array| array.shape.is_assumed_size()) && dim + 1 == subject.rank;
        // The bounds of an empty dimension are 1 and 0, whatever was declared.
        let answer = match intrinsic {
            Intrinsic::Lbound if lower == Ok(1) || is_assumed_size => lower?,
            Intrinsic::Lbound if extent? == 0 => 1,
            Intrinsic::Lbound => lower?,
            Intrinsic::Ubound if extent? > 0 => lower? + (extent? - 1),
            _ => extent?,
        };
        Ok(Constant::Integer(answer.into()))
    }

    fn length(&mut self, subject: &Expr) -> Result<i64, NotConstant> {
        if let Some(length) = self.program.static_length(subject) {
            return Ok(length);
        }
        let length = match &subject.kind {
            ExprKind::Substring(whole, first, last) => {
                let last = match last {
                    Some(last) => self.integer(last)?,
                    None => self.length(whole)?,
                };
                trip_count(self.integer_or(first.as_deref(), 1)?, last, 1)
            }
            _ => self.value(subject)?.length().map(|length| length as i64),
        };
        length.ok_or(Reason::NeedsRunTime.at(subject.span))
    }

    /// In bytes.
    pub(super) fn element_size(&mut self, subject: &Expr) -> Result<i64, NotConstant> {
        let length = match subject.ty {
            Type::Character(_) => self.length(subject)?,
            Type::Class(_) => return Err(Reason::NeedsRunTime.at(subject.span)),
            Type::Typeless if subject.as_constant().is_none() => return Err(Reason::NeedsRunTime.at(subject.span)),
            _ => 1,
        };
        Ok(length.saturating_mul(self.program.type_size(subject.ty) as i64))
    }
}
