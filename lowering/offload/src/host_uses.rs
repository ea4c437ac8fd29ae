//! Refuses the calls, by code that only the host runs, of procedures that `device_type(nohost)` keeps for devices.

use crate::procedures::Declarations;
use fortile_hir::{Callee, Expr, FunctionId, Leaf, Module, Op, Stmt, StmtKind};
use fortile_source::Diagnostic;
use std::collections::BTreeSet;

/// Such a procedure keeps a host version all the same, for a `target` region that finds no device.
pub fn check(module: &Module, declared: &Declarations) -> Vec<Diagnostic> {
    if declared.device_only.is_empty() {
        return Vec::new();
    }
    let (on_device, mut errors) = (reached_from_devices(module, declared), Vec::new());
    for function in module.functions.iter().filter(|function| !on_device.contains(&function.id)) {
        check_block(&function.body, module, declared, &mut errors);
    }
    errors.dedup();
    errors
}

/// The functions that a statement itself calls or passes on.
fn named(statement: &Stmt) -> Vec<FunctionId> {
    let mut found = Vec::new();
    if let StmtKind::Call { callee: Callee::Function(id), .. } = statement.kind {
        found.push(id);
    }
    for expression in statement.expressions() {
        expression.walk(&mut |part| {
            if let Expr::Function(id) = part {
                found.push(*id);
            }
        });
    }
    found
}

fn reached_from_devices(module: &Module, declared: &Declarations) -> BTreeSet<FunctionId> {
    let all = module.functions.iter().flat_map(|function| crate::statements(&function.body));
    let mut unseen: Vec<&Stmt> = all.filter(|statement| is_region(statement)).collect();
    let mut reached = declared.procedures.clone();
    unseen.extend(reached.iter().filter_map(|&id| module.function(id)).flat_map(|function| &function.body));
    while let Some(statement) = unseen.pop() {
        unseen.extend(statement.blocks().into_iter().flatten());
        for id in named(statement) {
            if reached.insert(id) {
                unseen.extend(module.function(id).into_iter().flat_map(|function| &function.body));
            }
        }
    }
    reached
}

fn is_region(statement: &Stmt) -> bool {
    statement.as_construct().is_some_and(|construct| construct.leaf == Leaf::Target)
}

/// As a context selector makes it do.
fn asks_for_side(statement: &Stmt) -> bool {
    statement.expressions().iter().any(|expr| expr.any(|part| matches!(part, Expr::Op(Op::IsOnHost, ..))))
}

fn check_block(block: &[Stmt], module: &Module, declared: &Declarations, errors: &mut Vec<Diagnostic>) {
    for statement in block.iter().filter(|statement| !is_region(statement) && !asks_for_side(statement)) {
        for id in named(statement).into_iter().filter(|id| declared.device_only.contains(id)) {
            let name = module.symbols[id].shown_name();
            let message = format!("'{name}' has device_type(nohost), so the host cannot call it");
            let help = "call it inside 'target', or declare it with device_type(any)";
            errors.push(Diagnostic::error(statement.site.span, message).with_help(help));
        }
        statement.blocks().into_iter().for_each(|inner| check_block(inner, module, declared, errors));
    }
}
