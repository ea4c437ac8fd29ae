//! The call graph of one source file.

use super::Routine;
use fortile_tree::effects::Effects;
use fortile_tree::{Attrs, Call, Procedure, Program, SymbolId};
use la_arena::{Arena, ArenaMap, Idx};
use std::collections::{BTreeSet, HashMap};

/// A procedure whose body is in the file.
pub type ProcedureId<'a> = Idx<&'a Procedure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee<'a> {
    Defined(ProcedureId<'a>),
    Library(Routine),
    /// A dummy procedure, a pointer, or a procedure of another file. At most its interface is known.
    Unknown,
}

pub struct CallGraph<'a> {
    procedures: Arena<&'a Procedure>,
    /// What each name of a procedure leads to, unless that is unknown.
    known: HashMap<SymbolId, Callee<'a>>,
    callees: ArenaMap<ProcedureId<'a>, BTreeSet<ProcedureId<'a>>>,
    callers: ArenaMap<ProcedureId<'a>, Vec<ProcedureId<'a>>>,
}

/// An external procedure has a symbol in each unit that calls it, and only the linker's name joins them.
fn resolve<'a>(program: &Program, procedures: &Arena<&'a Procedure>) -> HashMap<SymbolId, Callee<'a>> {
    let link_name = |procedure: &Procedure| program.symbols[procedure.symbol].procedure_link_name();
    let defined: HashMap<_, _> = procedures.iter().map(|(id, procedure)| (link_name(procedure), id)).collect();
    let mut known = HashMap::new();
    for (id, symbol) in program.symbols.iter() {
        if symbol.is_procedure() && !symbol.has(Attrs::POINTER | Attrs::DUMMY) {
            let name = symbol.procedure_link_name();
            if let Some(&procedure) = defined.get(&name) {
                known.insert(id, Callee::Defined(procedure));
            } else if let Some(routine) = Routine::linked_as(&name) {
                known.insert(id, Callee::Library(routine));
            }
        }
    }
    known
}

impl<'a> CallGraph<'a> {
    pub fn of(program: &'a Program) -> CallGraph<'a> {
        let with_internal = |outer: &'a Procedure| [outer].into_iter().chain(&outer.internal);
        let procedures: Arena<&Procedure> = program.procedures.iter().flat_map(with_internal).collect();
        let known = resolve(program, &procedures);
        let mut callees = ArenaMap::new();
        let mut callers: ArenaMap<_, Vec<_>> = procedures.iter().map(|(id, _)| (id, Vec::new())).collect();
        for (id, procedure) in procedures.iter() {
            let mut own = BTreeSet::new();
            for name in Effects::by_interfaces(program).footprint_of_procedure(procedure).named.keys() {
                if let Some(&Callee::Defined(callee)) = known.get(name)
                    && own.insert(callee)
                {
                    callers[callee].push(id);
                }
            }
            callees.insert(id, own);
        }
        CallGraph { procedures, known, callees, callers }
    }

    /// In the order of the source.
    pub fn procedures(&self) -> impl Iterator<Item = (ProcedureId<'a>, &'a Procedure)> {
        self.procedures.iter().map(|(id, &procedure)| (id, procedure))
    }

    pub fn procedure(&self, id: ProcedureId<'a>) -> &'a Procedure {
        self.procedures[id]
    }

    pub fn callee(&self, call: &Call) -> Callee<'a> {
        call.callee.as_symbol().map_or(Callee::Unknown, |name| self.named(name))
    }

    pub fn named(&self, procedure: SymbolId) -> Callee<'a> {
        self.known.get(&procedure).copied().unwrap_or(Callee::Unknown)
    }

    /// The procedures of the file that this one calls, or hands to others to call.
    pub fn callees(&self, id: ProcedureId<'a>) -> impl Iterator<Item = ProcedureId<'a>> {
        self.callees[id].iter().copied()
    }

    pub fn callers(&self, id: ProcedureId<'a>) -> &[ProcedureId<'a>] {
        &self.callers[id]
    }

    /// Each procedure comes after those that it calls, as far as recursion allows.
    pub fn bottom_up(&self) -> Vec<ProcedureId<'a>> {
        let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
        self.procedures().for_each(|(id, _)| self.visit(id, &mut seen, &mut order));
        order
    }

    /// The procedures that may call themselves through others of the file.
    pub fn recursive(&self) -> BTreeSet<ProcedureId<'a>> {
        let (mut found, mut seen) = (BTreeSet::new(), BTreeSet::new());
        // From the top down, the callers that are not yet seen are just those that the procedure itself reaches.
        for root in self.bottom_up().into_iter().rev() {
            let mut waiting = Vec::from_iter(seen.insert(root).then_some(root));
            while let Some(id) = waiting.pop() {
                for &caller in self.callers(id) {
                    if seen.insert(caller) {
                        waiting.push(caller);
                        found.extend([id, caller]);
                    } else if caller == id {
                        found.insert(id);
                    }
                }
            }
        }
        found
    }

    fn visit(&self, id: ProcedureId<'a>, seen: &mut BTreeSet<ProcedureId<'a>>, order: &mut Vec<ProcedureId<'a>>) {
        if seen.insert(id) {
            self.callees(id).for_each(|callee| self.visit(callee, seen, order));
            order.push(id);
        }
    }
}
