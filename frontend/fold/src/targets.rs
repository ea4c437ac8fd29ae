//! The targets with which pointers are initialised.

use crate::Evaluator;
use crate::failure::{NotConstant, Reason};
use fortile_tree::constant::Target;
use fortile_tree::inquiry::trip_count;
use fortile_tree::{Attrs, Class, Constant, Expr, ExprKind, Subscript, Symbol, Type};
use std::rc::Rc;

/// The offset of the first element, the size of one, and the dimensions, as in `Target`.
type Place = (i64, i64, Vec<[i64; 3]>);

fn has_fixed_address(root: &Symbol) -> bool {
    match root.class {
        Class::Variable => {
            !root.has(Attrs::INDIRECT | Attrs::DUMMY | Attrs::RESULT | Attrs::THREADPRIVATE | Attrs::ASSOCIATE)
        }
        Class::Procedure(_) => !root.has(Attrs::POINTER | Attrs::DUMMY | Attrs::INTERNAL | Attrs::ABSTRACT),
        _ => false,
    }
}

impl Evaluator<'_> {
    /// `null()`, a procedure, or a designator with constant subscripts that suits `pointer`.
    pub fn initial_target(&mut self, pointer: &Symbol, designator: &Expr) -> Result<Constant, NotConstant> {
        if designator.is_null() {
            return Ok(Constant::Null);
        }
        let wrong = |why: &'static str| Reason::NoInitialTarget(why).at(designator.span);
        let root = designator.root().filter(|&id| has_fixed_address(&self.program.symbols[id]));
        let root = root.ok_or(wrong("is neither a saved variable nor an external or module procedure"))?;
        if !self.program.is_compatible(pointer.data_type(), designator.ty) || designator.rank != pointer.shape.rank() {
            return Err(wrong("has another type or rank than the pointer"));
        }
        let (offset, size, mut dimensions) = match designator.ty {
            Type::Procedure => (0, 0, Vec::new()),
            _ if !self.program.symbols[root].has(Attrs::TARGET) => return Err(wrong("lacks the target attribute")),
            _ => {
                self.place(designator).ok_or(wrong("needs constant subscripts, and no pointer or allocatable part"))?
            }
        };
        if pointer.static_length().is_some_and(|length| length * i64::from(designator.ty.kind()) != size) {
            return Err(wrong("has another length than the pointer"));
        }
        if self.program.whole_array(designator).is_none() {
            dimensions.iter_mut().for_each(|[lower, ..]| *lower = 1);
        }
        Ok(Constant::Target(Rc::new(Target { designator: designator.clone(), root, offset, size, dimensions })))
    }

    fn place(&mut self, designator: &Expr) -> Option<Place> {
        let (offset, size, outer) =
            designator.parent().map_or(Some((0, 0, Vec::new())), |parent| self.place(parent))?;
        match &designator.kind {
            ExprKind::Symbol(id) | ExprKind::Component(_, id) => {
                let own = Some(&self.program.symbols[*id]).filter(|own| !own.has(Attrs::INDIRECT))?;
                let start = if designator.parent().is_some() { offset + own.offset as i64 } else { 0 };
                let size = self.program.element_size(own)? as i64;
                let dimensions = own.static_bounds()?.into_iter().scan(size, |stride, (lower, extent)| {
                    Some([lower, extent, std::mem::replace(stride, stride.saturating_mul(extent))])
                });
                Some((start, size, dimensions.chain(outer).collect()))
            }
            ExprKind::Index(_, subscripts) => self.selected((offset, size, outer), subscripts),
            ExprKind::Substring(_, first, last) => {
                let width = i64::from(designator.ty.kind());
                let (first, last) =
                    (self.integer_or(first.as_deref(), 1).ok()?, self.integer_or(last.as_deref(), size / width).ok()?);
                let [skipped, size] =
                    [first.checked_sub(1)?, trip_count(first, last, 1)?].map(|count| count.checked_mul(width));
                Some((offset.checked_add(skipped?)?, size?, outer))
            }
            ExprKind::ComplexPart(_, is_imaginary) => {
                Some((offset + size / 2 * i64::from(*is_imaginary), size / 2, outer))
            }
            _ => None,
        }
    }

    /// The array's own dimensions come before those of the arrays that it is a component of.
    fn selected(&mut self, (mut offset, size, dimensions): Place, subscripts: &[Subscript]) -> Option<Place> {
        let mut kept = Vec::new();
        for (subscript, &[lower, extent, stride]) in subscripts.iter().zip(&dimensions) {
            let first = match subscript {
                Subscript::Value(index) => {
                    self.integer(index).ok().filter(|index| (lower..lower + extent).contains(index))?
                }
                Subscript::Range(range) => {
                    let mut part =
                        |position: usize, default: i64| self.integer_or(range[position].as_ref(), default).ok();
                    let (first, last, step) = (part(0, lower)?, part(1, lower + extent - 1)?, part(2, 1)?);
                    kept.push([1, trip_count(first, last, step)?, stride.checked_mul(step)?]);
                    first
                }
            };
            offset = offset.checked_add(first.checked_sub(lower)?.checked_mul(stride)?)?;
        }
        kept.extend(&dimensions[subscripts.len()..]);
        Some((offset, size, kept))
    }
}
