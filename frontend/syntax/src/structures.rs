//! DEC's `structure` and `record`, which become sequence types and variables of them.

use crate::ast::{Declaration, Entity, Name, Stmt, StmtKind, TypeDefinition, TypeKeyword};
use crate::classify::Line;
use crate::cursor::Cursor;
use crate::lexer::{Marker, Token};
use crate::units::Builder;
use fortile_source::{Fallible, Span, Statement, fail};
use std::collections::HashSet;

const DOTTED_WORDS: [&str; 14] =
    ["eq", "ne", "lt", "le", "gt", "ge", "not", "and", "or", "xor", "eqv", "neqv", "true", "false"];

/// What the file has had of this dialect so far.
#[derive(Default)]
pub struct Records {
    is_in_use: bool,
    fields: HashSet<String>,
}

/// `/name/`, if that comes next.
fn name_in_slashes(rest: &mut Cursor) -> Fallible<Option<Name>> {
    if !rest.eat("/") {
        return Ok(None);
    }
    match (rest.name(), rest.eat("/")) {
        (Some(name), true) => Ok(Some(name)),
        _ => fail(rest.span(), "expected the name of a structure between slashes"),
    }
}

fn variables(ty: &Name, list: Cursor) -> Fallible<StmtKind> {
    let tokens = [Token::Type(TypeKeyword::Type), Token::Open, Token::Name(ty.text.clone()), Token::Close];
    list.statement(Marker::Typed, tokens.into_iter().map(|token| (ty.span.start, token, ty.span.end)).collect())
}

/// One inside another may lack a name, and declares fields of the outer one.
pub fn structure(mut rest: Cursor) -> Fallible<Line> {
    let span = rest.span();
    let name = name_in_slashes(&mut rest)?.unwrap_or(Name { text: format!("structure${}", span.start), span });
    let fields = (!rest.is_empty()).then(|| variables(&name, rest)).transpose()?;
    Ok(Line::Structure(name, fields))
}

pub fn record(rest: Cursor) -> Fallible<Line> {
    let (mut ty, mut declarations) = (None, Vec::new());
    for mut variable in rest.split(",") {
        ty = name_in_slashes(&mut variable)?.or(ty);
        let Some(ty) = &ty else { return fail(rest.span(), "expected the name of a structure between slashes") };
        declarations.push(variables(ty, variable)?);
    }
    Ok(Line::Records(declarations))
}

fn entities(statement: &Stmt) -> &[Entity] {
    if let Some(Declaration::Typed(_, _, entities)) = statement.as_declaration() { entities } else { &[] }
}

impl Builder<'_> {
    /// The structures inside it come first, as types of the same scope.
    pub fn structure(&mut self, name: Name, fields: Option<StmtKind>, span: Span) -> Vec<Stmt> {
        self.records.is_in_use = true;
        let is_type = |inner: &Stmt| matches!(inner.as_declaration(), Some(Declaration::DerivedType(_)));
        let (mut statements, mut body): (Vec<Stmt>, Vec<Stmt>) = self.block(None).into_iter().partition(is_type);
        self.end("structure", None, span);
        self.records.fields.extend(body.iter().flat_map(entities).map(|field| field.name.text.clone()));
        let at = |kind: StmtKind| Stmt { label: None, name: None, kind, span };
        let declare = |declaration: Declaration| at(StmtKind::Declaration(Box::new(declaration)));
        body.insert(0, declare(Declaration::Sequence));
        statements.push(declare(Declaration::DerivedType(TypeDefinition {
            body,
            ..TypeDefinition::new(name, Vec::new(), Vec::new())
        })));
        statements.extend(fields.map(at));
        statements
    }

    pub fn record(&mut self, declarations: Vec<StmtKind>, span: Span) -> Vec<Stmt> {
        self.records.is_in_use = true;
        declarations.into_iter().map(|kind| Stmt { label: None, name: None, kind, span }).collect()
    }
}

impl Records {
    /// The statement with `%` for each dot that selects a field, and a name of its own for each `%fill`.
    pub fn respelled(&self, statement: &Statement) -> Option<Statement> {
        let (text, mut at, mut quote) = (Some(&statement.text).filter(|_| self.is_in_use)?, 0, None);
        let mut changed = text.slice(0..0);
        while let Some(&byte) = text.bytes.get(at) {
            let word_end = || text.skip_while(at + 1, |byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte));
            let (spelling, next): (Vec<u8>, usize) = match (quote, byte) {
                (None, b'%') if &text.bytes[at..word_end()] == b"%fill" && !text.bytes.contains(&b'=') => {
                    (format!(" fill${}", text.origin(at)).into(), word_end())
                }
                (None, b'.') if text.bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic) => {
                    let (word, is_closed) =
                        (&text.bytes[at + 1..word_end()], text.bytes.get(word_end()) == Some(&b'.'));
                    match self.is_field(&text.bytes[..at], &String::from_utf8_lossy(word), is_closed) {
                        true => (vec![b'%'], at + 1),
                        false if is_closed => (text.bytes[at..=word_end()].into(), word_end() + 1),
                        false => (vec![byte], at + 1),
                    }
                }
                (None, b'"' | b'\'') => {
                    quote = Some(byte);
                    (vec![byte], at + 1)
                }
                _ => {
                    quote = quote.filter(|&open| open != byte);
                    (vec![byte], at + 1)
                }
            };
            (at..).zip(spelling).for_each(|(position, byte)| changed.push(byte, text.origin(position.min(next - 1))));
            at = next;
        }
        Some(Statement { text: changed, ..statement.clone() })
    }

    /// `is_closed` says that a second dot follows the word, as it would an operator.
    fn is_field(&self, before: &[u8], word: &str, is_closed: bool) -> bool {
        let last_word = before.rsplit(|byte| !byte.is_ascii_alphanumeric() && !b"_$".contains(byte)).next();
        let follows_variable =
            before.ends_with(b")") || last_word.is_some_and(|last| last.first().is_some_and(u8::is_ascii_alphabetic));
        follows_variable && (!is_closed || (self.fields.contains(word) && !DOTTED_WORDS.contains(&word)))
    }
}
