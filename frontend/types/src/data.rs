//! `data` statements, turned into bytes at offsets.

use crate::analyser::Analyser;
use crate::fold::{Bindings, Evaluator};
use crate::*;
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::ast::{self, DataValue};

/// Adjacent elements that take values in turn.
struct Run {
    symbol: SymbolId,
    ty: Type,
    offset: u64,
    size: u64,
    count: u64,
}

impl Analyser<'_> {
    pub fn data_set(&mut self, objects: &[ast::Expr], values: &[DataValue]) -> Fallible {
        let mut runs = Vec::new();
        for written in objects {
            let object = self.constructor_item(written)?;
            self.data_runs(&object, &mut Bindings::default(), &mut runs)?;
        }
        let mut runs = runs.into_iter().filter(|run| run.count > 0).peekable();
        for DataValue { repeat, value } in values {
            let mut left = repeat.as_ref().map_or(Ok(1), |repeat| self.constant_integer(repeat))?.max(0) as u64;
            let typed = self.expr(value)?;
            while left > 0 {
                let Some(run) = runs.peek_mut() else {
                    return fail(value.span, "there are more values than variables");
                };
                let count = left.min(run.count);
                let bytes = self.data_bytes(&typed, run)?;
                if bytes.iter().any(|&byte| byte != 0) {
                    self.scopes[self.owners[&run.symbol]]
                        .data
                        .push((run.symbol, Fill { offset: run.offset, value: bytes, count }));
                }
                (run.offset, run.count, left) = (run.offset + count * run.size, run.count - count, left - count);
                runs.next_if(|run| run.count == 0);
            }
        }
        if runs.next().is_some() {
            self.diagnostics.push(fortile_source::Diagnostic::warning(
                objects[0].span,
                "there are fewer values than variables; the rest are zero",
            ));
        }
        Ok(())
    }

    fn data_bytes(&mut self, value: &Expr, run: &Run) -> Fallible<Vec<u8>> {
        let mut bytes = Vec::new();
        if !value.is_null() {
            let converted = self.assignable(value.clone(), run.ty)?;
            let constant = self.constant(&converted)?;
            if converted.rank > 0 {
                return fail(value.span, "expected a scalar constant");
            }
            self.program.encode(&constant.with_length(run.size as usize), run.ty, &mut bytes);
        }
        Ok(bytes)
    }

    fn data_runs(&mut self, object: &Expr, bindings: &mut Bindings, runs: &mut Vec<Run>) -> Fallible {
        let not_constant =
            |span: Span| fail(span, "a data statement needs a variable with constant subscripts within its bounds");
        if let ExprKind::ImpliedDo(items, control) = &object.kind {
            let Ok(values) = Evaluator::new(&self.program, bindings).loop_values(control) else {
                return fail(
                    object.span,
                    format!(
                        "the loops of a data statement need constant bounds, and at most {} trips",
                        fold::MAX_ELEMENTS
                    ),
                );
            };
            for value in values {
                bindings.push(control.variable, value);
                items.iter().try_for_each(|item| self.data_runs(item, bindings, runs))?;
                bindings.pop();
            }
            return Ok(());
        }
        if let Some(elements) = self.section_elements(object, bindings) {
            return elements.iter().try_for_each(|element| self.data_runs(element, bindings, runs));
        }
        let count = match object.whole().map(|id| self.symbol(id)) {
            Some(whole) if whole.has(Attrs::POINTER) => Some(1),
            Some(whole) => whole.static_count(),
            None => Some(1),
        };
        let size = match &object.kind {
            ExprKind::Substring(base, first, last) => {
                let mut end = |end: &Option<Box<Expr>>, default| {
                    end.as_ref().map_or(default, |end| Evaluator::new(&self.program, bindings).integer(end).ok())
                };
                end(last, self.program.static_length(base))
                    .zip(end(first, Some(1)))
                    .map(|(last, first)| (last - first + 1).max(0))
            }
            _ if object.ty == Type::Character => self.program.static_length(object),
            _ => Some(self.program.type_size(object.ty) as i64),
        };
        let root = object.root().filter(|id| self.unit_of(self.owners[id]) == self.unit_of(self.scope));
        let (Some(symbol), Some(offset), Some(size), Some(count)) =
            (root, Evaluator::new(&self.program, bindings).static_offset(object), size, count)
        else {
            return not_constant(object.span);
        };
        if self.symbol(symbol).has(Attrs::DUMMY | Attrs::RESULT | Attrs::ALLOCATABLE) {
            return fail(object.span, format!("'{}' cannot be given an initial value", self.symbol(symbol).name));
        }
        self.symbol_mut(symbol).attrs |= Attrs::SAVE;
        let (offset, size) = (offset as u64, size as u64);
        match runs.last_mut() {
            Some(last)
                if (last.symbol, last.ty, last.size, last.offset + last.count * size)
                    == (symbol, object.ty, size, offset) =>
            {
                last.count += count
            }
            _ => runs.push(Run { symbol, ty: object.ty, offset, size, count }),
        }
        Ok(())
    }

    /// An array section, taken apart along its last range.
    fn section_elements(&self, object: &Expr, bindings: &mut Bindings) -> Option<Vec<Expr>> {
        if let ExprKind::Component(owner, id) = &object.kind
            && owner.rank > 0
        {
            let selected =
                |owner: Expr| Expr { rank: owner.rank, kind: ExprKind::Component(Box::new(owner), *id), ..*object };
            let ranges = vec![Subscript::Range(Box::default()); owner.rank];
            let section = match owner.whole().filter(|&id| self.symbol(id).shape.rank() > 0) {
                Some(_) => Expr { kind: ExprKind::Index(owner.clone(), ranges), ..**owner },
                None => Expr::clone(owner),
            };
            return Some(self.section_elements(&section, bindings)?.into_iter().map(selected).collect());
        }
        let ExprKind::Index(base, subscripts) = &object.kind else { return None };
        let position = subscripts.iter().rposition(|subscript| matches!(subscript, Subscript::Range(_)))?;
        let Subscript::Range(range) = &subscripts[position] else { return None };
        let bounds = self.symbol(base.whole()?).static_bounds()?[position];
        let element = |index: i64| {
            let mut subscripts = subscripts.clone();
            subscripts[position] = Subscript::Value(Expr::integer(index, Type::INDEX, object.span));
            Expr { kind: ExprKind::Index(base.clone(), subscripts), rank: object.rank - 1, ..*object }
        };
        Some(
            Evaluator::new(&self.program, bindings)
                .range_values(range, bounds, object.span)
                .ok()?
                .map(element)
                .collect(),
        )
    }
}
