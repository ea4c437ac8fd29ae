//! A program's text, marked with the parts that may be left out or simplified while it stays valid.
//!
//! The marks are characters that Fortran lacks, so that the grammar can join marked texts with `format!`.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::str::Chars;

/// Text that is left out unless the rest of the program mentions `name`.
pub fn definition(name: &str, text: &str) -> String {
    format!("⟪{name}¦{text}⟫")
}

/// Mentions a name or a feature, and adds nothing to the source.
pub fn mention(name: &str) -> String {
    format!("⟨{name}⟩")
}

/// Statements that may be left out, or replaced by any inside them that have the same `scope`.
pub fn removable(scope: u32, text: &str) -> String {
    format!("⟦{scope}¦0¦¦{text}⟧")
}

/// An expression that may be replaced by `simplest`, or by one inside it of the same `sort` and no greater `bound`.
pub fn replaceable(sort: impl Hash, bound: i64, simplest: &str, text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    sort.hash(&mut hasher);
    format!("⟦{}¦{}¦{simplest}¦{text}⟧", hasher.finish(), bound.max(1))
}

/// The text with nothing left to simplify, so that copies of it stay alike.
pub fn frozen(text: &str) -> String {
    fn freeze(pieces: &[Piece]) -> String {
        let freeze_one = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Mention(name) => mention(name),
            Piece::Definition(name, body) => definition(name, &freeze(body)),
            Piece::Choice(choice) => freeze(&choice.body),
        };
        pieces.iter().map(freeze_one).collect()
    }
    freeze(&Draft::new(text).pieces)
}

enum Piece {
    Text(String),
    Mention(String),
    Definition(String, Vec<Piece>),
    Choice(Choice),
}

pub struct Choice {
    pub id: usize,
    sort: u64,
    /// Zero for statements.
    bound: i64,
    simplest: Vec<Piece>,
    body: Vec<Piece>,
}

impl Choice {
    pub fn is_statement(&self) -> bool {
        self.bound == 0
    }

    pub fn has_simplest(&self) -> bool {
        self.is_statement() || !self.simplest.is_empty()
    }

    /// The choices inside this one that may take its place.
    pub fn stand_ins(&self) -> Vec<&Choice> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(outer) = pending.pop() {
            for piece in &outer.body {
                let Piece::Choice(inner) = piece else { continue };
                if inner.sort == self.sort && inner.bound <= self.bound { &mut found } else { &mut pending }
                    .push(inner);
            }
        }
        found
    }
}

#[derive(Clone, Copy)]
pub enum Edit<'a> {
    Simplest,
    StandIn(&'a Choice),
}

/// By the id of a choice.
pub type Edits<'a> = BTreeMap<usize, Edit<'a>>;

pub struct Draft {
    pieces: Vec<Piece>,
}

#[derive(Default)]
pub struct Rendering<'a> {
    pub source: String,
    pub mentions: BTreeSet<&'a str>,
    /// Those in the source that have no edit, outer ones first.
    pub choices: Vec<&'a Choice>,
}

impl Draft {
    pub fn new(marked: &str) -> Self {
        Self { pieces: parse(&mut marked.chars(), &mut 0) }
    }

    pub fn render<'a>(&'a self, edits: &Edits<'a>) -> Rendering<'a> {
        let mut needed = BTreeSet::new();
        loop {
            let mut rendering = Rendering::default();
            rendering.add(&self.pieces, edits, &needed);
            let words = rendering.source.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let mentioned: BTreeSet<&str> = words.chain(rendering.mentions.iter().copied()).collect();
            if mentioned.len() == needed.len() {
                return rendering;
            }
            needed = mentioned.into_iter().map(String::from).collect();
        }
    }
}

impl<'a> Rendering<'a> {
    fn add(&mut self, pieces: &'a [Piece], edits: &Edits<'a>, needed: &BTreeSet<String>) {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.source += text,
                Piece::Mention(name) => self.mentions.extend([name.as_str()]),
                Piece::Definition(name, body) if needed.contains(name) => self.add(body, edits, needed),
                Piece::Definition(..) => {}
                Piece::Choice(choice) => self.add_choice(choice, edits, needed),
            }
        }
    }

    fn add_choice(&mut self, choice: &'a Choice, edits: &Edits<'a>, needed: &BTreeSet<String>) {
        match edits.get(&choice.id) {
            None => {
                self.choices.push(choice);
                self.add(&choice.body, edits, needed);
            }
            Some(Edit::Simplest) => self.add(&choice.simplest, edits, needed),
            Some(Edit::StandIn(inner)) if choice.is_statement() => self.add_choice(inner, edits, needed),
            // A variable in the place of a value could be an alias, or have other bounds.
            Some(Edit::StandIn(inner)) => {
                self.source.push('(');
                self.add_choice(inner, edits, needed);
                self.source.push(')');
            }
        }
    }
}

fn field(rest: &mut Chars) -> String {
    rest.take_while(|&c| c != '¦' && c != '⟩').collect()
}

/// Reads up to the next mark that ends something.
fn parse(rest: &mut Chars, choices: &mut usize) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some(c) = rest.next() {
        match (c, pieces.last_mut()) {
            ('¦' | '⟫' | '⟧', _) => break,
            ('⟨', _) => pieces.push(Piece::Mention(field(rest))),
            ('⟪', _) => pieces.push(Piece::Definition(field(rest), parse(rest, choices))),
            ('⟦', _) => {
                *choices += 1;
                pieces.push(Piece::Choice(Choice {
                    id: *choices,
                    sort: field(rest).parse().expect("a sort"),
                    bound: field(rest).parse().expect("a bound"),
                    simplest: parse(rest, choices),
                    body: parse(rest, choices),
                }));
            }
            (_, Some(Piece::Text(text))) => text.push(c),
            _ => pieces.push(Piece::Text(c.into())),
        }
    }
    pieces
}
