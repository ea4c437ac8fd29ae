//! Coarrays, of which a program has one image. So each is a plain variable that also has cobounds.

use super::{Expressions, expression_of};
use fortile_source::{Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg};
use fortile_tree::{Attrs, Class, Expr, ExprKind, Intrinsic, Operator, Shape, Type};

impl Expressions<'_, '_> {
    /// The coarray that `expr` is, or is a part of.
    pub fn coarray(&self, expr: &Expr) -> Fallible<Expr> {
        for (part, id) in expr.parts().filter_map(|part| Some((part, part.whole()?))) {
            match self.symbol(id) {
                symbol if symbol.cobounds.rank() > 0 => return Ok(part.clone()),
                symbol if symbol.has(Attrs::INDIRECT) => break,
                _ if let Some(selected) = self.typer.selected_coarrays.get(&id) => return Ok(selected.clone()),
                _ => {}
            }
        }
        fail(expr.span, "expected a coarray")
    }

    pub fn cobounds(&self, coarray: &Expr) -> &Shape {
        &self.symbol(coarray.whole().expect("a coarray has a name")).cobounds
    }

    /// Any valid cosubscripts name the one image.
    pub(super) fn coindexed(&mut self, written: &ast::Expr, image: &[Arg], span: Span) -> Fallible<Expr> {
        let object = self.expr(written)?;
        for arg in image {
            if let Some(keyword) = &arg.keyword {
                return unsupported(arg.span, format!("'{}=' among cosubscripts", keyword.text));
            }
            let is_impure = |part: &Expr| matches!(&part.kind, ExprKind::Call(call) if call.signature.as_ref().is_none_or(|own| !own.attrs.contains(Attrs::PURE)));
            if self.integer(expression_of(arg)?)?.any(is_impure) {
                return unsupported(arg.span, "an impure function in a cosubscript");
            }
        }
        match self.cobounds(&self.coarray(&object)?).rank() {
            corank if corank == image.len() => Ok(object),
            corank => fail(span, format!("this coarray takes {corank} cosubscripts")),
        }
    }

    /// The lower and the upper cobound of each codimension. The last has room for just one image.
    fn each_cobound(&mut self, subject: &Expr, span: Span) -> Fallible<Vec<[Expr; 2]>> {
        let coarray = self.coarray(subject)?;
        let stored = |position: usize| {
            let args = vec![Some(coarray.clone()), Some(Expr::integer(position as i64, Type::INDEX, span))];
            Expr::scalar(ExprKind::Intrinsic(Intrinsic::Cobound, args), Type::INDEX, span)
        };
        let all: Vec<[Expr; 2]> = match self.cobounds(&coarray) {
            Shape::Explicit(bounds) => {
                bounds.iter().map(|(lower, upper)| [lower, upper.as_ref().unwrap_or(lower)].map(Expr::clone)).collect()
            }
            deferred => (0..deferred.rank()).map(|dim| [2 * dim, 2 * dim + 1].map(stored)).collect(),
        };
        if matches!(self.cobounds(&coarray), Shape::Explicit(_))
            && !all.iter().flatten().all(|bound| self.keeps_value(bound))
        {
            return unsupported(span, "an inquiry about cobounds that use a variable which is not intent(in)");
        }
        Ok(all)
    }

    /// Whether a part of a declaration has the value, wherever it is evaluated, that it had on entry.
    pub fn keeps_value(&self, expr: &Expr) -> bool {
        !expr.any(|part| {
            let symbol = part.as_symbol().map(|id| self.symbol(id)).filter(|own| matches!(own.class, Class::Variable));
            symbol.is_some_and(|own| own.attrs & (Attrs::IN | Attrs::OUT | Attrs::POINTER) != Attrs::IN)
        })
    }

    pub(super) fn image_function(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Option<Expr>],
        ty: Type,
        span: Span,
    ) -> Fallible<Expr> {
        let number = |value: i64| Expr::integer(value, ty, span);
        let Some(Some(subject)) = args.first() else { return Ok(number(1)) };
        let mut answers = Vec::new();
        for [lower, upper] in self.each_cobound(subject, span)? {
            let answer = match intrinsic {
                Intrinsic::Ucobound => upper,
                Intrinsic::Coshape => {
                    let difference = self.binary(&Operator::Subtract, upper, lower, span)?;
                    self.binary(&Operator::Add, difference, number(1), span)?
                }
                _ => lower,
            };
            answers.push(self.convert(answer, ty));
        }
        let vector = self.folded(Expr { kind: ExprKind::Constructor(answers.clone(), None), ty, rank: 1, span });
        match &args[1] {
            Some(cosubscripts) if intrinsic == Intrinsic::ImageIndex => {
                let agree = self.binary(&Operator::Eq, vector, cosubscripts.clone(), span)?;
                let is_first = self.apply(Intrinsic::All, &[&agree], span)?;
                self.apply(Intrinsic::Merge, &[&number(1), &number(0), &is_first], span)
            }
            Some(dim) if intrinsic != Intrinsic::Coshape => match dim.as_integer() {
                Some(dim) if (1..=answers.len() as i64).contains(&dim) => Ok(answers.remove(dim as usize - 1)),
                Some(_) => fail(dim.span, format!("'dim' must lie between 1 and {}", answers.len())),
                None => {
                    let dims = (1..=answers.len() as i64).map(number).collect();
                    let dims = self.folded(Expr { kind: ExprKind::Constructor(dims, None), ty, rank: 1, span });
                    let is_chosen = self.binary(&Operator::Eq, dims, dim.clone(), span)?;
                    self.apply(Intrinsic::Sum, &[&vector, &is_chosen], span)
                }
            },
            _ => Ok(vector),
        }
    }
}
