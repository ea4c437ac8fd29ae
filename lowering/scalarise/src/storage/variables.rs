//! Finds or makes the memory of each variable.

use super::names::{Binding, Told};
use super::{designators, images, ownership, parameters, statics};
use crate::calls::convention::{self, Manner, Passed};
use crate::context::Context;
use crate::emit::{Flow, Reference, Slot, Storage, stored, word};
use crate::operand::Operand;
use crate::{arrays, values};
use fortile_hir::{self as hir, Expr, Language, Origin, Place, Ty};
use fortile_tree::{self as tree, ANY_RANK, Attrs, Class, Length, Program, Shape, Symbol, SymbolId, Type};
use std::collections::{HashMap, HashSet};

pub fn lookup(cx: &mut Context, id: SymbolId) -> Binding {
    let (symbol, known) = (cx.symbol(id), cx.names.get(id).cloned());
    if let Some(pointer) = symbol.located_by {
        let base = lookup(cx, pointer).data().place().load().convert(Ty::PTR);
        let layout = known.unwrap_or_else(|| laid_over(cx, symbol, Expr::NULL, None, Origin::Unknown)).data();
        return Binding::Direct(Reference { base, always_exists: false, ..layout });
    }
    if let Some(known) = known {
        return known;
    }
    match (&symbol.class, symbol.area) {
        (Class::Constant(value), _) => {
            let (address, origin) = (images::constant(cx, &cx.program.object_image(symbol, value)), origin_of(cx, id));
            laid_over(cx, symbol, address, None, origin)
        }
        (_, Some(area)) => {
            let (address, origin) = (statics::address(cx, area).offset(symbol.offset as i64), origin_of(cx, id));
            laid_over(cx, symbol, address, None, origin)
        }
        // The index of a loop that the front end made.
        _ => Binding::Direct(Reference::to_register(&bind_register(cx, id), symbol.data_type())),
    }
}

pub fn bind_register(cx: &mut Context, id: SymbolId) -> Place {
    let symbol = cx.symbol(id);
    let ty = stored(symbol.data_type());
    let place = Place::Var(
        cx.code.function.vars.alloc(hir::Var { name: symbol.name.clone(), ty, buffer: None, is_temporary: false }),
        ty,
    );
    cx.names.bind(id, Binding::Direct(Reference::to_register(&place, symbol.data_type())));
    place
}

pub fn fits_register(program: &Program, id: SymbolId) -> bool {
    let symbol = &program.symbols[id];
    let is_word = symbol.is_procedure()
        || (symbol.data_type().is_plain() && symbol.shape.rank() == 0 && !symbol.has(Attrs::INDIRECT));
    is_word && !symbol.has(Attrs::TARGET | Attrs::VOLATILE) && symbol.allocator.is_none()
}

fn origin_of(cx: &mut Context, id: SymbolId) -> Origin {
    cx.aliasing.variable(&mut cx.code.origins, id)
}

/// The slot of `symbol`, whose elements have a size that is known without it or `length`.
pub fn slot_of(cx: &Context, symbol: &Symbol, address: Expr, length: Option<Expr>, origin: Origin) -> Slot {
    let (ty, rank) = (symbol.data_type(), symbol.shape.rank());
    let size = match ty {
        Type::Character(_) => length.or(symbol.static_length().map(Expr::from)).map(|length| length * cx.type_size(ty)),
        Type::Class(_) | Type::Typeless => None,
        _ => Some(cx.type_size(ty)),
    };
    let declared_size = if ty.is_object() { cx.program.type_size(ty) as i64 } else { 0 };
    let origin = if symbol.has(Attrs::POINTER | Attrs::TARGET) { Origin::Target } else { origin };
    Slot {
        address,
        ty,
        rank,
        attrs: symbol.attrs,
        size,
        declared_size,
        corank: symbol.cobounds.rank(),
        origin,
        always_exists: !symbol.has(Attrs::OPTIONAL),
    }
}

fn declared_length<'a>(cx: &mut Context<'a>, symbol: &'a Symbol) -> Option<Expr> {
    let Length::Given(length) = &symbol.length else { return None };
    let length = values::index(cx, Operand::of(length)).max(0.into());
    Some(cx.code.freeze(length)).filter(|_| symbol.data_type().is_character())
}

/// Takes the memory at `address` for `symbol`. `length` is used unless the symbol declares one.
pub fn laid_over<'a>(
    cx: &mut Context<'a>,
    symbol: &'a Symbol,
    address: Expr,
    length: Option<Expr>,
    origin: Origin,
) -> Binding {
    let (ty, length) = (symbol.data_type(), declared_length(cx, symbol).or(length));
    if symbol.has_descriptor() {
        return Binding::Indirect(slot_of(cx, symbol, address, length, origin));
    }
    let layout = Reference::scalar(Expr::NULL, ty, length.unwrap_or(1.into()) * cx.type_size(ty), origin);
    let layout = layout.packed(explicit_bounds(cx, symbol));
    let (always_exists, is_volatile) = (!symbol.has(Attrs::OPTIONAL), symbol.has(Attrs::VOLATILE));
    Binding::Direct(Reference { base: address, always_exists, is_volatile, ..cx.code.pin(layout) })
}

