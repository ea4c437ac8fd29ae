//! Chooses the specific procedure that a reference to a generic name, a defined operator or an assignment means.

use super::calls::{Actual, Misplaced, positions};
use fortile_names::Usage;
use fortile_source::{Diagnostic, Fallible, Span};
use fortile_tree::association::{Mismatch, Ranks, associate};
use fortile_tree::characteristics::Characteristics;
use fortile_tree::{Program, SymbolId};
use std::cmp::Reverse;

/// Of a long list of specifics, only those that came closest are explained.
const MOST_EXPLAINED: usize = 12;

/// A specific, with the arguments that it would be given. Those of bindings differ in where the object stands.
pub type Candidate<'a> = (SymbolId, &'a [Actual]);

pub fn each_given<'a>(specifics: &[SymbolId], actuals: &'a [Actual]) -> Vec<Candidate<'a>> {
    specifics.iter().map(|&specific| (specific, actuals)).collect()
}

/// The one specific that takes its arguments; an elemental one only if no other does.
pub fn resolve(program: &Program, specifics: &[Candidate], reference: Usage, span: Span) -> Fallible<Option<SymbolId>> {
    let (mut exact, mut elemental) = (Vec::new(), Vec::new());
    for ((specific, actuals), characteristics) in described(program, specifics) {
        if try_specific(program, &characteristics, reference, actuals).is_ok() {
            if characteristics.is_elemental { &mut elemental } else { &mut exact }.push(specific);
        }
    }
    let fitting = if exact.is_empty() { elemental } else { exact };
    let Some(&chosen) = fitting.first() else { return Ok(None) };
    match fitting.iter().find(|&&other| !program.same_procedure(chosen, other)) {
        None => Ok(Some(chosen)),
        Some(&other) => {
            let (first, second) = (&program.symbols[chosen], &program.symbols[other]);
            let message = format!("both '{}' and '{}' take these arguments, but only one may", first.name, second.name);
            Err(Diagnostic::error(span, message).with_note(first.span, "the one").with_note(second.span, "the other"))
        }
    }
}

/// Adds to `error` why each specific does not take its arguments.
pub fn explain(program: &Program, specifics: &[Candidate], reference: Usage, mut error: Diagnostic) -> Diagnostic {
    let mut misfits = Vec::new();
    for ((specific, actuals), characteristics) in described(program, specifics) {
        if let Err(misfit) = try_specific(program, &characteristics, reference, actuals) {
            misfits.push((&program.symbols[specific], misfit));
        }
    }
    misfits.sort_by_key(|(_, misfit)| Reverse(misfit.progress()));
    for (specific, misfit) in misfits.iter().take(MOST_EXPLAINED) {
        error = error.with_note(specific.span, misfit.describe(program, &specific.name));
    }
    if misfits.len() > MOST_EXPLAINED {
        error = error.with_help(format!("{} more specific procedures fit no better", misfits.len() - MOST_EXPLAINED));
    }
    error
}

fn described<'a>(
    program: &Program,
    specifics: &[Candidate<'a>],
) -> impl Iterator<Item = (Candidate<'a>, Characteristics)> {
    specifics.iter().filter_map(|&one| Some((one, Characteristics::of(program, program.signature_of(one.0)?))))
}

/// Why a specific does not take the arguments.
enum Misfit<'a> {
    Is(Usage),
    Misplaced(Misplaced<'a>),
    Argument { position: usize, dummy: SymbolId, mismatch: Mismatch },
}

fn try_specific<'a>(
    program: &Program,
    specific: &Characteristics,
    reference: Usage,
    actuals: &'a [Actual],
) -> Result<(), Misfit<'a>> {
    let own = if specific.is_function() { Usage::Function } else { Usage::Subroutine };
    if own != reference {
        return Err(Misfit::Is(own));
    }
    let keywords: Vec<&str> =
        specific.dummies.iter().map(|dummy| program.symbols[dummy.symbol].name.as_str()).collect();
    let given = positions(&keywords, actuals).map_err(Misfit::Misplaced)?;
    for (position, (dummy, given)) in specific.dummies.iter().zip(given).enumerate() {
        let actual = given.map(|index| &actuals[index].value);
        associate(program, dummy, actual, Ranks::of(specific, Ranks::Exact)).map_err(|mismatch| Misfit::Argument {
            position,
            dummy: dummy.symbol,
            mismatch,
        })?;
    }
    Ok(())
}

impl Misfit<'_> {
    /// How many arguments fitted, if they were tried at all.
    fn progress(&self) -> Option<usize> {
        match self {
            Misfit::Is(_) | Misfit::Misplaced(_) => None,
            Misfit::Argument { position, .. } => Some(*position),
        }
    }

    fn describe(&self, program: &Program, specific: &str) -> String {
        match self {
            Misfit::Is(Usage::Function) => format!("'{specific}' is a function"),
            Misfit::Is(Usage::Subroutine) => format!("'{specific}' is a subroutine"),
            Misfit::Misplaced(misplaced) => misplaced.describe(specific),
            Misfit::Argument { dummy, mismatch, .. } => {
                format!(
                    "the argument '{}' of '{specific}' {}",
                    program.symbols[*dummy].name,
                    mismatch.describe(program)
                )
            }
        }
    }
}
