//! How one actual argument is passed.

use super::convention::{self, Manner, Passed};
use super::{Called, gfortran, results};
use crate::arrays::constructors::is_call;
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Builder, Flow, Reference, Slot, stored};
use crate::operand::Operand;
use crate::storage::{Binding, designators, objects, ownership, variables};
use crate::values;
use fortile_hir::{Expr, Language, Origin, Place, Routine};
use fortile_tree::{ANY_RANK, Attrs, ExprKind, Intrinsic, Shape, Symbol, Type};

pub enum Actual<'a> {
    Absent,
    Written(Operand<'a>),
    /// What a function has returned.
    Result(Box<Reference>),
    /// With the condition on which it is present.
    Located(Box<Binding>, Option<Expr>),
}

/// What the callee's interface says of one argument.
#[derive(Clone, Copy)]
struct Dummy<'a> {
    /// Unknown without an explicit interface.
    symbol: Option<&'a Symbol>,
    is_pure: bool,
    is_gfortran: bool,
    has_vector_version: bool,
    language: Language,
}

impl Dummy<'_> {
    fn has(self, attrs: Attrs) -> bool {
        self.symbol.is_some_and(|symbol| symbol.has(attrs))
    }
}

/// An object that a function returns lasts until the statement ends, and not just for the call that it is passed to.
pub fn with_lasting_result<'a>(cx: &mut Context<'a>, actual: Actual<'a>) -> Actual<'a> {
    match actual {
        Actual::Written(operand)
            if operand.ty.is_object() && is_call(&operand) && !cx.program.is_variable(&operand) =>
        {
            Actual::Result(Box::new(designators::reference(cx, operand).counted_from_one()))
        }
        other => other,
    }
}

pub fn pass<'a>(cx: &mut Context<'a>, called: &Called<'a>, position: usize, actual: Actual<'a>) -> Passed {
    let dummy = Dummy {
        symbol: called.signature.map(|signature| cx.symbol(signature.dummies[position])),
        is_pure: called.signature.is_some_and(|signature| signature.attrs.intersects(Attrs::PURE | Attrs::ELEMENTAL)),
        is_gfortran: called.signature.is_some_and(|signature| signature.attrs.contains(Attrs::GFORTRAN)),
        has_vector_version: called.has_vector_version,
        language: called.language(),
    };
    let indirect = dummy.symbol.filter(|symbol| symbol.has(Attrs::INDIRECT));
    let passed = match (actual, indirect) {
        (Actual::Written(operand), Some(symbol)) => {
            Passed { word: pass_indirect(cx, operand, symbol, dummy.language), length: None }
        }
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
        (Actual::Result(data), _) => pass_if_present(cx, *data, None, false, dummy),
        (Actual::Absent, _) => Passed { word: Expr::NULL, length: None },
    };
    let Some(symbol) = dummy.symbol else { return passed };
    let has_length =
        convention::has_length(cx.program, symbol) || (dummy.is_gfortran && symbol.data_type().is_character());
    Passed { length: has_length.then(|| passed.length.unwrap_or(0.into())), ..passed }
}

/// The descriptor of a dummy argument that is absent has no address, and so is passed on as absent.
fn pass_indirect<'a>(cx: &mut Context<'a>, operand: Operand<'a>, dummy: &'a Symbol, language: Language) -> Expr {
    if dummy.is_procedure() {
        return if operand.is_null() {
            cx.code.table("null", vec![Expr::NULL])
        } else {
            designators::reference(cx, operand).address()
        };
    }
    if operand.is_null() {
        let mut slot = variables::slot_of(cx, dummy, Expr::NULL, None, Origin::Unknown);
        if slot.rank == ANY_RANK {
            slot.rank = operand.rank % ANY_RANK;
        }
        slot.address = cx.code.scratch_descriptor(slot.bytes());
        cx.code.nullify(&slot);
        return slot.address;
    }
    let presence = operand.as_symbol().and_then(|id| cx.names.presence(id)).filter(|_| dummy.has(Attrs::OPTIONAL));
    let is_as_declared =
        operand.ty == dummy.data_type() || !(operand.ty.is_polymorphic() || dummy.data_type().is_polymorphic());
    let describe = |cx: &mut Context<'a>| {
        let given = designators::slot(cx, operand);
        // A function in C does not deallocate it for itself.
        if language == Language::C && dummy.attrs & (Attrs::IN | Attrs::OUT) == Attrs::OUT {
            ownership::end(cx, &Binding::Indirect(given.clone()));
        }
        if is_as_declared {
            return vec![given.address];
        }
        // Only a dummy that is not set may have another type.
        let mut own = Slot { rank: given.rank, ..variables::slot_of(cx, dummy, Expr::NULL, None, Origin::Unknown) };
        own.address = cx.code.scratch_descriptor(own.bytes());
        cx.branch(given.is_set(), |cx| cx.code.point(&own, given.target()), |cx| cx.code.nullify(&own));
        vec![own.address]
    };
    cx.or_zero(presence, describe).remove(0)
}

