//! Named constants, enumerators and initial values.

use super::{Typer, variables};
use crate::expressions::hollerith::{is_hollerith, whole_words};
use fortile_fold::MAX_ELEMENTS;
use fortile_names::{EntityId, ScopeKind, Value};
use fortile_source::{Fallible, fail};
use fortile_syntax::ast;
use fortile_tree::{Class, Constant, Expr, Length, Shape, Symbol, SymbolId, Type};

pub(super) fn constant(typer: &mut Typer, id: EntityId, value: Value) -> Fallible<SymbolId> {
    let written = match value {
        Value::Written(written) => written,
        Value::Enumerator { written, previous } => return enumerator(typer, id, written, previous),
    };
    let symbol = variables::declared(typer, id)?;
    let mut value = initial_value(typer, id, symbol, written)?;
    let own = &mut typer.program.symbols[symbol];
    if let Some(bounds) = own.static_bounds().filter(|bounds| !bounds.is_empty() && value.extents().is_empty()) {
        let Some(count) = own.static_count().filter(|&count| count <= MAX_ELEMENTS as u64) else {
            return fail(written.span, format!("a constant may have at most {MAX_ELEMENTS} elements"));
        };
        value = Constant::Array(bounds.iter().map(|bound| bound.1).collect(), vec![value; count as usize].into());
    }
    own.class = Class::Constant(value);
    Ok(symbol)
}

fn enumerator(
    typer: &mut Typer,
    id: EntityId,
    written: Option<&ast::Expr>,
    previous: Option<EntityId>,
) -> Fallible<SymbolId> {
    let entity = &typer.names[id];
    let value =
        match (written, previous.filter(|_| written.is_none()).map(|previous| typer.symbol(previous)).transpose()?) {
            (Some(written), _) => typer.within(entity.scope).constant_integer(written)?,
            (None, Some(previous)) if let Class::Constant(value) = &typer.program.symbols[previous].class => {
                value.as_integer().expect("an enumerator is an integer") + 1
            }
            (None, _) => 0,
        };
    if i32::try_from(value).is_err() {
        return fail(entity.span, format!("an enumerator lies between {} and {}", i32::MIN, i32::MAX));
    }
    let symbol = typer.begin(id, Class::Constant(Constant::Integer(value.into())));
    typer.program.symbols[symbol].ty = Some(Type::INTEGER);
    Ok(symbol)
}

/// Also settles a length or an extent that is written `*`.
pub(super) fn initial_value(
    typer: &mut Typer,
    id: EntityId,
    symbol: SymbolId,
    written: &ast::Expr,
) -> Fallible<Constant> {
    let (ty, scope) = (typer.program.symbols[symbol].data_type(), typer.names[id].scope);
    let mut expressions = typer.within(scope);
    let typed = expressions.expr(written)?;
    let typed = expressions.loosely_assignable(expressions.hollerith_as(written, typed, ty)?, ty)?;
    let value = expressions.constant(&typed)?;
    let first_length = value.length().map(|length| length as i64);
    let length = typer.program.static_length(&typed).or(first_length).unwrap_or(0);
    let length = if is_hollerith(written) { whole_words(length as usize) as i64 } else { length };
    let own = &mut typer.program.symbols[symbol];
    take_form_of_value(own, length, value.extents());
    // A component of a parameterised type takes a scalar whatever its size.
    let is_component = typer.names[scope].kind == ScopeKind::DerivedType;
    if is_component && value.extents().is_empty() && own.specification().iter().any(|part| part.as_constant().is_none())
    {
        return Ok(value);
    }
    let extents: Option<Vec<i64>> = own.static_bounds().map(|bounds| bounds.iter().map(|bound| bound.1).collect());
    if extents.is_none_or(|extents| !value.extents().is_empty() && value.extents() != extents) {
        return fail(written.span, format!("the shape of this value differs from that of '{}'", own.name));
    }
    match own.static_length() {
        Some(length) if length as usize > MAX_ELEMENTS => {
            fail(written.span, format!("a constant may have at most {MAX_ELEMENTS} characters"))
        }
        Some(length) => Ok(value.with_length(length as usize)),
        None if ty.is_character() => {
            fail(own.span, format!("'{}' has a value here, so it needs a constant length", own.name))
        }
        None => Ok(value),
    }
}

/// For a component, whose default may be written between slashes as in a `data` statement.
pub(super) fn listed_value(
    typer: &mut Typer,
    id: EntityId,
    symbol: SymbolId,
    list: &[ast::DataValue],
) -> Fallible<Constant> {
    let (own, mut elements) = (typer.program.symbols[symbol].clone(), Vec::new());
    let wanted = own.static_count().map_or(0, |count| count.min(MAX_ELEMENTS as u64) as usize);
    let mut expressions = typer.within(typer.names[id].scope);
    for ast::DataValue { repeat, value } in list {
        let count = repeat.as_ref().map_or(Ok(1), |repeat| expressions.constant_integer(repeat))?.max(0) as usize;
        let typed = expressions.scalar_of(value, "constant", |_| true)?;
        let typed =
            expressions.assignable(expressions.hollerith_as(value, typed, own.data_type())?, own.data_type())?;
        let constant = expressions.constant(&typed)?.with_length(own.static_length().unwrap_or(0) as usize);
        elements.resize(elements.len().saturating_add(count).min(wanted + 1), constant);
    }
    match own.static_bounds().filter(|_| elements.len() == wanted && own.static_count() == Some(wanted as u64)) {
        Some(bounds) if bounds.is_empty() => Ok(elements.remove(0)),
        Some(bounds) => Ok(Constant::Array(bounds.iter().map(|bound| bound.1).collect(), elements.into())),
        None => fail(own.span, format!("'{}' needs one value for each element", own.name)),
    }
}

fn take_form_of_value(symbol: &mut Symbol, length: i64, extents: &[i64]) {
    let number = |value: i64| Expr::integer(value, Type::INDEX, symbol.span);
    if let Length::Assumed = symbol.length {
        symbol.length = Length::Given(number(length));
    }
    if let Shape::Explicit(bounds) = &mut symbol.shape {
        for ((lower, upper), extent) in bounds.iter_mut().zip(extents).filter(|(bound, _)| bound.1.is_none()) {
            *upper = lower.as_integer().map(|lower| number(lower.saturating_add(extent - 1)));
        }
    }
}
