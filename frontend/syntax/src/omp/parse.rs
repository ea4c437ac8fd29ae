//! Splits a directive into its leaves, its argument and its clauses.

use super::clauses::{self, reduction_identifier, statement_without_call};
use super::words::{items, leaf, name};
use super::{Argument, DeclaredMapper, DeclaredReduction, Directive, MapperIdentifier};
use crate::cursor::Cursor;
use fortile_openmp::{Association, ClauseKind, Leaf, directive_name};
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};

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

/// A directive in pieces, none of which is parsed yet.
struct Outline<'a> {
    leaves: Vec<Leaf>,
    /// The stretches between the colons of the argument.
    argument: Vec<Cursor<'a>>,
    clauses: Vec<(ClauseKind, Option<Cursor<'a>>, Span)>,
}

pub(crate) fn parse(text: Cursor) -> Fallible<Directive> {
    let (outline, span) = (outline(text)?, text.span());
    let mut clauses = Vec::new();
    for &(kind, inside, span) in &outline.clauses {
        clauses.extend(clauses::clauses(&outline.leaves, kind, inside, span)?);
    }
    let first = outline.leaves[0];
    let argument = argument(first, &outline.argument, span)?;
    let text = if first.association() == Association::Declarative { outline.module_line() } else { String::new() };
    Ok(Directive { leaves: outline.leaves, argument, clauses, text, span })
}

fn outline(mut rest: Cursor) -> Fallible<Outline> {
    let mut outline = Outline { leaves: leaves(&mut rest)?, argument: Vec::new(), clauses: Vec::new() };
    loop {
        if rest.peek() == Some(b'(') && outline.argument.is_empty() {
            outline.argument = rest.parentheses()?.split(":");
        }
        rest.eat(",");
        if rest.is_empty() {
            return Ok(outline);
        }
        // OpenMP 6.0 writes the combiner as a clause.
        if outline.leaves == [Leaf::DeclareReduction] && outline.argument.len() == 2 && rest.prefix("combiner") {
            outline.argument.push(rest.parentheses()?);
            continue;
        }
        let before = rest;
        let kind = clause_name(&mut rest, &outline.leaves)?;
        // In `flush release (x)` the list belongs to the directive.
        let has_arguments = rest.peek() == Some(b'(') && outline.leaves != [Leaf::Flush];
        let inside = if has_arguments { Some(rest.parentheses()?) } else { None };
        outline.clauses.push((kind, inside, rest.span_since(before)));
    }
}

pub fn refused_directive(mut text: Cursor) -> Option<&'static str> {
    text.longest(REFUSED.iter().map(|&name| (name, name)))
}

pub fn leaves(rest: &mut Cursor) -> Fallible<Vec<Leaf>> {
    let whole = *rest;
    if let Some(name) = refused_directive(whole) {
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

fn clause_name(rest: &mut Cursor, leaves: &[Leaf]) -> Fallible<ClauseKind> {
    if let Some(kind) = rest.longest(ClauseKind::ALL.iter().map(|&kind| (kind.name(), kind))) {
        return Ok(kind);
    }
    let Some(word) = rest.name() else { return fail(rest.span(), "syntax error: expected a clause") };
    let allowed = leaves.iter().flat_map(|leaf| leaf.clauses()).map(|kind| kind.name());
    let inner = leaves.iter().flat_map(|leaf| leaf.combines_with()).map(|leaf| leaf.name());
    let error = Diagnostic::error(word.span, format!("unknown clause '{}'", word.text));
    Err(error.suggesting(&word.text, allowed.chain(inner)))
}

fn argument(leaf: Leaf, sections: &[Cursor], span: Span) -> Fallible<Argument> {
    use Leaf::*;
    let is_absent = sections.iter().all(Cursor::is_empty);
    Ok(match (leaf, sections) {
        (Threadprivate | DeclareReduction | DeclareVariant | DeclareMapper | Depobj, _) if is_absent => {
            return fail(span, format!("'{}' needs an argument in parentheses", leaf.name()));
        }
        _ if is_absent => Argument::None,
        (Critical, &[lock]) => Argument::Lock(name(lock)?),
        (Threadprivate | DeclareTarget | Allocate | Flush | Depobj, &[list]) => Argument::List(items(list)?),
        (DeclareSimd, &[procedure]) => Argument::Procedure(name(procedure)?),
        (DeclareVariant, &[variant]) => Argument::Variant { base: None, variant: name(variant)? },
        (DeclareVariant, &[base, variant]) => Argument::Variant { base: Some(name(base)?), variant: name(variant)? },
        (DeclareReduction, &[identifier, types, combiner]) => Argument::Reduction(Box::new(DeclaredReduction {
            identifier: reduction_identifier(identifier)?,
            types: types.split(",").iter().map(Cursor::type_spec).collect::<Fallible<_>>()?,
            combiner: statement_without_call(combiner)?,
        })),
        (DeclareReduction, [_, _]) => return fail(span, "this needs a combiner"),
        (DeclareReduction, _) => return fail(span, "expected 'identifier : types : combiner'"),
        (DeclareMapper, [identifier @ .., ty, between, variable]) if between.is_empty() && identifier.len() < 2 => {
            let identifier = match identifier {
                [written] => clauses::mapper_identifier(*written)?,
                _ => MapperIdentifier::Default(span),
            };
            Argument::Mapper(Box::new(DeclaredMapper { identifier, ty: ty.type_spec()?, variable: name(*variable)? }))
        }
        (DeclareMapper, _) => return fail(span, "expected '[identifier :] type :: variable'"),
        _ => return fail(sections[0].span(), format!("'{}' takes no such argument", leaf.name())),
    })
}

impl Outline<'_> {
    fn module_line(&self) -> String {
        let mut line = format!("!$omp {}{}", directive_name(&self.leaves), bracketed(&self.argument));
        for (kind, inside, _) in &self.clauses {
            line += &format!(" {}{}", kind.name(), bracketed(&inside.map_or(Vec::new(), |inside| inside.split(":"))));
        }
        line
    }
}

fn bracketed(sections: &[Cursor]) -> String {
    let Some((first, others)) = sections.split_first() else { return String::new() };
    let mut text = format!("({}", without_blanks(*first));
    for section in others {
        // An empty section lies inside `::`.
        text += if section.is_empty() { ":" } else { ": " };
        text += &without_blanks(*section);
    }
    text + ")"
}

/// Those in character constants stay.
fn without_blanks(text: Cursor) -> String {
    let mut quote = None;
    let keeps = |&letter: &char| {
        match quote {
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            Some(open) if open == letter => quote = None,
            _ => {}
        }
        letter != ' ' || quote.is_some()
    };
    String::from_utf8_lossy(text.bytes()).chars().filter(keeps).collect()
}
