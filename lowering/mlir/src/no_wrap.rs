//! Tells LLVM that loop counters and subscripts do not overflow. Other integers wrap, as many old programs expect.

use crate::builder::{Builder, Value, type_text};
use fortile_hir::Ty;

/// `name` is `add`, `sub` or `mul`, on 64 bits.
pub fn without_overflow<'c>(code: &mut Builder<'c>, name: &str, left: Value<'c>, right: Value<'c>) -> Value<'c> {
    code.flagged("%a: i64, %b: i64", &format!("llvm.{name} %a, %b overflow<nsw> : i64"), &[left, right])
}

/// Narrows an integer that is known to fit.
pub fn exact_truncation<'c>(code: &mut Builder<'c>, value: Value<'c>, from: Ty, to: Ty) -> Value<'c> {
    let [from, to] = [from, to].map(type_text);
    code.flagged(&format!("%a: {from}"), &format!("llvm.trunc %a overflow<nsw> : {from} to {to}"), &[value])
}

/// Not `inbounds`: old programs run one subscript past its bounds and make up for it in another.
pub fn element_offset<'c>(code: &mut Builder<'c>, address: Value<'c>, bytes: Value<'c>) -> Value<'c> {
    let text = "llvm.getelementptr nusw %a[%b] : (!llvm.ptr, i64) -> !llvm.ptr, i8";
    code.flagged("%a: !llvm.ptr, %b: i64", text, &[address, bytes])
}
