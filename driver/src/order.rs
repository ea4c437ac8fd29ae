//! Orders sources so that each module is compiled before its users.

use crate::Arguments;
use crate::inputs::Input;
use fortile_source::{SourceMap, prescan};
use fortile_syntax::{ModuleUses, parse};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

/// A source that cannot be read has none, and is reported when it is compiled.
fn module_uses(input: &Input) -> ModuleUses {
    let mut sources = SourceMap::default();
    // Standard input can be read only once.
    let Some(options) = input.source.as_ref().filter(|_| !input.is_piped()) else { return ModuleUses::default() };
    let Ok(file) = sources.load(&input.path) else { return ModuleUses::default() };
    ModuleUses::of(&parse(&prescan(&mut sources, file, options).0).0)
}

/// The numbers of the sources, in groups whose members need nothing from each other or from a later group.
pub fn waves(inputs: &[Input], arguments: &Arguments) -> Vec<Vec<usize>> {
    let mut waiting: Vec<usize> = (0..inputs.len()).filter(|&number| inputs[number].source.is_some()).collect();
    if waiting.len() < 2 || arguments.preprocess_only {
        return waiting.into_iter().map(|number| vec![number]).collect();
    }
    let modules: Vec<ModuleUses> = inputs.par_iter().map(module_uses).collect();
    let needs = |user: usize, other: usize| modules[user].needs(&modules[other]);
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