/// Lower bounds and extents.
pub fn explicit_bounds<'a>(cx: &mut Context<'a>, symbol: &'a Symbol) -> Vec<(Expr, Expr)> {
    let mut bounds = Vec::new();
    for (lower, upper) in if let Shape::Explicit(bounds) = &symbol.shape { &bounds[..] } else { &[] } {
        let lower = values::index(cx, Operand::of(lower));
        let lower = cx.code.freeze(lower);
        let extent = upper
            .as_ref()
            .map_or((-1).into(), |upper| (values::index(cx, Operand::of(upper)) - lower.clone() + 1).max(0.into()));
        bounds.push((lower, cx.code.freeze(extent)));
    }
    bounds
}

/// Gives new memory the default value of `symbol`.
pub fn begin<'a>(cx: &mut Context<'a>, symbol: &'a Symbol, binding: &Binding) {
    ownership::begin(cx, binding);
    if let Binding::Direct(data) = binding {
        parameters::establish_declared(cx, symbol, data);
    }
}

/// Ends a variable, and gives it its default value anew. It keeps its length parameters.
pub fn renew(cx: &mut Context, binding: &Binding) {
    let data = Some(binding).filter(|own| matches!(own, Binding::Direct(data) if cx.program.has_lengths(data.ty)));
    let lengths = data.map(|own| (own.data(), parameters::current(cx, &own.data())));
    ownership::end(cx, binding);
    ownership::begin(cx, binding);
    if let Some((data, lengths)) = lengths {
        parameters::establish(cx, &data, &lengths);
    }
}

/// New memory for `symbol`, initialised by default, that ends with the current scope.
fn create<'a>(cx: &mut Context<'a>, symbol: &'a Symbol, origin: Origin) -> Binding {
    let storage = match &symbol.allocator {
        Some(given) => allocator_storage(cx, given),
        None => Storage::Automatic,
    };
    let mut binding = laid_over(cx, symbol, Expr::NULL, None, origin);
    match &mut binding {
        Binding::Direct(reference) => reference.base = cx.code.reserve(&symbol.name, reference.bytes(), &storage),
        Binding::Indirect(slot) => slot.address = cx.code.reserve(&symbol.name, slot.bytes().into(), &storage),
    }
    begin(cx, symbol, &binding);
    cx.defer(|cx| ownership::end(cx, &binding));
    binding
}

fn allocator_storage<'a>(cx: &mut Context<'a>, given: &'a [tree::Expr; 2]) -> Storage {
    Storage::Allocator(given.each_ref().map(|part| {
        let value = values::index(cx, Operand::of(part));
        cx.code.freeze(value)
    }))
}

pub fn bind_dummy(cx: &mut Context, id: SymbolId, passed: Passed, language: Language) {
    let (symbol, origin) = (cx.symbol(id), origin_of(cx, id));
    let presence = symbol.has(Attrs::OPTIONAL).then(|| cx.code.freeze(passed.word.clone().is_nonzero()));
    if let Some(presence) = &presence {
        cx.names.tell(id, Told::Presence, presence.clone());
    }
    if let Some(length) = passed.length.clone().filter(|_| symbol.is_procedure()) {
        cx.names.tell(id, Told::ResultLength, length);
    }
    if matches!(convention::manner(cx.program, symbol, language), Manner::Word(_)) {
        if fits_register(cx.program, id) && !symbol.has(Attrs::CAPTURED) {
            let register = bind_register(cx, id);
            return cx.code.set(&register, passed.word);
        }
        let memory = cx.code.buffer(&symbol.name, passed.word.ty().bytes.into());
        cx.code.set(&word(&memory, 0, passed.word.ty()), passed.word);
        let binding =
            laid_over(cx, symbol, memory, Some(1.into()).filter(|_| symbol.data_type().is_character()), origin);
        return cx.names.bind(id, binding);
    }
    let binding = match laid_over(cx, symbol, passed.word, passed.length, origin) {
        Binding::Indirect(slot) if !symbol.has(Attrs::INDIRECT) => {
            Binding::Direct(described_data(cx, symbol, slot, presence))
        }
        // An assumed length outlasts deallocation.
        Binding::Indirect(slot) if matches!(symbol.length, Length::Assumed) => {
            let size = cx.code.freeze(presence.unwrap_or(true.into()).conditional(slot.target().size, 0.into()));
            Binding::Indirect(Slot { size: Some(size), ..slot })
        }
        binding => binding,
    };
    cx.names.bind(id, binding);
}

