//! Reads the keywords, names and lists inside a directive. Blanks are optional, since fixed form has none.

use super::Item;
use crate::ast::Name;
use crate::cursor::Cursor;
use fortile_openmp::{ClauseKind, Keyword, Leaf};
use fortile_source::{Diagnostic, Fallible, fail};

/// Takes a leaf's name, whose words may be joined by blanks, by nothing or by underscores.
pub fn leaf(rest: &mut Cursor, candidates: &[Leaf]) -> Option<Leaf> {
    let take = |leaf: Leaf| {
        let mut after = *rest;
        (after.prefix(leaf.name()) || after.prefix(&leaf.name().replace(' ', "_"))).then_some((leaf, after))
    };
    let (found, after) = candidates.iter().copied().filter_map(take).max_by_key(|(leaf, _)| leaf.name().len())?;
    *rest = after;
    Some(found)
}

pub fn whole_leaf(mut text: Cursor, candidates: &[Leaf]) -> Option<Leaf> {
    leaf(&mut text, candidates).filter(|_| text.is_empty())
}

pub fn is(text: Cursor, word: &str) -> bool {
    text.spelling() == word
}

pub fn among<K: Keyword>(text: Cursor, allowed: &[K]) -> Option<K> {
    allowed.iter().copied().find(|word| is(text, word.name()))
}

pub fn names<K: Keyword>(words: &[K]) -> Vec<&'static str> {
    words.iter().map(|word| word.name()).collect()
}

pub fn not_allowed<T>(text: Cursor, clause: ClauseKind, allowed: &[&str]) -> Fallible<T> {
    let word = text.spelling();
    let choices = if allowed.is_empty() { "no modifier".into() } else { allowed.join(", ") };
    let message = format!("'{word}' is not allowed here: '{}' takes {choices}", clause.name());
    Err(Diagnostic::error(text.span(), message).suggesting(&word, allowed.iter().copied()))
}

/// The inside of `word(...)`, if the text is just that.
pub fn applied<'a>(mut text: Cursor<'a>, word: &str) -> Option<Cursor<'a>> {
    text.prefix(word).then(|| text.brackets(b'('))?.filter(|_| text.is_empty())
}

pub fn name(mut text: Cursor) -> Fallible<Name> {
    let span = text.span();
    text.name().filter(|_| text.is_empty()).map_or_else(|| fail(span, "expected a name"), Ok)
}

pub fn commas(text: Cursor) -> Vec<Cursor> {
    text.split(",").into_iter().filter(|part| !part.is_empty()).collect()
}

pub fn item(text: Cursor) -> Fallible<Item> {
    match text.bytes() {
        [b'/', .., b'/'] => Ok(Item::Common(Name { text: text.spelling(), span: text.span() })),
        _ => text.expr().map(Item::Expr),
    }
}

pub fn items(text: Cursor) -> Fallible<Vec<Item>> {
    commas(text).into_iter().map(item).collect()
}
