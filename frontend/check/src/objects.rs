//! What the procedures that are bound to a type must be.

use crate::{generics, interfaces};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::characteristics::{Characteristics, Intent};
use fortile_tree::{ANY_RANK, Attrs, Program, Symbol, SymbolId, Type, TypeId};

pub fn check(program: &Program, ty: TypeId, diagnostics: &mut Vec<Diagnostic>) {
    let definition = &program.types[ty];
    let inherited = definition.parent.map_or(&[][..], |parent| &program.types[parent].procedures.table);
    for (place, &binding) in definition.procedures.table.iter().enumerate() {
        let outcome = match inherited.get(place) {
            Some(&earlier) if earlier == binding => Ok(()),
            Some(&earlier) => {
                check_object(program, ty, binding).and_then(|()| check_override(program, earlier, binding))
            }
            None => check_object(program, ty, binding),
        };
        diagnostics.extend(outcome.and_then(|()| check_is_defined(program, ty, &program.symbols[binding])).err());
    }
    diagnostics.extend(definition.components.iter().filter_map(|&id| check_object(program, ty, id).err()));
    let finals = &definition.procedures.finals;
    diagnostics.extend((0..finals.len()).filter_map(|at| check_final(program, ty, finals[at], &finals[..at]).err()));
    for generic in &definition.procedures.generics {
        generics::check_specifics(
            program,
            &generic.name,
            &generic.specifics,
            |own| !own.has(Attrs::IMPORTED),
            diagnostics,
        );
    }
}

fn check_is_defined(program: &Program, ty: TypeId, binding: &Symbol) -> Fallible {
    let definition = &program.types[ty];
    if binding.has(Attrs::DEFERRED) && !definition.is_abstract {
        let message = format!("'{}' is not abstract, so it needs a procedure for '{}'", definition.name, binding.name);
        return Err(Diagnostic::error(definition.span, message).with_note(binding.span, "it is deferred here"));
    }
    Ok(())
}

/// The dummy argument that takes the object.
fn check_object(program: &Program, ty: TypeId, member: SymbolId) -> Fallible {
    let own = &program.symbols[member];
    let Some((position, signature)) = own.passed_object.zip(program.signature_of(member)) else { return Ok(()) };
    let dummy = &program.symbols[signature.dummies[position]];
    let needed = if program.is_extensible(Type::Derived(ty)) { Type::Class(Some(ty)) } else { Type::Derived(ty) };
    let demand = if !program.same_type(dummy.data_type(), needed) {
        format!("be {}", program.describe_type(needed))
    } else if dummy.shape.rank() > 0 || dummy.has(Attrs::INDIRECT) {
        "be a scalar, and neither allocatable nor a pointer".into()
    } else {
        return Ok(());
    };
    let message = format!("the argument '{}' of '{}' takes the object, so it must {demand}", dummy.name, own.name);
    Err(Diagnostic::error(own.span, message).with_note(dummy.span, "declared here"))
}

fn check_override(program: &Program, earlier: SymbolId, later: SymbolId) -> Fallible {
    let [old, new] = [earlier, later].map(|id| &program.symbols[id]);
    let message = |why: String| format!("'{}' cannot override the binding that it inherits: {why}", new.name);
    let [Some(needed), Some(mut found)] =
        [earlier, later].map(|id| Some(Characteristics::of(program, program.signature_of(id)?)))
    else {
        return Ok(());
    };
    let difference = match () {
        () if old.has(Attrs::NON_OVERRIDABLE) => Err("that is non_overridable"),
        () if new.has(Attrs::DEFERRED) && !old.has(Attrs::DEFERRED) => Err("it is deferred, and that is not"),
        () if new.has(Attrs::PRIVATE) && !old.has(Attrs::PRIVATE) => Err("it is private, and that is not"),
        () if new.passed_object != old.passed_object => Err("it must take the object in the same place"),
        () => {
            if let Some(position) = new.passed_object {
                found.dummies[position].form = needed.dummies[position].form.clone();
            }
            Ok(interfaces::difference_in_kin(program, &needed, &found))
        }
    };
    let report = match difference {
        Ok(None) => return Ok(()),
        Ok(Some(difference)) => difference.report(new.span, message),
        Err(why) => Diagnostic::error(new.span, message(why.into())),
    };
    Err(report.with_note(old.span, "the inherited one"))
}

fn check_final(program: &Program, ty: TypeId, subroutine: SymbolId, earlier: &[SymbolId]) -> Fallible {
    let subject = |id: SymbolId| match program.signature_of(id) {
        Some(signature) if let ([only], None) = (&signature.dummies[..], signature.result) => {
            Some(&program.symbols[*only])
        }
        _ => None,
    };
    let own = &program.symbols[subroutine];
    let refuse = |demand: &str| fail(own.span, format!("'{}' is a final subroutine, so it must {demand}", own.name));
    let Some(dummy) = subject(subroutine).filter(|_| own.has(Attrs::MODULE)) else {
        return refuse("be a subroutine of a module, with one argument");
    };
    let is_alike = |other: &Symbol| {
        let ranks = [other.shape.rank(), dummy.shape.rank()];
        ranks[0] == ranks[1] || ranks.contains(&ANY_RANK)
    };
    if dummy.data_type() != Type::Derived(ty) {
        refuse(&format!("take {}", program.describe_type(Type::Derived(ty))))
    } else if dummy.has(Attrs::INDIRECT | Attrs::OPTIONAL | Attrs::VALUE) || dummy.intent() == Intent::Out {
        refuse("take an argument that is not allocatable, a pointer, optional, intent(out) or passed by value")
    } else if earlier.iter().filter_map(|&other| subject(other)).any(is_alike) {
        refuse("take another rank than the type's other ones")
    } else {
        Ok(())
    }
}
