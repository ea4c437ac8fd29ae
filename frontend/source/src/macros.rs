//! Macro definitions and their expansion.

use crate::tokens::{Token, Tokens};
use crate::{Fallible, Text, fail};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

const MAX_DEPTH: usize = 200;
const MAX_EXPANSIONS_PER_LINE: usize = 100_000;

struct Macro {
    parameters: Option<Vec<Vec<u8>>>,
    body: Text,
    /// Whether it uses neither `#` nor `##`, and so may count on its parameters being replaced inside constants.
    is_traditional: bool,
}

#[derive(Default)]
pub(crate) struct Macros {
    table: HashMap<Vec<u8>, Macro>,
}

pub(crate) enum Expansion {
    Done(Text),
    /// A macro's argument list goes on in the next line.
    Unclosed,
}

impl Macros {
    /// Takes what follows `#define`.
    pub fn define(&mut self, line: &Text, tokens: Tokens) -> Fallible {
        let mut end = line.word_end(0);
        if end == 0 {
            return fail(line.whole_span(), "#define needs a macro name");
        }
        let (name, tokens) = (line.bytes[..end].to_vec(), tokens.in_directive());
        let mut parameters = None;
        if line.bytes.get(end) == Some(&b'(') {
            let Some((list, after)) = split_arguments(line, end, tokens) else {
                return fail(line.whole_span(), "the macro's parameter list is not closed");
            };
            parameters = Some(list.into_iter().map(|name| name.bytes).filter(|name| !name.is_empty()).collect());
            end = after;
        }
        let mut body = trimmed(line, end..line.bytes.len(), tokens);
        if parameters.is_none() {
            body = tokens.without_c_comments(&body, b"");
        }
        let is_traditional = tokens.from(&body, 0).all(|(_, start, _)| body.bytes[start] != b'#');
        self.table.insert(name, Macro { parameters, body, is_traditional });
        Ok(())
    }

    pub fn undefine(&mut self, name: &[u8]) {
        self.table.remove(name);
    }

    pub fn is_defined(&self, name: &[u8]) -> bool {
        self.table.contains_key(name)
    }

    /// A `#define` line for each, in the order of their names.
    pub fn listed(&self) -> Vec<u8> {
        let line = |(name, own): (&Vec<u8>, &Macro)| {
            let parameters = own.parameters.as_ref().map(|names| [b"(", &names.join(&b',')[..], b")"].concat());
            [b"#define ", &name[..], &parameters.unwrap_or_default(), b" ", &own.body.bytes, b"\n"].concat()
        };
        self.table.iter().map(line).collect::<BTreeSet<_>>().into_iter().flatten().collect()
    }

    /// Expands `line`, where `builtin` gives the values of `__LINE__` and its like.
    pub fn expand(
        &self,
        line: &Text,
        tokens: Tokens,
        builtin: &dyn Fn(&[u8]) -> Option<String>,
    ) -> Fallible<Expansion> {
        Expander { macros: self, tokens, builtin, active: Vec::new(), depth: 0, count: 0 }.expand(line)
    }
}

struct Expander<'a> {
    macros: &'a Macros,
    tokens: Tokens,
    builtin: &'a dyn Fn(&[u8]) -> Option<String>,
    active: Vec<&'a [u8]>,
    depth: usize,
    count: usize,
}

