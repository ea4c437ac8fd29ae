//! Where bytes come from: the stack, the heap, an OpenMP allocator, or the object file.

use crate::*;

/// Larger objects go to the heap, since a thread's stack is small.
const LARGEST_ON_STACK: i64 = 64 << 10;
/// An object whose size is known only at run time stays on the stack up to this size.
const LARGEST_DYNAMIC_ON_STACK: i64 = 512;
/// Objects from this size on start on a cache line, for the sake of vector loads.
const SMALLEST_ALIGNED: i64 = 1024;
const CACHE_LINE: i64 = 64;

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

impl Lowering<'_> {
    pub fn buffer(&mut self, name: &str, bytes: i64) -> Expr {
        // No data is stored as a boolean, so a buffer is never taken for a scalar variable.
        let var = hir::Var { name: name.into(), ty: Ty::BOOL, buffer: Some(bytes.max(1) as u64), is_temporary: true };
        Expr::Address(Place::Var(self.frame.function.vars.alloc(var), Ty::BOOL))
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
        let (bytes, memory) = (self.freeze(bytes), self.frame.function.temporary("memory", Ty::PTR));
        let take = |routine: Routine, args: Vec<Expr>| StmtKind::Call {
            result: Some(memory.clone()),
            callee: routine.into(),
            args,
        };
        let whole_lines = (bytes.clone() + (CACHE_LINE - 1)).and((-CACHE_LINE).into());
        self.branch(
            bytes.clone().test(Op::Lt, SMALLEST_ALIGNED),
            |this| this.emit(take(Routine::Malloc, vec![bytes.max(1.into())])),
            |this| this.emit(take(Routine::AlignedAlloc, vec![CACHE_LINE.into(), whole_lines])),
        );
        memory.load()
    }

    /// Null if the OpenMP allocator has not enough.
    pub fn try_allocator(&mut self, [allocator, alignment]: &[Expr; 2], bytes: Expr) -> Expr {
        self.ask(Routine::OmpAlignedAlloc, [alignment.clone().max(16.into()), bytes, allocator.clone()])
    }

    fn checked(&mut self, memory: Expr) -> Expr {
        self.when(memory.clone().test(Op::Eq, 0), |this| this.fatal("out of memory"));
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
                let (small, bytes) = (self.buffer(name, LARGEST_DYNAMIC_ON_STACK), self.freeze(bytes));
                let memory = self.mutable(name, small);
                self.provided(Some(bytes.clone().test(Op::Gt, LARGEST_DYNAMIC_ON_STACK)), |this| {
                    let large = this.reserve(name, bytes, &Storage::Heap);
                    this.set(&memory, large);
                });
                memory.load()
            }
            (Storage::Allocator(choice @ [allocator, _]), _) => {
                let memory = self.try_allocator(choice, bytes.max(1.into()));
                self.defer(|this| this.run(Routine::OmpFree, [memory.clone(), allocator.clone()]));
                self.checked(memory)
            }
            _ => {
                let memory = self.malloc(bytes);
                self.defer(|this| this.run(Routine::Free, [memory.clone()]));
                memory
            }
        }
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
        self.defer(|this| this.run(Routine::Free, [growable.base.load()]));
        growable
    }

    /// The address of `bytes` more at the end.
    pub fn grow(&mut self, list: &Growable, bytes: Expr) -> Expr {
        let start = self.freeze(list.used.load());
        self.set(&list.used, start.clone() + bytes);
        self.when(list.used.load().binary(Op::Gt, list.capacity.load()), |this| {
            this.set(&list.capacity, list.used.load() * 2 + 64);
            let memory = this.ask(Routine::Realloc, [list.base.load(), list.capacity.load()]);
            let memory = this.checked(memory);
            this.set(&list.base, memory);
        });
        self.freeze(list.base.load().offset(start))
    }

    pub fn constant_bytes(&mut self, image: Vec<u8>) -> Expr {
        let (globals, name) = (&mut self.module.globals, format!(".constant.{}", self.constants.len()));
        let make = |image: &Vec<u8>| globals.alloc(hir::Global::constant(name, image.clone()));
        Expr::Global(*self.constants.entry(image).or_insert_with_key(make))
    }

    /// Says which variable each global holds, for devices and their messages.
    pub fn name_variables(&mut self) {
        let procedures = self.program.procedures.iter().flat_map(|outer| outer.internal.iter().chain([outer]));
        let locals: std::collections::HashSet<SymbolId> = procedures
            .filter(|procedure| !procedure.is_main)
            .flat_map(|procedure| procedure.variables.clone())
            .collect();
        for (id, symbol) in self.program.symbols.iter().rev() {
            if let Some(&global) = symbol.area.and_then(|area| self.areas.get(&area)) {
                let is_local = locals.contains(&id) && !symbol.has(Attrs::CAPTURED | Attrs::COMMON);
                (self.module.globals[global].variable, self.module.globals[global].is_local) =
                    (symbol.name.clone(), is_local);
            }
        }
    }

    /// Has the loader call a function that stores the repeated initial values.
    pub fn fill_at_start(&mut self) {
        const NAME: &str = "fortile.fill";
        let program = self.program;
        let fills: Vec<_> =
            program.areas.iter().flat_map(|(id, area)| area.fills.iter().map(move |fill| (id, fill))).collect();
        if fills.is_empty() {
            return;
        }
        let id = self.module.symbols.declare(NAME);
        self.function(id, false, &[], |this| {
            for (area, fill) in fills {
                let (start, size) = (this.area(area).offset(fill.offset as i64), fill.value.len() as i64);
                let value = this.constant_bytes(fill.value.clone());
                this.times((fill.count as i64).into(), |this, copy| {
                    this.copy_bytes(start.offset(copy * size), value, size.into())
                });
            }
        });
        let address = hir::Global::of_words(format!("{NAME}.address"), vec![Expr::Function(id)]);
        self.module.globals.alloc(hir::Global { section: Some(".init_array.00101"), ..address });
    }

    pub fn area(&mut self, id: sema::AreaId) -> Expr {
        let area = &self.program.areas[id];
        Expr::Global(*self.areas.entry(id).or_insert_with(|| {
            let linkage = match area.linkage {
                sema::Linkage::Common if area.image.is_none() => hir::Linkage::Common,
                sema::Linkage::Common | sema::Linkage::Exported => hir::Linkage::Exported,
                sema::Linkage::Imported => hir::Linkage::Imported,
                sema::Linkage::Internal | sema::Linkage::Automatic => hir::Linkage::Internal,
            };
            let is_large = area.size >= SMALLEST_ALIGNED as u64
                && linkage != hir::Linkage::Imported
                && area.linkage != sema::Linkage::Common;
            self.module.globals.alloc(hir::Global {
                name: area.link_name.clone(),
                linkage,
                size: area.size,
                alignment: if is_large && !area.is_threadprivate { CACHE_LINE as u64 } else { area.alignment },
                image: area.image.clone().unwrap_or_default(),
                is_threadprivate: area.is_threadprivate,
                ..hir::Global::default()
            })
        }))
    }
}
