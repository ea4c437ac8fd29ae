//! The statements that bind procedures to types, and those that select by type or by rank.

use crate::ast::{Access, Declaration, Guard, Selection};
use crate::classify::{Line, declaration, last_name};
use crate::cursor::Cursor;
use fortile_source::{Fallible, fail};

pub fn generic(rest: Cursor) -> Fallible<Line> {
    let parts = rest.split_once("::").and_then(|(access, list)| Some((access, list.split_once("=>")?)));
    let Some((access, (name, specifics))) = parts else {
        return fail(rest.span(), "expected 'generic :: name => specifics'");
    };
    let access = match access.spelling().as_str() {
        "" => None,
        ",public" => Some(Access::Public),
        ",private" => Some(Access::Private),
        _ => return fail(access.span(), "a generic can be 'public' or 'private'"),
    };
    match (<[_; 1]>::try_from(name.names()?), specifics.names()?) {
        (Ok([name]), specifics) if !specifics.is_empty() => {
            Ok(declaration(Declaration::Generic { access, name, specifics }))
        }
        _ => fail(rest.span(), "expected 'generic :: name => specifics'"),
    }
}

pub fn finals(mut rest: Cursor) -> Fallible<Line> {
    rest.eat("::");
    match rest.names()? {
        names if names.is_empty() => fail(rest.span(), "expected the name of a subroutine"),
        names => Ok(declaration(Declaration::Final(names))),
    }
}

pub fn selection(mut rest: Cursor) -> Fallible<Box<Selection>> {
    let inside = rest.parentheses()?;
    rest.finish()?;
    let (name, selector) = inside.split_once("=>").unwrap_or((inside, inside));
    match name.expr()?.as_name() {
        Some(name) => Ok(Box::new(Selection { name, selector: selector.expr()?, cases: Vec::new() })),
        None => fail(name.span(), "expected a name, or 'name => selector'"),
    }
}

/// Nothing if the statement is of another kind.
pub fn type_guard(mut rest: Cursor) -> Fallible<Option<Guard>> {
    let whole = rest.span();
    let guard = if rest.keyword("class default") {
        Guard::Default(whole)
    } else {
        let exact = rest.longest([("type is", true), ("class is", false)]);
        let Some((is_exact, spec)) = exact.zip(rest.brackets(b'(')) else { return Ok(None) };
        if is_exact { Guard::TypeIs(spec.type_spec()?) } else { Guard::ClassIs(spec.type_spec()?) }
    };
    last_name(rest).map(|_| Some(guard))
}

pub fn rank_guard(mut rest: Cursor) -> Fallible<Line> {
    let whole = rest.span();
    let guard = if rest.keyword("default") {
        Guard::Default(whole)
    } else {
        match <[_; 1]>::try_from(rest.parentheses()?.args()?) {
            Ok([rank]) => Guard::Rank(Box::new(rank)),
            Err(_) => return fail(whole, "expected one rank, or '*'"),
        }
    };
    last_name(rest).map(|_| Line::Guard(guard))
}
