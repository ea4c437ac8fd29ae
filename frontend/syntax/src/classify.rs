//! Decides what kind of statement a line is, and parses it. No keyword is reserved.

use crate::ast::{
    Arg, ArgValue, BlockNumber, CrayPointer, Declaration, Entity, Expr, Group, Guard, Heading, ImageVerb, IndexHeader,
    InterfaceKind, IoVerb, Label, Listed, Locality, LoopControl, LoopKind, Name, Stmt, StmtKind, TypeKeyword, UnitKind,
};
use crate::cursor::{Cursor, piece};
use crate::headings::{self, heading, procedure_heading};
use crate::lexer::{Marker, TYPE_KEYWORDS, Token};
use crate::omp::{self, Directive};
use crate::pieces::{Piece, entity, label};
use crate::{objects, structures};
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};

/// One statement, before blocks are matched.
pub enum Line {
    Simple(StmtKind),
    /// Opens a construct, whose blocks are still empty. A `do` may name its last statement.
    Open(StmtKind, Option<Label>),
    Else(Option<Expr>),
    ElseWhere(Option<Expr>),
    Case(Option<Vec<Arg>>),
    Guard(Guard),
    /// The keyword after `end`, or nothing, and the name after that.
    End(&'static str, Option<Name>),
    Contains,
    Heading(Heading),
    Enumerators(Vec<Entity>),
    Specifics(Vec<Name>),
    /// With the fields that it declares, if it stands in another.
    Structure(Name, Option<StmtKind>),
    Records(Vec<StmtKind>),
    Directive(Directive),
    EndDirective(Directive),
}

/// What surrounds a statement, where the text alone is ambiguous.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    BetweenUnits,
    /// After `contains`.
    Contained,
    Interface,
    Body,
}

const MOST_GOVERNORS: u8 = 10;

type Rule = fn(Cursor) -> Fallible<Line>;

const ATTRIBUTES: &[&str] = &[
    "allocatable",
    "asynchronous",
    "bind",
    "codimension",
    "contiguous",
    "dimension",
    "external",
    "intent",
    "intrinsic",
    "optional",
    "pointer",
    "private",
    "protected",
    "public",
    "save",
    "target",
    "value",
    "volatile",
];

const BLOCK_KEYWORDS: &[&str] = &[
    "associate",
    "block",
    "block data",
    "do",
    "enum",
    "forall",
    "function",
    "if",
    "interface",
    "module",
    "program",
    "select",
    "structure",
    "subroutine",
    "type",
    "where",
    "submodule",
    "procedure",
    "critical",
];

const REFUSED: &[(&str, &str)] = &[
    ("change team", "teams of images"),
    ("form team", "teams of images"),
    ("sync team", "teams of images"),
    // What stands for the entities of gfortran's module files that cannot be used.
    ("gfortran allocatable", "an allocatable or a pointer that gfortran has compiled"),
    ("gfortran argument", "a procedure that gfortran has compiled, and passes a value or a callback in its own way"),
    ("gfortran object", "a polymorphic entity, or an extended type or one with bindings, that gfortran has compiled"),
    ("gfortran other", "an entity of this sort that gfortran has compiled"),
    ("gfortran result", "a function that gfortran has compiled, and returns an array, a structure or a varying length"),
    ("unsigned", "unsigned integers"),
    ("union", "unions in a structure"),
];

