//! What the grammar's one public rule returns, and the helpers of its actions.

use crate::ast::{
    Arg, Declaration, Entity, Expr, ExprKind, Label, Listed, Literal, LoopControl, Name, Operator, StmtKind, TypeSpec,
};
use crate::grammar::PieceParser;
use crate::lexer::{Marker, Spanned, Token};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use lalrpop_util::ParseError;

pub enum Piece {
    Expr(Expr),
    Args(Vec<Arg>),
    TypeSpec(TypeSpec),
    Listed(Vec<Listed>),
    Declaration(Declaration),
    Stmt(StmtKind),
    Controlled(Vec<Arg>, Vec<Expr>),
    Heading(Name, Vec<Arg>, Vec<(Name, Vec<Arg>)>),
}

/// Parses `tokens` by the rule that `marker` names; `whole` is where to point if they end too soon.
pub fn parse_piece(marker: Marker, tokens: Vec<Spanned>, whole: Span) -> Fallible<Piece> {
    let tokens = [(whole.start, Token::Marker(marker), whole.start)].into_iter().chain(tokens);
    PieceParser::new().parse(tokens.map(Ok)).map_err(|error| match error {
        ParseError::User { error } => error,
        ParseError::UnrecognizedToken { token: (start, _, end), expected } => {
            Diagnostic::error(Span { start, end }, format!("syntax error: expected {}", describe(&expected)))
        }
        ParseError::UnrecognizedEof { expected, .. } => {
            let last = Span { start: whole.end.saturating_sub(1), end: whole.end };
            Diagnostic::error(last, format!("the statement ends too soon: expected {}", describe(&expected)))
        }
        ParseError::ExtraToken { .. } | ParseError::InvalidToken { .. } => Diagnostic::error(whole, "syntax error"),
    })
}

fn describe(expected: &[String]) -> String {
    let has = |token: &str| expected.iter().any(|name| name.trim_matches('"') == token);
    if has("real") && has("name") {
        return "an expression".into();
    }
    let words = [("name", "a name"), ("integer", "an integer"), ("type", "a type"), ("**", "an operator")];
    let mut options: Vec<String> = words.iter().filter(|word| has(word.0)).map(|word| word.1.into()).collect();
    options.extend([",", ")", "]", "::", "="].iter().filter(|mark| has(mark)).map(|mark| format!("'{mark}'")));
    if options.is_empty() {
        options.extend(expected.iter().map(|name| name.replace('"', "'")));
    }
    if options.is_empty() { "the end of the statement".into() } else { options.join(" or ") }
}

pub fn node(start: u32, kind: ExprKind, end: u32) -> Expr {
    Expr { kind, span: Span { start, end: end.max(start + 1) } }
}

pub fn binary(left: Expr, operator: Operator, right: Expr) -> Expr {
    Expr { span: left.span.to(right.span), kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)) }
}

pub fn unary(start: u32, operator: Operator, operand: Expr) -> Expr {
    let end = operand.span.end;
    node(start, ExprKind::Unary(operator, Box::new(operand)), end)
}

pub fn entity(name: Name, dimensions: Option<Vec<Arg>>) -> Entity {
    Entity { name, dimensions, codimensions: None, length: None, initialiser: None }
}

pub fn block_name(start: u32, name: Option<Name>, end: u32) -> Listed {
    Listed::Group(Name { text: name.map(|name| name.text).unwrap_or_default(), span: Span { start, end } })
}

pub fn label(expr: &Expr) -> Fallible<Label> {
    match &expr.kind {
        ExprKind::Integer(Literal { digits, kind: None }) if digits.len() <= 5 => {
            Ok(digits.parse().unwrap_or_default())
        }
        _ => fail(expr.span, "expected a statement label"),
    }
}

/// A list in parentheses: one expression, a complex constant, or an implied do.
pub fn parenthesised(span: Span, mut items: Vec<(Option<Name>, Expr)>) -> Fallible<ExprKind> {
    let Some(control) = items.iter().position(|item| item.0.is_some()) else {
        let mut parts = items.into_iter().map(|item| Box::new(item.1));
        return match (parts.next(), parts.next(), parts.next()) {
            (Some(only), None, _) => Ok(ExprKind::Paren(only)),
            (Some(real), Some(imaginary), None) => Ok(ExprKind::Complex(real, imaginary)),
            _ => fail(span, "a list in parentheses needs a loop control, such as 'i = 1, n'"),
        };
    };
    let mut tail = items.split_off(control).into_iter();
    match (tail.next(), tail.next(), tail.next(), tail.next()) {
        (Some((Some(variable), lower)), Some((None, upper)), step @ (None | Some((None, _))), None) if control > 0 => {
            let control = LoopControl { variable, lower, upper, step: step.map(|step| step.1) };
            Ok(ExprKind::ImpliedDo(items.into_iter().map(|item| item.1).collect(), Box::new(control)))
        }
        _ => fail(span, "an implied do is written '(items, variable = first, last[, step])'"),
    }
}
