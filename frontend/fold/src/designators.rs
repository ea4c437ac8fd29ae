//! Components, elements, sections and substrings.

use crate::arrays::{element_count, map, subscripts_of, tabulate};
use crate::failure::{NotConstant, Outcome, Reason};
use crate::{Evaluator, scalars};
use fortile_source::Span;
use fortile_tree::{Class, Constant, Expr, ExprKind, Subscript, Symbol, SymbolId};

/// The elements that a list of subscripts picks from an array.
struct Selection {
    /// For each subscript, how far each of its values lies from the start of the array.
    distances: Vec<Vec<usize>>,
    /// How many values each subscript has.
    counts: Vec<i64>,
    /// The counts of the subscripts that are not scalars.
    extents: Vec<i64>,
}

impl Selection {
    fn pick_from(&self, array: &Constant, limit: usize) -> Outcome<Constant> {
        tabulate(&self.extents, limit, |offset| {
            let positions = subscripts_of(offset, &self.counts);
            let source: usize = positions.zip(&self.distances).map(|(position, distances)| distances[position]).sum();
            array.elements().get(source).cloned().ok_or(Reason::NeedsRunTime)
        })
    }
}

impl Evaluator<'_> {
    pub(crate) fn component(&mut self, owner: &Expr, id: SymbolId) -> Result<Constant, NotConstant> {
        if owner.rank > 0 && self.program.symbols[id].shape.rank() > 0 {
            return Err(Reason::NeedsRunTime.at(owner.span));
        }
        self.each_component(owner, id, |value| Ok(value.clone()))
    }

    /// Applies `select` to the component `id` of a structure, or of each in an array of them.
    fn each_component(
        &mut self,
        owner: &Expr,
        id: SymbolId,
        select: impl Fn(&Constant) -> Outcome<Constant>,
    ) -> Result<Constant, NotConstant> {
        let position = self.program.components(owner.ty).iter().position(|&component| component == id);
        let of_record = |record: &Constant| match (record, position) {
            (Constant::Record(values), Some(position))
                if !matches!(values[position], Constant::Null | Constant::Target(_)) =>
            {
                select(&values[position])
            }
            _ => Err(Reason::NeedsRunTime),
        };
        map(&self.value(owner)?, self.limit, of_record).map_err(|reason| reason.at(owner.span))
    }

    pub(crate) fn section(
        &mut self,
        array: &Expr,
        subscripts: &[Subscript],
        span: Span,
    ) -> Result<Constant, NotConstant> {
        let bounds = self.program.whole_array(array).and_then(Symbol::static_bounds);
        let bounds = bounds.ok_or(Reason::NeedsRunTime.at(array.span))?;
        let limit = self.limit;
        if let ExprKind::Component(owner, id) = &array.kind
            && owner.rank > 0
        {
            let selection = self.selection(subscripts, &bounds, span)?;
            return self.each_component(owner, *id, |component| selection.pick_from(component, limit));
        }
        let whole = self.value(array)?;
        self.selection(subscripts, &bounds, span)?.pick_from(&whole, limit).map_err(|reason| reason.at(span))
    }

    fn selection(
        &mut self,
        subscripts: &[Subscript],
        bounds: &[(i64, i64)],
        span: Span,
    ) -> Result<Selection, NotConstant> {
        let (mut indices, mut extents) = (Vec::new(), Vec::new());
        for (subscript, &bound) in subscripts.iter().zip(bounds) {
            let values = self.subscript_values(subscript, bound, span)?;
            if !matches!(subscript, Subscript::Value(value) if value.rank == 0) {
                extents.push(values.len() as i64);
            }
            indices.push(values);
        }
        let counts: Vec<i64> = indices.iter().map(|values| values.len() as i64).collect();
        let mut distances = Vec::new();
        // The subscripts of an empty section need not lie within the bounds.
        if element_count(&counts, self.limit).map_err(|reason| reason.at(span))? > 0 {
            let mut stride: usize = 1;
            for (values, &bound) in indices.iter().zip(bounds) {
                let distance = |&index: &i64| Ok(position_in(index, bound)?.saturating_mul(stride));
                distances.push(values.iter().map(distance).collect::<Outcome<_>>().map_err(|reason| reason.at(span))?);
                stride = stride.saturating_mul(bound.1 as usize);
            }
        }
        Ok(Selection { distances, counts, extents })
    }

    fn subscript_values(
        &mut self,
        subscript: &Subscript,
        bound: (i64, i64),
        span: Span,
    ) -> Result<Vec<i64>, NotConstant> {
        match subscript {
            Subscript::Range(range) => Ok(self.range_values(range, bound, span)?.collect()),
            Subscript::Value(indices) => {
                let values: Outcome<_> = self.value(indices)?.elements().iter().map(scalars::index).collect();
                values.map_err(|reason| reason.at(indices.span))
            }
        }
    }

    pub(crate) fn substring(
        &mut self,
        whole: &Expr,
        first: Option<&Expr>,
        last: Option<&Expr>,
        span: Span,
    ) -> Result<Constant, NotConstant> {
        let strings = self.value(whole)?;
        let length = strings.length().unwrap_or(0) as i64;
        let (first, last) = (self.integer_or(first, 1)?, self.integer_or(last, length)?);
        let cut = |string: &Constant| {
            let range =
                if last < first { 0..0 } else { position_in(first, (1, length))?..position_in(last, (1, length))? + 1 };
            Ok(Constant::Text(scalars::text(string)?.slice(range)))
        };
        map(&strings, self.limit, cut).map_err(|reason| reason.at(span))
    }

    /// The offset in bytes of a designator within its variable, if its subscripts are constant and in bounds.
    pub fn static_offset(&mut self, object: &Expr) -> Option<i64> {
        let program = self.program;
        let own = match &object.kind {
            ExprKind::Symbol(id) => return matches!(program.symbols[*id].class, Class::Variable).then_some(0),
            ExprKind::Component(owner, id) if owner.rank == 0 => program.symbols[*id].offset as i64,
            ExprKind::Substring(whole, first, _) if whole.rank == 0 => {
                self.integer_or(first.as_deref(), 1).ok()?.checked_sub(1)?.checked_mul(whole.ty.kind().into())?
            }
            ExprKind::Index(array, subscripts) => self.element_offset(&program.symbols[array.whole()?], subscripts)?,
            _ => return None,
        };
        own.checked_add(self.static_offset(object.parent()?)?)
    }

    fn element_offset(&mut self, array: &Symbol, subscripts: &[Subscript]) -> Option<i64> {
        let (mut offset, mut stride) = (0_i64, self.program.element_size(array)? as i64);
        for (subscript, bound) in subscripts.iter().zip(array.static_bounds()?) {
            let Subscript::Value(index) = subscript else { return None };
            let position = position_in(self.integer(index).ok()?, bound).ok()?;
            offset = offset.checked_add(stride.checked_mul(position as i64)?)?;
            stride = stride.saturating_mul(bound.1);
        }
        Some(offset)
    }
}

/// How far `index` lies from the lower bound.
fn position_in(index: i64, (lower, extent): (i64, i64)) -> Outcome<usize> {
    match index.checked_sub(lower) {
        Some(position) if (0..extent).contains(&position) => Ok(position as usize),
        _ => Err(Reason::OutOfBounds { index, lower, upper: lower.saturating_add(extent - 1) }),
    }
}
