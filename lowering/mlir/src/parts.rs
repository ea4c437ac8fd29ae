//! Cuts a large module into parts that are compiled at the same time.
//!
//! The cuts depend on the code alone, so the output is the same for any number of threads.

use fortile_hir::{self as hir, Expr, FunctionId, Linkage};
use std::collections::HashSet;
use std::ops::Range;

/// In nodes of expressions. A smaller part would not repay the joining of objects.
const PART_SIZE: usize = 12_000;
const MOST_PARTS: usize = 32;
/// LLVM inlines no larger function.
const LARGEST_SHARED: usize = 400;

/// What one object holds of a module. The first has its data.
#[derive(Clone)]
pub struct Part {
    functions: Range<usize>,
    /// The small functions of other parts that it calls, which are there to be inlined.
    borrowed: HashSet<FunctionId>,
    is_whole: bool,
}

/// How a part has a function or a global.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Defined,
    Borrowed,
    Declared,
}

fn size(function: &hir::Function) -> usize {
    let mut total = 0;
    for statement in &function.body {
        statement.walk(&mut |inner| total += 1 + inner.expressions().into_iter().map(Expr::size).sum::<usize>());
    }
    total
}

impl Part {
    pub fn whole(program: &hir::Module) -> Part {
        Part { functions: 0..program.functions.len(), borrowed: HashSet::new(), is_whole: true }
    }

    pub fn all_of(program: &hir::Module) -> Vec<Part> {
        let sizes: Vec<usize> = program.functions.iter().map(size).collect();
        let total: usize = sizes.iter().sum();
        let wanted = total.div_ceil((total / PART_SIZE).clamp(1, MOST_PARTS));
        let (mut ranges, mut filled) = (Vec::<Range<usize>>::new(), wanted);
        for (position, size) in sizes.iter().enumerate() {
            match ranges.last_mut() {
                Some(last) if filled + size / 2 < wanted => (last.end, filled) = (position + 1, filled + size),
                _ => {
                    ranges.push(position..position + 1);
                    filled = *size;
                }
            }
        }
        // A directive that declares a function needs it defined.
        if total < 2 * PART_SIZE || ranges.len() < 2 || !program.declarations.is_empty() {
            return vec![Part::whole(program)];
        }
        let small = program.functions.iter().zip(sizes).filter(|(function, size)| {
            *size <= LARGEST_SHARED
                && !function.body.iter().any(|statement| statement.any(|inner| inner.as_construct().is_some()))
        });
        let small: HashSet<FunctionId> = small.map(|(function, _)| function.id).collect();
        let part = |functions: Range<usize>| {
            let mut borrowed = HashSet::new();
            for statement in program.functions[functions.clone()].iter().flat_map(|function| &function.body) {
                statement.walk(&mut |inner| {
                    borrowed.extend(inner.called_function().filter(|callee| small.contains(callee)))
                });
            }
            Part { functions, borrowed, is_whole: false }
        };
        ranges.into_iter().map(part).collect()
    }

    /// Otherwise what is internal to the module is hidden, so that the other parts can reach it.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    pub fn has_function(&self, position: usize, function: &hir::Function) -> Presence {
        match self.functions.contains(&position) {
            true => Presence::Defined,
            false if self.borrowed.contains(&function.id) => Presence::Borrowed,
            false => Presence::Declared,
        }
    }

    pub fn has_global(&self, global: &hir::Global) -> Presence {
        match global.linkage {
            Linkage::Imported => Presence::Declared,
            _ if self.functions.start == 0 => Presence::Defined,
            Linkage::Common | Linkage::Merged => Presence::Defined,
            _ if global.is_constant && global.addresses.is_empty() && global.image.len() <= LARGEST_SHARED => {
                Presence::Borrowed
            }
            _ => Presence::Declared,
        }
    }
}
