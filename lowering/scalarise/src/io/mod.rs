//! Input and output, through LLVM's Fortran runtime.

mod defined;
mod items;
mod routines;
mod specifiers;

use crate::context::Context;
use crate::emit::{Flow, int32};
use crate::operand::{Item, Operand};
use crate::storage::{allocation, designators};
use crate::{arrays, jumps, values};
use fortile_hir::{Expr, Op, Routine, Ty};
use fortile_tree::{Format, Io, IoVerb, Type};
use items::Transfer;
use routines::File;

const STANDARD_INPUT: i64 = 5;
const STANDARD_OUTPUT: i64 = 6;
const END_OF_FILE: i64 = -1;
const END_OF_RECORD: i64 = -2;

/// A number that is out of range stays one that no unit has.
fn unit_number(number: Expr) -> Expr {
    let is_in_range = number.clone().test(Op::Le, i32::MAX.into());
    is_in_range.select(number.max(i64::from(i32::MIN).into()), i64::from(i32::MIN).into()).narrow(Ty::I32)
}

pub fn lower<'a>(cx: &mut Context<'a>, io: &'a Io) {
    let status = cx.settled(|cx| {
        let cookie = begin(cx, io);
        let handles =
            |name: &str| Expr::from(io.specifier(name).is_some() || io.jumps.iter().any(|jump| jump.0 == name));
        let handlers = ["iostat", "err", "end", "eor", "iomsg"].map(handles);
        if handlers.iter().any(|handler| handler.as_int() == Some(1)) {
            cx.code.run(Routine::EnableHandlers, [&[cookie.clone()][..], &handlers].concat());
        }
        io.specifiers.iter().for_each(|(name, value)| specifiers::apply(cx, io, &cookie, name, Operand::of(value)));
        if let Format::Namelist(group) = io.format {
            let group = items::namelist(cx, io, group);
            cx.code.ask(
                if io.verb == IoVerb::Read { Routine::InputNamelist } else { Routine::OutputNamelist },
                [cookie.clone(), group],
            );
        }
        Transfer::begin(&mut cx.code, io, cookie.clone()).items(cx, Item::list(&io.items));
        specifiers::fetch_results(cx, io, &cookie);
        cx.code.ask(Routine::EndIoStatement, [cookie])
    });
    io.specifier("iostat")
        .into_iter()
        .for_each(|variable| cx.scoped(|cx| allocation::store_word(cx, Operand::of(variable), status.clone())));
    for &(name, label) in &io.jumps {
        let (op, code) = match name {
            "end" => (Op::Eq, END_OF_FILE),
            "eor" => (Op::Eq, END_OF_RECORD),
            _ => (Op::Gt, 0),
        };
        cx.when(status.clone().test(op, code), |cx| jumps::jump(cx, label));
    }
}

fn begin<'a>(cx: &mut Context<'a>, io: &'a Io) -> Expr {
    let is_read = io.verb == IoVerb::Read;

    let mut args = Vec::new();
    let format = match &io.format {
        Format::Text(text) => {
            let text = arrays::evaluate(cx, Operand::of(text));
            let text = arrays::flattened(cx, &text);
            vec![text.address(), text.bytes(), Expr::NULL]
        }
        _ => Vec::new(),
    };
    let routine = match (&io.unit, io.verb) {
        (Some(file), _) if file.ty.is_character() => {
            let file = designators::reference(cx, Operand::of(file));
            // Only a descriptor tells the runtime of a kind.
            let is_described = file.rank() > 0 || file.ty != Type::TEXT;
            args.extend(if is_described { vec![cx.code.descriptor(&file)] } else { file.load().text().into() });
            args.extend(format.into_iter().chain([Expr::NULL, 0.into()]));
            routines::begin_transfer(
                io.verb,
                if is_described { File::InternalArray } else { File::InternalScalar },
                &io.format,
            )
        }
        (None, IoVerb::Open) => Routine::BeginOpenNewUnit,
        (None, IoVerb::Inquire) => {
            args.extend(
                io.specifier("file").into_iter().flat_map(|file| values::evaluate(cx, Operand::of(file)).text()),
            );
            if args.is_empty() { Routine::BeginInquireIoLength } else { Routine::BeginInquireFile }
        }
        (unit, verb) => {
            let default = int32(if is_read { STANDARD_INPUT } else { STANDARD_OUTPUT });
            args.extend(
                format
                    .into_iter()
                    .chain([unit.as_ref().map_or(default, |unit| unit_number(values::index(cx, Operand::of(unit))))]),
            );
            match io.specifier("id").filter(|_| verb == IoVerb::Wait) {
                Some(id) => {
                    args.push(values::plain(cx, Operand::of(id)).convert(Ty::I32));
                    Routine::BeginWait
                }
                None => routines::begin_on_unit(verb, &io.format),
            }
        }
    };
    args.extend(cx.code.position());
    cx.code.ask(routine, args)
}
