//! Rewrites a worksharing loop so that each thread runs its share as ordinary nested loops.
//!
//! Every iteration keeps its thread and its place in that thread's order, so nothing that OpenMP lets a program
//! observe can change. The ordinary loops are then optimised like any others.

use crate::analysis::measures::has_loop;
use fortile_hir::edit::{self, Code, value};
use fortile_hir::effects::{Effects, mentions_any};
use fortile_hir::{
    Block, Clause, ClauseKind, Construct, Expr, Function, Header, Leaf, Op, Routine, Site, Stmt, StmtKind, Unroll,
    VarId, jumps,
};
use fortile_openmp::{ReductionModifier, ScheduleKind, Terms};
use std::collections::BTreeSet;

/// Where a schedule leaves the size of its chunks open, each thread gets about this many, of at most this size.
const CHUNKS_PER_THREAD: i64 = 6;
const LARGEST_CHUNK: i64 = 192;
/// The fewest collapsed iterations that a guided schedule hands out, where each is cheap.
const GUIDED_CHUNK: i64 = 256;

enum Chunks {
    /// One for each thread, as the runtime divides them.
    Static,
    /// Of this size, dealt out as the schedule says.
    Sized(Expr),
    /// Any thread may take any iteration, so the size is ours to choose.
    Free,
}

/// A worksharing loop, taken apart.
pub struct Sharing<'a> {
    construct: &'a Construct,
    pub simd: Option<&'a Stmt>,
    headers: &'a [Header],
    pub nest: &'a Stmt,
    chunks: Chunks,
    site: Site,
}

/// The loops over one rectangle of iterations.
pub struct Rectangle {
    pub loops: Stmt,
    /// For each loop the number of its first iteration, and how many it runs.
    sides: Vec<(VarId, VarId)>,
    /// For each loop its lower bound, step and trip count.
    spaces: Vec<[Expr; 3]>,
    preamble: Code,
}