const RULES: &[(&str, Rule)] = &[
    ("allocate", allocate),
    ("assign", assign_label),
    ("associate", |rest| Ok(Line::Open(rest.statement(Marker::Associate, Vec::new())?, None))),
    ("abstract interface", |rest| rest.finish().map(|()| interface(InterfaceKind::Abstract))),
    ("backspace", |rest| io(IoVerb::Backspace, rest)),
    ("block", |rest| rest.finish().map(|()| Line::Open(StmtKind::Block(BlockNumber::default(), Vec::new()), None))),
    ("block data", |rest| unit_heading(UnitKind::BlockData, rest)),
    ("call", |rest| Ok(Line::Simple(StmtKind::Call(rest.expr()?)))),
    ("case", case),
    ("close", |rest| io(IoVerb::Close, rest)),
    ("common", |rest| Ok(declaration(Declaration::Common(groups(rest)?)))),
    ("contains", |rest| rest.finish().map(|()| Line::Contains)),
    ("continue", |rest| rest.finish().map(|()| Line::Simple(StmtKind::Continue))),
    ("critical", |rest| Ok(Line::Open(StmtKind::Critical(optional_args(rest)?, Vec::new()), None))),
    ("cycle", |rest| Ok(Line::Simple(StmtKind::Cycle(last_name(rest)?)))),
    ("data", |rest| Ok(Line::Simple(rest.statement(Marker::Data, Vec::new())?))),
    ("deallocate", |rest| Ok(Line::Simple(StmtKind::Deallocate(only_args(rest)?)))),
    ("do", do_loop),
    ("else", |rest| last_name(rest).map(|_| Line::Else(None))),
    ("else if", else_if),
    ("else where", |mut rest| {
        let mask = rest.brackets(b'(').map(|mask| mask.expr()).transpose()?;
        last_name(rest).map(|_| Line::ElseWhere(mask))
    }),
    ("end file", |rest| io(IoVerb::Endfile, rest)),
    ("entry", |rest| Ok(Line::Simple(StmtKind::Entry(Box::new(heading(UnitKind::Subroutine, rest)?))))),
    ("enum", |_| Ok(open_declaration(Declaration::Enum(Vec::new())))),
    ("enumerator", enumerators),
    ("equivalence", |rest| Ok(Line::Simple(rest.statement(Marker::Equivalence, Vec::new())?))),
    ("error stop", |rest| stop(rest, true)),
    ("event post", |rest| images(ImageVerb::EventPost, rest)),
    ("event wait", |rest| images(ImageVerb::EventWait, rest)),
    ("fail image", |rest| images(ImageVerb::FailImage, rest)),
    ("final", objects::finals),
    ("generic", objects::generic),
    ("lock", |rest| images(ImageVerb::Lock, rest)),
    ("exit", |rest| Ok(Line::Simple(StmtKind::Exit(last_name(rest)?)))),
    ("flush", |rest| io(IoVerb::Flush, rest)),
    ("forall", |mut rest| {
        let header = index_header(rest.parentheses()?)?;
        governed(rest, |body| StmtKind::Forall(header, body))
    }),
    ("format", |rest| Ok(Line::Simple(StmtKind::Format(rest.bytes().to_vec())))),
    ("go to", goto),
    ("if", if_statement),
    ("implicit", implicit),
    ("import", |mut rest| {
        rest.eat("::");
        Ok(declaration(Declaration::Import(rest.names()?)))
    }),
    ("inquire", |rest| io(IoVerb::Inquire, rest)),
    ("interface", |rest| interface_kind(rest).map(interface)),
    ("module", |rest| unit_heading(UnitKind::Module, rest)),
    ("namelist", |rest| Ok(declaration(Declaration::Namelist(groups(rest)?)))),
    ("nullify", |rest| Ok(Line::Simple(StmtKind::Nullify(only_args(rest)?)))),
    ("open", |rest| io(IoVerb::Open, rest)),
    ("parameter", |rest| Ok(declaration(Declaration::Parameter(only_args(rest)?)))),
    ("pause", |rest| Ok(Line::Simple(StmtKind::Pause(rest.optional_expr()?)))),
    ("print", |rest| short_transfer(IoVerb::Write, rest)),
    ("program", |rest| unit_heading(UnitKind::Program, rest)),
    (
        "read",
        |rest| if rest.peek() == Some(b'(') { io(IoVerb::Read, rest) } else { short_transfer(IoVerb::Read, rest) },
    ),
    ("rank", objects::rank_guard),
    ("record", structures::record),
    ("return", |rest| Ok(Line::Simple(StmtKind::Return(rest.optional_expr()?)))),
    ("rewind", |rest| io(IoVerb::Rewind, rest)),
    ("select case", |mut rest| {
        let selector = rest.parentheses()?.expr()?;
        rest.finish().map(|()| Line::Open(StmtKind::Select(selector, Vec::new()), None))
    }),
    ("select rank", |rest| Ok(Line::Open(StmtKind::SelectRank(objects::selection(rest)?), None))),
    ("select type", |rest| Ok(Line::Open(StmtKind::SelectType(objects::selection(rest)?), None))),
    ("sequence", |rest| rest.finish().map(|()| declaration(Declaration::Sequence))),
    ("stop", |rest| stop(rest, false)),
    ("structure", structures::structure),
    ("submodule", |rest| headings::submodule(rest).map(Line::Heading)),
    ("sync all", |rest| images(ImageVerb::SyncAll, rest)),
    ("sync images", |rest| images(ImageVerb::SyncImages, rest)),
    ("sync memory", |rest| images(ImageVerb::SyncMemory, rest)),
    ("unlock", |rest| images(ImageVerb::Unlock, rest)),
    ("use", |rest| Ok(Line::Simple(rest.statement(Marker::Use, Vec::new())?))),
    ("wait", |rest| io(IoVerb::Wait, rest)),
    ("where", |mut rest| {
        let mask = rest.parentheses()?.expr()?;
        governed(rest, |body| StmtKind::Where(vec![(Some(mask), body)]))
    }),
    ("write", |rest| io(IoVerb::Write, rest)),
];

