//! The outermost loop nests of each procedure, and their properties.

mod independence;
mod replay;

pub use replay::{Datum, Replay};

use crate::{Summaries, is_automatic, statements};
use fortile_source::Span;
use fortile_tree::omp::{Construct, Leaf};
use fortile_tree::{Attrs, Procedure, Stmt, StmtKind, SymbolId};
use independence::{has_side_effects, is_map};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runner {
    OneThread,
    /// A team that the nest starts.
    OwnTeam,
    /// Each thread of a team comes to the nest, and runs a share.
    EnclosingTeam,
    Device,
}

pub struct Nest<'a> {
    pub procedure: &'a Procedure,
    /// The loop, or the directive that holds nothing else.
    pub statement: &'a Stmt,
    /// From that statement to the end of the loop.
    pub span: Span,
    /// Among the nests of its procedure.
    pub index: usize,
    pub runner: Runner,
    /// Counted loops with independent iterations, the other counted loops, and the rest.
    pub maps: usize,
    pub fors: usize,
    pub whiles: usize,
    pub depth: usize,
    pub is_perfect: bool,
    pub has_unit_steps: bool,
    pub has_side_effects: bool,
    pub replay: Option<Replay>,
    /// Its block from the statement on.
    onward: &'a [Stmt],
    /// If a team comes to it, the variables of which each thread has its own.
    private: Option<Vec<SymbolId>>,
}

impl<'a> Nest<'a> {
    /// Of the statements from this nest to a later one of its block.
    pub fn replay_through(&self, summaries: &Summaries<'a>, last: &Nest) -> Option<Replay> {
        let end = self.onward.iter().position(|own| std::ptr::eq(own, last.statement))?;
        Replay::of(summaries, &self.onward[..=end], self.private.as_deref())
    }
}

fn body_of_loop(statement: &Stmt) -> Option<&[Stmt]> {
    if let StmtKind::Do(_, body) | StmtKind::Repeat(body) = &statement.kind { Some(body) } else { None }
}

/// The loop that `statement` is, or is only a wrapping of.
fn unwrapped(statement: &Stmt) -> Option<&Stmt> {
    match &statement.kind {
        StmtKind::Do(..) | StmtKind::Repeat(_) => Some(statement),
        StmtKind::Omp(construct) => unwrapped(only(&construct.body)?),
        StmtKind::Associate(_, body) | StmtKind::Block(_, body) => unwrapped(only(body)?),
        _ => None,
    }
}

fn only(block: &[Stmt]) -> Option<&Stmt> {
    let mut real = block.iter().filter(|statement| !matches!(statement.kind, StmtKind::Label(_)));
    real.next().filter(|_| real.next().is_none())
}

fn depth(statement: &Stmt) -> usize {
    usize::from(body_of_loop(statement).is_some())
        + statement.blocks().into_iter().flatten().map(depth).max().unwrap_or(0)
}

fn is_perfect(statement: &Stmt) -> bool {
    let inner = unwrapped(statement).and_then(body_of_loop).and_then(only);
    depth(statement) == 1 || inner.is_some_and(|inner| unwrapped(inner).is_some() && is_perfect(inner))
}

fn describe<'a>(
    summaries: &Summaries<'a>,
    procedure: &'a Procedure,
    onward: &'a [Stmt],
    index: usize,
    around: &[&Construct],
) -> Nest<'a> {
    let statement = &onward[0];
    let inside = statements(std::slice::from_ref(statement));
    let has = |leaves: &[Leaf]| {
        inside.iter().any(|inner| matches!(&inner.kind, StmtKind::Omp(construct) if leaves.contains(&construct.leaf)))
    };
    let runner = match () {
        _ if has(&[Leaf::Target]) => Runner::Device,
        _ if has(&[Leaf::Parallel, Leaf::Teams, Leaf::Taskloop]) => Runner::OwnTeam,
        _ if has(&[Leaf::Do, Leaf::Loop, Leaf::Distribute]) => Runner::EnclosingTeam,
        _ => Runner::OneThread,
    };
    let controls = || {
        inside
            .iter()
            .filter_map(|inner| if let StmtKind::Do(control, _) = &inner.kind { Some((inner, control)) } else { None })
    };
    let maps = controls().filter(|found| is_map(summaries, found.0)).count();
    let first = unwrapped(statement).unwrap_or(statement);
    let is_local =
        |id: &SymbolId| is_automatic(summaries.program, *id) && !summaries.program.symbols[*id].has(Attrs::DUMMY);
    let (can_be_replayed, private) = match (runner, around) {
        (Runner::OneThread | Runner::OwnTeam, []) => (true, None),
        (Runner::EnclosingTeam, []) => (true, Some(procedure.variables.iter().copied().filter(is_local).collect())),
        (Runner::EnclosingTeam, [team]) => (team.leaf == Leaf::Parallel, Some(Vec::from_iter(team.privatised()))),
        _ => (false, None),
    };
    Nest {
        procedure,
        statement,
        span: statement.span.to(summaries.program.loop_ends.get(&first.span.start).copied().unwrap_or(first.span)),
        index,
        runner,
        maps,
        fors: controls().count() - maps,
        whiles: inside.iter().filter(|inner| matches!(inner.kind, StmtKind::Repeat(_))).count(),
        depth: depth(statement),
        is_perfect: is_perfect(statement),
        has_unit_steps: controls().all(|found| found.1.step.as_integer() == Some(1)),
        has_side_effects: has_side_effects(summaries, statement),
        replay: can_be_replayed.then(|| Replay::of(summaries, &onward[..1], private.as_deref())).flatten(),
        onward,
        private,
    }
}

/// Each with the rest of its block, and the constructs around it.
fn find<'a>(block: &'a [Stmt], around: &[&'a Construct], found: &mut Vec<(&'a [Stmt], Vec<&'a Construct>)>) {
    for (position, statement) in block.iter().enumerate() {
        let construct = if let StmtKind::Omp(own) = &statement.kind { Some(&**own) } else { None };
        let leaf = construct.map(|own| own.leaf);
        // A task is only started where it stands.
        let is_nest = unwrapped(statement)
            .is_some_and(|inner| leaf.is_some_and(|leaf| leaf != Leaf::Task) || inner.span == statement.span);
        if is_nest {
            found.push((&block[position..], around.to_vec()));
        } else if leaf != Some(Leaf::Target) {
            statement
                .blocks()
                .into_iter()
                .for_each(|inner| find(inner, &[around, construct.as_slice()].concat(), found));
        }
    }
}

/// In the order of the source.
pub fn outermost_nests<'a>(summaries: &Summaries<'a>) -> Vec<Nest<'a>> {
    let mut nests = Vec::new();
    for (_, procedure) in summaries.graph.procedures() {
        let mut found = Vec::new();
        find(&procedure.body, &[], &mut found);
        nests.extend(
            found
                .into_iter()
                .enumerate()
                .map(|(index, (onward, around))| describe(summaries, procedure, onward, index, &around)),
        );
    }
    nests
}
