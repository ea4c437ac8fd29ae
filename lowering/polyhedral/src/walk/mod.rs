//! Finds the regions of a function, from the outside in: where one cannot be improved, those within it are tried.

mod vectors;

use crate::analysis::effort::is_costly;
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::measures::{has_loop, is_loop};
use crate::analysis::strides::UnitStrides;
use crate::model::Refusal;
use crate::region::{self, Setting};
use crate::rewrite::sweeps::{self, LocalArrays, Surroundings, Team};
use crate::rewrite::{columns, invariants, reservations, rows, unrolled, while_loops};
use crate::worksharing::Sharing;
use crate::{Change, NestReport, Options, Outcome, Reason, Strategy, Tuning};
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, ClauseKind, Function, Label, Leaf, Place, Site, Stmt, StmtKind, Unroll, jumps};
use std::collections::BTreeSet;
use std::slice;

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Nests,
    /// Takes the loops that the first pass has made too.
    InnermostLoops,
    /// Statements that differ only in their rows.
    Unrolled,
    /// Comes last, since it hides from the others what the loops read.
    Invariants,
}

pub fn optimise_function(function: &mut Function, setting: &mut Setting) -> Vec<NestReport> {
    let (has_loops, has_unrolled) = (has_loop(&function.body), unrolled::may_have_one(&function.body));
    if function.is_strict || !(has_loops || has_unrolled) || function.is_too_deep_to_optimise() {
        return Vec::new();
    }
    while_loops::make_counted(&mut function.body);
    let local_arrays = LocalArrays::of(&function.body);
    reservations::hoist(&mut function.body);
    [Pass::Nests, Pass::InnermostLoops, Pass::Unrolled, Pass::Invariants]
        .into_iter()
        .filter(|&pass| if pass == Pass::Unrolled { has_unrolled } else { has_loops })
        .flat_map(|pass| walk(function, setting, &local_arrays, pass))
        .collect()
}

fn walk(function: &mut Function, setting: &mut Setting, local_arrays: &LocalArrays, pass: Pass) -> Vec<NestReport> {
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
    let mut walker = Walker {
        function,
        setting,
        pass,
        liveness,
        always,
        side_entrances,
        local_arrays,
        tuning: Tuning::default(),
        team: None,
        is_in_loop: false,
        is_reported: false,
        reports: Vec::new(),
    };
    walker.function.body = walker.block(body, &at_end);
    walker.reports
}

struct Walker<'a, 's> {
    function: &'a mut Function,
    setting: &'a mut Setting<'s>,
    pass: Pass,
    liveness: Liveness,
    /// What another thread or task may read at any time.
    always: Live,
    side_entrances: BTreeSet<Label>,
    local_arrays: &'a LocalArrays,
    /// Of the innermost region around that has a model.
    tuning: Tuning,
    team: Option<Team>,
    is_in_loop: bool,
    /// Whether an enclosing nest already says why it was kept.
    is_reported: bool,
    reports: Vec<NestReport>,
}