/// Returns the construct's name as well.
pub fn classify(mut text: Cursor, is_directive: bool, context: Context) -> Fallible<(Option<Name>, Line)> {
    if is_directive {
        let line = if text.prefix("end") { Line::EndDirective } else { Line::Directive };
        return Ok((None, line(omp::parse(text)?)));
    }
    let mut rest = text;
    match rest.name() {
        Some(name) if !rest.bytes().starts_with(b"::") && rest.eat(":") => Ok((Some(name), statement(rest, context)?)),
        _ => Ok((None, statement(text, context)?)),
    }
}

pub fn statement(text: Cursor, context: Context) -> Fallible<Line> {
    if is_assignment(text) {
        return Ok(Line::Simple(text.statement(Marker::Assign, Vec::new())?));
    }
    let mut rest = text;
    if context == Context::Interface && (rest.keyword("module procedure") || rest.keyword("procedure")) {
        rest.eat("::");
        return Ok(Line::Specifics(rest.names()?));
    }
    if context == Context::Contained && rest.keyword("module procedure") {
        return unit_heading(UnitKind::SeparateBody, rest);
    }
    if let Some(heading) = procedure_heading(text, context)? {
        return Ok(Line::Heading(heading));
    }
    if let Some(guard) = objects::type_guard(text)? {
        return Ok(Line::Guard(guard));
    }
    if let Some(tokens) = rest.type_keyword() {
        return match &tokens[0].1 {
            Token::Type(TypeKeyword::Type) if rest.peek() != Some(b'(') => {
                Ok(Line::Open(rest.statement(Marker::DerivedType, Vec::new())?, None))
            }
            _ => Ok(Line::Simple(rest.statement(Marker::Typed, tokens)?)),
        };
    }
    let mut pairs = rest;
    if pairs.keyword("pointer") && pairs.peek() == Some(b'(') {
        return Ok(declaration(Declaration::CrayPointers(
            pairs.split(",").into_iter().map(cray_pointer).collect::<Fallible<_>>()?,
        )));
    }
    if let Some(attribute) = rest.longest(ATTRIBUTES.iter().map(|&word| (word, word))) {
        let Span { start, end } = rest.span_since(text);
        return Ok(Line::Simple(rest.statement(Marker::Attribute, vec![(start, Token::Name(attribute.into()), end)])?));
    }
    if let Some(feature) = rest.longest(REFUSED.iter().copied()) {
        return unsupported(text.span(), feature);
    }
    if let Some(rule) = rest.longest(RULES.iter().copied()) {
        return rule(rest);
    }
    if rest.prefix("end") {
        let keyword = rest.longest(BLOCK_KEYWORDS.iter().map(|&word| (word, word))).unwrap_or_default();
        if !keyword.is_empty() || rest.is_empty() {
            return Ok(Line::End(keyword, if keyword == "interface" { None } else { last_name(rest)? }));
        }
    }
    let word = { text }.name().map(|name| name.text).unwrap_or_else(|| " ".into());
    let keywords =
        RULES.iter().map(|rule| rule.0).chain(TYPE_KEYWORDS.iter().map(|ty| ty.0)).chain(ATTRIBUTES.iter().copied());
    Err(Diagnostic::error(text.span(), "this is not a Fortran statement")
        .suggesting(&word, keywords.chain(["subroutine", "function", "end"])))
}

