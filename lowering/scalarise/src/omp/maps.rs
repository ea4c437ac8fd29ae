//! What the items of `map` and motion clauses stand for, and the functions that list the parts of a structure.

use super::usage::Usage;
use crate::context::Context;
use crate::emit::{Builder, Flow, Reference, Slot};
use crate::expressions::Need;
use crate::headers;
use crate::operand::{Control, Operand};
use crate::storage::{Binding, designators};
use fortile_abi::Map;
use fortile_hir::{self as hir, Expr, Layout, Op, Origin, Role, Routine, Ty};
use fortile_openmp::{ClauseKind, Leaf, MapModifier, MapType, Mapping, Terms};
use fortile_source::Span;
use fortile_tree::omp::Clause;
use fortile_tree::{self as tree, Attrs, ExprKind, Program, Type};

/// How a clause maps its items.
#[derive(Clone)]
pub struct Manner<'m> {
    terms: Terms<Expr>,
    flags: Map,
    mappers: &'m [usize],
}

fn movement(map_type: MapType) -> Map {
    match map_type {
        MapType::To => Map::TO,
        MapType::From => Map::FROM,
        MapType::Tofrom => Map::TO | Map::FROM,
        MapType::Alloc | MapType::Release => Map::empty(),
        MapType::Delete => Map::DELETE,
    }
}

impl Manner<'_> {
    fn of(leaf: Leaf, clause: &Clause) -> Manner<'_> {
        let (mut flags, must_be_present) = match &clause.terms {
            Terms::To(motion) => (Map::TO, motion.must_be_present),
            Terms::From(motion) => (Map::FROM, motion.must_be_present),
            Terms::Map(Mapping { map_type, modifiers }) => {
                let mut flags = movement(map_type.unwrap_or(leaf.map_types()[0]));
                flags.set(Map::ALWAYS, modifiers.contains(&MapModifier::Always));
                (flags, modifiers.contains(&MapModifier::Present))
            }
            _ => unreachable!("only these clauses move data"),
        };
        flags.set(Map::PRESENT, must_be_present);
        flags.set(Map::IMPLICIT, clause.is_implicit);
        let terms = clause.terms.map(|_| unreachable!("these clauses have no expressions"));
        Manner { terms, flags, mappers: &clause.mappers }
    }

    fn of_type(map_type: MapType) -> Self {
        Manner { terms: Terms::Map(Mapping::of(map_type)), flags: movement(map_type), mappers: &[] }
    }

    pub fn implicit(map_type: MapType) -> Self {
        Manner::of_type(map_type).adding(Map::IMPLICIT)
    }

    /// For an entry that moves nothing, and only helps the device to reach data.
    fn auxiliary(purpose: Map) -> Self {
        Manner::of_type(MapType::Alloc).adding(purpose)
    }

    /// Spares the copy back of what cannot have changed, which may be a constant that the host cannot set.
    fn sparing(self, cx: &Context, item: &tree::Expr, usage: Option<&Usage>) -> Self {
        let has = |attrs: Attrs| item.path().any(|id| cx.symbol(id).has(attrs));
        // `from` alone, and `always`, ask for the copy in so many words.
        let goes_both_ways = self.flags.contains(Map::TO | Map::FROM) && !self.flags.contains(Map::ALWAYS);
        let Some(root) = item.root().filter(|_| goes_both_ways) else { return self };
        if has(Attrs::POINTER) || matches!(item.ty, Type::Class(_)) || has_parts_to_map(cx, item.ty, self.mappers) {
            self
        } else if cx.symbol(root).has(Attrs::IN) && !cx.symbol(root).has(Attrs::OUT) {
            Manner { flags: self.flags - Map::FROM, ..self }
        } else if !has(Attrs::TARGET | Attrs::ON_DEVICE | Attrs::VOLATILE | Attrs::ASSOCIATE)
            && usage.is_some_and(|usage| usage.only_read.contains(&root))
        {
            self.adding(Map::UNCHANGED)
        } else {
            self
        }
    }

    fn adding(self, flags: Map) -> Self {
        Manner { flags: self.flags | flags, ..self }
    }
}

