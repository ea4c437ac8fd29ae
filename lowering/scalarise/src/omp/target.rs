//! `target` and `target data`. For a device, a region reaches memory only through the addresses that it is passed.

use super::maps::Manner;
use super::usage::Usage;
use super::*;
use fortile_openmp::{DeviceModifier, MapType, Mapping};

/// What a construct passes to its body.
#[derive(Default)]
struct Passing {
    clauses: Vec<hir::Clause>,
    bindings: Vec<(SymbolId, Binding)>,
    /// The scalars whose values the body does not use.
    unset: Vec<SymbolId>,
}

fn named_in<'c>(construct: &'c Construct, kinds: &'c [ClauseKind]) -> impl Iterator<Item = (&'c Clause, SymbolId)> {
    let clauses = construct.clauses.iter().filter(|clause| kinds.contains(&clause.kind()));
    clauses.flat_map(|clause| clause.locators().into_iter().filter_map(move |item| Some((clause, item.root()?))))
}

/// Those of a clause that only passes something to the body.
fn passing_terms(kind: ClauseKind) -> Terms<Expr> {
    Terms::plain(kind).unwrap_or(Terms::Map(Mapping::default()))
}

impl<'a> Lowering<'a> {
    /// The region is in a task of its own if it may be deferred or has a thread limit.
    pub(super) fn target(&mut self, clauses: &mut Clauses<'a>) {
        let (construct, environment) = (clauses.construct, clauses.process_data_sharing());
        let has = |kind: ClauseKind| construct.clause(kind).is_some();
        let (mut clauses, usage) = (self.hand_on(clauses), Usage::of(self.summaries, &construct.body));
        clauses.iter_mut().for_each(|clause| self.pin_clause(clause));
        let limit = clauses.iter().find(|clause| clause.kind() == ClauseKind::ThreadLimit);
        let limit = limit.and_then(|clause| clause.terms.value()).cloned();
        let (mut passing, mut launch) = (Passing::default(), None);
        if self.options.offloads {
            clauses.retain(|clause| !matches!(clause.kind(), ClauseKind::HasDeviceAddr | ClauseKind::IsDevicePtr));
            self.check_for_device(construct, &usage);
            self.pass_variables(construct, &usage, &mut passing);
            launch = Some(self.launch_limits(usage.teams, limit.clone()));
        }
        let (mut task_clauses, clauses): (Vec<_>, Vec<_>) =
            clauses.into_iter().partition(|clause| clause.kind() == ClauseKind::Depend);
        let region = |this: &mut Self| this.region(construct, &usage, clauses, passing, launch);
        if !has(ClauseKind::Nowait) && !has(ClauseKind::Depend) && !has(ClauseKind::InReduction) && limit.is_none() {
            self.private_copies(&environment, &privates::Operands::default(), &Storage::Automatic);
            return region(self);
        }
        if !has(ClauseKind::Nowait) {
            task_clauses.push(hir::Clause::new(Terms::If(None, false.into()), self.span));
        }
        self.task(&environment, task_clauses, |this, _| {
            if let Some(limit) = limit {
                let [location, thread] = this.thread();
                this.run(Routine::SetThreadLimit, [location, thread, limit.convert(Ty::I32)]);
            }
            region(this);
        });
    }

    fn pin_clause(&mut self, clause: &mut hir::Clause) {
        for value in clause.items.iter_mut().flat_map(hir::Item::expressions_mut).chain(clause.terms.values_mut()) {
            *value = self.freeze(value.clone());
        }
    }

    fn check_for_device(&mut self, construct: &Construct, usage: &Usage) {
        if let Some(clause) = construct.clause(ClauseKind::Device)
            && let Terms::Device(Some(DeviceModifier::Ancestor), _) = clause.terms
        {
            self.refuse(clause.span, "reverse offload from a device");
        }
        for (&id, &span) in &usage.named {
            let (symbol, name) = (self.symbol(id), &self.symbol(id).name);
            if self.linked.contains(&id) {
                self.refuse(span, format!("calling '{name}', which uses its host's variables, on a device"));
            } else if symbol.has(Attrs::THREADPRIVATE) {
                self.refuse(span, format!("the threadprivate '{name}' on a device"));
            } else if symbol.is_procedure()
                && symbol.has(Attrs::POINTER | Attrs::DUMMY)
                && !usage.reseated.contains(&id)
            {
                self.refuse(span, format!("calling the host's procedure through '{name}' on a device"));
            }
        }
    }