/// A designator, then `=` or `=>`, and no comma at depth 0: this tells `do10i=1.5` from `do10i=1,5`.
fn is_assignment(mut text: Cursor) -> bool {
    while text.name().is_some() {
        while text.brackets(b'(').or_else(|| text.brackets(b'[')).is_some() {}
        if !text.eat("%") {
            // `write (unit, *) (a) == b` opens as a substring does.
            return !text.eat("==") && text.eat("=") && text.split_once(",").is_none();
        }
    }
    false
}

pub fn declaration(declaration: Declaration) -> Line {
    Line::Simple(StmtKind::Declaration(Box::new(declaration)))
}

fn open_declaration(declaration: Declaration) -> Line {
    Line::Open(StmtKind::Declaration(Box::new(declaration)), None)
}

pub fn last_name(mut rest: Cursor) -> Fallible<Option<Name>> {
    let name = rest.name();
    rest.finish().map(|()| name)
}

fn only_args(mut rest: Cursor) -> Fallible<Vec<Arg>> {
    let args = rest.parentheses()?.args()?;
    rest.finish().map(|()| args)
}

fn optional_args(rest: Cursor) -> Fallible<Vec<Arg>> {
    if rest.is_empty() { Ok(Vec::new()) } else { only_args(rest) }
}

fn images(verb: ImageVerb, rest: Cursor) -> Fallible<Line> {
    Ok(Line::Simple(StmtKind::Images(verb, optional_args(rest)?)))
}

/// Names before the first pair of slashes belong to a group with no name.
fn groups(rest: Cursor) -> Fallible<Vec<Group>> {
    let mut groups = vec![Group { name: Name { text: String::new(), span: rest.span() }, members: Vec::new() }];
    for item in piece!(rest.tokens()?, rest.span(), Groups, Piece::Listed(items) => items) {
        match item {
            Listed::Group(name) => groups.push(Group { name, members: Vec::new() }),
            Listed::Entity(member) => groups.last_mut().expect("there is a first group").members.push(*member),
        }
    }
    groups.retain(|group| !group.members.is_empty());
    Ok(groups)
}

fn cray_pointer(pair: Cursor) -> Fallible<CrayPointer> {
    let pointee = |written: &Expr| match written.as_call() {
        Some((name, bounds)) => Some(entity(name, Some(bounds.to_vec()))),
        None => Some(entity(written.as_name()?, None)),
    };
    match &only_args(pair)?[..] {
        [first, second] if let Some((pointer, pointee)) = first.name().zip(second.expr().and_then(pointee)) => {
            Ok(CrayPointer { pointer, pointee })
        }
        _ => fail(pair.span(), "expected '(pointer, variable)'"),
    }
}

fn unit_heading(kind: UnitKind, rest: Cursor) -> Fallible<Line> {
    let name = match last_name(rest)? {
        Some(name) => name,
        None if kind == UnitKind::BlockData => Name { text: String::new(), span: rest.span() },
        None => return fail(rest.span(), "expected a name"),
    };
    Ok(Line::Heading(Heading::new(kind, name)))
}

fn interface_kind(rest: Cursor) -> Fallible<InterfaceKind> {
    Ok(rest.names()?.pop().map_or(InterfaceKind::Specific, InterfaceKind::Generic))
}

fn interface(kind: InterfaceKind) -> Line {
    open_declaration(Declaration::Interface { kind, bodies: Vec::new(), procedures: Vec::new() })
}

fn enumerators(rest: Cursor) -> Fallible<Line> {
    let start = rest.span().start;
    match rest.statement(Marker::Typed, vec![(start, Token::Type(TypeKeyword::Integer), start)])? {
        StmtKind::Declaration(declaration) => match *declaration {
            Declaration::Typed(_, _, entities) => Ok(Line::Enumerators(entities)),
            _ => unreachable!("the rule yields a type declaration"),
        },
        _ => unreachable!("the rule yields a declaration"),
    }
}

fn implicit(mut rest: Cursor) -> Fallible<Line> {
    if rest.keyword("none") {
        let listed = rest.brackets(b'(').map(|list| list.names()).transpose()?.unwrap_or_default();
        rest.finish()?;
        let (mut types, mut externals) = (listed.is_empty(), false);
        for word in listed {
            match word.text.as_str() {
                "type" => types = true,
                "external" => externals = true,
                _ => return fail(word.span, "expected 'type' or 'external'"),
            }
        }
        return Ok(declaration(Declaration::ImplicitNone { types, externals }));
    }
    let mut tokens = Vec::new();
    for rule in rest.split(",") {
        tokens.extend(rule.typed_tokens()?);
        tokens.push((rule.span().end, Token::Comma, rule.span().end));
    }
    tokens.pop();
    Ok(Line::Simple(Cursor::statement_from(Marker::Implicit, tokens, rest.span())?))
}

