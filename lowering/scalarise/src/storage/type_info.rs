//! The tables from which LLVM's runtime, and code from flang, learn what a derived type holds.
//!
//! Their layout is that of the types in flang's module `__fortran_type_info`. A type's tables lie in one global: its
//! own, then those of its components, its bindings and its special procedures, then the bounds and names that these point at.

use super::{images, specials, statics};
use crate::calls::callees;
use crate::context::Context;
use crate::emit::dynamic::BINDING_BYTES;
use fortile_hir::{self as hir, Expr};
use fortile_tree::{Attrs, Constant, Symbol, SymbolId, Type, TypeId, descriptor};

const TYPE_BYTES: i64 = 440;
pub const COMPONENT_BYTES: i64 = 256;
const PROCEDURE_BYTES: i64 = 40;
const SPECIAL_BYTES: i64 = 16;
const VALUE_BYTES: i64 = 16;
/// The genres of a component.
pub const DATA: u8 = 1;
const POINTER: u8 = 2;
pub const ALLOCATABLE: u8 = 3;
/// A category of type.
pub const DERIVED: u8 = 6;
/// The genres of a value.
const DEFERRED: i64 = 1;
const EXPLICIT: i64 = 2;
/// A larger default value takes no room in the object.
const LARGEST_STORED_DEFAULT: u64 = 1 << 20;

struct Tables {
    own: Expr,
    /// Stands for the types of the tables, since the descriptors of all derived types are alike.
    record: Type,
    words: Vec<Expr>,
    /// What follows the tables, and where that starts.
    rest: Vec<u8>,
    rest_offset: i64,
}

/// Says whether any type was waiting for its tables.
pub fn define_next(cx: &mut Context) -> bool {
    let Some((id, global)) = cx.code.module.next_type_info() else { return false };
    let (ty, parts) = (&cx.program.types[id], cx.program.components(Type::Derived(id)));
    let (procedures, data): (Vec<&Symbol>, Vec<_>) =
        parts.iter().map(|&id| cx.symbol(id)).partition(|part| part.is_procedure());
    let procedures_offset = TYPE_BYTES + COMPONENT_BYTES * data.len() as i64;
    let (bindings, specials) = (&ty.procedures.table, specials::of(cx.program, id));
    let bindings_offset = procedures_offset + PROCEDURE_BYTES * procedures.len() as i64;
    let specials_offset = bindings_offset + BINDING_BYTES * bindings.len() as i64;
    let mut tables = Tables {
        own: Expr::Global(global),
        record: Type::Derived(id),
        words: Vec::new(),
        rest: Vec::new(),
        rest_offset: specials_offset + SPECIAL_BYTES * specials.len() as i64,
    };
    tables.list(bindings_offset, BINDING_BYTES, bindings.len());
    tables.name(&ty.name);
    tables.number(ty.size as i64);
    // It is no instance of a type with parameters, and has none.
    tables.pointer(Expr::NULL, tables.record, TYPE_BYTES, &[]);
    tables.pointer(Expr::NULL, Type::INDEX, 8, &[0]);
    tables.pointer(Expr::NULL, Type::Integer(1), 1, &[0]);
    tables.list(TYPE_BYTES, COMPONENT_BYTES, data.len());
    tables.list(procedures_offset, PROCEDURE_BYTES, procedures.len());
    tables.list(specials_offset, SPECIAL_BYTES, specials.len());
    let [a, b, c, d] = specials.iter().fold(0_u32, |all, special| all | 1 << special.purpose).to_le_bytes();
    // Whether it needs no initialisation, destruction, finalisation and defined assignment.
    let [initialisation, destruction, finalisation, assignment] =
        [ty.needs_initialisation, ty.owns_memory || ty.may_be_finalised, ty.may_be_finalised, ty.may_define_assignment]
            .map(|is_needed| u8::from(!is_needed));
    tables.bytes([a, b, c, d, ty.parent.is_some().into(), initialisation, destruction, finalisation]);
    tables.number(assignment.into());
    data.into_iter().for_each(|component| data_component(cx, &mut tables, component));
    for component in procedures {
        tables.name(&component.name);
        tables.number(component.offset as i64);
        let initial = cx.program.object_image(component, component.initial.as_ref().unwrap_or(&Constant::Null));
        tables.words.push(images::addresses(cx, &initial).pop().map_or(0.into(), |target| target.1));
    }
    for &binding in bindings {
        tables.words.push(address_of(cx, cx.program.bound_procedure(binding)));
        tables.name(&cx.symbol(binding).name);
    }
    for special in specials {
        tables.bytes([special.purpose, special.described, special.binding, special.flag.into(), 0, 0, 0, 0]);
        tables.words.push(address_of(cx, special.procedure));
    }
    cx.code.module.hir.globals[global] = hir::Global { is_type: true, ..tables.finish(cx, id) };
    true
}

fn address_of(cx: &mut Context, procedure: Option<SymbolId>) -> Expr {
    procedure.map_or(0.into(), |procedure| callees::procedure_address(cx, procedure))
}

