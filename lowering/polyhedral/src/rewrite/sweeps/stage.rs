//! One loop of a run of sweeps, with the rows that each of its iterations touches.

use crate::analysis::effort::any_node;
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::measures::has_loop;
use crate::analysis::sums::{Sum, excess};
use crate::analysis::touches::{Iterations, Touch, are_laid_out_alike, has_fixed_layout, motion, touches};
use crate::generate::jam::assigned;
use crate::model::{SerialForm, propagate};
use crate::plan::cost::Motion;
use fortile_hir::edit;
use fortile_hir::effects::Effects;
use fortile_hir::{
    Block, Clause, Construct, Expr, Function, Header, Leaf, Memory, Op, Origin, Place, Site, Stmt, StmtKind, Unroll,
    VarId,
};
use fortile_openmp::{ReductionModifier, ScheduleKind, Terms};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

/// Who runs the iterations.
#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    OneThread,
    EnclosingTeam,
    OwnTeam,
}

/// The branches around a loop.
#[derive(Clone, Default)]
pub struct Path {
    /// Each with its number in the run, and whether it is taken.
    pub arms: Vec<(usize, bool)>,
    pub conditions: Vec<Expr>,
}

pub struct Stage {
    pub runner: Runner,
    pub path: Path,
    pub header: Header,
    pub body: Block,
    pub site: Site,
    /// The `reduction` and `nowait` clauses.
    pub clauses: Vec<Clause>,
    pub rows: Vec<Row>,
    pub effects: Effects,
    /// What an iteration reads before it sets it.
    pub read_first: Live,
    /// Whether a variable that it sets is read by a later iteration, or after the loop.
    pub carries: bool,
    /// Whether its iterations touch no element that another sets.
    pub is_independent: bool,
}

pub struct Row {
    pub memory: Memory,
    pub is_write: bool,
    /// For each dimension, where the element lies, if that is near the index.
    pub offsets: Vec<Option<Offset>>,
}

/// The index, plus something that does not change, plus a number in this range.
#[derive(Clone)]
pub struct Offset {
    pub fixed: Sum,
    pub range: [i64; 2],
}

/// A loop and what encloses it, as they stand in the source.
pub struct Written<'a> {
    pub runner: Runner,
    pub header: &'a Header,
    pub body: &'a Block,
    pub constructs: Vec<&'a Construct>,
    pub site: Site,
}

