//! Array and structure constructors.

use crate::Evaluator;
use crate::arrays::{evened, resized, tabulate};
use crate::failure::{NotConstant, Outcome, Reason};
use fortile_source::Span;
use fortile_tree::{Attrs, Constant, Expr, ExprKind, Symbol, Type};

impl Evaluator<'_> {
    pub(crate) fn array_constructor(
        &mut self,
        items: &[Expr],
        length: Option<&Expr>,
        span: Span,
    ) -> Result<Constant, NotConstant> {
        let mut elements = Vec::new();
        self.gather(items, &mut elements)?;
        let vector = Constant::vector(elements);
        let outcome = match length {
            Some(length) => resized(&vector, self.integer(length)?.max(0) as usize),
            None => evened(vector),
        };
        outcome.map_err(|reason| reason.at(span))
    }

    fn gather(&mut self, items: &[Expr], elements: &mut Vec<Constant>) -> Result<(), NotConstant> {
        for item in items {
            if let ExprKind::ImpliedDo(inner, control) = &item.kind {
                for value in self.loop_values(control)? {
                    self.bindings.push(control.variable, value);
                    let outcome = self.gather(inner, elements);
                    self.bindings.pop();
                    outcome?;
                }
            } else {
                let value = self.value(item)?;
                if elements.len() + value.elements().len() > self.limit {
                    return Err(Reason::TooLarge.at(item.span));
                }
                elements.extend_from_slice(value.elements());
            }
        }
        Ok(())
    }

    pub(crate) fn structure_constructor(&mut self, values: &[Expr], ty: Type) -> Result<Constant, NotConstant> {
        let mut components = Vec::new();
        for (given, &id) in values.iter().zip(self.program.components(ty)) {
            let component = &self.program.symbols[id];
            if component.has(Attrs::LENGTH_PARAMETER) {
                return Err(Reason::NeedsRunTime.at(given.span));
            }
            components.push(if component.has(Attrs::POINTER) && self.takes_targets {
                self.initial_target(component, given)?
            } else {
                stored_in(component, self.value(given)?, self.limit).map_err(|reason| reason.at(given.span))?
            });
        }
        Ok(Constant::Record(components.into()))
    }
}

/// What `component` holds once it is given `value`.
fn stored_in(component: &Symbol, value: Constant, limit: usize) -> Outcome<Constant> {
    if value == Constant::Null {
        return Ok(value);
    }
    let bounds = component.static_bounds().filter(|_| !component.has(Attrs::INDIRECT));
    let extents: Vec<i64> = bounds.ok_or(Reason::NeedsRunTime)?.iter().map(|&(_, extent)| extent).collect();
    let value = match component.static_length() {
        Some(length) => resized(&value, length as usize)?,
        None => value,
    };
    match value.extents() {
        [] => tabulate(&extents, limit, |_| Ok(value.clone())),
        own if own == extents => Ok(value),
        _ => Err(Reason::ShapesDiffer),
    }
}
