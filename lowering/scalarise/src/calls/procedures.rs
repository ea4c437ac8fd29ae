//! Prologues and epilogues, and the way from an internal procedure to its host's variables.

use crate::storage::variables::Passed;
use crate::*;
use sema::Procedure;

/// The host's variables, in which each part that is known only at run time is read from a table.
pub struct Host {
    bindings: Vec<(SymbolId, Binding)>,
    presence: Vec<(SymbolId, Expr)>,
}

const LARGEST_RESULT: i64 = 16;
const LARGEST_DESCRIPTOR: usize = 400;

fn is_computed(part: &Expr) -> bool {
    !matches!(part, Expr::Int(..))
}

impl<'a> Lowering<'a> {
    pub fn function_id(&mut self, id: SymbolId) -> hir::FunctionId {
        let symbol = self.symbol(id);
        let link_name = symbol.procedure_link_name();
        let function = self.module.symbols.declare(&link_name);
        let own = &mut self.module.symbols[function];
        own.source_name.get_or_insert_with(|| symbol.name.clone());
        // A binding label may spell the name that Fortran gives to a procedure.
        if !link_name.starts_with("_Q") && !link_name.ends_with('_') {
            own.language = hir::Language::C;
        }
        function
    }

    /// A program may call a routine of the table itself, through an interface of its own or of `omp_lib`.
    pub fn callee_at(&self, address: Expr, args: &[Expr], result: Option<Ty>) -> Callee {
        let Expr::Function(id) = address else { return Callee::Pointer(address) };
        let (name, types) = (self.module.link_name(id), args.iter().map(Expr::ty).collect::<Vec<_>>());
        let is_defined =
            || self.program.procedures.iter().any(|own| self.symbol(own.symbol).link_name.as_deref() == Some(name));
        match Routine::linked_as(name) {
            Some(routine) if routine.accepts(&types, result) && !is_defined() => Callee::Routine(routine),
            _ => Callee::Function(id),
        }
    }

    pub fn procedure(&mut self, procedure: &'a Procedure, host: Option<&Host>) {
        let symbol = self.symbol(procedure.symbol);
        self.span = symbol.span;
        let is_captured = |id: &SymbolId| {
            let variable = self.symbol(*id);
            variable.has(Attrs::CAPTURED)
                && variable.area.is_none_or(|area| self.program.areas[area].linkage == sema::Linkage::Automatic)
        };
        let captured: Vec<SymbolId> = procedure.variables.iter().copied().filter(is_captured).collect();
        self.find_linked(procedure, &captured);
        let mut shown = None;
        let is_carried = self.is_carried(procedure.symbol);
        let id = self.function_id(procedure.symbol);
        self.module.symbols[id].source_name = Some(symbol.name.clone());
        self.function(id, host.is_none() && !is_carried, &procedure.body, |this| {
            this.frame.omp = omp::State::for_body(&procedure.body);
            let result = this.prologue(procedure, host);
            shown = Some(this.show_to_internal(&captured));
            this.block(&procedure.body);
            if let Some(result) = result {
                let value = this.binding(result).data();
                let value = if value.ty.is_plain() {
                    value.place()
                } else {
                    Place::at(value.address(), Ty::PTR, Origin::Unknown)
                };
                this.frame.function.result = this.mutable("result", value.load()).as_var();
            }
            if procedure.is_main {
                this.run(Routine::ProgramEnd, []);
            } else if this.frame.function.is_strict && !is_carried {
                this.keep_floating_point_state();
            }
        });
        procedure.internal.iter().for_each(|internal| self.procedure(internal, shown.as_ref()));
        if procedure.is_main {
            let main = self.module.symbols.declare("main");
            self.function(main, true, &[], |this| {
                let [count, arguments, environment] =
                    [Ty::I32, Ty::PTR, Ty::PTR].map(|ty| this.parameter("argument", ty));
                this.run(Routine::ProgramStart, [count, arguments, environment, Expr::NULL]);
                if this.options.traps != 0 {
                    this.ask(Routine::EnableExceptions, [int32(this.options.traps)]);
                }
                this.call(id.into(), Vec::new(), None);
                this.frame.function.result = this.mutable("status", int32(0)).as_var();
            });
        }
    }

