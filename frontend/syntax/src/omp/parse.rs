//! Splits a directive into its leaves and clauses. Blanks are optional, since fixed form has none.

use super::{Clause, ClauseKind, Directive, Item, ItemValue, Leaf, Sections, Trait};
use crate::ast::StmtKind;
use crate::classify::{Context, Line, statement};
use crate::cursor::Cursor;
use fortile_source::{Diagnostic, Fallible, fail, unsupported};

const REFUSED: &[&str] = &[
    "interop",
    "fuse",
    "interchange",
    "reverse",
    "split",
    "stripe",
    "taskgraph",
    "task_iteration",
    "groupprivate",
    "workdistribute",
    "declare induction",
    "declare_induction",
];

pub(crate) fn parse(text: Cursor) -> Fallible<Directive> {
    let mut rest = text;
    let leaves = leaves(&mut rest)?;
    let mut directive = Directive { leaves, argument: Vec::new(), clauses: Vec::new(), span: text.span() };
    loop {
        if rest.peek() == Some(b'(') && directive.argument.is_empty() {
            directive.argument = argument(directive.leaves[0], rest.parentheses()?)?;
        }
        rest.eat(",");
        // OpenMP 6.0 writes the combiner as a clause.
        if directive.leaves == [Leaf::DeclareReduction] && directive.argument.len() == 2 && rest.prefix("combiner") {
            directive.argument.push(vec![statement_item(rest.parentheses()?)?]);
            continue;
        }
        if rest.is_empty() {
            let lacks_combiner = directive.leaves == [Leaf::DeclareReduction] && directive.argument.len() == 2;
            return if lacks_combiner { fail(directive.span, "this needs a combiner") } else { Ok(directive) };
        }
        let clause = clause(&mut rest, &directive)?;
        directive.clauses.push(clause);
    }
}

/// Takes a leaf's name, whose words may be joined by blanks, by nothing or by underscores.
fn leaf(rest: &mut Cursor, candidates: &[Leaf]) -> Option<Leaf> {
    let take = |leaf: Leaf| {
        let mut after = *rest;
        (after.prefix(leaf.name()) || after.prefix(&leaf.name().replace(' ', "_"))).then_some((leaf, after))
    };
    let (found, after) = candidates.iter().copied().filter_map(take).max_by_key(|(leaf, _)| leaf.name().len())?;
    *rest = after;
    Some(found)
}

fn leaves(rest: &mut Cursor) -> Fallible<Vec<Leaf>> {
    let whole = *rest;
    if let Some(name) = rest.longest(REFUSED.iter().map(|&name| (name, name))) {
        return unsupported(whole.span(), format!("the '{name}' directive"));
    }
    let mut found: Vec<Leaf> = leaf(rest, Leaf::ALL).into_iter().collect();
    while let Some(inner) = found.last().and_then(|outer| leaf(rest, outer.combines_with())) {
        found.push(inner);
    }
    if found.is_empty() || !rest.at_boundary() {
        let word = { whole }.name().map_or_else(|| " ".into(), |name| name.text);
        let error = Diagnostic::error(whole.span(), "unknown OpenMP directive");
        return Err(error.suggesting(&word, Leaf::ALL.iter().map(|leaf| leaf.name())));
    }
    Ok(found)
}

fn clause(rest: &mut Cursor, directive: &Directive) -> Fallible<Clause> {
    let before = *rest;
    let Some(kind) = rest.longest(ClauseKind::ALL.iter().map(|&kind| (kind.name(), kind))) else {
        let Some(word) = rest.name() else { return fail(rest.span(), "syntax error: expected a clause") };
        let allowed = directive.leaves.iter().flat_map(|leaf| leaf.clauses()).map(|kind| kind.name());
        let inner = directive.leaves.iter().flat_map(|leaf| leaf.combines_with()).map(|leaf| leaf.name());
        return Err(Diagnostic::error(word.span, format!("unknown clause '{}'", word.text))
            .suggesting(&word.text, allowed.chain(inner)));
    };
    let is_meta = matches!(directive.leaves[0], Leaf::Metadirective | Leaf::BeginMetadirective);
    let mut sections = Vec::new();
    // In `flush release (x)` the list belongs to the directive.
    if rest.peek() == Some(b'(') && directive.leaves != [Leaf::Flush] {
        let inside = rest.parentheses()?;
        sections = match kind {
            ClauseKind::Initializer => vec![vec![statement_item(inside)?]],
            ClauseKind::Match => vec![selector(inside)?],
            ClauseKind::When => match inside.split_once(":") {
                Some((context, variant)) => vec![selector(context)?, variant_item(variant)?],
                None => return fail(inside.span(), "expected 'selector: directive'"),
            },
            ClauseKind::Default | ClauseKind::Otherwise if is_meta => vec![variant_item(inside)?],
            _ => lists(inside)?,
        };
    }
    Ok(Clause { kind, sections, span: rest.span_since(before) })
}

