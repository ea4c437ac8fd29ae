//! The C preprocessor's directives, and the search for included files.

use crate::code_lines::{CodeLines, Lines, spliced};
use crate::macros::{Expansion, Macros, tested_name};
use crate::{Diagnostic, Fallible, FileId, Form, ScanOptions, SourceMap, Span, Text, condition, fail, fixed_form};
use std::path::{Path, PathBuf};

const MAX_INCLUDE_DEPTH: usize = 100;
const MAX_INCLUDES: usize = 100_000;
const LAST_LINE_NUMBER: u32 = 10_000_000;
/// These are no macros of the table, since their values change.
const PLACE_MACROS: [&[u8]; 2] = [b"__FILE__", b"__LINE__"];

/// What becomes of a line of fixed form that no macro changes, and that is written past the last column.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LongLines {
    Cut,
    Kept,
}

pub(crate) struct Preprocessed {
    pub lines: Vec<Text>,
    /// As they are at the end of the file.
    pub macros: Macros,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) fn preprocess(
    sources: &mut SourceMap,
    file: FileId,
    options: &ScanOptions,
    long_lines: LongLines,
) -> Preprocessed {
    let (code, lines, diagnostics) = (CodeLines::new(options), Vec::new(), Vec::new());
    let mut reader =
        LineReader { sources, options, long_lines, code, includes: 0, has_directive: false, lines, diagnostics };
    if options.preprocess {
        reader.obey_command_line();
    }
    reader.read(file, 0);
    if reader.has_directive && options.preprocess_if_needed && !options.preprocess {
        return preprocess(sources, file, &ScanOptions { preprocess: true, ..options.clone() }, long_lines);
    }
    Preprocessed { lines: reader.lines, macros: reader.code.macros, diagnostics: reader.diagnostics }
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
    long_lines: LongLines,
    code: CodeLines<'a>,
    includes: usize,
    /// Line markers aside.
    has_directive: bool,
    lines: Vec<Text>,
    diagnostics: Vec<Diagnostic>,
}

