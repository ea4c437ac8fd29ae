//! Intrinsic subroutines.

use super::elemental::{bits_of, with_bits};
use super::{commands, rearranging, word_or};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value, int32};
use crate::operand::{Arguments, Operand};
use crate::storage::{allocation, designators, ownership, parameters};
use crate::values;
use fortile_hir::{Expr, Math, Origin, Place, Routine, Ty};
use fortile_tree::constant::Real;
use fortile_tree::{Intrinsic, Type};

pub fn lower<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>) {
    use Intrinsic::*;
    let (intrinsic, position) = (args.intrinsic, cx.code.position());
    match intrinsic {
        Abort => cx.code.run(Routine::Abort, []),
        Exit => {
            let status = word_or(cx, args.named("status"), int32(0));
            cx.code.run(Routine::Exit, [status]);
        }
        Pause => match args.named("code").map(|code| values::evaluate(cx, code)) {
            None => cx.code.run(Routine::Pause, []),
            Some(Value::Text(text, length, _)) => cx.code.run(Routine::PauseWithText, [text, length]),
            Some(number) => cx.code.run(Routine::PauseWithNumber, [number.word().convert(Ty::I32)]),
        },
        Sleep => {
            let seconds = values::plain(cx, args.required(0)).convert(Ty::I32);
            cx.code.ask(Routine::Sleep, [seconds]);
        }
        Free => {
            let address = values::index(cx, args.required(0)).convert(Ty::PTR);
            cx.code.run(Routine::Free, [address]);
        }
        Fseek => {
            let words = [Ty::I32, Ty::I64, Ty::I32].into_iter().enumerate();
            let words =
                words.map(|(position, ty)| values::plain(cx, args.required(position)).convert(ty)).chain(position);
            let words: Vec<Expr> = words.collect();
            let status = cx.code.ask(Routine::Fseek, words);
            args.named("status").into_iter().for_each(|variable| store_if_given(cx, variable, status.clone()));
        }
        MoveAlloc => {
            allocation::move_alloc(cx, args.required(0), args.required(1));
            args.named("stat").into_iter().for_each(|variable| store_if_given(cx, variable, 0.into()));
        }
        SetCobounds | SetLengths => complete_allocation(cx, args),
        CFPointer | CFProcpointer => pointer_from_c(cx, args),
        Mvbits => move_bits(cx, args),
        CpuTime => {
            let seconds = cx.code.ask(Routine::CpuTime, []);
            allocation::store_word(cx, args.required(0), seconds);
        }
        SystemClock => {
            let kind = args.peek().filter(|arg| arg.ty.is_integer()).map(|arg| arg.ty.kind()).min().unwrap_or(8);
            for (position, routine) in
                [Routine::ClockCount, Routine::ClockRate, Routine::ClockMax].into_iter().enumerate()
            {
                if let Some(variable) = args.take(position) {
                    let value = cx.code.ask(routine, [int32(kind.into())]);
                    store_if_given(cx, variable, value);
                }
            }
        }
        DateAndTime => {
            let mut words = Vec::new();
            for position in 0..3 {
                words.extend(args.take(position).map_or(vec![Expr::NULL, 0.into()], |text| {
                    let (text, presence) = designators::optional(cx, text);
                    cx.or_zero(presence, |_| text.load().text().into())
                }));
            }
            let values = descriptors_of(cx, &mut args, &["values"]);
            cx.code.run(Routine::DateAndTime, [words, position.into(), values].concat());
        }
        RandomNumber if args.peek().all(|harvest| harvest.ty.kind() > 8) => random_wide(cx, args.required(0)),
        RandomNumber | RandomSeed => {
            let descriptors = descriptors_of(
                cx,
                &mut args,
                if intrinsic == RandomNumber { &["harvest"] } else { &["size", "put", "get"] },
            );
            cx.code.run(
                if intrinsic == RandomNumber { Routine::RandomNumber } else { Routine::RandomSeed },
                [descriptors, position.into()].concat(),
            );
        }
        ExecuteCommandLine => commands::execute(cx, args),
        _ => {
            let (routine, mut words) = match intrinsic {
                GetCommand => (Routine::GetCommand, descriptors_of(cx, &mut args, &["command", "length"])),
                GetCommandArgument => (
                    Routine::GetCommandArgument,
                    [
                        vec![values::plain(cx, args.required(0)).convert(Ty::I32)],
                        descriptors_of(cx, &mut args, &["value", "length"]),
                    ]
                    .concat(),
                ),
                _ => {
                    let trims = word_or(cx, args.named("trim_name"), true.into());
                    (
                        Routine::GetEnvironmentVariable,
                        [descriptors_of(cx, &mut args, &["name", "value", "length"]), vec![trims]].concat(),
                    )
                }
            };
            words.extend([Expr::NULL].into_iter().chain(position));
            let status = cx.code.ask(routine, words);
            args.named("status").into_iter().for_each(|variable| store_if_given(cx, variable, status.clone()));
        }
    }
}

