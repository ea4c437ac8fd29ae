//! The procedures of a type that the runtime calls by itself: for assignment, input and output, and finalisation.

use fortile_tree::{ANY_RANK, ASSIGNMENT, Attrs, Program, Shape, Symbol, SymbolId, Transfer, Type, TypeId};

/// The runtime's numbers for their purposes.
const SCALAR_ASSIGNMENT: u8 = 1;
const ELEMENTAL_ASSIGNMENT: u8 = 2;
const FIRST_TRANSFER: u8 = 3;
const ELEMENTAL_FINAL: u8 = 7;
const ASSUMED_RANK_FINAL: u8 = 8;
const SCALAR_FINAL: u8 = 9;

pub struct Special {
    pub purpose: u8,
    /// A bit for each argument that is passed by descriptor.
    pub described: u8,
    /// Its place in the table of bindings, from 1. Zero makes the runtime call `procedure`.
    pub binding: u8,
    /// Whether it takes 64-bit integers or, if it is final, a contiguous array.
    pub flag: bool,
    pub procedure: Option<SymbolId>,
}

fn dummies(program: &Program, procedure: SymbolId) -> Vec<&Symbol> {
    program.signature_of(procedure).iter().flat_map(|own| &own.dummies).map(|&id| &program.symbols[id]).collect()
}

fn is_elemental(program: &Program, procedure: SymbolId) -> bool {
    program.signature_of(procedure).is_some_and(|own| own.attrs.contains(Attrs::ELEMENTAL))
}

fn described(dummies: &[&Symbol]) -> u8 {
    dummies.iter().rfold(0, |bits, dummy| bits << 1 | u8::from(dummy.has_descriptor()))
}

/// In the order of their purposes, with one for each.
pub fn of(program: &Program, ty: TypeId) -> Vec<Special> {
    let bound = |binding: SymbolId, purpose: u8, described: u8, flag: bool| {
        let place = u8::try_from(program.symbols[binding].offset + 1).unwrap_or(0);
        Special { purpose, described, binding: place, flag, procedure: program.bound_procedure(binding) }
    };
    let mut all = Vec::new();
    for &binding in program.bound_generic(ty, ASSIGNMENT).iter().rev() {
        let sides = dummies(program, binding);
        let takes_type = |side: &&Symbol| {
            program.is_compatible(side.data_type(), Type::Derived(ty))
                && side.shape.rank() == 0
                && !side.has(Attrs::INDIRECT)
        };
        if sides.iter().all(takes_type) {
            let purpose = if is_elemental(program, binding) { ELEMENTAL_ASSIGNMENT } else { SCALAR_ASSIGNMENT };
            all.push(bound(binding, purpose, described(&sides), false));
        }
    }
    for transfer in Transfer::ALL {
        for &binding in program.bound_generic(ty, transfer.generic_name()).iter().rev() {
            let own = dummies(program, binding);
            all.push(bound(
                binding,
                FIRST_TRANSFER + transfer as u8,
                described(&own[..1]),
                own[1].data_type() == Type::INDEX,
            ));
        }
    }
    for &procedure in &program.types[ty].procedures.finals {
        let own = dummies(program, procedure);
        let purpose = match own[0].shape.rank() {
            _ if is_elemental(program, procedure) => ELEMENTAL_FINAL,
            ANY_RANK => ASSUMED_RANK_FINAL,
            rank => SCALAR_FINAL + rank as u8,
        };
        let flag = own[0].has(Attrs::CONTIGUOUS) || matches!(own[0].shape, Shape::Explicit(_));
        all.push(Special { purpose, described: described(&own), binding: 0, flag, procedure: Some(procedure) });
    }
    all.sort_by_key(|special| special.purpose);
    all.dedup_by_key(|special| special.purpose);
    all
}