impl<'a> Written<'a> {
    pub fn of(statement: &'a Stmt) -> Option<Written<'a>> {
        match (&statement.kind, statement.as_construct().map(|construct| (construct, &construct.body[..]))) {
            (StmtKind::Do(header, Unroll::AsLlvmChooses, body), _) => {
                Some(Written { runner: Runner::OneThread, header, body, constructs: Vec::new(), site: statement.site })
            }
            (_, Some((construct, [Stmt { kind: StmtKind::Nest(headers, body), .. }])))
                if construct.leaf == Leaf::Do && headers.len() == 1 =>
            {
                Some(Written {
                    runner: Runner::EnclosingTeam,
                    header: &headers[0],
                    body,
                    constructs: vec![construct],
                    site: statement.site,
                })
            }
            (_, Some((team, [only])))
                if team.leaf == Leaf::Parallel
                    && team.clauses.iter().all(|clause| matches!(clause.terms, Terms::Private)) =>
            {
                let mut inner = Written::of(only).filter(|inner| inner.runner == Runner::EnclosingTeam)?;
                inner.constructs.push(team);
                Some(Written { runner: Runner::OwnTeam, site: statement.site, ..inner })
            }
            _ => None,
        }
    }
}

impl Stage {
    /// Nothing unless the loop streams through memory. `known` has values for variables that are set before it.
    pub fn of(
        function: &mut Function,
        written: Written,
        path: Path,
        known: &BTreeMap<VarId, Expr>,
        live_after: &Live,
    ) -> Option<Stage> {
        let mut clauses = Vec::new();
        for clause in written.constructs.iter().flat_map(|construct| &construct.clauses) {
            match &clause.terms {
                Terms::Private => {}
                Terms::Schedule(schedule) if schedule.kind == ScheduleKind::Static && schedule.chunk.is_none() => {}
                Terms::Nowait | Terms::Reduction(ReductionModifier::Default) => clauses.push(clause.clone()),
                _ => return None,
            }
        }
        let reduced: BTreeSet<VarId> =
            clauses.iter().flat_map(|clause| &clause.items).filter_map(|item| item.private_copy()).collect();
        let own = written
            .constructs
            .iter()
            .flat_map(|construct| construct.locals.iter().copied().chain(construct.private_copies()));
        let own = edit::twins(function, &own.collect() - &reduced);
        let nest =
            StmtKind::Do(Box::new(written.header.clone()), Unroll::default(), written.body.clone()).at(written.site);
        let mut nest = SerialForm::of(function, &[nest], &[]).ok()?.body;
        edit::rename(&mut nest, &own);
        let (changed, mut known) = (Effects::of(&nest), known.clone());
        known.retain(|var, value| !changed.vars.contains(var) && changed.spares(value));
        edit::substitute(&mut nest, &known);
        propagate(&mut nest, &live_after.clone().with(&reduced.into_iter().collect()));

        let iterations = Iterations::of(nest.first()?).filter(|iterations| streams(iterations))?;
        let StmtKind::Do(header, _, body) = &iterations.nest.kind else { return None };
        let mut read_first = Liveness::at_start(body, &Live::default());
        read_first.remove(iterations.index);
        let reads_unset = own.values().filter_map(Place::as_var).any(|var| read_first.contains(var));
        if reads_unset
            || live_after.contains(iterations.index)
            || ![&header.lower, &header.upper].into_iter().all(|bound| iterations.effects.spares(bound))
        {
            return None;
        }
        let reader = Reader { iterations: &iterations, header, body, read_first: &read_first };
        let mut rows: Vec<Row> = Vec::new();
        for touch in &iterations.touches {
            if !rows.iter().any(|row| row.memory == *touch.memory && row.is_write >= touch.is_write) {
                let offsets = touch
                    .memory
                    .subscripts
                    .iter()
                    .map(|subscript| reader.offset(&(subscript.index.clone() - subscript.lower.clone()), 0));
                let offsets =
                    offsets.map(|offset| offset.filter(|_| has_fixed_layout(touch.memory, &iterations.effects)));
                rows.push(Row { memory: touch.memory.clone(), is_write: touch.is_write, offsets: offsets.collect() });
            }
        }
        let sharing = iterations.sharing();
        Some(Stage {
            runner: written.runner,
            path,
            header: (**header).clone(),
            body: body.clone(),
            site: written.site,
            clauses,
            rows,
            carries: iterations.effects.vars.iter().any(|&var| read_first.contains(var) || live_after.contains(var)),
            read_first,
            is_independent: sharing.origins.is_empty() && sharing.conditions.is_empty(),
            effects: iterations.effects,
        })
    }

    pub fn depth(&self) -> usize {
        1 + self.body.iter().map(Stmt::loop_depth).max().unwrap_or(0)
    }

    /// What says which iterations run.
    pub fn controls(&self) -> impl Iterator<Item = &Expr> {
        [&self.header.lower, &self.header.upper].into_iter().chain(&self.path.conditions)
    }

    pub fn has_nowait(&self) -> bool {
        self.clauses.iter().any(|clause| matches!(clause.terms, Terms::Nowait))
    }

    pub fn excludes(&self, other: &Stage) -> bool {
        self.path.arms.iter().any(|&(branch, is_taken)| other.path.arms.contains(&(branch, !is_taken)))
    }

    /// The addresses of the originals of its reductions.
    pub fn reduced(&self) -> impl Iterator<Item = &Expr> {
        self.clauses.iter().flat_map(|clause| &clause.items).map(|item| &item.address)
    }

    /// Whether any part of what it evaluates, or of what it sets, passes the test.
    pub fn any_node(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let sets_one = |inner: &Stmt| inner.targets().into_iter().any(|target| test(&target.load()));
        self.controls().chain(self.reduced()).any(|expr| expr.any(&test))
            || test(&self.header.index.load())
            || any_node(&self.body, &test)
            || self.body.iter().any(|statement| statement.any(sets_one))
    }

    pub fn mentions(&self, var: VarId) -> bool {
        self.any_node(|node| node.place().and_then(Place::as_var) == Some(var))
    }

