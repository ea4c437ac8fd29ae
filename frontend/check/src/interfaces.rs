//! Whether one procedure may stand for another: as an argument, as the target of a pointer, or as its definition.

use fortile_source::{Diagnostic, Span};
use fortile_tree::characteristics::{Characteristics, Data, Entity, Form, Intent, Interface, LengthClass, ShapeClass};
use fortile_tree::{ANY_RANK, Attrs, Program, SymbolId};

/// The attributes that change how an argument is passed.
const PASSING: [(Attrs, &str); 4] = [
    (Attrs::ALLOCATABLE, "allocatable"),
    (Attrs::POINTER, "a pointer"),
    (Attrs::OPTIONAL, "optional"),
    (Attrs::VALUE, "passed by value"),
];

/// How a procedure falls short, as a sentence about "it".
pub enum Difference {
    /// A call would go wrong.
    Harmful(String),
    /// The standard forbids it, but a call works.
    Formal(String),
}

impl Difference {
    pub fn report(self, span: Span, message: impl FnOnce(String) -> String) -> Diagnostic {
        match self {
            Difference::Harmful(why) => Diagnostic::error(span, message(why)),
            Difference::Formal(why) => Diagnostic::warning(span, message(why)),
        }
    }
}

/// For procedures that one reference may reach, whose keywords must therefore agree as well.
pub fn difference_in_kin(program: &Program, needed: &Characteristics, found: &Characteristics) -> Option<Difference> {
    let name = |dummy: &Entity| &program.symbols[dummy.symbol].name;
    let renamed = needed.dummies.iter().zip(&found.dummies).find(|(ours, theirs)| name(ours) != name(theirs));
    match (compare_explicit(program, needed, found), renamed) {
        (harm @ Some(Difference::Harmful(_)), _) => harm,
        (_, Some((ours, theirs))) => {
            Some(Difference::Harmful(format!("its argument '{}' must be named '{}'", name(theirs), name(ours))))
        }
        _ if needed.is_elemental != found.is_elemental => Some(Difference::Harmful(format!(
            "it must {} elemental",
            if needed.is_elemental { "be" } else { "not be" }
        ))),
        (formal, None) => formal,
    }
}

/// Compares `procedure` with the interface that a dummy or a pointer has.
pub fn compare(program: &Program, needed: &Interface, procedure: SymbolId) -> Option<Difference> {
    let found = Interface::of(program, procedure);
    if program.symbols[procedure].has(Attrs::ABSTRACT) {
        return Some(Difference::Harmful("it is only an abstract interface".into()));
    }
    if !needed.returns().agrees_with(program, found.returns()) {
        let [needed, found] = [needed, &found].map(|interface| interface.returns().describe(program));
        return Some(Difference::Harmful(format!("it must be {needed}, not {found}")));
    }
    match (needed, &found) {
        (Interface::Explicit(needed), Interface::Explicit(found)) => compare_explicit(program, needed, found),
        (Interface::Explicit(needed), Interface::Implicit(_)) if needed.is_pure => {
            Some(Difference::Harmful("it must be pure, and have an interface that says so".into()))
        }
        (Interface::Explicit(_) | Interface::Implicit(_), _) => None,
    }
}

pub fn compare_explicit(program: &Program, needed: &Characteristics, found: &Characteristics) -> Option<Difference> {
    if let Some(harm) = harmful_difference(program, needed, found) {
        return Some(Difference::Harmful(harm));
    }
    let (needed, found) =
        needed.dummies.iter().zip(&found.dummies).find(|(ours, theirs)| ours.intent != theirs.intent)?;
    let name = &program.symbols[found.symbol].name;
    Some(Difference::Formal(format!("its argument '{name}' must have {}", describe_intent(needed.intent))))
}

fn harmful_difference(program: &Program, needed: &Characteristics, found: &Characteristics) -> Option<String> {
    if needed.is_pure && !found.is_pure {
        return Some("it must be pure".into());
    }
    if needed.dummies.len() != found.dummies.len() {
        return Some(format!("it must take {} arguments, not {}", needed.dummies.len(), found.dummies.len()));
    }
    for (needed, found) in needed.dummies.iter().zip(&found.dummies) {
        if let Some(demand) = compare_entities(program, needed, found) {
            return Some(format!("its argument '{}' {demand}", program.symbols[found.symbol].name));
        }
    }
    match (&needed.result, &found.result) {
        (Some(needed), Some(found)) => Some(format!("its result {}", compare_entities(program, needed, found)?)),
        (Some(_), None) => Some("it must be a function".into()),
        (None, Some(_)) => Some("it must be a subroutine".into()),
        (None, None) => None,
    }
}

