//! `transfer`, which takes the bytes of one value for those of another.

use crate::arrays::tabulate;
use crate::failure::{NotConstant, Reason};
use crate::{Evaluator, MAX_ELEMENTS};
use fortile_tree::{Constant, Expr, Image, Intrinsic};

/// Room for the largest array of the largest numbers.
const MAX_BYTES: usize = 16 * MAX_ELEMENTS;

impl Evaluator<'_> {
    pub(super) fn transfer(&mut self, args: &[Option<Expr>], call: &Expr) -> Result<Constant, NotConstant> {
        let [Some(source), Some(mold), size] = args else { return Err(Reason::NeedsRunTime.at(call.span)) };
        let value = self.value(source)?;
        if value == Constant::Null {
            return Err(Reason::NeedsRunTime.at(source.span));
        }
        let source_bytes = value.elements().len().saturating_mul(self.element_size(source)? as usize);
        let element_bytes = self.element_size(mold)? as usize;
        let count = match size {
            Some(size) => self.integer(size)?.max(0) as usize,
            None if call.rank > 0 => source_bytes.div_ceil(element_bytes.max(1)),
            None => 1,
        };
        let result_bytes = count.saturating_mul(element_bytes);
        if source_bytes.max(result_bytes) > MAX_BYTES {
            return Err(Reason::TooLarge.at(call.span));
        }
        let Image { bytes: mut image, addresses } = self.program.image(&value, source.ty);
        if !addresses.is_empty() {
            return Err(Reason::NeedsRunTime.at(source.span));
        }
        image.resize(result_bytes, 0);
        let element = |index: usize| {
            let decoded = self.program.decode(&image[index * element_bytes..][..element_bytes], mold.ty);
            decoded
                .ok_or(Reason::OutsideDomain(Intrinsic::Transfer, "no constant of the type of 'mold' has these bits"))
        };
        tabulate(&vec![count as i64; call.rank], self.limit, element).map_err(|reason| reason.at(call.span))
    }
}
