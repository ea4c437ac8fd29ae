//! Makes the versions of `target` regions and their procedures that devices run: HIR in, HIR out.

mod bare;
mod choices;
mod cpu;
mod devices;
mod gpu;
mod host_uses;
mod outline;
mod procedures;
mod records;
mod sides;
mod statics;

use fortile_abi::Kinds;
use fortile_hir::{Block, ClauseKind, Leaf, Module, Stmt};
use fortile_polyhedral::NestReport;
use fortile_source::{Diagnostic, SourceMap, Span};

pub use devices::{Architecture, Devices};
pub use records::{Images, Unit};

pub struct Options<'a> {
    /// The source, as messages are to name it.
    pub file: &'a str,
    pub kinds: Kinds,
    /// Whether loops may be reordered and tiled for a GPU.
    pub optimises: bool,
}

pub struct Prepared {
    /// It is complete once the GPU code is compiled.
    pub unit: Unit,
    /// Its exported functions are the kernels, and the procedures that other units may call.
    pub gpu: Module,
    pub reports: Vec<NestReport>,
}

fn refusal(span: Span, feature: impl std::fmt::Display) -> Diagnostic {
    fortile_source::unsupported::<()>(span, feature).expect_err("it is always an error")
}

fn statements(block: &[Stmt]) -> Vec<&Stmt> {
    let mut all = Vec::new();
    block.iter().for_each(|statement| statement.walk(&mut |inner| all.push(inner)));
    all
}

fn has_construct(block: &[Stmt], leaf: Leaf) -> bool {
    statements(block).iter().any(|inner| inner.as_construct().is_some_and(|construct| construct.leaf == leaf))
}

/// Replaces each statement, the inner ones first, by what `change` makes of it.
fn replace_statements(block: &mut Block, change: &mut impl FnMut(Stmt) -> Block) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(|inner| replace_statements(inner, change));
        block.extend(change(statement));
    }
}

/// Adds the CPU device's code and the runtime's records to the module. Nothing if it has no business with devices.
pub fn prepare(module: &mut Module, sources: &SourceMap, options: &Options) -> (Option<Prepared>, Vec<Diagnostic>) {
    let prepared = device_versions(module, sources, options);
    bare::prepare_host(module);
    if !options.kinds.is_empty() {
        module.functions.iter_mut().for_each(|function| sides::settle(&mut function.body, true));
    }
    prepared
}

fn device_versions(module: &mut Module, sources: &SourceMap, options: &Options) -> (Option<Prepared>, Vec<Diagnostic>) {
    let declared = procedures::Declarations::of(module);
    let mut diagnostics = host_uses::check(module, &declared);
    let shares_memory = module.requirements.iter().any(|known| known.0 == ClauseKind::UnifiedSharedMemory);
    let has_constructs =
        module.functions.iter().flat_map(|function| statements(&function.body)).any(outline::is_for_device);
    if !has_constructs && !declared.defines_any(module) && !shares_memory {
        return (None, diagnostics);
    }
    let mut unit = Unit::new(module, options.file, options.kinds, shares_memory);
    let (mut gpu, mut reports) = (Module::default(), Vec::new());
    if options.kinds.is_empty() {
        return (Some(Prepared { unit, gpu, reports }), diagnostics);
    }
    let mut regions = outline::regions(module, sources, &mut diagnostics);
    let procedures = procedures::for_device(module, &declared, &mut regions, &mut diagnostics);
    let code = regions.iter().map(|region| &region.function).chain(&procedures.functions);
    let mut statics = statics::Table::new(module, &declared, &procedures, code, shares_memory, &mut diagnostics);
    if options.kinds.contains(Kinds::CPU) {
        cpu::add_code(module, &mut regions, &procedures, &mut statics);
    }
    if options.kinds.intersects(Kinds::GPU) && diagnostics.is_empty() {
        let mut generator = gpu::Generator::new(module, sources, &procedures, &mut statics, options.optimises);
        (gpu, unit.needs, unit.footprint) = generator.module(&mut regions);
        diagnostics.append(&mut generator.diagnostics);
        reports = fortile_polyhedral::distinct(generator.reports);
    }
    unit.describe(module, &regions, &procedures, &statics);
    (Some(Prepared { unit, gpu, reports }), diagnostics)
}