fn complete_allocation<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>) {
    let (object, values) = (args.required(0), args.required(1));
    let (ty, count) = (object.ty, cx.program.static_size(&values).expect("they are listed"));
    let (slot, values) = (designators::slot(cx, object), rearranging::components_of(cx, values, count as usize));
    if args.intrinsic == Intrinsic::SetCobounds {
        return (0..).zip(values).for_each(|(position, value)| cx.code.set(&slot.cobound(position.into()), value));
    }
    cx.when(slot.is_set(), |cx| parameters::establish(cx, &Reference { ty, dynamic: None, ..slot.target() }, &values));
}

/// LLVM's runtime gives no proper ones, so each is made of two numbers in double precision.
fn random_wide<'a>(cx: &mut Context<'a>, harvest: Operand<'a>) {
    let (harvest, double) = (designators::reference(cx, harvest), Type::Real(8));
    let pair = cx.code.temporary(double, cx.type_size(double), &[2.into()]);
    let args = [vec![cx.code.descriptor(&pair)], cx.code.position().into()].concat();
    cx.each(&harvest.extents(), &mut |cx, indices| {
        cx.code.run(Routine::RandomNumber, args.clone());
        let element = harvest.element(indices).place();
        let [high, low] = [0, 1].map(|part| pair.element(&[part.into()]).place().load().convert(element.ty()));
        // The sum is exact, and so less than one.
        let power_of_two = |exponent: i32| Expr::real(2_f64.powi(exponent), element.ty());
        let digits = Real::digits(harvest.ty.kind());
        let low = Expr::math(Math::Trunc, [low * power_of_two(digits - Real::digits(8))]);
        cx.code.set(&element, high + low * power_of_two(-digits));
    });
}

fn move_bits<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>) {
    // The others may be parts of the array that is set.
    let [from, from_position, length, to_position] = [0, 1, 2, 4].map(|position| {
        let array = arrays::evaluate(cx, args.required(position));
        Array::of(arrays::detached(cx, &array))
    });
    let to = designators::reference(cx, args.required(3));
    cx.each(&to.extents(), &mut |cx, indices| {
        let [from, from_position, length, to_position] =
            [&from, &from_position, &length, &to_position].map(|array| array.at(cx, indices).word());
        let (element, bits) = (to.element(indices), bits_of(from, from_position, length.clone()));
        let old = element.load().word();
        ownership::store(
            cx,
            &element,
            Value::Plain(with_bits(old.clone(), to_position, length, bits.convert(old.ty()))),
        );
    });
}

pub(super) fn store_if_given<'a>(cx: &mut Context<'a>, variable: Operand<'a>, value: Expr) {
    let (variable, presence) = designators::optional(cx, variable);
    cx.when(presence.unwrap_or(true.into()), |cx| ownership::store(cx, &variable, Value::Plain(value)));
}

/// Null for an argument that is absent.
pub(super) fn descriptors_of<'a>(cx: &mut Context<'a>, args: &mut Arguments<'a>, names: &[&str]) -> Vec<Expr> {
    let describe = |name: &&str| {
        let Some(arg) = args.named(name) else { return vec![Expr::NULL] };
        let (data, presence) = designators::optional(cx, arg);
        cx.or_zero(presence, |cx| {
            let data = arrays::in_memory(cx, &Array::of(data));
            vec![cx.code.descriptor(&data)]
        })
    };
    names.iter().flat_map(describe).collect()
}

fn pointer_from_c<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>) {
    let (address, pointer) =
        (Place::at(values::plain(cx, args.required(0)), Ty::PTR, Origin::Unknown).load(), args.required(1));
    if pointer.ty == Type::Procedure {
        return allocation::store_word(cx, pointer, address);
    }
    let extents = args.take(2).map_or(Vec::new(), |shape| rearranging::components_of(cx, shape, pointer.rank));
    let slot = designators::slot(cx, pointer);
    let first = Reference::scalar(address, slot.ty, slot.target().size, Origin::Target);
    cx.code.point(&slot, first.packed(extents.into_iter().map(|extent| (1.into(), extent))));
}
