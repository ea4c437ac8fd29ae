//! The first statement of a subroutine, a function, an entry or a submodule.

use crate::ast::{Ancestry, Arg, ArgValue, Dummy, Heading, Prefix, UnitKind};
use crate::attributes::binding;
use crate::classify::{Context, last_name};
use crate::cursor::{Cursor, piece};
use crate::pieces::Piece;
use fortile_source::{Fallible, fail};

const PREFIXES: [(&str, Prefix); 6] = [
    ("elemental", Prefix::Elemental),
    ("impure", Prefix::Impure),
    ("module", Prefix::Module),
    ("non_recursive", Prefix::NonRecursive),
    ("pure", Prefix::Pure),
    ("recursive", Prefix::Recursive),
];

/// Nothing if the statement is of another kind.
pub fn procedure_heading(mut rest: Cursor, context: Context) -> Fallible<Option<Heading>> {
    let (mut prefixes, mut result_type) = (Vec::new(), None);
    let kind = loop {
        let may_be_separate = matches!(context, Context::Interface | Context::Contained);
        let allowed = PREFIXES.into_iter().filter(|prefix| prefix.1 != Prefix::Module || may_be_separate);
        if let Some(prefix) = rest.longest(allowed) {
            prefixes.push(prefix);
        } else if let Some(kind) =
            rest.longest([("subroutine", UnitKind::Subroutine), ("function", UnitKind::Function)])
        {
            break kind;
        } else if context != Context::Body
            && result_type.is_none()
            && let Some(ty) = rest.type_prefix()
        {
            result_type = Some(ty);
        } else {
            return Ok(None);
        }
    };
    if result_type.is_some() && (kind == UnitKind::Subroutine || !rest.bytes().contains(&b'(')) {
        return Ok(None);
    }
    Ok(Some(Heading { prefixes, result_type, ..heading(kind, rest)? }))
}

/// From the name on.
pub fn heading(kind: UnitKind, rest: Cursor) -> Fallible<Heading> {
    let (name, args, suffixes) = piece!(rest.tokens()?, rest.span(), Heading, Piece::Heading(a, b, c) => (a, b, c));
    let mut heading = Heading { dummies: args.iter().map(dummy).collect::<Fallible<_>>()?, ..Heading::new(kind, name) };
    for (word, args) in suffixes {
        match (word.text.as_str(), &args[..]) {
            ("result", [arg]) if let Some(name) = arg.name() => heading.result = Some(name),
            ("bind", _) => heading.binding = Some(binding(&args, word.span)?),
            _ => return fail(word.span, "expected 'result(name)' or 'bind(c)'"),
        }
    }
    Ok(heading)
}

pub fn submodule(mut rest: Cursor) -> Fallible<Heading> {
    let (whole, mut inside) = (rest.span(), rest.parentheses()?);
    let (module, has_parent, parent) = (inside.name(), inside.eat(":"), inside.name());
    inside.finish()?;
    match (module, last_name(rest)?) {
        (Some(module), Some(name)) if has_parent == parent.is_some() => {
            let ancestry = Ancestry { module, parent };
            Ok(Heading { ancestry: Some(ancestry), ..Heading::new(UnitKind::Submodule, name) })
        }
        _ => fail(whole, "expected 'submodule (module[:parent]) name'"),
    }
}

fn dummy(arg: &Arg) -> Fallible<Dummy> {
    match (&arg.value, arg.name()) {
        (ArgValue::Star(None), _) => Ok(Dummy::AlternateReturn),
        (_, Some(name)) => Ok(Dummy::Named(name)),
        _ => fail(arg.span, "expected the name of a dummy argument"),
    }
}
