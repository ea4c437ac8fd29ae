//! `parallel` and `teams`.

use super::clauses::Clauses;
use super::{broadcast, operands, privates, reductions, regions, task_reductions};
use crate::context::Context;
use crate::emit::{Flow, Storage};
use fortile_hir::{self as hir, Block};
use fortile_openmp::Leaf;

pub fn lower<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>, body: impl FnOnce(&mut Context<'a>)) {
    let (construct, environment, copied_in) =
        (clauses.construct, clauses.process_data_sharing(), clauses.process_copyin());
    let mut clauses = operands::hand_on(cx, clauses);
    let copyin = broadcast::find_copyin(cx, &copied_in);
    let operands = privates::private_operands(cx, &environment, construct.leaf == Leaf::Parallel, &mut clauses);
    let mut code = Block::new();
    let built = regions::enclose(cx, construct.leaf, clauses, &construct.body, |cx| {
        code = cx.apart(|cx| cx.capture(|cx| copyin.copy_in(cx)));
        let copies = privates::private_copies(cx, &environment, &operands, &Storage::Automatic);
        privates::protect_originals(cx, &copies);
        task_reductions::with_task_modifier(cx, construct, &copies, body);
        reductions::combine_reductions(cx, &copies);
    });
    let copyin = copyin.clause.map(|clause| hir::Clause { code, ..clause });
    regions::emit(
        &mut cx.code,
        hir::Construct { clauses: built.clauses.iter().cloned().chain(copyin).collect(), ..built },
    );
}
