//! Writes integer expressions and conditions in isl's notation, where they are affine.
//!
//! `@0`, `@1` and so on stand for the indices of the enclosing loops, and `p0`, `p1` for values that do not change.

use crate::*;

pub struct Reader<'a> {
    pub program: &'a Program,
    /// Whether a variable has one value throughout, on every thread.
    pub is_fixed: Box<dyn Fn(SymbolId) -> bool + 'a>,
    pub indices: Vec<SymbolId>,
    /// As the source spells them.
    pub parameters: Vec<String>,
}

impl Reader<'_> {
    fn parameter(&mut self, expr: &Expr) -> Option<String> {
        let varies = |part: &Expr| match &part.kind {
            ExprKind::Symbol(id) => self.indices.contains(id) || !(self.is_fixed)(*id),
            kind => matches!(kind, ExprKind::Call(_) | ExprKind::IsOnHost),
        };
        if expr.rank > 0 || expr.any(varies) {
            return None;
        }
        let text = self.program.describe(expr);
        let number = self.parameters.iter().position(|known| *known == text).unwrap_or(self.parameters.len());
        self.parameters.extend((number == self.parameters.len()).then_some(text));
        Some(format!("p{number}"))
    }

    pub fn integer(&mut self, expr: &Expr) -> Option<String> {
        if !expr.ty.is_integer() || expr.rank > 0 {
            return None;
        }
        match &expr.kind {
            ExprKind::Constant(value) => Some(format!("(0 + {})", value.as_integer()?).replace("+ -", "- ")),
            ExprKind::Symbol(id) if let Some(depth) = self.indices.iter().rposition(|index| index == id) => {
                Some(format!("@{depth}"))
            }
            ExprKind::Convert(inner) | ExprKind::Paren(inner) if inner.ty.is_integer() => self.integer(inner),
            ExprKind::Unary(_, operand) => Some(format!("(0 - {})", self.integer(operand)?)),
            ExprKind::Binary(operator @ (Operator::Add | Operator::Subtract), left, right) => {
                Some(format!("({} {} {})", self.integer(left)?, operator.spelling(), self.integer(right)?))
            }
            ExprKind::Binary(Operator::Multiply, left, right)
                if let Some(factor) = left.as_integer().or(right.as_integer()) =>
            {
                let other = self.integer(if left.as_integer().is_some() { right } else { left })?;
                Some(format!("(0 {} {}*{other})", if factor < 0 { '-' } else { '+' }, factor.unsigned_abs()))
            }
            _ => self.parameter(expr),
        }
    }

    /// The constraint under which a condition has the value `wanted`.
    pub fn condition(&mut self, expr: &Expr, wanted: bool) -> Option<String> {
        use Operator::*;
        match &expr.kind {
            ExprKind::Constant(value) => Some((value.is_true() == wanted).to_string()),
            ExprKind::Paren(inner) => self.condition(inner, wanted),
            ExprKind::Unary(Not, inner) => self.condition(inner, !wanted),
            ExprKind::Binary(operator @ (And | Or), left, right) => {
                let word = if (*operator == And) == wanted { "and" } else { "or" };
                Some(format!("({} {word} {})", self.condition(left, wanted)?, self.condition(right, wanted)?))
            }
            ExprKind::Binary(operator @ (Eq | Ne | Lt | Le | Gt | Ge), left, right) if left.ty.is_integer() => {
                let [holds, fails] = match operator {
                    Eq => ["=", "!="],
                    Ne => ["!=", "="],
                    Lt => ["<", ">="],
                    Le => ["<=", ">"],
                    Gt => [">", "<="],
                    _ => [">=", "<"],
                };
                Some(format!(
                    "0 + {} {} {}",
                    self.integer(left)?,
                    if wanted { holds } else { fails },
                    self.integer(right)?
                ))
            }
            _ => Some(format!("{} {} 0", self.parameter(expr)?, if wanted { ">" } else { "<=" })),
        }
    }

    /// That `value` is one of `first:last:step`, and the distance from the first to the last.
    pub fn progression(&mut self, value: &str, first: &Expr, last: &Expr, step: i64) -> Option<(String, String)> {
        let (first, last) = (self.integer(first)?, self.integer(last)?);
        let (low, high) = if step > 0 { (&first, &last) } else { (&last, &first) };
        let stride = if step.unsigned_abs() == 1 {
            String::new()
        } else {
            format!(" and ({value} - {first}) mod {} = 0", step.unsigned_abs())
        };
        Some((format!("{value} >= {low} and {value} <= {high}{stride}"), format!("0 + {high} - {low}")))
    }
}
