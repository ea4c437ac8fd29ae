//! Gives areas of memory to common blocks, equivalence groups and static variables, and fills them.

use super::frames::{CommonBlock, Frame};
use crate::options::Options;
use fortile_names::ScopeKind;
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_tree::{Area, AreaId, Attrs, Class, Constant, Fill, Image, Linkage, Program, Symbol, SymbolId, Type};
use indexmap::IndexMap;
use std::collections::HashMap;

const MAX_IMAGE_BYTES: u64 = 256 << 20;
/// What would add more than this to an image is stored when the program starts.
const LONGEST_STORED_FILL: u64 = 1 << 20;
/// The addresses in a value that is repeated more often are stored then too.
const MOST_STORED_ADDRESSES: u64 = 64;
/// Without OpenMP or `recursive`, larger locals are static, as old programs expect.
const LARGEST_STACK_LOCAL: u64 = 32 << 10;

/// Variables that share memory.
#[derive(Default)]
struct Group<'f> {
    block: Option<&'f CommonBlock>,
    offsets: IndexMap<SymbolId, i64>,
}

/// The offset of each fill in `data` counts from the start of its variable. `pointing` are those of its values that
/// may have targets.
pub fn lay_out(
    program: &mut Program,
    options: &Options,
    frames: Vec<Frame>,
    data: Vec<(SymbolId, Fill)>,
    pointing: &[Constant],
) -> Vec<Diagnostic> {
    let mut layout = Layout { program, has_devices: !options.device_traits.is_empty(), shared_areas: HashMap::new() };
    let mut errors: Vec<Diagnostic> = frames.iter().filter_map(|frame| layout.frame(frame).err()).collect();
    if errors.is_empty() {
        errors.extend(data.into_iter().try_for_each(|(id, fill)| layout.write_image(id, fill, Source::Given)).err());
        let declared = program
            .symbols
            .values()
            .filter(|symbol| symbol.has(Attrs::POINTER) || program.needs_initialisation(symbol.data_type()));
        let values = declared.filter_map(|symbol| {
            if let Class::Constant(value) = &symbol.class { Some(value) } else { symbol.initial.as_ref() }
        });
        errors.extend(values.chain(pointing).filter_map(|value| check_targets(program, value).err()));
    }
    errors
}

struct Layout<'p> {
    program: &'p mut Program,
    has_devices: bool,
    /// By link name: a common block is one area however often it is declared, and entries share their saved variables.
    shared_areas: HashMap<String, AreaId>,
}

fn new_area(link_name: String, linkage: Linkage) -> Area {
    Area {
        link_name,
        linkage,
        size: 0,
        alignment: 1,
        image: None,
        fills: Vec::new(),
        is_threadprivate: false,
        is_unsaved: false,
    }
}

/// Of an initial value.
#[derive(Clone, Copy)]
enum Source {
    Given,
    /// Its zeros may be components that have none, and so leave what an equivalenced variable has put there.
    Default,
}

