//! The loop optimiser: HIR in, HIR out. `docs/optimiser.md` describes its stages and its rules.

mod analysis;
mod dependences;
mod generate;
pub mod gpu;
mod legality;
mod model;
mod outermost;
mod plan;
mod recipe;
mod region;
mod report;
mod rewrite;
mod storage;
mod survey;
mod teams;
mod tuning;
mod walk;
mod worksharing;

use fortile_hir::{Expr, Function, FunctionId, Module, Origin, Site, edit};
pub use outermost::{OutermostLoop, outermost_loops};
use rayon::iter::{IntoParallelRefMutIterator, ParallelIterator};
pub use report::{Change, NestReport, Outcome, Reason, distinct};
pub use survey::{Survey, predicted_speed_up, survey};
pub use tuning::{Entry, FEATURES, Planned, Strategy, Tuning};

/// What the cost model knows about the target.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub vector_bytes: u32,
    pub vector_registers: u32,
    pub has_fma: bool,
    pub l1_bytes: u64,
    pub l2_bytes: u64,
}

impl Machine {
    /// An x86-64 processor, whose widest vectors tell its generation.
    pub fn new(vector_bytes: u32, l1_bytes: u64, l2_bytes: u64) -> Machine {
        let vector_registers = if vector_bytes == 64 { 32 } else { 16 };
        Machine { vector_bytes, vector_registers, has_fma: vector_bytes >= 32, l1_bytes, l2_bytes }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub machine: Machine,
    pub fast_math: bool,
}

/// Transforms the loops of every function, and says what became of each nest, in source order.
/// Also returns each region that was modelled, with the tuning that it got from `known`.
pub fn optimise(module: &mut Module, options: &Options, known: &[Entry]) -> (Vec<NestReport>, Vec<Planned>) {
    let mut last = 0;
    for statement in module.functions.iter().flat_map(|function| &function.body) {
        statement.walk_places(&mut |place, _| {
            if let Some(Origin::Object(number)) = place.as_memory().map(|memory| memory.origin) {
                last = last.max(number);
            }
        });
    }
    let threadprivate = module.globals.iter().filter(|(_, global)| global.is_threadprivate);
    let (threadprivate, symbols) = (Vec::from_iter(threadprivate.map(|(id, _)| Expr::Global(id))), &module.symbols);
    let optimise_one = |function: &mut Function| {
        let (origins, budget) = (edit::Origins { last }, region::budget_for(function));
        let mut setting = region::Setting {
            options,
            symbols,
            origins,
            threadprivate: &threadprivate,
            known,
            planned: Vec::new(),
            budget,
        };
        let inlined = |&(site, callee): &(Site, FunctionId)| {
            NestReport::new(
                site,
                Outcome::Transformed(vec![Change::Inlined { procedure: symbols[callee].shown_name().into() }]),
            )
        };
        let mut reports: Vec<_> = function.inlined.iter().map(inlined).collect();
        reports.extend(walk::optimise_function(function, &mut setting));
        rewrite::reservations::expand(function);
        (reports, setting.planned)
    };
    let (reports, planned): (Vec<_>, Vec<_>) = module.functions.par_iter_mut().map(optimise_one).unzip();
    let mut reports = reports.concat();
    reports.sort_by_key(|report| report.site.span.start);
    (report::distinct(reports), planned.concat())
}

#[cfg(test)]
mod tests {
    use super::{Machine, Options, Outcome, Reason, optimise};
    use fortile_hir::edit::{self, Code};
    use fortile_hir::{Function, Header, Module, Routine, Site, SourceNest, StmtKind, Unroll};

    #[test]
    fn each_nest_is_reported_under_its_own_id() {
        let (mut module, mut function) = (Module::default(), Function::default());
        let sites = [(); 2].map(|()| Site { nest: Some(module.nests.alloc(SourceNest::default())), ..Site::default() });
        for site in sites {
            let mut code = Code::new(site);
            code.call(None, Routine::Pause, Vec::new());
            for name in ["i", "j"] {
                let body = std::mem::take(&mut code.block);
                let index = edit::counter_place(edit::counter(&mut function, name));
                let header = Header { index, lower: 1.into(), upper: 100.into(), step: 1.into() };
                code.push(StmtKind::Do(Box::new(header), Unroll::default(), body));
            }
            function.body.extend(code.block);
        }
        module.functions.push(function);
        let options = Options { machine: Machine::new(32, 32 << 10, 512 << 10), fast_math: false };
        let reports = optimise(&mut module, &options, &[]).0.into_iter().map(|report| (report.site, report.outcome));
        assert_eq!(Vec::from_iter(reports), sites.map(|site| (site, Outcome::Kept(Reason::Call, site))));
    }
}