/// A polymorphic array of explicit shape takes any sequence of elements, but its descriptor has its own shape.
pub fn with_declared_shapes<'a>(cx: &mut Context<'a>, called: &Called<'a>, mut passed: Vec<Passed>) -> Vec<Passed> {
    for (position, &id) in called.signature.iter().flat_map(|signature| &signature.dummies).enumerate() {
        let dummy = cx.symbol(id);
        if !dummy.data_type().is_polymorphic() || !matches!(dummy.shape, Shape::Explicit(_)) {
            continue;
        }
        let given = variables::slot_of(cx, dummy, passed[position].word.clone(), None, Origin::Unknown);
        let presence = dummy.has(Attrs::OPTIONAL).then(|| given.address.clone().is_nonzero());
        let reshape = |cx: &mut Context<'a>| {
            let data = results::with_dummies(cx, called, &passed, dummy, |cx| {
                variables::described_data(cx, dummy, given, None)
            });
            vec![cx.code.descriptor(&data)]
        };
        passed[position].word = cx.or_zero(presence, reshape).remove(0);
    }
    passed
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
    let is_text = data.ty.is_character();
    let mut words = cx.or_zero(presence, |cx| {
        let length = data.length();
        [pass_data(cx, data, is_variable, dummy)].into_iter().chain(is_text.then_some(length)).collect()
    });
    Passed { word: words.remove(0), length: words.pop() }
}

fn pass_data(cx: &mut Context, data: Reference, is_variable: bool, dummy: Dummy) -> Expr {
    let wanted = dummy.symbol.map_or(data.ty.declared(), Symbol::data_type);
    let mut data = objects::narrowed(cx, wanted, data);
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
        data = Reference { assumed_rank: data.assumed_rank.clone(), ..arrays::materialise(cx, &Array::of(data)) };
    }
    let is_sequence = dummy.symbol.is_some_and(|symbol| matches!(symbol.shape, Shape::Explicit(_)));
    let takes_descriptor = dummy.symbol.is_some_and(Symbol::has_descriptor);
    if !data.is_packed && (!takes_descriptor || is_sequence || dummy.has(Attrs::CONTIGUOUS)) {
        data = made_contiguous(&mut cx.code, data, is_variable && !only_reads);
    }
    if takes_descriptor && dummy.is_gfortran {
        return described_for_gfortran(&mut cx.code, data, is_variable && !only_reads, dummy.has(Attrs::VOLATILE));
    }
    match dummy.language {
        // The loop optimiser needs the type and the origin of what is passed.
        _ if dummy.has_vector_version => Expr::Address(data.place()),
        _ if !takes_descriptor => data.address(),
        Language::Fortran if wanted.is_polymorphic() => {
            cx.code.describe_as(wanted, data.counted_from_one(), Attrs::empty()).address
        }
        Language::Fortran => cx.code.descriptor(&data),
        Language::C => cx.code.describe(data.rebased(std::iter::repeat(0.into())), Attrs::empty()).address,
    }
}

/// A copy will not do for an argument that the procedure may use after it has returned.
fn described_for_gfortran(code: &mut Builder, data: Reference, copies_back: bool, is_kept: bool) -> Expr {
    let data = code.pin(data);
    let own = gfortran::descriptor(code, &data);
    let (descriptor, needs_copy) = (code.mutable("descriptor", own), !gfortran::can_describe(&data));
    if is_kept {
        code.when(needs_copy, |code| {
            code.fatal("gfortran's libraries cannot take these strides for an asynchronous argument")
        });
    } else if needs_copy.as_int() != Some(0) {
        code.provided(Some(needs_copy), |code| {
            let copy = made_contiguous(code, data, copies_back);
            let of_copy = gfortran::descriptor(code, &copy);
            code.set(&descriptor, of_copy);
        });
    }
    descriptor.load()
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
    Reference { assumed_rank: data.assumed_rank.clone(), ..data.another_at(address.load(), Origin::Unknown) }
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