    /// Returns the result variable, if its value is returned in registers.
    fn prologue(&mut self, procedure: &'a Procedure, host: Option<&Host>) -> Option<SymbolId> {
        let signature = self.symbol(procedure.symbol).signature.as_deref();
        let (dummies, result) =
            signature.map_or((&[][..], None), |signature| (&signature.dummies[..], signature.result));
        let is_c = signature.is_some_and(|signature| signature.attrs.contains(Attrs::BIND_C));
        let hidden = result.filter(|&result| self.returns_in_memory(self.symbol(result), is_c));
        let mut passed = HashMap::new();
        if let Some(result) = hidden {
            let word = self.parameter("result", Ty::PTR);
            passed.insert(
                result,
                Passed {
                    word,
                    length: self.has_hidden_length(self.symbol(result)).then(|| self.parameter("length", Ty::I64)),
                },
            );
        }
        for &id in dummies {
            let ty = self.word_type(self.symbol(id));
            passed.insert(id, Passed { word: self.parameter(&self.symbol(id).name, ty), length: None });
        }
        for id in
            dummies.iter().filter(|&&id| self.has_hidden_length(&self.program.symbols[id]) && !is_c).collect::<Vec<_>>()
        {
            passed.get_mut(id).expect("entered above").length = Some(self.parameter("length", Ty::I64));
        }
        if let Some(host) = host.filter(|_| self.linked.contains(&procedure.symbol)) {
            self.adopt(host);
        }
        let mut variables = procedure.variables.clone();
        variables.extend(dummies.iter().chain(&result).filter(|id| !procedure.variables.contains(id)));
        let foreign = self.of_other_entries(procedure, dummies, result, &mut passed);
        // The results of all entries are one piece of storage.
        let shared_result = (!foreign.is_empty() && hidden.is_none()).then(|| self.buffer("result", LARGEST_RESULT));
        self.declare(&variables, &mut |this, id| {
            if let Some(memory) = shared_result.clone().filter(|_| this.symbol(id).has(Attrs::RESULT)) {
                let binding = this.laid_over(this.symbol(id), memory, None, Origin::Unknown);
                this.bind(id, binding);
                return true;
            }
            if foreign.contains(&id) {
                return true;
            }
            let Some(passed) = passed.remove(&id) else { return false };
            this.bind_dummy(id, passed);
            let (symbol, binding) = (this.symbol(id), this.binding(id));
            if Some(id) == hidden {
                this.begin(&binding);
            } else if symbol.attrs & (Attrs::IN | Attrs::OUT | Attrs::POINTER) == Attrs::OUT
                && !symbol.shape.is_assumed_size()
                && dummies.contains(&id)
            {
                let presence = this.frame.presence.get(&id).cloned().unwrap_or(true.into());
                if symbol.has(Attrs::ALLOCATABLE) || this.program.needs_initialisation(symbol.data_type()) {
                    this.when(presence, |this| {
                        this.end(&binding);
                        this.begin(&binding);
                    });
                }
            }
            true
        });
        if let Some(hidden) = hidden.map(|hidden| self.binding(hidden)) {
            foreign.into_iter().for_each(|id| self.bind(id, hidden.clone()));
        }
        let jump = signature.and_then(|signature| signature.alternate_return);
        jump.map(|id| self.binding(id).data().place()).iter().for_each(|jump| self.set(jump, 0.into()));
        result.filter(|_| hidden.is_none()).or(jump)
    }

    /// Passes nothing for the dummy arguments that only other entries have, and returns their results.
    fn of_other_entries(
        &mut self,
        procedure: &'a Procedure,
        dummies: &[SymbolId],
        result: Option<SymbolId>,
        passed: &mut HashMap<SymbolId, Passed>,
    ) -> Vec<SymbolId> {
        let program = self.program;
        let having =
            |attrs: Attrs| procedure.variables.iter().copied().filter(move |&id| program.symbols[id].has(attrs));
        for id in having(Attrs::DUMMY).filter(|id| !dummies.contains(id)) {
            // The bounds of all variables are worked out, those that this entry cannot use included.
            let is_read = procedure
                .variables
                .iter()
                .flat_map(|&other| self.symbol(other).specification())
                .any(|part| part.mentions(id));
            let word = if is_read { self.constant_bytes(vec![0; LARGEST_DESCRIPTOR]) } else { Expr::NULL };
            passed.insert(id, Passed { word, length: self.has_hidden_length(self.symbol(id)).then(|| 0.into()) });
        }
        having(Attrs::RESULT).filter(|&id| Some(id) != result).collect()
    }

    /// Notes the internal procedures that use a captured variable, or call one that does.
    fn find_linked(&mut self, host: &'a Procedure, captured: &[SymbolId]) {
        let footprint = |internal: &'a Procedure| self.summaries.effects().footprint_of_procedure(internal);
        let mut waiting: Vec<_> = host.internal.iter().map(|internal| (internal.symbol, footprint(internal))).collect();
        let mut wanted = captured.to_vec();
        while let Some(found) = waiting.iter().position(|(_, own)| own.named.keys().any(|id| wanted.contains(id))) {
            wanted.push(waiting.remove(found).0);
        }
        self.linked.extend(&wanted[captured.len()..]);
    }

    fn show_to_internal(&mut self, captured: &[SymbolId]) -> Host {
        let bindings: Vec<(SymbolId, Binding)> = captured.iter().map(|&id| (id, self.binding(id))).collect();
        let presence: Vec<(SymbolId, Expr)> =
            captured.iter().filter_map(|&id| Some((id, self.frame.presence.get(&id)?.clone()))).collect();
        let mut words = Vec::new();
        for (_, binding) in &bindings {
            binding.clone().map(&mut |part| {
                words.extend(Some(part.clone()).filter(is_computed));
                part
            });
        }
        words.extend(presence.iter().map(|entry| entry.1.clone()));
        if !captured.is_empty() {
            self.frame.link = Some(self.table("host", words));
        }
        Host { bindings, presence }
    }

    fn adopt(&mut self, host: &Host) {
        let (link, mut offset) = (self.parameter("host", Ty::PTR), -8);
        let mut read = |this: &mut Self, part: Expr| {
            offset += 8;
            this.freeze(Place::at(link.clone().offset(offset), part.ty(), Origin::Unknown).load())
        };
        for (id, binding) in &host.bindings {
            let binding = binding.clone().map(&mut |part| if is_computed(&part) { read(self, part) } else { part });
            self.bind(*id, binding);
        }
        for (id, presence) in &host.presence {
            let presence = read(self, presence.clone());
            self.frame.presence.insert(*id, presence);
        }
        self.frame.link = Some(link);
    }
}
