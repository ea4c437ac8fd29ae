//! Finds the regions of a function, from the outside in: where one cannot be improved, those within it are tried.

use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::measures::has_loop;
use crate::analysis::strides::UnitStrides;
use crate::model::Refusal;
use crate::region::{self, Setting};
use crate::worksharing::Sharing;
use crate::{Change, NestReport, Outcome, Reason};
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, Function, Label, Leaf, Place, Stmt, StmtKind, jumps};
use std::collections::BTreeSet;
use std::slice;

/// The most statements that are tried for fusion at once.
const LONGEST_RUN: usize = 32;

pub fn optimise_function(function: &mut Function, setting: &mut Setting) -> Vec<NestReport> {
    if !has_loop(&function.body) || function.is_too_deep_to_optimise() {
        return Vec::new();
    }
    let body = std::mem::take(&mut function.body);
    let (mut at_end, mut always) = (Live::default(), Live::default());
    function.result.into_iter().for_each(|result| at_end.insert(result));
    for statement in &body {
        statement.walk(&mut |inner| match inner.as_construct() {
            // A task may run at any later time, and a cancellation is a jump that liveness does not follow.
            Some(task) if matches!(task.leaf, Leaf::Task | Leaf::Taskloop | Leaf::Target) => {
                task.captured().iter().filter_map(Place::as_var).for_each(|var| always.insert(var));
            }
            Some(exit) if matches!(exit.leaf, Leaf::Cancel | Leaf::CancellationPoint) => {
                function.vars.iter().for_each(|(var, _)| always.insert(var));
            }
            _ => {}
        });
    }
    let (liveness, side_entrances) = (Liveness::of(&body, &at_end), jumps::side_entrances(&body));
    let mut walker =
        Walker { function, setting, liveness, always, side_entrances, is_reported: false, reports: Vec::new() };
    walker.function.body = walker.block(body, &at_end);
    walker.reports
}

struct Walker<'a, 's> {
    function: &'a mut Function,
    setting: &'a mut Setting<'s>,
    liveness: Liveness,
    /// What another thread or task may read at any time.
    always: Live,
    side_entrances: BTreeSet<Label>,
    /// Whether an enclosing nest already says why it was kept.
    is_reported: bool,
    reports: Vec<NestReport>,
}

impl Walker<'_, '_> {
    fn block(&mut self, mut block: Block, after: &Live) -> Block {
        // Each link of a chain of `else if` holds all the later ones, so to search or copy it would take quadratic time.
        if let [leading @ .., Stmt { kind: StmtKind::If(_, then, otherwise), .. }] = &mut block[..]
            && !has_loop(leading)
        {
            for arm in [then, otherwise] {
                *arm = self.block(std::mem::take(arm), after);
            }
            return block;
        }
        if !has_loop(&block) {
            return block;
        }
        let (afters, mut optimised, mut position) = (self.liveness.after_each(&block, after), Vec::new(), 0);
        while position < block.len() {
            let run = &block[position..position + fusible_run(&block[position..])];
            if run.len() > 1
                && let Ok(fused) = self.replace(run, &afters[position + run.len() - 1], |_| run.to_vec())
            {
                optimised.extend(fused);
                position += run.len();
            } else {
                optimised.extend(self.statement(&block[position], &afters[position]));
                position += 1;
            }
        }
        optimised
    }

    fn statement(&mut self, statement: &Stmt, after: &Live) -> Block {
        let leaf = statement.as_construct().map(|construct| construct.leaf);
        match (&statement.kind, leaf) {
            (_, Some(Leaf::Do)) if let Some(sharing) = Sharing::of(statement) => {
                self.shared_loop(statement, &sharing, after)
            }
            (StmtKind::Do(..), _) | (_, Some(Leaf::Simd)) => self.nest(statement, after),
            (_, Some(Leaf::Parallel)) if is_sweeping(statement) => self.nest(statement, after),
            _ => self.descend(statement.clone(), after),
        }
    }

