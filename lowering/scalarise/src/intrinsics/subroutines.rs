//! Intrinsic subroutines.

use super::elemental::{bits_of, with_bits};
use super::{Args, optional_argument, rearranging};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value, int32};
use crate::storage::{allocation, designators};
use crate::values;
use fortile_hir::{Expr, Origin, Place, Routine, Ty};
use fortile_tree::{self as tree, Intrinsic, Type};

pub fn lower<'a>(cx: &mut Context<'a>, intrinsic: Intrinsic, all: &'a [Option<tree::Expr>]) {
    use Intrinsic::*;
    let (args, position) = (Args { intrinsic, all, assumed_dim: 0 }, cx.code.position());
    match intrinsic {
        Abort => cx.code.run(Routine::Abort, []),
        Exit => {
            let status = optional_argument(cx, args.named("status"), 0.into(), Type::INTEGER).at(cx, &[]).word();
            cx.code.run(Routine::Exit, [status.convert(Ty::I32)]);
        }
        Pause => match args.named("code").map(|code| values::evaluate(cx, code)) {
            None => cx.code.run(Routine::Pause, []),
            Some(Value::Text(text, length)) => cx.code.run(Routine::PauseWithText, [text, length]),
            Some(number) => cx.code.run(Routine::PauseWithNumber, [number.word().convert(Ty::I32)]),
        },
        Sleep => {
            let seconds = values::plain(cx, args.required(0)).convert(Ty::I32);
            cx.code.ask(Routine::Sleep, [seconds]);
        }
        MoveAlloc => allocation::move_alloc(cx, args.required(0), args.required(1)),
        CFPointer | CFProcpointer => pointer_from_c(cx, args),
        Mvbits => {
            let [from, from_position, length, to, to_position] =
                [0, 1, 2, 3, 4].map(|position| values::plain(cx, args.required(position)));
            let bits = bits_of(from, from_position, length.clone()).convert(to.ty());
            allocation::store_word(cx, args.required(3), with_bits(to, to_position, length, bits));
        }
        CpuTime => {
            let seconds = cx.code.ask(Routine::CpuTime, []);
            allocation::store_word(cx, args.required(0), seconds);
        }
        SystemClock => {
            let kind =
                all.iter().flatten().filter(|arg| arg.ty.is_integer()).map(|arg| arg.ty.kind()).min().unwrap_or(8);
            for (arg, routine) in all.iter().zip([Routine::ClockCount, Routine::ClockRate, Routine::ClockMax]) {
                let value = arg.as_ref().map(|_| cx.code.ask(routine, [int32(kind.into())]));
                value.into_iter().for_each(|value| store_if_given(cx, arg.as_ref(), value));
            }
        }
        DateAndTime => {
            let mut words = Vec::new();
            for arg in &all[..3] {
                let presence = arg.as_ref().and_then(|arg| designators::presence(cx, arg));
                words.extend(cx.or_zero(presence, |cx| {
                    arg.as_ref().map_or([Expr::NULL, 0.into()], |arg| values::evaluate(cx, arg).text()).into()
                }));
            }
            let values = descriptors_of(cx, args, &["values"]);
            cx.code.run(Routine::DateAndTime, [words, position.into(), values].concat());
        }
        RandomNumber | RandomSeed => {
            let descriptors = descriptors_of(
                cx,
                args,
                if intrinsic == RandomNumber { &["harvest"] } else { &["size", "put", "get"] },
            );
            cx.code.run(
                if intrinsic == RandomNumber { Routine::RandomNumber } else { Routine::RandomSeed },
                [descriptors, position.into()].concat(),
            );
        }
        ExecuteCommandLine => {
            let mut words = descriptors_of(cx, args, &["command", "exitstat", "cmdstat", "cmdmsg"]);
            words.insert(1, optional_argument(cx, args.named("wait"), true.into(), Type::LOGICAL).at(cx, &[]).word());
            cx.code.run(Routine::ExecuteCommandLine, [words, position.into()].concat());
        }
        _ => {
            let (routine, mut words) = match intrinsic {
                GetCommand => (Routine::GetCommand, descriptors_of(cx, args, &["command", "length"])),
                GetCommandArgument => (
                    Routine::GetCommandArgument,
                    [
                        vec![values::plain(cx, args.required(0)).convert(Ty::I32)],
                        descriptors_of(cx, args, &["value", "length"]),
                    ]
                    .concat(),
                ),
                _ => {
                    let trims =
                        optional_argument(cx, args.named("trim_name"), true.into(), Type::LOGICAL).at(cx, &[]).word();
                    (
                        Routine::GetEnvironmentVariable,
                        [descriptors_of(cx, args, &["name", "value", "length"]), vec![trims]].concat(),
                    )
                }
            };
            words.extend([Expr::NULL].into_iter().chain(position));
            let status = cx.code.ask(routine, words);
            store_if_given(cx, args.named("status"), status);
        }
    }
}

fn store_if_given<'a>(cx: &mut Context<'a>, variable: Option<&'a tree::Expr>, value: Expr) {
    if let Some(variable) = variable {
        let presence = designators::presence(cx, variable).unwrap_or(true.into());
        cx.when(presence, |cx| allocation::store_word(cx, variable, value));
    }
}

/// Null for an argument that is absent.
fn descriptors_of<'a>(cx: &mut Context<'a>, args: Args<'a>, names: &[&str]) -> Vec<Expr> {
    let describe = |name: &&str| {
        let Some(arg) = args.named(name) else { return vec![Expr::NULL] };
        let presence = designators::presence(cx, arg);
        cx.or_zero(presence, |cx| {
            let data = designators::reference(cx, arg);
            vec![cx.code.descriptor(&data)]
        })
    };
    names.iter().flat_map(describe).collect()
}

fn pointer_from_c<'a>(cx: &mut Context<'a>, args: Args<'a>) {
    let (address, pointer) =
        (Place::at(values::plain(cx, args.required(0)), Ty::PTR, Origin::Unknown).load(), args.required(1));
    if pointer.ty == Type::Procedure {
        return allocation::store_word(cx, pointer, address);
    }
    let extents = args
        .all
        .get(2)
        .and_then(Option::as_ref)
        .map_or(Vec::new(), |shape| rearranging::components_of(cx, shape, pointer.rank));
    let slot = designators::slot(cx, pointer);
    let first = Reference::scalar(address, slot.ty, slot.target().size, Origin::Target);
    cx.code.point(&slot, first.packed(extents.into_iter().map(|extent| (1.into(), extent))));
}
