//! Decides where each variable lives: common blocks, equivalence groups and static areas.

use crate::analyser::Analyser;
use crate::scope::ScopeKind;
use crate::*;
use fortile_source::{Fallible, fail};
use indexmap::IndexMap;

pub(crate) const MAX_OBJECT_BYTES: u64 = 1 << 46;
const MAX_IMAGE_BYTES: u64 = 256 << 20;
/// What would add more than this to an image is stored when the program starts.
const LONGEST_STORED_FILL: u64 = 1 << 20;
/// Without OpenMP or `recursive`, larger locals are static, as old programs expect.
const LARGEST_STACK_LOCAL: u64 = 32 << 10;

/// Variables that share memory, each with its offset.
type Group = IndexMap<SymbolId, i64>;

impl Analyser<'_> {
    pub fn resolve_equivalences(&mut self) -> Fallible {
        for set in std::mem::take(&mut self.current().equivalences) {
            let mut members = Vec::new();
            for written in &set {
                let object = self.expr(written)?;
                let place = fold::Evaluator::new(&self.program, &mut fold::Bindings::default()).static_offset(&object);
                let allowed = |id: SymbolId| {
                    self.owners[&id] == self.scope
                        && !self.symbol(id).has(Attrs::DUMMY | Attrs::INDIRECT | Attrs::RESULT)
                };
                let Some((id, offset)) = object.root().filter(|&id| allowed(id)).zip(place) else {
                    return fail(written.span, "only a local variable with constant subscripts can be equivalenced");
                };
                self.symbol_mut(id).attrs |= Attrs::EQUIVALENCED;
                members.push((id, offset));
            }
            self.current().shared_storage.push(members);
        }
        Ok(())
    }

    /// What has not proved to be a procedure is a variable.
    pub fn decide_variables(&mut self) {
        for id in self.current().declared.clone() {
            if matches!(self.symbol(id).class, Class::Undecided | Class::Variable) {
                self.symbol_mut(id).class = Class::Variable;
                let outcome = self.type_of(id).and_then(|_| self.check_variable(id));
                self.recover(outcome);
            }
        }
    }

    fn check_variable(&self, id: SymbolId) -> Fallible {
        let symbol = self.symbol(id);
        let problem = match (&symbol.shape, &symbol.length) {
            (Shape::Explicit(_), _) if symbol.has(Attrs::INDIRECT) => {
                "is allocatable or a pointer, so its bounds must be ':'"
            }
            (Shape::Open(_), _) if !symbol.has(Attrs::INDIRECT | Attrs::DUMMY) => {
                "has bounds ':', so it must be allocatable, a pointer or a dummy argument"
            }
            (shape, _) if shape.is_assumed_size() && !symbol.has(Attrs::DUMMY) && symbol.located_by.is_none() => {
                "has an assumed size, so it must be a dummy argument"
            }
            (_, Length::Deferred) if !symbol.has(Attrs::INDIRECT) => {
                "has a deferred length, so it must be allocatable or a pointer"
            }
            (_, Length::Assumed) if !symbol.has(Attrs::DUMMY | Attrs::RESULT) => {
                "has an assumed length, so it must be a dummy argument or a constant"
            }
            _ if symbol.has(Attrs::OPTIONAL | Attrs::VALUE) && !symbol.has(Attrs::DUMMY) => "is not a dummy argument",
            _ if symbol.ty == Some(Type::Typeless) && !symbol.has(Attrs::DUMMY) => {
                "has an assumed type, so it must be a dummy argument"
            }
            _ if symbol.attrs.contains(Attrs::INDIRECT) => "cannot be both allocatable and a pointer",
            _ if symbol.specification().iter().any(|part| part.mentions(id)) => "is used in its own bounds or length",
            _ if self.program.storage_size(symbol).is_some_and(|size| size >= MAX_OBJECT_BYTES) => {
                "is larger than the limit of 64 TiB"
            }
            _ => return Ok(()),
        };
        fail(symbol.span, format!("'{}' {problem}", symbol.name))
    }

    /// Lays out the current scope, and returns its variables.
    pub fn finish_scope(&mut self) -> Vec<SymbolId> {
        let errors = self.diagnostics.len();
        self.decide_variables();
        let is_data = |symbol: &Symbol| {
            (matches!(symbol.class, Class::Variable) && symbol.located_by.is_none())
                || (symbol.is_procedure() && symbol.has(Attrs::POINTER | Attrs::DUMMY))
        };
        let variables: Vec<SymbolId> =
            self.scopes[self.scope].declared.iter().copied().filter(|&id| is_data(self.symbol(id))).collect();
        if errors == self.diagnostics.len() {
            let outcome = self.lay_out(&variables);
            self.recover(outcome);
        }
        variables
    }

    fn lay_out(&mut self, variables: &[SymbolId]) -> Fallible {
        let mut groups: Vec<(Option<SymbolId>, Group)> = Vec::new();
        for block in self.current().declared.clone() {
            if let Class::Common(members) = &self.symbol(block).class {
                let (mut group, mut size) = (Group::new(), 0u64);
                for &member in members {
                    size = size.next_multiple_of(self.program.alignment(self.symbol(member)));
                    group.insert(member, size as i64);
                    size += self.static_size(member)?;
                }
                groups.extend((!group.is_empty()).then_some((Some(block), group)));
            }
        }
        for set in self.current().shared_storage.clone() {
            let mut merged: (Option<SymbolId>, Group) = (None, Group::new());
            for (id, shared_byte) in set {
                let known = groups.iter().position(|group| group.1.contains_key(&id));
                let (block, group) = known.map_or((None, Group::from([(id, 0)])), |position| groups.remove(position));
                let shift = -shared_byte - group[&id];
                let conflicts = merged.1.get(&id).is_some_and(|&offset| offset != -shared_byte);
                if conflicts || (block.is_some() && merged.0.is_some()) {
                    return fail(
                        self.symbol(id).span,
                        format!("the equivalences of '{}' contradict each other", self.symbol(id).name),
                    );
                }
                merged.0 = merged.0.or(block);
                merged.1.extend(group.into_iter().map(|(member, offset)| (member, offset + shift)));
            }
            groups.push(merged);
        }
        for &id in variables {
            if !self.symbol(id).has(Attrs::COMMON | Attrs::EQUIVALENCED) && self.is_static(id) {
                groups.push((None, Group::from([(id, 0)])));
            }
        }
        groups.into_iter().try_for_each(|(block, group)| self.place(block, group))?;
        for (id, fill) in std::mem::take(&mut self.current().data) {
            self.write_image(id, fill)?;
        }
        Ok(())
    }

    fn static_size(&self, id: SymbolId) -> Fallible<u64> {
        let symbol = self.symbol(id);
        self.program.storage_size(symbol).map_or_else(
            || fail(symbol.span, format!("'{}' needs constant bounds and a constant length", symbol.name)),
            Ok,
        )
    }

    fn is_static(&self, id: SymbolId) -> bool {
        let (symbol, scope) = (self.symbol(id), &self.scopes[self.scope]);
        let size = self.program.storage_size(symbol);
        let owner =
            self.procedure_scopes.iter().find(|(_, scope)| **scope == self.scope).map(|(&owner, _)| self.symbol(owner));
        let reentrant = || {
            self.options.openmp.is_some()
                || self.options.all_recursive
                || owner.and_then(|owner| owner.signature.as_ref()).is_none_or(|signature| !signature.attrs.is_empty())
        };
        match scope.kind {
            _ if symbol.has(Attrs::DUMMY | Attrs::RESULT) || symbol.name == entries::ALTERNATE_RETURN => false,
            _ if symbol.has(Attrs::SAVE | Attrs::MODULE | Attrs::THREADPRIVATE) => true,
            ScopeKind::Main => {
                symbol.has(Attrs::CAPTURED | Attrs::TARGET | Attrs::VOLATILE)
                    || (!symbol.has(Attrs::INDIRECT) && (symbol.shape.rank() > 0 || !symbol.data_type().is_plain()))
            }
            _ => size.is_some_and(|size| {
                scope.saves_all
                    || (size > LARGEST_STACK_LOCAL
                        && !self.program.needs_initialisation(symbol.data_type())
                        && !reentrant())
            }),
        }
    }

    fn place(&mut self, block: Option<SymbolId>, group: Group) -> Fallible {
        let members: Vec<&Symbol> = group.keys().map(|&id| self.symbol(id)).collect();
        let (start, first) = group
            .iter()
            .map(|(&id, &offset)| (offset, self.symbol(id)))
            .min_by_key(|(offset, symbol)| (*offset, &symbol.name))
            .expect("a group has members");
        if block.is_some() && !group.iter().any(|(&id, &offset)| offset == start && self.symbol(id).has(Attrs::COMMON))
        {
            return fail(first.span, "an equivalence cannot extend a common block before its start");
        }
        let mut size = 0;
        for (&id, &offset) in &group {
            size = size.max((offset - start) as u64 + self.static_size(id)?);
        }
        let scope = &self.scopes[self.scope];
        let linkage = match (block, scope.kind) {
            (Some(_), _) => Linkage::Common,
            (_, ScopeKind::Module) if self.importing => Linkage::Imported,
            (_, ScopeKind::Module) => Linkage::Exported,
            _ if scope.kind == ScopeKind::Main || group.keys().any(|&id| self.is_static(id)) => Linkage::Internal,
            _ => Linkage::Automatic,
        };
        let link_name = match block.map(|block| self.symbol(block)) {
            Some(block) if block.name == "//" => "__BLNK__".into(),
            Some(block) => block.link_name.clone().unwrap_or_else(|| format!("{}_", block.name.trim_matches('/'))),
            None => first.link_name.clone().unwrap_or_else(|| format!("{}E{}", scope.prefix, first.name)),
        };
        let is_threadprivate = members.iter().any(|member| member.has(Attrs::THREADPRIVATE));
        let alignment = members.iter().map(|member| self.program.alignment(member)).max().unwrap_or(1);
        let is_shared = matches!(linkage, Linkage::Common | Linkage::Internal);
        let known = self.commons.get(&link_name).copied().filter(|_| is_shared);
        let id = known.unwrap_or_else(|| {
            self.program.areas.alloc(Area {
                link_name: link_name.clone(),
                linkage,
                size,
                alignment,
                image: None,
                fills: Vec::new(),
                is_threadprivate,
            })
        });
        self.commons.extend(is_shared.then_some((link_name, id)));
        let area = &mut self.program.areas[id];
        if area.is_threadprivate != is_threadprivate {
            return fail(
                self.symbol(block.unwrap_or(group.keys()[0])).span,
                "this common block is threadprivate in one place and not in another",
            );
        }
        (area.size, area.alignment) = (area.size.max(size), area.alignment.max(alignment));
        for (member, offset) in group {
            let symbol = self.symbol_mut(member);
            (symbol.area, symbol.offset) = (Some(id), (offset - start) as u64);
            self.write_initial_value(member)?;
        }
        Ok(())
    }

    fn write_initial_value(&mut self, id: SymbolId) -> Fallible {
        let symbol = self.symbol(id);
        let has_default = !symbol.has(Attrs::COMMON)
            && (symbol.has_descriptor() || self.program.needs_initialisation(symbol.data_type()));
        if self.importing || !(has_default || symbol.initial.is_some()) {
            return Ok(());
        }
        let value = symbol.initial.as_ref().unwrap_or(&Constant::Null);
        let (mut bytes, mut count) = (Vec::new(), 1);
        if symbol.has_descriptor() || !value.extents().is_empty() {
            self.program.encode_object(symbol, value, &mut bytes);
        } else {
            self.program.encode(value, symbol.data_type(), &mut bytes);
            count = symbol.static_count().unwrap_or(0);
        }
        if bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        self.write_image(id, Fill { offset: 0, value: bytes, count })
    }

    /// The offset of `fill` counts from the start of the variable.
    fn write_image(&mut self, id: SymbolId, fill: Fill) -> Fallible {
        let symbol = &self.program.symbols[id];
        let Some(area) = symbol.area.map(|area| &mut self.program.areas[area]) else {
            return fail(symbol.span, format!("'{}' cannot be given an initial value", symbol.name));
        };
        let (start, length) = (symbol.offset + fill.offset, fill.count * fill.value.len() as u64);
        // Threads and devices get their copies from the image.
        let has_copies =
            area.is_threadprivate || symbol.has(Attrs::ON_DEVICE) || !self.options.device_traits.is_empty();
        let image = area.image.get_or_insert_default();
        if !has_copies && (start + length).saturating_sub(image.len() as u64) > LONGEST_STORED_FILL {
            area.fills.push(Fill { offset: start, ..fill });
            return Ok(());
        }
        if start + length > MAX_IMAGE_BYTES {
            return fail(symbol.span, "data with an initial value other than zero may take at most 256 MiB");
        }
        image.resize(image.len().max((start + length) as usize), 0);
        image[start as usize..][..length as usize].copy_from_slice(&fill.value.repeat(fill.count as usize));
        Ok(())
    }
}
