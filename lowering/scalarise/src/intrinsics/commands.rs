//! `execute_command_line`.

use super::subroutines::{descriptors_of, store_if_given};
use super::word_or;
use crate::context::Context;
use crate::emit::{Flow, Reference, Value};
use crate::operand::Arguments;
use crate::storage::{designators, ownership};
use fortile_hir::{Expr, Op, Origin, Routine};
use fortile_tree::Type;

/// No error, and the two codes by which LLVM's runtime reports a command that ran and exited with a status other than 0.
/// That is no error either, and programs test for files and tools by it.
const RAN: [i64; 3] = [0, 3, 6];
const FAILURE: &str = "the command could not be run, or was killed";

pub fn execute<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>) {
    let command = descriptors_of(cx, &mut args, &["command"]).remove(0);
    let waits = word_or(cx, args.named("wait"), true.into());
    let waits = cx.code.freeze(waits);
    let [exit, code] = ["exit", "code"].map(|name| {
        let memory = cx.code.table(name, vec![0.into()]);
        Reference::scalar(memory, Type::INDEX, cx.type_size(Type::INDEX), Origin::Unknown)
    });
    let words = [command, waits.clone(), cx.code.descriptor(&exit), cx.code.descriptor(&code), Expr::NULL];
    let position = cx.code.position();
    cx.code.run(Routine::ExecuteCommandLine, [&words[..], &position].concat());
    if let Some(variable) = args.named("exitstat") {
        cx.when(waits, |cx| store_if_given(cx, variable, exit.place().load()));
    }
    let code = cx.code.freeze(code.place().load());
    let has_failed = RAN.into_iter().map(|ran| code.clone().test(Op::Ne, ran)).fold(true.into(), Expr::and);
    let has_failed = cx.code.freeze(has_failed);
    let is_handled = args.named("cmdstat").map_or(false.into(), |variable| {
        let (variable, presence) = designators::optional(cx, variable);
        let (is_present, code) = (presence.unwrap_or(true.into()), has_failed.clone().conditional(code, 0.into()));
        cx.when(is_present.clone(), |cx| ownership::store(cx, &variable, Value::Plain(code)));
        is_present
    });
    cx.when(has_failed.clone().and(!is_handled), |cx| cx.code.fatal(FAILURE));
    if let Some(variable) = args.named("cmdmsg") {
        let (variable, presence) = designators::optional(cx, variable);
        let text = Value::Text(cx.code.c_string(FAILURE), (FAILURE.len() as i64).into(), 1);
        cx.when(has_failed.and(presence.unwrap_or(true.into())), |cx| ownership::store(cx, &variable, text));
    }
}
