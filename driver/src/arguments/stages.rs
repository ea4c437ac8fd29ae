//! The options that each stage gets from the flags.

use super::Arguments;
use crate::machine;
use fortile_analysis::RaceOptions;
use fortile_modfile::Bodies;
use fortile_types::{Concurrency, DefaultKinds, Presets};
use std::path::PathBuf;

impl Arguments {
    pub fn module_search(&self) -> fortile_modfile::Search {
        let others = [PathBuf::from(".")].into_iter().chain(self.include_dirs.iter().cloned());
        let folders = self.module_dir.iter().cloned().chain(others).collect();
        // The text of a body does not say what these flags made of it.
        let is_standard =
            self.dialect.default_kinds() == DefaultKinds::default() && self.dialect.presets() == Presets::default();
        let rounds_as_usual = !self.fast_math() && self.ffp_contract != "off";
        let bodies = if self.inlines() && is_standard && rounds_as_usual { Bodies::Included } else { Bodies::LeftOut };
        fortile_modfile::Search {
            folders,
            builtin_sources: fortile_runtime::MODULES,
            bodies,
            externals: Default::default(),
        }
    }

    pub fn types_options(&self) -> fortile_types::Options {
        fortile_types::Options {
            openmp: self.openmp(),
            device_traits: self.devices().traits(),
            implicit_none: self.dialect.fimplicit_none,
            default_kinds: self.dialect.default_kinds(),
            literals_wrap: self.dialect.fno_range_check,
            underscores: self.dialect.underscores(),
            presets: self.dialect.presets(),
            saves_locals: self.dialect.fno_automatic,
            all_recursive: self.dialect.frecursive,
            concurrency: match self.fdo_concurrent_to_openmp.as_str() {
                "host" => Concurrency::Host,
                "device" => Concurrency::Device,
                _ => Concurrency::Serial,
            },
            command_line: self.flags.clone(),
        }
    }

    /// Nothing if races are not looked for.
    pub fn race_options(&self) -> Option<RaceOptions> {
        let reports_unproven = self.reports_missed("race");
        let finds_unproven = reports_unproven || self.follows_nests();
        let options = RaceOptions { proven_are_errors: self.races_are_errors, reports_unproven, finds_unproven };
        (self.fopenmp && !self.no_race_warnings).then_some(options)
    }

    pub fn scalarise_options(&self) -> fortile_scalarise::Options {
        fortile_scalarise::Options {
            offloads: !self.devices().is_empty(),
            captures: self.fprofile_loops,
            checks_bounds: self.checks_bounds(),
            checks_status: self.checks("pointer"),
            checks_steps: self.checks("do"),
            describes_variables: self.g_level > 1 || self.g_dwarf.is_some(),
            is_optimised: self.level() > 0,
            optimises_loops: self.optimises_loops(),
            inlines: self.inlines(),
            asks_for_huge_pages: !self.fno_huge_pages,
            traps: self.traps(),
            conversion: self.dialect.byte_order(),
        }
    }

    pub fn offload_options<'a>(&self, file: &'a str) -> fortile_offload::Options<'a> {
        fortile_offload::Options { file, kinds: self.devices().kinds(), optimises: self.optimises_loops() }
    }

    pub fn optimiser_options(&self) -> fortile_polyhedral::Options {
        fortile_polyhedral::Options { machine: machine::describe(self), fast_math: self.fast_math() }
    }

    pub fn emitter_options(&self) -> fortile_mlir::Options {
        let target = self.march.target.clone();
        fortile_mlir::Options {
            target: self.mtune.iter().fold(target, |target, tuning| target.tuned_for(&tuning.target)),
            limits_effort: !self.fno_optimization_limits,
            contracts: self.ffp_contract != "off",
            has_lines: self.is_debugged() || self.fsanitize.is_some(),
            sanitizer: self.sanitizer(),
            dwarf_version: self.g_dwarf,
            level: self.level(),
            fast_math: self.fast_math(),
            finds_vectors: self.reports_loops(),
            vector_math: !self.fno_vector_math,
            offloads: !self.devices().is_empty(),
        }
    }
}