    /// The number of teams and the thread limit, which the host evaluates; zero where there is none.
    fn launch_limits(&mut self, teams: Option<&'a Construct>, own_limit: Option<Expr>) -> [Expr; 2] {
        let [count, limit] = [ClauseKind::NumTeams, ClauseKind::ThreadLimit].map(|kind| {
            let upper = teams?.terms(kind)?.value()?;
            Some(self.settled(|this| this.index(upper)))
        });
        [count, limit.into_iter().chain(own_limit).reduce(Expr::min)]
            .map(|given| self.freeze(given.unwrap_or(0.into())))
    }

    /// Stands, inside the construct, for the device address that corresponds to `address`.
    fn pass_address(&mut self, kind: ClauseKind, name: &str, address: Expr, passing: &mut Passing) -> Expr {
        let (address, inside) = (self.freeze(address), self.buffer(name, 0));
        let role = Role::Argument(inside.place().expect("a buffer is a variable").clone());
        let items = vec![hir::Item { name: name.into(), address, role }];
        passing.clauses.push(hir::Clause::listing(passing_terms(kind), items, self.span));
        inside
    }

    /// The bounds go by value, so that device code reads no descriptor.
    fn pass_bounded(&mut self, kind: ClauseKind, id: SymbolId, data: Reference, passing: &mut Passing) {
        let mut data = self.pin(data);
        if data.place().as_var().is_some() {
            (data.origin, data.always_exists) = (self.origins.fresh(), true);
        }
        data.base = self.pass_address(kind, &self.symbol(id).name, data.base, passing);
        passing.bindings.push((id, Binding::Direct(data)));
    }

    fn pass_variable(&mut self, kind: ClauseKind, id: SymbolId, usage: &Usage, passing: &mut Passing) {
        let symbol = self.symbol(id);
        match self.binding(id) {
            _ if passing.bindings.iter().any(|known| known.0 == id) => {}
            Binding::Indirect(slot) if usage.reseated.contains(&id) || symbol.has(Attrs::OPTIONAL) => {
                let entries = |this: &mut Self| {
                    vec![
                        this.descriptor_entry(&symbol.name, &slot.address, &slot),
                        this.attachment(&symbol.name, &slot),
                    ]
                };
                passing.clauses.extend(self.pinned_entries(None, entries));
                let address = self.pass_address(ClauseKind::Map, &symbol.name, slot.address.clone(), passing);
                passing.bindings.push((id, Binding::Indirect(Slot { address, ..slot })));
            }
            binding => self.pass_bounded(kind, id, binding.data(), passing),
        }
    }

    /// Maps a variable that the program did not: a copy on the host, or one of which only the allocation matters.
    fn map_and_pass(&mut self, id: SymbolId, map_type: MapType, usage: &Usage, passing: &mut Passing) {
        let (symbol, data) = (self.symbol(id), self.binding(id).data());
        if !symbol.has(Attrs::POINTER) || symbol.is_procedure() {
            let manner = Manner::implicit(map_type);
            let entries = |this: &mut Self| vec![this.data_entry(&manner, &symbol.name, &data.base, &data)];
            passing.clauses.extend(self.pinned_entries(self.frame.presence.get(&id).cloned(), entries));
        }
        self.pass_variable(ClauseKind::Map, id, usage, passing);
    }

    /// All but the private ones, which have no copies yet.
    fn pass_variables(&mut self, construct: &'a Construct, usage: &Usage, passing: &mut Passing) {
        for (_, id) in named_in(construct, &[ClauseKind::HasDeviceAddr, ClauseKind::IsDevicePtr]) {
            if self.program.is_c_address(self.symbol(id).data_type())
                && !construct
                    .clauses
                    .iter()
                    .any(|clause| clause.kind() == ClauseKind::HasDeviceAddr && clause.names(id))
            {
                self.map_and_pass(id, MapType::To, usage, passing);
            } else {
                self.pass_variable(ClauseKind::HasDeviceAddr, id, usage, passing);
            }
        }
        let is_private = |id: SymbolId| construct.clauses.iter().any(|clause| clause.privatises() && clause.names(id));
        for (_, id) in named_in(construct, &[ClauseKind::Map]).filter(|entry| !is_private(entry.1)) {
            self.pass_variable(ClauseKind::Map, id, usage, passing);
        }
        // What is left is private to constructs inside, whose copies take only their shape from it.
        for &id in usage.named.keys() {
            let symbol = self.symbol(id);
            let is_outer = self.frame.bindings.contains_key(&id) || symbol.area.is_some();
            if !is_outer
                || is_private(id)
                || passing.bindings.iter().any(|known| known.0 == id)
                || usage.declared.contains(&id)
            {
                continue;
            }
            if symbol.has(Attrs::INDIRECT) || self.program.owns_memory(symbol.data_type()) {
                self.map_and_pass(id, MapType::Alloc, usage, passing);
            } else if self.fits_register(id) {
                passing.unset.push(id);
            } else {
                let data = Reference { base: Expr::NULL, ..self.binding(id).data() };
                passing.bindings.push((id, Binding::Direct(self.pin(data))));
            }
        }
    }

