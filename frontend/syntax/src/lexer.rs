//! Tokens. Every word is a name; the classifier supplies the keywords.

use crate::ast::{Literal, Operator, TypeKeyword};
use fortile_source::{Fallible, Span, Text, fail};
use logos::{Lexer, Logos};
use std::ops::Range;

const MAX_BRACKET_DEPTH: usize = 500;
const MAX_OPERATORS: usize = 50_000;

/// Chooses the grammar's rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Expr,
    Args,
    TypeSpec,
    Assign,
    Typed,
    Attribute,
    Implicit,
    Use,
    Groups,
    Equivalence,
    Data,
    DerivedType,
    Heading,
    Loop,
    Associate,
    Allocate,
    Controlled,
    ComputedGoto,
}

#[derive(Logos, Clone, Debug, PartialEq)]
#[logos(utf8 = false, skip " ")]
pub enum Token {
    #[regex("[a-z_][a-z0-9_$]*", |lexer| word(lexer.slice()))]
    Name(String),
    #[regex("[0-9]+", number)]
    #[regex(r"\.[0-9]+", number)]
    #[regex(r"\.[a-z]+\.", dotted)]
    #[regex("['\"]", quoted)]
    #[regex("[0-9]+h'", hollerith)]
    #[regex("[bozx]['\"][0-9a-fA-F]+['\"]", boz)]
    #[regex("['\"][0-9a-fA-F]+['\"][bozx]", boz)]
    Compound(Box<Token>),
    Integer(Literal),
    Real(Literal),
    Logical(Literal),
    Boz(u128),
    Hollerith(Vec<u8>),
    /// With the kind that is written before it.
    Text((Vec<u8>, Option<String>)),
    Type(TypeKeyword),
    Marker(Marker),
    #[token("==", |_| Operator::Eq)]
    #[token("/=", |_| Operator::Ne)]
    #[token("<", |_| Operator::Lt)]
    #[token("<=", |_| Operator::Le)]
    #[token(">", |_| Operator::Gt)]
    #[token(">=", |_| Operator::Ge)]
    Relation(Operator),
    Equivalence(Operator),
    Defined(String),
    Not,
    And,
    Or,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("**")]
    Power,
    #[token("//")]
    Concat,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenArray,
    /// Starts cobounds or cosubscripts.
    OpenImage,
    #[token("..")]
    AnyRank,
    #[token("?")]
    Question,
    #[token("]")]
    CloseArray,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("::")]
    DoubleColon,
    #[token("=")]
    Equals,
    #[token("=>")]
    Arrow,
    #[token("%")]
    Percent,
}

impl Token {
    pub fn operator(&self) -> Option<Operator> {
        Some(match self {
            Token::Relation(operator) | Token::Equivalence(operator) => operator.clone(),
            Token::Defined(name) => Operator::Defined(name.clone()),
            Token::Not => Operator::Not,
            Token::And => Operator::And,
            Token::Or => Operator::Or,
            Token::Plus => Operator::Add,
            Token::Minus => Operator::Subtract,
            Token::Star => Operator::Multiply,
            Token::Slash => Operator::Divide,
            Token::Power => Operator::Power,
            Token::Concat => Operator::Concat,
            _ => return None,
        })
    }
}

pub type Spanned = (u32, Token, u32);

fn word(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn run(bytes: &[u8], accept: fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| accept(byte)).count()
}