    /// Optimises the blocks of a statement that itself stays as it is.
    fn descend(&mut self, mut statement: Stmt, after: &Live) -> Block {
        let (inside, always, known_vars) =
            (self.liveness.inside(&statement, after), self.always.clone(), self.function.vars.len());
        let owner =
            statement.as_construct().filter(|construct| construct.is_outlined() || construct.leaf == Leaf::Taskloop);
        let owns_new_vars = owner.is_some();
        owner
            .iter()
            .flat_map(|owner| owner.captured())
            .filter_map(|place| place.as_var())
            .for_each(|var| self.always.insert(var));
        let is_wrapper = statement.as_construct().is_some_and(|construct| {
            matches!(construct.leaf, Leaf::Do | Leaf::Simd | Leaf::Loop | Leaf::Distribute | Leaf::Taskloop)
        });
        for inner in statement.blocks_mut() {
            let block = std::mem::take(inner);
            // A loop construct must go on holding nothing but its nest.
            *inner = if is_wrapper {
                block.into_iter().flat_map(|only| self.descend(only, &inside)).collect()
            } else {
                self.block(block, &inside)
            };
        }
        self.always = always;
        if let StmtKind::Omp(construct) = &mut statement.kind
            && owns_new_vars
        {
            let used: Vec<_> = construct.captured().iter().filter_map(Place::as_var).collect();
            construct.locals.extend(used.into_iter().filter(|var| var.into_raw().into_u32() as usize >= known_vars));
        }
        vec![statement]
    }

    /// New code for a region, with what `original` gives for the cases that it does not cover.
    fn replace(
        &mut self,
        region: &[Stmt],
        after: &Live,
        original: impl FnOnce(&mut Self) -> Block,
    ) -> Result<Block, Refusal> {
        if !jumps::labels(region).is_disjoint(&self.side_entrances) {
            return Err((Reason::EarlyExit, region[0].site));
        }
        let replacement = region::optimise(self.function, self.setting, region, &after.clone().with(&self.always))?;
        self.reports.push(replacement.report.clone());
        let was_reported = std::mem::replace(&mut self.is_reported, true);
        let original = original(self);
        self.is_reported = was_reported;
        Ok(replacement.guarded(self.function, original))
    }

    fn nest(&mut self, nest: &Stmt, after: &Live) -> Block {
        self.improved(nest, after).unwrap_or_else(|refusal| self.keeping(nest, refusal, |this| this.kept(nest, after)))
    }

    fn improved(&mut self, nest: &Stmt, after: &Live) -> Result<Block, Refusal> {
        if nest.loop_depth() < 2 {
            return Err((Reason::NoGain, nest.site));
        }
        // The loops of a team are slow until they are walked by rows, even as a last resort.
        let has_team = nest.any(|inner| is_construct(inner, Leaf::Parallel));
        self.replace(slice::from_ref(nest), after, |this| {
            if has_team { this.descend(nest.clone(), after) } else { vec![nest.clone()] }
        })
    }

    /// Reports the refusal, unless it would only repeat or contradict what is said of the loops around or inside.
    fn keeping(&mut self, nest: &Stmt, (reason, blamed): Refusal, inner: impl FnOnce(&mut Self) -> Block) -> Block {
        let (was_reported, earlier) = (std::mem::replace(&mut self.is_reported, true), self.reports.len());
        let block = inner(self);
        self.is_reported = was_reported;
        let is_scheduled = self.reports[earlier..].iter().any(|report| !report.schedule.is_empty());
        if !was_reported && !is_scheduled && nest.loop_depth() > 1 {
            self.reports.push(NestReport::new(nest.site, Outcome::Kept(reason, blamed)));
        }
        block
    }

