//! Checks subscripts and substrings at run time.

use crate::*;

const MESSAGE_BYTES: i64 = 400;

impl<'a> Lowering<'a> {
    /// `selected` is `array` under the subscripts of `designator`.
    pub fn check_subscripts(&mut self, designator: &'a sema::Expr, array: &Reference, selected: &Reference) {
        let ExprKind::Index(base, subscripts) = &designator.kind else { unreachable!("only it has subscripts") };
        let is_assumed_size = base.whole().is_some_and(|id| self.symbol(id).shape.is_assumed_size());
        for (position, (whole, chosen)) in array.dims.iter().zip(&selected.dims).take(subscripts.len()).enumerate() {
            let extent = whole.extent().filter(|_| !is_assumed_size || position + 1 < subscripts.len());
            let bounds = (whole.lower.clone(), extent.map(|extent| whole.lower.clone() + extent - 1));
            let what = format!("subscript {} of '{}'", position + 1, self.program.describe(base));
            match &chosen.selection {
                Selection::Fixed(index) => self.check_within(&what, index.clone(), &bounds),
                Selection::Range { first, step, extent } => self.when(extent.clone().test(Op::Gt, 0), |this| {
                    this.check_within(&what, first.clone(), &bounds);
                    this.check_within(&what, first.clone() + (extent.clone() - 1) * step.clone(), &bounds);
                }),
                Selection::Vector(vector) => self.each(&vector.extents(), &mut |this, indices| {
                    this.check_within(&what, vector.element(indices).place().load(), &bounds)
                }),
            }
        }
    }

    pub fn check_substring(&mut self, text: &'a sema::Expr, length: Expr, [first, last]: [Expr; 2]) {
        let (name, bounds) = (self.program.describe(text), (1.into(), Some(length)));
        self.when(first.clone().binary(Op::Le, last.clone()), |this| {
            this.check_within(&format!("the start of a substring of '{name}'"), first, &bounds);
            this.check_within(&format!("the end of a substring of '{name}'"), last, &bounds);
        });
    }

    fn check_within(&mut self, what: &str, index: Expr, (lower, upper): &(Expr, Option<Expr>)) {
        let is_above = upper.clone().map_or(false.into(), |upper| index.clone().binary(Op::Gt, upper));
        let explain = |this: &mut Self| {
            let last = if upper.is_some() { "%ld" } else { "*" };
            let format = this.c_string(&format!("%s is %ld, outside its bounds %ld:{last}"));
            let (message, what) = (this.buffer("message", MESSAGE_BYTES), this.c_string(what));
            let numbers = [index.clone(), lower.clone(), upper.clone().unwrap_or(0.into())];
            this.ask(
                Routine::Snprintf,
                [&[message.clone(), MESSAGE_BYTES.into(), format, what][..], &numbers].concat(),
            );
            this.fatal_text(message);
        };
        self.when(index.clone().binary(Op::Lt, lower.clone()).or(is_above), |this| {
            // A device cannot put numbers into a message.
            let is_on_host =
                if this.options.offloads { Expr::Op(Op::IsOnHost, Ty::BOOL, Vec::new()) } else { true.into() };
            this.branch(is_on_host, explain, |this| this.fatal(&format!("{what} is outside its bounds")));
        });
    }
}
