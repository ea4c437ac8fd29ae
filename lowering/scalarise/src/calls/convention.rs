//! What is passed and returned where. Caller and callee both ask here.

use super::c_abi;
use crate::emit::stored;
use fortile_hir::{Expr, Language, Ty};
use fortile_tree::{Attrs, Class, Length, Program, Signature, Symbol, Type};

/// What a caller has for one dummy argument: a value or an address, and perhaps a length.
#[derive(Clone)]
pub struct Passed {
    pub word: Expr,
    pub length: Option<Expr>,
}

/// How the word reaches the callee.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// It is the value.
    Word(Ty),
    /// It is the address of the data, or of their descriptor.
    Address,
    /// C gets the bytes of the structure at that address.
    Structure,
    /// C gets a descriptor of the characters at that address, since it takes no hidden length.
    Described,
}

pub fn language(signature: Option<&Signature>) -> Language {
    if signature.is_some_and(|own| own.attrs.contains(Attrs::BIND_C)) { Language::C } else { Language::Fortran }
}

pub fn manner(program: &Program, dummy: &Symbol, language: Language) -> Manner {
    let is_value =
        dummy.has(Attrs::VALUE) && !dummy.has(Attrs::OPTIONAL) && dummy.shape.rank() == 0 && !dummy.has_descriptor();
    match (dummy.data_type(), language) {
        (Type::Procedure, _) if !dummy.has(Attrs::POINTER) => Manner::Word(Ty::PTR),
        (Type::Character(_), Language::C) if matches!(dummy.length, Length::Assumed) && !dummy.has_descriptor() => {
            Manner::Described
        }
        _ if !is_value => Manner::Address,
        (ty, _) if program.is_c_address(ty) => Manner::Word(Ty::PTR),
        (Type::Character(_) | Type::Derived(_), Language::Fortran) => Manner::Address,
        (Type::Derived(_) | Type::Complex(16), Language::C) => Manner::Structure,
        (Type::Character(kind), _) => Manner::Word(stored(Type::Integer(kind))),
        (ty, _) => Manner::Word(stored(ty)),
    }
}

/// What gives the type and the length of a function's result.
pub fn result_of<'a>(program: &'a Program, procedure: &'a Symbol) -> Option<&'a Symbol> {
    match procedure.class {
        Class::Procedure(Some(model)) => Some(&program.symbols[program.signature_of(model)?.result?]),
        _ => Some(procedure),
    }
}

pub fn returns_text(program: &Program, procedure: &Symbol) -> bool {
    result_of(program, procedure).is_some_and(|result| result.ty.is_some_and(Type::is_character))
}

/// Whether `Passed` has a length. Fortran passes these after all else.
pub fn has_length(program: &Program, dummy: &Symbol) -> bool {
    if dummy.is_procedure() {
        return !dummy.has(Attrs::POINTER) && returns_text(program, dummy);
    }
    let is_array_result = dummy.has(Attrs::RESULT) && dummy.shape.rank() > 0;
    dummy.data_type().is_character() && !dummy.has_descriptor() && !is_array_result
}

/// The type of what comes back in registers. Nothing if the caller provides memory for the result.
pub fn returned(program: &Program, ty: Type, result: Option<&Symbol>, language: Language) -> Option<Ty> {
    match (ty, language) {
        _ if result.is_some_and(|result| result.shape.rank() > 0 || result.has_descriptor()) => None,
        _ if program.is_c_address(ty) => Some(Ty::PTR),
        (Type::Character(_) | Type::Derived(_), Language::Fortran) => None,
        (Type::Derived(_) | Type::Complex(16), Language::C) => c_abi::result_type(program, ty),
        (Type::Character(kind), _) => Some(stored(Type::Integer(kind))),
        _ => Some(stored(ty)),
    }
}
