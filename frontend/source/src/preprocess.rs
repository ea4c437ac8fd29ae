//! The C preprocessor's directives, and the search for included files.

use crate::macros::{Expansion, Macros, token_end};
use crate::{Diagnostic, Fallible, FileId, Form, ScanOptions, SourceMap, Span, Text, condition, fail};
use std::path::Path;

const MAX_INCLUDE_DEPTH: usize = 100;
const MAX_INCLUDES: usize = 100_000;

/// The lines of `file` after preprocessing, as `-E` prints them.
pub fn preprocess(sources: &mut SourceMap, file: FileId, options: &ScanOptions) -> (Vec<Text>, Vec<Diagnostic>) {
    let mut reader = LineReader::new(sources, options);
    reader.read(file, 0);
    (reader.lines, reader.diagnostics)
}

struct Conditional {
    span: Span,
    active: bool,
    /// Whether a branch has been taken, or none can be.
    settled: bool,
}

struct LineReader<'a> {
    sources: &'a mut SourceMap,
    options: &'a ScanOptions,
    macros: Macros,
    includes: usize,
    lines: Vec<Text>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> LineReader<'a> {
    fn new(sources: &'a mut SourceMap, options: &'a ScanOptions) -> Self {
        let (mut macros, mut diagnostics) = (Macros::default(), Vec::new());
        for (name, value) in &options.macros {
            match value {
                Some(value) => {
                    diagnostics.extend(macros.define(&Text::generated(0, format!("{name} {value}").as_bytes())).err())
                }
                None => macros.undefine(name.as_bytes()),
            }
        }
        LineReader { sources, options, macros, includes: 0, lines: Vec::new(), diagnostics }
    }

    fn read(&mut self, file: FileId, depth: usize) {
        let lines: Vec<Text> =
            self.sources.file(file).lines().map(|(start, line)| Text::verbatim(start, line)).collect();
        let mut lines = lines.into_iter();
        let mut conditionals: Vec<Conditional> = Vec::new();
        while let Some(line) = lines.next() {
            if self.includes > MAX_INCLUDES {
                return;
            }
            let first = line.skip_blanks(0);
            let is_continuation = self.options.form == Form::Fixed && first == 5;
            let outcome = if line.bytes.get(first) == Some(&b'#') && !is_continuation {
                let directive = join_directive(line.slice(first..line.bytes.len()), &mut lines);
                self.directive(&directive, &mut conditionals, depth)
            } else if conditionals.last().is_none_or(|open| open.active) {
                self.expand_statement(line, &mut lines).and_then(|line| self.fortran_line(line, depth))
            } else {
                Ok(())
            };
            self.diagnostics.extend(outcome.err());
        }
        self.diagnostics.extend(conditionals.iter().map(|open| Diagnostic::error(open.span, "this #if has no #endif")));
    }

    fn fortran_line(&mut self, line: Text, depth: usize) -> Fallible {
        match included_name(&line, self.options) {
            Some(name) => self.include(&name, line.whole_span(), depth),
            None => {
                self.lines.push(line);
                Ok(())
            }
        }
    }

    fn expand_statement(&self, mut line: Text, rest: &mut impl Iterator<Item = Text>) -> Fallible<Text> {
        if !self.options.preprocess {
            return Ok(line);
        }
        let mut head = Text::default();
        if line.bytes.trim_ascii_start().starts_with(b"/*") && !line.bytes.starts_with(b"     /") {
            line = without_c_comments(line, rest);
        } else if line.bytes.windows(2).rposition(|pair| pair == b"*/")
            > line.bytes.windows(2).rposition(|pair| pair == b"/*")
        {
            line = without_c_comments(line, &mut std::iter::empty());
        }
        if self.options.form == Form::Fixed {
            if matches!(line.bytes[..], [b'c' | b'C' | b'*', second, ..] if second != b'$') {
                return Ok(line);
            }
            // The continuation column is never part of a name.
            if line.bytes.starts_with(b"     ") && line.bytes.len() > 6 {
                (head, line) = (line.slice(0..6), line.slice(6..line.bytes.len()));
            }
        }
        loop {
            if let Expansion::Done(expanded) = self.expand(&line)? {
                head.append_all(&expanded);
                return Ok(head);
            }
            let Some(next) = rest.next() else {
                return fail(line.whole_span(), "a macro's argument list is not closed");
            };
            let kept = line.bytes.trim_ascii_end();
            line = line.slice(0..kept.strip_suffix(b"&").unwrap_or(kept).len());
            let start = next.skip_blanks(0);
            let marked = next.bytes.get(start) == Some(&b'&') || (self.options.form == Form::Fixed && start == 5);
            line.append(&next, (start + usize::from(marked)).min(next.bytes.len())..next.bytes.len());
        }
    }

    fn expand(&self, line: &Text) -> Fallible<Expansion> {
        self.macros.expand(line, &|word| match word {
            b"__LINE__" => Some(self.sources.position(line.whole_span())?.line.to_string()),
            b"__FILE__" => {
                let path = self.sources.position(line.whole_span())?.path.display().to_string();
                Some(format!("\"{}\"", path.replace('"', "\"\"")))
            }
            _ => None,
        })
    }

    fn expand_operand(&self, operand: &Text) -> Fallible<Text> {
        // The leading # tells the expander that `!` is an operator here.
        let mut marked = Text::generated(operand.origin(0), b"#");
        marked.append_all(operand);
        match self.expand(&marked)? {
            Expansion::Done(text) => Ok(text.slice(1..text.bytes.len()).trimmed()),
            Expansion::Unclosed => fail(operand.whole_span(), "a macro's argument list is not closed"),
        }
    }

    fn directive(&mut self, line: &Text, conditionals: &mut Vec<Conditional>, depth: usize) -> Fallible {
        let start = line.skip_blanks(1);
        let name = String::from_utf8_lossy(&line.bytes[start..line.word_end(start)]).to_lowercase();
        let operand = line.slice(line.word_end(start)..line.bytes.len()).trimmed();
        let span = line.whole_span();
        let active = conditionals.last().is_none_or(|open| open.active);
        let is_line_marker = name == "line" || name.bytes().all(|byte| byte.is_ascii_digit());
        if !self.options.preprocess && !is_line_marker {
            let error = Diagnostic::error(span, "preprocessor directive in a file that is not preprocessed");
            return Err(error.with_help("pass -cpp, or give the file a .F90 or .F suffix"));
        }
        match name.as_str() {
            "if" | "ifdef" | "ifndef" | "elif" | "else" => {
                if name.starts_with("if") {
                    conditionals.push(Conditional { span, active: false, settled: !active });
                }
                let Some(open) = conditionals.last_mut() else { return fail(span, format!("#{name} without #if")) };
                open.active = !open.settled
                    && match name.as_str() {
                        "else" => true,
                        "if" | "elif" => self.condition(&operand, span)?,
                        _ => self.macros.is_defined(&operand.bytes[..operand.word_end(0)]) == (name == "ifdef"),
                    };
                open.settled |= open.active;
            }
            "endif" if conditionals.pop().is_none() => return fail(span, "#endif without #if"),
            _ if !active || is_line_marker || name == "endif" => {}
            "define" => self.macros.define(&operand)?,
            "undef" => self.macros.undefine(&operand.bytes),
            "include" => {
                let literal = matches!(operand.bytes.first(), Some(b'"' | b'<'));
                let operand = if literal { operand } else { self.expand_operand(&operand)? };
                let ([b'"', name @ .., b'"'] | [b'<', name @ .., b'>']) = &operand.bytes[..] else {
                    return fail(span, "#include needs a file name in quotes or angle brackets");
                };
                self.include(&String::from_utf8_lossy(name), span, depth)?;
            }
            "error" => return fail(span, format!("#error {}", String::from_utf8_lossy(&operand.bytes))),
            "warning" => return Err(Diagnostic::warning(span, String::from_utf8_lossy(&operand.bytes))),
            "pragma" => return Err(Diagnostic::warning(span, "#pragma has no effect in Fortran")),
            _ => return fail(span, format!("unknown preprocessor directive '#{name}'")),
        }
        Ok(())
    }

    fn condition(&self, operand: &Text, span: Span) -> Fallible<bool> {
        let mut resolved = Text::default();
        let mut at = 0;
        while at < operand.bytes.len() {
            let mut end = operand.word_end(at).max(at + 1);
            if &operand.bytes[at..end] == b"defined" {
                let open = operand.skip_blanks(end);
                let bracketed = operand.bytes.get(open) == Some(&b'(');
                let start = operand.skip_blanks(open + usize::from(bracketed));
                end = operand.word_end(start);
                resolved.push(b'0' + u8::from(self.macros.is_defined(&operand.bytes[start..end])), operand.origin(at));
                end = operand.skip_blanks(end) + usize::from(bracketed);
            } else {
                resolved.append(operand, at..end);
            }
            at = end;
        }
        let expanded = String::from_utf8_lossy(&self.expand_operand(&resolved)?.bytes).to_lowercase();
        condition::evaluate(&expanded)
            .map_or_else(|| fail(span, "cannot evaluate this condition"), |value| Ok(value != 0))
    }

    fn include(&mut self, name: &str, span: Span, depth: usize) -> Fallible {
        self.includes += 1;
        if depth >= MAX_INCLUDE_DEPTH || self.includes > MAX_INCLUDES {
            self.includes = MAX_INCLUDES + 1;
            return fail(
                span,
                format!("includes pass the limit of {MAX_INCLUDE_DEPTH} levels or {MAX_INCLUDES} files"),
            );
        }
        let beside = self.sources.position(span).and_then(|place| place.path.parent());
        let folders =
            beside.into_iter().chain(self.options.include_dirs.iter().map(AsRef::as_ref)).chain([Path::new("")]);
        let found = folders.map(|folder| folder.join(name)).find(|path| path.is_file());
        let file = match (found, self.options.builtin_includes.iter().find(|builtin| builtin.0 == name)) {
            (Some(path), _) => {
                self.sources.load(&path).or_else(|error| fail(span, format!("cannot read '{name}': {error}")))?
            }
            (None, Some((_, text))) => self.sources.add(name, text.as_bytes()),
            (None, None) => {
                return Err(
                    Diagnostic::error(span, format!("cannot find '{name}'")).with_help("name its folder with -I")
                );
            }
        };
        self.read(file, depth + 1);
        Ok(())
    }
}

