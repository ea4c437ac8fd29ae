//! Code for GPUs. The one emitter gives the `llvm` and `gpu` dialects, which then go to `nvvm` or to `spirv`.

pub mod instructions;
mod spirv;
mod spirv_folds;
mod spirv_ops;

use crate::builder::Builder;
use crate::declarations::Declarations;
use crate::module::Input;
use crate::{Options, Output, diagnostics, llvm};
use fortile_hir as hir;
use fortile_source::{Diagnostic, SourceMap, Span};
use melior::Context;
use melior::ir::operation::{OperationLike, OperationRef};
use melior::ir::{BlockLike, BlockRef, Module, RegionLike};
use melior::pass::{self, Pass, PassManager};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gpu {
    /// With the compute capability times ten.
    Ptx(u32),
    Spirv,
}

/// Marks the functions that the host launches.
pub const KERNEL: &str = "nvvm.kernel";

fn blocks<'c>(op: OperationRef<'c, 'c>) -> Vec<BlockRef<'c, 'c>> {
    let all =
        op.regions().flat_map(|region| std::iter::successors(region.first_block(), |block| block.next_in_region()));
    all.map(llvm::lasting).collect()
}

fn ops<'c>(block: BlockRef<'c, 'c>) -> Vec<OperationRef<'c, 'c>> {
    std::iter::successors(block.first_operation().map(llvm::lasting_op), |op| op.next_in_block().map(llvm::lasting_op))
        .collect()
}

fn name_of(op: OperationRef) -> String {
    op.name().as_string_ref().as_str().expect("op names are ASCII").into()
}

/// Nothing if a pass has reported an error.
fn run(context: &Context, module: &mut Module, under: Option<&str>, passes: Vec<Pass>) -> Option<()> {
    let manager = PassManager::new(context);
    let target = under.map_or(manager.as_operation_pass_manager(), |name| manager.nested_under(name));
    passes.into_iter().for_each(|pass| target.add_pass(pass));
    manager.run(module).ok()
}

fn printed(module: &Module) -> Vec<u8> {
    module.as_operation().to_string().into_bytes()
}

fn lower(context: &Context, mut module: Module, gpu: Gpu, output: Output) -> Result<Vec<u8>, Option<String>> {
    let tidy = vec![pass::transform::create_canonicalizer(), pass::transform::create_mem_2_reg()];
    module.as_operation().verify().then_some(()).and_then(|()| run(context, &mut module, None, tidy)).ok_or(None)?;
    let inner = llvm::lasting_op(module.body().first_operation().expect("it holds the GPU module"));
    match (gpu, output) {
        (Gpu::Ptx(_), Output::Mlir) => Ok(printed(&module)),
        (Gpu::Ptx(capability), _) => {
            let passes = vec![
                pass::conversion::create_gpu_ops_to_nvvm_ops(),
                pass::conversion::create_reconcile_unrealized_casts(),
            ];
            run(context, &mut module, Some("gpu.module"), passes).ok_or(None)?;
            llvm::ptx::generate(inner, capability, output)
        }
        (Gpu::Spirv, Output::LlvmIr) => Err(Some("SPIR-V is not made through LLVM IR; use -S or -emit-mlir".into())),
        (Gpu::Spirv, _) => {
            let mut module = Module::parse(context, &spirv::translate(inner)?).ok_or(None)?;
            spirv_folds::canonicalise(context, &mut module).ok_or(None)?;
            if output == Output::Mlir {
                return Ok(printed(&module));
            }
            run(context, &mut module, None, vec![pass::gpu::create_gpu_module_to_binary_pass()]).ok_or(None)?;
            Ok(llvm::object_bytes(module.body().first_operation().expect("it holds the binary")))
        }
    }
}

/// As `compile` does for the host. PTX is text and SPIR-V is not, whether an object or assembly is asked for.
pub fn compile_for_gpu(
    program: &hir::Module,
    sources: &SourceMap,
    options: &Options,
    gpu: Gpu,
    output: Output,
) -> (Option<Vec<u8>>, Vec<Diagnostic>) {
    let options = &Options { has_lines: false, finds_vectors: false, target: options.target.clone(), ..*options };
    let context = llvm::gpu_context();
    let (reports, module) = (diagnostics::Reports::attach(&context), Module::parse(&context, "gpu.module @device {}"));
    let module = module.expect("it is spelled rightly");
    let body = blocks(llvm::lasting_op(module.body().first_operation().expect("it was parsed")))[0];
    let (mut code, mut declarations) = (Builder::new(&context, body, options), Declarations::new(program, options));
    let input = Input { program, sources, options, gpu: Some(gpu), part: &crate::parts::Part::whole(program) };
    let mut diagnostics = crate::module::emit(&mut code, &mut declarations, input);
    let output = if output == Output::Object { Output::Assembly } else { output };
    let failed = |message: Option<String>| {
        diagnostics.extend(message.map(|message| Diagnostic::error(Span::default(), message)))
    };
    let bytes = lower(&context, module, gpu, output).map_err(failed).ok();
    diagnostics.extend(reports.located(sources));
    (bytes, diagnostics)
}
