//! References to procedures, by their own names and through generics.

use super::arguments::Arguments;
use super::expressions::{Expression, ExpressionRule};
use super::generator::Generator;
use super::procedures::{Dummy, Intent, Passing, Procedure, Purity, Signature, procedure};
use super::signatures::{function_signature, subroutine_signature};
use super::statements::StatementRule;
use super::types::{Extent, Holding, Object, STRING, Type};
use crate::draft::{definition, mention};
use std::rc::Rc;

pub const FUNCTION_RULES: [ExpressionRule; 1] = [("function", 6, function_reference)];
pub const RULES: [StatementRule; 1] = [("call", 14, call)];

/// Calls go no deeper.
const DEEPEST: u32 = 2;

/// How a reference names its procedure.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Specific,
    Generic,
    Operator,
    Assignment,
}

/// The generic that can stand for the procedure, unless it already has a specific that is too like it.
fn generic(g: &mut Generator, procedure: &Procedure) -> Option<(Spelling, String)> {
    let Signature { dummies, result, purity, .. } = &procedure.signature;
    let (first, is_function) = (&dummies[0].object, result.is_some());
    let is_binary =
        dummies.len() == 2 && dummies.iter().all(|dummy| !dummy.object.lapses && dummy.passing != Passing::Value);
    let has_intents = || dummies[0].intent != Intent::In && dummies[1].intent == Intent::In;
    let (spelling, name) = match first.ty {
        _ if procedure.host.is_some() => return None,
        Type::Derived(_) if is_binary && is_function => (Spelling::Operator, "operator(+)".into()),
        _ if is_binary && is_function => (Spelling::Operator, format!("operator(.{}.)", letters(&procedure.name))),
        Type::Derived(_)
            if is_binary && has_intents() && !dummies[1].object.ty.is_derived() && dummies.iter().all(is_plain) =>
        {
            (Spelling::Assignment, "assignment(=)".into())
        }
        _ if *purity == Purity::Elemental => return None,
        _ => (Spelling::Generic, format!("generic_{}", if is_function { "function" } else { "subroutine" })),
    };
    let rank = if spelling == Spelling::Generic { first.dimensions.len() } else { 0 };
    let owner = g.specifics.entry(format!("{name} {} {rank}", first.ty.of_any_length().name())).or_insert_with(|| {
        let text = format!("interface {name}\nmodule procedure {}\nend interface\n", procedure.name);
        g.interfaces += &definition(&format!("{} in a generic", procedure.name), &text);
        procedure.name.clone()
    });
    (*owner == procedure.name).then_some((spelling, name))
}

fn is_plain(dummy: &Dummy) -> bool {
    dummy.object.holding == Holding::Plain
}

/// An operator's name has no digits.
fn letters(name: &str) -> String {
    name.chars().map(|c| c.to_digit(10).map_or(c, |digit| char::from(b'a' + digit as u8))).collect()
}

fn reference(g: &mut Generator, procedure: &Procedure, shape: Option<Vec<Extent>>) -> Option<String> {
    let specific = || (Spelling::Specific, procedure.name.clone());
    let (spelling, name) = g.chance(65).then(|| generic(g, procedure)).flatten().unwrap_or_else(specific);
    let keeps_ranks = spelling != Spelling::Specific;
    let actuals = Arguments::new(procedure, shape, keeps_ranks).all(g)?;
    let membership = if keeps_ranks { mention(&format!("{} in a generic", procedure.name)) } else { String::new() };
    let text = match (spelling, &actuals[..]) {
        (Spelling::Assignment, [Some(left), Some(right)]) => return Some(format!("{membership}{left} = {right}\n")),
        (Spelling::Operator, [Some(left), Some(right)]) => {
            format!("(({left}) {} ({right}))", &name["operator(".len()..name.len() - 1])
        }
        _ => {
            let (mut items, mut needs_keywords) = (Vec::new(), false);
            for (dummy, actual) in procedure.signature.dummies.iter().zip(actuals) {
                needs_keywords |= actual.is_none() || g.chance(10);
                items.extend(
                    actual.map(|actual| if needs_keywords { format!("{}={actual}", dummy.name) } else { actual }),
                );
            }
            let is_renamed = name == "generic_subroutine" && g.unit.sees_renames;
            format!("{}{name}({})", if is_renamed { "renamed_" } else { "" }, items.join(", "))
        }
    };
    Some(if procedure.signature.result.is_some() { membership + &text } else { format!("{membership}call {text}\n") })
}

fn callable(g: &mut Generator, wanted: impl Fn(&Signature) -> bool) -> Option<Rc<Procedure>> {
    let is_callable = |procedure: &&Rc<Procedure>| {
        procedure.depth > g.unit.depth
            && procedure.host.as_ref().is_none_or(|host| *host == g.unit.name)
            && (!g.scope.is_pure || procedure.signature.purity > Purity::Impure)
            && g.scope.allows(&procedure.effects)
            && wanted(&procedure.signature)
    };
    g.any(g.procedures.iter().filter(is_callable).cloned().collect())
}

pub fn may_define(g: &Generator) -> Option<()> {
    (g.unit.depth < DEEPEST && g.fuel > 0).then_some(())
}

fn register(g: &mut Generator, procedure: Procedure) -> Rc<Procedure> {
    g.procedures.push(Rc::new(procedure));
    g.procedures[g.procedures.len() - 1].clone()
}

fn function_reference(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    if g.scope.forbids_calls || g.has(ty, Holding::Pointer) {
        return None;
    }
    let fits = |signature: &Signature| {
        let has_shape = |result: &Object| {
            result.dimensions.len() == shape.len()
                && result.dimensions.iter().zip(shape).all(|(own, extent)| own.allows(extent.least, extent.most))
        };
        signature
            .result
            .as_ref()
            .is_some_and(|result| result.ty == ty && (signature.purity == Purity::Elemental || has_shape(result)))
    };
    let function = match callable(g, fits).filter(|_| g.chance(70)) {
        Some(function) => function,
        None => {
            let signature = may_define(g).and_then(|()| function_signature(g, ty, shape))?;
            let function = procedure(g, signature, |_| String::new());
            register(g, function)
        }
    };
    let Signature { result, purity, .. } = &function.signature;
    let follows_first = *purity == Purity::Elemental || result.as_ref()?.dimensions.iter().any(|own| !own.is_steady());
    Some(Expression::primary(ty, ty.limit(), reference(g, &function, follows_first.then(|| shape.to_vec()))?))
}

fn call(g: &mut Generator) -> Option<String> {
    let subroutine = match callable(g, |signature| signature.result.is_none()).filter(|_| g.chance(45)) {
        Some(subroutine) => subroutine,
        None => {
            may_define(g)?;
            let subroutine =
                g.nested(|g| subroutine_signature(g).map(|signature| procedure(g, signature, |_| String::new())))?;
            register(g, subroutine)
        }
    };
    let rank = g.rank().min(2);
    let shape = (subroutine.signature.purity == Purity::Elemental).then(|| g.shape(rank));
    // A string's length, or an empty array, could be had without a call.
    let may_be_empty = shape.iter().flatten().any(|extent| extent.least == 0);
    g.may_count =
        !may_be_empty && subroutine.signature.dummies.iter().all(|dummy| dummy.object.ty != STRING) && g.chance(40);
    reference(g, &subroutine, shape)
}
