//! The loop optimiser: HIR in, HIR out. `docs/optimiser.md` describes its stages and its rules.

mod report;

pub use report::{Change, NestReport, Outcome, Reason};

/// What the cost model knows about the target.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub vector_bytes: u32,
    pub vector_registers: u32,
    pub has_fma: bool,
    pub l1_bytes: u64,
    pub l2_bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub machine: Machine,
    pub fast_math: bool,
}

/// Transforms the loops of every function, and says what became of each nest, in source order.
pub fn optimise(_module: &mut fortile_hir::Module, _options: &Options) -> Vec<NestReport> {
    Vec::new()
}
