//! Runs LLVM's passes and our own in their order.

use super::bulk::{self, Savings};
use super::unit::Unit;
use super::{c_string, flags, interleaving, markers, nan_tests, prepare, vector_math, vectoriser_paths};
use crate::{Options, Sanitizer};
use fortile_hir as hir;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::transforms::pass_builder::{LLVMCreatePassBuilderOptions, LLVMDisposePassBuilderOptions, LLVMRunPasses};
use std::ffi::CStr;

const MODULE_ANALYSES: &str = "require<globals-aa>,require<profile-summary>";
/// Without this, LLVM aborts if a second round would find more to combine.
const COMBINE: &str = "instcombine<no-verify-fixpoint>";
const SWITCHES: &str = "switch-range-to-icmp;switch-to-arithmetic";

/// LLVM's pipeline for before a link is the first part of its default one: it inlines and simplifies.
fn before_vectoriser(level: u8) -> String {
    format!(
        "thinlto-pre-link<O{level}>,elim-avail-extern,rpo-function-attrs,recompute-globalsaa,\
         function<eager-inv>(drop-unnecessary-assumes,float2int,lower-constant-intrinsics,loop(loop-rotate,loop-deletion))"
    )
}

/// The rest of what `opt -print-pipeline-passes` lists, less the passes that need a profile or a hint of C's.
fn from_vectoriser(level: u8) -> String {
    let (loops, blocks) = if level > 1 { ("", "slp-vectorizer,") } else { ("<vectorize-forced-only>", "") };
    format!(
        "{MODULE_ANALYSES},function<eager-inv>(\
             inject-tli-mappings,loop-vectorize{loops},drop-unnecessary-assumes,infer-alignment,loop-load-elim,{COMBINE},\
             simplifycfg<{SWITCHES};forward-switch-cond;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>,\
             {blocks}vector-combine,{COMBINE},loop-unroll<O{level}>,sroa<preserve-cfg>,infer-alignment,{COMBINE},\
             loop-mssa(licm),alignment-from-assumptions,instsimplify,div-rem-pairs,tailcallelim,\
             simplifycfg<{SWITCHES};hoist-loads-stores-with-cond-faulting;speculate-unpredictables>\
         ),globaldce,constmerge,rel-lookup-table-converter"
    )
}

impl Unit {
    pub fn optimise_for_host(&self, program: &hir::Module, options: &Options) -> Result<Savings, String> {
        let (keeps_flags, register_bytes) = (!options.fast_math, options.target.vector_bytes);
        self.simplify()?;
        let savings = if options.limits_effort {
            bulk::limit(self.ir(), program, || self.run_passes("function(loop-simplify),loop-extract"))?
        } else {
            Savings::default()
        };
        markers::replace_fences(self.ir());
        if keeps_flags {
            flags::guard_operations(self.ir());
        }
        let mut offered = markers::offer_vector_versions(self.ir());
        if options.vector_math {
            offered.extend(vector_math::offer(self.ir(), options));
        }
        self.ir().keep(&offered);
        let limit = interleaving::limit(program, register_bytes);
        self.optimise(options.level)?;
        drop(limit);
        self.ir().release();
        markers::resolve(self.ir(), register_bytes);
        if keeps_flags {
            flags::fill_unused(self.ir(), register_bytes);
        }
        if options.vector_math {
            vector_math::supply(self.ir(), options);
        }
        self.run_passes("strip-dead-prototypes")?;
        if cfg!(debug_assertions) {
            self.verify()?;
        }
        Ok(savings)
    }

    /// A GPU has no flags to keep, and no vectors.
    pub fn optimise_for_gpu(&self, level: u8) -> Result<(), String> {
        self.simplify()?;
        markers::replace_fences(self.ir());
        self.optimise(level)?;
        markers::resolve(self.ir(), 0);
        Ok(())
    }

    /// Puts variables in registers, and moves no operation.
    fn simplify(&self) -> Result<(), String> {
        self.run_passes("function(sroa,early-cse)")?;
        prepare::keep_indices_wide(self.ir());
        Ok(())
    }

    /// LLVM's `default` pipeline, in two halves because its C API cannot add a pass to it.
    fn optimise(&self, level: u8) -> Result<(), String> {
        self.run_passes(&before_vectoriser(level))?;
        vectoriser_paths::cut(self.ir());
        self.run_passes(&from_vectoriser(level))?;
        nan_tests::separate_kinds(self.ir());
        Ok(())
    }

    fn run_passes(&self, pipeline: &str) -> Result<(), String> {
        // SAFETY: the options and the error are disposed of after their last use.
        unsafe {
            let settings = LLVMCreatePassBuilderOptions();
            let error = LLVMRunPasses(self.module, c_string(pipeline).as_ptr(), self.machine, settings);
            LLVMDisposePassBuilderOptions(settings);
            if error.is_null() {
                return Ok(());
            }
            let message = LLVMGetErrorMessage(error);
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            LLVMDisposeErrorMessage(message);
            Err(text)
        }
    }

    /// After the optimiser, so that only the accesses which are left are checked.
    pub fn instrument(&self, sanitizer: Sanitizer) -> Result<(), String> {
        self.run_passes(if sanitizer == Sanitizer::Thread { "tsan-module,function(tsan)" } else { "asan" })?;
        // GCC's runtime lacks these names, and watches the C library's functions instead.
        for name in ["memcpy", "memmove", "memset"] {
            self.ir().named(&format!("__tsan_{name}")).into_iter().for_each(|own| own.become_known_as(self.ir(), name));
        }
        Ok(())
    }
}
