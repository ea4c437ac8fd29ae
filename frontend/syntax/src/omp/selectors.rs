//! Context selectors, such as `device={kind(cpu)}`.

use super::words::{commas, is, whole_leaf};
use crate::ast::Expr;
use crate::cursor::Cursor;
use fortile_openmp::{ClauseKind, Leaf};
use fortile_source::{Fallible, Span, fail};

/// A selector holds if all its traits do.
#[derive(Clone, Debug)]
pub struct Trait {
    pub kind: TraitKind,
    pub score: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TraitKind {
    /// The constructs of one selector must enclose each other in its order.
    Construct(Leaf),
    /// The properties are an open set, as are the vendors.
    Device(DeviceSet, DeviceTrait, Vec<String>),
    DeviceNumber(Expr),
    Vendor(Vec<String>),
    /// Clauses of `requires`.
    Requires(Vec<ClauseKind>),
    Condition(Expr),
    /// A construct, an extension or a requirement that only another implementation knows. It never holds.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeviceSet {
    /// Where the code runs.
    Device,
    /// Where a `target` region would.
    TargetDevice,
}

/// From the least specific to the most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeviceTrait {
    Kind,
    Arch,
    Isa,
}

pub fn selector(text: Cursor) -> Fallible<Vec<Trait>> {
    let mut traits = Vec::new();
    for whole in text.split(",") {
        let mut rest = whole;
        let (Some(set), true, Some(inside)) = (rest.name(), rest.eat("="), rest.brackets(b'{')) else {
            return fail(whole.span(), "expected a selector such as 'device={kind(cpu)}'");
        };
        rest.finish()?;
        for text in inside.split(",") {
            traits.push(context_trait(&set.text, text)?);
        }
    }
    Ok(traits)
}

fn context_trait(set: &str, whole: Cursor) -> Fallible<Trait> {
    let mut rest = whole;
    let Some(name) = rest.name() else { return fail(whole.span(), "expected the name of a trait") };
    let (mut score, mut properties) = (None, Vec::new());
    if let Some(mut inside) = rest.brackets(b'(') {
        if let Some((mut before, after)) = inside.split_once(":") {
            before.prefix("score");
            (score, inside) = (Some(before.expr()?), after);
        }
        properties = commas(inside);
    }
    rest.finish()?;
    let texts = || properties.iter().map(|text| text.spelling().trim_matches(['"', '\'']).into()).collect();
    let device = |which: DeviceTrait| {
        TraitKind::Device(if set == "device" { DeviceSet::Device } else { DeviceSet::TargetDevice }, which, texts())
    };
    let expression = || match properties[..] {
        [only] => only.expr(),
        _ => fail(whole.span(), format!("'{}' takes one expression", name.text)),
    };
    let bare_name = whole.split_once("(").map_or(whole, |parts| parts.0);
    let kind = match (set, name.text.as_str()) {
        ("construct", _) => whole_leaf(bare_name, Leaf::ALL).map_or(TraitKind::Foreign, TraitKind::Construct),
        ("device" | "target_device", "kind") => device(DeviceTrait::Kind),
        ("device" | "target_device", "arch") => device(DeviceTrait::Arch),
        ("device" | "target_device", "isa") => device(DeviceTrait::Isa),
        ("target_device", "device_num") => TraitKind::DeviceNumber(expression()?),
        ("implementation", "vendor") => TraitKind::Vendor(texts()),
        ("implementation", "requires") => requirements(&properties),
        ("implementation", _) => requirements(&[bare_name]),
        ("user", "condition") => TraitKind::Condition(expression()?),
        (_, other) => return fail(whole.span(), format!("'{other}' is not a trait of the set '{set}'")),
    };
    Ok(Trait { kind, score, span: whole.span() })
}

fn requirements(texts: &[Cursor]) -> TraitKind {
    let requirement = |text: &Cursor| Leaf::Requires.clauses().iter().copied().find(|kind| is(*text, kind.name()));
    texts.iter().map(requirement).collect::<Option<_>>().map_or(TraitKind::Foreign, TraitKind::Requires)
}