fn layout(base: &Expr, data: &Reference, mapper: Option<hir::FunctionId>) -> Layout {
    let offset = data.address().convert(Ty::I64) - base.clone().convert(Ty::I64);
    if data.is_packed && mapper.is_none() {
        return Layout { offset, element_bytes: data.bytes(), dimensions: Vec::new(), mapper };
    }
    let dimensions = data.extents().into_iter().zip(data.strides()).map(<[Expr; 2]>::from).collect();
    Layout { offset, element_bytes: data.size.clone(), dimensions, mapper }
}

fn descriptor_of(slot: &Slot) -> Reference {
    Reference::scalar(slot.address.clone(), Type::TEXT, slot.bytes().into(), Origin::Descriptor)
}

fn new_entry(span: Span, manner: Manner, name: &str, base: &Expr, layout: Layout) -> hir::Clause {
    let role = Role::Mapped(manner.flags, Box::new(layout));
    hir::Clause::listing(manner.terms, vec![hir::Item { name: name.into(), address: base.clone(), role }], span)
}

/// Without its subscripts, which a message could not show as they were written.
fn name_of(program: &Program, designator: &tree::Expr) -> String {
    let names = designator.path().map(|id| program.symbols[id].name.clone());
    names.reduce(|inner, outer| format!("{outer}%{inner}")).unwrap_or_default()
}

/// For a polymorphic object there is also one for each type in sight, which has bytes only if that is its type.
pub fn data_entries(cx: &mut Context, manner: &Manner, name: &str, base: &Expr, data: &Reference) -> Vec<hir::Clause> {
    let (mut entries, program) = (vec![data_entry(cx, manner, name, base, data)], cx.program);
    let Some(dynamic) = data.dynamic.as_ref().filter(|_| cx.options.offloads) else { return entries };
    for (id, ty) in program.types.iter().map(|(id, _)| (id, Type::Derived(id))) {
        if program.is_compatible(data.ty, ty) && has_parts_to_map(cx, ty, manner.mappers) {
            let is_it = dynamic.tables.clone().binary(Op::Eq, cx.code.module.type_info(id));
            let size = is_it.select(data.size.clone(), 0.into());
            let mut entry = data_entry(cx, manner, name, base, &Reference { ty, ..data.clone() });
            if let Role::Mapped(_, layout) = &mut entry.items[0].role {
                layout.element_bytes = size;
            }
            entries.push(entry);
        }
    }
    entries
}

/// A user's mapper takes the place of the data, for which only room is kept.
fn data_entry(cx: &mut Context, manner: &Manner, name: &str, base: &Expr, data: &Reference) -> hir::Clause {
    let extra = if user_mapper(cx, data.ty, manner.mappers).is_some() { Map::PARTIAL } else { Map::empty() };
    let mapper = mapper_function(cx, data.ty, manner.mappers);
    new_entry(cx.code.site.span, manner.clone().adding(extra), name, base, layout(base, data, mapper))
}

pub fn attachment(span: Span, name: &str, slot: &Slot) -> hir::Clause {
    new_entry(
        span,
        Manner::auxiliary(Map::ATTACH),
        name,
        &slot.address,
        layout(&slot.address, &descriptor_of(slot), None),
    )
}

pub fn descriptor_entry(span: Span, name: &str, base: &Expr, slot: &Slot) -> hir::Clause {
    new_entry(span, Manner::auxiliary(Map::DESCRIPTOR), name, base, layout(base, &descriptor_of(slot), None))
}

/// The entries for each item of a `map`, `to` or `from` clause, with their values as they are now.
pub fn map_clause<'a>(cx: &mut Context<'a>, leaf: Leaf, clause: &'a Clause, usage: Option<&Usage>) -> Vec<hir::Clause> {
    let manner = Manner::of(leaf, clause);
    if clause.has_iterator() {
        return Vec::from_iter(cx.options.offloads.then(|| iterated_entries(cx, manner, &clause.items)));
    }
    let mut entries = Vec::new();
    for item in &clause.items {
        let presence = item.root().and_then(|root| cx.names.presence(root));
        let manner = manner.clone().sparing(cx, item, usage);
        entries.extend(pinned_entries(cx, presence, |cx| item_entries(cx, item, &manner)));
    }
    entries.into_iter().map(|entry| hir::Clause { span: clause.span, ..entry }).collect()
}

