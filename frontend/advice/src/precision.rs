//! Values that lose digits on their way to a variable, or never had them.

use crate::Subject;
use fortile_names::{Kind, Value};
use fortile_source::{Diagnostic, Span};
use fortile_syntax::ast::Initialiser;
use fortile_tree::constant::Real;
use fortile_tree::{Constant, Expr, ExprKind, StmtKind, Type};

fn loses(from: Type, to: Type) -> bool {
    match (from, to) {
        (Type::Real(_) | Type::Complex(_), Type::Integer(_)) | (Type::Complex(_), Type::Real(_)) => true,
        _ => from.is_integer() == to.is_integer() && from.is_numeric() && to.is_numeric() && to.kind() < from.kind(),
    }
}

/// One that the source spells out, with `int` or `real`, is meant.
pub fn lossy_conversions(subject: &Subject) -> Vec<Diagnostic> {
    let lossy = subject.statements().into_iter().filter_map(|statement| {
        let StmtKind::Assign(target, value @ Expr { kind: ExprKind::Convert(given), .. }) = &statement.kind else {
            return None;
        };
        // Assignments that the compiler makes have one place for both sides.
        let is_implied = given.span == value.span && target.span != value.span;
        let [from, to] = [given.ty, value.ty].map(|ty| subject.program.describe_type(ty));
        (is_implied && loses(given.ty, value.ty)).then(|| {
            Diagnostic::warning(value.span, format!("this converts {from} to {to}, which may change the value"))
        })
    });
    lossy.collect()
}

/// A warning if the text at `span` is a literal of default kind, whose digits the wider `value` does not have.
fn short_literal(subject: &Subject, span: Span, value: &Constant) -> Option<Diagnostic> {
    let Constant::Real(value) = *value else { return None };
    let text = std::str::from_utf8(subject.sources.text(span)?).ok()?.trim_start_matches(['-', '+', ' ']);
    let is_literal =
        text.starts_with(|first: char| first.is_ascii_digit() || first == '.') && text.parse::<f64>().is_ok();
    if !is_literal || !text.contains(['.', 'e', 'E']) || value.kind() <= 4 {
        return None;
    }
    let [short, whole] = [4, value.kind()]
        .map(|kind| Some(Real::parse(&text.to_ascii_lowercase(), kind)?.to_kind(value.kind()).to_f64()));
    (short != whole && short == Some(value.to_f64().abs())).then(|| {
        Diagnostic::warning(span, format!("{text} has single precision, so here it is {}", value.to_f64().abs()))
            .with_help(format!("give it a kind, as in {text}_{}", value.kind()))
    })
}

pub fn short_literals(subject: &Subject) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for expression in subject.statements().into_iter().flat_map(|statement| statement.expressions()) {
        expression.walk(&mut |part| {
            warnings.extend(part.as_constant().and_then(|value| short_literal(subject, part.span, value)))
        });
    }
    for (_, entity, symbol) in subject.entities() {
        let given = match (&entity.kind, entity.declared.initialiser, &symbol.class) {
            (Kind::Constant(Value::Written(written)), _, fortile_tree::Class::Constant(value)) => {
                Some((written.span, value))
            }
            (_, Some(Initialiser::Value(written)), _) => symbol.initial.as_ref().map(|value| (written.span, value)),
            _ => None,
        };
        warnings.extend(given.and_then(|(span, value)| short_literal(subject, span, value)));
    }
    warnings
}
