//! Whether an actual argument is of the sort that a dummy takes. Generic resolution and the check of calls share it.

use crate::characteristics::{
    Characteristics, Data, DeclaredType, Entity, Form, Intent, Interface, Returns, ShapeClass,
};
use crate::{ANY_RANK, Attrs, Expr, ExprKind, Program, Type};

/// Which ranks a dummy takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ranks {
    /// Its own, as when a generic is resolved.
    Exact,
    /// An explicit-shape or assumed-size array also takes any sequence of elements.
    Sequences,
    /// All, since the procedure is elemental.
    Any,
}

impl Ranks {
    /// The rule for `procedure`, which is `usual` unless it is elemental.
    pub fn of(procedure: &Characteristics, usual: Ranks) -> Ranks {
        if procedure.is_elemental { Ranks::Any } else { usual }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Mismatch {
    Missing,
    Null,
    Type { needed: Type, found: Type },
    Rank { needed: usize, found: usize },
    Result { needed: Returns, found: Returns },
    NotAllocatable,
    NotPointer,
    NotTarget,
}

impl Mismatch {
    /// Completes a sentence that starts with the dummy argument.
    pub fn describe(self, program: &Program) -> String {
        match self {
            Mismatch::Missing => "is missing, but is not optional".into(),
            Mismatch::Null => "cannot be null(), since it is not a pointer, allocatable or optional".into(),
            Mismatch::Type { needed, found } => {
                format!("must be {}, not {}", program.describe_type(needed), program.describe_type(found))
            }
            Mismatch::Rank { needed, found: ANY_RANK } => format!("must have rank {needed}, not an assumed rank"),
            Mismatch::Rank { needed, found } => format!("must have rank {needed}, not {found}"),
            Mismatch::Result { needed, found } => {
                format!("must be {}, not {}", needed.describe(program), found.describe(program))
            }
            Mismatch::NotAllocatable => "must be allocatable".into(),
            Mismatch::NotPointer => "must be a pointer".into(),
            Mismatch::NotTarget => "must be a pointer or a target".into(),
        }
    }
}

pub fn associate(program: &Program, dummy: &Entity, actual: Option<&Expr>, ranks: Ranks) -> Result<(), Mismatch> {
    let Some(actual) = actual else {
        return if dummy.has(Attrs::OPTIONAL) { Ok(()) } else { Err(Mismatch::Missing) };
    };
    if actual.is_null() && !dummy.has(Attrs::INDIRECT | Attrs::OPTIONAL) {
        return Err(Mismatch::Null);
    }
    if actual.is_null() && actual.ty == Type::Typeless {
        return Ok(());
    }
    match &dummy.form {
        _ if dummy.has(Attrs::ANY_ARGUMENT) => {}
        Form::Data(data) if data.ty.accepts(program, actual.ty) => match_rank(data, actual, ranks)?,
        Form::Procedure(interface) if actual.ty == Type::Procedure => match_result(program, interface, actual)?,
        _ => return Err(Mismatch::Type { needed: dummy.ty(), found: actual.ty }),
    }
    if actual.is_null() { Ok(()) } else { match_attributes(program, dummy, actual) }
}

fn match_rank(dummy: &Data, actual: &Expr, ranks: Ranks) -> Result<(), Mismatch> {
    let fits = match ranks {
        _ if actual.rank == dummy.shape.rank() || dummy.shape == ShapeClass::AssumedRank => true,
        _ if actual.rank == ANY_RANK => false,
        Ranks::Exact => false,
        Ranks::Sequences => dummy.shape.is_sequence() && starts_sequence(dummy, actual),
        Ranks::Any => true,
    };
    if fits { Ok(()) } else { Err(Mismatch::Rank { needed: dummy.shape.rank(), found: actual.rank }) }
}

fn starts_sequence(dummy: &Data, actual: &Expr) -> bool {
    let takes_any_scalar = dummy.ty == DeclaredType::Assumed && matches!(dummy.shape, ShapeClass::AssumedSize(_));
    let is_in_array = actual.parts().any(|part| matches!(part.kind, ExprKind::Index(..)));
    actual.rank > 0 || is_in_array || actual.ty.is_character() || takes_any_scalar
}

fn match_result(program: &Program, dummy: &Interface, actual: &Expr) -> Result<(), Mismatch> {
    let Some(procedure) = actual.whole() else { return Ok(()) };
    let (needed, found) = (dummy.returns(), Interface::of(program, procedure).returns());
    // A procedure that is only passed on needs no more of an interface than its receiver has.
    let is_passed_on = matches!(needed, Returns::Unknown) || matches!(found, Returns::Unknown);
    if is_passed_on || needed.agrees_with(program, found) { Ok(()) } else { Err(Mismatch::Result { needed, found }) }
}

fn match_attributes(program: &Program, dummy: &Entity, actual: &Expr) -> Result<(), Mismatch> {
    let actual_has = |attrs: Attrs| program.entity(actual).is_some_and(|symbol| symbol.has(attrs));
    if dummy.has(Attrs::ALLOCATABLE) && !actual_has(Attrs::ALLOCATABLE) {
        return Err(Mismatch::NotAllocatable);
    }
    if !dummy.has(Attrs::POINTER) || actual_has(Attrs::POINTER) {
        return Ok(());
    }
    match dummy.intent {
        Intent::In if program.can_be_pointed_at(actual) => Ok(()),
        Intent::In => Err(Mismatch::NotTarget),
        _ => Err(Mismatch::NotPointer),
    }
}

impl Program {
    pub fn can_be_pointed_at(&self, expr: &Expr) -> bool {
        let is_target = expr.path().any(|part| self.symbols[part].has(Attrs::TARGET | Attrs::POINTER));
        let is_pointer_result = expr.root().is_none() && self.is_variable(expr);
        expr.ty == Type::Procedure || ((is_target || is_pointer_result) && !expr.has_vector_subscript())
    }
}
