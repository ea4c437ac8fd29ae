//! Intrinsic subroutines.

use super::Args;
use super::elemental::{bits_of, with_bits};
use crate::*;

impl<'a> Lowering<'a> {
    pub fn intrinsic_subroutine(&mut self, intrinsic: Intrinsic, all: &'a [Option<sema::Expr>]) {
        use Intrinsic::*;
        let (args, position) = (Args { intrinsic, all, assumed_dim: 0 }, self.position());
        match intrinsic {
            Abort => self.run(Routine::Abort, []),
            Exit => {
                let status = self.optional(args.named("status"), 0.into(), Type::INTEGER).at(self, &[]).word();
                self.run(Routine::Exit, [status.convert(Ty::I32)]);
            }
            Pause => match args.named("code").map(|code| self.value(code)) {
                None => self.run(Routine::Pause, []),
                Some(Value::Text(text, length)) => self.run(Routine::PauseWithText, [text, length]),
                Some(number) => self.run(Routine::PauseWithNumber, [number.word().convert(Ty::I32)]),
            },
            Sleep => {
                let seconds = self.plain(args.required(0)).convert(Ty::I32);
                self.ask(Routine::Sleep, [seconds]);
            }
            MoveAlloc => self.move_alloc(args.required(0), args.required(1)),
            CFPointer | CFProcpointer => self.pointer_from_c(args),
            Mvbits => {
                let [from, from_position, length, to, to_position] =
                    [0, 1, 2, 3, 4].map(|position| self.plain(args.required(position)));
                let bits = bits_of(from, from_position, length.clone()).convert(to.ty());
                self.store_word(args.required(3), with_bits(to, to_position, length, bits));
            }
            CpuTime => {
                let seconds = self.ask(Routine::CpuTime, []);
                self.store_word(args.required(0), seconds);
            }
            SystemClock => {
                let kind =
                    all.iter().flatten().filter(|arg| arg.ty.is_integer()).map(|arg| arg.ty.kind()).min().unwrap_or(8);
                for (arg, routine) in all.iter().zip([Routine::ClockCount, Routine::ClockRate, Routine::ClockMax]) {
                    let value = arg.as_ref().map(|_| self.ask(routine, [int32(kind.into())]));
                    value.into_iter().for_each(|value| self.store_if_given(arg.as_ref(), value));
                }
            }
            DateAndTime => {
                let mut words = Vec::new();
                for arg in &all[..3] {
                    let presence = arg.as_ref().and_then(|arg| self.presence(arg));
                    words.extend(self.or_zero(presence, |this| {
                        arg.as_ref().map_or([Expr::NULL, 0.into()], |arg| this.value(arg).text()).into()
                    }));
                }
                let values = self.descriptors(args, &["values"]);
                self.run(Routine::DateAndTime, [words, position.into(), values].concat());
            }
            RandomNumber | RandomSeed => {
                let descriptors = self
                    .descriptors(args, if intrinsic == RandomNumber { &["harvest"] } else { &["size", "put", "get"] });
                self.run(
                    if intrinsic == RandomNumber { Routine::RandomNumber } else { Routine::RandomSeed },
                    [descriptors, position.into()].concat(),
                );
            }
            ExecuteCommandLine => {
                let mut words = self.descriptors(args, &["command", "exitstat", "cmdstat", "cmdmsg"]);
                words.insert(1, self.optional(args.named("wait"), true.into(), Type::LOGICAL).at(self, &[]).word());
                self.run(Routine::ExecuteCommandLine, [words, position.into()].concat());
            }
            _ => {
                let (routine, mut words) = match intrinsic {
                    GetCommand => (Routine::GetCommand, self.descriptors(args, &["command", "length"])),
                    GetCommandArgument => (
                        Routine::GetCommandArgument,
                        [
                            vec![self.plain(args.required(0)).convert(Ty::I32)],
                            self.descriptors(args, &["value", "length"]),
                        ]
                        .concat(),
                    ),
                    _ => {
                        let trims =
                            self.optional(args.named("trim_name"), true.into(), Type::LOGICAL).at(self, &[]).word();
                        (
                            Routine::GetEnvironmentVariable,
                            [self.descriptors(args, &["name", "value", "length"]), vec![trims]].concat(),
                        )
                    }
                };
                words.extend([Expr::NULL].into_iter().chain(position));
                let status = self.ask(routine, words);
                self.store_if_given(args.named("status"), status);
            }
        }
    }

    fn store_if_given(&mut self, variable: Option<&'a sema::Expr>, value: Expr) {
        if let Some(variable) = variable {
            let presence = self.presence(variable).unwrap_or(true.into());
            self.when(presence, |this| this.store_word(variable, value));
        }
    }

    /// Null for an argument that is absent.
    fn descriptors(&mut self, args: Args<'a>, names: &[&str]) -> Vec<Expr> {
        let describe = |name: &&str| {
            let Some(arg) = args.named(name) else { return vec![Expr::NULL] };
            let presence = self.presence(arg);
            self.or_zero(presence, |this| {
                let data = this.reference(arg);
                vec![this.descriptor(&data)]
            })
        };
        names.iter().flat_map(describe).collect()
    }

    fn pointer_from_c(&mut self, args: Args<'a>) {
        let (address, pointer) =
            (Place::at(self.plain(args.required(0)), Ty::PTR, Origin::Unknown).load(), args.required(1));
        if pointer.ty == Type::Procedure {
            return self.store_word(pointer, address);
        }
        let extents = args
            .all
            .get(2)
            .and_then(Option::as_ref)
            .map_or(Vec::new(), |shape| self.components_of(shape, pointer.rank));
        let slot = self.slot(pointer);
        let first = Reference::scalar(address, slot.ty, slot.target().size, Origin::Target);
        self.point(&slot, first.packed(extents.into_iter().map(|extent| (1.into(), extent))));
    }
}
