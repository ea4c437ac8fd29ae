//! Maps a nest whose iterations are shared among all the threads of a GPU: which loops, in which order, in which tiles.

mod neighbours;
mod staging;
mod tiles;

use crate::analysis::liveness::Live;
use crate::dependences::Dependences;
use crate::model::{self, Array, Model, Refusal, SerialForm};
use crate::{Change, NestReport, Outcome, Reason, legality};
use fortile_hir::effects::{Effects, is_speculable};
use fortile_hir::{Block, Function, Header, Origin, Site, Stmt, StmtKind, Unroll, VarId};
use fortile_isl::Context;
use std::collections::BTreeSet;
pub use tiles::{Group, TILE_THREADS, Tiled};

/// What the rest of the kernel does with the nest's variables.
pub struct Surroundings {
    pub read_outside: BTreeSet<VarId>,
    /// The private copies of declared reductions.
    pub reduced: BTreeSet<VarId>,
}

/// Rectangular loops whose iterations may run anywhere. Adjacent threads take adjacent values of the last.
#[derive(Clone)]
pub struct Band {
    pub headers: Vec<Header>,
    pub body: Block,
    pub site: Site,
}

fn nested(headers: &[Header], body: Block, site: Site) -> Block {
    let around =
        |inner, header: &Header| vec![StmtKind::Do(Box::new(header.clone()), Unroll::default(), inner).at(site)];
    headers.iter().rev().fold(body, around)
}

/// The model would trust a run-time test that a kernel does not make.
fn may_write_through_alias(model: &Model) -> bool {
    let accesses = model.statements.iter().flat_map(|statement| &statement.accesses);
    let targets: Vec<_> = accesses
        .filter(|access| access.place.as_memory().is_some_and(|memory| memory.origin == Origin::Target))
        .collect();
    targets.iter().any(|written| written.is_write && targets.iter().any(|other| other.array != written.array))
}

impl Band {
    /// The nest as written, one iteration after another.
    pub fn serial(&self) -> Block {
        nested(&self.headers, self.body.clone(), self.site)
    }

    /// How many loops, from the outermost in, hold all the statements and are proven to carry no dependence.
    fn free_depth(&self, function: &mut Function, around: &Surroundings, live: &Live) -> Result<usize, Refusal> {
        let mut form = SerialForm::of(function, &self.serial(), &[])?;
        form.shared_indices.extend(self.headers.iter().filter_map(|header| header.index.as_var()));
        let mut model = model::extract(function, form, live)?;
        let is_reduced = |array: &Array| matches!(array, Array::Scalar { var, .. } if around.reduced.contains(var));
        for statement in &mut model.statements {
            statement.accesses.retain(|access| !is_reduced(&model.arrays[access.array]));
        }
        if may_write_through_alias(&model) {
            return Err((Reason::UnknownMemory, self.site));
        }
        let (context, mut depth) = (Context::new(crate::region::BUDGET), 0);
        let dependences = Dependences::new(&model, &context);
        while model.statements.iter().all(|statement| statement.loops.get(depth) == Some(&depth))
            && depth < model.loops.len()
            && !legality::carries_dependence(&dependences, depth).map_err(|reason| (reason, self.site))?
        {
            depth += 1;
        }
        if depth < self.headers.len() { Err((Reason::Race, self.site)) } else { Ok(depth) }
    }

    /// Takes in the perfectly nested loops that follow, as far as they are free and rectangular.
    fn widen(&mut self, depth: usize) -> Vec<VarId> {
        let (effects, mut taken) = (Effects::of(&self.serial()), Vec::new());
        while self.headers.len() < depth
            && let [only @ Stmt { kind: StmtKind::Do(header, _, inner), .. }] = &self.body[..]
            && only.expressions().into_iter().all(|bound| effects.spares(bound) && is_speculable(bound))
        {
            taken.extend(header.index.as_var());
            self.headers.push((**header).clone());
            self.body = inner.clone();
        }
        taken
    }

    /// How many accesses would be adjacent if adjacent threads took this loop; a write counts twice.
    fn adjacency(&self, header: &Header) -> usize {
        let mut total = 0;
        for statement in &self.body {
            statement.walk_places(&mut |place, is_write| {
                let first = place.as_memory().and_then(|memory| memory.subscripts.first());
                let is_adjacent =
                    first.zip(header.index.as_var()).is_some_and(|(first, index)| first.index.mentions(index));
                total += usize::from(is_adjacent) << u8::from(is_write);
            });
        }
        total
    }

    /// Widens and reorders the band, and tiles it for `group` if there is one and that pays.
    pub fn improve(
        &mut self,
        function: &mut Function,
        around: &Surroundings,
        group: Option<&Group>,
    ) -> (Option<Tiled>, NestReport) {
        let mut live = Live::default();
        around.read_outside.iter().chain(&around.reduced).for_each(|&var| live.insert(var));
        let depth = match self.free_depth(function, around, &live) {
            Ok(depth) => depth,
            Err((reason, blamed)) => return (None, NestReport::new(self.site, Outcome::Kept(reason, blamed))),
        };
        let mut whole = self.serial();
        model::propagate(&mut whole, &live);
        self.body = self
            .headers
            .iter()
            .fold(whole, |mut outer, _| outer[0].blocks_mut().pop().map(std::mem::take).unwrap_or_default());
        let name = |function: &Function, index: VarId| function.vars[index].name.clone();
        let mut changes: Vec<Change> =
            self.widen(depth).into_iter().map(|index| Change::Spread { index: name(function, index) }).collect();
        let mut headers = self.headers.clone();
        headers.sort_by_key(|header| self.adjacency(header));
        self.headers = headers;
        let fastest = self.headers.last().and_then(|header| header.index.as_var());
        changes.extend(fastest.map(|index| Change::OnAdjacentThreads { index: name(function, index) }));
        let tiled = group.and_then(|group| {
            let plan = staging::plan(function, self, &around.reduced)?;
            changes.extend(plan.changes());
            Some(tiles::generate(function, self, &plan, group))
        });
        if tiled.is_none() {
            changes.extend(neighbours::keep_in_registers(function, self));
        }
        (tiled, NestReport::new(self.site, Outcome::Transformed(changes)))
    }
}
