//! What is passed and returned where. Caller and callee both ask here.

use crate::emit::stored;
use fortile_hir::{Expr, Ty};
use fortile_tree::{Attrs, Program, Symbol, Type};

/// What a caller passes for one dummy argument.
#[derive(Clone)]
pub struct Passed {
    pub word: Expr,
    pub length: Option<Expr>,
}

pub fn is_passed_in_register(program: &Program, dummy: &Symbol) -> bool {
    let is_word = dummy.shape.rank() == 0 && (dummy.data_type() != Type::Character || dummy.static_length() == Some(1));
    let is_small_value = dummy.has(Attrs::VALUE) && !dummy.has(Attrs::OPTIONAL) && is_word;
    (is_small_value && (program.is_c_address(dummy.data_type()) || !matches!(dummy.data_type(), Type::Derived(_))))
        || (dummy.is_procedure() && !dummy.has(Attrs::POINTER))
}

pub fn has_hidden_length(program: &Program, dummy: &Symbol) -> bool {
    let is_array_result = dummy.has(Attrs::RESULT) && dummy.shape.rank() > 0;
    dummy.data_type() == Type::Character
        && !dummy.has_descriptor()
        && !is_passed_in_register(program, dummy)
        && !is_array_result
}

pub fn word_type(program: &Program, dummy: &Symbol) -> Ty {
    if is_passed_in_register(program, dummy) && !matches!(dummy.data_type(), Type::Derived(_)) {
        stored(dummy.data_type())
    } else {
        Ty::PTR
    }
}

pub fn returns_in_memory(program: &Program, result: &Symbol, is_c: bool) -> bool {
    let is_word = result.data_type().is_plain()
        || program.is_c_address(result.data_type())
        || (is_c && result.data_type() == Type::Character);
    !is_word || result.shape.rank() > 0 || result.has(Attrs::INDIRECT)
}
