//! The flags that change what a program means.

use fortile_tree::Type;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The version of OpenMP times ten, if it is on.
    pub openmp: Option<u32>,
    /// The properties of a context selector that hold for every device; none if there is no offload.
    pub device_traits: Vec<&'static str>,
    pub implicit_none: bool,
    pub default_kinds: DefaultKinds,
    /// Whether an integer literal that is too large keeps its low bits.
    pub literals_wrap: bool,
    pub underscores: Underscores,
    pub presets: Presets,
    /// Whether the locals of a procedure are saved, unless it is recursive or pure.
    pub saves_locals: bool,
    /// Whether no local variable is static unless it is saved.
    pub all_recursive: bool,
    pub concurrency: Concurrency,
    /// What `compiler_options` gives.
    pub command_line: String,
}

/// Where the iterations of `do concurrent` run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Concurrency {
    #[default]
    Serial,
    Host,
    Device,
}

/// The kinds of what is written without one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DefaultKinds {
    /// Of logicals too.
    pub integer: u8,
    pub real: u8,
}

impl Default for DefaultKinds {
    fn default() -> Self {
        DefaultKinds { integer: 4, real: 4 }
    }
}

impl DefaultKinds {
    pub(crate) fn integer(self) -> Type {
        Type::Integer(self.integer)
    }

    pub(crate) fn logical(self) -> Type {
        Type::Logical(self.integer)
    }

    pub(crate) fn real(self) -> Type {
        Type::Real(self.real)
    }

    pub(crate) fn complex(self) -> Type {
        Type::Complex(self.real)
    }
}

/// What ends the link name of an external procedure or a common block.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Underscores {
    None,
    #[default]
    One,
    /// Two if the name has one already, as with f2c.
    OneOrTwo,
}

/// What local variables hold before the program sets them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Presets {
    pub integer: Option<i64>,
    /// For both parts of a complex too.
    pub real: Option<RealPreset>,
    pub logical: Option<bool>,
    pub character: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RealPreset {
    Zero,
    Infinity,
    MinusInfinity,
    QuietNan,
    SignallingNan,
}
