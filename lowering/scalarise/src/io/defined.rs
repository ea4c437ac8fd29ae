//! Tells the runtime of the procedures for defined input and output that are not bound to a type.

use crate::calls::callees;
use crate::context::Context;
use fortile_hir::Expr;
use fortile_tree::{Io, Type};

/// The flags of an entry.
const IS_POLYMORPHIC: i64 = 1 << 32;
const HAS_LONG_INTEGERS: i64 = 2 << 32;

pub fn table(cx: &mut Context, io: &Io) -> Expr {
    let Some(transfer) = io.transfer() else { return Expr::NULL };
    let mut entries = Vec::new();
    for &procedure in &io.defined {
        let signature = cx.program.signature_of(procedure).expect("it is in a generic");
        let [subject, unit] = [0, 1].map(|position| cx.symbol(signature.dummies[position]).data_type());
        let flags =
            IS_POLYMORPHIC * i64::from(subject.is_polymorphic()) + HAS_LONG_INTEGERS * i64::from(unit == Type::INDEX);
        let address = callees::address_to_keep(cx, procedure, cx.code.site.span);
        entries.extend([cx.code.declared_type(subject).tables, address, (transfer as i64 + flags).into()]);
    }
    let entries = cx.code.table("procedures", entries);
    // The last word says that no other procedure is visible, apart from bound ones.
    cx.code.table("defined", vec![(io.defined.len() as i64).into(), entries, 1.into()])
}
