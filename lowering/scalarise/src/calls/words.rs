//! Turns what is passed for each dummy into the parameters of a function, and back.

use super::c_abi::{self, Argument, Word};
use super::convention::{self, Manner, Passed};
use super::{Called, results};
use crate::context::Context;
use crate::emit::{Flow, Slot, word};
use crate::storage::variables;
use fortile_hir::{Expr, Language, Origin, Ty};
use fortile_tree::{Attrs, Program, Symbol};

fn argument(program: &Program, dummy: &Symbol, language: Language) -> Argument {
    match convention::manner(program, dummy, language) {
        Manner::Word(ty) => Argument::Scalar(ty),
        Manner::Address | Manner::Described => Argument::Scalar(Ty::PTR),
        Manner::Structure => Argument::Structure(dummy.data_type()),
    }
}

fn whole_words(cx: &mut Context, form: Argument) -> Expr {
    let bytes = match form {
        Argument::Scalar(ty) => ty.bytes.into(),
        Argument::Structure(ty) => cx.program.type_size(ty),
    };
    cx.code.buffer("value", bytes.next_multiple_of(8) as i64)
}

fn check_sizes(cx: &mut Context, dummies: &[&Symbol]) -> bool {
    let is_too_large = |dummy: &&&Symbol| {
        convention::manner(cx.program, dummy, Language::C) == Manner::Structure
            && cx.program.type_size(dummy.data_type()) > c_abi::LARGEST_BY_VALUE
    };
    let Some(dummy) = dummies.iter().find(is_too_large) else { return true };
    cx.refuse(cx.code.site.span, format!("passing '{}', which is larger than 64 KiB, by value to C", dummy.name));
    false
}

/// `result` is the memory that the caller provides, if any.
pub fn sent<'a>(cx: &mut Context<'a>, called: &Called<'a>, result: Option<Passed>, passed: &[Passed]) -> Vec<Expr> {
    let Some(signature) = called.signature.filter(|_| called.language() == Language::C) else {
        let result = result.into_iter().flat_map(|result| [result.word].into_iter().chain(result.length));
        let words = result.chain(passed.iter().map(|passed| passed.word.clone()));
        return words.chain(passed.iter().filter_map(|passed| passed.length.clone())).collect();
    };
    let dummies: Vec<&Symbol> = signature.dummies.iter().map(|&id| cx.symbol(id)).collect();
    if !check_sizes(cx, &dummies) {
        return Vec::new();
    }
    let mut arguments = Vec::from_iter(result.map(|result| (Argument::Scalar(Ty::PTR), result.word)));
    for (dummy, own) in dummies.into_iter().zip(passed) {
        let is_described = convention::manner(cx.program, dummy, Language::C) == Manner::Described;
        let value = if is_described { described(cx, called, passed, dummy, own) } else { own.word.clone() };
        arguments.push((argument(cx.program, dummy, Language::C), value));
    }
    let (forms, mut values): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
    let words = c_abi::words(cx.program, &forms);
    let send = |part: Word| match part {
        Word::Whole { argument, .. } => values[argument].clone(),
        Word::Padding => 0.into(),
        Word::Piece { argument, position, ty } => {
            if position == 0 {
                let copy = whole_words(cx, forms[argument]);
                match (forms[argument], std::mem::replace(&mut values[argument], copy.clone())) {
                    (Argument::Scalar(ty), value) => cx.code.set(&word(&copy, 0, ty), value),
                    (Argument::Structure(ty), address) => cx.code.copy_bytes(copy, address, cx.type_size(ty)),
                }
            }
            word(&values[argument], position, ty).load()
        }
    };
    words.into_iter().map(send).collect()
}

/// The descriptor has the shape that the dummy declares.
fn described<'a>(
    cx: &mut Context<'a>,
    called: &Called<'a>,
    passed: &[Passed],
    dummy: &'a Symbol,
    own: &Passed,
) -> Expr {
    let data = results::with_dummies(cx, called, passed, dummy, |cx| {
        variables::laid_over(cx, dummy, own.word.clone(), own.length.clone(), Origin::Unknown).data()
    });
    let descriptor = cx.code.describe(data.rebased(std::iter::repeat(0.into())), Attrs::empty()).address;
    if dummy.has(Attrs::OPTIONAL) { own.word.clone().is_nonzero().select(descriptor, Expr::NULL) } else { descriptor }
}

/// Gives the function in progress its parameters. A `result` that lies in the caller's memory comes first.
pub fn received(cx: &mut Context, result: Option<&Symbol>, dummies: &[&Symbol], language: Language) -> Vec<Passed> {
    if language == Language::C && check_sizes(cx, dummies) {
        return received_from_c(cx, &[result.as_slice(), dummies].concat());
    }
    let length = |cx: &mut Context, own: &Symbol| {
        convention::has_length(cx.program, own).then(|| cx.code.parameter("length", Ty::I64))
    };
    let result = result.map(|result| Passed { word: cx.code.parameter("result", Ty::PTR), length: length(cx, result) });
    let take = |dummy: &&Symbol| match convention::manner(cx.program, dummy, language) {
        Manner::Word(ty) => cx.code.parameter(&dummy.name, ty),
        _ => cx.code.parameter(&dummy.name, Ty::PTR),
    };
    let words: Vec<Expr> = dummies.iter().map(take).collect();
    let others = words.into_iter().zip(dummies).map(|(word, dummy)| Passed { word, length: length(cx, dummy) });
    result.into_iter().chain(others).collect()
}

fn received_from_c(cx: &mut Context, dummies: &[&Symbol]) -> Vec<Passed> {
    let forms: Vec<Argument> = dummies.iter().map(|dummy| argument(cx.program, dummy, Language::C)).collect();
    let (mut wholes, mut copies) = (vec![None; forms.len()], vec![None; forms.len()]);
    for part in c_abi::words(cx.program, &forms) {
        match part {
            Word::Whole { argument, ty } => wholes[argument] = Some(cx.code.parameter(&dummies[argument].name, ty)),
            Word::Padding => drop(cx.code.parameter("padding", Ty::I64)),
            Word::Piece { argument, position, ty } => {
                let copy = copies[argument].get_or_insert_with(|| whole_words(cx, forms[argument]));
                let value = cx.code.parameter(&dummies[argument].name, ty);
                cx.code.set(&word(copy, position, ty), value);
            }
        }
    }
    let rebuild = |(position, dummy): (usize, &&Symbol)| {
        let copy = copies[position].take().unwrap_or(Expr::NULL);
        let value = wholes[position].take().unwrap_or_else(|| match forms[position] {
            Argument::Scalar(ty) => word(&copy, 0, ty).load(),
            Argument::Structure(_) => copy,
        });
        if convention::manner(cx.program, dummy, Language::C) != Manner::Described {
            return Passed { word: value, length: None };
        }
        let (is_given, text) = (value.clone().is_nonzero(), Slot::at(value, dummy.data_type(), 0).target());
        let mut parts = cx.or_zero(Some(is_given), |_| vec![text.base.clone(), text.length()]);
        Passed { length: parts.pop(), word: parts.remove(0) }
    };
    dummies.iter().enumerate().map(rebuild).collect()
}
