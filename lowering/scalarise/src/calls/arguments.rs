//! How one actual argument is passed.

use crate::storage::variables::Passed;
use crate::*;

#[derive(Clone)]
pub enum Actual<'a> {
    Absent,
    Written(&'a sema::Expr),
    /// One element for an elemental procedure, with the condition on which it is present.
    Element(Box<Reference>, Option<Expr>),
}

impl<'a> Lowering<'a> {
    pub fn is_passed_in_register(&self, dummy: &Symbol) -> bool {
        let is_word =
            dummy.shape.rank() == 0 && (dummy.data_type() != Type::Character || dummy.static_length() == Some(1));
        let is_small_value = dummy.has(Attrs::VALUE) && !dummy.has(Attrs::OPTIONAL) && is_word;
        (is_small_value
            && (self.program.is_c_address(dummy.data_type()) || !matches!(dummy.data_type(), Type::Derived(_))))
            || (dummy.is_procedure() && !dummy.has(Attrs::POINTER))
    }

    pub fn has_hidden_length(&self, dummy: &Symbol) -> bool {
        let is_array_result = dummy.has(Attrs::RESULT) && dummy.shape.rank() > 0;
        dummy.data_type() == Type::Character
            && !dummy.has_descriptor()
            && !self.is_passed_in_register(dummy)
            && !is_array_result
    }

    pub fn word_type(&self, dummy: &Symbol) -> Ty {
        if self.is_passed_in_register(dummy) && !matches!(dummy.data_type(), Type::Derived(_)) {
            stored(dummy.data_type())
        } else {
            Ty::PTR
        }
    }

    /// `dummy` is unknown without an explicit interface.
    pub fn pass(&mut self, actual: &Actual<'a>, dummy: Option<&'a Symbol>, is_pure: bool) -> Passed {
        let is_optional = dummy.is_some_and(|dummy| dummy.has(Attrs::OPTIONAL));
        let is_indirect = dummy.is_some_and(|dummy| dummy.has(Attrs::INDIRECT));
        let is_text = matches!(actual, Actual::Written(expr) if expr.ty == Type::Character);
        let presence = match actual {
            Actual::Written(expr) if is_indirect => {
                expr.as_symbol().and_then(|id| self.frame.presence.get(&id).cloned()).filter(|_| is_optional)
            }
            Actual::Written(expr) if !expr.is_null() => {
                if is_optional {
                    self.presence(expr)
                } else {
                    None
                }
            }
            Actual::Element(_, presence) => presence.clone(),
            _ => {
                return Passed {
                    word: Expr::NULL,
                    length: dummy.is_some_and(|dummy| self.has_hidden_length(dummy)).then(|| 0.into()),
                };
            }
        };
        let mut words = self.or_zero(presence, |this| match (actual, dummy) {
            (Actual::Written(expr), Some(dummy)) if is_indirect => vec![this.pass_indirect(expr, dummy)],
            (Actual::Written(expr), _) if expr.ty == Type::Procedure => vec![this.plain(expr)],
            (Actual::Written(expr), _) => {
                let (is_variable, data) = (this.program.is_variable(expr), this.reference(expr));
                this.pass_data(data, is_variable, dummy, is_pure)
            }
            (Actual::Element(data, _), _) => this.pass_data((**data).clone(), true, dummy, is_pure),
            (Actual::Absent, _) => unreachable!("handled above"),
        });
        Passed {
            word: words.remove(0),
            length: words.pop().filter(|_| dummy.map_or(is_text, |dummy| self.has_hidden_length(dummy))),
        }
    }

    fn pass_indirect(&mut self, expr: &'a sema::Expr, dummy: &'a Symbol) -> Expr {
        if dummy.is_procedure() {
            return self.reference(expr).address();
        }
        if !expr.is_null() {
            return self.slot(expr).address;
        }
        let mut slot = self.slot_of(dummy, Expr::NULL, None, Origin::Unknown);
        slot.address = self.buffer("null", slot.bytes());
        self.nullify(&slot);
        slot.address
    }

    /// The word that is passed, and the size of an element.
    fn pass_data(
        &mut self,
        mut data: Reference,
        is_variable: bool,
        dummy: Option<&'a Symbol>,
        is_pure: bool,
    ) -> Vec<Expr> {
        let has = |attrs: Attrs| dummy.is_some_and(|dummy| dummy.has(attrs));
        if let Some(dummy) = dummy.filter(|dummy| self.is_passed_in_register(dummy)) {
            let word = if data.ty.is_plain() {
                data.place()
            } else {
                Place::at(data.address(), self.word_type(dummy), Origin::Unknown)
            };
            return vec![word.load()];
        }
        let only_reads = has(Attrs::IN) && !has(Attrs::OUT);
        // Once the call is inlined, a copy in a register leaves the loads in sight of alias analysis.
        let is_small_input = is_pure
            && only_reads
            && data.ty.is_plain()
            && !has(Attrs::TARGET)
            && dummy.is_some_and(|dummy| dummy.shape.rank() == 0);
        if is_variable && (has(Attrs::VALUE) || is_small_input) || data.has_vector() {
            data = self.materialise(&Array::of(data));
        }
        let takes_descriptor = dummy.is_some_and(Symbol::has_descriptor);
        if !data.is_packed && (!takes_descriptor || has(Attrs::CONTIGUOUS)) {
            data = self.made_contiguous(data, is_variable && !only_reads);
        }
        vec![if takes_descriptor { self.descriptor(&data) } else { data.address() }, data.size]
    }

    /// The array itself if it proves contiguous, and otherwise a copy of its bytes.
    fn made_contiguous(&mut self, data: Reference, copies_back: bool) -> Reference {
        let data = self.pin(data);
        let address = self.mutable("contiguous", data.address());
        self.provided(Some(!data.is_contiguous()), |this| {
            let copy = this.temporary(data.ty, data.size.clone(), &data.extents());
            this.move_elements(&copy, &data, false);
            this.set(&address, copy.address());
            if copies_back {
                this.defer(|this| this.move_elements(&data, &copy, true));
            }
        });
        Reference::scalar(address.load(), data.ty, data.size.clone(), Origin::Unknown)
            .packed(data.extents().into_iter().map(|extent| (1.into(), extent)))
    }

    /// With `only_changes`, an element that is the same is not stored to, since it may be read-only or shared.
    fn move_elements(&mut self, to: &Reference, from: &Reference, only_changes: bool) {
        self.each(&to.extents(), &mut |this, indices| {
            let (to, from) = (to.element(indices), from.element(indices));
            let [new, old, size] = [from.address(), to.address(), to.size.clone()];
            let differs = if only_changes {
                this.ask(Routine::Memcmp, [new.clone(), old.clone(), size.clone()]).is_nonzero()
            } else {
                true.into()
            };
            this.when(differs, |this| this.copy_bytes(old, new, size));
        });
    }
}
