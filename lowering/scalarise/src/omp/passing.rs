//! What a device construct passes to its body. On a device, that reaches memory only through what it is passed.

use super::maps::{self, Manner};
use super::usage::Usage;
use crate::context::Context;
use crate::emit::{Builder, Reference, Slot, stored};
use crate::storage::{Binding, variables};
use fortile_hir::{self as hir, Expr, Kind, Role};
use fortile_openmp::{ClauseKind, MapType, Mapping, Terms};
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Attrs, SymbolId};

#[derive(Default)]
pub struct Passing {
    pub clauses: Vec<hir::Clause>,
    pub bindings: Vec<(SymbolId, Binding)>,
    /// The scalars whose values the body does not use.
    pub unset: Vec<SymbolId>,
}

pub fn named_in<'c>(construct: &'c Construct, kinds: &'c [ClauseKind]) -> impl Iterator<Item = (&'c Clause, SymbolId)> {
    let clauses = construct.clauses.iter().filter(|clause| kinds.contains(&clause.kind()));
    clauses.flat_map(|clause| clause.locators().into_iter().filter_map(move |item| Some((clause, item.root()?))))
}

/// Those of a clause that only passes something to the body.
pub fn passing_terms(kind: ClauseKind) -> Terms<Expr> {
    Terms::plain(kind).unwrap_or(Terms::Map(Mapping::default()))
}

impl Passing {
    /// Stands, inside the construct, for the device address that corresponds to `address`.
    pub fn address(&mut self, code: &mut Builder, kind: ClauseKind, name: &str, address: Expr) -> Expr {
        let (address, inside) = (code.freeze(address), code.buffer(name, 0));
        let role = Role::Argument(inside.place().expect("a buffer is a variable").clone());
        let items = vec![hir::Item { name: name.into(), address, role }];
        self.clauses.push(hir::Clause::listing(passing_terms(kind), items, code.site.span));
        inside
    }

    /// The bounds go by value, so that device code reads no descriptor.
    pub fn bounded(&mut self, cx: &mut Context, kind: ClauseKind, id: SymbolId, data: Reference) {
        let mut data = cx.code.pin(data);
        if data.place().as_var().is_some() {
            (data.origin, data.always_exists) = (cx.code.origins.fresh(), true);
        }
        let name = &cx.symbol(id).name;
        data.base = self.address(&mut cx.code, kind, name, data.base);
        self.bindings.push((id, Binding::Direct(data)));
    }

    fn variable(&mut self, cx: &mut Context, kind: ClauseKind, id: SymbolId, usage: &Usage) {
        let symbol = cx.symbol(id);
        match variables::lookup(cx, id) {
            _ if self.bindings.iter().any(|known| known.0 == id) => {}
            Binding::Indirect(slot) if usage.reseated.contains(&id) || symbol.has(Attrs::OPTIONAL) => {
                let entries = |cx: &mut Context| {
                    vec![
                        maps::descriptor_entry(cx.code.site.span, &symbol.name, &slot.address, &slot),
                        maps::attachment(cx.code.site.span, &symbol.name, &slot),
                    ]
                };
                self.clauses.extend(maps::pinned_entries(cx, None, entries));
                let address = self.address(&mut cx.code, ClauseKind::Map, &symbol.name, slot.address.clone());
                self.bindings.push((id, Binding::Indirect(Slot { address, ..slot })));
            }
            binding => self.bounded(cx, kind, id, binding.data()),
        }
    }

    /// Maps a variable that the program did not: a copy on the host, or one of which only the allocation matters.
    fn map_variable(&mut self, cx: &mut Context, id: SymbolId, map_type: MapType, usage: &Usage) {
        let (symbol, data) = (cx.symbol(id), variables::lookup(cx, id).data());
        if !symbol.has(Attrs::POINTER) || symbol.is_procedure() {
            let manner = Manner::implicit(map_type);
            let entries = |cx: &mut Context| maps::data_entries(cx, &manner, &symbol.name, &data.base, &data);
            self.clauses.extend(maps::pinned_entries(cx, cx.names.presence(id), entries));
        }
        self.variable(cx, ClauseKind::Map, id, usage);
    }

    /// All but the private ones, which have no copies yet.
    pub fn variables<'a>(&mut self, cx: &mut Context<'a>, construct: &'a Construct, usage: &Usage) {
        for (_, id) in named_in(construct, &[ClauseKind::HasDeviceAddr, ClauseKind::IsDevicePtr]) {
            if cx.program.is_c_address(cx.symbol(id).data_type())
                && !construct
                    .clauses
                    .iter()
                    .any(|clause| clause.kind() == ClauseKind::HasDeviceAddr && clause.names(id))
            {
                self.map_variable(cx, id, MapType::To, usage);
            } else {
                self.variable(cx, ClauseKind::HasDeviceAddr, id, usage);
            }
        }
        let is_private = |id: SymbolId| construct.clauses.iter().any(|clause| clause.privatises() && clause.names(id));
        for (_, id) in named_in(construct, &[ClauseKind::Map]).filter(|entry| !is_private(entry.1)) {
            self.variable(cx, ClauseKind::Map, id, usage);
        }
        // What is left is private to constructs inside, whose copies take only their shape from it.
        for &id in usage.named.keys() {
            let symbol = cx.symbol(id);
            let is_outer = cx.names.is_bound(id) || symbol.area.is_some();
            if !is_outer
                || is_private(id)
                || self.bindings.iter().any(|known| known.0 == id)
                || usage.declared.contains(&id)
            {
                continue;
            }
            if symbol.has(Attrs::INDIRECT) || cx.program.owns_memory(symbol.data_type()) {
                self.map_variable(cx, id, MapType::Alloc, usage);
            } else if variables::fits_register(cx.program, id) {
                self.unset.push(id);
            } else {
                let data = Reference { base: Expr::NULL, ..variables::lookup(cx, id).data() };
                self.bindings.push((id, Binding::Direct(cx.code.pin(data))));
            }
        }
    }

    /// The host has made the private copies. One that stays in a register is passed by value, like any temporary.
    pub fn copies<'a>(&mut self, cx: &mut Context<'a>, construct: &'a Construct, usage: &Usage) {
        for (clause, id) in
            named_in(construct, &[ClauseKind::Private, ClauseKind::Firstprivate, ClauseKind::InReduction])
        {
            let (ty, is_shared_by_teams) =
                (cx.symbol(id).data_type(), usage.teams.is_some() && usage.defined.contains(&id));
            let is_word = variables::lookup(cx, id).data().place().as_var().is_some()
                && stored(ty).kind != Kind::Complex
                && !stored(ty).is_wide();
            match clause.kind() {
                _ if !usage.named.contains_key(&id) => {}
                ClauseKind::InReduction => self.map_variable(cx, id, MapType::Tofrom, usage),
                _ if is_word && !is_shared_by_teams => {}
                ClauseKind::Private if !cx.program.needs_initialisation(ty) => {
                    self.map_variable(cx, id, MapType::Alloc, usage)
                }
                _ => self.map_variable(cx, id, MapType::To, usage),
            }
        }
    }
}
