//! The record of each region. `docs/profiling.md` lists its fields.

use crate::{Region, instrument};
use fortile_analysis::{Race, Runner};
use fortile_hir::Site;
use fortile_polyhedral::{Change, Machine, NestReport, Outcome, Planned};
use fortile_source::{SourceMap, Span};
use fortile_tree::Program;
use serde_json::{Value, json};

pub struct Compilation<'a> {
    pub sources: &'a SourceMap,
    pub machine: Machine,
    pub reports: &'a [NestReport],
    pub planned: &'a [Planned],
    pub races: &'a [Race],
    /// As `--offload-arch` lists them.
    pub devices: String,
    /// Where the optimisation record goes, if it is asked for.
    pub record_file: String,
}

impl Region<'_> {
    /// It outlasts any edit that leaves the nest in its place among those of its procedure.
    fn key(&self, sources: &SourceMap) -> String {
        let file = sources.position(self.nest.span).and_then(|at| at.path.file_name()).unwrap_or_default();
        let name = format!("{}:{}:{}", file.display(), self.function, self.nest.index);
        uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_URL, name.as_bytes()).to_string()
    }
}

impl Compilation<'_> {
    fn line(&self, span: Span) -> usize {
        self.sources.position(span).map_or(0, |at| at.line)
    }

    fn target(&self, runner: Runner) -> &str {
        match runner {
            Runner::OneThread => "serial",
            Runner::Device if !self.devices.is_empty() => &self.devices,
            _ => "cpu-parallel",
        }
    }

    fn record(&self, program: &Program, number: usize, regions: &[Region]) -> (Value, Value) {
        let (region, nest) = (&regions[number], &regions[number].nest);
        let members = || region.with_members(regions);
        let whole = nest.span.to(members().last().unwrap_or(region).nest.span);
        let ends =
            [whole.start, whole.end.saturating_sub(1)].map(|start| self.sources.position(Span { start, ..whole }));
        let [lines, columns] = [ends.map(|at| at.map_or(0, |at| at.line)), ends.map(|at| at.map_or(0, |at| at.column))];
        let file = ends[0].map(|at| at.path.to_string_lossy()).unwrap_or_default();
        let (key, name) = (region.key(self.sources), &program.symbols[nest.procedure.symbol].name);

        let is_own = |site: Site| members().any(|member| site.nest == Some(member.id));
        let reports = || self.reports.iter().filter(|report| is_own(report.site));
        let planned = || self.planned.iter().filter(|planned| is_own(planned.site));
        let changes = reports()
            .flat_map(|report| if let Outcome::Transformed(changes) = &report.outcome { &changes[..] } else { &[] });
        let changes: Vec<Change> = changes.cloned().collect();
        let surveys: Option<Vec<_>> = members().map(|member| member.survey.as_ref()).collect();
        let expected = surveys.map_or(json!({}), |surveys| {
            json!({
                "operations": surveys.iter().map(|survey| survey.operations).sum::<f64>(),
                "bytes": surveys.iter().map(|survey| survey.bytes).sum::<f64>(),
                "speed_up": fortile_polyhedral::predicted_speed_up(surveys[0], &changes, self.machine),
            })
        });
        let mut outcomes: Vec<String> = reports().map(|report| report.outcome.to_string()).collect();
        outcomes.dedup();
        let (session, distance) = planned().find_map(|planned| planned.source.clone()).unwrap_or((String::new(), -1.0));
        let if_modelled = |text: &str| if region.survey.is_some() { text.to_string() } else { String::new() };
        let (loops, can_be_captured) = (nest.maps + nest.fors + nest.whiles, region.replay.is_some());
        let fields = json!({
            "record_version": fortile_abi::NEST_VERSION,
            "file_name": file, "function_name": name, "directory": std::env::current_dir().unwrap_or_default().to_string_lossy(),
            "line_begin": lines[0], "line_end": lines[1], "column_begin": columns[0], "column_end": columns[1],
            "element_id": number, "element_type": "loop", "target_type": self.target(nest.runner),
            "loopnest_index": nest.index, "region_uuid": key,
            "num_loops": loops, "num_maps": nest.maps, "num_fors": nest.fors, "num_whiles": nest.whiles, "max_depth": nest.depth,
            "is_perfectly_nested": nest.is_perfect, "is_perfectly_parallel": nest.maps == loops,
            "is_elementwise": nest.is_perfect && nest.maps == loops && nest.has_unit_steps, "has_side_effects": nest.has_side_effects,
            "source_loop_id": format!("{name}:{}", lines[0]),
            "member_loops_json": json!(members().map(|member| format!("{name}:{}", self.line(member.nest.span))).collect::<Vec<_>>()).to_string(),
            "scop_name": if_modelled(&format!("{}.{}", region.function, nest.index)),
            "scop_file": if_modelled(&self.record_file), "features_file": if_modelled(&self.record_file), "opt_report_file": self.record_file,
            "arg_capture_path": if can_be_captured { format!("{key}.f90") } else { String::new() },
            "expected_performance_json": expected.to_string(),
            "transfer_tuning_session_id": session, "vector_distance": distance,
            "optimisations": outcomes.join("; "),
        });

        let report = |report: &NestReport| {
            json!({
                "line": self.line(report.site.span), "outcome": report.outcome.to_string(), "schedule": report.schedule,
                "blamed_line": if let Outcome::Kept(_, blamed) = report.outcome { Some(self.line(blamed.span)) } else { None },
            })
        };
        let plan = |plan: &Planned| json!({ "line": self.line(plan.site.span), "model": plan.model, "features": plan.features, "recipe": plan.tuning });
        let race = |Race { is_proven, diagnostic }: &Race| json!({ "line": self.line(diagnostic.span), "is_proven": is_proven, "message": diagnostic.message });
        // Races are found before there is any HIR.
        let is_among_lines = |race: &&Race| (whole.start..whole.end).contains(&race.diagnostic.span.start);
        let details = json!({
            "model": region.survey.as_ref().map(|survey| &survey.model),
            "features": region.survey.as_ref().map(|survey| survey.features),
            "outcomes": reports().map(report).collect::<Vec<_>>(),
            "regions": planned().map(plan).collect::<Vec<_>>(),
            "races": self.races.iter().filter(is_among_lines).map(race).collect::<Vec<_>>(),
        });
        (fields, details)
    }
}

pub struct Records<'a> {
    regions: Vec<Region<'a>>,
    /// For each region the fields that a trace has, and what only the optimisation record has. A fused nest has none.
    records: Vec<Option<(Value, Value)>>,
}

impl<'a> Records<'a> {
    pub(crate) fn of(program: &Program, regions: Vec<Region<'a>>, compilation: &Compilation) -> Records<'a> {
        let record =
            |number: usize| (!regions[number].is_fused_away).then(|| compilation.record(program, number, &regions));
        Records { records: (0..regions.len()).map(record).collect(), regions }
    }

    pub fn optimisation_record(&self) -> String {
        let nests = self.records.iter().flatten().map(|(fields, details)| {
            Value::Object([fields, details].into_iter().filter_map(Value::as_object).flat_map(Clone::clone).collect())
        });
        format!("{:#}\n", json!({ "version": fortile_abi::NEST_VERSION, "nests": nests.collect::<Vec<_>>() }))
    }

    /// Has the program time each nest, and capture it if it can.
    pub fn instrument(&self, module: &mut fortile_hir::Module) {
        instrument::instrument(module, &self.regions, &self.records);
    }
}
