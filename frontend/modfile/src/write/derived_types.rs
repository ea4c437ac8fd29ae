//! The definition of a derived type.

use super::spelling::Spelling;
use super::{Module, entities};
use fortile_names::{EntityId, Kind, ScopeId};
use fortile_syntax::ast::AttributeKind;
use fortile_tree::printer::join;
use fortile_tree::{Attrs, DerivedType, Symbol};

pub fn definition(module: Module, spelling: &Spelling, ty: &DerivedType, inside: ScopeId) -> Vec<String> {
    if !module.names[inside].parameters.is_empty() {
        return parameterised(module, spelling, inside);
    }
    let (names, mut words, mut lines) = (module.names, vec!["type".to_string()], Vec::new());
    if ty.is_abstract {
        words.push("abstract".into());
    }
    if ty.is_bind_c {
        words.push("bind(c)".into());
    } else if ty.is_sequence {
        lines.push("sequence".into());
    }
    for component in ty.components.iter().map(|&id| &module.program.symbols[id]) {
        if component.has(Attrs::PARENT) {
            // The parent component has the name by which this scope knows the parent.
            words.push(format!("extends({})", spelling.known_as(&component.name)));
        } else {
            lines.push(entities::declaration(spelling, component, component.attrs, component.initial.as_ref()));
        }
    }
    let mut bindings: Vec<String> =
        names[inside].entities.iter().filter_map(|&id| binding(module, spelling, id)).collect();
    bindings.extend(names[inside].finals.iter().map(|&id| format!("final::{}", spelling.entity(id))));
    if !bindings.is_empty() {
        lines.push("contains".into());
    }
    [vec![format!("{}::{}", words.join(","), ty.name)], lines, bindings, vec!["end type".into()]].concat()
}

/// Only its instances are typed, so it is written as the source has it.
fn parameterised(module: Module, spelling: &Spelling, inside: ScopeId) -> Vec<String> {
    let definition = module.names[inside].definition.expect("it is a type");
    let attributes = definition.attributes.iter().filter_map(|attribute| match &attribute.kind {
        AttributeKind::Abstract => Some(",abstract".into()),
        AttributeKind::Extends(parent) => Some(format!(",extends({})", parent.parameters[0].name()?.text)),
        _ => None,
    });
    let mut heading = format!("type{}::{}", attributes.collect::<String>(), definition.name.text);
    if !definition.parameters.is_empty() {
        heading += &format!("({})", join(&definition.parameters, |name| name.text.clone()));
    }
    [heading].into_iter().chain(definition.text.iter().map(|line| spelling.verbatim(line))).collect()
}

/// Nothing for a component.
fn binding(module: Module, spelling: &Spelling, id: EntityId) -> Option<String> {
    let symbol: &Symbol = &module.program.symbols[module.table.symbol(id)?];
    let (name, words) = (&symbol.name, entities::attribute_words(symbol.attrs).into_iter().map(String::from));
    let attributes: String = words.chain(entities::pass(spelling, symbol)).map(|word| format!(",{word}")).collect();
    Some(match &module.names[id].kind {
        Kind::GenericBinding(specifics) => {
            format!("generic{attributes}::{name}=>{}", join(specifics, |specific| specific.text.clone()))
        }
        &Kind::Binding(procedure) => {
            let procedure = spelling.entity(module.table.chosen(module.names, procedure?));
            if symbol.has(Attrs::DEFERRED) {
                format!("procedure({procedure}){attributes}::{name}")
            } else {
                format!("procedure{attributes}::{name}=>{procedure}")
            }
        }
        _ => return None,
    })
}
