//! The outermost loop nests of each procedure, and their properties.

use crate::accesses::collect;
use crate::affine::Reader;
use crate::collisions::{Pair, agree};
use crate::*;

/// With more pairs of accesses than this, a loop is not searched for independence.
const MOST_PAIRS: usize = 5000;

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

fn has_side_effects(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Io(_) | StmtKind::Stop { .. } | StmtKind::Intrinsic(..))
        || !calls(statement).into_iter().all(is_pure)
}

/// Whether the iterations of a counted loop are proven to be independent, scratch variables apart.
fn is_map(program: &Program, statement: &Stmt) -> bool {
    let (block, inside) = (std::slice::from_ref(statement), statements(std::slice::from_ref(statement)));
    let has_label = |label| inside.iter().any(|inner| matches!(inner.kind, StmtKind::Label(here) if here == label));
    let is_opaque = |inner: &&Stmt| {
        has_side_effects(inner)
            || !inner.jump_targets().into_iter().all(has_label)
            || matches!(
                inner.kind,
                StmtKind::Call(_) | StmtKind::PointerAssign(..) | StmtKind::Allocate(_) | StmtKind::Deallocate(..)
            )
    };
    let varying = changed(program, block);
    let indices = inside
        .iter()
        .filter_map(|inner| if let StmtKind::Do(control, _) = &inner.kind { Some(control.variable) } else { None });
    let mut reader = Reader {
        program,
        is_fixed: Box::new(move |id| !varying.contains(&id)),
        indices: Vec::new(),
        parameters: Vec::new(),
    };
    let accesses = collect(&mut reader, block, indices.collect());
    let is_alias = |id: SymbolId| {
        program.symbols[id].has(Attrs::POINTER | Attrs::EQUIVALENCED | Attrs::ASSOCIATE)
            || program.symbols[id].located_by.is_some()
    };
    let arrays = || accesses.iter().filter(|access| !access.is_scalar());
    let may_alias = arrays().any(|one| {
        one.expr.path().any(is_alias)
            && arrays().any(|other| other.variable() != one.variable() && (one.is_write || other.is_write))
    });
    let writes = accesses
        .iter()
        .filter(|write| write.is_write && !(write.is_scalar() && mends::is_scratch(&accesses, write.variable())));
    let pairs = writes.flat_map(|write| {
        accesses
            .iter()
            .filter(|other| !other.at.indices.is_empty())
            .filter_map(|other| Pair::of([write, other], &reader.parameters))
    });
    let pairs: Vec<Pair> = pairs.take(MOST_PAIRS).collect();
    let apart = format!("not ({})", agree(1));
    !inside.iter().any(is_opaque)
        && !may_alias
        && pairs.len() < MOST_PAIRS
        && !pairs.iter().any(|pair| pair.may_collide(&apart))
}

fn describe<'a>(
    program: &'a Program,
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
    let maps = controls().filter(|found| is_map(program, found.0)).count();
    let first = unwrapped(statement).unwrap_or(statement);
    Nest {
        procedure,
        statement,
        span: statement.span.to(program.loop_ends.get(&first.span.start).copied().unwrap_or(first.span)),
        index,
        runner,
        maps,
        fors: controls().count() - maps,
        whiles: inside.iter().filter(|inner| matches!(inner.kind, StmtKind::Repeat(_))).count(),
        depth: depth(statement),
        is_perfect: is_perfect(statement),
        has_unit_steps: controls().all(|found| found.1.step.as_integer() == Some(1)),
        has_side_effects: inside.iter().any(|inner| has_side_effects(inner)),
        replay: Replay::of(program, statement)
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
pub fn outermost_nests(program: &Program) -> Vec<Nest<'_>> {
    let mut nests = Vec::new();
    for procedure in procedures(program) {
        let mut found = Vec::new();
        find(&procedure.body, false, &mut found);
        nests.extend(
            found
                .into_iter()
                .enumerate()
                .map(|(index, (statement, is_in_team))| describe(program, procedure, statement, index, is_in_team)),
        );
    }
    nests
}
