//! `declare target`.

use crate::calls::callees;
use crate::context::Context;
use crate::operand::Operand;
use crate::storage::statics;
use crate::values;
use fortile_hir::{self as hir, Expr, Role};
use fortile_tree::omp::Construct;
use fortile_tree::{self as tree, Type};

pub fn declare_target<'a>(cx: &mut Context<'a>, directive: &'a Construct) {
    let mut clauses = Vec::new();
    for clause in &directive.clauses {
        let items = clause.items.iter().filter_map(|item| device_entity(cx, item)).collect();
        clauses.push(hir::Clause::listing(
            clause.terms.map(|value| values::plain(cx, Operand::of(value))),
            items,
            clause.span,
        ));
    }
    cx.code.module.hir.declarations.push(hir::Construct::new(directive.leaf, clauses, Vec::new()));
}

fn device_entity(cx: &mut Context, item: &tree::Expr) -> Option<hir::Item> {
    let id = item.root()?;
    let address = match cx.symbol(id).area {
        Some(area) => statics::address(cx, area),
        None if item.ty == Type::Procedure => Expr::Function(callees::function_id(cx, id)),
        None => return None,
    };
    Some(hir::Item { name: cx.symbol(id).name.clone(), address, role: Role::Named })
}