/// The data of a dummy argument that is passed by descriptor, and is neither allocatable nor a pointer.
pub fn described_data<'a>(cx: &mut Context<'a>, symbol: &'a Symbol, slot: Slot, presence: Option<Expr>) -> Reference {
    let mut read = |part: Expr| match &presence {
        Some(presence) if part.any(|inner| inner.place().is_some_and(|place| place.as_memory().is_some())) => {
            presence.clone().conditional(part.clone(), Expr::number(0, part.ty()))
        }
        _ => part,
    };
    let data = match &symbol.shape {
        Shape::Open(lowers) => {
            let lowers: Vec<Expr> = lowers.iter().map(|lower| values::index(cx, Operand::of(lower))).collect();
            slot.target().map(&mut read).rebased(lowers)
        }
        Shape::AssumedRank => slot.target().map(&mut read).counted_from_one(),
        Shape::Scalar => Reference { always_exists: presence.is_none(), ..slot.target().map(&mut read) },
        // Any sequence of elements will do, whatever its rank.
        Shape::Explicit(_) => {
            let given = Slot { rank: ANY_RANK, ..slot }.target();
            let first = given.another_at(given.base.clone(), given.origin).map(&mut read);
            cx.code.pin(first).packed(explicit_bounds(cx, symbol))
        }
    };
    cx.code.pin(data)
}

/// Binds each variable, after those that its bounds and length use. `own` takes those that are not plain locals.
pub fn declare<'a>(
    cx: &mut Context<'a>,
    variables: &[SymbolId],
    own: &mut dyn FnMut(&mut Context<'a>, SymbolId) -> bool,
) {
    let mut order = Vec::new();
    let mut waiting: HashSet<SymbolId> = variables.iter().copied().collect();
    variables.iter().for_each(|&id| order_by_use(cx.program, id, &mut waiting, &mut order));
    let mut areas = HashMap::new();
    // What has parts is set up with variables that do change.
    if order.iter().all(|&id| cx.symbol(id).data_type().is_plain()) {
        cx.code.begin_declarations();
    }
    for id in order {
        let symbol = cx.symbol(id);
        if own(cx, id) {
            continue;
        }
        let origin = origin_of(cx, id);
        let binding = match symbol.area.map(|area| (area, &cx.program.areas[area])) {
            Some((id, area)) if area.linkage == tree::Linkage::Automatic || area.is_unsaved => {
                let memory = areas.entry(id).or_insert_with(|| match area.is_unsaved {
                    true => statics::borrow(cx, id),
                    false => cx.code.reserve("equivalence", (area.size as i64).into(), &Storage::Automatic),
                });
                let binding = laid_over(cx, symbol, memory.clone().offset(symbol.offset as i64), None, origin);
                if cx.program.needs_initialisation(symbol.data_type()) {
                    ownership::begin(cx, &binding);
                    // That has cleared the components without a default, to which another member may give one.
                    let merged = area.image.iter().map(|image| tree::Fill::new(0, image.clone(), 1));
                    images::store(cx, memory.clone(), &merged.chain(area.fills.clone()).collect::<Vec<_>>());
                }
                binding
            }
            Some(_) => continue,
            None if symbol.located_by.is_some() => laid_over(cx, symbol, Expr::NULL, None, Origin::Unknown),
            None if fits_register(cx.program, id) && !symbol.has(Attrs::CAPTURED) => {
                bind_register(cx, id);
                continue;
            }
            None => create(cx, symbol, origin),
        };
        cx.names.bind(id, binding);
    }
    cx.code.end_declarations();
}

fn order_by_use(program: &Program, id: SymbolId, waiting: &mut HashSet<SymbolId>, order: &mut Vec<SymbolId>) {
    if waiting.remove(&id) {
        for part in program.symbols[id].specification() {
            part.walk(&mut |inner| {
                inner.as_symbol().into_iter().for_each(|used| order_by_use(program, used, waiting, order))
            });
        }
        order.push(id);
    }
}

/// Gives `id` its own copy of a value, as `associate` and statement functions do.
pub fn bind_value<'a>(cx: &mut Context<'a>, id: SymbolId, value: Operand<'a>) {
    if value.rank == 0 && value.ty.is_plain() {
        let (ty, value) = (stored(value.ty), values::plain(cx, value));
        let register = bind_register(cx, id);
        return cx.code.set(&register, value.convert(ty));
    }
    // A function's result lasts as long as the construct, and is finalised after it.
    if value.ty.is_object() && arrays::constructors::is_call(&value) {
        let result = designators::reference(cx, value).counted_from_one();
        let result = cx.code.pin(result);
        return cx.names.bind(id, Binding::Direct(result));
    }
    let mut source = arrays::evaluate(cx, value);
    source.size = cx.symbol(id).static_length().map_or(source.size, |length| cx.type_size(source.ty) * length);
    let copy = arrays::materialise(cx, &source);
    cx.names.bind(id, Binding::Direct(copy));
}
