//! The symbols of a file as text, for `-fdebug-dump-symbols`.

use crate::entities::Typer;
use crate::options::Options;
use crate::units;
use fortile_names::{EntityId, Kind, Names, Provenance};
use fortile_tree::printer::Printer;
use fortile_tree::printer::join;
use fortile_tree::{Attrs, BoundProcedures, Class, Length, Program, Shape, SymbolId};
use std::collections::BTreeSet;

/// What each name of each unit means, by alphabet. What comes from a module is typed for this, used or not.
pub fn describe_symbols(names: &Names, options: &Options) -> String {
    let (mut typer, mut text) = (Typer::new(names, options), String::new());
    units::type_units(&mut typer);
    for (id, scope) in
        names.scopes().filter(|(_, scope)| scope.unit.is_some() && scope.provenance == Provenance::Source)
    {
        text += &format!("{:?} {}\n", scope.kind, names.name_of(id));
        for name in scope.entities.iter().map(|&entity| &names[entity].name).collect::<BTreeSet<_>>() {
            text += &format!("  {name}: {}\n", entity(&mut typer, scope.get(name).expect("some entity has the name")));
        }
    }
    text
}

fn entity(typer: &mut Typer, id: EntityId) -> String {
    let id = typer.names.ultimate(id);
    if matches!(typer.names[id].kind, Kind::Intrinsic) {
        return format!("intrinsic {}", typer.names[id].name);
    }
    let homonym = typer.names.homonym(id).map_or(String::new(), |hidden| format!(" and {}", entity(typer, hidden)));
    let outcome = typer.symbol(id);
    typer.bind_procedures(0);
    outcome.map_or_else(|error| format!("error: {}", error.message), |found| symbol(&typer.program, found) + &homonym)
}

fn qualified(program: &Program, id: SymbolId) -> String {
    let symbol = &program.symbols[id];
    let module = symbol.module.as_ref().filter(|_| symbol.has(Attrs::MODULE));
    module.map_or(symbol.name.clone(), |module| format!("{module}::{}", symbol.name))
}

fn symbol(program: &Program, id: SymbolId) -> String {
    let own = &program.symbols[id];
    let list = |members: &[SymbolId]| join(members, |&member| symbol(program, member));
    let mut words = vec![qualified(program, id)];
    words.extend(own.ty.map(|ty| program.describe_type(ty)));
    match &own.length {
        Length::None => {}
        Length::Given(length) => words.push(format!("len={}", program.describe(length))),
        lengths @ Length::Parameters(_) => {
            words.push(format!("len={}", Printer { program, names: program }.length(lengths)))
        }
        Length::Assumed => words.push("len=*".into()),
        Length::Deferred => words.push("len=:".into()),
    }
    match &own.shape {
        Shape::Scalar => {}
        Shape::AssumedRank => words.push("(..)".into()),
        Shape::Open(lower) => words.push(format!("({})", join(lower, |lower| program.describe(lower) + ":"))),
        Shape::Explicit(bounds) => {
            let upper = |upper: &Option<_>| upper.as_ref().map_or("*".into(), |upper| program.describe(upper));
            words.push(format!(
                "({})",
                join(bounds, |bound| format!("{}:{}", program.describe(&bound.0), upper(&bound.1)))
            ));
        }
    }
    // A module's variables are all saved, and what is captured is the business of the unit alone.
    let hidden = Attrs::MODULE
        | Attrs::IMPORTED
        | Attrs::CAPTURED
        | if own.has(Attrs::MODULE) { Attrs::SAVE } else { Attrs::empty() };
    words.extend(lower_case(own.attrs - hidden));
    words.extend(own.passed_object.map(|position| format!("object at {position}")));
    words.extend(own.link_name.iter().map(|name| format!("linked as {name}")));
    let value = |value| format!("= {}", program.describe_constant(value, own.data_type()));
    match &own.class {
        Class::Variable => words.extend(own.initial.iter().filter(|_| !own.has(Attrs::MODULE)).map(value)),
        Class::Constant(constant) => words.push(value(constant)),
        Class::Procedure(_) if let Some(signature) = &own.signature => {
            words.extend(lower_case(signature.attrs));
            words.push(format!("procedure({})", list(&signature.dummies)));
            words.extend(signature.stars.iter().map(|position| format!("* at {position}")));
            words.extend(signature.result.map(|result| format!("result({})", symbol(program, result))));
        }
        Class::Procedure(Some(model)) => words.push(format!("procedure like {}", qualified(program, *model))),
        Class::Procedure(None) => words.push("procedure".into()),
        Class::Generic(specifics) => words.push(format!("generic({})", list(specifics))),
        Class::StatementFunction(dummies, body) => {
            words.push(format!("({}) = {}", list(dummies), program.describe(body)))
        }
        Class::Type(ty) => {
            let ty = &program.types[*ty];
            let sequence = if ty.is_sequence { " in sequence" } else { "" };
            words.push(format!("type of {} bytes{sequence} ({})", ty.size, list(&ty.components)));
            let BoundProcedures { table, generics, finals } = &ty.procedures;
            let names = |procedures: &[SymbolId]| join(procedures, |&id| qualified(program, id));
            words.extend(table.iter().map(|&binding| symbol(program, binding)));
            words.extend(generics.iter().map(|generic| format!("{} => {}", generic.name, names(&generic.specifics))));
            if !finals.is_empty() {
                words.push(format!("final({})", names(finals)));
            }
        }
        Class::Namelist(members) => words.push(format!(
            "namelist({})",
            join(members, |member| format!("{}={}", member.name, qualified(program, member.variable)))
        )),
    }
    words.join(" ")
}

fn lower_case(attrs: Attrs) -> impl Iterator<Item = String> {
    attrs.iter_names().map(|(name, _)| name.to_lowercase())
}
