//! Tells what the words in a declaration mean.

use crate::ast::{Access, Arg, Attribute, AttributeKind, Binding, Intent, Name, Nature, TypeSpec};
use fortile_source::{Diagnostic, Fallible, Span, fail};

/// Those that take no parentheses.
const PLAIN: &[(&str, AttributeKind)] = &[
    ("abstract", AttributeKind::Abstract),
    ("allocatable", AttributeKind::Allocatable),
    ("asynchronous", AttributeKind::Asynchronous),
    ("contiguous", AttributeKind::Contiguous),
    ("deferred", AttributeKind::Deferred),
    ("external", AttributeKind::External),
    ("intrinsic", AttributeKind::Intrinsic),
    ("kind", AttributeKind::Kind),
    ("len", AttributeKind::Len),
    ("no_arg_check", AttributeKind::NoArgCheck),
    ("non_overridable", AttributeKind::NonOverridable),
    ("nopass", AttributeKind::NoPass),
    ("optional", AttributeKind::Optional),
    ("parameter", AttributeKind::Parameter),
    ("pointer", AttributeKind::Pointer),
    ("private", AttributeKind::Access(Access::Private)),
    ("protected", AttributeKind::Protected),
    ("public", AttributeKind::Access(Access::Public)),
    ("save", AttributeKind::Save),
    ("target", AttributeKind::Target),
    ("value", AttributeKind::Value),
    ("volatile", AttributeKind::Volatile),
];

pub fn attribute(word: Name, args: Vec<Arg>) -> Fallible<Attribute> {
    let Name { text, span } = word;
    let kind = match text.as_str() {
        "bind" => AttributeKind::Bind(binding(&args, span)?),
        "codimension" => AttributeKind::Codimension(args),
        "dimension" => AttributeKind::Dimension(args),
        "extends" => AttributeKind::Extends(Box::new(TypeSpec::naming(only_name(&args, span)?))),
        "intent" => AttributeKind::Intent(intent(&args, span)?),
        "pass" if args.is_empty() => AttributeKind::Pass(None),
        "pass" => AttributeKind::Pass(Some(only_name(&args, span)?)),
        _ => match PLAIN.iter().find(|known| known.0 == text) {
            Some((_, kind)) if args.is_empty() => kind.clone(),
            Some(_) => return fail(span, format!("'{text}' takes no parentheses here")),
            None => {
                let known = PLAIN.iter().map(|known| known.0).chain(["bind", "dimension", "intent"]);
                return Err(Diagnostic::error(span, format!("unknown attribute '{text}'")).suggesting(&text, known));
            }
        },
    };
    Ok(Attribute { kind, span })
}

fn only_name(args: &[Arg], span: Span) -> Fallible<Name> {
    match args {
        [only] if let Some(name) = only.name() => Ok(name),
        _ => fail(span, "expected one name in parentheses after this"),
    }
}

fn only_word(args: &[Arg]) -> Option<String> {
    if let [only] = args { only.name().map(|name| name.text) } else { None }
}

fn intent(args: &[Arg], span: Span) -> Fallible<Intent> {
    match only_word(args).as_deref() {
        Some("in") => Ok(Intent::In),
        Some("out") => Ok(Intent::Out),
        Some("inout") => Ok(Intent::InOut),
        _ => fail(span, "the intent is 'in', 'out' or 'inout'"),
    }
}

pub fn binding(args: &[Arg], span: Span) -> Fallible<Binding> {
    let (language, rest) = args.split_at(args.len().min(1));
    let is_label = |arg: &Arg| arg.keyword.as_ref().is_some_and(|keyword| keyword.text == "name");
    match (only_word(language).as_deref(), rest) {
        (Some("c"), []) => Ok(Binding { label: None, is_gfortran: false }),
        (Some(language @ ("c" | "gfortran")), [arg]) if let Some(label) = arg.expr().filter(|_| is_label(arg)) => {
            Ok(Binding { label: Some(Box::new(label.clone())), is_gfortran: language == "gfortran" })
        }
        _ => fail(span, "expected 'bind(c)' or 'bind(c, name=label)'"),
    }
}

pub fn nature(word: Name) -> Fallible<Nature> {
    match word.text.as_str() {
        "intrinsic" => Ok(Nature::Intrinsic),
        "non_intrinsic" => Ok(Nature::NonIntrinsic),
        _ => fail(word.span, "expected 'intrinsic' or 'non_intrinsic'"),
    }
}
