//! The routines that generated code calls and the program does not define, each with its signature and its effects.

mod math;
mod table;

use crate::Ty;
use std::collections::HashMap;
use std::sync::LazyLock;

pub use math::Math;
pub use table::Routine;

/// Who provides a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    C,
    /// LLVM's Fortran runtime, apart from its input and output.
    Fortran,
    FortranIo,
    /// The routines that OpenMP specifies.
    OpenMp,
    /// libomp's entry points for compilers.
    Kmpc,
    /// Our own runtime: devices, traces and captures.
    Offload,
    /// What only a GPU has. The emitter gives these as instructions.
    Gpu,
    /// No library at all: the compiler replaces the call.
    Compiler,
}

/// What a routine does with the memory at an address that it is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The argument is a number, or a handle of the library's own memory.
    None,
    Reads,
    /// Need not set every byte.
    Writes,
    Updates,
    Frees,
    /// Reads a descriptor, and the data that it describes.
    ReadsDescribed,
    /// Reads a descriptor, and may read and set the data that it describes.
    UpdatesDescribed,
    /// This call and later ones may read and set all that the address leads to.
    Keeps,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Of(Ty),
    /// Any type, but the same one wherever the signature has this.
    Alike,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub word: Word,
    pub access: Access,
}

bitflags::bitflags! {
    /// What a routine does besides the accesses of its parameters. One without any can be moved like a load or a store.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct RoutineEffects: u8 {
        /// The world outside the program can tell when it ran.
        const IO = 1;
        /// Waits for other threads or tasks, or orders accesses between them.
        const SYNCHRONISES = 1 << 1;
        /// Its answer depends on the thread, the team or the device that asks.
        const QUERIES_THREAD = 1 << 2;
        const NEVER_RETURNS = 1 << 3;
        /// Takes memory from a heap, or gives it back.
        const HEAP = 1 << 4;
        /// Reads or changes what a library keeps: a clock, a seed, a setting, the floating-point environment.
        const STATE = 1 << 5;
        /// May read and set any memory whose address has escaped, or run code of the program.
        const ANY_MEMORY = 1 << 6;
    }
}

/// One row of the table.
#[derive(Debug)]
struct Row {
    name: &'static str,
    library: Library,
    parameters: &'static [Parameter],
    result: Option<Word>,
    effects: RoutineEffects,
}

impl Access {
    pub fn reads(self) -> bool {
        !matches!(self, Access::None | Access::Writes | Access::Frees)
    }

    pub fn writes(self) -> bool {
        !matches!(self, Access::None | Access::Reads | Access::ReadsDescribed)
    }

    /// Whether it goes on to memory that the argument's own memory points at.
    pub fn is_indirect(self) -> bool {
        matches!(self, Access::ReadsDescribed | Access::UpdatesDescribed | Access::Keeps)
    }
}

impl Routine {
    /// The routine that the linker would find under this name. It is for where a program's own declaration of one
    /// enters HIR; passes compare ids.
    pub fn linked_as(name: &str) -> Option<Routine> {
        static BY_NAME: LazyLock<HashMap<&str, Routine>> = LazyLock::new(|| {
            let linked = Routine::ALL.iter().filter(|own| !matches!(own.library(), Library::Gpu | Library::Compiler));
            linked.map(|&routine| (routine.name(), routine)).collect()
        });
        BY_NAME.get(name).copied()
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn library(self) -> Library {
        self.row().library
    }

    pub fn parameters(self) -> &'static [Parameter] {
        self.row().parameters
    }

    pub fn result(self) -> Option<Word> {
        self.row().result
    }

    /// The type of the result, if there is one and it does not depend on the arguments.
    pub fn result_type(self) -> Option<Ty> {
        match self.result()? {
            Word::Of(ty) => Some(ty),
            Word::Alike => None,
        }
    }

    pub fn effects(self) -> RoutineEffects {
        self.row().effects
    }

    /// Whether a call with these types agrees with the signature.
    pub fn accepts(self, arguments: &[Ty], result: Option<Ty>) -> bool {
        if arguments.len() != self.parameters().len() || result.is_some() != self.result().is_some() {
            return false;
        }
        let expected = self.parameters().iter().map(|parameter| parameter.word).chain(self.result());
        let mut alike = None;
        expected.zip(arguments.iter().copied().chain(result)).all(|(word, given)| match word {
            Word::Of(ty) => ty == given,
            Word::Alike => *alike.get_or_insert(given) == given,
        })
    }
}