/// Their number is known only at run time, so they go into a list of their own, for which one entry stands.
fn iterated_entries<'a>(cx: &mut Context<'a>, manner: Manner, items: &'a [tree::Expr]) -> hir::Clause {
    let place = cx.code.c_string("");
    let list = cx.code.ask(Routine::NewMapList, [place, 0.into(), 0.into(), 0.into()]);
    add_iterated(cx, &list, &manner, items);
    let layout = Layout { offset: 0.into(), element_bytes: 0.into(), dimensions: Vec::new(), mapper: None };
    new_entry(cx.code.site.span, manner.adding(Map::LIST), "iterator", &list, layout)
}

fn add_iterated<'a>(cx: &mut Context<'a>, list: &Expr, manner: &Manner, items: &'a [tree::Expr]) {
    for item in items {
        if let ExprKind::ImpliedDo(inner, control) = &item.kind {
            let header = headers::fresh_header(cx, Control::of(control));
            cx.counted_loop(header, |cx| add_iterated(cx, list, manner, inner));
        } else {
            item_entries(cx, item, manner).iter().for_each(|entry| add_to_list(&mut cx.code, list, entry));
        }
    }
}

/// The entries for something that is absent have no address.
pub fn pinned_entries<'a>(
    cx: &mut Context<'a>,
    presence: Option<Expr>,
    build: impl FnOnce(&mut Context<'a>) -> Vec<hir::Clause>,
) -> Vec<hir::Clause> {
    let mut entries = Vec::new();
    let values = cx.or_zero(presence, |cx| {
        entries = build(cx);
        entries.iter().flat_map(|entry| entry.items[0].expressions()).cloned().collect()
    });
    for (part, value) in entries.iter_mut().flat_map(|entry| entry.items[0].expressions_mut()).zip(values) {
        *part = cx.code.freeze(value);
    }
    entries
}

/// The data, and what the device needs to reach it: room for each structure on the way, and each descriptor.
fn item_entries<'a>(cx: &mut Context<'a>, item: &'a tree::Expr, manner: &Manner) -> Vec<hir::Clause> {
    let (name, mut entries) = (name_of(cx.program, item), Vec::new());
    let parts: Vec<&tree::Expr> = std::iter::successors(Some(item), |part| part.parent()).collect();
    let (mut base, mut is_in_structure) = (Expr::NULL, false);
    for &part in parts.iter().rev() {
        let Some(symbol) = part.whole().map(|id| cx.symbol(id)) else { continue };
        if let Some(owner) = part.parent().filter(|_| !std::mem::replace(&mut is_in_structure, true)) {
            let (name, structure) = (name_of(cx.program, owner), designators::reference(cx, Operand::of(owner)));
            entries.push(new_entry(
                cx.code.site.span,
                Manner::auxiliary(Map::PARTIAL),
                &name,
                &base,
                layout(&base, &structure, None),
            ));
        }
        match designators::locate(cx, Operand::of(part), Need::LastingPlace) {
            Binding::Indirect(slot) => {
                let own = name_of(cx.program, part);
                entries.extend(is_in_structure.then(|| descriptor_entry(cx.code.site.span, &own, &base, &slot)));
                if symbol.has(Attrs::ON_DEVICE) {
                    entries.push(descriptor_entry(cx.code.site.span, &own, &slot.address, &slot));
                }
                entries.push(attachment(cx.code.site.span, &own, &slot));
                (base, is_in_structure) = (slot.base().load(), false);
            }
            Binding::Direct(data) if !is_in_structure => base = data.base,
            Binding::Direct(_) => {}
        }
    }
    entries.retain(|_| manner.terms.kind() == ClauseKind::Map && cx.options.offloads);
    let data = designators::reference(cx, Operand::of(item));
    if data.has_vector() {
        cx.refuse(item.span, format!("a vector subscript in '{}'", manner.terms.kind().name()));
    }
    if item.as_symbol().is_some_and(|id| cx.symbol(id).shape.is_assumed_size()) {
        let first = data.element(&vec![0.into(); data.rank()]);
        let manner = Manner { flags: Map::PRESENT | Map::IMPLICIT, ..manner.clone() };
        entries.push(new_entry(cx.code.site.span, manner, &name, &base, layout(&base, &first, None)));
    } else {
        entries.extend(data_entries(cx, manner, &name, &base, &data));
    }
    entries
}

