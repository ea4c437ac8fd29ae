//! Output statements. A kernel only records their steps, and the host runs them when it has ended.

use super::Builder;
use super::library::Helper;
use fortile_abi::Step;
use fortile_hir::edit::Code;
use fortile_hir::{Expr, Place, Routine, Ty};

pub fn step_of(routine: Routine) -> Option<Step> {
    Some(match routine {
        Routine::BeginExternalListOutput => Step::Listed,
        Routine::BeginExternalFormattedOutput => Step::Formatted,
        Routine::BeginFlush => Step::Flush,
        Routine::SetAdvance => Step::Advance,
        Routine::OutputDescriptor => Step::Items,
        Routine::EndIoStatement => Step::End,
        _ => return None,
    })
}

impl Builder<'_, '_> {
    /// `args` are those of the step's routine.
    pub(super) fn record(&mut self, code: &mut Code, result: Option<Place>, step: Step, args: &[Expr]) {
        let control = self.services.control.clone();
        let with_text = |number: &Expr, text: &Expr, bytes: &Expr| {
            let args = vec![
                control.clone(),
                (step as i64).into(),
                number.clone().convert(Ty::I64),
                text.clone(),
                bytes.clone(),
            ];
            (Helper::RecordText, args)
        };
        let (zero, nothing) = (&Expr::from(0), &Expr::NULL);
        let (helper, args) = match step {
            Step::Listed | Step::Flush => with_text(&args[0], nothing, zero),
            Step::Formatted => with_text(&args[3], &args[0], &args[1]),
            Step::Advance => with_text(zero, &args[1], &args[2]),
            Step::End => with_text(zero, nothing, zero),
            Step::Items => (Helper::RecordItems, vec![control.clone(), args[1].clone()]),
        };
        self.library(code, None, helper, args);
        if let Some(result) = result {
            code.assign(&result, Expr::number((result.ty() == Ty::BOOL).into(), result.ty()));
        }
    }
}