impl Walker<'_, '_> {
    fn block(&mut self, mut block: Block, after: &Live) -> Block {
        if self.pass == Pass::Unrolled {
            return self.with_unrolled_packed(block, after);
        }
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
            // A run starts with all the assignments before its first loop.
            let follows_assignment =
                position > 0 && matches!(block[position - 1].kind, StmtKind::Assign(Place::Var(..), _));
            let follows_barrier = block[..position].last().is_some_and(ends_with_barrier);
            let fused = (self.pass == Pass::Nests && !follows_assignment && self.tuning.allows(Strategy::Fuse))
                .then(|| self.fused(&block[position..], &afters[position..], follows_barrier));
            let (code, length) =
                fused.flatten().unwrap_or_else(|| (self.statement(&block[position], &afters[position]), 1));
            optimised.extend(code);
            position += length;
        }
        optimised
    }

    /// New code for the first statements of a block, and how many those are.
    fn fused(&mut self, block: &[Stmt], afters: &[Live], follows_barrier: bool) -> Option<(Block, usize)> {
        let around = Surroundings {
            team: self.team.as_ref(),
            is_in_loop: self.is_in_loop,
            follows_barrier,
            threadprivate: self.setting.threadprivate,
            local_arrays: self.local_arrays,
            strip: self.setting.options.machine.l1_bytes as i64 / 128,
        };
        let fusion =
            sweeps::fuse(self.function, &around, block, |position| afters[position].clone().with(&self.always))?;
        if !self.is_entered_from_above(&block[..fusion.length]) {
            return None;
        }
        self.reports.extend(fusion.reports);
        let (mut code, after) = (fusion.before, &afters[fusion.length - 1]);
        self.liveness.learn(&fusion.block, after);
        let was_reported = std::mem::replace(&mut self.is_reported, true);
        for (statement, after) in fusion.block.iter().zip(self.liveness.after_each(&fusion.block, after)) {
            code.extend(if fusion.is_one_loop {
                self.statement(statement, &after)
            } else {
                self.descend(statement.clone(), &after)
            });
        }
        self.is_reported = was_reported;
        Some((code, fusion.length))
    }

    fn tuning_at(&self, site: Site) -> Tuning {
        let planned = self
            .setting
            .planned
            .iter()
            .filter(|_| !self.setting.known.is_empty())
            .rfind(|planned| planned.site == site);
        planned.map_or(&self.tuning, |planned| &planned.tuning).clone()
    }

    /// Nothing if the tuning leaves the strategy out.
    fn options_for(&self, nest: &Stmt, strategy: Strategy) -> Option<Options> {
        let (tuning, usual) = (self.tuning_at(nest.site), *self.setting.options);
        tuning.allows(strategy).then(|| Options { machine: tuning.applied_to(usual.machine), ..usual })
    }

    fn is_entered_from_above(&self, region: &[Stmt]) -> bool {
        jumps::labels(region).is_disjoint(&self.side_entrances)
    }

    fn statement(&mut self, statement: &Stmt, after: &Live) -> Block {
        let leaf = statement.as_construct().map(|construct| construct.leaf);
        match (&statement.kind, leaf) {
            _ if self.pass == Pass::Invariants => self.with_invariants_saved(statement.clone(), after),
            (_, Some(Leaf::Do)) if let Some(sharing) = Sharing::of(statement) => {
                self.shared_loop(statement, &sharing, after)
            }
            // The optimiser has made it.
            (StmtKind::Do(_, Unroll::Never | Unroll::NorVectorise, _), _) => self.descend(statement.clone(), after),
            (StmtKind::Do(..), _) | (_, Some(Leaf::Simd)) => match self.pass {
                Pass::Nests => self.nest(statement, after),
                _ => self.vectorised(statement, after).unwrap_or_else(|| {
                    let mut kept = statement.clone();
                    if !self.setting.options.fast_math {
                        rows::unfuse_sums(&mut kept);
                    }
                    self.descend(kept, after)
                }),
            },
            (_, Some(Leaf::Parallel)) if self.pass == Pass::Nests && is_sweeping(statement) => {
                self.nest(statement, after)
            }
            _ => self.descend(statement.clone(), after),
        }
    }

    fn with_invariants_saved(&mut self, mut statement: Stmt, after: &Live) -> Block {
        let is_plain_loop = matches!(statement.kind, StmtKind::Do(..) | StmtKind::Repeat(_));
        let mut code = match is_plain_loop && self.is_entered_from_above(slice::from_ref(&statement)) {
            true => invariants::save(self.function, &mut statement),
            false => Vec::new(),
        };
        // What is left in the loops inside is seldom worth another search.
        code.extend(if code.is_empty() { self.descend(statement, after) } else { vec![statement] });
        code
    }

    fn side_by_side(&mut self, nest: &Stmt, after: &Live) -> Option<Block> {
        if !self.is_entered_from_above(slice::from_ref(nest)) {
            return None;
        }
        let (live, machine) = (after.clone().with(&self.always), self.options_for(nest, Strategy::Columns)?.machine);
        let in_lanes = columns::vectorise(self.function, self.setting, machine, nest, &live);
        let (block, changes) = in_lanes.or_else(|| rows::interleave(self.function, nest, &live))?;
        self.reports.push(NestReport::new(nest.site, Outcome::Transformed(changes)));
        Some(block)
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
        let (was_in_loop, outer_team) =
            (self.is_in_loop, owns_new_vars.then(|| std::mem::replace(&mut self.team, Team::of(&statement))));
        self.is_in_loop |= is_loop(&statement);
        let own_tuning = self.tuning_at(statement.site);
        let outer_tuning = std::mem::replace(&mut self.tuning, own_tuning);
        for inner in statement.blocks_mut() {
            let block = std::mem::take(inner);
            // A loop construct must go on holding nothing but its nest.
            *inner = if is_wrapper {
                block.into_iter().flat_map(|only| self.descend(only, &inside)).collect()
            } else {
                self.block(block, &inside)
            };
        }
        (self.always, self.is_in_loop, self.tuning) = (always, was_in_loop, outer_tuning);
        if let Some(team) = outer_team {
            self.team = team;
        }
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
        if !self.is_entered_from_above(region) {
            return Err((Reason::EarlyExit, region[0].site));
        }
        let live = after.clone().with(&self.always);
        let replacement = self
            .setting
            .with_isl(|setting, context| region::optimise(self.function, setting, context, region, &live))?;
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
        .or_else(|refusal| (!has_team).then(|| self.side_by_side(nest, after)).flatten().ok_or(refusal))
    }

    /// Reports the refusal, unless it would only repeat or contradict what is said of the loops around or inside.
    fn keeping(&mut self, nest: &Stmt, (reason, blamed): Refusal, inner: impl FnOnce(&mut Self) -> Block) -> Block {
        let (was_reported, earlier) = (std::mem::replace(&mut self.is_reported, true), self.reports.len());
        let block = inner(self);
        self.is_reported = was_reported;
        let is_scheduled = self.reports[earlier..].iter().any(NestReport::is_reordering);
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
        let can_be_copied = !nest.any(is_heavy) && self.is_entered_from_above(block);
        let version = (can_be_copied && is_innermost_or_plain).then(|| UnitStrides::assume(block))?;
        (!version.conditions.is_empty()).then_some(version)
    }

    /// Keeps the outermost loop of a nest, and improves what it can within.
    fn kept(&mut self, nest: &Stmt, after: &Live) -> Block {
        let Some(UnitStrides { mut block, conditions }) = self.unit_strides(nest) else {
            return self.descend(nest.clone(), after);
        };
        self.reports.push(NestReport::new(nest.site, Outcome::Transformed(vec![Change::VersionedForUnitStride])));
        let (mut code, mut general) = (Code::new(nest.site), jumps::duplicate(self.function, slice::from_ref(nest)));
        // Vectors of elements that lie apart gain nothing on light work.
        if !is_costly(&general) {
            edit::keep_rolled(&mut general, Unroll::NorVectorise);
        }
        code.branch(edit::all(conditions), self.descend(block.remove(0), after), general);
        code.block
    }

    fn shared_loop(&mut self, statement: &Stmt, sharing: &Sharing, after: &Live) -> Block {
        let in_construct = self.liveness.inside(statement, after);
        let in_nest = sharing.simd.map_or(in_construct.clone(), |simd| self.liveness.inside(simd, &in_construct));
        let (between_rectangles, rectangle) =
            (self.liveness.inside(sharing.nest, &in_nest), sharing.rectangle(self.function));
        if self.pass == Pass::InnermostLoops {
            return match sharing
                .has_fixed_chunks()
                .then(|| self.vectorised(&rectangle.loops, &between_rectangles))
                .flatten()
            {
                Some(loops) => sharing.rebuild(self.function, rectangle, loops),
                None => self.descend(statement.clone(), after),
            };
        }
        let mut around = vec![rectangle.loops.clone()];
        reservations::hoist(&mut around);
        let position = around.iter().position(|part| part.called_routine().is_none()).unwrap_or_default();
        let nest = &around[position];
        let is_rewritten = sharing.saves_divisions()
            || (sharing.has_fixed_chunks() && (position > 0 || self.unit_strides(nest).is_some()));
        let loops = match self.improved(nest, &between_rectangles) {
            Ok(loops) => loops,
            Err(refusal) if is_rewritten => self.keeping(nest, refusal, |this| this.kept(nest, &between_rectangles)),
            Err(refusal) => return self.keeping(nest, refusal, |this| this.descend(statement.clone(), after)),
        };
        let loops = [&around[..position], &loops, &around[position + 1..]].concat();
        if sharing.saves_divisions() {
            self.reports.push(NestReport::new(sharing.nest.site, Outcome::Transformed(vec![Change::WalkedByRows])));
        }
        sharing.rebuild(self.function, rectangle, loops)
    }
}

fn is_construct(statement: &Stmt, leaf: Leaf) -> bool {
    statement.as_construct().is_some_and(|construct| construct.leaf == leaf)
}

fn ends_with_barrier(statement: &Stmt) -> bool {
    statement.as_construct().is_some_and(|construct| {
        matches!(construct.leaf, Leaf::Do | Leaf::Single | Leaf::Barrier)
            && construct.clause(ClauseKind::Nowait).is_none()
    })
}

/// Whether a parallel region runs its worksharing loops again and again.
fn is_sweeping(parallel: &Stmt) -> bool {
    let repeats_work =
        |inner: &Stmt| matches!(inner.kind, StmtKind::Do(..)) && inner.any(|part| is_construct(part, Leaf::Do));
    parallel.blocks().into_iter().flatten().any(repeats_work)
}
