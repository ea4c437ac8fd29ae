//! Builds program units and the declarations that hold other statements.

use crate::ast::{AttributeKind, Declaration, Heading, Label, Name, Stmt, StmtKind, TypeDefinition, Unit, UnitKind};
use crate::classify::{Context, Line, classify};
use crate::cursor::Cursor;
use crate::escapes;
use crate::structures::Records;
use fortile_source::{Diagnostic, Span, Statement};

/// Parses a whole file. A statement in error is skipped.
pub fn parse(statements: &[Statement]) -> (Vec<Unit>, Vec<Diagnostic>) {
    units(statements, false)
}

/// What is refused is no error here, but a declaration that says so.
pub fn parse_module_file(statements: &[Statement]) -> (Vec<Unit>, Vec<Diagnostic>) {
    units(statements, true)
}

fn units(statements: &[Statement], is_module_file: bool) -> (Vec<Unit>, Vec<Diagnostic>) {
    let mut builder = Builder {
        statements,
        is_module_file,
        position: 0,
        ahead: None,
        diagnostics: Vec::new(),
        depth: 0,
        block_constructs: 0,
        closed_label: None,
        records: Records::default(),
    };
    let mut units = Vec::new();
    while let Some(first) = builder.next(Context::BetweenUnits) {
        let heading = match first.line {
            Line::Heading(heading) => heading,
            _ => {
                let name = Name { text: String::new(), span: first.span };
                builder.put_back(first);
                Heading::new(UnitKind::Program, name)
            }
        };
        let mut unit = builder.unit(heading);
        if unit.heading.kind == UnitKind::Program && unit.heading.name.text.is_empty() {
            // What belongs to the whole program must not seem to be part of its first statement.
            unit.heading.name.span = statements[builder.position - 1].text.whole_span();
        }
        units.extend(crate::entries::split(unit));
    }
    (units, builder.diagnostics)
}

pub(crate) struct Classified {
    pub label: Option<Label>,
    pub name: Option<Name>,
    pub line: Line,
    pub span: Span,
}

pub(crate) struct Builder<'a> {
    statements: &'a [Statement],
    is_module_file: bool,
    position: usize,
    ahead: Option<Classified>,
    diagnostics: Vec<Diagnostic>,
    pub depth: usize,
    pub block_constructs: u32,
    /// The label of the statement just read, which may end several `do` loops.
    pub closed_label: Option<Label>,
    pub records: Records,
}

pub(crate) const UNIT_KEYWORDS: &[&str] =
    &["", "program", "module", "submodule", "subroutine", "function", "procedure", "block data"];
const MAX_DEPTH: usize = 1000;

fn refused(name: Option<Name>, error: Diagnostic) -> StmtKind {
    StmtKind::Declaration(Box::new(Declaration::Refused(name, error)))
}

