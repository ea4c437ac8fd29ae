//! Lowers checked Fortran to HIR: arrays become loops, and descriptors, temporaries and copies become explicit.
//!
//! `emit` builds HIR and sees no Fortran expression. The other modules are functions, each of which takes no more than
//! it needs: the program, the `Builder`, or the whole `Context`.

mod arrays;
mod calls;
mod context;
mod debugging;
mod emit;
mod expressions;
mod headers;
mod inlining;
mod intrinsics;
mod io;
mod jumps;
mod nests;
mod omp;
mod operand;
mod statements;
mod storage;
mod values;

use calls::{callees, carried, procedures};
use context::Context;
use fortile_analysis::{Nest, Summaries};
use fortile_hir as hir;
use fortile_source::{Diagnostic, SourceMap};
use storage::{statics, type_info};

pub struct Options {
    /// Whether the nests that can be replayed get code that saves their inputs and outputs.
    pub captures: bool,
    /// Otherwise `target` regions are for the host alone.
    pub offloads: bool,
    pub checks_bounds: bool,
    /// That what is used is allocated or associated.
    pub checks_status: bool,
    /// That the step of a loop is not zero.
    pub checks_steps: bool,
    /// For debuggers.
    pub describes_variables: bool,
    /// Otherwise a library routine is faster than loops of the compiler's own.
    pub is_optimised: bool,
    pub optimises_loops: bool,
    /// Only for the loop optimiser.
    pub inlines: bool,
    /// For the large arrays of `allocate` statements.
    pub asks_for_huge_pages: bool,
    /// The floating-point exceptions that stop the program, as `fenv.h` numbers them.
    pub traps: i64,
    /// The byte order of unformatted files, as `FORT_CONVERT` names it.
    pub conversion: Option<&'static str>,
}

/// `Module::nests` gets an entry for each of `nests`, in their order. The module is usable only if there is no
/// diagnostic.
pub fn scalarise(
    summaries: &Summaries,
    nests: &[Nest],
    sources: &SourceMap,
    options: Options,
) -> (hir::Module, Vec<Diagnostic>) {
    let (program, mut cx) = (summaries.program, Context::new(summaries, nests, sources, options));
    statics::define_exported(&mut cx);
    debugging::describe_module_variables(&mut cx);
    inlining::export_versions(&mut cx);
    program.procedures.iter().for_each(|procedure| procedures::lower(&mut cx, procedure, None));
    callees::note_overlaps(&mut cx);
    program.device_declarations.iter().for_each(|directive| omp::declare_target(&mut cx, directive));
    statics::establish_lengths(&mut cx);
    // Each may need more of the other.
    while carried::lower_next(&mut cx) || type_info::define_next(&mut cx) {}
    statics::fill_at_start(&mut cx);
    statics::name_variables(&mut cx);
    (hir::Module { requirements: program.requirements.clone(), ..cx.code.module.hir }, cx.diagnostics)
}
