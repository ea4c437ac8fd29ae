//! The specifiers of a statement: those that the runtime is told, and those that it answers.

use super::routines;
use crate::context::Context;
use crate::emit::{Value, int32};
use crate::operand::Operand;
use crate::storage::{allocation, designators, ownership};
use crate::values;
use fortile_hir::{Expr, Routine, Ty};
use fortile_tree::{Io, IoVerb, Type};

pub fn apply<'a>(cx: &mut Context<'a>, io: &'a Io, cookie: &Expr, name: &str, value: Operand<'a>) {
    let (verb, mut args) = (io.verb, vec![cookie.clone()]);
    if verb != IoVerb::Inquire
        && let Some(setter) = routines::setter(name)
    {
        match values::evaluate(cx, value) {
            Value::Text(address, length, _) => args.extend([address, length]),
            number => args.push(number.word().convert(Ty::I64)),
        }
        cx.code.ask(setter, args);
    } else if verb == IoVerb::Inquire && !["iostat", "iomsg", "iolength", "file", "id"].contains(&name) {
        let variable = designators::reference(cx, value);
        args.push(
            name.bytes().fold(1i64, |hash, letter| hash.wrapping_mul(26).wrapping_add((letter - b'a').into())).into(),
        );
        let flag = cx.code.mutable("answer", Expr::Int(0, Ty::I8));
        let (routine, rest) = match variable.ty {
            Type::Character(_) => (Routine::InquireCharacter, variable.load().text().into()),
            Type::Logical(_) if let ("pending", Some(id)) = (name, io.specifier("id")) => {
                args[1] = values::plain(cx, Operand::of(id)).convert(Ty::I32);
                (Routine::InquirePendingId, vec![flag.address()])
            }
            Type::Logical(_) => (Routine::InquireLogical, vec![flag.address()]),
            ty => (Routine::InquireInteger, vec![variable.address(), int32(ty.kind().into())]),
        };
        cx.code.ask(routine, [args, rest].concat());
        if variable.ty.is_logical() {
            ownership::store(cx, &variable, Value::Plain(flag.load().is_nonzero()));
        }
    }
}

pub fn fetch_results<'a>(cx: &mut Context<'a>, io: &'a Io, cookie: &Expr) {
    if let Some(unit) = io.specifier("newunit") {
        let address = designators::reference(cx, Operand::of(unit)).address();
        cx.code.ask(Routine::GetNewUnit, [cookie.clone(), address, int32(unit.ty.kind().into())]);
    }
    let getters: &[_] = match io.verb {
        IoVerb::Read | IoVerb::Write => &[("size", Routine::GetSize), ("id", Routine::GetAsynchronousId)],
        IoVerb::Inquire => &[("iolength", Routine::GetIoLength)],
        _ => &[],
    };
    for &(name, getter) in getters {
        if let Some(variable) = io.specifier(name) {
            let count = cx.code.ask(getter, [cookie.clone()]);
            allocation::store_word(cx, Operand::of(variable), count);
        }
    }
    if let Some(message) = io.specifier("iomsg") {
        let [address, length] = values::evaluate(cx, Operand::of(message)).text();
        cx.code.run(Routine::GetIoMsg, [cookie.clone(), address, length]);
    }
}
