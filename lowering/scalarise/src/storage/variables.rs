//! What each name stands for at run time, and how variables begin and end.

use crate::*;
use sema::{Class, Length, Shape};

#[derive(Clone, Debug)]
pub enum Binding {
    Direct(Reference),
    Indirect(Slot),
}

/// What a caller passes for one dummy argument.
#[derive(Clone)]
pub struct Passed {
    pub word: Expr,
    pub length: Option<Expr>,
}

impl Binding {
    pub fn data(&self) -> Reference {
        match self {
            Binding::Direct(reference) => reference.clone(),
            Binding::Indirect(slot) => slot.target(),
        }
    }

    /// Replaces everything that is computed at run time.
    pub fn map(self, change: &mut impl FnMut(Expr) -> Expr) -> Binding {
        match self {
            Binding::Direct(reference) => Binding::Direct(reference.map(change)),
            Binding::Indirect(slot) => {
                Binding::Indirect(Slot { address: change(slot.address), size: slot.size.map(change), ..slot })
            }
        }
    }
}

impl<'a> Lowering<'a> {
    pub fn binding(&mut self, id: SymbolId) -> Binding {
        if let Some(known) = self.frame.bindings.get(&id) {
            return known.clone();
        }
        let symbol = self.symbol(id);
        if let Some(pointer) = symbol.located_by {
            let address = self.binding(pointer).data().place().load().convert(Ty::PTR);
            let data = self.laid_over(symbol, address, None, Origin::Unknown).data();
            return Binding::Direct(Reference { always_exists: false, ..data });
        }
        match (&symbol.class, symbol.area) {
            (Class::Constant(value), _) => {
                let mut image = Vec::new();
                self.program.encode_object(symbol, value, &mut image);
                let (address, origin) = (self.constant_bytes(image), self.origins.variable(self.program, id));
                self.laid_over(symbol, address, None, origin)
            }
            (_, Some(area)) => {
                let (address, origin) =
                    (self.area(area).offset(symbol.offset as i64), self.origins.variable(self.program, id));
                self.laid_over(symbol, address, None, origin)
            }
            // The index of a loop that the front end made.
            _ => Binding::Direct(Reference::to_register(&self.bind_register(id), symbol.data_type())),
        }
    }

    pub fn bind(&mut self, id: SymbolId, binding: Binding) {
        self.frame.bindings.insert(id, binding);
    }

    pub fn bind_register(&mut self, id: SymbolId) -> Place {
        let symbol = self.symbol(id);
        let ty = stored(symbol.data_type());
        let place = Place::Var(
            self.frame.function.vars.alloc(hir::Var {
                name: symbol.name.clone(),
                ty,
                buffer: None,
                is_temporary: false,
            }),
            ty,
        );
        self.bind(id, Binding::Direct(Reference::to_register(&place, symbol.data_type())));
        place
    }

