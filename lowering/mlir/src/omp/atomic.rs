//! `atomic`.

use super::*;

impl<'c, 'm> Emitter<'c, 'm> {
    pub(super) fn atomic(&mut self, construct: &'m Construct) {
        let atomic = construct.atomic.as_ref().expect("an atomic construct has its step");
        let (old, ty) = (atomic.old.as_var().expect("the old value is kept in a variable"), atomic.old.ty());
        let (reads, mut operands) = (atomic.captures || atomic.new_value.is_none(), Operands::default());
        let mut processor = ClauseProcessor::new(self, construct);
        processor.process_hint(&mut operands);
        processor.process_memory_order(&mut operands, [reads, atomic.new_value.is_some()]);
        processor.finish();
        let (target, saved) = (self.address(&atomic.target, true), self.slot(old));
        atomic.new_value.iter().for_each(|value| self.evaluate_operands(value, old));
        let read = |this: &mut Self, attributes: &[_]| {
            let element = this.type_attribute(ty);
            this.effect("omp.atomic.read", &[target, saved], &[attributes, &[("element_type", element)]].concat());
        };
        let write = |this: &mut Self, value: &Expr, attributes: &[_]| {
            if !value.mentions(old) {
                let value = this.expr(value);
                return this.effect("omp.atomic.write", &[target, value], attributes);
            }
            let element = this.ty(ty);
            let update = this.region(&[element], |this, arguments| {
                this.frame.known.push((atomic.old.load(), arguments[0]));
                let value = this.expr(value);
                this.effect("omp.yield", &[value], &[]);
            });
            this.append(this.start("omp.atomic.update", &[target], attributes).add_regions([update]));
        };
        match &atomic.new_value {
            None => read(self, &operands.attributes),
            Some(value) if !reads => write(self, value, &operands.attributes),
            Some(value) => {
                let both = self.region(&[], |this, _| {
                    read(this, &[]);
                    write(this, value, &[]);
                    this.effect("omp.terminator", &[], &[]);
                });
                self.append(self.start("omp.atomic.capture", &[], &operands.attributes).add_regions([both]));
            }
        }
        self.frame.known.clear();
    }

    /// An update of one op becomes one instruction, so all that does not depend on `old` comes before it.
    fn evaluate_operands(&mut self, expr: &Expr, old: VarId) {
        if expr.mentions(old) {
            return expr.operands().into_iter().for_each(|operand| self.evaluate_operands(operand, old));
        }
        let value = self.expr(expr);
        self.frame.known.push((expr.clone(), value));
    }
}