impl Builder<'_> {
    pub fn next(&mut self, context: Context) -> Option<Classified> {
        if self.ahead.is_some() {
            return self.ahead.take();
        }
        loop {
            let statement = self.statements.get(self.position)?;
            self.position += 1;
            let span = statement.text.whole_span();
            if self.depth > MAX_DEPTH {
                self.diagnostics.push(Diagnostic::error(span, format!("constructs may nest at most {MAX_DEPTH} deep")));
                self.position = self.statements.len();
                return None;
            }
            let respelled = self.records.respelled(statement);
            let mut text = Cursor::new(respelled.as_ref().unwrap_or(statement));
            text.has_escapes = self.is_module_file;
            match classify(text, statement.is_directive, context) {
                Ok((name, line)) => return Some(Classified { label: statement.label, name, line, span }),
                Err(error) if self.is_module_file && context == Context::Body && error.lack.is_some() => {
                    let name = Cursor::new(statement).split_once("::").and_then(|(_, mut entity)| entity.name());
                    return Some(Classified {
                        label: None,
                        name: None,
                        line: Line::Simple(refused(name, error)),
                        span,
                    });
                }
                // It may be a part of the refused feature, as `map` is of `union`.
                Err(error) if error.lack.is_none() && self.diagnostics.iter().any(|earlier| earlier.lack.is_some()) => {
                }
                Err(error) => self.diagnostics.push(error),
            }
        }
    }

    pub fn put_back(&mut self, line: Classified) {
        self.ahead = Some(line);
    }

    /// Takes the next line if it is `wanted`.
    pub fn next_if(&mut self, wanted: impl FnOnce(&Line) -> bool) -> Option<Classified> {
        self.ahead = self.next(Context::Body);
        self.ahead.take_if(|next| wanted(&next.line))
    }

    /// Blocks stop matching once a statement has been skipped, so only the first such error is worth reading.
    pub fn mismatch(&mut self, error: Diagnostic) {
        if self.diagnostics.is_empty() {
            self.diagnostics.push(error);
        }
    }

    /// Takes the `end` of what `opening` began, and returns its label as a statement.
    pub fn end(&mut self, keyword: &str, name: Option<&Name>, opening: Span) -> Option<Stmt> {
        let is_unit = UNIT_KEYWORDS.contains(&keyword);
        let closes =
            |line: &Line| matches!(line, Line::End(found, _) if *found == keyword || (is_unit && found.is_empty()));
        let Some(Classified { label, line: Line::End(_, found), span, .. }) = self.next_if(closes) else {
            let mut error = Diagnostic::error(opening, format!("this has no 'end {keyword}'"));
            if let Some(found) = &self.ahead {
                error = error.with_note(found.span, "it is due before this");
            }
            self.mismatch(error);
            return None;
        };
        if let Some(found) = found.filter(|found| Some(&found.text) != name.map(|name| &name.text)) {
            let error = Diagnostic::error(found.span, format!("'{}' is not the name of this {keyword}", found.text));
            self.mismatch(error.with_note(opening, "it begins here"));
        }
        self.closed_label = label;
        label.map(|_| Stmt { label, name: None, kind: StmtKind::Continue, span })
    }

    fn unit(&mut self, heading: Heading) -> Unit {
        let keyword = match heading.kind {
            UnitKind::Program => "program",
            UnitKind::Module => "module",
            UnitKind::Submodule => "submodule",
            UnitKind::SeparateBody => "procedure",
            UnitKind::Subroutine => "subroutine",
            UnitKind::Function => "function",
            UnitKind::BlockData => "block data",
        };
        self.depth += 1;
        let mut body = self.block(None);
        let is_stray = |line: &Line| match line {
            Line::End(found, _) => *found != keyword && !found.is_empty(),
            Line::Contains | Line::Heading(_) => false,
            _ => true,
        };
        while let Some(stray) = self.next_if(is_stray) {
            self.mismatch(Diagnostic::error(stray.span, "this statement matches nothing that is open"));
            body.extend(self.block(None));
        }
        let mut contained = Vec::new();
        if self.next_if(|line| matches!(line, Line::Contains)).is_some() {
            contained = self.procedures(Context::Contained).0;
        }
        body.extend(self.end(keyword, Some(&heading.name), heading.name.span));
        self.depth -= 1;
        Unit { heading, body, contained }
    }

    fn procedures(&mut self, context: Context) -> (Vec<Unit>, Vec<Name>) {
        let (mut units, mut specifics) = (Vec::new(), Vec::new());
        while let Some(next) = self.next(context) {
            match next.line {
                Line::Heading(heading)
                    if matches!(heading.kind, UnitKind::Subroutine | UnitKind::Function | UnitKind::SeparateBody) =>
                {
                    units.extend(crate::entries::split(self.unit(heading)))
                }
                Line::Specifics(names) => specifics.extend(names),
                Line::End(..) => {
                    self.put_back(next);
                    break;
                }
                _ => self.mismatch(Diagnostic::error(next.span, "expected a subroutine or a function")),
            }
        }
        (units, specifics)
    }

    pub fn fill_declaration(&mut self, declaration: &mut Declaration, span: Span) {
        match declaration {
            Declaration::Interface { bodies, procedures, .. } => {
                (*bodies, *procedures) = self.procedures(Context::Interface);
                self.end("interface", None, span);
            }
            Declaration::DerivedType(TypeDefinition { name, attributes, parameters, body, bindings, text, .. }) => {
                let start = self.position;
                *body = self.block(None);
                if self.next_if(|line| matches!(line, Line::Contains)).is_some() {
                    *bindings = self.block(None);
                }
                self.end("type", Some(name), span);
                if !parameters.is_empty() || attributes.iter().any(|own| matches!(own.kind, AttributeKind::Extends(_)))
                {
                    let statements = self.statements[start..self.position].iter();
                    *text = statements.map(|statement| escapes::encode(&statement.text.bytes)).collect();
                }
            }
            Declaration::Enum(all) => {
                while let Some(Line::Enumerators(some)) =
                    self.next_if(|line| matches!(line, Line::Enumerators(_))).map(|next| next.line)
                {
                    all.extend(some);
                }
                self.end("enum", None, span);
            }
            _ => unreachable!("no other declaration opens a block"),
        }
    }
}
