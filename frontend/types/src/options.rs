//! The flags that change what a program means.

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The version of OpenMP times ten, if it is on.
    pub openmp: Option<u32>,
    /// The properties of a context selector that hold for every device; none if there is no offload.
    pub device_traits: Vec<&'static str>,
    pub implicit_none: bool,
    pub default_real_8: bool,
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

impl Options {
    pub(crate) fn real_kind(&self) -> u8 {
        if self.default_real_8 { 8 } else { 4 }
    }
}