impl<'a> Sharing<'a> {
    pub fn of(statement: &'a Stmt) -> Option<Sharing<'a>> {
        let construct = statement.as_construct().filter(|construct| construct.leaf == Leaf::Do)?;
        let [only] = &construct.body[..] else { return None };
        let simd = only.as_construct().filter(|inner| inner.leaf == Leaf::Simd);
        let [nest @ Stmt { kind: StmtKind::Nest(headers, body), .. }] = &simd.unwrap_or(construct).body[..] else {
            return None;
        };
        let is_tied_to_loop = |inner: &Stmt| {
            inner.as_construct().is_some_and(|inner| {
                matches!(inner.leaf, Leaf::Ordered | Leaf::Scan | Leaf::Cancel | Leaf::CancellationPoint)
            })
        };
        let is_understood = |clause: &Clause| {
            matches!(
                clause.terms,
                Terms::Private
                    | Terms::Firstprivate
                    | Terms::Reduction(ReductionModifier::Default)
                    | Terms::Schedule(_)
                    | Terms::Nowait
                    | Terms::Order(_)
            )
        };
        let own: BTreeSet<_> = [construct]
            .into_iter()
            .chain(simd)
            .flat_map(|part| part.locals.iter().copied().chain(part.private_copies()))
            .collect();
        // The bounds move out of the construct, where its private variables do not exist.
        if nest.any(is_tied_to_loop)
            || !construct.clauses.iter().all(is_understood)
            || !jumps::is_closed(body)
            || nest.expressions().into_iter().any(|bound| mentions_any(bound, &own))
        {
            return None;
        }
        let schedule = construct.schedule();
        let kind = schedule.map_or(ScheduleKind::Static, |schedule| schedule.kind);
        let chunks = match (kind, schedule.and_then(|schedule| schedule.chunk.as_ref())) {
            (ScheduleKind::Runtime | ScheduleKind::Auto, _) => return None,
            (ScheduleKind::Guided, Some(size)) => Chunks::Sized(size.clone()),
            (_, Some(size)) if size.as_int() == Some(1) || mentions_any(size, &own) => return None,
            (_, Some(size)) => Chunks::Sized(size.clone()),
            (ScheduleKind::Guided, None) if headers.len() > 1 && !has_loop(body) && !nest.any(is_call) => {
                Chunks::Sized(GUIDED_CHUNK.into())
            }
            (ScheduleKind::Dynamic | ScheduleKind::Guided, None) => Chunks::Free,
            (ScheduleKind::Static, None) => Chunks::Static,
        };
        Some(Sharing { construct, simd: simd.and(Some(only)), headers, nest, chunks, site: statement.site })
    }

    /// Whether rewriting pays even if the loops are then left as they are.
    pub fn saves_divisions(&self) -> bool {
        self.headers.len() > 1 && self.has_fixed_chunks()
    }

    /// Larger chunks than the program's balance the load less well, so they must earn their place.
    pub fn has_fixed_chunks(&self) -> bool {
        !matches!(self.chunks, Chunks::Free)
    }

    pub fn rectangle(&self, function: &mut Function) -> Rectangle {
        let (mut preamble, mut sides, mut spaces, mut headers) =
            (Code::new(self.site), Vec::new(), Vec::new(), Vec::new());
        let effects = Effects::of(std::slice::from_ref(self.nest));
        for header in self.headers {
            let saved = preamble.with_saved_bounds(function, header);
            let (count, Header { lower, step, .. }) = (saved.trip_count(), saved);
            let (at, length) = (edit::counter(function, "at"), edit::counter(function, "length"));
            let mut first = lower.clone() + value(at) * step.clone();
            let mut last = first.clone() + (value(length) - 1) * step.clone();
            // Restating the bounds changes nothing, but tells the model where the rectangle lies.
            if step.as_int() == Some(1) && effects.spares(&header.lower) && effects.spares(&header.upper) {
                (first, last) = (first.max(header.lower.clone()), last.min(header.upper.clone()));
            }
            headers.push(Header { index: header.index.clone(), lower: first, upper: last, step: step.clone() });
            spaces.push([lower, step, preamble.save(function, "count", count)]);
            sides.push((at, length));
        }
        let mut loops = self.nest.clone();
        let body = loops.blocks_mut().pop().map(std::mem::take).unwrap_or_default();
        let innermost = headers.split_off(headers.len() - 1);
        loops = match self.simd.and_then(Stmt::as_construct) {
            Some(simd) => {
                let locals =
                    simd.locals.iter().copied().filter(|&local| innermost[0].index.as_var() == Some(local)).collect();
                Construct { locals, body: vec![StmtKind::Nest(innermost, body).at(self.nest.site)], ..simd.clone() }
                    .at(self.site)
            }
            None => StmtKind::Do(Box::new(innermost[0].clone()), Unroll::default(), body).at(self.nest.site),
        };
        for header in headers.into_iter().rev() {
            loops = StmtKind::Do(Box::new(header), Unroll::default(), vec![loops]).at(self.nest.site);
        }
        Rectangle { loops, sides, spaces, preamble }
    }

    /// Puts the construct together again around `loops`, which do what the rectangle's loops do.
    pub fn rebuild(&self, function: &mut Function, rectangle: Rectangle, loops: Block) -> Block {
        let Rectangle { sides, spaces, preamble: mut code, .. } = rectangle;
        let total = code.save(
            function,
            "total",
            spaces.iter().fold(1.into(), |total: Expr, [.., count]| total * count.clone()),
        );
        let (chunk, mut clauses) = (edit::counter(function, "chunk"), self.construct.clauses.clone());
        let (chunks, first, end) = match &self.chunks {
            Chunks::Static => {
                let (first, end) = self.own_share(function, &mut code, total);
                (code.query(function, Routine::OmpGetNumThreads), first, end)
            }
            Chunks::Sized(_) | Chunks::Free => {
                let size = match &self.chunks {
                    Chunks::Sized(size) => size.clone(),
                    _ => total
                        .clone()
                        .binary(Op::Div, code.query(function, Routine::OmpGetNumThreads) * CHUNKS_PER_THREAD)
                        .min(self.largest_chunk(&spaces)),
                };
                let size = code.save(function, "size", size.min(total.clone()).max(1.into()));
                for clause in &mut clauses {
                    if let Terms::Schedule(schedule) = &mut clause.terms {
                        schedule.chunk = Some(1.into());
                    }
                }
                let first = value(chunk) * size.clone();
                (
                    (total.clone() + size.clone() - 1).binary(Op::Div, size.clone()),
                    first.clone(),
                    (first + size).min(total),
                )
            }
        };
        let walk = walk(function, &sides, &spaces, (first, end), loops, self.site);
        let header = Header { index: edit::counter_place(chunk), lower: 0.into(), upper: chunks - 1, step: 1.into() };
        let mut locals = [&self.construct.locals[..], &[chunk]].concat();
        if let Some(simd) = self.simd.and_then(Stmt::as_construct) {
            let innermost = self.headers.last().and_then(|header| header.index.as_var());
            locals.extend(simd.locals.iter().filter(|&&local| Some(local) != innermost));
        }
        let body = vec![StmtKind::Nest(vec![header], walk).at(self.nest.site)];
        code.block.push(Construct { clauses, locals, body, ..self.construct.clone() }.at(self.site));
        code.block
    }

    fn largest_chunk(&self, spaces: &[[Expr; 3]]) -> Expr {
        spaces[1..].iter().fold(LARGEST_CHUNK.into(), |size: Expr, [.., count]| size * count.clone())
    }

    /// Finds this thread's iterations by running an empty loop of the same count, which the runtime must divide in
    /// the same way. LLVM reduces the loop to its result.
    fn own_share(&self, function: &mut Function, code: &mut Code, total: Expr) -> (Expr, Expr) {
        let [position, length, end] = ["position", "length", "end"].map(|name| edit::counter(function, name));
        let mut note = code.inner();
        note.assign(&edit::counter_place(length), value(length) + 1);
        note.assign(&edit::counter_place(end), value(position) + 1);
        [length, end].into_iter().for_each(|counter| code.assign(&edit::counter_place(counter), 0.into()));
        let header = Header { index: edit::counter_place(position), lower: 0.into(), upper: total - 1, step: 1.into() };
        let mut clauses = Vec::from_iter(self.construct.clause(ClauseKind::Schedule).cloned());
        clauses.push(Clause::new(Terms::Nowait, self.site.span));
        let probe = Construct::new(Leaf::Do, clauses, vec![StmtKind::Nest(vec![header], note.block).at(self.site)]);
        code.block.push(Construct { locals: vec![position], ..probe }.at(self.site));
        (value(end) - value(length), value(end))
    }
}

fn is_call(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Call { .. })
}