    /// Whatever `build` binds is forgotten afterwards.
    pub fn rebinding<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.frame.bindings.clone(), self.frame.presence.clone());
        let result = build(self);
        (self.frame.bindings, self.frame.presence) = outer;
        result
    }

    pub fn fits_register(&self, id: SymbolId) -> bool {
        let symbol = self.symbol(id);
        let is_word = symbol.is_procedure()
            || (symbol.data_type().is_plain() && symbol.shape.rank() == 0 && !symbol.has(Attrs::INDIRECT));
        is_word && !symbol.has(Attrs::TARGET | Attrs::VOLATILE) && symbol.allocator.is_none()
    }

    fn declared_length(&mut self, symbol: &'a Symbol) -> Option<Expr> {
        let Length::Given(length) = &symbol.length else { return None };
        let length = self.index(length).max(0.into());
        Some(self.freeze(length)).filter(|_| symbol.data_type() == Type::Character)
    }

    /// Takes the memory at `address` for `symbol`. `length` is used unless the symbol declares one.
    pub fn laid_over(&mut self, symbol: &'a Symbol, address: Expr, length: Option<Expr>, origin: Origin) -> Binding {
        let (ty, length) = (symbol.data_type(), self.declared_length(symbol).or(length));
        if symbol.has_descriptor() {
            return Binding::Indirect(self.slot_of(symbol, address, length, origin));
        }
        let mut bounds = Vec::new();
        for (lower, upper) in if let Shape::Explicit(bounds) = &symbol.shape { &bounds[..] } else { &[] } {
            let lower = self.index(lower);
            let lower = self.freeze(lower);
            let extent =
                upper.as_ref().map_or((-1).into(), |upper| (self.index(upper) - lower.clone() + 1).max(0.into()));
            bounds.push((lower, self.freeze(extent)));
        }
        let layout = Reference::scalar(Expr::NULL, ty, length.unwrap_or(self.type_size(ty)), origin).packed(bounds);
        let (always_exists, is_volatile) = (!symbol.has(Attrs::OPTIONAL), symbol.has(Attrs::VOLATILE));
        Binding::Direct(Reference { base: address, always_exists, is_volatile, ..self.pin(layout) })
    }

    /// New memory for `symbol`, initialised by default, that ends with the current scope.
    pub fn create(&mut self, symbol: &'a Symbol, length: Option<Expr>, origin: Origin) -> Binding {
        let storage = match &symbol.allocator {
            Some(given) => self.allocator_storage(given),
            None => Storage::Automatic,
        };
        let mut binding = self.laid_over(symbol, Expr::NULL, length, origin);
        match &mut binding {
            Binding::Direct(reference) => reference.base = self.reserve(&symbol.name, reference.bytes(), &storage),
            Binding::Indirect(slot) => slot.address = self.reserve(&symbol.name, slot.bytes().into(), &storage),
        }
        self.begin(&binding);
        self.defer(|this| this.end(&binding));
        binding
    }

    fn allocator_storage(&mut self, given: &'a [sema::Expr; 2]) -> Storage {
        Storage::Allocator(given.each_ref().map(|part| {
            let value = self.index(part);
            self.freeze(value)
        }))
    }

    pub fn bind_dummy(&mut self, id: SymbolId, passed: Passed) {
        let (symbol, origin) = (self.symbol(id), self.origins.variable(self.program, id));
        let presence = symbol.has(Attrs::OPTIONAL).then(|| self.freeze(passed.word.clone().is_nonzero()));
        self.frame.presence.extend(presence.clone().map(|presence| (id, presence)));
        if self.is_passed_in_register(symbol) {
            if self.fits_register(id) && !symbol.has(Attrs::CAPTURED) {
                let register = self.bind_register(id);
                return self.set(&register, passed.word);
            }
            let memory = self.table(&symbol.name, vec![passed.word]);
            let binding = self.laid_over(
                symbol,
                memory,
                Some(1.into()).filter(|_| symbol.data_type() == Type::Character),
                origin,
            );
            return self.bind(id, binding);
        }
        let binding = match (self.laid_over(symbol, passed.word, passed.length, origin), &symbol.shape) {
            (Binding::Indirect(slot), Shape::Open(lowers)) if !symbol.has(Attrs::INDIRECT) => {
                let lowers: Vec<Expr> = lowers.iter().map(|lower| self.index(lower)).collect();
                let read = |part: Expr| match &presence {
                    Some(presence) if part.place().is_some_and(|place| place.as_memory().is_some()) => {
                        presence.clone().conditional(part.clone(), Expr::number(0, part.ty()))
                    }
                    _ => part,
                };
                let data = slot.target().map(&mut { read }).rebased(lowers);
                Binding::Direct(self.pin(data))
            }
            // An assumed length outlasts deallocation.
            (Binding::Indirect(slot), _) if matches!(symbol.length, Length::Assumed) => {
                let size = self.freeze(presence.unwrap_or(true.into()).conditional(slot.target().size, 0.into()));
                Binding::Indirect(Slot { size: Some(size), ..slot })
            }
            (binding, _) => binding,
        };
        self.bind(id, binding);
    }

    /// Binds each variable, after those that its bounds and length use. `own` takes those that are not plain locals.
    pub fn declare(&mut self, variables: &[SymbolId], own: &mut dyn FnMut(&mut Self, SymbolId) -> bool) {
        let mut order = Vec::new();
        let mut waiting: std::collections::HashSet<SymbolId> = variables.iter().copied().collect();
        variables.iter().for_each(|&id| self.order_by_use(id, &mut waiting, &mut order));
        let mut areas = HashMap::new();
        for id in order {
            let symbol = self.symbol(id);
            if own(self, id) {
                continue;
            }
            let origin = self.origins.variable(self.program, id);
            let binding = match symbol.area.map(|area| (area, &self.program.areas[area])) {
                Some((id, area)) if area.linkage == sema::Linkage::Automatic => {
                    let memory = areas
                        .entry(id)
                        .or_insert_with(|| self.reserve("equivalence", (area.size as i64).into(), &Storage::Automatic))
                        .clone();
                    self.laid_over(symbol, memory.offset(symbol.offset as i64), None, origin)
                }
                Some(_) => continue,
                None if self.fits_register(id) && !symbol.has(Attrs::CAPTURED) => {
                    self.bind_register(id);
                    continue;
                }
                None => self.create(symbol, None, origin),
            };
            self.bind(id, binding);
        }
    }

    fn order_by_use(&self, id: SymbolId, waiting: &mut std::collections::HashSet<SymbolId>, order: &mut Vec<SymbolId>) {
        if waiting.remove(&id) {
            for part in self.symbol(id).specification() {
                part.walk(&mut |inner| {
                    inner.as_symbol().into_iter().for_each(|used| self.order_by_use(used, waiting, order))
                });
            }
            order.push(id);
        }
    }

    /// Gives `id` its own copy of a value, as `associate` and statement functions do.
    pub fn bind_value(&mut self, id: SymbolId, value: &'a sema::Expr) {
        if value.rank == 0 && value.ty.is_plain() {
            let value = self.plain(value).convert(stored(value.ty));
            let register = self.bind_register(id);
            return self.set(&register, value);
        }
        let mut source = self.array(value);
        source.size = self.symbol(id).static_length().map_or(source.size, Expr::from);
        let copy = self.materialise(&source);
        self.bind(id, Binding::Direct(copy));
    }
}