fn argument(leaf: Leaf, inside: Cursor) -> Fallible<Sections> {
    let types = |list: Cursor| {
        list.split(",").into_iter().map(|ty| Ok(item_of(ty, ItemValue::Type(ty.type_spec()?)))).collect::<Fallible<_>>()
    };
    match (leaf, &inside.split(":")[..]) {
        (Leaf::DeclareReduction, &[name, list, combiner]) => {
            Ok(vec![vec![item(name)?], types(list)?, vec![statement_item(combiner)?]])
        }
        (Leaf::DeclareReduction, &[name, list]) => Ok(vec![vec![item(name)?], types(list)?]),
        (Leaf::DeclareReduction, _) => fail(inside.span(), "expected 'identifier : types : combiner'"),
        (Leaf::DeclareMapper, [name @ .., ty, _, variable]) => {
            Ok(vec![name.iter().map(|&name| item(name)).collect::<Fallible<_>>()?, types(*ty)?, vec![item(*variable)?]])
        }
        (Leaf::DeclareMapper, _) => fail(inside.span(), "expected '[identifier :] type :: variable'"),
        _ => lists(inside),
    }
}

pub fn lists(inside: Cursor) -> Fallible<Sections> {
    inside
        .split(":")
        .into_iter()
        .map(|section| section.split(",").into_iter().filter(|item| !item.is_empty()).map(item).collect())
        .collect()
}

fn item_of(text: Cursor, value: ItemValue) -> Item {
    Item { text: text.spelling(), value, span: text.span() }
}

fn item(text: Cursor) -> Fallible<Item> {
    let is_word = match text.bytes() {
        [b'/', .., b'/'] | [b'+' | b'-' | b'*'] => true,
        [b'.', inner @ .., b'.'] => inner.iter().all(u8::is_ascii_alphabetic) && !matches!(inner, b"true" | b"false"),
        words => words.contains(&b' ') && words.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b' '),
    };
    let mut rest = text;
    if let Some(inside) = rest.keyword("iterator").then(|| rest.brackets(b'(')).flatten() {
        // An iterator counts in 64 bits whatever type it names.
        let ranges =
            inside.split(",").into_iter().map(|range| range.split_once("::").map_or(range, |(_, range)| range).args());
        let name = crate::ast::Name { text: "iterator".into(), span: text.span() };
        let kind = crate::ast::ExprKind::Apply(Box::new(name.into()), ranges.collect::<Fallible<Vec<_>>>()?.concat());
        return Ok(item_of(text, ItemValue::Expr(crate::ast::Expr { kind, span: text.span() })));
    }
    Ok(item_of(text, if is_word { ItemValue::Word } else { ItemValue::Expr(text.expr()?) }))
}

/// An assignment, or a subroutine call without `call`.
fn statement_item(text: Cursor) -> Fallible<Item> {
    let kind = match text.split_once("=").map(|_| statement(text, Context::Body)).transpose()? {
        Some(Line::Simple(kind)) => kind,
        _ => StmtKind::Call(text.expr()?),
    };
    Ok(item_of(text, ItemValue::Statement(kind)))
}

fn variant_item(text: Cursor) -> Fallible<Vec<Item>> {
    let variant = (!text.is_empty()).then(|| parse(text)).transpose()?;
    Ok(variant.map(|variant| item_of(text, ItemValue::Directive(Box::new(variant)))).into_iter().collect())
}

fn selector(text: Cursor) -> Fallible<Vec<Item>> {
    let set = |whole: Cursor| {
        let mut rest = whole;
        let (Some(name), true, Some(inside)) = (rest.name(), rest.eat("="), rest.brackets(b'{')) else {
            return fail(whole.span(), "expected a selector such as 'device={kind(cpu)}'");
        };
        rest.finish()?;
        Ok(item_of(
            whole,
            ItemValue::Traits(name.text, inside.split(",").into_iter().map(context_trait).collect::<Fallible<_>>()?),
        ))
    };
    text.split(",").into_iter().map(set).collect()
}

fn context_trait(mut text: Cursor) -> Fallible<Trait> {
    let Some(name) = text.name() else { return fail(text.span(), "expected the name of a trait") };
    let mut found = Trait { name: name.text, score: None, properties: Vec::new() };
    if let Some(mut inside) = text.brackets(b'(') {
        if let Some((mut score, properties)) = inside.split_once(":") {
            score.prefix("score");
            (found.score, inside) = (Some(score.expr()?), properties);
        }
        found.properties = inside.split(",").into_iter().map(item).collect::<Fallible<_>>()?;
    }
    text.finish().map(|()| found)
}