impl LineReader<'_> {
    fn obey_command_line(&mut self) {
        for (name, value) in &self.options.macros {
            let Some(value) = value else {
                self.code.macros.undefine(name.as_bytes());
                continue;
            };
            let definition = Text::generated(0, format!("{name} {value}").as_bytes());
            self.diagnostics.extend(self.code.macros.define(&definition, self.code.tokens).err());
        }
        for name in &self.options.first_includes {
            let outcome = self.include(name, Span::default(), 0);
            self.diagnostics.extend(outcome.err());
        }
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
            let is_continuation = self.options.form == Form::Fixed && line.bytes.starts_with(b"     #");
            let outcome = if line.bytes.get(first) == Some(&b'#') && !is_continuation {
                let directive =
                    spliced(line.slice(first..line.bytes.len()), &mut lines, self.code.tokens.in_directive());
                self.directive(&directive, &mut conditionals, depth)
            } else if conditionals.last().is_none_or(|open| open.active) {
                self.fortran_line(line, &mut lines, depth)
            } else {
                Ok(())
            };
            self.diagnostics.extend(outcome.err());
        }
        self.diagnostics.extend(conditionals.iter().map(|open| Diagnostic::error(open.span, "this #if has no #endif")));
    }

    fn fortran_line(&mut self, written: Text, rest: &mut Lines, depth: usize) -> Fallible {
        let mut line = written.clone();
        let last_column = self.options.last_column(&written);
        if self.options.preprocess {
            line = self.code.expand(line, rest, self.sources)?;
        }
        let is_unchanged =
            [written.bytes.len(), last_column].iter().any(|&end| written.bytes.get(..end) == Some(&line.bytes));
        if is_unchanged {
            line.truncate(last_column);
        }
        match included_name(&line, self.options) {
            Some(name) => return self.include(&name, line.whole_span(), depth),
            None if self.long_lines == LongLines::Cut => self.lines.push(line),
            None if is_unchanged => self.lines.push(written),
            None => self.lines.extend(fixed_form::wrapped(line, self.options, self.code.tokens)),
        }
        Ok(())
    }

    fn expand_operand(&self, operand: &Text) -> Fallible<Text> {
        match self.code.expand_text(operand, self.code.tokens.in_directive(), self.sources)? {
            Expansion::Done(text) => Ok(text.trimmed()),
            Expansion::Unclosed => fail(operand.whole_span(), "a macro's argument list is not closed"),
        }
    }

    fn is_defined(&self, name: &[u8]) -> bool {
        self.code.macros.is_defined(name) || PLACE_MACROS.contains(&name)
    }

    fn directive(&mut self, line: &Text, conditionals: &mut Vec<Conditional>, depth: usize) -> Fallible {
        let start = line.skip_blanks(1);
        let name = String::from_utf8_lossy(&line.bytes[start..line.word_end(start)]).to_lowercase();
        let written = line.slice(line.word_end(start)..line.bytes.len()).trimmed();
        let operand = self.code.tokens.in_directive().without_c_comments(&written, b" ").trimmed();
        let first_word = &operand.bytes[..operand.word_end(0)];
        let span = line.whole_span();
        let active = conditionals.last().is_none_or(|open| open.active);
        let is_line_marker = name == "line" || name.bytes().all(|byte| byte.is_ascii_digit());
        self.has_directive |= !is_line_marker;
        if !self.options.preprocess && !is_line_marker {
            let error = Diagnostic::error(span, "preprocessor directive in a file that is not preprocessed");
            return Err(error.with_help("pass -cpp"));
        }
        match name.as_str() {
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" => {
                if name.starts_with("if") {
                    conditionals.push(Conditional { span, active: false, settled: !active });
                }
                let Some(open) = conditionals.last_mut() else { return fail(span, format!("#{name} without #if")) };
                open.active = !open.settled
                    && match name.as_str() {
                        "else" => true,
                        "if" | "elif" => self.condition(&operand, span)?,
                        _ => self.is_defined(first_word) == name.ends_with("ifdef"),
                    };
                open.settled |= open.active;
            }
            "endif" if conditionals.pop().is_none() => return fail(span, "#endif without #if"),
            _ if !active || matches!(name.as_str(), "" | "endif" | "ident") => {}
            "line" => self.renumber(&self.expand_operand(&operand)?, span),
            _ if is_line_marker => self.renumber(&line.slice(start..line.bytes.len()), span),
            "define" => self.code.macros.define(&written, self.code.tokens)?,
            "undef" => self.code.macros.undefine(first_word),
            "include" => {
                let literal = matches!(operand.bytes.first(), Some(b'"' | b'<'));
                let operand = if literal { operand } else { self.expand_operand(&operand)? };
                let Some(name) = delimited(&operand.bytes) else {
                    return fail(span, "#include needs a file name in quotes or angle brackets");
                };
                self.include(&name, span, depth)?;
            }
            "error" => return fail(span, format!("#error {}", String::from_utf8_lossy(&operand.bytes))),
            "warning" => return Err(Diagnostic::warning(span, String::from_utf8_lossy(&operand.bytes))),
            "pragma" => return Err(Diagnostic::warning(span, "#pragma has no effect in Fortran")),
            _ => return fail(span, format!("unknown preprocessor directive '#{name}'")),
        }
        Ok(())
    }

    /// `operand` has the number of the next line, and may have the name of its file.
    fn renumber(&mut self, operand: &Text, span: Span) {
        let (number, rest) = operand.bytes.split_at(operand.word_end(0));
        let path = delimited(rest.trim_ascii()).map(|name| PathBuf::from(name.replace("\\\\", "\\")));
        if let Ok(line @ ..=LAST_LINE_NUMBER) = String::from_utf8_lossy(number).parse() {
            self.sources.renumber_after(span, path, line);
        }
    }

    fn condition(&self, operand: &Text, span: Span) -> Fallible<bool> {
        let expanded = self.with_tests_settled(&self.expand_operand(operand)?);
        condition::evaluate(&String::from_utf8_lossy(&expanded.bytes).to_lowercase())
            .map_or_else(|| fail(span, "cannot evaluate this condition"), |value| Ok(value != 0))
    }

    /// Puts 0 or 1 in the place of each `defined` and its name.
    fn with_tests_settled(&self, operand: &Text) -> Text {
        let (mut settled, mut at) = (Text::default(), 0);
        while at < operand.bytes.len() {
            let mut end = operand.word_end(at).max(at + 1);
            if &operand.bytes[at..end] == b"defined" {
                let (name, after) = tested_name(operand, end);
                settled.push(b'0' + u8::from(self.is_defined(&operand.bytes[name])), operand.origin(at));
                end = after;
            } else {
                settled.append(operand, at..end);
            }
            at = end;
        }
        settled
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
        let beside = self.sources.file_at(span.start).and_then(|file| file.path.parent());
        let folders =
            beside.into_iter().chain(self.options.include_dirs.iter().map(AsRef::as_ref)).chain([Path::new("")]);
        let found = folders.map(|folder| folder.join(name)).find(|path| self.sources.can_include(path));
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

/// What stands in the quotes or angle brackets that open `operand`.
fn delimited(operand: &[u8]) -> Option<String> {
    let (close, rest) = match operand {
        [quote @ (b'"' | b'\''), rest @ ..] => (*quote, rest),
        [b'<', rest @ ..] => (b'>', rest),
        _ => return None,
    };
    Some(String::from_utf8_lossy(&rest[..rest.iter().position(|&byte| byte == close)?]).into_owned())
}

/// The file that a Fortran `include` line names.
fn included_name(line: &Text, options: &ScanOptions) -> Option<String> {
    let mut rest = line.bytes.trim_ascii();
    if let ([b'!' | b'c' | b'C' | b'*', b'$', b' ', tail @ ..], true) = (rest, options.openmp) {
        rest = tail.trim_ascii();
    }
    if !matches!(rest.first(), Some(b'i' | b'I')) {
        return None;
    }
    let (keyword, rest) = rest.split_at(rest.iter().position(|byte| b"\"'".contains(byte))?);
    let (&quote, rest) = rest.split_first()?;
    let is_spread = |byte: &&u8| options.form == Form::Fixed && byte.is_ascii_whitespace();
    let letters = keyword.trim_ascii().iter().filter(|byte| !is_spread(byte)).map(u8::to_ascii_lowercase);
    if !letters.eq(*b"include") {
        return None;
    }
    let close = rest.iter().position(|&byte| byte == quote)?;
    matches!(rest[close + 1..].trim_ascii(), [] | [b'!', ..])
        .then(|| String::from_utf8_lossy(&rest[..close]).into_owned())
}
