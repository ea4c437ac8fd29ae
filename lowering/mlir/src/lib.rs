//! Emits the `llvm` and `omp` dialects from HIR, and compiles them with LLVM.
//!
//! A `Builder` makes ops, `Declarations` keeps the symbols of the top level, and a `FunctionContext` borrows both for
//! one function. The other modules are functions, each of which takes no more of these than it needs.

mod aliasing;
mod arithmetic;
mod builder;
mod calls;
mod complex;
mod context;
mod convention;
mod declarations;
mod diagnostics;
mod expressions;
mod functions;
mod globals;
mod gpu;
mod lines;
mod llvm;
mod module;
mod no_wrap;
mod omp;
mod operations;
mod parts;
mod slots;
mod statements;
mod target;

pub use gpu::{Gpu, compile_for_gpu};
pub use target::Target;

use builder::Builder;
use declarations::Declarations;
use fortile_hir as hir;
use fortile_source::{Diagnostic, Severity, SourceMap, Span};
use fortile_timing::Timer;
use melior::ir::operation::{OperationLike, OperationMutLike, OperationPrintingFlags};
use melior::ir::{Location, Module};
use module::Input;
use parts::Part;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    Mlir,
    LlvmIr,
    Assembly,
    Object,
}

pub struct Options {
    pub target: Target,
    /// From 0 to 3.
    pub level: u8,
    pub fast_math: bool,
    /// Whether a multiplication and an addition may be fused.
    pub contracts: bool,
    /// Whether debuggers are told the source lines.
    pub has_lines: bool,
    /// Nothing leaves it to LLVM.
    pub dwarf_version: Option<u32>,
    /// Whether loops may call vector versions of mathematical functions.
    pub vector_math: bool,
    /// Whether a function may be too large to optimise.
    pub limits_effort: bool,
    /// Whether device constructs call the offload runtime.
    pub offloads: bool,
    /// Whether to find out which lines end up in vectors.
    pub finds_vectors: bool,
    pub sanitizer: Option<Sanitizer>,
}

/// What each access is checked for at run time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sanitizer {
    Thread,
    Address,
}

/// A line of the source, and the link name of the function in which it ended up.
pub type LineInFunction = (String, PathBuf, usize);

#[derive(Default)]
pub struct Compiled {
    /// Several for a large object. Their hidden symbols are the module's internal ones.
    pub parts: Vec<Vec<u8>>,
    pub in_vectors: HashSet<LineInFunction>,
}

/// Yields the output unless a diagnostic is an error.
pub fn compile(
    program: &hir::Module,
    sources: &SourceMap,
    options: &Options,
    output: Output,
    timer: &Timer,
) -> (Option<Compiled>, Vec<Diagnostic>) {
    let parts =
        if output == Output::Object && !options.offloads { Part::all_of(program) } else { vec![Part::whole(program)] };
    let compile_one = |part| compile_part(Input { program, sources, options, gpu: None, part }, output, timer);
    let (compiled, diagnostics): (Vec<_>, Vec<_>) = parts.par_iter().map(compile_one).unzip();
    let joined = compiled.into_iter().try_fold(Compiled::default(), |mut all, one| {
        let Compiled { parts, in_vectors } = one?;
        all.parts.extend(parts);
        all.in_vectors.extend(in_vectors);
        Some(all)
    });
    (joined, diagnostics.concat())
}

fn compile_part(input: Input, output: Output, timer: &Timer) -> (Option<Compiled>, Vec<Diagnostic>) {
    let Input { program, sources, options, .. } = input;
    let context = timer.time("start MLIR", llvm::mlir_context);
    let reports = diagnostics::Reports::attach(&context);
    let mut module = Module::new(Location::unknown(&context));
    let (mut code, mut declarations) =
        (Builder::new(&context, module.body(), options), Declarations::new(program, options));
    for (name, value) in [("llvm.target_triple", target::TRIPLE), ("llvm.data_layout", target::DATA_LAYOUT)] {
        module.as_operation_mut().set_attribute(name, code.string(value));
    }
    let mut diagnostics = timer.time("emit MLIR", || module::emit(&mut code, &mut declarations, input));
    let bytes = if !diagnostics.is_empty() || !timer.time("verify MLIR", || module.as_operation().verify()) {
        None
    } else if output == Output::Mlir {
        let text =
            timer.time("print MLIR", || module.as_operation().to_string_with_flags(OperationPrintingFlags::new()));
        text.ok().map(|text| Compiled { parts: vec![text.into_bytes()], ..Compiled::default() })
    } else {
        timer.time("legalise OpenMP", || omp::legalise(&mut code, &mut declarations));
        let failed = |message: Option<String>| message.map(|message| Diagnostic::error(Span::default(), message));
        let outcome = llvm::generate(&module, program, input.sources, options, output, timer);
        outcome.map_err(|message| diagnostics.extend(failed(message))).ok().map(|(bytes, unoptimised)| {
            let functions =
                program.functions.iter().filter(|function| unoptimised.contains(program.link_name(function.id)));
            diagnostics.extend(functions.map(|function| too_large(function.span)));
            bytes
        })
    };
    diagnostics.extend(reports.located(sources));
    (bytes, diagnostics)
}

fn too_large(procedure: Span) -> Diagnostic {
    Diagnostic::new(Severity::Remark, procedure, "this procedure is too large to be optimised in full")
        .with_help("split it, or pass -fno-optimization-limits and wait longer")
}
