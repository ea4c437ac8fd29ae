//! Operations on characters.

use crate::*;

const BLANK: i64 = b' ' as i64;

/// The code of the first character.
pub fn code_of(address: Expr) -> Expr {
    Place::at(address, Ty::I8, Origin::Unknown).load().convert(Ty::I32).and(int32(0xff))
}

impl Lowering<'_> {
    /// Cuts or pads `value` to `length`.
    pub fn store_text(&mut self, address: Expr, length: Expr, value: Value) {
        let [source, available] = value.text();
        let [address, length] = [address, length].map(|part| self.freeze(part));
        let common = self.freeze(length.clone().min(available));
        self.copy_bytes(address.clone(), source, common.clone());
        let rest = length - common.clone();
        if rest.as_int() != Some(0) {
            self.run(Routine::Memset, [address.offset(common), int32(BLANK), rest]);
        }
    }

    pub fn new_text(&mut self, length: Expr) -> [Expr; 2] {
        let length = self.freeze(length);
        [self.reserve("text", length.clone(), &Storage::Automatic), length]
    }

    pub fn concatenate(&mut self, left: Value, right: Value) -> Value {
        let ([left, left_length], [right, right_length]) = (left.text(), right.text());
        let [address, length] = self.new_text(left_length.clone() + right_length.clone());
        self.copy_bytes(address.clone(), left, left_length.clone());
        self.copy_bytes(address.clone().offset(left_length), right, right_length);
        Value::Text(address, length)
    }

    /// Negative, zero or positive.
    pub fn compare_text(&mut self, left: Value, right: Value) -> Expr {
        let ([left, left_length], [right, right_length]) = (left.text(), right.text());
        if [&left_length, &right_length].iter().all(|length| length.as_int() == Some(1)) {
            return code_of(left) - code_of(right);
        }
        self.ask(Routine::CompareText, [left, right, left_length, right_length])
    }

    /// The greatest or the least, as long as the longest.
    pub fn extreme_text(&mut self, texts: Vec<Value>, greatest: bool) -> Value {
        let longest = texts.iter().map(|text| text.clone().text()[1].clone()).reduce(Expr::max).expect("two or more");
        let [address, length] = self.new_text(longest);
        let best = Value::Text(address.clone(), length.clone());
        for (position, text) in texts.into_iter().enumerate() {
            let op = if greatest { Op::Gt } else { Op::Lt };
            let is_better = if position == 0 { true.into() } else { self.binary(op, text.clone(), best.clone()) };
            self.when(is_better, |this| this.store_text(address.clone(), length.clone(), text));
        }
        best
    }

    pub fn trimmed_length(&mut self, text: Value) -> Expr {
        self.ask(Routine::LenTrim, text.text())
    }

    pub fn adjust_left(&mut self, text: Value) -> Value {
        let ([source, length], blank) = (text.text(), self.c_string(" "));
        let first = self.ask(Routine::Verify, [source.clone(), length.clone(), blank, 1.into(), false.into()]);
        let ([address, length], skipped) = (self.new_text(length), (first - 1).max(0.into()));
        self.store_text(
            address.clone(),
            length.clone(),
            Value::Text(source.offset(skipped.clone()), length.clone() - skipped),
        );
        Value::Text(address, length)
    }

    pub fn adjust_right(&mut self, text: Value) -> Value {
        let (kept, [source, length]) = (self.trimmed_length(text.clone()), text.text());
        let [address, length] = self.new_text(length);
        self.run(Routine::Memset, [address.clone(), int32(BLANK), length.clone()]);
        self.copy_bytes(address.clone().offset(length.clone() - kept.clone()), source, kept);
        Value::Text(address, length)
    }

    pub fn repeat_text(&mut self, text: Value, count: Expr) -> Value {
        let ([source, length], count) = (text.text(), self.freeze(count));
        self.when(count.clone().test(Op::Lt, 0), |this| this.fatal("'repeat' was given a negative count"));
        let [address, total] = self.new_text(length.clone() * count.clone().max(0.into()));
        self.times(count, |this, copy| this.copy_bytes(address.clone().offset(copy * length.clone()), source, length));
        Value::Text(address, total)
    }
}
