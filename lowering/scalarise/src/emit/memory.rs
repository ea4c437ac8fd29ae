//! Where bytes come from: the stack, the heap, or an OpenMP allocator.

use super::builder::Builder;
use super::flow::Flow;
use fortile_hir::{self as hir, Expr, Op, Origin, Place, Routine, StmtKind, Ty};

/// Larger objects go to the heap, since a thread's stack is small.
pub(super) const LARGEST_ON_STACK: i64 = 64 << 10;
/// An object whose size is known only at run time stays on the stack up to this size.
pub(super) const LARGEST_DYNAMIC_ON_STACK: i64 = 512;
/// Objects from this size on start on a cache line, for the sake of vector loads.
pub const SMALLEST_ALIGNED: i64 = 1024;
pub const CACHE_LINE: i64 = 64;
const PAGE: i64 = 4096;
/// In bytes. A smaller array may hold no whole huge page, and a larger one is too much to lose if it is used sparsely.
const ON_HUGE_PAGES: [i64; 2] = [4 << 20, 1 << 30];
const MADV_HUGEPAGE: i64 = 14;
const OUT_OF_MEMORY: &str = "out of memory";

#[derive(Clone)]
pub enum Storage {
    Automatic,
    /// May outlive the procedure.
    Heap,
    /// With the allocator and the alignment.
    Allocator([Expr; 2]),
}

/// Memory that grows as it is filled.
pub struct Growable {
    pub base: Place,
    pub used: Place,
    capacity: Place,
}

/// An entry of a table whose entries are eight bytes apart.
pub fn word(address: &Expr, index: i64, ty: Ty) -> Place {
    Place::at(address.clone().offset(8 * index), ty, Origin::Unknown)
}

