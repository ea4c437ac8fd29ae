//! How one actual argument is passed.

use super::convention::{self, Passed};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Builder, Flow, Reference};
use crate::storage::{designators, variables};
use crate::values;
use fortile_hir::{Expr, Origin, Place, Routine};
use fortile_tree::{self as tree, Attrs, Symbol, Type};

#[derive(Clone)]
pub enum Actual<'a> {
    Absent,
    Written(&'a tree::Expr),
    /// One element for an elemental procedure, with the condition on which it is present.
    Element(Box<Reference>, Option<Expr>),
}

/// `dummy` is unknown without an explicit interface.
pub fn pass<'a>(cx: &mut Context<'a>, actual: &Actual<'a>, dummy: Option<&'a Symbol>, is_pure: bool) -> Passed {
    let is_optional = dummy.is_some_and(|dummy| dummy.has(Attrs::OPTIONAL));
    let is_indirect = dummy.is_some_and(|dummy| dummy.has(Attrs::INDIRECT));
    let is_text = matches!(actual, Actual::Written(expr) if expr.ty == Type::Character);
    let presence = match actual {
        Actual::Written(expr) if is_indirect => {
            expr.as_symbol().and_then(|id| cx.names.presence(id)).filter(|_| is_optional)
        }
        Actual::Written(expr) if !expr.is_null() => {
            if is_optional {
                designators::presence(cx, expr)
            } else {
                None
            }
        }
        Actual::Element(_, presence) => presence.clone(),
        _ => {
            return Passed {
                word: Expr::NULL,
                length: dummy.is_some_and(|dummy| convention::has_hidden_length(cx.program, dummy)).then(|| 0.into()),
            };
        }
    };
    let mut words = cx.or_zero(presence, |cx| match (actual, dummy) {
        (Actual::Written(expr), Some(dummy)) if is_indirect => vec![pass_indirect(cx, expr, dummy)],
        (Actual::Written(expr), _) if expr.ty == Type::Procedure => vec![values::plain(cx, expr)],
        (Actual::Written(expr), _) => {
            let (is_variable, data) = (cx.program.is_variable(expr), designators::reference(cx, expr));
            pass_data(cx, data, is_variable, dummy, is_pure)
        }
        (Actual::Element(data, _), _) => pass_data(cx, (**data).clone(), true, dummy, is_pure),
        (Actual::Absent, _) => unreachable!("handled above"),
    });
    Passed {
        word: words.remove(0),
        length: words.pop().filter(|_| dummy.map_or(is_text, |dummy| convention::has_hidden_length(cx.program, dummy))),
    }
}

fn pass_indirect<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr, dummy: &'a Symbol) -> Expr {
    if dummy.is_procedure() {
        return designators::reference(cx, expr).address();
    }
    if !expr.is_null() {
        return designators::slot(cx, expr).address;
    }
    let mut slot = variables::slot_of(cx, dummy, Expr::NULL, None, Origin::Unknown);
    slot.address = cx.code.buffer("null", slot.bytes());
    cx.code.nullify(&slot);
    slot.address
}

/// The word that is passed, and the size of an element.
fn pass_data<'a>(
    cx: &mut Context<'a>,
    mut data: Reference,
    is_variable: bool,
    dummy: Option<&'a Symbol>,
    is_pure: bool,
) -> Vec<Expr> {
    let has = |attrs: Attrs| dummy.is_some_and(|dummy| dummy.has(attrs));
    if let Some(dummy) = dummy.filter(|dummy| convention::is_passed_in_register(cx.program, dummy)) {
        let word = if data.ty.is_plain() {
            data.place()
        } else {
            Place::at(data.address(), convention::word_type(cx.program, dummy), Origin::Unknown)
        };
        return vec![word.load()];
    }
    let only_reads = has(Attrs::IN) && !has(Attrs::OUT);
    // Once the call is inlined, a copy in a register leaves the loads in sight of alias analysis.
    let is_small_input = is_pure
        && only_reads
        && data.ty.is_plain()
        && !has(Attrs::TARGET)
        && dummy.is_some_and(|dummy| dummy.shape.rank() == 0);
    if is_variable && (has(Attrs::VALUE) || is_small_input) || data.has_vector() {
        data = arrays::materialise(cx, &Array::of(data));
    }
    let takes_descriptor = dummy.is_some_and(Symbol::has_descriptor);
    if !data.is_packed && (!takes_descriptor || has(Attrs::CONTIGUOUS)) {
        data = made_contiguous(&mut cx.code, data, is_variable && !only_reads);
    }
    vec![if takes_descriptor { cx.code.descriptor(&data) } else { data.address() }, data.size]
}

/// The array itself if it proves contiguous, and otherwise a copy of its bytes.
fn made_contiguous(code: &mut Builder, data: Reference, copies_back: bool) -> Reference {
    let data = code.pin(data);
    let address = code.mutable("contiguous", data.address());
    code.provided(Some(!data.is_contiguous()), |code| {
        let copy = code.temporary(data.ty, data.size.clone(), &data.extents());
        move_elements(code, &copy, &data, false);
        code.set(&address, copy.address());
        if copies_back {
            code.defer(|code| move_elements(code, &data, &copy, true));
        }
    });
    Reference::scalar(address.load(), data.ty, data.size.clone(), Origin::Unknown)
        .packed(data.extents().into_iter().map(|extent| (1.into(), extent)))
}

/// With `only_changes`, an element that is the same is not stored to, since it may be read-only or shared.
fn move_elements(code: &mut Builder, to: &Reference, from: &Reference, only_changes: bool) {
    code.each(&to.extents(), &mut |code, indices| {
        let (to, from) = (to.element(indices), from.element(indices));
        let [new, old, size] = [from.address(), to.address(), to.size.clone()];
        let differs = if only_changes {
            code.ask(Routine::Memcmp, [new.clone(), old.clone(), size.clone()]).is_nonzero()
        } else {
            true.into()
        };
        code.when(differs, |code| code.copy_bytes(old, new, size));
    });
}