fn allocate(mut rest: Cursor) -> Fallible<Line> {
    let list = rest.parentheses()?;
    rest.finish()?;
    let tokens = if list.split_once("::").is_some() { list.typed_tokens()? } else { list.tokens()? };
    Ok(Line::Simple(Cursor::statement_from(Marker::Allocate, tokens, list.span())?))
}

fn index_header(text: Cursor) -> Fallible<Box<IndexHeader>> {
    let (ty, list) = match text.split_once("::").filter(|(ty, _)| ty.split_once("=").is_none()) {
        Some((ty, list)) => (Some(ty.type_spec()?), list),
        None => (None, text),
    };
    let mut header = IndexHeader { ty, indices: Vec::new(), mask: None };
    for Arg { keyword, value, span } in list.args()? {
        match (keyword, value) {
            (Some(variable), ArgValue::Range(Some(lower), Some(upper), step)) if header.mask.is_none() => {
                header.indices.push(LoopControl { variable, lower, upper, step: step.map(|step| *step) })
            }
            (None, ArgValue::Expr(mask)) if header.mask.is_none() && !header.indices.is_empty() => {
                header.mask = Some(mask)
            }
            _ => return fail(span, "expected 'index = first:last[:step]'"),
        }
    }
    if header.indices.is_empty() {
        return fail(text.span(), "expected 'index = first:last[:step]'");
    }
    Ok(Box::new(header))
}

fn locality(word: Name, list: Cursor) -> Fallible<Locality> {
    Ok(match word.text.as_str() {
        "local" => Locality::Local(list.names()?),
        "local_init" => Locality::LocalInit(list.names()?),
        "shared" => Locality::Shared(list.names()?),
        "reduce" => {
            let clause = Box::new(omp::reduction(list, word.span)?);
            Locality::Reduce(list.split_once(":").map_or(list, |parts| parts.1).names()?, clause)
        }
        "default" if list.spelling() == "none" => Locality::DefaultNone(word.span),
        _ => return fail(word.span, "expected 'local', 'local_init', 'shared', 'reduce' or 'default(none)'"),
    })
}

fn do_loop(mut rest: Cursor) -> Fallible<Line> {
    let last = rest.digits().and_then(|digits| digits.text.parse().ok());
    rest.eat(",");
    let open = |kind| Ok(Line::Open(StmtKind::Do(kind, Vec::new()), last));
    let mut after = rest;
    if rest.is_empty() {
        open(LoopKind::Forever)
    } else if after.prefix("while") && after.peek() == Some(b'(') {
        let condition = after.parentheses()?.expr()?;
        after.finish().and_then(|()| open(LoopKind::While(condition)))
    } else if after.prefix("concurrent") && after.peek() == Some(b'(') {
        let header = index_header(after.parentheses()?)?;
        let mut localities = Vec::new();
        while let Some(name) = after.name() {
            localities.push(locality(name, after.parentheses()?)?);
        }
        after.finish().and_then(|()| open(LoopKind::Concurrent { header, locality: localities }))
    } else {
        Ok(Line::Open(rest.statement(Marker::Loop, Vec::new())?, last))
    }
}

/// A one-line `if`, `where` or `forall`, or the opening of the construct if nothing follows.
fn governed(mut rest: Cursor, build: impl FnOnce(Vec<Stmt>) -> StmtKind) -> Fallible<Line> {
    rest.governors += 1;
    if rest.governors > MOST_GOVERNORS {
        return fail(rest.span(), format!("one-line statements may nest at most {MOST_GOVERNORS} deep"));
    }
    if rest.is_empty() {
        return Ok(Line::Open(build(Vec::new()), None));
    }
    match statement(rest, Context::Body)? {
        Line::Simple(kind) if !matches!(kind, StmtKind::Declaration(_) | StmtKind::Format(_)) => {
            Ok(Line::Simple(build(vec![Stmt { label: None, name: None, kind, span: rest.span() }])))
        }
        _ => fail(rest.span(), "expected a simple executable statement"),
    }
}