fn kind_suffix(lexer: &mut Lexer<Token>) -> Option<String> {
    let rest = lexer.remainder().strip_prefix(b"_")?;
    let length = run(rest, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    lexer.bump(length + 1);
    Some(word(&rest[..length]))
}

fn number(lexer: &mut Lexer<Token>) -> Box<Token> {
    if let ([b'.', fraction @ ..], false) = (lexer.remainder(), lexer.slice().starts_with(b".")) {
        // In `1.eq.n` the dot opens an operator.
        let letters = run(fraction, u8::is_ascii_lowercase);
        if letters == 0 || fraction.get(letters) != Some(&b'.') {
            lexer.bump(1 + run(fraction, u8::is_ascii_digit));
        }
    }
    if let [b'e' | b'd' | b'q', exponent @ ..] = lexer.remainder() {
        let sign = usize::from(matches!(exponent.first(), Some(b'+' | b'-')));
        let digits = run(&exponent[sign..], u8::is_ascii_digit);
        lexer.bump(if digits > 0 { 1 + sign + digits } else { 0 });
    }
    let digits = word(lexer.slice());
    let token = if digits.bytes().all(|byte| byte.is_ascii_digit()) { Token::Integer } else { Token::Real };
    Box::new(token(Literal { digits, kind: kind_suffix(lexer) }))
}

fn dotted(lexer: &mut Lexer<Token>) -> Box<Token> {
    let digits = word(lexer.slice());
    Box::new(match digits.as_str() {
        ".true." | ".false." => Token::Logical(Literal { digits, kind: kind_suffix(lexer) }),
        ".eq." => Token::Relation(Operator::Eq),
        ".ne." => Token::Relation(Operator::Ne),
        ".lt." => Token::Relation(Operator::Lt),
        ".le." => Token::Relation(Operator::Le),
        ".gt." => Token::Relation(Operator::Gt),
        ".ge." => Token::Relation(Operator::Ge),
        ".eqv." => Token::Equivalence(Operator::Eqv),
        ".neqv." | ".xor." => Token::Equivalence(Operator::Neqv),
        ".not." => Token::Not,
        ".and." => Token::And,
        ".or." => Token::Or,
        _ => Token::Defined(digits),
    })
}

fn quoted(lexer: &mut Lexer<Token>) -> Option<Box<Token>> {
    up_to_quote(lexer).map(|text| Box::new(Token::Text((text, None))))
}

/// The prescanner has put its characters in quotes.
fn hollerith(lexer: &mut Lexer<Token>) -> Option<Box<Token>> {
    up_to_quote(lexer).map(|text| Box::new(Token::Hollerith(text)))
}

fn up_to_quote(lexer: &mut Lexer<Token>) -> Option<Vec<u8>> {
    let quote = *lexer.slice().last()?;
    let mut value = Vec::new();
    loop {
        let rest = lexer.remainder();
        let length = rest.iter().position(|&byte| byte == quote)?;
        let doubled = rest.get(length + 1) == Some(&quote);
        value.extend_from_slice(&rest[..length + usize::from(doubled)]);
        lexer.bump(length + 1 + usize::from(doubled));
        if !doubled {
            return Some(value);
        }
    }
}

fn boz(lexer: &mut Lexer<Token>) -> Option<Box<Token>> {
    let ([b'"' | b'\'', digits @ .., _, base] | [base, _, digits @ .., _]) = lexer.slice() else { return None };
    let radix = match base {
        b'b' => 2,
        b'o' => 8,
        _ => 16,
    };
    u128::from_str_radix(&word(digits), radix).ok().map(|value| Box::new(Token::Boz(value)))
}

pub fn lex(text: &Text, range: Range<usize>) -> Fallible<Vec<Spanned>> {
    let mut tokens = Vec::new();
    for (token, place) in Token::lexer(&text.bytes[range.clone()]).spanned() {
        let span = text.span(range.start + place.start..range.start + place.end);
        match token {
            Ok(Token::Compound(token)) => {
                let prefix = tokens.pop_if(|last: &mut Spanned| {
                    matches!(*token, Token::Text(_))
                        && last.2 == span.start
                        && text.bytes[..range.start + place.start].ends_with(b"_")
                });
                tokens.push(match (prefix, *token) {
                    (Some((start, Token::Integer(kind), _)), Token::Text((text, _))) => {
                        (start, Token::Text((text, Some(kind.digits))), span.end)
                    }
                    (Some((start, Token::Name(kind), _)), Token::Text((text, _))) => {
                        (start, Token::Text((text, kind.strip_suffix('_').map(String::from))), span.end)
                    }
                    (_, token) => (span.start, token, span.end),
                });
            }
            Ok(token) => tokens.push((span.start, token, span.end)),
            Err(()) => {
                let rest = String::from_utf8_lossy(&text.bytes[range.start + place.start..]);
                let found = rest.chars().next().unwrap_or_default();
                return fail(
                    span,
                    format!("unexpected character '{}' (U+{:04X})", found.escape_debug(), u32::from(found)),
                );
            }
        }
    }
    if tokens.iter().filter(|token| token.1.operator().is_some() || token.1 == Token::Percent).count() > MAX_OPERATORS {
        return fail(text.span(range), format!("a statement may hold at most {MAX_OPERATORS} operators"));
    }
    settle_brackets(tokens)
}

/// Settles what depends on the tokens around: `(/ /)`, `::` in a subscript, `operator(+)`, and the type that may
/// open an array constructor or an allocation.
fn settle_brackets(tokens: Vec<Spanned>) -> Fallible<Vec<Spanned>> {
    let mut settled: Vec<Spanned> = Vec::with_capacity(tokens.len());
    // For each open bracket, its place in `settled`.
    let mut open: Vec<usize> = Vec::new();
    let mut at = 0;
    while let Some((start, token, end)) = tokens.get(at).cloned() {
        let ahead = |distance: usize| tokens.get(at + distance).map(|next| &next.1);
        let in_constructor = open.last().is_some_and(|&place| settled[place].1 == Token::OpenArray);
        let span = Span { start, end };
        let (token, length) = match (token, ahead(1), ahead(2), ahead(3)) {
            (Token::Name(name), Some(Token::Open), Some(inner), Some(Token::Close))
                if name == "operator" || name == "assignment" =>
            {
                match inner.operator() {
                    Some(operator) => (Token::Name(operator.generic_name()), 4),
                    None if *inner == Token::Equals => (Token::Name("assignment(=)".into()), 4),
                    None => (Token::Name(name), 1),
                }
            }
            (Token::Name(verb), Some(Token::Open), Some(Token::Name(form)), Some(Token::Close))
                if matches!((verb.as_str(), form.as_str()), ("read" | "write", "formatted" | "unformatted")) =>
            {
                (Token::Name(format!("{verb}({form})")), 4)
            }
            (Token::Name(first), Some(Token::Name(second)), Some(Token::Close), _)
                if first == "double" && second == "precision" && !open.is_empty() =>
            {
                (Token::Name("doubleprecision".into()), 2)
            }
            (Token::Name(first), Some(Token::Name(second)), Some(Token::Close), _)
                if first == "in" && second == "out" && opens_intent(&settled) =>
            {
                (Token::Name("inout".into()), 2)
            }
            (Token::Percent, Some(Token::Name(name)), Some(Token::Open), _)
                if matches!(name.as_str(), "val" | "ref" | "loc")
                    && !matches!(settled.last(), Some((_, Token::Name(_) | Token::Close, _))) =>
            {
                (Token::Name(format!("%{name}")), 2)
            }
            (Token::Open, Some(Token::Slash), ..) => (Token::OpenArray, 2),
            (Token::Slash, Some(Token::Close), ..) if in_constructor => (Token::CloseArray, 2),
            (Token::OpenArray, ..)
                if matches!(settled.last(), Some((_, Token::Name(_) | Token::Close, _)))
                    && !ends_control_list(&settled) =>
            {
                (Token::OpenImage, 1)
            }
            (Token::DoubleColon, ..) if in_constructor => {
                promote_type(&mut settled, open[open.len() - 1] + 1);
                (Token::DoubleColon, 1)
            }
            (Token::DoubleColon, ..) if !open.is_empty() => {
                settled.push((start, Token::Colon, end));
                (Token::Colon, 1)
            }
            (token, ..) => (token, 1),
        };
        match token {
            Token::Open | Token::OpenArray | Token::OpenImage if open.len() >= MAX_BRACKET_DEPTH => {
                return fail(span, format!("brackets may nest at most {MAX_BRACKET_DEPTH} deep"));
            }
            Token::Open | Token::OpenArray | Token::OpenImage => open.push(settled.len()),
            Token::Close | Token::CloseArray => drop(open.pop()),
            _ => {}
        }
        at += length;
        settled.push((start, token, tokens[at - 1].2));
    }
    Ok(settled)
}

/// The keyword of an `intent` statement is not among its tokens.
fn opens_intent(tokens: &[Spanned]) -> bool {
    match tokens {
        [.., (_, Token::Name(word), _), (_, Token::Open, _)] => word == "intent",
        _ => matches!(tokens, [(_, Token::Open, _)]),
    }
}

/// Whether the tokens are one bracketed list, as in `write (*, *) [1, 2]`.
fn ends_control_list(tokens: &[Spanned]) -> bool {
    bracketed_length(tokens) == tokens.len()
}

/// How many of the tokens, from the first on, make a list in parentheses.
fn bracketed_length(tokens: &[Spanned]) -> usize {
    let mut depth = 0;
    let closes = tokens.iter().position(|(_, token, _)| {
        depth += i32::from(*token == Token::Open) - i32::from(*token == Token::Close);
        depth == 0
    });
    closes.filter(|_| tokens[0].1 == Token::Open).map_or(0, |last| last + 1)
}

pub const TYPE_KEYWORDS: &[(&str, TypeKeyword)] = &[
    ("integer", TypeKeyword::Integer),
    ("real", TypeKeyword::Real),
    ("double precision", TypeKeyword::DoublePrecision),
    ("double complex", TypeKeyword::DoubleComplex),
    ("complex", TypeKeyword::Complex),
    ("logical", TypeKeyword::Logical),
    ("character", TypeKeyword::Character),
    ("byte", TypeKeyword::Byte),
    ("type", TypeKeyword::Type),
    ("class", TypeKeyword::Class),
    ("typeof", TypeKeyword::TypeOf),
    ("classof", TypeKeyword::ClassOf),
    ("procedure", TypeKeyword::Procedure),
];

/// Rewrites the name at `at` as a type: a keyword, or `type(name(parameters))`.
pub fn promote_type(tokens: &mut Vec<Spanned>, at: usize) {
    let words: Vec<&str> = tokens[at..]
        .iter()
        .map_while(|token| if let Token::Name(word) = &token.1 { Some(&word[..]) } else { None })
        .collect();
    let (Some(&(start, _, end)), false) = (tokens.get(at), words.is_empty()) else { return };
    let name = words.concat();
    let count = words.len();
    let replacement = match TYPE_KEYWORDS.iter().find(|(keyword, _)| keyword.replace(' ', "") == name) {
        Some(&(_, keyword)) => vec![Token::Type(keyword)],
        None => {
            let after = at + count + bracketed_length(&tokens[at + count..]);
            tokens.insert(after, (end, Token::Close, tokens[after - 1].2));
            vec![Token::Type(TypeKeyword::Type), Token::Open, Token::Name(name)]
        }
    };
    tokens.splice(at..at + count, replacement.into_iter().map(|token| (start, token, end)));
}
