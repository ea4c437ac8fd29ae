//! The specifiers of a statement: those that the runtime is told, and those that it answers.

use super::routines;
use crate::context::Context;
use crate::emit::{Value, int32};
use crate::storage::{allocation, designators, ownership};
use crate::values;
use fortile_hir::{Expr, Routine, Ty};
use fortile_tree::{self as tree, Io, IoVerb, Type};

pub fn specifier<'a>(io: &'a Io, name: &str) -> Option<&'a tree::Expr> {
    io.specifiers.iter().find(|specifier| specifier.0 == name).map(|specifier| &specifier.1)
}

pub fn apply<'a>(cx: &mut Context<'a>, verb: IoVerb, cookie: &Expr, name: &str, value: &'a tree::Expr) {
    let mut args = vec![cookie.clone()];
    if verb != IoVerb::Inquire
        && let Some(setter) = routines::setter(name)
    {
        match values::evaluate(cx, value) {
            Value::Text(address, length) => args.extend([address, length]),
            number => args.push(number.word().convert(Ty::I64)),
        }
        cx.code.ask(setter, args);
    } else if verb == IoVerb::Inquire && !["iostat", "iomsg", "iolength", "file"].contains(&name) {
        let variable = designators::reference(cx, value);
        args.push(
            name.bytes().fold(1i64, |hash, letter| hash.wrapping_mul(26).wrapping_add((letter - b'a').into())).into(),
        );
        let flag = cx.code.mutable("answer", Expr::Int(0, Ty::I8));
        let (routine, rest) = match value.ty {
            Type::Character => (Routine::InquireCharacter, variable.load().text().into()),
            Type::Logical(_) => (Routine::InquireLogical, vec![flag.address()]),
            ty => (Routine::InquireInteger, vec![variable.address(), int32(ty.kind().into())]),
        };
        cx.code.ask(routine, [args, rest].concat());
        if value.ty.is_logical() {
            ownership::store(cx, &variable, Value::Plain(flag.load().is_nonzero()));
        }
    }
}

pub fn fetch_results<'a>(cx: &mut Context<'a>, io: &'a Io, cookie: &Expr) {
    if let Some(unit) = specifier(io, "newunit") {
        let address = designators::reference(cx, unit).address();
        cx.code.ask(Routine::GetNewUnit, [cookie.clone(), address, int32(unit.ty.kind().into())]);
    }
    for (name, getter) in [("size", Routine::GetSize), ("iolength", Routine::GetIoLength)] {
        if let Some(variable) = specifier(io, name).filter(|_| (name == "size") != (io.verb == IoVerb::Inquire)) {
            let count = cx.code.ask(getter, [cookie.clone()]);
            allocation::store_word(cx, variable, count);
        }
    }
    if let Some(message) = specifier(io, "iomsg") {
        let [address, length] = values::evaluate(cx, message).text();
        cx.code.run(Routine::GetIoMsg, [cookie.clone(), address, length]);
    }
}