fn data_component(cx: &mut Context, tables: &mut Tables, component: &Symbol) {
    let (ty, rank) = (component.data_type(), component.shape.rank() as u8);
    let genre = if component.has(Attrs::POINTER) {
        POINTER
    } else if component.has(Attrs::ALLOCATABLE) {
        ALLOCATABLE
    } else {
        DATA
    };
    let (category, kind) = match ty {
        Type::Integer(kind) => (0, kind),
        Type::Real(kind) => (2, kind),
        Type::Complex(kind) => (3, kind),
        Type::Character(kind) => (4, kind),
        Type::Logical(kind) => (5, kind),
        Type::Derived(_) | Type::Class(_) | Type::Procedure | Type::Typeless => (DERIVED, 0),
    };
    tables.name(&component.name);
    tables.bytes([genre, category, kind, rank, 0, 0, 0, 0]);
    tables.number(component.offset as i64);
    let length = component.static_length().map_or([DEFERRED, 0], |length| [EXPLICIT, length]);
    length.into_iter().for_each(|word| tables.number(word));
    let inner = cx.code.declared_type(ty).tables;
    tables.pointer(inner, tables.record, TYPE_BYTES, &[]);
    tables.pointer(Expr::NULL, tables.record, VALUE_BYTES, &[0]);
    match component.static_bounds().filter(|bounds| !bounds.is_empty()) {
        Some(bounds) => {
            let values = bounds.iter().flat_map(|&(lower, extent)| [EXPLICIT, lower, EXPLICIT, lower + extent - 1]);
            let values = tables.append(&values.flat_map(i64::to_le_bytes).collect::<Vec<_>>());
            tables.pointer(values, tables.record, VALUE_BYTES, &[2, rank.into()]);
        }
        None => tables.pointer(Expr::NULL, tables.record, VALUE_BYTES, &[0, 0]),
    }
    let initial = component.initial.as_ref().map_or(0.into(), |value| default_value(cx, component, value));
    tables.words.push(initial);
}

fn default_value(cx: &mut Context, component: &Symbol, value: &Constant) -> Expr {
    let size = cx.program.storage_size(component).expect("a component has a constant size");
    if size <= LARGEST_STORED_DEFAULT {
        return images::constant(cx, &cx.program.object_image(component, value));
    }
    let name = format!(".default.{}", cx.code.module.hir.globals.len());
    let global = cx.code.module.hir.globals.alloc(hir::Global { name, size, alignment: 16, ..hir::Global::default() });
    statics::fill_later(cx, global, cx.program.fills(component, value));
    Expr::Global(global)
}

impl Tables {
    fn number(&mut self, value: i64) {
        self.words.push(value.into());
    }

    fn bytes(&mut self, bytes: [u8; 8]) {
        self.number(i64::from_le_bytes(bytes));
    }

    fn append(&mut self, bytes: &[u8]) -> Expr {
        let address = self.own.clone().offset(self.rest_offset + self.rest.len() as i64);
        self.rest.extend(bytes);
        self.rest.resize(self.rest.len().next_multiple_of(8), 0);
        address
    }

    /// The descriptor of a contiguous array or a scalar.
    fn pointer(&mut self, base: Expr, ty: Type, size: i64, extents: &[i64]) {
        self.words.extend([base, size.into(), descriptor::header(ty, extents.len(), Attrs::POINTER).into()]);
        let mut stride = size;
        for &extent in extents {
            // The runtime counts these arrays from zero.
            [0, extent, stride].into_iter().for_each(|word| self.number(word));
            stride *= extent;
        }
        if let Type::Derived(_) = ty {
            self.words.extend([Expr::NULL, 0.into()]);
        }
    }

    fn list(&mut self, offset: i64, size: i64, count: usize) {
        let base = if count == 0 { Expr::NULL } else { self.own.clone().offset(offset) };
        self.pointer(base, self.record, size, &[count as i64]);
    }

    fn name(&mut self, name: &str) {
        let text = self.append(name.as_bytes());
        self.pointer(text, Type::TEXT, name.len() as i64, &[]);
    }

    /// Each object that needs the tables of a module's type has them, under flang's name, and the linker keeps one.
    fn finish(self, cx: &Context, id: TypeId) -> hir::Global {
        let ty = &cx.program.types[id];
        let (name, linkage) = match &ty.link_prefix {
            Some(prefix) => {
                let kinds: String = ty.kinds.iter().map(|(_, value)| format!("X{value}")).collect();
                (format!("{prefix}EXdtX{}{kinds}", ty.name), hir::Linkage::Merged)
            }
            None => (format!(".type.{}.{}", ty.name, id.into_raw()), hir::Linkage::Internal),
        };
        let mut global = hir::Global { linkage, is_constant: true, ..hir::Global::of_words(name, self.words) };
        global.image.extend(self.rest);
        hir::Global { size: global.image.len() as u64, ..global }
    }
}
