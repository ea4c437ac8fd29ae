//! Macro definitions and their expansion.

use crate::{Fallible, Text, fail};
use std::collections::HashMap;

const MAX_DEPTH: usize = 200;
const MAX_EXPANSIONS_PER_LINE: usize = 100_000;

struct Macro {
    parameters: Option<Vec<Vec<u8>>>,
    body: Text,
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
    pub fn define(&mut self, line: &Text) -> Fallible {
        let mut end = line.word_end(0);
        if end == 0 {
            return fail(line.whole_span(), "#define needs a macro name");
        }
        let name = line.bytes[..end].to_vec();
        let mut parameters = None;
        if line.bytes.get(end) == Some(&b'(') {
            let Some((list, after)) = split_arguments(line, end) else {
                return fail(line.whole_span(), "the macro's parameter list is not closed");
            };
            parameters = Some(list.into_iter().map(|name| name.bytes).filter(|name| !name.is_empty()).collect());
            end = after;
        }
        self.table.insert(name, Macro { parameters, body: line.slice(end..line.bytes.len()).trimmed() });
        Ok(())
    }

    pub fn undefine(&mut self, name: &[u8]) {
        self.table.remove(name);
    }

    pub fn is_defined(&self, name: &[u8]) -> bool {
        self.table.contains_key(name)
    }

    /// Expands `line`, where `builtin` gives the values of `__LINE__` and its like.
    pub fn expand(&self, line: &Text, builtin: &dyn Fn(&[u8]) -> Option<String>) -> Fallible<Expansion> {
        Expander { macros: self, builtin, active: Vec::new(), depth: 0, count: 0 }.expand(line)
    }
}

struct Expander<'a> {
    macros: &'a Macros,
    builtin: &'a dyn Fn(&[u8]) -> Option<String>,
    active: Vec<&'a [u8]>,
    depth: usize,
    count: usize,
}

impl Expander<'_> {
    fn expand(&mut self, line: &Text) -> Fallible<Expansion> {
        let mut output = Text::default();
        let mut at = 0;
        while at < line.bytes.len() {
            let end = token_end(line, at);
            let word = &line.bytes[at..end];
            if self.active.contains(&word) && !line.is_spent(at) {
                output.append_spent(line, at..end);
                at = end;
                continue;
            }
            let found = self.macros.table.get_key_value(word).filter(|_| !line.is_spent(at));
            let open = line.skip_blanks(end);
            let called = line.bytes.get(open) == Some(&b'(');
            let Some((name, definition)) = found.filter(|(_, found)| called || found.parameters.is_none()) else {
                match (self.builtin)(word) {
                    Some(value) => output.append_all(&Text::generated(line.origin(at), value.as_bytes())),
                    None => output.append(line, at..end),
                }
                at = end;
                continue;
            };
            self.count += 1;
            if self.depth > MAX_DEPTH || self.count > MAX_EXPANSIONS_PER_LINE {
                let limits = format!("{MAX_DEPTH} levels or {MAX_EXPANSIONS_PER_LINE} expansions in one line");
                return fail(line.span(at..end), format!("macro expansion passes the limit of {limits}"));
            }
            let mut body = Text::generated(line.origin(at), &definition.body.bytes);
            let mut after = end;
            if let Some(parameters) = &definition.parameters {
                let Some((arguments, close)) = split_arguments(line, open) else { return Ok(Expansion::Unclosed) };
                let Some(arguments) = pair_arguments(parameters, arguments) else {
                    let (name, count) = (name.escape_ascii(), parameters.len());
                    return fail(line.span(at..close), format!("macro '{name}' takes {count} arguments"));
                };
                body = self.substitute(&body, &arguments)?;
                after = close;
            }
            self.active.push(name);
            let expanded = self.nested(&body);
            self.active.pop();
            output.append_all(&expanded?);
            at = after;
        }
        Ok(Expansion::Done(output))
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

    fn substitute(&mut self, body: &Text, arguments: &HashMap<&[u8], Text>) -> Fallible<Text> {
        let mut output = Text::default();
        let (mut at, mut pasting) = (0, false);
        while at < body.bytes.len() {
            let next = body.skip_blanks(at);
            if body.bytes[next..].starts_with(b"##") {
                (at, pasting) = (body.skip_blanks(next + 2), true);
                continue;
            }
            let mut end = token_end(body, at);
            let operand = body.skip_blanks(end);
            let quoted = arguments.get(&body.bytes[operand..body.word_end(operand)]).filter(|_| body.bytes[at] == b'#');
            match (quoted, arguments.get(&body.bytes[at..end])) {
                (Some(argument), _) => {
                    let doubled = argument.bytes.split(|&byte| byte == b'"').collect::<Vec<_>>().join(&b"\"\""[..]);
                    output.append_all(&Text::generated(body.origin(at), &[b"\"", &doubled[..], b"\""].concat()));
                    end = body.word_end(operand);
                }
                (_, Some(argument)) if pasting || body.bytes[operand..].starts_with(b"##") => {
                    output.append_all(argument)
                }
                (_, Some(argument)) => output.append_all(&self.nested(argument)?),
                _ => output.append(body, at..end),
            }
            (at, pasting) = (end, false);
        }
        Ok(output)
    }
}

fn pair_arguments(parameters: &[Vec<u8>], mut arguments: Vec<Text>) -> Option<HashMap<&[u8], Text>> {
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

/// The end of the word, quoted string, comment or single byte at `at`. A `!$` line is not a comment.
pub(crate) fn token_end(line: &Text, at: usize) -> usize {
    match line.bytes[at] {
        quote @ (b'"' | b'\'') => (line.skip_while(at + 1, |byte| byte != quote) + 1).min(line.bytes.len()),
        b'!' if !matches!(line.bytes.get(at + 1), Some(b'$' | b'=' | b'(')) && line.bytes.first() != Some(&b'#') => {
            line.bytes.len()
        }
        _ => line.word_end(at).max(at + 1),
    }
}

/// The arguments in the parentheses that open at `open`, and the position after them.
fn split_arguments(line: &Text, open: usize) -> Option<(Vec<Text>, usize)> {
    let (mut arguments, mut start, mut depth, mut at) = (Vec::new(), open + 1, 0, open);
    loop {
        let byte = *line.bytes.get(at)?;
        depth += i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']'));
        if depth == 0 || (byte == b',' && depth == 1) {
            arguments.push(line.slice(start..at).trimmed());
            start = at + 1;
        }
        if depth == 0 {
            return Some((arguments, at + 1));
        }
        at = token_end(line, at);
    }
}