impl Builder<'_> {
    pub(super) fn buffer_variable(&mut self, name: &str, bytes: i64) -> hir::VarId {
        // No data is stored as a boolean, so a buffer is never taken for a scalar variable.
        let var = hir::Var { name: name.into(), ty: Ty::BOOL, buffer: Some(bytes.max(1) as u64), is_temporary: true };
        self.function.vars.alloc(var)
    }

    pub fn buffer(&mut self, name: &str, bytes: i64) -> Expr {
        Expr::Address(Place::Var(self.buffer_variable(name, bytes), Ty::BOOL))
    }

    /// A buffer that holds `words`, eight bytes apart.
    pub fn table(&mut self, name: &str, words: Vec<Expr>) -> Expr {
        let table = self.buffer(name, 8 * words.len() as i64);
        for (index, value) in (0..).zip(words) {
            self.set(&word(&table, index, value.ty()), value);
        }
        table
    }

    /// Null if there is not enough memory.
    pub fn try_malloc(&mut self, bytes: Expr) -> Expr {
        let (bytes, memory) = (self.freeze(bytes), self.variable("memory", Ty::PTR));
        let take = |routine: Routine, args: Vec<Expr>| StmtKind::Call {
            result: Some(memory.clone()),
            callee: routine.into(),
            args,
        };
        let whole_lines = (bytes.clone() + (CACHE_LINE - 1)).and((-CACHE_LINE).into());
        self.branch(
            bytes.clone().test(Op::Lt, SMALLEST_ALIGNED),
            |code| code.emit(take(Routine::Malloc, vec![bytes.max(1.into())])),
            |code| code.emit(take(Routine::AlignedAlloc, vec![CACHE_LINE.into(), whole_lines])),
        );
        memory.load()
    }

    /// Sweeps over huge pages miss the processor's cache of addresses less often. The system is free to refuse.
    /// `stride` is that of the last dimension.
    pub fn ask_for_huge_pages(&mut self, memory: Expr, bytes: Expr, stride: Expr) {
        let ([least, most], bytes) = (ON_HUGE_PAGES, self.freeze(bytes));
        // Elements that are whole pages apart would crowd a few sets of the cache, which scattered pages prevent.
        let is_spread = stride.and((PAGE - 1).into()).is_nonzero();
        let is_wanted = bytes.clone().test(Op::Ge, least).and(bytes.clone().test(Op::Le, most)).and(is_spread);
        self.when(is_wanted.and(memory.clone().is_nonzero()), |code| {
            let before_page = (Expr::from(0) - memory.clone().convert(Ty::I64)).and((PAGE - 1).into());
            let whole_pages = (bytes - before_page.clone()).and((-PAGE).into());
            code.ask(Routine::Madvise, [memory.offset(before_page), whole_pages, Expr::Int(MADV_HUGEPAGE, Ty::I32)]);
        });
    }

    /// Null if the OpenMP allocator has not enough.
    pub fn try_allocator(&mut self, [allocator, alignment]: &[Expr; 2], bytes: Expr) -> Expr {
        self.ask(Routine::OmpAlignedAlloc, [alignment.clone().max(16.into()), bytes, allocator.clone()])
    }

    fn checked(&mut self, memory: Expr) -> Expr {
        self.when(memory.clone().test(Op::Eq, 0), |code| code.fatal(OUT_OF_MEMORY));
        memory
    }

    pub fn malloc(&mut self, bytes: Expr) -> Expr {
        let memory = self.try_malloc(bytes);
        self.checked(memory)
    }

    /// Memory that lasts as long as the current scope.
    pub fn reserve(&mut self, name: &str, bytes: Expr, storage: &Storage) -> Expr {
        match (storage, bytes.as_int()) {
            (Storage::Automatic, Some(bytes @ ..=LARGEST_ON_STACK)) => self.buffer(name, bytes),
            (Storage::Automatic, None) => {
                let small = self.buffer(name, LARGEST_DYNAMIC_ON_STACK);
                self.small_or_heap(name, small, bytes)
            }
            (Storage::Allocator(choice @ [allocator, _]), _) => {
                let memory = self.try_allocator(choice, bytes.max(1.into()));
                self.defer(|code| code.run(Routine::OmpFree, [memory.clone(), allocator.clone()]));
                self.checked(memory)
            }
            _ => {
                let memory = self.malloc(bytes);
                self.defer(|code| code.run(Routine::Free, [memory.clone()]));
                memory
            }
        }
    }

    pub(super) fn small_or_heap(&mut self, name: &str, small: Expr, bytes: Expr) -> Expr {
        if self.serves_optimiser {
            let (message, [file, line]) = (self.c_string(OUT_OF_MEMORY), self.position());
            let memory = self.ask(Routine::Reserve, [small.clone(), bytes, message, file, line]);
            self.function.vars[memory.as_var().expect("a result is a variable")].name = name.into();
            self.defer(|code| code.run(Routine::Release, [small, memory.clone()]));
            return memory;
        }
        let (bytes, memory) = (self.freeze(bytes), self.mutable(name, small));
        self.provided(Some(bytes.clone().test(Op::Gt, LARGEST_DYNAMIC_ON_STACK)), |code| {
            let large = code.reserve(name, bytes, &Storage::Heap);
            code.set(&memory, large);
        });
        memory.load()
    }

    /// The two may overlap.
    pub fn copy_bytes(&mut self, to: Expr, from: Expr, bytes: Expr) {
        self.run(Routine::Memmove, [to, from, bytes]);
    }

    pub fn growable(&mut self) -> Growable {
        let growable = Growable {
            base: self.mutable("list", Expr::NULL),
            used: self.mutable("used", 0.into()),
            capacity: self.mutable("capacity", 0.into()),
        };
        self.defer(|code| code.run(Routine::Free, [growable.base.load()]));
        growable
    }

    /// The address of `bytes` more at the end.
    pub fn grow(&mut self, list: &Growable, bytes: Expr) -> Expr {
        let start = self.freeze(list.used.load());
        self.set(&list.used, start.clone() + bytes);
        self.when(list.used.load().binary(Op::Gt, list.capacity.load()), |code| {
            code.set(&list.capacity, list.used.load() * 2 + 64);
            let memory = code.ask(Routine::Realloc, [list.base.load(), list.capacity.load()]);
            let memory = code.checked(memory);
            code.set(&list.base, memory);
        });
        self.freeze(list.base.load().offset(start))
    }
}
