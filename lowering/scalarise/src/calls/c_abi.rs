//! The part of the x86-64 System V convention that LLVM leaves to front ends: values that take several words.
//!
//! Such a value goes into registers only if all of it fits, and otherwise on the stack, while later arguments still
//! get the registers that are left. So the words for the stack are put last, after enough padding to use up the
//! integer registers, and LLVM then lays them out as C would.

use fortile_hir::{Kind, Ty};
use fortile_tree::{Program, Type};

const WORD: u64 = 8;
const LARGEST_IN_REGISTERS: u64 = 2 * WORD;
const INTEGER_REGISTERS: usize = 6;
const REAL_REGISTERS: usize = 8;
/// Each word of a structure is an argument of its own, so their number has a limit.
pub const LARGEST_BY_VALUE: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub enum Argument {
    Scalar(Ty),
    Structure(Type),
}

/// One parameter of the function as LLVM sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    Whole {
        argument: usize,
        ty: Ty,
    },
    /// Eight bytes of an argument.
    Piece {
        argument: usize,
        position: i64,
        ty: Ty,
    },
    Padding,
}

/// For each word of a small structure, `F64` if it holds only reals, and otherwise `I64`.
fn classes(program: &Program, ty: Type) -> Option<Vec<Ty>> {
    let size = program.type_size(ty);
    let mut classes = (size <= LARGEST_IN_REGISTERS).then(|| vec![Ty::F64; size.div_ceil(WORD) as usize])?;
    mark_integers(program, ty, 0, &mut classes);
    Some(classes)
}

fn scalar_classes(ty: Ty) -> Option<Vec<Ty>> {
    let words = u64::from(ty.bytes).div_ceil(WORD) as usize;
    match ty.kind {
        _ if ty.is_extended => None,
        Kind::Real => Some(vec![Ty::F64]),
        Kind::Complex => Some(vec![Ty::F64; words]),
        _ => Some(vec![Ty::I64; words]),
    }
}

fn mark_integers(program: &Program, ty: Type, offset: u64, classes: &mut [Ty]) {
    match ty {
        Type::Real(_) | Type::Complex(_) => {}
        Type::Derived(_) => {
            for component in program.components(ty).iter().map(|&id| &program.symbols[id]) {
                let size = program.element_size(component).unwrap_or(0);
                for element in 0..component.static_count().filter(|_| size > 0).unwrap_or(0) {
                    mark_integers(program, component.data_type(), offset + component.offset + element * size, classes);
                }
            }
        }
        _ => classes[(offset / WORD) as usize] = Ty::I64,
    }
}

/// Nothing for a structure that is returned through memory.
pub fn result_type(program: &Program, ty: Type) -> Option<Ty> {
    Some(match classes(program, ty)?[..] {
        [first, second] => Ty::new(Kind::Pair([first, second].map(|class| class == Ty::F64)), 16),
        [only] => only,
        _ => Ty::I64,
    })
}

pub fn words(program: &Program, arguments: &[Argument]) -> Vec<Word> {
    let (mut in_registers, mut on_stack, mut free) = (Vec::new(), Vec::new(), [INTEGER_REGISTERS, REAL_REGISTERS]);
    let mut is_any_split = false;
    for (argument, &form) in arguments.iter().enumerate() {
        let (classes, bytes, alignment) = match form {
            Argument::Structure(ty) => (classes(program, ty), program.type_size(ty), program.type_alignment(ty)),
            Argument::Scalar(ty) => (scalar_classes(ty), ty.bytes.into(), ty.alignment().into()),
        };
        let piece = |(position, ty): (i64, Ty)| Word::Piece { argument, position, ty };
        match (classes.filter(|classes| take_registers(&mut free, classes)), form) {
            (Some(_), Argument::Scalar(ty)) => in_registers.push(Word::Whole { argument, ty }),
            (Some(classes), _) => in_registers.extend((0..).zip(classes).map(piece)),
            (None, Argument::Scalar(ty)) if bytes <= WORD => on_stack.push(Word::Whole { argument, ty }),
            (None, _) => {
                is_any_split = true;
                on_stack.resize(on_stack.len().next_multiple_of(alignment.div_ceil(WORD) as usize), Word::Padding);
                on_stack.extend((0..).zip(vec![Ty::I64; bytes.div_ceil(WORD) as usize]).map(piece));
            }
        }
    }
    let padding = vec![Word::Padding; if is_any_split { free[0] } else { 0 }];
    [in_registers, padding, on_stack].concat()
}

/// Takes all or none.
fn take_registers(free: &mut [usize; 2], classes: &[Ty]) -> bool {
    let reals = classes.iter().filter(|&&class| class == Ty::F64).count();
    let left = free[0].checked_sub(classes.len() - reals).zip(free[1].checked_sub(reals));
    left.map(|left| *free = left.into()).is_some()
}
