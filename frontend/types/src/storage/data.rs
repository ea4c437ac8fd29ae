//! `data` statements, turned into bytes at offsets.

use crate::expressions::Expressions;
use fortile_fold::{Bindings, Evaluator, MAX_ELEMENTS};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{self, DataValue};
use fortile_tree::{Attrs, Class, Constant, Expr, ExprKind, Fill, Image, Subscript, SymbolId, Type};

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
        // Programs that are older than the type keep their characters in numbers.
        None if value.ty.is_character() && run.ty.is_plain() => exprs.constant(value)?,
        None => exprs.constant(&exprs.loosely_assignable(value.clone(), run.ty)?)?,
    };
    let image = match run.pointer {
        Some(pointer) => exprs.program().object_image(exprs.symbol(pointer), &constant),
        None => exprs.program().image(
            &constant.with_length(run.size as usize / if run.ty.is_character() { run.ty.kind().into() } else { 1 }),
            if constant.as_text().is_some() { value.ty } else { run.ty },
        ),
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
                (Some(first @ 1..), Some(last)) if Some(last) <= length => {
                    Some((last - first + 1) * i64::from(object.ty.kind()))
                }
                _ => None,
            }
        }
        _ => exprs.program().static_element_size(object),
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

/// The elements of a section, or the sections of one rank less that it is made of.
fn section_elements(exprs: &Expressions, object: &Expr, bindings: &mut Bindings) -> Option<Vec<Expr>> {
    match &object.kind {
        ExprKind::Index(base, subscripts) if base.parent().is_none_or(|owner| owner.rank == 0) => {
            along_last_range(exprs, object, base, subscripts, bindings)
        }
        _ => {
            let parent = object.parent().filter(|parent| parent.rank > 0)?;
            let inner = match exprs
                .program()
                .whole_array(parent)
                .filter(|_| parent.parent().is_none_or(|owner| owner.rank == 0))
            {
                Some(_) => along_last_range(
                    exprs,
                    parent,
                    parent,
                    &vec![Subscript::Range(Box::default()); parent.rank],
                    bindings,
                )?,
                None => section_elements(exprs, parent, bindings)?,
            };
            Some(inner.into_iter().map(|element| selected_from(exprs, object, element)).collect())
        }
    }
}

/// What `object` selects from its parent, but from `element`.
fn selected_from(exprs: &Expressions, object: &Expr, element: Expr) -> Expr {
    let (mut selected, inherited) = (object.clone(), element.parent().map_or(0, |owner| owner.rank));
    selected.rank = match &object.kind {
        ExprKind::Component(_, id) => element.rank.max(exprs.symbol(*id).shape.rank()),
        ExprKind::Index(..) => inherited,
        _ => element.rank,
    };
    if let ExprKind::Component(parent, _)
    | ExprKind::ComplexPart(parent, _)
    | ExprKind::Index(parent, _)
    | ExprKind::Substring(parent, ..) = &mut selected.kind
    {
        **parent = element;
    }
    selected
}

fn along_last_range(
    exprs: &Expressions,
    section: &Expr,
    base: &Expr,
    subscripts: &[Subscript],
    bindings: &mut Bindings,
) -> Option<Vec<Expr>> {
    let position =
        subscripts.iter().rposition(|subscript| !matches!(subscript, Subscript::Value(index) if index.rank == 0))?;
    let mut evaluator = Evaluator::new(exprs.program(), bindings);
    let indices: Vec<i64> = match &subscripts[position] {
        Subscript::Range(range) => evaluator
            .range_values(range, exprs.symbol(base.whole()?).static_bounds()?[position], section.span)
            .ok()?
            .collect(),
        Subscript::Value(vector) => {
            evaluator.value(vector).ok()?.elements().iter().map(Constant::as_integer).collect::<Option<_>>()?
        }
    };
    let element = |index: i64| {
        let mut subscripts = subscripts.to_vec();
        subscripts[position] = Subscript::Value(Expr::integer(index, Type::INDEX, section.span));
        Expr { kind: ExprKind::Index(Box::new(base.clone()), subscripts), rank: section.rank - 1, ..*section }
    };
    Some(indices.into_iter().map(element).collect())
}