    /// The arrays that are as large as its loops.
    pub fn streams(&self) -> BTreeSet<Origin> {
        self.rows
            .iter()
            .filter(|row| row.memory.subscripts.len() >= self.depth() && row.offsets.iter().any(Option::is_some))
            .map(|row| row.memory.origin)
            .collect()
    }
}

/// Whether no other order would suit the nest better: its innermost loops walk along memory, and none waits on itself.
fn streams(iterations: &Iterations) -> bool {
    let walks = |touch: &Touch| {
        let along = |header: &Header| header.index.as_var().map(|index| motion(touch.memory, index, |_| false));
        let is_short = |header: &&&Header| header.trip_count().as_int().is_some_and(|trips| trips < 8);
        touch.loops.last().is_some_and(|innermost| along(innermost) != Some(Motion::Strided) || is_short(&innermost))
            && (!touch.is_write || touch.loops.iter().all(|header| along(header) != Some(Motion::Still)))
    };
    let waits = |inner: &Stmt| match &inner.kind {
        StmtKind::Do(_, _, body) if !has_loop(body) => {
            Iterations::of(inner).is_none_or(|own| !own.sharing().origins.is_empty())
        }
        kind => matches!(kind, StmtKind::Repeat(_)),
    };
    !touches(slice::from_ref(iterations.nest)).is_empty()
        && iterations.touches.iter().all(walks)
        && !iterations.nest.any(waits)
}

struct Reader<'a> {
    iterations: &'a Iterations<'a>,
    header: &'a Header,
    body: &'a [Stmt],
    read_first: &'a Live,
}

impl Reader<'_> {
    /// Also sees through a variable that is set to one of several neighbours.
    fn offset(&self, position: &Expr, depth: u32) -> Option<Offset> {
        const DEEPEST: u32 = 4;
        let mut fixed = Sum::of(position);
        let varying: Vec<_> = fixed.terms.extract_if(.., |term| !self.iterations.effects.spares(&term.0)).collect();
        let [(term, 1)] = &varying[..] else { return None };
        let near = |value: &Expr| {
            let Offset { fixed, range } = self.offset(value, Some(depth + 1).filter(|&depth| depth < DEEPEST)?)?;
            fixed.as_constant().map(|_| range)
        };
        let range = match term {
            _ if term.as_var() == Some(self.iterations.index) => [0; 2],
            Expr::Load(Place::Var(var, _)) if !self.read_first.contains(*var) => self
                .values_of(*var)?
                .into_iter()
                .map(near)
                .reduce(|all, one| Some([all?[0].min(one?[0]), all?[1].max(one?[1])]))??,
            // A subscript that is held inside the loop's own range moves no further than it would have.
            Expr::Op(Op::Min, _, operands) => near(&operands[0])
                .zip(excess(&operands[1], &self.header.upper))
                .map(|([least, most], room)| [least.min(room), most])?,
            Expr::Op(Op::Max, _, operands) => near(&operands[0])
                .zip(excess(&operands[1], &self.header.lower))
                .map(|([least, most], room)| [least, most.max(room)])?,
            _ => return None,
        };
        let constant = std::mem::take(&mut fixed.constant);
        Some(Offset { fixed, range: range.map(|end| end + constant) })
    }

    /// Nothing if a loop sets it.
    fn values_of(&self, var: VarId) -> Option<Vec<&Expr>> {
        let (mut values, mut is_counted) = (Vec::new(), !assigned(self.body).contains(&var));
        for statement in self.body {
            statement.walk(&mut |inner| match &inner.kind {
                StmtKind::Assign(target, value) if target.as_var() == Some(var) => values.push(value),
                _ => is_counted |= inner.targets().into_iter().any(|target| target.as_var() == Some(var)),
            });
        }
        (!is_counted).then_some(values)
    }
}

impl Row {
    /// The dimension along which two rows meet, and the least and the most by which this one's index then exceeds the
    /// later one's.
    pub fn lead_over(&self, later: &Row) -> Option<(usize, [i64; 2])> {
        let along = |(dimension, pair): (usize, (&Option<Offset>, &Option<Offset>))| {
            let (own, other) = (pair.0.as_ref()?, pair.1.as_ref()?);
            (own.fixed.clone() - &other.fixed).as_constant()?;
            Some((dimension, [other.range[0] - own.range[1], other.range[1] - own.range[0]]))
        };
        are_laid_out_alike(&self.memory, &later.memory)
            .then(|| self.offsets.iter().zip(&later.offsets).enumerate().rev().find_map(along))
            .flatten()
    }
}
