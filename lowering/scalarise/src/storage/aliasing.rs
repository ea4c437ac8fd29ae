//! Sorts variables into classes that Fortran's rules keep from overlapping.

use crate::emit::Origins;
use fortile_hir::Origin;
use fortile_tree::{self as tree, Attrs, Program, Symbol, SymbolId};
use std::collections::HashMap;

pub struct Aliasing<'a> {
    program: &'a Program,
    variables: HashMap<SymbolId, Origin>,
    components: HashMap<(Origin, SymbolId), Origin>,
    /// By the offset at which each starts.
    stretches: HashMap<(tree::AreaId, u64), Origin>,
}

impl<'a> Aliasing<'a> {
    pub fn new(program: &'a Program) -> Aliasing<'a> {
        Aliasing { program, variables: HashMap::new(), components: HashMap::new(), stretches: HashMap::new() }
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

    /// One origin for each stretch of an area in which the variables, of any procedure, overlap.
    fn shared(&mut self, origins: &mut Origins, area: tree::AreaId, symbol: &Symbol) -> Origin {
        let mut members: Vec<&Symbol> =
            self.program.symbols.values().filter(|other| other.area == Some(area)).collect();
        members.sort_by_key(|member| member.offset);
        let (mut start, mut end, mut has_target) = (0, 0, false);
        for member in members {
            if member.offset >= end {
                if member.offset > symbol.offset {
                    break;
                }
                (start, has_target) = (member.offset, false);
            }
            end = end.max(member.offset + self.program.storage_size(member).unwrap_or(0));
            has_target |= member.has(Attrs::TARGET);
        }
        if has_target {
            return Origin::Target;
        }
        *self.stretches.entry((area, start)).or_insert_with(|| origins.fresh_shared())
    }
}
