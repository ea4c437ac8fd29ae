//! What the items of `map` and motion clauses stand for, and the functions that list the parts of a structure.

use super::*;
use fortile_abi::Map;
use fortile_openmp::{MapModifier, MapType, Mapping};
use hir::Layout;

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
    Reference::scalar(slot.address.clone(), Type::Character, slot.bytes().into(), Origin::Descriptor)
}

impl<'a> Lowering<'a> {
    fn entry(&self, manner: Manner, name: &str, base: &Expr, layout: Layout) -> hir::Clause {
        let role = Role::Mapped(manner.flags, Box::new(layout));
        hir::Clause::listing(
            manner.terms,
            vec![hir::Item { name: name.into(), address: base.clone(), role }],
            self.span,
        )
    }

    /// Without its subscripts, which a message could not show as they were written.
    fn name_of(&self, designator: &sema::Expr) -> String {
        let names = designator.path().map(|id| self.symbol(id).name.clone());
        names.reduce(|inner, outer| format!("{outer}%{inner}")).unwrap_or_default()
    }

    /// A user's mapper takes the place of the data, for which only room is kept.
    pub(super) fn data_entry(&mut self, manner: &Manner, name: &str, base: &Expr, data: &Reference) -> hir::Clause {
        let extra = if self.user_mapper(data.ty, manner.mappers).is_some() { Map::PARTIAL } else { Map::empty() };
        let mapper = self.mapper_function(data.ty, manner.mappers);
        self.entry(manner.clone().adding(extra), name, base, layout(base, data, mapper))
    }

    pub(super) fn attachment(&self, name: &str, slot: &Slot) -> hir::Clause {
        self.entry(
            Manner::auxiliary(Map::ATTACH),
            name,
            &slot.address,
            layout(&slot.address, &descriptor_of(slot), None),
        )
    }

    pub(super) fn descriptor_entry(&self, name: &str, base: &Expr, slot: &Slot) -> hir::Clause {
        self.entry(Manner::auxiliary(Map::DESCRIPTOR), name, base, layout(base, &descriptor_of(slot), None))
    }

    /// The entries for each item of a `map`, `to` or `from` clause, with their values as they are now.
    pub(super) fn map_clause(&mut self, leaf: Leaf, clause: &'a Clause) -> Vec<hir::Clause> {
        let manner = Manner::of(leaf, clause);
        if clause.has_iterator() {
            return Vec::from_iter(self.options.offloads.then(|| self.iterated_entries(manner, &clause.items)));
        }
        let mut entries = Vec::new();
        for item in &clause.items {
            let presence = item.root().and_then(|root| self.frame.presence.get(&root).cloned());
            entries.extend(self.pinned_entries(presence, |this| this.item_entries(item, &manner)));
        }
        entries.into_iter().map(|entry| hir::Clause { span: clause.span, ..entry }).collect()
    }

    /// Their number is known only at run time, so they go into a list of their own, for which one entry stands.
    fn iterated_entries(&mut self, manner: Manner, items: &'a [sema::Expr]) -> hir::Clause {
        let place = self.c_string("");
        let list = self.ask(Routine::NewMapList, [place, 0.into(), 0.into(), 0.into()]);
        self.add_iterated(&list, &manner, items);
        let layout = Layout { offset: 0.into(), element_bytes: 0.into(), dimensions: Vec::new(), mapper: None };
        self.entry(manner.adding(Map::LIST), "iterator", &list, layout)
    }

    fn add_iterated(&mut self, list: &Expr, manner: &Manner, items: &'a [sema::Expr]) {
        for item in items {
            if let ExprKind::ImpliedDo(inner, control) = &item.kind {
                let header = self.fresh_header(control);
                self.counted_loop(header, |this| this.add_iterated(list, manner, inner));
            } else {
                self.item_entries(item, manner).iter().for_each(|entry| self.add_to_list(list, entry));
            }
        }
    }

    /// The entries for something that is absent have no address.
    pub(super) fn pinned_entries(
        &mut self,
        presence: Option<Expr>,
        build: impl FnOnce(&mut Self) -> Vec<hir::Clause>,
    ) -> Vec<hir::Clause> {
        let mut entries = Vec::new();
        let values = self.or_zero(presence, |this| {
            entries = build(this);
            entries.iter().flat_map(|entry| entry.items[0].expressions()).cloned().collect()
        });
        for (part, value) in entries.iter_mut().flat_map(|entry| entry.items[0].expressions_mut()).zip(values) {
            *part = self.freeze(value);
        }
        entries
    }