    /// A version of the nest for contiguous arrays, if it needs one and can be copied.
    fn unit_strides(&self, nest: &Stmt) -> Option<UnitStrides> {
        let block = slice::from_ref(nest);
        let is_heavy = |inner: &Stmt| {
            inner.as_construct().is_some_and(|construct| !matches!(construct.leaf, Leaf::Simd | Leaf::Atomic))
        };
        let is_innermost_or_plain =
            nest.loop_depth() == 1 || !nest.any(|inner| matches!(inner.kind, StmtKind::Call { .. }));
        let can_be_copied = !nest.any(is_heavy) && jumps::labels(block).is_disjoint(&self.side_entrances);
        let version = (can_be_copied && is_innermost_or_plain).then(|| UnitStrides::assume(block))?;
        (!version.conditions.is_empty()).then_some(version)
    }

    /// Keeps the outermost loop of a nest, and improves what it can within.
    fn kept(&mut self, nest: &Stmt, after: &Live) -> Block {
        let Some(UnitStrides { mut block, conditions }) = self.unit_strides(nest) else {
            return self.descend(nest.clone(), after);
        };
        self.reports.push(NestReport::new(nest.site, Outcome::Transformed(vec![Change::VersionedForUnitStride])));
        let (mut code, general) = (Code::new(nest.site), jumps::duplicate(self.function, slice::from_ref(nest)));
        code.branch(edit::all(conditions), self.descend(block.remove(0), after), general);
        code.block
    }

    fn shared_loop(&mut self, statement: &Stmt, sharing: &Sharing, after: &Live) -> Block {
        let in_construct = self.liveness.inside(statement, after);
        let in_nest = sharing.simd.map_or(in_construct.clone(), |simd| self.liveness.inside(simd, &in_construct));
        let (between_rectangles, rectangle) =
            (self.liveness.inside(sharing.nest, &in_nest), sharing.rectangle(self.function));
        let is_rewritten =
            sharing.saves_divisions() || (sharing.has_fixed_chunks() && self.unit_strides(&rectangle.loops).is_some());
        let loops = match self.improved(&rectangle.loops, &between_rectangles) {
            Ok(loops) => loops,
            Err(refusal) if is_rewritten => {
                self.keeping(&rectangle.loops, refusal, |this| this.kept(&rectangle.loops, &between_rectangles))
            }
            Err(refusal) => {
                return self.keeping(&rectangle.loops, refusal, |this| this.descend(statement.clone(), after));
            }
        };
        if sharing.saves_divisions() {
            self.reports.push(NestReport::new(sharing.nest.site, Outcome::Transformed(vec![Change::WalkedByRows])));
        }
        sharing.rebuild(self.function, rectangle, loops)
    }
}

fn is_construct(statement: &Stmt, leaf: Leaf) -> bool {
    statement.as_construct().is_some_and(|construct| construct.leaf == leaf)
}

/// Whether a parallel region runs its worksharing loops again and again.
fn is_sweeping(parallel: &Stmt) -> bool {
    let repeats_work =
        |inner: &Stmt| matches!(inner.kind, StmtKind::Do(..)) && inner.any(|part| is_construct(part, Leaf::Do));
    parallel.blocks().into_iter().flatten().any(repeats_work)
}

/// How many statements at the start of the block are nests of one depth, with only their set-up between them.
fn fusible_run(block: &[Stmt]) -> usize {
    let depth = block[0].loop_depth();
    let is_plain = |inner: &Stmt| matches!(inner.kind, StmtKind::Do(..) | StmtKind::Assign(..) | StmtKind::If(..));
    let is_nest = |statement: &Stmt| {
        matches!(statement.kind, StmtKind::Do(..))
            && statement.loop_depth() == depth
            && !statement.any(|inner| !is_plain(inner))
    };
    if !is_nest(&block[0]) {
        return 1;
    }
    let run = block
        .iter()
        .take(LONGEST_RUN)
        .take_while(|statement| is_nest(statement) || matches!(statement.kind, StmtKind::Assign(Place::Var(..), _)));
    run.enumerate().filter(|(_, statement)| is_nest(statement)).last().map_or(1, |(position, _)| position + 1)
}
