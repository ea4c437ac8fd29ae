//! Fills the holes of a form, once with constants and once with variables.

use crate::forms::{Form, Promise};
use crate::operands::{Wanted, list};
use crate::values::{Domain, Type, huge, pick};
use fastrand::Rng;

pub struct Case {
    pub number: u64,
    pub promise: Promise,
    pub declarations: String,
    /// A constant expression.
    pub folded: String,
    /// The same, with a variable for the first operand and for most others.
    pub computed: String,
}

/// A case depends on its number alone. Neighbours take the forms in turn.
pub fn generate(number: u64, forms: &[Form]) -> Case {
    let (form, mut random) = (forms[number as usize % forms.len()], Rng::with_seed(number));
    let text = without_some_options(form.text, &mut random);
    let rank = pick(&mut random, &[1, 1, 2, 2, 3]);
    let mut filler = Filler {
        case: Case {
            number,
            promise: form.promise,
            declarations: String::new(),
            folded: String::new(),
            computed: String::new(),
        },
        types: form.types,
        ty: Type::among(form.types, &mut random),
        extents: [(); 3].map(|()| pick(&mut random, &[0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3])),
        rank,
        dim: random.usize(..rank),
        operands: 0,
        random,
    };
    for (position, part) in text.split(['{', '}']).enumerate() {
        if position % 2 == 0 { filler.append(part) } else { filler.fill(part) }
    }
    filler.case
}

fn without_some_options(text: &str, random: &mut Rng) -> String {
    let parts = text.split(['<', '>']).enumerate();
    parts.filter(|(position, _)| position % 2 == 0 || random.bool()).map(|(_, part)| part).collect()
}

struct Filler {
    case: Case,
    types: &'static str,
    ty: Type,
    /// The case's array has the first `rank` of these.
    extents: [i64; 3],
    rank: usize,
    /// Counted from zero.
    dim: usize,
    operands: usize,
    random: Rng,
}

impl Filler {
    fn append(&mut self, text: &str) {
        self.case.folded += text;
        self.case.computed += text;
    }

    fn fill(&mut self, hole: &str) {
        match hole.split_whitespace().collect::<Vec<_>>()[..] {
            ["kind", letter] => {
                let kind = Type::among(letter, &mut self.random).kind();
                self.append(&kind.to_string());
            }
            ["order"] => {
                let mut order = [1, 2, 3];
                self.random.shuffle(&mut order);
                self.append(&format!("[{}]", list(order)));
            }
            ["dim"] => self.operand(&["I", "scalar", &format!("{0}..{0}", self.dim + 1)]),
            ref words => self.operand(words),
        }
    }

    fn operand(&mut self, words: &[&str]) {
        let mut wanted = Wanted {
            name: format!("{}_{}", self.case.number, self.operands),
            ty: self.ty,
            domain: Domain::default(),
            extents: self.or_scalar(self.array()),
        };
        words.iter().for_each(|word| self.apply(word, &mut wanted));
        let operand = wanted.operand(&mut self.random);
        let is_variable = self.operands == 0 || self.random.u8(..4) > 0;
        self.case.declarations += &operand.declarations;
        self.case.folded += &operand.constant;
        self.case.computed += if is_variable { &operand.variable } else { &operand.constant };
        self.operands += 1;
    }

    fn apply(&mut self, word: &str, wanted: &mut Wanted) {
        let [n, m, k] = self.extents;
        match word {
            "other" => wanted.ty = Type::among(self.types, &mut self.random),
            "I" | "R" | "Z" | "L" | "C" => wanted.ty = Type::among(word, &mut self.random),
            "letter" => wanted.ty = Type::Character(1),
            "nonzero" => wanted.domain.excludes_zero = true,
            "scalar" => wanted.extents = Vec::new(),
            "array" => wanted.extents = self.array(),
            "line" => {
                let array = self.array();
                wanted.extents = self.or_scalar([&array[..self.dim], &array[self.dim + 1..]].concat());
            }
            "full" => wanted.extents = vec![self.array().iter().product::<i64>() + self.random.i64(0..2)],
            "n" => wanted.extents = vec![n],
            "m" => wanted.extents = vec![m],
            "nm" => wanted.extents = vec![n, m],
            "mk" => wanted.extents = vec![m, k],
            range => {
                let (low, high) = range.split_once("..").unwrap_or_else(|| panic!("what is '{range}'?"));
                wanted.domain.range = Some((self.bound(low), self.bound(high)));
            }
        }
    }

    fn array(&self) -> Vec<i64> {
        self.extents[..self.rank].to_vec()
    }

    fn or_scalar(&mut self, extents: Vec<i64>) -> Vec<i64> {
        if self.random.u8(..3) == 0 { Vec::new() } else { extents }
    }

    fn bound(&self, text: &str) -> i128 {
        let number = |text: &str| text.parse::<f64>().expect("a number") as i128;
        let bits = 8 * i128::from(self.ty.kind());
        match text {
            _ if let Some(magnitude) = text.strip_prefix('-') => -self.bound(magnitude),
            _ if let Some(divisor) = text.strip_prefix("huge/") => huge(self.ty.kind()) / number(divisor),
            "bits" => bits,
            "last" => bits - 1,
            "half" => bits / 2,
            _ => number(text),
        }
    }
}
