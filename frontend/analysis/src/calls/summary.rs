//! All that a procedure may do, as its callers see it.

use fortile_tree::effects::{Actions, Conduct};
use fortile_tree::{AreaId, Attrs, Expr, Program, SymbolId};
use std::collections::BTreeMap;

/// A summary lists no more variables, so that a long chain of calls does not take quadratic time.
const MOST_VARIABLES: usize = 500;

/// Where a variable lies. The names that units give to one stretch of a common block have one storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Storage {
    Area {
        area: AreaId,
        start: u64,
        end: u64,
    },
    /// In the frame of the host.
    Frame(SymbolId),
}

impl Storage {
    fn of(program: &Program, variable: SymbolId) -> Storage {
        let symbol = &program.symbols[variable];
        let Some(area) = symbol.area else { return Storage::Frame(variable) };
        let end = program.storage_size(symbol).map_or(u64::MAX, |size| symbol.offset + size);
        Storage::Area { area, start: symbol.offset, end }
    }

    fn overlaps(self, other: Storage) -> bool {
        match (self, other) {
            (Storage::Area { area, start, end }, Storage::Area { area: other, start: from, end: to }) => {
                area == other && (start == from || (start < to && from < end))
            }
            _ => self == other,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// What it does to each actual argument. It is empty if the body is out of sight, and the interface must say.
    pub dummies: Vec<Actions>,
    /// The module, common, saved and host variables, each with the first of its names that was met.
    variables: BTreeMap<Storage, (SymbolId, Actions)>,
    /// What it does to the targets of pointers.
    pub pointees: Actions,
    /// What it may do to any variable that is not its caller's alone.
    pub anything: Actions,
    pub conduct: Conduct,
}

impl Summary {
    /// Of a procedure that touches nothing but its arguments.
    pub(super) fn doing(conduct: Conduct) -> Summary {
        Summary { conduct, ..Summary::default() }
    }

    pub(super) fn unknown() -> Summary {
        let all = Actions::READ | Actions::INQUIRE | Actions::CHANGES;
        Summary { pointees: all, anything: all, ..Summary::doing(Conduct::all()) }
    }

    pub(super) fn unknown_but_pure() -> Summary {
        let looking = Actions::READ | Actions::INQUIRE;
        let conduct = Conduct::UNKNOWN_CALL | Conduct::THREADPRIVATE | Conduct::INTERNAL_IO | Conduct::ERROR_STOP;
        Summary { pointees: looking, anything: looking, ..Summary::doing(conduct) }
    }

    pub(super) fn add_variable(&mut self, program: &Program, variable: SymbolId, actions: Actions) {
        let storage = Storage::of(program, variable);
        if self.variables.len() < MOST_VARIABLES || self.variables.contains_key(&storage) {
            self.variables.entry(storage).or_insert((variable, Actions::empty())).1 |= actions;
        } else {
            self.anything |= actions;
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = (SymbolId, Actions)> {
        self.variables.values().copied()
    }

    /// What it may do to a caller's variable, or a part of one, other than through its arguments.
    pub fn actions_on(&self, program: &Program, designator: &Expr) -> Actions {
        let may_have_other_names = |id: SymbolId| {
            let symbol = &program.symbols[id];
            symbol.has(Attrs::POINTER | Attrs::TARGET | Attrs::ASSOCIATE) || symbol.located_by.is_some()
        };
        let Some(variable) = designator.root().filter(|_| !designator.path().any(may_have_other_names)) else {
            return self.outside();
        };
        let symbol = &program.symbols[variable];
        if symbol.area.is_none() && !symbol.has(Attrs::CAPTURED) {
            return Actions::empty();
        }
        let storage = Storage::of(program, variable);
        let listed = self.variables.iter().filter(|(other, _)| other.overlaps(storage));
        let mut actions = listed.fold(self.anything, |all, (_, &(_, actions))| all | actions);
        // Another name for the same storage may be a target.
        if symbol.has(Attrs::COMMON | Attrs::EQUIVALENCED) {
            actions |= self.pointees;
        }
        actions
    }

    /// All that it may do to memory other than its arguments.
    fn outside(&self) -> Actions {
        self.variables().fold(self.pointees | self.anything, |all, (_, actions)| all | actions)
    }

    /// Whether it changes nothing but its arguments, and does nothing that the standard denies a pure procedure.
    pub fn is_pure(&self) -> bool {
        !self.outside().intersects(Actions::CHANGES) && Summary::unknown_but_pure().conduct.contains(self.conduct)
    }
}
