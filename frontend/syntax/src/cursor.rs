//! A stretch of a statement's text, from which keywords and brackets are peeled before the rest is parsed.

use crate::ast::{Arg, Expr, Literal, Name, StmtKind, TypeKeyword, TypeSpec};
use crate::escapes;
use crate::lexer::{Marker, Spanned, TYPE_KEYWORDS, Token, lex, promote_type};
use crate::pieces::{Piece, parse_piece};
use fortile_source::{Fallible, Form, Span, Statement, Text, fail};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a Text,
    form: Form,
    at: usize,
    end: usize,
    /// How many one-line `if`, `where` and `forall` statements this is the end of.
    pub governors: u8,
    /// Whether a backslash in a character constant starts an escape, as it does in a module file.
    pub has_escapes: bool,
}

/// Parses with the rule that `$marker` names, which yields a `$piece`.
macro_rules! piece {
    ($tokens:expr, $span:expr, $marker:ident, $piece:pat => $value:expr) => {
        match crate::pieces::parse_piece(crate::lexer::Marker::$marker, $tokens, $span)? {
            $piece => $value,
            _ => unreachable!("each marker yields one kind of piece"),
        }
    };
}
pub(crate) use piece;

impl<'a> Cursor<'a> {
    pub fn new(statement: &'a Statement) -> Self {
        Cursor {
            text: &statement.text,
            form: statement.form,
            at: 0,
            end: statement.text.bytes.len(),
            governors: 0,
            has_escapes: false,
        }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.text.bytes[self.at..self.end].trim_ascii()
    }

    /// The text without its blanks.
    pub fn spelling(&self) -> String {
        String::from_utf8_lossy(self.bytes()).replace(' ', "")
    }

    pub fn is_empty(&self) -> bool {
        self.bytes().is_empty()
    }

    pub fn span(&self) -> Span {
        let start = self.start();
        self.text.span(start..start + self.bytes().len())
    }

    /// The span of what was peeled off since `earlier`.
    pub fn span_since(&self, earlier: Cursor) -> Span {
        self.text.span(earlier.start()..self.at)
    }

    fn start(&self) -> usize {
        self.text.skip_blanks(self.at).min(self.end)
    }

    pub fn peek(&self) -> Option<u8> {
        self.bytes().first().copied()
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        let found = self.bytes().starts_with(mark.as_bytes());
        if found {
            self.at = self.start() + mark.len();
        }
        found
    }

    /// Takes `words`, whose blanks are optional, even if a name runs on after them.
    pub fn prefix(&mut self, words: &str) -> bool {
        let mut after = *self;
        let found = words.split(' ').all(|word| after.eat(word));
        if found {
            *self = after;
        }
        found
    }

    pub fn keyword(&mut self, words: &str) -> bool {
        let mut after = *self;
        let found = after.prefix(words) && after.at_boundary();
        if found {
            *self = after;
        }
        found
    }

    pub fn at_boundary(&self) -> bool {
        let runs_on = self.at < self.end && matches!(self.text.bytes[self.at], b'a'..=b'z' | b'_');
        self.form == Form::Fixed || !runs_on
    }

    /// Takes the longest of the keywords that is there.
    pub fn longest<T: Copy>(&mut self, keywords: impl IntoIterator<Item = (&'static str, T)>) -> Option<T> {
        let matches = keywords.into_iter().filter(|(words, _)| self.clone().keyword(words));
        let (words, value) = matches.max_by_key(|(words, _)| words.len())?;
        self.keyword(words);
        Some(value)
    }

    fn take(&mut self, accept: fn(u8) -> bool) -> Option<Name> {
        let start = self.start();
        let end = self.text.skip_while(start, accept).min(self.end);
        self.at = end;
        let text = String::from_utf8_lossy(&self.text.bytes[start..end]).into_owned();
        (end > start).then(|| Name { text, span: self.text.span(start..end) })
    }

    pub fn name(&mut self) -> Option<Name> {
        self.peek().filter(|&byte| byte.is_ascii_alphabetic() || byte == b'_')?;
        self.take(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$')
    }

    pub fn digits(&mut self) -> Option<Name> {
        self.take(|byte| byte.is_ascii_digit())
    }

    /// The bytes outside character constants, each with the depth of the brackets around it.
    fn depths(&self) -> impl Iterator<Item = (usize, u8, i32)> + use<'a> {
        let (mut depth, mut quote) = (0, None);
        let text = self.text;
        (self.start()..self.end).filter_map(move |at| {
            let byte = text.bytes[at];
            match (quote, byte) {
                (Some(open), _) => quote = Some(open).filter(|&open| open != byte),
                (_, b'"' | b'\'') => quote = Some(byte),
                (_, b'(' | b'[' | b'{') => {
                    depth += 1;
                    return Some((at, byte, depth - 1));
                }
                _ => {
                    depth -= i32::from(matches!(byte, b')' | b']' | b'}'));
                    return Some((at, byte, depth));
                }
            }
            None
        })
    }

    /// Takes a bracketed group and returns what is inside.
    pub fn brackets(&mut self, open: u8) -> Option<Cursor<'a>> {
        self.peek().filter(|&byte| byte == open)?;
        let (close, ..) = self.depths().skip(1).find(|&(.., depth)| depth == 0)?;
        let inside = Cursor { at: self.start() + 1, end: close, ..*self };
        self.at = close + 1;
        Some(inside)
    }

