//! Follows each outermost nest through the optimiser by its id, and then describes and times it.

mod instrument;
mod record;
mod stretches;

pub use record::{Compilation, Records};

use fortile_analysis::{Nest, Replay, Summaries};
use fortile_hir::{Module, NestId};
use fortile_polyhedral::{Change, NestReport, Outcome, Survey};
use stretches::{function_of, has_code_of, with_code};

/// The outermost nests of one source, as they were before the optimiser.
pub struct Profile<'a> {
    summaries: &'a Summaries<'a>,
    regions: Vec<Region<'a>>,
}

struct Region<'a> {
    id: NestId,
    nest: Nest<'a>,
    /// The name of its function in the object file.
    function: String,
    survey: Option<Survey>,
    /// The numbers of the later nests that were fused into it.
    members: Vec<usize>,
    is_fused_away: bool,
    /// Of it and its members, once those are known.
    replay: Option<Replay>,
}

impl<'a> Region<'a> {
    fn with_members<'r>(&'r self, all: &'r [Region<'a>]) -> impl Iterator<Item = &'r Region<'a>> {
        [self].into_iter().chain(self.members.iter().map(|&member| &all[member]))
    }
}

impl<'a> Profile<'a> {
    /// `nests` are those that `module` was scalarised with.
    pub fn survey(summaries: &'a Summaries<'a>, nests: Vec<Nest<'a>>, module: &mut Module) -> Profile<'a> {
        let program = summaries.program;
        let ids: Vec<NestId> = module.nests.iter().map(|entry| entry.0).collect();
        let region = |(id, nest): (NestId, Nest<'a>)| {
            let function = program.symbols[nest.procedure.symbol].link_name.clone().unwrap_or_default();
            let survey = function_of(module, id).and_then(|function| {
                let code = with_code(&mut function.body, id, &mut |block, stretch| block[stretch].to_vec())?;
                fortile_polyhedral::survey(function, &code)
            });
            Region { id, nest, function, survey, members: Vec::new(), is_fused_away: false, replay: None }
        };
        Profile { summaries, regions: ids.into_iter().zip(nests).map(region).collect() }
    }

    /// For when the optimiser is done.
    pub fn records(mut self, module: &mut Module, compilation: &Compilation) -> Records<'a> {
        self.note_fusions(module);
        for number in 0..self.regions.len() {
            self.regions[number].replay = self.replay(number, compilation.reports);
        }
        Records::of(self.summaries.program, self.regions, compilation)
    }

    fn replay(&self, number: usize, reports: &[NestReport]) -> Option<Replay> {
        let members = || self.regions[number].with_members(&self.regions);
        // What is left of such an array cannot be saved.
        let shrinks = |report: &NestReport| {
            matches!(&report.outcome, Outcome::Transformed(all) if all.iter().any(|own| matches!(own, Change::Shrunk { .. })))
                && members().any(|member| report.site.nest == Some(member.id))
        };
        let parts: Vec<&Replay> = members().map(|member| member.nest.replay.as_ref()).collect::<Option<_>>()?;
        let whole = self.regions[number].nest.replay_through(self.summaries, &members().last()?.nest)?;
        let is_saved = whole.inputs.iter().all(|datum| parts.iter().any(|part| part.data.contains(datum)));
        (is_saved && !reports.iter().any(shrinks)).then_some(whole)
    }

    /// Finds out which nests the optimiser has made one.
    fn note_fusions(&mut self, module: &mut Module) {
        for number in 0..self.regions.len() {
            let (region, later) = self.regions[number..].split_first_mut().expect("it is in range");
            let Some(function) = function_of(module, region.id).filter(|_| !region.is_fused_away) else { continue };
            with_code(&mut function.body, region.id, &mut |block, stretch| {
                let is_inside = |other: NestId| block[stretch.clone()].iter().any(|part| has_code_of(part, other));
                for (other, number) in later.iter_mut().zip(number + 1..).take_while(|entry| is_inside(entry.0.id)) {
                    other.is_fused_away = true;
                    region.members.push(number);
                }
            });
        }
    }
}
