//! No reference fits two specific procedures of one generic, and those of an operator have its form.

use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::characteristics::{Characteristics, Entity, Form, Intent, LengthClass, Returns, ShapeClass};
use fortile_tree::operations::{Purpose, common_type, intrinsic_binary, is_intrinsic_unary};
use fortile_tree::{ANY_RANK, Attrs, IoVerb, Operator, Program, Symbol, SymbolId, Transfer, Type};

struct Specific<'a> {
    id: SymbolId,
    symbol: &'a Symbol,
    characteristics: Characteristics,
}

impl<'a> Specific<'a> {
    fn of(program: &'a Program, id: SymbolId) -> Option<Specific<'a>> {
        let characteristics = Characteristics::of(program, program.signature_of(id)?);
        Some(Specific { id, symbol: &program.symbols[id], characteristics })
    }

    /// As a reference sees it, which does not list the object.
    fn without_object(&self) -> Characteristics {
        let mut listed = self.characteristics.clone();
        if let Some(position) = self.symbol.passed_object {
            listed.dummies.remove(position);
        }
        listed
    }
}

pub fn check(program: &Program, generic: &Symbol, specifics: &[SymbolId], diagnostics: &mut Vec<Diagnostic>) {
    // Generics that only meet through `use` may clash, as long as no reference fits both.
    check_specifics(program, &generic.name, specifics, |specific| specific.module == generic.module, diagnostics);
}

/// Reports only those that pass `is_own`.
pub fn check_specifics(
    program: &Program,
    generic: &str,
    specifics: &[SymbolId],
    is_own: impl Fn(&Symbol) -> bool,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let purpose = Purpose::of_generic(generic);
    let (own, used): (Vec<Specific>, Vec<Specific>) =
        specifics.iter().filter_map(|&id| Specific::of(program, id)).partition(|specific| is_own(specific.symbol));
    for (position, later) in own.iter().enumerate() {
        let mut earlier = used.iter().chain(&own[..position]);
        let outcome = check_form(&purpose, later)
            .and_then(|()| earlier.try_for_each(|earlier| check_pair(program, generic, &purpose, [earlier, later])));
        diagnostics.extend(outcome.err());
    }
}

fn check_pair(program: &Program, generic: &str, purpose: &Purpose, [earlier, later]: [&Specific; 2]) -> Fallible {
    let (first, second) = (&earlier.characteristics, &later.characteristics);
    let rules = Rules { program };
    let are_apart = match purpose {
        Purpose::Name => {
            let (first, second) = (earlier.without_object(), later.without_object());
            rules.tells_apart(&first, &second) || rules.tells_apart(&second, &first)
        }
        Purpose::Operator(_) | Purpose::Assignment | Purpose::Transfer(_) => rules.operands_differ(first, second),
    };
    let sort = |procedure: &Characteristics| (procedure.is_function(), procedure.alternate_returns.len());
    let procedure = |specific: &Specific| match specific.symbol.has(Attrs::BINDING) {
        true => program.bound_procedure(specific.id).unwrap_or(specific.id),
        false => specific.id,
    };
    if are_apart || sort(first) != sort(second) || program.same_procedure(procedure(earlier), procedure(later)) {
        return Ok(());
    }
    let (one, other) = (&earlier.symbol.name, &later.symbol.name);
    let message = format!("a reference to '{generic}' cannot tell '{other}' from '{one}'");
    // Other compilers accept this, since a reference that gives the optional arguments may yet fit only one.
    let has_optional = first.dummies.iter().chain(&second.dummies).any(|dummy| dummy.has(Attrs::OPTIONAL));
    let report = if has_optional { Diagnostic::warning } else { Diagnostic::error };
    Err(report(later.symbol.span, message)
        .with_note(earlier.symbol.span, format!("'{one}' is declared here"))
        .with_help("a required argument must differ in type, kind or rank, both by position and by keyword"))
}

/// The standard's rules for telling two procedures apart by their arguments.
struct Rules<'a> {
    program: &'a Program,
}

impl Rules<'_> {
    fn operands_differ(&self, first: &Characteristics, second: &Characteristics) -> bool {
        first.dummies.len() != second.dummies.len()
            || first.dummies.iter().zip(&second.dummies).any(|(ours, theirs)| self.dummies_differ(ours, theirs))
    }

    /// Whether every reference to `ours` has something that `theirs` does not take.
    fn tells_apart(&self, ours: &Characteristics, theirs: &Characteristics) -> bool {
        let required = || ours.dummies.iter().enumerate().filter(|(_, dummy)| !dummy.has(Attrs::OPTIONAL));
        let outnumbers = |sort: &Entity| {
            let is_of_sort = |dummy: &Entity| {
                !self.dummies_differ(sort, dummy)
                    && sort.data().is_none_or(|data| data.ty.accepts(self.program, dummy.ty()))
            };
            let needed = required().filter(|(_, dummy)| is_of_sort(dummy)).count();
            needed > theirs.dummies.iter().filter(|dummy| !self.dummies_differ(sort, dummy)).count()
        };
        let differs_from =
            |dummy: &Entity, other: Option<&Entity>| other.is_none_or(|other| self.dummies_differ(dummy, other));
        let name = |dummy: &Entity| &self.program.symbols[dummy.symbol].name;
        let namesake = |dummy: &Entity| theirs.dummies.iter().find(|other| name(other) == name(dummy));
        // From the first argument that differs by position on, one must differ by keyword.
        let mut from_first_difference =
            required().skip_while(|&(position, dummy)| !differs_from(dummy, theirs.dummies.get(position)));
        from_first_difference.any(|(_, dummy)| differs_from(dummy, namesake(dummy)))
            || required().any(|(_, dummy)| outnumbers(dummy))
    }

    fn dummies_differ(&self, first: &Entity, second: &Entity) -> bool {
        let excludes = |one: &Entity, other: &Entity| {
            one.has(Attrs::ALLOCATABLE) && other.has(Attrs::POINTER) && other.intent != Intent::In
        };
        match (&first.form, &second.form) {
            (Form::Data(ours), Form::Data(theirs)) => {
                let share_type =
                    ours.ty.accepts(self.program, second.ty()) || theirs.ty.accepts(self.program, first.ty());
                let ranks = [first.rank(), second.rank()];
                let share_rank = ranks[0] == ranks[1] || ranks.contains(&ANY_RANK);
                !share_type || !share_rank || excludes(first, second) || excludes(second, first)
            }
            (Form::Procedure(ours), Form::Procedure(theirs)) => match (ours.returns(), theirs.returns()) {
                (Returns::Unknown, Returns::Unknown) => false,
                (ours, theirs) => !ours.agrees_with(self.program, theirs),
            },
            (Form::Data(_), Form::Procedure(_)) | (Form::Procedure(_), Form::Data(_)) => true,
        }
    }
}