impl<'a> Expander<'a> {
    fn expand(&mut self, line: &Text) -> Fallible<Expansion> {
        let (mut line, mut output, mut at) = (Cow::Borrowed(line), Text::default(), 0);
        while at < line.bytes.len() {
            let (token, mut end) = self.tokens.at(&line, at);
            if is_kind_mark(&line, at) && !self.macros.is_defined(&line.bytes[at..end]) {
                end = at + 1;
            }
            let word = &line.bytes[at..end];
            let found = self.macros.table.get_key_value(word).filter(|_| !line.is_spent(at));
            match found {
                // It parts two names, and leaves nothing between what they stand for.
                _ if token == Token::CComment => {}
                _ if word == b"defined" && self.tokens.is_directive => {
                    end = tested_name(&line, end).1;
                    output.append(&line, at..end);
                }
                Some(_) if self.active.contains(&word) => output.append_spent(&line, at..end),
                Some((name, definition)) if definition.parameters.is_none() || opens_list(&line, end) => {
                    let Some((expanded, after)) = self.invocation(&line, at..end, name, definition)? else {
                        return Ok(Expansion::Unclosed);
                    };
                    // The expansion may end with a macro whose arguments follow it.
                    let callee = self.trailing_callee(&expanded).filter(|_| opens_list(&line, after));
                    output.append(&expanded, 0..callee.unwrap_or(expanded.bytes.len()));
                    end = after;
                    if let Some(start) = callee {
                        let mut rest = expanded.slice(start..expanded.bytes.len());
                        rest.append(&line, after..line.bytes.len());
                        (line, end) = (Cow::Owned(rest), 0);
                    }
                }
                _ => match (self.builtin)(word) {
                    Some(value) => output.append_all(&Text::generated(line.origin(at), value.as_bytes())),
                    None => output.append(&line, at..end),
                },
            }
            at = end;
        }
        Ok(Expansion::Done(output))
    }

    /// What the macro named at `place` stands for, and the end of its arguments. Nothing if the line lacks that end.
    fn invocation(
        &mut self,
        line: &Text,
        place: Range<usize>,
        name: &'a [u8],
        definition: &Macro,
    ) -> Fallible<Option<(Text, usize)>> {
        self.count += 1;
        if self.depth > MAX_DEPTH || self.count > MAX_EXPANSIONS_PER_LINE {
            let limits = format!("{MAX_DEPTH} levels or {MAX_EXPANSIONS_PER_LINE} expansions in one line");
            return fail(line.span(place), format!("macro expansion passes the limit of {limits}"));
        }
        let (mut body, mut after) = (Text::generated(line.origin(place.start), &definition.body.bytes), place.end);
        if let Some(parameters) = &definition.parameters {
            let Some((arguments, close)) = split_arguments(line, line.skip_blanks(place.end), self.tokens) else {
                return Ok(None);
            };
            let Some(arguments) = pair_arguments(parameters, arguments) else {
                let (name, count) = (name.escape_ascii(), parameters.len());
                return fail(line.span(place.start..close), format!("macro '{name}' takes {count} arguments"));
            };
            (body, after) = (self.substitute(&body, definition, &arguments)?, close);
        }
        self.active.push(name);
        let expanded = self.nested(&body);
        self.active.pop();
        Ok(Some((expanded?, after)))
    }

    /// The start of the last token, if that names a macro with parameters.
    fn trailing_callee(&self, text: &Text) -> Option<usize> {
        let (_, start, end) = self.tokens.from(text, 0).last()?;
        let found = self.macros.table.get(&text.bytes[start..end])?;
        (found.parameters.is_some() && !text.is_spent(start)).then_some(start)
    }

    fn nested(&mut self, text: &Text) -> Fallible<Text> {
        self.depth += 1;
        let expansion = self.expand(text)?;
        self.depth -= 1;
        match expansion {
            Expansion::Done(text) => Ok(text),
            Expansion::Unclosed => fail(text.whole_span(), "a macro's argument list is not closed"),
        }
    }

    fn substitute(&mut self, body: &Text, definition: &Macro, arguments: &Arguments) -> Fallible<Text> {
        let (tokens, mut output) = (self.tokens.in_directive(), Text::default());
        let (mut at, mut is_pasted) = (0, false);
        while at < body.bytes.len() {
            let next = body.skip_blanks(at);
            if body.bytes[next..].starts_with(b"##") {
                (at, is_pasted) = (body.skip_blanks(next + 2), true);
                continue;
            }
            let (token, mut end) = tokens.at(body, at);
            let operand = body.skip_blanks(end);
            let quoted = arguments.get(&body.bytes[operand..body.word_end(operand)]).filter(|_| body.bytes[at] == b'#');
            let pastes = body.bytes[operand..].starts_with(b"##") || body.bytes[end..].starts_with(b"/**/");
            match (token, quoted, arguments.get(&body.bytes[at..end])) {
                (Token::CComment, ..) => {}
                (Token::Constant | Token::OpenConstant(_), ..) if definition.is_traditional => {
                    output.append_all(&Text::generated(body.origin(at), &filled_constant(body, at..end, arguments)));
                }
                (_, Some(argument), _) => {
                    let constant = [b"\"", &doubling(b'"', argument)[..], b"\""].concat();
                    output.append_all(&Text::generated(body.origin(at), &constant));
                    end = body.word_end(operand);
                }
                (.., Some(argument)) if is_pasted || pastes => output.append_all(argument),
                (.., Some(argument)) => output.append_all(&self.nested(argument)?),
                _ => output.append(body, at..end),
            }
            (at, is_pasted) = (end, token == Token::CComment);
        }
        Ok(output)
    }
}

