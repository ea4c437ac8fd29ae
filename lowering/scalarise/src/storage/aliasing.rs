//! Sorts variables into classes that Fortran's rules keep from overlapping.

use crate::emit::Origins;
use fortile_hir::Origin;
use fortile_tree::{self as tree, Attrs, Program, Symbol, SymbolId};
use std::collections::HashMap;

pub struct Aliasing<'a> {
    program: &'a Program,
    variables: HashMap<SymbolId, Origin>,
    components: HashMap<(Origin, SymbolId), Origin>,
    /// Of each area that variables share, in the order of their offsets.
    stretches: HashMap<tree::AreaId, Vec<Stretch>>,
}

/// A part of an area in which the variables, of any procedure, overlap.
struct Stretch {
    end: u64,
    /// Made when it is first needed.
    origin: Option<Origin>,
}

fn stretches(program: &Program) -> HashMap<tree::AreaId, Vec<Stretch>> {
    let sharing = program.symbols.values().filter(|symbol| symbol.has(Attrs::COMMON | Attrs::EQUIVALENCED));
    let mut members: Vec<_> = sharing.filter_map(|symbol| Some((symbol.area?, symbol))).collect();
    members.sort_by_key(|(_, member)| member.offset);
    let mut areas: HashMap<_, Vec<Stretch>> = HashMap::new();
    for (area, member) in members {
        let stretches = areas.entry(area).or_default();
        if stretches.last().is_none_or(|last| last.end <= member.offset) {
            stretches.push(Stretch { end: 0, origin: None });
        }
        let last = stretches.last_mut().expect("there is one by now");
        // Even an empty array lies in its stretch.
        last.end = last.end.max(member.offset + program.storage_size(member).unwrap_or(0).max(1));
        if member.has(Attrs::TARGET) {
            last.origin = Some(Origin::Target);
        }
    }
    areas
}

impl<'a> Aliasing<'a> {
    pub fn new(program: &'a Program) -> Aliasing<'a> {
        Aliasing { program, variables: HashMap::new(), components: HashMap::new(), stretches: stretches(program) }
    }

    pub fn component(&mut self, origins: &mut Origins, owner: Origin, component: SymbolId) -> Origin {
        *self.components.entry((owner, component)).or_insert_with(|| origins.fresh_part(owner))
    }

    pub fn variable(&mut self, origins: &mut Origins, id: SymbolId) -> Origin {
        if let Some(&known) = self.variables.get(&id) {
            return known;
        }
        let symbol = &self.program.symbols[id];
        let origin = match symbol.area {
            _ if symbol.has(Attrs::TARGET) => Origin::Target,
            Some(area) if symbol.has(Attrs::COMMON | Attrs::EQUIVALENCED) => self.shared(origins, area, symbol),
            _ => origins.fresh(),
        };
        self.variables.insert(id, origin);
        origin
    }

    fn shared(&mut self, origins: &mut Origins, area: tree::AreaId, symbol: &Symbol) -> Origin {
        let stretches = self.stretches.get_mut(&area).expect("the symbol is in it");
        let position = stretches.partition_point(|stretch| stretch.end <= symbol.offset);
        *stretches[position].origin.get_or_insert_with(|| origins.fresh_shared())
    }
}
