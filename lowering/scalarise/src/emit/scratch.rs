//! The stack that temporaries take turns to use.
//!
//! A buffer is lent to a scope, and is spare again when that ends. It keeps one alias class for all its uses, so that
//! no optimiser can take the uses for separate memory.

use super::builder::Builder;
use super::memory::{LARGEST_DYNAMIC_ON_STACK, LARGEST_ON_STACK, Storage};
use fortile_hir::{Expr, Origin, Place, Ty, VarId};
use fortile_tree::Type;

/// Smaller data gets a slot of its own, which LLVM can turn into registers.
const SMALLEST_SHARED: i64 = 256;
/// Larger temporaries count against the function's allowance, and past that go to the heap.
const LARGEST_UNCOUNTED: i64 = 1024;
const USUAL_ALLOWANCE: i64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Data,
    Descriptor,
}

#[derive(Clone, Copy)]
struct Buffer {
    var: VarId,
    origin: Origin,
}

/// Of the code that one thread runs in the order in which it is built.
#[derive(Default)]
pub(super) struct Pool {
    spare: Vec<Buffer>,
    lent: Vec<Buffer>,
}

/// The bytes of stack that a function's large temporaries may still take.
pub(super) struct Allowance(i64);

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance(USUAL_ALLOWANCE)
    }
}

impl Pool {
    pub fn lent(&self) -> usize {
        self.lent.len()
    }

    /// Takes back all but the first `kept` buffers.
    pub fn reclaim(&mut self, kept: usize) {
        self.spare.extend(self.lent.drain(kept..));
    }
}

impl Builder<'_> {
    /// For a function that may call itself, whose frames would hold a large temporary once for each level.
    pub fn keep_frame_small(&mut self) {
        self.draft.allowance = Allowance(0);
    }

    /// Memory for data, and its alias class.
    pub(super) fn scratch(&mut self, bytes: Expr, ty: Type) -> (Expr, Origin) {
        let on_stack = match bytes.as_int() {
            Some(bytes @ ..SMALLEST_SHARED) if !ty.is_character() => {
                Some((self.buffer("temporary", bytes), self.origins.fresh()))
            }
            Some(bytes @ ..=LARGEST_ON_STACK) => self.borrow(bytes, Contents::Data),
            Some(_) => None,
            None => {
                let (small, origin) = self.borrow(LARGEST_DYNAMIC_ON_STACK, Contents::Data).expect("it is not counted");
                Some((self.small_or_heap("temporary", small, bytes.clone()), origin))
            }
        };
        on_stack.unwrap_or_else(|| (self.reserve("temporary", bytes, &Storage::Heap), self.origins.fresh()))
    }

    pub fn scratch_descriptor(&mut self, bytes: i64) -> Expr {
        self.borrow(bytes, Contents::Descriptor).expect("a descriptor is not counted").0
    }

    /// Takes the spare buffer that is nearest in size, and makes it larger if need be.
    fn borrow(&mut self, bytes: i64, contents: Contents) -> Option<(Expr, Origin)> {
        let is_descriptor = contents == Contents::Descriptor;
        let size = |buffer: &Buffer| self.function.vars[buffer.var].buffer.expect("it is one") as i64;
        let spare = self.draft.pool.spare.iter().enumerate();
        let nearest = spare
            .filter(|(_, buffer)| (buffer.origin == Origin::Descriptor) == is_descriptor)
            .map(|(position, buffer)| (position, size(buffer)))
            .min_by_key(|&(_, size)| (size < bytes, size.abs_diff(bytes)));
        let growth = (bytes - nearest.map_or(0, |found| found.1)).max(0);
        if bytes > LARGEST_UNCOUNTED {
            self.draft.allowance.0 = Some(self.draft.allowance.0 - growth).filter(|&left| left >= 0)?;
        }
        let buffer = match nearest {
            Some((position, size)) => {
                let buffer = self.draft.pool.spare.swap_remove(position);
                self.function.vars[buffer.var].buffer = Some((size + growth) as u64);
                buffer
            }
            None if is_descriptor => {
                Buffer { var: self.buffer_variable("descriptor", bytes), origin: Origin::Descriptor }
            }
            None => Buffer { var: self.buffer_variable("temporary", bytes), origin: self.origins.fresh_shared() },
        };
        self.draft.pool.lent.push(buffer);
        Some((Expr::Address(Place::Var(buffer.var, Ty::BOOL)), buffer.origin))
    }
}
