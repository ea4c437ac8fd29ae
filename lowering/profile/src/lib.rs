//! Follows each outermost nest through the optimiser by its id, and then describes and times it.

mod instrument;
mod record;
mod stretches;

pub use record::{Compilation, Records};

use fortile_analysis::Nest;
use fortile_hir::{Module, NestId};
use fortile_polyhedral::Survey;
use fortile_tree::Program;
use stretches::{function_of, has_code_of, with_code};

/// The outermost nests of one source, as they were before the optimiser.
pub struct Profile<'a> {
    program: &'a Program,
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
}

impl<'a> Profile<'a> {
    /// `nests` are those that `module` was scalarised with.
    pub fn survey(program: &'a Program, nests: Vec<Nest<'a>>, module: &mut Module) -> Profile<'a> {
        let ids: Vec<NestId> = module.nests.iter().map(|entry| entry.0).collect();
        let region = |(id, nest): (NestId, Nest<'a>)| {
            let function = program.symbols[nest.procedure.symbol].link_name.clone().unwrap_or_default();
            let survey = function_of(module, id).and_then(|function| {
                let code = with_code(&mut function.body, id, &mut |block, stretch| block[stretch].to_vec())?;
                fortile_polyhedral::survey(function, &code)
            });
            Region { id, nest, function, survey, members: Vec::new(), is_fused_away: false }
        };
        Profile { program, regions: ids.into_iter().zip(nests).map(region).collect() }
    }

    /// For when the optimiser is done.
    pub fn records(mut self, module: &mut Module, compilation: &Compilation) -> Records<'a> {
        self.note_fusions(module);
        Records::of(self.program, self.regions, compilation)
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
