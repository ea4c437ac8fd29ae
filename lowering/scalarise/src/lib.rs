//! Lowers checked Fortran to HIR: arrays become loops, and descriptors, temporaries and copies become explicit.

mod arrays;
mod calls;
mod emit;
mod intrinsics;
mod io;
mod omp;
mod statements;
mod storage;
mod values;

use arrays::{Array, constructors};
use emit::builder::Frame;
use emit::descriptors::Slot;
use emit::memory::Storage;
use emit::reference::{Dim, Reference, Selection};
use emit::{memory, origins, text};
use fortile_analysis::{Nest, Summaries};
use fortile_hir::{self as hir, Block, Callee, Expr, Kind, Math, Op, Origin, Place, Routine, StmtKind, Ty};
use fortile_source::{Diagnostic, SourceMap, Span};
use fortile_tree::{self as sema, Attrs, ExprKind, Intrinsic, Program, Symbol, SymbolId, Type};
use std::collections::HashMap;
use storage::variables::Binding;
use values::Value;

pub struct Options {
    /// Whether the nests that can be replayed get code that saves their inputs and outputs.
    pub captures: bool,
    /// Otherwise `target` regions are for the host alone.
    pub offloads: bool,
    pub checks_bounds: bool,
    /// The floating-point exceptions that stop the program, as `fenv.h` numbers them.
    pub traps: i64,
}

/// The module is usable only if there is no diagnostic.
pub fn scalarise(
    summaries: &Summaries,
    nests: &[Nest],
    sources: &SourceMap,
    options: Options,
) -> (hir::Module, Vec<Diagnostic>) {
    let program = summaries.program;
    let mut lowering = Lowering {
        program,
        summaries,
        nests,
        sources,
        options,
        checks_bounds: false,
        wanted: Vec::new(),
        module: hir::Module::default(),
        areas: HashMap::new(),
        constants: HashMap::new(),
        origins: origins::Origins::default(),
        helpers: Vec::new(),
        linked: Vec::new(),
        frame: Frame::default(),
        span: Span::default(),
        diagnostics: Vec::new(),
    };
    for (area, _) in
        program.areas.iter().filter(|area| matches!(area.1.linkage, sema::Linkage::Exported | sema::Linkage::Common))
    {
        lowering.area(area);
    }
    program.procedures.iter().for_each(|procedure| lowering.procedure(procedure, None));
    program.device_declarations.iter().for_each(|directive| lowering.declare_target(directive));
    lowering.carried_procedures();
    lowering.fill_at_start();
    lowering.name_variables();
    lowering.module.requirements = program.requirements.clone();
    (lowering.module, lowering.diagnostics)
}

struct Lowering<'a> {
    program: &'a Program,
    summaries: &'a Summaries<'a>,
    nests: &'a [Nest<'a>],
    sources: &'a SourceMap,
    options: Options,
    /// In the current statement.
    checks_bounds: bool,
    /// The procedures whose addresses the code so far needs.
    wanted: Vec<SymbolId>,
    module: hir::Module,
    areas: HashMap<sema::AreaId, hir::GlobalId>,
    constants: HashMap<Vec<u8>, hir::GlobalId>,
    origins: origins::Origins,
    /// The functions that were made for the compiler's own use.
    helpers: Vec<hir::FunctionId>,
    /// The internal procedures that take a pointer to their host's variables.
    linked: Vec<SymbolId>,
    frame: Frame<'a>,
    /// The statement being lowered.
    span: Span,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Lowering<'a> {
    fn symbol(&self, id: SymbolId) -> &'a Symbol {
        &self.program.symbols[id]
    }

    fn refuse(&mut self, span: Span, feature: impl std::fmt::Display) {
        self.diagnostics.extend(fortile_source::unsupported::<()>(span, feature).err());
    }
}

/// The type in which a value is stored; a logical is an integer there.
fn stored(ty: Type) -> Ty {
    match ty {
        Type::Integer(kind) | Type::Logical(kind) => Ty::new(Kind::Integer, kind),
        Type::Real(kind) => Ty::new(Kind::Real, kind),
        Type::Complex(kind) => Ty::new(Kind::Complex, 2 * kind),
        Type::Procedure => Ty::PTR,
        Type::Typeless => Ty::I64,
        Type::Character | Type::Derived(_) => Ty::I8,
    }
}

fn int32(value: i64) -> Expr {
    Expr::Int(value, Ty::I32)
}

fn product(factors: &[Expr]) -> Expr {
    factors.iter().fold(1.into(), |product, factor| product * factor.clone())
}