fn check_form(purpose: &Purpose, specific: &Specific) -> Fallible {
    let procedure = &specific.characteristics;
    let demand = match purpose {
        Purpose::Name => None,
        Purpose::Operator(operator) => demand_on_operator(operator, procedure),
        Purpose::Assignment => demand_on_assignment(procedure),
        Purpose::Transfer(transfer) => demand_on_transfer(*transfer, procedure),
    };
    demand.map_or(Ok(()), |demand| fail(specific.symbol.span, format!("'{}' {demand}", specific.symbol.name)))
}

const REDEFINES: &str = "may define only what has no intrinsic meaning, but these types and ranks have one";

fn demand_on_operator(operator: &Operator, procedure: &Characteristics) -> Option<&'static str> {
    let is_unary = matches!(operator, Operator::Add | Operator::Subtract | Operator::Not | Operator::Defined(_));
    let is_intrinsic = match &procedure.dummies[..] {
        _ if !procedure.is_function() => return Some("defines an operator, so it must be a function"),
        [operand] if is_unary => is_intrinsic_unary(operator, operand.ty()),
        [left, right] if *operator != Operator::Not => {
            let conform = left.rank() == right.rank() || left.rank() == 0 || right.rank() == 0;
            conform && intrinsic_binary(operator, left.ty(), right.ty()).is_some()
        }
        _ => return Some("must have one argument for each operand of its operator"),
    };
    if procedure.dummies.iter().any(|operand| operand.intent == Intent::Out) {
        return Some("defines an operator, so its arguments must be intent(in)");
    }
    is_intrinsic.then_some(REDEFINES)
}

fn demand_on_assignment(procedure: &Characteristics) -> Option<&'static str> {
    let ([target, value], false) = (&procedure.dummies[..], procedure.is_function()) else {
        return Some("defines an assignment, so it must be a subroutine with two arguments");
    };
    let changes_pointee = target.has(Attrs::POINTER);
    if (target.intent == Intent::In && !changes_pointee) || value.intent == Intent::Out {
        return Some("defines an assignment, so it must set its first argument and only read its second");
    }
    let converts =
        common_type(target.ty(), value.ty()).is_some() || (target.ty().is_character() && target.ty() == value.ty());
    (converts && [0, target.rank()].contains(&value.rank())).then_some(REDEFINES)
}

/// The runtime calls it, and so relies on every detail of how its arguments are passed.
fn demand_on_transfer(transfer: Transfer, procedure: &Characteristics) -> Option<&'static str> {
    let (number, text) = ((Type::INTEGER, 0), (Type::TEXT, 0));
    let (others, demand): (&[(Type, usize)], _) = if transfer.is_formatted() {
        (
            &[number, text, (Type::INTEGER, 1), number, text],
            "must be a subroutine of (dtv, unit, iotype, v_list, iostat, iomsg)",
        )
    } else {
        (&[number, number, text], "must be a subroutine of (dtv, unit, iostat, iomsg)")
    };
    let fits = |(dummy, &(ty, rank)): (&Entity, &(Type, usize))| {
        let is_passed_right = dummy.data().is_some_and(|data| {
            let shape = if rank == 0 { ShapeClass::Scalar } else { ShapeClass::AssumedShape(rank) };
            data.shape == shape && data.length.is_none_or(|length| length == LengthClass::Assumed)
        });
        is_passed_right && (dummy.ty() == ty || (dummy.ty().is_integer() && ty.is_integer()))
    };
    let Some((subject, rest)) = procedure.dummies.split_first() else { return Some(demand) };
    if procedure.is_function() || rest.len() != others.len() || !rest.iter().zip(others).all(fits) {
        Some(demand)
    } else if procedure.dummies.iter().any(|dummy| dummy.has(Attrs::INDIRECT | Attrs::VALUE | Attrs::OPTIONAL)) {
        Some("defines input or output, so no argument may be allocatable, a pointer, optional or passed by value")
    } else if subject.ty().derived().is_none() || subject.rank() > 0 {
        Some("defines input or output, so its first argument must be a scalar of a derived type")
    } else if subject.intent != if transfer.verb() == IoVerb::Read { Intent::InOut } else { Intent::In } {
        Some("must take its first argument with intent(inout) to read it, and intent(in) to write it")
    } else {
        None
    }
}
