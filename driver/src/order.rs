//! Orders sources so that each module is compiled before its users.

use crate::Arguments;
use crate::inputs::Input;
use fortile_source::{SourceMap, prescan};
use fortile_syntax::ast::{Declaration, Stmt, StmtKind, Unit, UnitKind};
use rayon::prelude::*;

#[derive(Default)]
struct Modules {
    defined: Vec<String>,
    used: Vec<String>,
}

impl Modules {
    /// A source that cannot be read has none, and is reported when it is compiled.
    fn of(input: &Input) -> Modules {
        let (mut sources, mut modules) = (SourceMap::default(), Modules::default());
        if let (Ok(file), Some(options)) = (sources.load(&input.path), &input.source) {
            fortile_syntax::parse(&prescan(&mut sources, file, options).0)
                .0
                .iter()
                .for_each(|unit| modules.note_unit(unit));
        }
        modules
    }

    fn note_unit(&mut self, unit: &Unit) {
        self.defined.extend((unit.heading.kind == UnitKind::Module).then(|| unit.heading.name.text.clone()));
        self.note_block(&unit.body);
        unit.contained.iter().for_each(|inner| self.note_unit(inner));
    }

    fn note_block(&mut self, block: &[Stmt]) {
        for statement in block {
            match if let StmtKind::Declaration(declaration) = &statement.kind { Some(&**declaration) } else { None } {
                Some(Declaration::Use(statement)) => self.used.push(statement.module.text.clone()),
                Some(Declaration::Interface { bodies, .. }) => bodies.iter().for_each(|body| self.note_unit(body)),
                _ => statement.kind.blocks().into_iter().for_each(|inner| self.note_block(inner)),
            }
        }
    }
}

/// The numbers of the sources, in groups whose members need nothing from each other or from a later group.
pub fn waves(inputs: &[Input], arguments: &Arguments) -> Vec<Vec<usize>> {
    let mut waiting: Vec<usize> = (0..inputs.len()).filter(|&number| inputs[number].source.is_some()).collect();
    if waiting.len() < 2 || arguments.preprocess_only {
        return waiting.into_iter().map(|number| vec![number]).collect();
    }
    let modules: Vec<Modules> = inputs
        .par_iter()
        .map(|input| if input.source.is_some() { Modules::of(input) } else { Modules::default() })
        .collect();
    let needs = |user: usize, other: usize| {
        other != user
            && modules[user]
                .used
                .iter()
                .any(|name| modules[other].defined.contains(name) && !modules[user].defined.contains(name))
    };
    let mut waves = Vec::new();
    while !waiting.is_empty() {
        let (mut ready, mut rest): (Vec<usize>, Vec<usize>) =
            waiting.iter().partition(|&&user| !waiting.iter().any(|&other| needs(user, other)));
        // In a cycle the first source reports the module that it lacks.
        if ready.is_empty() {
            ready.push(rest.remove(0));
        }
        waves.push(ready);
        waiting = rest;
    }
    waves
}