    /// The data, and what the device needs to reach it: room for each structure on the way, and each descriptor.
    fn item_entries(&mut self, item: &'a sema::Expr, manner: &Manner) -> Vec<hir::Clause> {
        let (name, mut entries) = (self.name_of(item), Vec::new());
        let parts: Vec<&sema::Expr> = std::iter::successors(Some(item), |part| part.parent()).collect();
        let (mut base, mut is_in_structure) = (Expr::NULL, false);
        for &part in parts.iter().rev() {
            let Some(symbol) = part.whole().map(|id| self.symbol(id)) else { continue };
            if let Some(owner) = part.parent().filter(|_| !std::mem::replace(&mut is_in_structure, true)) {
                let (name, structure) = (self.name_of(owner), self.reference(owner));
                entries.push(self.entry(
                    Manner::auxiliary(Map::PARTIAL),
                    &name,
                    &base,
                    layout(&base, &structure, None),
                ));
            }
            match self.locate(part, true) {
                Binding::Indirect(slot) => {
                    let own = self.name_of(part);
                    entries.extend(is_in_structure.then(|| self.descriptor_entry(&own, &base, &slot)));
                    if symbol.has(Attrs::ON_DEVICE) {
                        entries.push(self.descriptor_entry(&own, &slot.address, &slot));
                    }
                    entries.push(self.attachment(&own, &slot));
                    (base, is_in_structure) = (slot.base().load(), false);
                }
                Binding::Direct(data) if !is_in_structure => base = data.base,
                Binding::Direct(_) => {}
            }
        }
        entries.retain(|_| manner.terms.kind() == ClauseKind::Map && self.options.offloads);
        let data = self.reference(item);
        if data.has_vector() {
            self.refuse(item.span, format!("a vector subscript in '{}'", manner.terms.kind().name()));
        }
        entries.push(if item.as_symbol().is_some_and(|id| self.symbol(id).shape.is_assumed_size()) {
            let first = data.element(&vec![0.into(); data.rank()]);
            self.entry(
                Manner { flags: Map::PRESENT | Map::IMPLICIT, ..manner.clone() },
                &name,
                &base,
                layout(&base, &first, None),
            )
        } else {
            self.data_entry(manner, &name, &base, &data)
        });
        entries
    }

    fn user_mapper(&self, ty: Type, mappers: &[usize]) -> Option<usize> {
        mappers.iter().copied().find(|&number| self.options.offloads && self.program.mapped_type(number) == ty)
    }

    /// Whether a value of the type has more to map than its own bytes.
    fn has_parts_to_map(&self, ty: Type, mappers: &[usize]) -> bool {
        self.user_mapper(ty, mappers).is_some()
            || self.program.components(ty).iter().map(|&id| self.symbol(id)).any(|component| {
                component.has(Attrs::ALLOCATABLE)
                    || (!component.has(Attrs::POINTER) && self.has_parts_to_map(component.data_type(), mappers))
            })
    }

    fn mapper_function(&mut self, ty: Type, mappers: &[usize]) -> Option<hir::FunctionId> {
        let (Type::Derived(id), true) = (ty, self.options.offloads && self.has_parts_to_map(ty, mappers)) else {
            return None;
        };
        let chosen: String = mappers.iter().map(|number| format!(".{number}")).collect();
        Some(self.helper(
            format!("map.{}.{}{chosen}", self.program.types[id].name, id.into_raw()),
            |this, [list, element]| {
                let record = Reference::scalar(element, ty, this.type_size(ty), Origin::Unknown);
                let entries = match this.user_mapper(ty, mappers) {
                    Some(number) => this.declared_parts(number, record),
                    None => this.owned_parts(&record, mappers),
                };
                entries.iter().for_each(|entry| this.add_to_list(&list, entry));
            },
        ))
    }

    fn declared_parts(&mut self, number: usize, record: Reference) -> Vec<hir::Clause> {
        let (mapper, mut entries) = (&self.program.mappers[number], Vec::new());
        self.bind(mapper.variable, Binding::Direct(record.clone()));
        for clause in &mapper.clauses {
            let others: Vec<usize> =
                clause.mappers.iter().copied().filter(|&other| self.program.mapped_type(other) != record.ty).collect();
            for item in &clause.items {
                let mappers = if item.as_symbol().is_some() { &others } else { &clause.mappers };
                entries.extend(self.item_entries(item, &Manner { mappers, ..Manner::of(Leaf::DeclareMapper, clause) }));
            }
        }
        entries
    }

    fn owned_parts(&mut self, record: &Reference, mappers: &[usize]) -> Vec<hir::Clause> {
        let (manner, mut entries) = (&Manner { mappers, ..Manner::of_type(MapType::Tofrom) }, Vec::new());
        for &id in self.program.components(record.ty) {
            let name = format!("%{}", self.symbol(id).name);
            match self.component(record, id) {
                Binding::Indirect(slot) if slot.is_allocatable() => {
                    entries.push(self.data_entry(manner, &name, &slot.base().load(), &slot.target()));
                    entries.push(self.attachment(&name, &slot));
                }
                Binding::Direct(data) if self.has_parts_to_map(data.ty, mappers) => {
                    entries.push(self.data_entry(manner, &name, &record.base, &data))
                }
                _ => {}
            }
        }
        entries
    }

    fn add_to_list(&mut self, list: &Expr, entry: &hir::Clause) {
        let hir::Item { name, address, role: Role::Mapped(flags, layout) } = entry.items[0].clone() else {
            unreachable!("each entry has its layout")
        };
        let (name, mapper) = (self.c_string(&name), layout.mapper.map_or(Expr::NULL, Expr::Function));
        let flags = (flags.bits() as i64).into();
        self.run(Routine::AddMap, [list.clone(), name, address, layout.offset, layout.element_bytes, flags, mapper]);
        for [count, stride] in layout.dimensions {
            self.run(Routine::AddMapDimension, [list.clone(), count, stride]);
        }
    }
}
