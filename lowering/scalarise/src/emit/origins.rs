//! Sorts data into classes that Fortran's rules keep from overlapping.

use crate::*;

#[derive(Default)]
pub struct Origins {
    /// For each origin, that of its whole variable, and whether that shares storage.
    families: Vec<(u32, bool)>,
    components: HashMap<(u32, SymbolId), Origin>,
    statics: HashMap<(sema::AreaId, u64), Origin>,
    by_symbol: HashMap<SymbolId, Origin>,
}

impl Origins {
    fn add(&mut self, family: Option<u32>, is_shared: bool) -> Origin {
        let number = self.families.len() as u32;
        self.families.push((family.unwrap_or(number), is_shared));
        Origin::Object(number)
    }

    pub fn fresh(&mut self) -> Origin {
        self.add(None, false)
    }

    /// Whether the origin holds one variable, or one component of it, and nothing else.
    pub fn is_apart(&self, origin: Origin) -> bool {
        matches!(origin, Origin::Object(number) if !self.families[number as usize].1)
    }

    pub fn family(&self, origin: Origin) -> Origin {
        if let Origin::Object(number) = origin { Origin::Object(self.families[number as usize].0) } else { origin }
    }

    pub fn component(&mut self, owner: Origin, component: SymbolId) -> Origin {
        let (Origin::Object(number), true) = (owner, self.is_apart(owner)) else { return owner };
        if let Some(&known) = self.components.get(&(number, component)) {
            return known;
        }
        let origin = self.add(Some(self.families[number as usize].0), false);
        self.components.insert((number, component), origin);
        origin
    }

    pub fn variable(&mut self, program: &Program, id: SymbolId) -> Origin {
        if let Some(&known) = self.by_symbol.get(&id) {
            return known;
        }
        let symbol = &program.symbols[id];
        let origin = match symbol.area {
            _ if symbol.has(Attrs::TARGET) => Origin::Target,
            Some(area) if symbol.has(Attrs::COMMON | Attrs::EQUIVALENCED) => self.shared(program, area, symbol),
            _ => self.fresh(),
        };
        self.by_symbol.insert(id, origin);
        origin
    }

    /// One origin for each stretch of an area in which the variables, of any procedure, overlap.
    fn shared(&mut self, program: &Program, area: sema::AreaId, symbol: &Symbol) -> Origin {
        let mut members: Vec<&Symbol> = program.symbols.values().filter(|other| other.area == Some(area)).collect();
        members.sort_by_key(|member| member.offset);
        let (mut start, mut end, mut has_target) = (0, 0, false);
        for member in members {
            if member.offset >= end {
                if member.offset > symbol.offset {
                    break;
                }
                (start, has_target) = (member.offset, false);
            }
            end = end.max(member.offset + program.storage_size(member).unwrap_or(0));
            has_target |= member.has(Attrs::TARGET);
        }
        if has_target {
            return Origin::Target;
        }
        let origin = self.statics.get(&(area, start)).copied().unwrap_or_else(|| self.add(None, true));
        *self.statics.entry((area, start)).or_insert(origin)
    }
}