    /// The host has made the private copies. One that stays in a register is passed by value, like any temporary.
    fn pass_copies(&mut self, construct: &'a Construct, usage: &Usage, passing: &mut Passing) {
        for (clause, id) in
            named_in(construct, &[ClauseKind::Private, ClauseKind::Firstprivate, ClauseKind::InReduction])
        {
            let (ty, is_shared_by_teams) =
                (self.symbol(id).data_type(), usage.teams.is_some() && usage.defined.contains(&id));
            let is_word = self.binding(id).data().place().as_var().is_some() && stored(ty).kind != Kind::Complex;
            match clause.kind() {
                _ if !usage.named.contains_key(&id) => {}
                ClauseKind::InReduction => self.map_and_pass(id, MapType::Tofrom, usage, passing),
                _ if is_word && !is_shared_by_teams => {}
                ClauseKind::Private if !self.program.needs_initialisation(ty) => {
                    self.map_and_pass(id, MapType::Alloc, usage, passing)
                }
                _ => self.map_and_pass(id, MapType::To, usage, passing),
            }
        }
    }

    fn region(
        &mut self,
        construct: &'a Construct,
        usage: &Usage,
        clauses: Vec<hir::Clause>,
        mut passing: Passing,
        launch: Option<[Expr; 2]>,
    ) {
        if launch.is_some() {
            self.pass_copies(construct, usage, &mut passing);
        }
        let limits = launch.clone().map(|limits| limits.map(|limit| self.mutable("limit", limit)));
        self.frame.bindings.extend(passing.bindings);
        let outer = std::mem::replace(&mut self.frame.omp.launch, limits.clone());
        let clauses = [clauses, passing.clauses].concat();
        let mut built = self.enclose(Leaf::Target, clauses, &construct.body, |this| {
            passing.unset.into_iter().for_each(|id| drop(this.bind_register(id)));
            this.block(&construct.body)
        });
        self.frame.omp.launch = outer;
        if let Some(limits) = limits {
            let by_value = built.captured().into_iter().filter(|place| !limits.contains(place)).chain(limits.clone());
            let vars = &self.frame.function.vars;
            let item = |place: Place| hir::Item {
                name: place.as_var().map_or(String::new(), |var| vars[var].name.clone()),
                address: place.address(),
                role: Role::Private(place),
            };
            built.clauses.push(hir::Clause::listing(
                passing_terms(ClauseKind::Map),
                by_value.map(item).collect(),
                self.span,
            ));
        }
        self.emit_construct(built);
    }

    pub(super) fn target_data(&mut self, clauses: &mut Clauses<'a>) {
        let construct = clauses.construct;
        let (mut clauses, mut passing, mut pointers) = (self.hand_on(clauses), Passing::default(), Vec::new());
        let kinds: &[ClauseKind] =
            if self.options.offloads { &[ClauseKind::UseDeviceAddr, ClauseKind::UseDevicePtr] } else { &[] };
        clauses.retain(|clause| !kinds.contains(&clause.kind()));
        for (clause, id) in named_in(construct, kinds) {
            let (symbol, data) = (self.symbol(id), self.binding(id).data());
            if clause.kind() == ClauseKind::UseDevicePtr && self.program.is_c_address(data.ty) && data.rank() == 0 {
                let pointer = Place::at(data.address(), Ty::PTR, Origin::Unknown).load();
                pointers.push((id, self.pass_address(clause.kind(), &symbol.name, pointer, &mut passing), data));
            } else {
                self.pass_bounded(clause.kind(), id, data, &mut passing);
            }
        }
        let built = self.enclose(Leaf::TargetData, [clauses, passing.clauses].concat(), &construct.body, |this| {
            for (id, binding) in passing.bindings {
                let binding = match this.binding(id) {
                    Binding::Indirect(slot) => Binding::Indirect(this.describe(binding.data(), slot.attrs)),
                    Binding::Direct(_) => binding,
                };
                this.bind(id, binding);
            }
            for (id, pointer, data) in pointers {
                let base = this.table(&this.symbol(id).name, vec![pointer]);
                this.bind(id, Binding::Direct(Reference { base, origin: Origin::Unknown, ..data }));
            }
            this.block(&construct.body);
        });
        self.emit_construct(built);
    }
}