    pub fn parentheses(&mut self) -> Fallible<Cursor<'a>> {
        let message = if self.peek() == Some(b'(') { "this '(' is not closed" } else { "expected '('" };
        self.brackets(b'(').map_or_else(|| fail(self.text.span(self.start()..self.start() + 1), message), Ok)
    }

    /// Splits at the first `mark` outside brackets.
    pub fn split_once(&self, mark: &str) -> Option<(Cursor<'a>, Cursor<'a>)> {
        let is_mark = |at: usize| self.text.bytes[at..self.end].starts_with(mark.as_bytes());
        let (at, ..) = self.depths().find(|&(at, _, depth)| depth == 0 && is_mark(at))?;
        Some((Cursor { end: at, ..*self }, Cursor { at: at + mark.len(), ..*self }))
    }

    pub fn split(&self, mark: &str) -> Vec<Cursor<'a>> {
        let (mut parts, mut rest) = (Vec::new(), *self);
        while let Some((part, after)) = rest.split_once(mark) {
            parts.push(part);
            rest = after;
        }
        parts.push(rest);
        parts
    }

    pub fn finish(&self) -> Fallible {
        if self.is_empty() { Ok(()) } else { fail(self.span(), "syntax error: expected the end of the statement") }
    }

    pub fn tokens(&self) -> Fallible<Vec<Spanned>> {
        let mut tokens = lex(self.text, self.at..self.end)?;
        for (_, token, _) in &mut tokens {
            if let Token::Text((text, _)) = token
                && self.has_escapes
            {
                *text = escapes::decode(text);
            }
        }
        Ok(tokens)
    }

    /// Takes a type's keyword and any `*8`, which the lexer would join to a name such as `d1`.
    pub fn type_keyword(&mut self) -> Option<Vec<Spanned>> {
        let before = *self;
        // In fixed form, `type offset` starts with `typeof` too.
        let is_whole = |(words, keyword): &(&str, TypeKeyword)| {
            let mut after = before;
            !matches!(keyword, TypeKeyword::TypeOf | TypeKeyword::ClassOf)
                || (after.keyword(words) && after.peek() == Some(b'('))
        };
        let keyword = self.longest(TYPE_KEYWORDS.iter().copied().filter(is_whole))?;
        let Span { start, end } = self.span_since(before);
        let mut tokens = vec![(start, Token::Type(keyword), end)];
        let mut after = *self;
        if let Some(size) = after.eat("*").then(|| after.digits()).flatten() {
            let number = Token::Integer(Literal { digits: size.text, kind: None });
            tokens.extend([(end, Token::Star, end), (size.span.start, number, size.span.end)]);
            *self = after;
        }
        Some(tokens)
    }

    /// Takes a whole type, as it stands before `function`.
    pub fn type_prefix(&mut self) -> Option<TypeSpec> {
        let mut after = *self;
        let sized = after.type_keyword()?.len() > 1;
        if !sized {
            after.eat("*");
            after.brackets(b'(');
        }
        let parsed = Cursor { end: after.at, ..*self }.type_spec().ok()?;
        *self = after;
        Some(parsed)
    }

    /// Tokens that open with a type; a bare name is a derived type.
    pub fn typed_tokens(&self) -> Fallible<Vec<Spanned>> {
        let mut tokens = self.tokens()?;
        promote_type(&mut tokens, 0);
        Ok(tokens)
    }

    pub fn type_spec(&self) -> Fallible<TypeSpec> {
        Ok(piece!(self.typed_tokens()?, self.span(), TypeSpec, Piece::TypeSpec(ty) => ty))
    }

    pub fn expr(&self) -> Fallible<Expr> {
        Ok(piece!(self.tokens()?, self.span(), Expr, Piece::Expr(expr) => expr))
    }

    pub fn optional_expr(&self) -> Fallible<Option<Expr>> {
        (!self.is_empty()).then(|| self.expr()).transpose()
    }

    pub fn args(&self) -> Fallible<Vec<Arg>> {
        Ok(piece!(self.tokens()?, self.span(), Args, Piece::Args(args) => args))
    }

    pub fn names(&self) -> Fallible<Vec<Name>> {
        self.args()?.iter().map(|arg| arg.name().map_or_else(|| fail(arg.span, "expected a name"), Ok)).collect()
    }

    /// Parses `leading` and then the text by a rule that yields a statement or a declaration.
    pub fn statement(&self, marker: Marker, mut leading: Vec<Spanned>) -> Fallible<StmtKind> {
        leading.extend(self.tokens()?);
        Cursor::statement_from(marker, leading, self.span())
    }

    pub fn statement_from(marker: Marker, tokens: Vec<Spanned>, span: Span) -> Fallible<StmtKind> {
        match parse_piece(marker, tokens, span)? {
            Piece::Stmt(kind) => Ok(kind),
            Piece::Declaration(declaration) => Ok(StmtKind::Declaration(Box::new(declaration))),
            _ => unreachable!("the marker yields a statement"),
        }
    }
}