/// Joins backslash-continued lines and removes `/* */` comments.
fn join_directive(mut line: Text, rest: &mut impl Iterator<Item = Text>) -> Text {
    while let Some(kept) = line.bytes.trim_ascii_end().strip_suffix(b"\\") {
        line = line.slice(0..kept.len());
        line.append_all(&rest.next().unwrap_or_default());
    }
    without_c_comments(line, rest)
}

fn without_c_comments(mut line: Text, rest: &mut impl Iterator<Item = Text>) -> Text {
    let mut output = Text::default();
    let mut at = 0;
    while at < line.bytes.len() {
        if line.bytes[at..].starts_with(b"/*") {
            at += 2;
            while !line.bytes[at..].starts_with(b"*/") {
                if at < line.bytes.len() {
                    at += 1;
                } else if let Some(next) = rest.next() {
                    line.append_all(&next);
                } else {
                    return output;
                }
            }
            at += 2;
        } else {
            let end = token_end(&line, at);
            output.append(&line, at..end);
            at = end;
        }
    }
    output
}

/// The file that a Fortran `include` line names.
fn included_name(line: &Text, options: &ScanOptions) -> Option<String> {
    let mut rest = line.bytes.trim_ascii();
    if options.form == Form::Fixed {
        rest = line.bytes[..line.bytes.len().min(options.fixed_line_length)].trim_ascii();
    }
    if let ([b'!' | b'c' | b'C' | b'*', b'$', b' ', tail @ ..], true) = (rest, options.openmp) {
        rest = tail.trim_ascii();
    }
    let (keyword, rest) = rest.split_at_checked(7)?;
    let (&quote, rest) = rest.trim_ascii().split_first()?;
    if !keyword.eq_ignore_ascii_case(b"include") || !matches!(quote, b'"' | b'\'') {
        return None;
    }
    let close = rest.iter().position(|&byte| byte == quote)?;
    matches!(rest[close + 1..].trim_ascii(), [] | [b'!', ..])
        .then(|| String::from_utf8_lossy(&rest[..close]).into_owned())
}
