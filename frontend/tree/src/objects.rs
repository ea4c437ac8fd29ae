//! Type extension, and the procedures that are bound to types.

use crate::{Attrs, Class, Format, Io, IoVerb, Program, Symbol, SymbolId, Type, TypeId};

/// Complete only when the whole file is typed, since their interfaces mention the type.
#[derive(Debug, Default)]
pub struct BoundProcedures {
    /// The inherited bindings, or those that override them, and then the new ones by name. That is flang's order.
    pub table: Vec<SymbolId>,
    /// With those that it inherits.
    pub generics: Vec<BoundGeneric>,
    pub finals: Vec<SymbolId>,
}

#[derive(Debug)]
pub struct BoundGeneric {
    pub name: String,
    /// Bindings from the type's table.
    pub specifics: Vec<SymbolId>,
}

/// A sort of defined input or output, in the order in which the runtime numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    ReadFormatted,
    ReadUnformatted,
    WriteFormatted,
    WriteUnformatted,
}

impl Transfer {
    pub const ALL: [Transfer; 4] =
        [Transfer::ReadFormatted, Transfer::ReadUnformatted, Transfer::WriteFormatted, Transfer::WriteUnformatted];

    pub fn generic_name(self) -> &'static str {
        match self {
            Transfer::ReadFormatted => "read(formatted)",
            Transfer::ReadUnformatted => "read(unformatted)",
            Transfer::WriteFormatted => "write(formatted)",
            Transfer::WriteUnformatted => "write(unformatted)",
        }
    }

    pub fn named(generic: &str) -> Option<Transfer> {
        Transfer::ALL.into_iter().find(|transfer| transfer.generic_name() == generic)
    }

    pub fn is_formatted(self) -> bool {
        matches!(self, Transfer::ReadFormatted | Transfer::WriteFormatted)
    }

    pub fn verb(self) -> IoVerb {
        if matches!(self, Transfer::ReadFormatted | Transfer::ReadUnformatted) { IoVerb::Read } else { IoVerb::Write }
    }
}

pub const ASSIGNMENT: &str = "assignment(=)";

impl Program {
    /// The type, its parent, and so on.
    pub fn lineage(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(ty), |&child| self.types[child].parent)
    }

    /// Whether what is declared as `declared` can hold or stand for a value of type `actual`.
    pub fn is_compatible(&self, declared: Type, actual: Type) -> bool {
        match declared {
            Type::Class(None) => !matches!(actual, Type::Procedure | Type::Typeless),
            Type::Class(Some(base)) => actual.derived().is_some_and(|own| self.lineage(own).any(|id| id == base)),
            _ => self.same_type(declared, actual.declared()),
        }
    }

    pub fn is_extensible(&self, ty: Type) -> bool {
        ty.is_polymorphic() || ty.derived().is_some_and(|id| !self.types[id].is_sequence)
    }

    /// The components that a constructor lists: the inherited ones, and then the type's own.
    pub fn listed_components(&self, ty: Type) -> Vec<SymbolId> {
        let flattened = |&id: &SymbolId| match &self.symbols[id] {
            parent if parent.has(Attrs::PARENT) => self.listed_components(parent.data_type()),
            length if length.has(Attrs::LENGTH_PARAMETER) => Vec::new(),
            _ => vec![id],
        };
        self.components(ty).iter().flat_map(flattened).collect()
    }

    pub fn has_lengths(&self, ty: Type) -> bool {
        ty.derived().is_some_and(|id| self.types[id].has_lengths)
    }

    pub fn length_parameters(&self, ty: Type) -> &[SymbolId] {
        ty.derived().map_or(&[], |id| &self.types[id].lengths)
    }

    pub fn may_be_finalised(&self, ty: Type) -> bool {
        ty.is_polymorphic() || ty.derived().is_some_and(|id| self.types[id].may_be_finalised)
    }

    /// Whether intrinsic assignment may call procedures of the program.
    pub fn assignment_may_call(&self, ty: Type) -> bool {
        let may_call = |&id: &SymbolId| {
            let component = &self.symbols[id];
            let inner = component.data_type();
            !component.has(Attrs::POINTER) && inner.derived().is_some_and(|id| self.types[id].may_define_assignment)
        };
        self.may_be_finalised(ty) || self.components(ty).iter().any(may_call)
    }

    /// Nothing if it is deferred.
    pub fn bound_procedure(&self, binding: SymbolId) -> Option<SymbolId> {
        match &self.symbols[binding] {
            binding if binding.has(Attrs::DEFERRED) => None,
            binding if let Class::Procedure(procedure) = binding.class => procedure,
            _ => None,
        }
    }

    /// What each type in sight has bound in the place of this binding of `declared`.
    pub fn overriders(&self, declared: Type, binding: SymbolId) -> impl Iterator<Item = Option<SymbolId>> {
        let extends = move |id| declared.derived().is_some_and(|base| self.lineage(id).any(|own| own == base));
        let concrete = self.types.iter().filter(move |(id, own)| !own.is_abstract && extends(*id));
        concrete.map(move |(_, own)| {
            self.bound_procedure(*own.procedures.table.get(self.symbols[binding].offset as usize)?)
        })
    }

    /// From its declaration or from `data`, which may have set only another variable of its area.
    pub fn has_initial_value(&self, variable: SymbolId) -> bool {
        let symbol = &self.symbols[variable];
        let area = symbol.area.map(|area| &self.areas[area]);
        symbol.initial.is_some() || area.is_some_and(|area| area.image.is_some() || !area.fills.is_empty())
    }

    pub fn bound_generic(&self, ty: TypeId, name: &str) -> &[SymbolId] {
        let found = self.types[ty].procedures.generics.iter().find(|generic| generic.name == name);
        found.map_or(&[], |generic| &generic.specifics)
    }

    /// Whether the statement has a procedure for values of just this type.
    pub fn has_defined_transfer(&self, io: &Io, ty: Type) -> bool {
        let Some((id, transfer)) = ty.derived().zip(io.transfer()) else { return false };
        let takes = |&procedure: &SymbolId| self.subject_type(procedure).is_some_and(|own| self.is_compatible(own, ty));
        !self.bound_generic(id, transfer.generic_name()).is_empty() || io.defined.iter().any(takes)
    }

    /// The same for the type or any of its components.
    pub fn holds_defined_transfer(&self, io: &Io, ty: Type) -> bool {
        let holds = |part: &Symbol| !part.has(Attrs::INDIRECT) && self.holds_defined_transfer(io, part.data_type());
        self.has_defined_transfer(io, ty) || self.components(ty).iter().any(|&id| holds(&self.symbols[id]))
    }

    pub fn has_defined_items(&self, io: &Io) -> bool {
        let in_group = match io.format {
            Format::Namelist(group) if let Class::Namelist(members) = &self.symbols[group].class => &members[..],
            _ => &[],
        };
        in_group.iter().any(|member| self.holds_defined_transfer(io, self.symbols[member.variable].data_type()))
            || io.items.iter().any(|item| item.any(|part| self.holds_defined_transfer(io, part.ty)))
    }

    /// The type of a procedure's first argument, which is what it reads, writes or finalises.
    pub fn subject_type(&self, procedure: SymbolId) -> Option<Type> {
        Some(self.symbols[*self.signature_of(procedure)?.dummies.first()?].data_type())
    }
}