fn compare_entities(program: &Program, needed: &Entity, found: &Entity) -> Option<String> {
    if !program.same_type(needed.ty(), found.ty()) {
        let [needed, found] = [needed, found].map(|entity| program.describe_type(entity.ty()));
        return Some(format!("must be {needed}, not {found}"));
    }
    if let Some(&(attribute, words)) = PASSING.iter().find(|known| needed.has(known.0) != found.has(known.0)) {
        return Some(format!("must {} {words}", if needed.has(attribute) { "be" } else { "not be" }));
    }
    if needed.intent == Intent::In && found.intent.sets() {
        return Some(format!("must have intent(in), not {}", describe_intent(found.intent)));
    }
    match (&needed.form, &found.form) {
        (Form::Data(needed), Form::Data(found)) => compare_data(needed, found),
        (Form::Procedure(Interface::Explicit(needed)), Form::Procedure(Interface::Explicit(found))) => {
            // The procedure will be given what its interface allows, so the roles change places.
            Some(format!("must have another interface: {}", harmful_difference(program, found, needed)?))
        }
        _ => None,
    }
}

fn compare_data(needed: &Data, found: &Data) -> Option<String> {
    let (rank, is_sequence) = (needed.shape.rank(), needed.shape.is_sequence());
    if rank != found.shape.rank() {
        return Some(format!("must have rank {rank}, not {}", found.shape.rank()));
    }
    if is_sequence != found.shape.is_sequence() {
        return Some(format!("must {} an assumed shape", if is_sequence { "not have" } else { "have" }));
    }
    if let Some((most, found)) = element_count(needed).zip(element_count(found)).filter(|(most, found)| found > most) {
        return Some(format!("must have {most} elements, not {found}"));
    }
    let is_deferred = |data: &Data| data.length == Some(LengthClass::Deferred);
    if is_deferred(needed) != is_deferred(found) {
        return Some(format!("must {} a deferred length", if is_deferred(needed) { "have" } else { "not have" }));
    }
    None
}

/// Nothing for a last extent of 1, by which old programs mean any size.
fn element_count(data: &Data) -> Option<i64> {
    let ShapeClass::Explicit(extents) = &data.shape else { return None };
    extents
        .iter()
        .try_fold(1_i64, |count, &extent| count.checked_mul(extent?))
        .filter(|_| extents.last() != Some(&Some(1)))
}

fn describe_intent(intent: Intent) -> &'static str {
    match intent {
        Intent::Unspecified => "no intent",
        Intent::In => "intent(in)",
        Intent::Out => "intent(out)",
        Intent::InOut => "intent(inout)",
    }
}

/// What it is about a procedure that a caller can know only from an explicit interface, as a sentence about "it".
pub fn need_for_explicit(program: &Program, procedure: &Characteristics) -> Option<String> {
    for dummy in &procedure.dummies {
        let name = &program.symbols[dummy.symbol].name;
        if dummy.data().is_some_and(|data| matches!(data.shape, ShapeClass::AssumedShape(_))) {
            return Some(format!("its argument '{name}' has an assumed shape"));
        }
        if dummy.rank() == ANY_RANK {
            return Some(format!("its argument '{name}' has an assumed rank"));
        }
        if dummy.ty().is_polymorphic() {
            return Some(format!("its argument '{name}' is polymorphic"));
        }
        if let Some((_, words)) = PASSING.iter().find(|known| dummy.has(known.0)) {
            return Some(format!("its argument '{name}' is {words}"));
        }
        if dummy.has(Attrs::TARGET | Attrs::VOLATILE) && !program.symbols[dummy.symbol].has(Attrs::INFERRED) {
            return Some(format!("its argument '{name}' is a target, volatile or asynchronous"));
        }
    }
    let reason = match &procedure.result {
        _ if procedure.is_elemental => "it is elemental",
        Some(result) if result.has(Attrs::INDIRECT) => "its result is allocatable or a pointer",
        Some(result) if result.rank() > 0 => "its result is an array",
        _ => return None,
    };
    Some(reason.into())
}