/// Covers a range of collapsed iterations with rectangles, each the largest that starts where the last one ended.
fn walk(
    function: &mut Function,
    sides: &[(VarId, VarId)],
    spaces: &[[Expr; 3]],
    (first, end): (Expr, Expr),
    loops: Block,
    site: Site,
) -> Block {
    let (mut code, mut round) = (Code::new(site), Code::new(site));
    if let [(at, length)] = *sides {
        code.assign(&edit::counter_place(at), first.clone());
        code.assign(&edit::counter_place(length), end - first);
        code.branch(value(length).test(Op::Gt, 0), loops, Vec::new());
        return code.block;
    }
    let (position, done) = (edit::counter(function, "position"), function.new_label());
    code.assign(&edit::counter_place(position), first);
    let left = round.save(function, "left", end - value(position));
    round.branch(left.clone().test(Op::Le, 0), vec![StmtKind::Goto(done).at(site)], Vec::new());
    let (mut outer_position, mut size, mut is_whole) = (value(position), Expr::from(1), Expr::from(true));
    for (&(at, length), [.., count]) in sides.iter().zip(spaces).rev() {
        round.assign(&edit::counter_place(at), outer_position.clone().binary(Op::Rem, count.clone()));
        let most = (count.clone() - value(at)).min(left.clone().binary(Op::Div, size.clone()));
        round.assign(&edit::counter_place(length), is_whole.clone().select(most, 1.into()));
        outer_position = round.save(function, "position", outer_position.binary(Op::Div, count.clone()));
        is_whole = round.save(function, "is_whole", is_whole.and(value(length).binary(Op::Eq, count.clone())));
        size = round.save(function, "size", size * value(length));
    }
    round.block.extend(loops);
    round.assign(&edit::counter_place(position), value(position) + size);
    code.push(StmtKind::Repeat(round.block));
    code.push(StmtKind::Label(done));
    code.block
}
