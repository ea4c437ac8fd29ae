//! Hollerith constants. They are characters, unless they stand where a number is wanted.

use super::{Actual, Expressions};
use fortile_source::{Fallible, fail};
use fortile_syntax::ast;
use fortile_tree::{Constant, Expr, ExprKind, Type};

/// A constant that is given no length is padded to a whole number of words.
const WORD: usize = 8;

pub fn whole_words(length: usize) -> usize {
    length.next_multiple_of(WORD)
}

pub fn is_hollerith(written: &ast::Expr) -> bool {
    matches!(written.kind, ast::ExprKind::Hollerith(_))
}

impl Expressions<'_, '_> {
    /// The numbers whose bytes are the characters of `text`, cut or padded with blanks.
    fn numbers(&self, text: &Expr, ty: Type, count: usize) -> Fallible<Vec<Constant>> {
        let size = self.program().type_size(ty) as usize;
        let bytes = self.program().image(&self.constant(text)?.with_length(size * count), Type::TEXT).bytes;
        match bytes.chunks(size).map(|bytes| self.program().decode(bytes, ty)).collect() {
            Some(numbers) => Ok(numbers),
            None => fail(text.span, "characters can be put in a logical only by a data statement"),
        }
    }

    /// `value` is what `written` has been typed as.
    pub fn hollerith_as(&self, written: &ast::Expr, value: Expr, ty: Type) -> Fallible<Expr> {
        if !is_hollerith(written) || !ty.is_plain() {
            return Ok(value);
        }
        Ok(Expr::scalar(ExprKind::Constant(self.numbers(&value, ty, 1)?.remove(0)), ty, value.span))
    }

    /// With no dummy to go by, it is passed as integers, which have no hidden length.
    pub fn hollerith_argument(&self, actual: &mut Actual, dummy: Option<(Type, usize)>) -> Fallible {
        let (ty, rank) = dummy.unwrap_or((self.defaults().integer(), 1));
        if !actual.is_hollerith || !ty.is_numeric() {
            return Ok(());
        }
        let length = whole_words(self.program().static_length(&actual.value).unwrap_or(0) as usize);
        let mut numbers = self.numbers(&actual.value, ty, length.div_ceil(self.program().type_size(ty) as usize))?;
        let value = if rank == 0 { numbers.remove(0) } else { Constant::vector(numbers) };
        actual.value = Expr { kind: ExprKind::Constant(value), ty, rank: rank.min(1), span: actual.value.span };
        Ok(())
    }
}
