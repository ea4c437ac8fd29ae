//! How one actual argument is passed.

use super::convention::{self, Manner, Passed};
use super::{Called, results};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Builder, Flow, Reference, stored};
use crate::operand::Operand;
use crate::storage::{Binding, designators, variables};
use crate::values;
use fortile_hir::{Expr, Language, Origin, Place, Routine};
use fortile_tree::{Attrs, ExprKind, Intrinsic, Symbol, Type};

pub enum Actual<'a> {
    Absent,
    Written(Operand<'a>),
    /// With the condition on which it is present.
    Located(Box<Binding>, Option<Expr>),
}

/// What the callee's interface says of one argument.
#[derive(Clone, Copy)]
struct Dummy<'a> {
    /// Unknown without an explicit interface.
    symbol: Option<&'a Symbol>,
    is_pure: bool,
    language: Language,
}

impl Dummy<'_> {
    fn has(self, attrs: Attrs) -> bool {
        self.symbol.is_some_and(|symbol| symbol.has(attrs))
    }
}

pub fn pass<'a>(cx: &mut Context<'a>, called: &Called<'a>, position: usize, actual: Actual<'a>) -> Passed {
    let dummy = Dummy {
        symbol: called.signature.map(|signature| cx.symbol(signature.dummies[position])),
        is_pure: called.signature.is_some_and(|signature| signature.attrs.intersects(Attrs::PURE | Attrs::ELEMENTAL)),
        language: called.language(),
    };
    let indirect = dummy.symbol.filter(|symbol| symbol.has(Attrs::INDIRECT));
    let passed = match (actual, indirect) {
        (Actual::Written(operand), Some(symbol)) => Passed { word: pass_indirect(cx, operand, symbol), length: None },
        (Actual::Written(operand), None) if operand.is_null() => Passed { word: Expr::NULL, length: None },
        (Actual::Written(operand), None)
            if dummy.symbol.is_none() && matches!(operand.kind, ExprKind::Intrinsic(Intrinsic::PercentVal, _)) =>
        {
            let ty = stored(operand.ty);
            Passed { word: values::plain(cx, operand).convert(ty), length: None }
        }
        (Actual::Written(operand), None) if operand.ty == Type::Procedure => pass_procedure(cx, operand),
        (Actual::Written(operand), None) => {
            let is_variable = cx.program.is_variable(&operand);
            let (data, presence) = if dummy.has(Attrs::OPTIONAL) {
                designators::optional(cx, operand)
            } else {
                (designators::reference(cx, operand), None)
            };
            pass_if_present(cx, data, presence, is_variable, dummy)
        }
        (Actual::Located(located, presence), _) => match *located {
            Binding::Indirect(slot) if indirect.is_some() => Passed { word: slot.address, length: None },
            other => pass_if_present(cx, other.data(), presence, true, dummy),
        },
        (Actual::Absent, _) => Passed { word: Expr::NULL, length: None },
    };
    let Some(symbol) = dummy.symbol else { return passed };
    Passed { length: convention::has_length(cx.program, symbol).then(|| passed.length.unwrap_or(0.into())), ..passed }
}

/// The descriptor of a dummy argument that is absent has no address, and so is passed on as absent.
fn pass_indirect<'a>(cx: &mut Context<'a>, operand: Operand<'a>, dummy: &'a Symbol) -> Expr {
    if dummy.is_procedure() {
        return if operand.is_null() {
            cx.code.table("null", vec![Expr::NULL])
        } else {
            designators::reference(cx, operand).address()
        };
    }
    if operand.is_null() {
        let mut slot = variables::slot_of(cx, dummy, Expr::NULL, None, Origin::Unknown);
        slot.address = cx.code.scratch_descriptor(slot.bytes());
        cx.code.nullify(&slot);
        return slot.address;
    }
    let presence = operand.as_symbol().and_then(|id| cx.names.presence(id)).filter(|_| dummy.has(Attrs::OPTIONAL));
    cx.or_zero(presence, |cx| vec![designators::slot(cx, operand).address]).remove(0)
}

fn pass_procedure<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Passed {
    let function = operand.whole().filter(|&id| convention::returns_text(cx.program, cx.symbol(id)));
    let presence =
        operand.as_symbol().filter(|&id| cx.symbol(id).has(Attrs::POINTER)).and_then(|id| cx.names.presence(id));
    let word = cx.or_zero(presence, |cx| vec![values::plain(cx, operand)]).remove(0);
    Passed { word, length: function.map(|id| results::length(cx, id).unwrap_or(0.into())) }
}

fn pass_if_present(
    cx: &mut Context,
    data: Reference,
    presence: Option<Expr>,
    is_variable: bool,
    dummy: Dummy,
) -> Passed {
    let is_text = data.ty == Type::Character;
    let mut words = cx.or_zero(presence, |cx| {
        let size = data.size.clone();
        [pass_data(cx, data, is_variable, dummy)].into_iter().chain(is_text.then_some(size)).collect()
    });
    Passed { word: words.remove(0), length: words.pop() }
}

fn pass_data(cx: &mut Context, mut data: Reference, is_variable: bool, dummy: Dummy) -> Expr {
    match dummy.symbol.map(|symbol| convention::manner(cx.program, symbol, dummy.language)) {
        Some(Manner::Word(_)) if data.ty.is_plain() => return data.place().load(),
        Some(Manner::Word(ty)) => return Place::at(data.address(), ty, Origin::Unknown).load(),
        Some(Manner::Structure) => return data.address(),
        Some(Manner::Address | Manner::Described) | None => {}
    }
    let only_reads = dummy.has(Attrs::IN) && !dummy.has(Attrs::OUT);
    // Once the call is inlined, a copy in a register leaves the loads in sight of alias analysis.
    let is_small_input = is_variable
        && dummy.is_pure
        && only_reads
        && data.ty.is_plain()
        && !dummy.has(Attrs::TARGET)
        && dummy.symbol.is_some_and(|symbol| symbol.shape.rank() == 0);
    if dummy.has(Attrs::VALUE) || is_small_input || data.has_vector() {
        data = arrays::materialise(cx, &Array::of(data));
    }
    let takes_descriptor = dummy.symbol.is_some_and(Symbol::has_descriptor);
    if !data.is_packed && (!takes_descriptor || dummy.has(Attrs::CONTIGUOUS)) {
        data = made_contiguous(&mut cx.code, data, is_variable && !only_reads);
    }
    match dummy.language {
        _ if !takes_descriptor => data.address(),
        Language::Fortran => cx.code.descriptor(&data),
        Language::C => cx.code.describe(data.rebased(std::iter::repeat(0.into())), Attrs::empty()).address,
    }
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
