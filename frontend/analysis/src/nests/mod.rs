//! The outermost loop nests of each procedure, and their properties.

mod independence;
mod replay;

pub use replay::Replay;

use crate::{Summaries, statements};
use fortile_source::Span;
use fortile_tree::omp::Leaf;
use fortile_tree::{Procedure, Stmt, StmtKind};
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
    statement: &'a Stmt,
    index: usize,
    is_in_team: bool,
) -> Nest<'a> {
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
        replay: Replay::of(summaries, statement)
            .filter(|_| !is_in_team && matches!(runner, Runner::OneThread | Runner::OwnTeam)),
    }
}

fn find<'a>(block: &'a [Stmt], is_in_team: bool, found: &mut Vec<(&'a Stmt, bool)>) {
    for statement in block {
        let leaf = if let StmtKind::Omp(construct) = &statement.kind { Some(construct.leaf) } else { None };
        // A task is only started where it stands.
        let is_nest = unwrapped(statement)
            .is_some_and(|inner| leaf.is_some_and(|leaf| leaf != Leaf::Task) || inner.span == statement.span);
        if is_nest {
            found.push((statement, is_in_team));
        } else if leaf != Some(Leaf::Target) {
            statement.blocks().into_iter().for_each(|inner| find(inner, is_in_team || leaf.is_some(), found));
        }
    }
}

/// In the order of the source.
pub fn outermost_nests<'a>(summaries: &Summaries<'a>) -> Vec<Nest<'a>> {
    let mut nests = Vec::new();
    for (_, procedure) in summaries.graph.procedures() {
        let mut found = Vec::new();
        find(&procedure.body, false, &mut found);
        nests.extend(
            found
                .into_iter()
                .enumerate()
                .map(|(index, (statement, is_in_team))| describe(summaries, procedure, statement, index, is_in_team)),
        );
    }
    nests
}
