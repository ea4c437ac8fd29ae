//! `data` statements, turned into bytes at offsets.

use crate::expressions::Expressions;
use fortile_fold::{Bindings, Evaluator, MAX_ELEMENTS};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{self, DataValue};
use fortile_tree::{Attrs, Class, Expr, ExprKind, Fill, Image, Subscript, SymbolId, Type};

/// Adjacent elements that take values in turn.
struct Run {
    symbol: SymbolId,
    ty: Type,
    /// The variable or component, if it is a pointer.
    pointer: Option<SymbolId>,
    offset: u64,
    size: u64,
    count: u64,
}

pub fn data_set(exprs: &mut Expressions, objects: &[ast::Expr], values: &[DataValue]) -> Fallible {
    let mut runs = Vec::new();
    for written in objects {
        let object = exprs.constructor_item(written)?;
        data_runs(exprs, &object, &mut Bindings::default(), &mut runs)?;
    }
    exprs.typer.in_data.extend(runs.iter().map(|run| run.symbol));
    let mut runs = runs.into_iter().filter(|run| run.count > 0).peekable();
    for DataValue { repeat, value } in values {
        let mut left = repeat.as_ref().map_or(Ok(1), |repeat| exprs.constant_integer(repeat))?.max(0) as u64;
        let typed = exprs.expr(value)?;
        while left > 0 {
            let Some(run) = runs.peek_mut() else {
                return fail(value.span, "there are more values than variables");
            };
            let count = left.min(run.count);
            let image = data_image(exprs, &typed, run)?;
            if !image.is_zero() {
                exprs.typer.data.push((run.symbol, Fill::new(run.offset, image, count)));
            }
            (run.offset, run.count, left) = (run.offset + count * run.size, run.count - count, left - count);
            runs.next_if(|run| run.count == 0);
        }
    }
    if runs.next().is_some() {
        exprs
            .typer
            .diagnostics
            .push(Diagnostic::warning(objects[0].span, "there are fewer values than variables; the rest are zero"));
    }
    Ok(())
}

fn data_image(exprs: &mut Expressions, value: &Expr, run: &Run) -> Fallible<Image> {
    if value.is_null() {
        return Ok(Image::default());
    }
    let constant = match run.pointer {
        Some(pointer) => exprs.initial_target(pointer, value)?,
        None if value.rank > 0 => return fail(value.span, "expected a scalar constant"),
        None => exprs.constant(&exprs.assignable(value.clone(), run.ty)?)?,
    };
    let image = match run.pointer {
        Some(pointer) => exprs.program().object_image(exprs.symbol(pointer), &constant),
        None => exprs.program().image(&constant.with_length(run.size as usize), run.ty),
    };
    if !image.addresses.is_empty() {
        exprs.typer.pointing.push(constant);
    }
    Ok(image)
}