fn user_mapper(cx: &Context, ty: Type, mappers: &[usize]) -> Option<usize> {
    mappers.iter().copied().find(|&number| cx.options.offloads && cx.program.mapped_type(number) == ty)
}

/// Whether a value of the type has more to map than its own bytes.
fn has_parts_to_map(cx: &Context, ty: Type, mappers: &[usize]) -> bool {
    user_mapper(cx, ty, mappers).is_some()
        || cx.program.components(ty).iter().map(|&id| cx.symbol(id)).any(|component| {
            component.has(Attrs::ALLOCATABLE)
                || (!component.has(Attrs::POINTER) && has_parts_to_map(cx, component.data_type(), mappers))
        })
}

fn mapper_function(cx: &mut Context, ty: Type, mappers: &[usize]) -> Option<hir::FunctionId> {
    let (Type::Derived(id), true) = (ty, cx.options.offloads && has_parts_to_map(cx, ty, mappers)) else {
        return None;
    };
    let chosen: String = mappers.iter().map(|number| format!(".{number}")).collect();
    Some(cx.helper(format!("map.{}.{}{chosen}", cx.program.types[id].name, id.into_raw()), |cx, [list, element]| {
        let record = Reference::scalar(element, ty, cx.type_size(ty), Origin::Unknown);
        let entries = match user_mapper(cx, ty, mappers) {
            Some(number) => declared_parts(cx, number, record),
            None => owned_parts(cx, &record, mappers),
        };
        entries.iter().for_each(|entry| add_to_list(&mut cx.code, &list, entry));
    }))
}

fn declared_parts(cx: &mut Context, number: usize, record: Reference) -> Vec<hir::Clause> {
    let (mapper, mut entries) = (&cx.program.mappers[number], Vec::new());
    cx.names.bind(mapper.variable, Binding::Direct(record.clone()));
    for clause in &mapper.clauses {
        let others: Vec<usize> =
            clause.mappers.iter().copied().filter(|&other| cx.program.mapped_type(other) != record.ty).collect();
        for item in &clause.items {
            let mappers = if item.as_symbol().is_some() { &others } else { &clause.mappers };
            entries.extend(item_entries(cx, item, &Manner { mappers, ..Manner::of(Leaf::DeclareMapper, clause) }));
        }
    }
    entries
}

fn owned_parts(cx: &mut Context, record: &Reference, mappers: &[usize]) -> Vec<hir::Clause> {
    let (manner, mut entries) = (&Manner { mappers, ..Manner::of_type(MapType::Tofrom) }, Vec::new());
    for &id in cx.program.components(record.ty) {
        let name = format!("%{}", cx.symbol(id).name);
        match designators::component(cx, record, id) {
            Binding::Indirect(slot) if slot.is_allocatable() => {
                entries.extend(data_entries(cx, manner, &name, &slot.base().load(), &slot.target()));
                entries.push(attachment(cx.code.site.span, &name, &slot));
            }
            Binding::Direct(data) if has_parts_to_map(cx, data.ty, mappers) => {
                entries.push(data_entry(cx, manner, &name, &record.base, &data))
            }
            _ => {}
        }
    }
    entries
}

fn add_to_list(code: &mut Builder, list: &Expr, entry: &hir::Clause) {
    let hir::Item { name, address, role: Role::Mapped(flags, layout) } = entry.items[0].clone() else {
        unreachable!("each entry has its layout")
    };
    let (name, mapper) = (code.c_string(&name), layout.mapper.map_or(Expr::NULL, Expr::Function));
    let flags = (flags.bits() as i64).into();
    code.run(Routine::AddMap, [list.clone(), name, address, layout.offset, layout.element_bytes, flags, mapper]);
    for [count, stride] in layout.dimensions {
        code.run(Routine::AddMapDimension, [list.clone(), count, stride]);
    }
}
