//! Checks at run time that what is used is allocated or associated.

use super::designators;
use super::names::Binding;
use crate::context::Context;
use crate::emit::Flow;
use crate::expressions::Need;
use crate::operand::Operand;
use fortile_tree::{self as tree, Attrs, ExprKind, IoVerb, Stmt, StmtKind};

/// What to say if the designator has no data. Nothing if it always has, or the current statement is not checked.
pub fn complaint(cx: &Context, designator: &tree::Expr) -> Option<String> {
    let symbol = cx.symbol(designator.whole().filter(|_| cx.checks_status)?);
    let state = if symbol.has(Attrs::POINTER) { "associated" } else { "allocated" };
    (symbol.has(Attrs::INDIRECT) && !symbol.is_procedure())
        .then(|| format!("'{}' is not {state}", cx.program.describe(designator)))
}

pub fn check(cx: &mut Context, complaint: Option<String>, binding: &Binding) {
    if let (Some(complaint), Binding::Indirect(slot)) = (complaint, binding) {
        cx.when(!slot.is_set(), |cx| cx.code.fatal(&complaint));
    }
}

/// Like `locate`, for a designator whose data is needed.
pub fn locate<'a>(cx: &mut Context<'a>, operand: Operand<'a>, need: Need) -> Binding {
    let complaint = complaint(cx, &operand);
    let binding = designators::locate(cx, operand, need);
    check(cx, complaint, &binding);
    binding
}

/// Checks what the statement uses whole and does not evaluate: a pointer that it assigns to, its items and its arguments.
pub fn check_statement<'a>(cx: &mut Context<'a>, statement: &'a Stmt) {
    let whole: Vec<&tree::Expr> = match &statement.kind {
        _ if !cx.checks_status => return,
        StmtKind::Assign(target, _) if target.whole().is_some_and(|id| cx.symbol(id).has(Attrs::POINTER)) => {
            vec![target]
        }
        // An earlier item may give a later one its subscripts.
        StmtKind::Io(io) => {
            io.items.iter().filter(|item| io.verb == IoVerb::Write || item.as_symbol().is_some()).collect()
        }
        StmtKind::Call(call) if !call.is_assignment => {
            let may_lack_data = |position: usize| {
                call.signature
                    .as_ref()
                    .is_some_and(|own| cx.symbol(own.dummies[position]).has(Attrs::INDIRECT | Attrs::OPTIONAL))
            };
            call.args
                .iter()
                .enumerate()
                .filter(|(position, _)| !may_lack_data(*position))
                .filter_map(|(_, arg)| arg.as_ref())
                .collect()
        }
        _ => return,
    };
    for designator in whole {
        if complaint(cx, designator).is_some() && !designator.any(|part| matches!(part.kind, ExprKind::Call(_))) {
            locate(cx, Operand::of(designator), Need::Place);
        }
    }
}