fn if_statement(mut rest: Cursor) -> Fallible<Line> {
    let condition = rest.parentheses()?.expr()?;
    if rest.bytes() == b"then" {
        return Ok(Line::Open(StmtKind::If(vec![(Some(condition), Vec::new())]), None));
    }
    if rest.is_empty() {
        return fail(condition.span, "expected 'then' or a statement after this condition");
    }
    if !rest.peek().is_some_and(|byte| byte.is_ascii_digit()) {
        return governed(rest, |body| StmtKind::If(vec![(Some(condition), body)]));
    }
    let labels: Vec<Label> = rest.split(",").iter().map(|part| label(&part.expr()?)).collect::<Fallible<_>>()?;
    let labels = labels.try_into().or_else(|_| fail(rest.span(), "an arithmetic if needs three labels"))?;
    Ok(Line::Simple(StmtKind::ArithmeticIf(condition, labels)))
}

fn else_if(mut rest: Cursor) -> Fallible<Line> {
    let condition = rest.parentheses()?.expr()?;
    if !rest.keyword("then") {
        return fail(condition.span, "expected 'then' after this condition");
    }
    last_name(rest).map(|_| Line::Else(Some(condition)))
}

fn case(mut rest: Cursor) -> Fallible<Line> {
    let values = if rest.keyword("default") { None } else { Some(rest.parentheses()?.args()?) };
    last_name(rest).map(|_| Line::Case(values))
}

fn assign_label(mut rest: Cursor) -> Fallible<Line> {
    match (rest.digits().and_then(|digits| digits.text.parse().ok()), rest.keyword("to"), last_name(rest)?) {
        (Some(label @ ..100_000), true, Some(variable)) => Ok(Line::Simple(StmtKind::AssignLabel(label, variable))),
        _ => fail(rest.span(), "expected 'assign label to variable'"),
    }
}

fn goto(mut rest: Cursor) -> Fallible<Line> {
    Ok(Line::Simple(match rest.peek() {
        Some(b'(') => rest.statement(Marker::ComputedGoto, Vec::new())?,
        _ if let Some(variable) = rest.name() => {
            rest.eat(",");
            let listed = rest.brackets(b'(').map(|list| list.split(",")).unwrap_or_default();
            rest.finish()?;
            StmtKind::AssignedGoto(variable, listed.iter().map(|part| label(&part.expr()?)).collect::<Fallible<_>>()?)
        }
        _ => StmtKind::Goto(label(&rest.expr()?)?),
    }))
}

fn stop(rest: Cursor, is_error: bool) -> Fallible<Line> {
    let (code, quiet) = match rest.split_once(",") {
        Some((code, mut quiet)) => match quiet.prefix("quiet =") {
            true => (code, Some(quiet.expr()?)),
            false => return fail(quiet.span(), "expected 'quiet='"),
        },
        None => (rest, None),
    };
    Ok(Line::Simple(StmtKind::Stop { is_error, code: code.optional_expr()?, quiet }))
}

fn io(verb: IoVerb, rest: Cursor) -> Fallible<Line> {
    if rest.peek() != Some(b'(') && matches!(verb, IoVerb::Rewind | IoVerb::Backspace | IoVerb::Endfile | IoVerb::Flush)
    {
        return Ok(Line::Simple(StmtKind::Io(verb, vec![rest.expr()?.into()], Vec::new())));
    }
    Ok(
        piece!(rest.tokens()?, rest.span(), Controlled, Piece::Controlled(control, items) => Line::Simple(StmtKind::Io(verb, control, items))),
    )
}

/// `print format, items` and `read format, items`.
fn short_transfer(verb: IoVerb, rest: Cursor) -> Fallible<Line> {
    let mut args = rest.args()?.into_iter();
    let Some(format) = args.next() else { return fail(rest.span(), "expected a format or '*'") };
    let item = |arg: Arg| match arg {
        Arg { keyword: None, value: ArgValue::Expr(expr), .. } => Ok(expr),
        _ => fail(arg.span, "expected an expression"),
    };
    let unit = Arg { keyword: None, value: ArgValue::Star(None), span: format.span };
    Ok(Line::Simple(StmtKind::Io(verb, vec![unit, format], args.map(item).collect::<Fallible<_>>()?)))
}
