//! Takes one region through the stages: model, plan, check, generate, guard.

use crate::analysis::liveness::Live;
use crate::analysis::measures::size;
use crate::analysis::strides::UnitStrides;
use crate::dependences::Dependences;
use crate::generate::{Workshop, generate};
use crate::model::{self, Refusal, SerialForm};
use crate::rewrite::in_turn;
use crate::{Change, NestReport, Options, Outcome, Reason, legality, plan, teams};
use fortile_hir::edit::{self, Code, Heap, Origins};
use fortile_hir::{Block, Expr, Function, FunctionSymbols, Op, Routine, Stmt, Unroll};
use fortile_isl::Context;

/// isl's operations for one region. The largest nests in the tests take about a fifth of this.
pub const BUDGET: u64 = 6_000_000;
/// What a procedure may spend beyond that, for each node of its expressions.
const BUDGET_PER_NODE: u64 = 2000;

/// What the optimiser keeps for one function.
pub struct Setting<'a> {
    pub options: &'a Options,
    pub symbols: &'a FunctionSymbols,
    pub origins: Origins,
    /// The addresses of threadprivate globals.
    pub threadprivate: &'a [Expr],
    pub known: &'a [crate::Entry],
    pub planned: Vec<crate::Planned>,
    /// The operations that isl has left.
    pub budget: u64,
}

pub fn budget_for(function: &Function) -> u64 {
    BUDGET + BUDGET_PER_NODE * size(&function.body) as u64
}

impl Setting<'_> {
    fn context(&self) -> Context {
        // To isl, zero means no limit.
        Context::new(self.budget.clamp(1, BUDGET))
    }

    pub fn with_isl<T>(&mut self, work: impl FnOnce(&mut Self, &Context) -> T) -> T {
        let context = self.context();
        let result = work(self, &context);
        self.budget = self.budget.saturating_sub(context.spent(BUDGET));
        result
    }
}

/// New code for a region, which still needs the original behind it.
pub struct Replacement {
    pub report: NestReport,
    block: Block,
    heap: Heap,
    /// When it is right and is expected to pay.
    condition: Expr,
    /// The most threads for which it is expected to pay, if it starts teams.
    parallelism: Option<Expr>,
}

pub fn optimise(
    function: &mut Function,
    setting: &mut Setting,
    context: &Context,
    region: &[Stmt],
    live_after: &Live,
) -> Result<Replacement, Refusal> {
    let (site, mut form) = (region[0].site, SerialForm::of(function, region, setting.threadprivate)?);
    teams::check(region)?;
    let UnitStrides { block, conditions: mut assumptions } = UnitStrides::assume(&form.body);
    let mut changes = Vec::from_iter((!assumptions.is_empty()).then_some(Change::VersionedForUnitStride));
    form.body = block;
    let model = model::extract(function, form, live_after)?;
    let dependences = Dependences::new(&model, context);
    let blame = |reason| (reason, site);
    let planned = crate::Planned::of(&model, site, setting.known);
    let options = Options { machine: planned.tuning.applied_to(setting.options.machine), ..*setting.options };
    let plan = plan::plan(&dependences, &options, &planned.tuning);
    let tile_vectors = planned.tuning.tile_vectors.into();
    setting.planned.push(planned);
    let plan = plan.map_err(blame)?;
    for (id, shared) in model.loops.iter().enumerate().filter(|(_, known)| known.is_shared) {
        if legality::carries_dependence(&dependences, id).map_err(blame)? {
            return Err((Reason::Race, shared.site));
        }
    }
    let homes = legality::check_whole(&dependences, &plan.recipe).map_err(blame)?;
    let mut workshop =
        Workshop { function, origins: &mut setting.origins, context, machine: options.machine, tile_vectors, site };
    let output = generate(&mut workshop, &model, &plan.recipe, &homes).map_err(blame)?;
    if plan.changes.is_empty() && output.changes.is_empty() {
        return Err(blame(Reason::NoGain));
    }
    for change in plan.changes.into_iter().chain(output.changes) {
        changes.extend((!changes.contains(&change)).then_some(change));
    }
    // Each test is made only if those before it pass: the sizes may overflow until the parameters are known to be small.
    assumptions.extend(model.assumptions.iter().cloned().chain(plan.pays_if));
    let condition = in_turn(assumptions);
    let report =
        NestReport { site, outcome: Outcome::Transformed(changes), schedule: output.schedule, ast: output.ast };
    let parallelism = plan.parallelism.filter(|_| model.loops.iter().any(|known| known.is_shared));
    Ok(Replacement { report, block: output.block, heap: output.heap, condition, parallelism })
}

impl Replacement {
    pub fn guarded(self, function: &mut Function, mut original: Block) -> Block {
        // Sweeps that fit the cache are as hot as any. Other nests fall back only when they are small, or odd.
        let is_sweep = |change: &Change| matches!(change, Change::TimeTiled { .. } | Change::Blocked { .. });
        if !matches!(&self.report.outcome, Outcome::Transformed(changes) if changes.iter().any(is_sweep)) {
            edit::keep_rolled(&mut original, Unroll::Never);
        }
        let mut code = Code::new(self.report.site);
        let mut condition = self.condition;
        if let Some(parallelism) = self.parallelism {
            let threads = code.query(function, Routine::OmpGetMaxThreads);
            condition = condition.conditional(threads.binary(Op::Le, parallelism), false.into());
        }
        if self.heap.is_empty() {
            code.branch(condition, self.block, original);
            return code.block;
        }
        let (is_done, mut attempt) = (function.temporary("is_done", fortile_hir::Ty::BOOL), code.inner());
        attempt.block = self.block;
        attempt.assign(&is_done, true.into());
        code.assign(&is_done, false.into());
        code.branch(condition, self.heap.lend(attempt.block, Vec::new(), code.site), Vec::new());
        code.branch(edit::all([!is_done.load()]), original, Vec::new());
        code.block
    }
}
