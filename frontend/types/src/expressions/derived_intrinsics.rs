//! Intrinsic functions that are defined by others, and so fold and vectorise as those do. None uses an argument twice.

use super::Expressions;
use fortile_source::{Fallible, Span, fail};
use fortile_tree::constant::{self, integer_from_bits};
use fortile_tree::{ANY_RANK, Constant, Expr, ExprKind, Intrinsic, Operator, Type};

impl Expressions<'_, '_> {
    pub fn apply(&mut self, intrinsic: Intrinsic, args: &[&Expr], span: Span) -> Fallible<Expr> {
        self.intrinsic_function(intrinsic, intrinsic.name(), args.iter().map(|&arg| arg.clone().into()).collect(), span)
    }

    /// Nothing for any other intrinsic.
    pub fn derived_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Option<Expr>],
        ty: Type,
        span: Span,
    ) -> Fallible<Option<Expr>> {
        use Intrinsic::*;
        let number = |value: i64, ty: Type| Expr::integer(value, ty, span);
        let text = |text: &str| Expr::scalar(ExprKind::Constant(Constant::Text(text.as_bytes().into())), ty, span);
        let width = |ty: Type| number(8 * i64::from(ty.kind()), Type::INTEGER);
        Ok(Some(match (intrinsic, &args.iter().flatten().collect::<Vec<_>>()[..]) {
            (CompilerOptions, _) => text(&self.typer.options.command_line),
            (CompilerVersion, _) => text(concat!("fortile ", env!("CARGO_PKG_VERSION"))),
            (Rank, [subject]) if subject.rank != ANY_RANK => number(subject.rank as i64, ty),
            (_, given) if let Some((inverse @ (Acos | Asin | Atan | Atan2), half_turn)) = intrinsic.in_radians() => {
                let pi = Expr::scalar(ExprKind::Constant(Constant::Real(constant::Real::pi(ty.kind()))), ty, span);
                let radians = self.apply(inverse, given, span)?;
                let half_turns = self.binary(&Operator::Divide, radians, pi, span)?;
                let angle = self.binary(&Operator::Multiply, half_turns, number(half_turn, Type::INTEGER), span)?;
                self.parenthesised(angle)
            }
            (Coshape | ImageIndex | Lcobound | NumImages | ThisImage | Ucobound, _) => {
                self.image_function(intrinsic, args, ty, span)?
            }
            (Maskl | Maskr, [count, ..]) => {
                let bits = 8 * i64::from(ty.kind());
                if count.as_integer().is_some_and(|count| !(0..=bits).contains(&count)) {
                    return fail(count.span, format!("a mask of this kind has from 0 to {bits} bits"));
                }
                let rest = self.binary(&Operator::Subtract, width(ty), Expr::clone(count), span)?;
                self.apply(if intrinsic == Maskl { Shiftl } else { Shiftr }, &[&number(-1, ty), &rest], span)?
            }
            (Bge | Bgt | Ble | Blt, [left, right]) => {
                // With its top bit turned over, an unsigned number compares as a signed one.
                let wide = Type::Integer(left.ty.kind().max(right.ty.kind()).max(8));
                let of_bits = |bits: u128| {
                    Expr::scalar(
                        ExprKind::Constant(Constant::Integer(integer_from_bits(bits, wide.kind()))),
                        wide,
                        span,
                    )
                };
                let mut ordered = |bits: &Expr| {
                    let unsigned =
                        self.apply(Iand, &[bits, &of_bits(u128::MAX >> (128 - 8 * bits.ty.kind()))], span)?;
                    self.apply(Ieor, &[&unsigned, &of_bits(1 << (8 * wide.kind() - 1))], span)
                };
                let (left, right) = (ordered(left)?, ordered(right)?);
                let operator = match intrinsic {
                    Bge => Operator::Ge,
                    Bgt => Operator::Gt,
                    Ble => Operator::Le,
                    _ => Operator::Lt,
                };
                self.binary(&operator, left, right, span)?
            }
            (_, given) => return self.ieee_function(intrinsic, given, ty, span),
        }))
    }
}
