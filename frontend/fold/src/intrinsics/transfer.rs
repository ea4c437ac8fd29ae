//! `transfer`, which takes the bytes of one value for those of another.

use crate::arrays::tabulate;
use crate::failure::{NotConstant, Reason};
use crate::{Evaluator, MAX_ELEMENTS};
use fortile_tree::{Constant, Expr, ExprKind, Image, Intrinsic};

/// Room for the largest array of the largest numbers.
const MAX_BYTES: usize = 16 * MAX_ELEMENTS;

impl Evaluator<'_> {
    pub(super) fn transfer(&mut self, args: &[Option<Expr>], call: &Expr) -> Result<Constant, NotConstant> {
        let (image, count, size) = self.transferred(args, call)?;
        let element = |index: usize| {
            let decoded = self.program.decode(&image[index * size..][..size], call.ty);
            decoded
                .ok_or(Reason::OutsideDomain(Intrinsic::Transfer, "no constant of the type of 'mold' has these bits"))
        };
        tabulate(&vec![count as i64; call.rank], self.limit, element).map_err(|reason| reason.at(call.span))
    }

    /// The bytes of the result, the number of its elements, and the size of each.
    fn transferred(&mut self, args: &[Option<Expr>], call: &Expr) -> Result<(Vec<u8>, usize, usize), NotConstant> {
        let [Some(source), Some(mold), size] = args else { return Err(Reason::NeedsRunTime.at(call.span)) };
        let (mut image, element_bytes) = (self.bytes_of(source)?, self.element_size(mold)? as usize);
        let count = match size {
            Some(size) => self.integer(size)?.max(0) as usize,
            None if call.rank > 0 => image.len().div_ceil(element_bytes.max(1)),
            None => 1,
        };
        if count.saturating_mul(element_bytes) > MAX_BYTES {
            return Err(Reason::TooLarge.at(call.span));
        }
        image.resize(count * element_bytes, 0);
        Ok((image, count, element_bytes))
    }

    /// Bytes may pass through a type of which they are no value, and come back whole.
    fn bytes_of(&mut self, source: &Expr) -> Result<Vec<u8>, NotConstant> {
        if let ExprKind::Intrinsic(Intrinsic::Transfer, args) = &source.kind {
            return self.transferred(args, source).map(|(image, ..)| image);
        }
        let value = self.value(source)?;
        if value.elements().len().saturating_mul(self.element_size(source)? as usize) > MAX_BYTES {
            return Err(Reason::TooLarge.at(source.span));
        }
        let Image { bytes, addresses } = self.program.image(&value, source.ty);
        if value == Constant::Null || !addresses.is_empty() {
            Err(Reason::NeedsRunTime.at(source.span))
        } else {
            Ok(bytes)
        }
    }
}
