//! Tells LLVM that loop counters and subscripts do not overflow. Other integers wrap, as many old programs expect.

use crate::*;
use melior::ir::operation::Operation;

impl<'c> Emitter<'c, '_> {
    /// MLIR keeps these flags in properties, which its C API cannot set, so each op is a clone of a parsed one.
    fn flagged(&mut self, signature: &str, text: &str, operands: &[Value<'c>]) -> Value<'c> {
        let source = format!("llvm.func @model({signature}) {{ %0 = {text} llvm.return }}");
        let model = self
            .parsed_models
            .entry(source)
            .or_insert_with_key(|source| Module::parse(self.context, source).expect("the emitter spells ops rightly"));
        let body = model.body().first_operation().and_then(|function| function.region(0).ok()?.first_block());
        let mut op = Operation::clone(&body.and_then(|body| body.first_operation()).expect("the model holds the op"));
        op.set_operands(operands);
        op.set_location(self.location);
        self.block.append_operation(op).result(0).expect("the model has a result").into()
    }

    /// `name` is `add`, `sub` or `mul`, on 64 bits.
    pub fn without_overflow(&mut self, name: &str, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        self.flagged("%a: i64, %b: i64", &format!("llvm.{name} %a, %b overflow<nsw> : i64"), &[left, right])
    }

    /// Narrows an integer that is known to fit.
    pub fn exact_truncation(&mut self, value: Value<'c>, from: Ty, to: Ty) -> Value<'c> {
        let [from, to] = [from, to].map(builder::type_text);
        self.flagged(&format!("%a: {from}"), &format!("llvm.trunc %a overflow<nsw> : {from} to {to}"), &[value])
    }

    /// Not `inbounds`: old programs run one subscript past its bounds and make up for it in another.
    pub fn element_offset(&mut self, address: Value<'c>, bytes: Value<'c>) -> Value<'c> {
        let text = "llvm.getelementptr nusw %a[%b] : (!llvm.ptr, i64) -> !llvm.ptr, i8";
        self.flagged("%a: !llvm.ptr, %b: i64", text, &[address, bytes])
    }

    pub fn subscript(&mut self, expr: &Expr) -> Value<'c> {
        let (name, operands) = match expr {
            Expr::Op(Op::Add, Ty::I64, operands) => ("add", operands),
            Expr::Op(Op::Sub, Ty::I64, operands) => ("sub", operands),
            Expr::Op(Op::Mul, Ty::I64, operands) => ("mul", operands),
            _ => return self.expr(expr),
        };
        let (left, right) = (self.subscript(&operands[0]), self.subscript(&operands[1]));
        self.without_overflow(name, left, right)
    }
}