fn data_runs(exprs: &mut Expressions, object: &Expr, bindings: &mut Bindings, runs: &mut Vec<Run>) -> Fallible {
    let not_constant =
        |span: Span| fail(span, "a data statement needs a variable with constant subscripts within its bounds");
    if let ExprKind::ImpliedDo(items, control) = &object.kind {
        let Ok(values) = Evaluator::new(exprs.program(), bindings).loop_values(control) else {
            return fail(
                object.span,
                format!("the loops of a data statement need constant bounds, and at most {} trips", MAX_ELEMENTS),
            );
        };
        for value in values {
            bindings.push(control.variable, value);
            items.iter().try_for_each(|item| data_runs(exprs, item, bindings, runs))?;
            bindings.pop();
        }
        return Ok(());
    }
    if let Some(elements) = section_elements(exprs, object, bindings) {
        return elements.iter().try_for_each(|element| data_runs(exprs, element, bindings, runs));
    }
    let pointer = object.whole().filter(|&id| exprs.symbol(id).has(Attrs::POINTER));
    let count = match object.whole().map(|id| exprs.symbol(id)) {
        Some(_) if pointer.is_some() => Some(1),
        Some(whole) => whole.static_count(),
        None => Some(1),
    };
    let size = match &object.kind {
        _ if let Some(pointer) = pointer => exprs.program().storage_size(exprs.symbol(pointer)).map(|size| size as i64),
        ExprKind::Substring(base, first, last) => {
            let mut end = |end: &Option<Box<Expr>>, default| {
                end.as_ref().map_or(default, |end| Evaluator::new(exprs.program(), bindings).integer(end).ok())
            };
            let length = exprs.program().static_length(base);
            match (end(first, Some(1)), end(last, length)) {
                (Some(first), Some(last)) if first > last => Some(0),
                (Some(first @ 1..), Some(last)) if Some(last) <= length => Some(last - first + 1),
                _ => None,
            }
        }
        _ if object.ty == Type::Character => exprs.program().static_length(object),
        _ => Some(exprs.program().type_size(object.ty) as i64),
    };
    let (names, table) = (exprs.names(), &exprs.typer.table);
    let is_own = |&id: &SymbolId| {
        table.entity(id).is_some_and(|entity| names.unit_of(names[entity].scope) == names.unit_of(exprs.scope))
    };
    let root = object.root().filter(is_own).filter(|&id| !matches!(exprs.symbol(id).class, Class::Constant(_)));
    let (Some(symbol), Some(offset), Some(size), Some(count)) =
        (root, Evaluator::new(exprs.program(), bindings).static_offset(object), size, count)
    else {
        return not_constant(object.span);
    };
    if exprs.symbol(symbol).has(Attrs::DUMMY | Attrs::RESULT | Attrs::ALLOCATABLE) {
        return fail(object.span, format!("'{}' cannot be given an initial value", exprs.symbol(symbol).name));
    }
    let (offset, size) = (offset.max(0) as u64, size as u64);
    match runs.last_mut() {
        Some(last)
            if (last.symbol, last.ty, last.pointer, last.size, last.offset + last.count * size)
                == (symbol, object.ty, pointer, size, offset) =>
        {
            last.count += count
        }
        _ => runs.push(Run { symbol, ty: object.ty, pointer, offset, size, count }),
    }
    Ok(())
}

/// An array section, taken apart along its last range.
fn section_elements(exprs: &Expressions, object: &Expr, bindings: &mut Bindings) -> Option<Vec<Expr>> {
    if let ExprKind::Component(owner, id) = &object.kind
        && owner.rank > 0
    {
        let selected =
            |owner: Expr| Expr { rank: owner.rank, kind: ExprKind::Component(Box::new(owner), *id), ..*object };
        let ranges = vec![Subscript::Range(Box::default()); owner.rank];
        let section = match owner.whole().filter(|&id| exprs.symbol(id).shape.rank() > 0) {
            Some(_) => Expr { kind: ExprKind::Index(owner.clone(), ranges), ..**owner },
            None => Expr::clone(owner),
        };
        return Some(section_elements(exprs, &section, bindings)?.into_iter().map(selected).collect());
    }
    let ExprKind::Index(base, subscripts) = &object.kind else { return None };
    let position = subscripts.iter().rposition(|subscript| matches!(subscript, Subscript::Range(_)))?;
    let Subscript::Range(range) = &subscripts[position] else { return None };
    let bounds = exprs.symbol(base.whole()?).static_bounds()?[position];
    let element = |index: i64| {
        let mut subscripts = subscripts.clone();
        subscripts[position] = Subscript::Value(Expr::integer(index, Type::INDEX, object.span));
        Expr { kind: ExprKind::Index(base.clone(), subscripts), rank: object.rank - 1, ..*object }
    };
    Some(
        Evaluator::new(exprs.program(), bindings).range_values(range, bounds, object.span).ok()?.map(element).collect(),
    )
}