impl Layout<'_> {
    fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.program.symbols[id]
    }

    fn frame(&mut self, frame: &Frame) -> Fallible {
        let mut groups: Vec<Group> = frame.commons.iter().map(|block| self.common(block)).collect::<Fallible<_>>()?;
        for (set, span) in &frame.equivalences {
            let merged = self.merge(set, *span, &mut groups)?;
            groups.push(merged);
        }
        for &id in &frame.variables {
            if !self.symbol(id).has(Attrs::COMMON | Attrs::EQUIVALENCED) && self.is_static(frame, id) {
                groups.push(Group { block: None, offsets: IndexMap::from([(id, 0)]) });
            }
        }
        frame.constants.iter().for_each(|&id| self.export_constant(frame, id));
        groups.into_iter().try_for_each(|group| self.place(frame, group))
    }

    fn common<'f>(&self, block: &'f CommonBlock) -> Fallible<Group<'f>> {
        let (mut offsets, mut size) = (IndexMap::new(), 0u64);
        for &member in &block.members {
            size = size.next_multiple_of(self.program.alignment(self.symbol(member)));
            offsets.insert(member, size as i64);
            size += self.static_size(member)?;
        }
        Ok(Group { block: Some(block), offsets })
    }

    /// Takes the groups of the set's members out of `groups`, and makes one of them.
    fn merge<'f>(&self, set: &[(SymbolId, i64)], span: Span, groups: &mut Vec<Group<'f>>) -> Fallible<Group<'f>> {
        let mut merged = Group::default();
        for &(id, shared_byte) in set {
            let group = match groups.iter().position(|group| group.offsets.contains_key(&id)) {
                Some(position) => groups.remove(position),
                None => Group { block: None, offsets: IndexMap::from([(id, 0)]) },
            };
            let shift = -shared_byte - group.offsets[&id];
            let conflicts = merged.offsets.get(&id).is_some_and(|&offset| offset != -shared_byte);
            if conflicts || (group.block.is_some() && merged.block.is_some()) {
                let symbol = self.symbol(id);
                let error =
                    Diagnostic::error(span, format!("the equivalences of '{}' contradict each other", symbol.name));
                return Err(error.with_note(symbol.span, "declared here"));
            }
            merged.block = merged.block.or(group.block);
            merged.offsets.extend(group.offsets.into_iter().map(|(member, offset)| (member, offset + shift)));
        }
        Ok(merged)
    }

    fn static_size(&self, id: SymbolId) -> Fallible<u64> {
        let symbol = self.symbol(id);
        match self.program.storage_size(symbol) {
            Some(size) => Ok(size),
            None => fail(symbol.span, format!("'{}' needs constant bounds and a constant length", symbol.name)),
        }
    }

    fn is_static(&self, frame: &Frame, id: SymbolId) -> bool {
        let symbol = self.symbol(id);
        match frame.kind {
            _ if symbol.has(Attrs::DUMMY | Attrs::RESULT) => false,
            _ if symbol.has(Attrs::SAVE | Attrs::MODULE | Attrs::THREADPRIVATE) => true,
            ScopeKind::Main => {
                symbol.has(Attrs::CAPTURED | Attrs::TARGET | Attrs::VOLATILE)
                    || (!symbol.has(Attrs::INDIRECT) && (symbol.shape.rank() > 0 || !symbol.data_type().is_plain()))
            }
            _ => {
                self.program.storage_size(symbol).is_some_and(|size| size > LARGEST_STACK_LOCAL)
                    && !self.program.needs_initialisation(symbol.data_type())
                    && !self.program.may_be_finalised(symbol.data_type())
                    && !frame.is_reentrant
            }
        }
    }

    fn place(&mut self, frame: &Frame, Group { block, offsets }: Group) -> Fallible {
        let members = || offsets.keys().map(|&id| self.symbol(id));
        let start = *offsets.values().min().expect("a group has members");
        if let Some(block) = block
            && offsets[&block.members[0]] != start
        {
            let (&first, _) = offsets.iter().find(|member| *member.1 == start).expect("it is one of them");
            return fail(self.symbol(first).span, "an equivalence cannot extend a common block before its start");
        }
        let linkage = match (block, frame.kind) {
            (Some(_), _) => Linkage::Common,
            _ if frame.is_imported => Linkage::Imported,
            // C may define the variable too.
            (_, ScopeKind::Module) if members().all(|member| member.has(Attrs::BIND_C)) => Linkage::Common,
            (_, ScopeKind::Module) => Linkage::Exported,
            _ if frame.kind == ScopeKind::Main || offsets.keys().any(|&id| self.is_static(frame, id)) => {
                Linkage::Internal
            }
            _ => Linkage::Automatic,
        };
        let namesake = members().min_by_key(|member| &member.name).expect("a group has members");
        let link_name = block.map(|block| &block.link_name).or(namesake.link_name.as_ref()).cloned();
        let mut area = new_area(link_name.unwrap_or_else(|| format!("{}E{}", frame.prefix, namesake.name)), linkage);
        area.is_unsaved = linkage == Linkage::Internal
            && frame.kind == ScopeKind::Procedure
            && !members().any(|member| member.has(Attrs::SAVE | Attrs::THREADPRIVATE));
        area.is_threadprivate = members().any(|member| member.has(Attrs::THREADPRIVATE));
        for (&id, &offset) in &offsets {
            area.size = area.size.max((offset - start) as u64 + self.static_size(id)?);
            area.alignment = area.alignment.max(self.program.alignment(self.symbol(id)));
        }
        let Some(area) = self.add_area(area) else {
            let span = block.map_or(self.symbol(offsets.keys()[0]).span, |block| block.span);
            return fail(span, "this common block is threadprivate in one place and not in another");
        };
        for (member, offset) in offsets {
            let symbol = &mut self.program.symbols[member];
            (symbol.area, symbol.offset) = (Some(area), (offset - start) as u64);
            if !frame.is_imported {
                self.write_initial_value(member)?;
            }
        }
        Ok(())
    }

    /// Nothing if an earlier declaration of the area disagrees with this one.
    fn add_area(&mut self, area: Area) -> Option<AreaId> {
        if !matches!(area.linkage, Linkage::Common | Linkage::Internal) {
            return Some(self.program.areas.alloc(area));
        }
        let Some(&id) = self.shared_areas.get(&area.link_name) else {
            let (link_name, id) = (area.link_name.clone(), self.program.areas.alloc(area));
            self.shared_areas.insert(link_name, id);
            return Some(id);
        };
        let known = &mut self.program.areas[id];
        (known.size, known.alignment) = (known.size.max(area.size), known.alignment.max(area.alignment));
        (known.is_threadprivate == area.is_threadprivate).then_some(id)
    }

    /// Our own code makes its own copy of what it needs.
    fn export_constant(&mut self, frame: &Frame, id: SymbolId) {
        let symbol = self.symbol(id);
        let Class::Constant(value) = &symbol.class else { return };
        let image = self.program.object_image(symbol, value);
        let empty = new_area(format!("{}EC{}", frame.prefix, symbol.name), Linkage::Exported);
        let (size, alignment) = (image.bytes.len() as u64, self.program.alignment(symbol));
        self.program.areas.alloc(Area { size, alignment, image: Some(image), ..empty });
    }

    fn write_initial_value(&mut self, id: SymbolId) -> Fallible {
        let symbol = self.symbol(id);
        let has_default = !symbol.has(Attrs::COMMON)
            && (symbol.has_descriptor() || self.program.needs_initialisation(symbol.data_type()));
        if !has_default && symbol.initial.is_none() {
            return Ok(());
        }
        let fills = self.program.fills(symbol, symbol.initial.as_ref().unwrap_or(&Constant::Null));
        let source = if symbol.initial.is_some() { Source::Given } else { Source::Default };
        fills.into_iter().filter(|fill| !fill.value.is_zero()).try_for_each(|fill| self.write_image(id, fill, source))
    }

    fn write_image(&mut self, id: SymbolId, fill: Fill, source: Source) -> Fallible {
        let symbol = &self.program.symbols[id];
        let Some(area) = symbol.area.map(|area| &mut self.program.areas[area]) else {
            return fail(symbol.span, format!("'{}' cannot be given an initial value", symbol.name));
        };
        let fill = Fill { offset: symbol.offset + fill.offset, ..fill };
        // Threads and devices get their copies from the image.
        let has_copies = area.is_threadprivate || symbol.has(Attrs::ON_DEVICE) || self.has_devices;
        let image = area.image.get_or_insert_default();
        if !has_copies && fill.end().saturating_sub(image.bytes.len() as u64) > LONGEST_STORED_FILL {
            area.fills.push(fill);
            return Ok(());
        }
        if fill.end() > MAX_IMAGE_BYTES {
            return fail(symbol.span, "data with an initial value other than zero may take at most 256 MiB");
        }
        image.bytes.resize(image.bytes.len().max(fill.end() as usize), 0);
        let Image { bytes, addresses } = &fill.value;
        for start in fill.starts() {
            let stored = &mut image.bytes[start as usize..][..bytes.len()];
            match source {
                Source::Given => stored.copy_from_slice(bytes),
                Source::Default => stored.iter_mut().zip(bytes).for_each(|(stored, byte)| *stored |= byte),
            }
        }
        if addresses.is_empty() {
            return Ok(());
        }
        if fill.copies() > MOST_STORED_ADDRESSES {
            area.fills.push(fill);
            return Ok(());
        }
        for start in fill.starts() {
            image.addresses.extend(addresses.iter().map(|&(offset, address)| (start + offset, address)));
        }
        Ok(())
    }
}

/// Only now is it known which variables are static.
fn check_targets(program: &Program, value: &Constant) -> Fallible {
    match value {
        Constant::Target(target) if target.designator.ty != Type::Procedure => {
            let area = program.symbols[target.root].area.map(|area| &program.areas[area]);
            if area.is_none_or(|area| area.linkage == Linkage::Automatic || area.is_unsaved) {
                return fail(target.designator.span, "this initial target lacks the save attribute");
            }
            Ok(())
        }
        Constant::Array(_, parts) | Constant::Record(parts) => {
            parts.iter().try_for_each(|part| check_targets(program, part))
        }
        _ => Ok(()),
    }
}
