//! Emits the `llvm` and `omp` dialects from HIR, and compiles them with LLVM.

mod aliasing;
mod arithmetic;
mod builder;
mod calls;
mod complex;
mod diagnostics;
mod expressions;
mod functions;
mod globals;
mod gpu;
mod lines;
mod llvm;
mod no_wrap;
mod omp;
mod statements;
mod target;

pub use gpu::{Gpu, compile_for_gpu};
pub use target::Target;

use fortile_hir::{self as hir, Expr, Kind, Op, Place, StmtKind, Ty, VarId};
use fortile_source::{Diagnostic, SourceMap, Span};
use fortile_timing::Timer;
use melior::Context;
use melior::ir::operation::{OperationLike, OperationMutLike, OperationPrintingFlags};
use melior::ir::{Attribute, BlockLike, BlockRef, Location, Module, Region, RegionLike, Type, ValueLike};
use std::collections::HashMap;

type Value<'c> = melior::ir::Value<'c, 'c>;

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
    /// Whether loops may call the vector functions of glibc's libmvec.
    pub vector_math: bool,
    /// Whether device constructs call the offload runtime.
    pub offloads: bool,
}

/// Yields the bytes of the output unless a diagnostic is an error.
pub fn compile(
    program: &hir::Module,
    sources: &SourceMap,
    options: &Options,
    output: Output,
    timer: &Timer,
) -> (Option<Vec<u8>>, Vec<Diagnostic>) {
    let context = timer.time("start MLIR", llvm::mlir_context);
    let reports = diagnostics::Reports::attach(&context);
    let mut module = Module::new(Location::unknown(&context));
    let mut emitter = Emitter::new(&context, module.body(), program, sources, options);
    for (name, value) in [("llvm.target_triple", target::TRIPLE), ("llvm.data_layout", target::DATA_LAYOUT)] {
        module.as_operation_mut().set_attribute(name, emitter.string(value));
    }
    timer.time("emit MLIR", || emitter.module());
    let mut diagnostics = std::mem::take(&mut emitter.diagnostics);
    let bytes = if !diagnostics.is_empty() || !timer.time("verify MLIR", || module.as_operation().verify()) {
        None
    } else if output == Output::Mlir {
        let text =
            timer.time("print MLIR", || module.as_operation().to_string_with_flags(OperationPrintingFlags::new()));
        text.ok().map(String::into_bytes)
    } else {
        timer.time("legalise OpenMP", || emitter.legalise(emitter.top_level));
        let failed = |message: Option<String>| message.map(|message| Diagnostic::error(Span::default(), message));
        llvm::generate(&module, program, options, output, timer)
            .map_err(|message| diagnostics.extend(failed(message)))
            .ok()
    };
    diagnostics.extend(reports.located(sources));
    (bytes, diagnostics)
}

struct Emitter<'c, 'm> {
    context: &'c Context,
    program: &'m hir::Module,
    sources: &'m SourceMap,
    options: &'m Options,
    is_for_gpu: bool,
    top_level: BlockRef<'c, 'c>,
    /// Where ops go.
    block: BlockRef<'c, 'c>,
    location: Location<'c>,
    /// What debuggers know of the current function.
    subprogram: Option<melior::ir::Attribute<'c>>,
    parsed_attributes: HashMap<String, Attribute<'c>>,
    parsed_types: HashMap<String, Type<'c>>,
    parsed_models: HashMap<String, Module<'c>>,
    /// The signature with which each function is declared.
    signatures: HashMap<String, calls::Signature>,
    /// The names of the `omp` declarations at the top level.
    declared: Vec<String>,
    frame: functions::Frame<'c, 'm>,
    diagnostics: Vec<Diagnostic>,
}

impl<'c, 'm> Emitter<'c, 'm> {
    fn new(
        context: &'c Context,
        body: BlockRef<'c, '_>,
        program: &'m hir::Module,
        sources: &'m SourceMap,
        options: &'m Options,
    ) -> Self {
        let top_level = llvm::lasting(body);
        Emitter {
            context,
            program,
            sources,
            options,
            is_for_gpu: false,
            top_level,
            block: top_level,
            location: Location::unknown(context),
            subprogram: None,
            parsed_attributes: HashMap::new(),
            parsed_types: HashMap::new(),
            parsed_models: HashMap::new(),
            signatures: HashMap::new(),
            declared: Vec::new(),
            frame: functions::Frame::default(),
            diagnostics: Vec::new(),
        }
    }

    fn module(&mut self) {
        let program = self.program;
        self.signatures.extend(
            program
                .functions
                .iter()
                .map(|function| (program.link_name(function.id).into(), calls::Signature::of(function))),
        );
        program.globals.values().for_each(|global| self.global(global));
        let mut scopes = self.debugging_scopes().into_iter();
        program.functions.iter().for_each(|function| {
            self.subprogram = scopes.next();
            self.function(function)
        });
        self.subprogram = None;
        program.declarations.iter().for_each(|directive| self.declare_target(directive));
    }

    fn locate(&mut self, span: Span) {
        if let Some(at) = self.sources.position(span) {
            self.location = Location::new(self.context, &at.path.to_string_lossy(), at.line, at.column);
            self.location = self.in_debugging_scope(self.location, at.path);
        }
    }
}
