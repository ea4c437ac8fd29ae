//! The deeds of a module's procedures as words in its file, for the race checks of its users.
//!
//! `waits` says that the procedure may wait for other threads. Any other word is `r:` or `w:`, and then the position of
//! an argument, `module:name` for a scalar of a module, or the name of some other variable.

use super::accesses::Step;
use super::conditions::Form;
use super::deeds::{Behaviour, Deed, Deeds, Layout, Target};
use super::reach::Reach;
use crate::Summaries;
use fortile_tree::{Attrs, Program, SymbolId};
use std::collections::BTreeSet;

fn is_constant(step: &Step) -> bool {
    step.subscripts.iter().filter_map(Reach::first).all(|own| own.as_constant().is_some())
}

/// For each procedure of a module whose behaviour is known.
pub fn exported_deeds(program: &Program) -> Vec<(SymbolId, String)> {
    if program.procedures.iter().all(|own| program.symbols[own.symbol].module.is_none()) {
        return Vec::new();
    }
    let summaries = &Summaries::of(program);
    let deeds = Deeds::new(summaries);
    let word = |deed: &Deed| {
        let target = match &deed.target {
            Target::Dummy { position, offsets, components, .. } => {
                let is_first = offsets.iter().all(|own| *own == Form::constant(0));
                (is_first && components.is_empty()).then(|| position.to_string())?
            }
            Target::Hidden(name, _) => name.clone(),
            Target::Variable(path) => {
                let symbol = &program.symbols[path[0].symbol];
                let is_scalar = path.len() == 1 && path[0].subscripts.is_empty() && symbol.has(Attrs::MODULE);
                match symbol.module.as_ref().filter(|_| is_scalar) {
                    Some(module) => format!("{module}:{}", symbol.name),
                    // Its elements are not told apart, so only a write says that two calls collide.
                    None => (deed.is_write && path.iter().all(is_constant)).then(|| symbol.name.clone())?,
                }
            }
        };
        deed.guards.is_empty().then(|| format!("{}:{target}", if deed.is_write { 'w' } else { 'r' }))
    };
    let in_modules = summaries.graph.procedures().filter(|(_, own)| {
        program.symbols[own.symbol].module.is_some() && !program.symbols[own.symbol].has(Attrs::INTERNAL)
    });
    let exported = in_modules.filter_map(|(id, procedure)| {
        let behaviour = deeds.of_procedure(id)?;
        let words = behaviour.deeds.iter().filter_map(word).chain(behaviour.may_wait.then(|| "waits".into()));
        Some((procedure.symbol, Vec::from_iter(words.collect::<BTreeSet<_>>()).join(" ")))
    });
    exported.collect()
}

pub(super) fn read(program: &Program, procedure: SymbolId) -> Option<Behaviour> {
    let mut behaviour = Behaviour::default();
    for (number, word) in (0..).zip(program.deeds.get(&procedure)?.split_whitespace()) {
        let Some((action, object)) = word.split_once(':') else {
            behaviour.may_wait = true;
            continue;
        };
        let (module, name) = object.split_once(':').unzip();
        let mut variables = program.symbols.iter().filter(|(_, own)| own.has(Attrs::MODULE) && own.area.is_some());
        let variable =
            module.and_then(|_| variables.find(|(_, own)| Some(&*own.name) == name && own.module.as_deref() == module));
        let target = match (object.parse(), variable) {
            (Ok(position), _) => {
                Target::Dummy { position, offsets: Vec::new(), layout: Layout::OfActual, components: Vec::new() }
            }
            (_, Some((symbol, _))) => Target::Variable(vec![Step { symbol, subscripts: Vec::new() }]),
            (_, None) => Target::Hidden(name.unwrap_or(object).into(), number),
        };
        behaviour.deeds.push(Deed { target, is_write: action == "w", guards: Vec::new(), span: None });
    }
    Some(behaviour)
}