type Arguments<'p> = HashMap<&'p [u8], Text>;

/// The name that follows a `defined` which ends at `at`, and the end of the whole test.
pub(crate) fn tested_name(line: &Text, at: usize) -> (Range<usize>, usize) {
    let is_bracketed = opens_list(line, at);
    let start = line.skip_blanks(line.skip_blanks(at) + usize::from(is_bracketed));
    let end = line.word_end(start);
    (start..end, if is_bracketed { line.bytes.len().min(line.skip_blanks(end) + 1) } else { end })
}

fn opens_list(line: &Text, at: usize) -> bool {
    line.bytes.get(line.skip_blanks(at)) == Some(&b'(')
}

/// Whether this is the underscore between a number and its kind.
fn is_kind_mark(line: &Text, at: usize) -> bool {
    matches!(line.bytes[..=at], [.., before, b'_'] if before.is_ascii_digit())
        || matches!(line.bytes[..=at], [.., b'0'..=b'9', b'.', b'_'])
}

fn doubling(quote: u8, text: &Text) -> Vec<u8> {
    text.bytes.split(|&byte| byte == quote).collect::<Vec<_>>().join(&[quote, quote][..])
}

/// A character constant of a macro's body, with the arguments in the places of their parameters.
fn filled_constant(body: &Text, constant: Range<usize>, arguments: &Arguments) -> Vec<u8> {
    let (quote, mut filled, mut at) = (body.bytes[constant.start], Vec::new(), constant.start);
    while at < constant.end {
        let word = &body.bytes[at..body.word_end(at).max(at + 1)];
        filled.extend(arguments.get(word).map_or(word.to_vec(), |argument| doubling(quote, argument)));
        at += word.len();
    }
    filled
}

fn pair_arguments(parameters: &[Vec<u8>], mut arguments: Vec<Text>) -> Option<Arguments<'_>> {
    let mut names: Vec<&[u8]> = parameters.iter().map(Vec::as_slice).collect();
    if names.pop_if(|name| *name == b"...").is_some() {
        let mut rest = Text::default();
        for (index, argument) in arguments.split_off(names.len().min(arguments.len())).iter().enumerate() {
            if index > 0 {
                rest.push(b',', argument.origin(0));
            }
            rest.append_all(argument);
        }
        names.push(b"__VA_ARGS__");
        arguments.push(rest);
    } else if names.is_empty() {
        arguments.pop_if(|only| only.bytes.is_empty());
    }
    (names.len() == arguments.len()).then(|| names.into_iter().zip(arguments).collect())
}

/// Without the blanks and the C comments at either end.
fn trimmed(line: &Text, part: Range<usize>, tokens: Tokens) -> Text {
    let inside = tokens.from(line, part.start).take_while(|&(_, start, _)| start < part.end);
    let mut kept = inside.filter(|&(token, start, _)| {
        !matches!(token, Token::CComment | Token::OpenCComment) && !line.bytes[start].is_ascii_whitespace()
    });
    let Some((_, start, end)) = kept.next() else { return Text::default() };
    line.slice(start..kept.last().map_or(end, |last| last.2))
}

/// The arguments in the parentheses that open at `open`, and the position after them.
fn split_arguments(line: &Text, open: usize, tokens: Tokens) -> Option<(Vec<Text>, usize)> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), open + 1, 0);
    for (_, at, end) in tokens.from(line, open) {
        let byte = line.bytes[at];
        depth += i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']'));
        if depth == 0 || (byte == b',' && depth == 1) {
            arguments.push(trimmed(line, start..at, tokens));
            start = end;
        }
        if depth == 0 {
            return Some((arguments, end));
        }
    }
    None
}
