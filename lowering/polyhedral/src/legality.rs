//! Decides whether a recipe computes what the source does. It trusts nothing about how the recipe was made.

use crate::Reason;
use crate::analysis::measures::has_loop;
use crate::dependences::{Dependences, same_iterations};
use crate::model::{Model, conjunction};
use crate::recipe::{Axes, Execution, Leaf, Recipe};
use crate::storage::{self, Home};
use fortile_isl::{Map, Set};

type Verdict<T = ()> = Result<T, Reason>;

/// Judges the order of the statements that the recipe names, and finds where their scalars can be kept.
pub fn check(dependences: &Dependences, recipe: &Recipe) -> Verdict<Vec<Home>> {
    let leaves = recipe.leaves();
    let is_complete =
        |leaf: &Leaf| leaf.levels.iter().all(|level| level.coordinates.contains_key(&leaf.work.statement));
    require(leaves.iter().all(|leaf| is_complete(leaf) && jams_are_uniform(dependences.model, leaf)))?;
    let homes = storage::assign(dependences.model, &leaves)?;
    for (position, source) in leaves.iter().enumerate() {
        runs_each_instance_once(dependences, source, &leaves)?;
        if let Some(axes) = source.work.product {
            is_product(dependences, source, axes)?;
        }
        for (other_position, sink) in leaves.iter().enumerate() {
            keeps_order(dependences, source, sink, position.cmp(&other_position))?;
        }
    }
    Ok(homes)
}

/// Judges a recipe for the whole region.
pub fn check_whole(dependences: &Dependences, recipe: &Recipe) -> Verdict<Vec<Home>> {
    let leaves = recipe.leaves();
    require(
        (0..dependences.model.statements.len())
            .all(|statement| leaves.iter().any(|leaf| leaf.work.statement == statement)),
    )?;
    check(dependences, recipe)
}

/// Whether different iterations of a source loop may touch one element, one of them to write it.
pub fn carries_dependence(dependences: &Dependences, id: usize) -> Verdict<bool> {
    let statements = dependences.model.statements.iter().enumerate();
    let inside: Vec<_> = statements
        .filter_map(|(number, statement)| Some((number, statement.loops.iter().position(|&other| other == id)?)))
        .collect();
    for &(source, depth) in &inside {
        for &(sink, _) in &inside {
            let Some(relation) = dependences.between(source, sink) else { continue };
            let carried =
                dependences.pairs(source, sink, &format!("{} and i{depth} < j{depth}", same_iterations(depth)));
            if !relation.intersect(&carried).is_empty()? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn require(condition: bool) -> Verdict {
    if condition { Ok(()) } else { Err(Reason::Dependence) }
}

fn instances<'a>(dependences: &Dependences<'a>, leaf: &Leaf) -> Set<'a> {
    let conditions = leaf.work.only.iter().map(|coordinate| format!("{} >= 0", coordinate.text('i')));
    dependences.instances(leaf.work.statement, &conjunction(conditions))
}

fn runs_each_instance_once(dependences: &Dependences, leaf: &Leaf, leaves: &[Leaf]) -> Verdict {
    let shares: Vec<_> = leaves.iter().filter(|other| other.work.statement == leaf.work.statement).collect();
    if !std::ptr::eq(shares[0], leaf) || (shares.len() == 1 && leaf.work.only.is_empty()) {
        return Ok(());
    }
    let domain = dependences.domain(leaf.work.statement);
    let mut left = domain.clone();
    for share in shares {
        let taken = instances(dependences, share).intersect(domain);
        require(taken.subtract(&left).is_empty()?)?;
        left = left.subtract(&taken);
    }
    require(left.is_empty()?)
}

fn keeps_order(dependences: &Dependences, source: &Leaf, sink: &Leaf, placement: std::cmp::Ordering) -> Verdict {
    let (from, to) = (source.work.statement, sink.work.statement);
    let Some(relation) = dependences.between(from, to) else { return Ok(()) };
    // The dependences that no level has yet put in order, and those that only the copies of a jammed level have.
    let mut tied =
        relation.intersect_domain(&instances(dependences, source)).intersect_range(&instances(dependences, sink));
    let mut jammed: Option<Map> = None;
    for level in 0..source.common_levels(sink) {
        let (before, after) = (source.coordinate(level).text('i'), sink.coordinate(level).text('j'));
        let compared = |relation: &str| dependences.pairs(from, to, &format!("{before} {relation} {after}"));
        let (backward, equal) = (compared(">"), compared("="));
        require(tied.intersect(&backward).is_empty()?)?;
        if let Some(across_copies) = &mut jammed {
            require(across_copies.intersect(&backward).is_empty()?)?;
            *across_copies = across_copies.intersect(&equal);
        }
        match source.levels[level].execution {
            Execution::Serial(_) => {}
            Execution::Shared | Execution::Lanes { .. } => require(tied.intersect(&compared("<")).is_empty()?)?,
            Execution::Jammed { .. } => jammed = Some(tied.intersect(&compared("<"))),
        }
        tied = tied.intersect(&equal);
        if jammed.is_none() && tied.is_empty()? {
            return Ok(());
        }
    }
    match (placement, source.work.product) {
        (std::cmp::Ordering::Less, _) => Ok(()),
        (std::cmp::Ordering::Greater, _) => {
            require(tied.is_empty()? && jammed.map_or(Ok(true), |jammed| jammed.is_empty())?)
        }
        (_, None) => require(tied.is_empty()?),
        (_, Some(Axes { row, column, .. })) => {
            // A kernel keeps only the order of each element's own sum.
            let across_elements = dependences.pairs(from, to, &format!("i{row} != j{row} or i{column} != j{column}"));
            require(tied.intersect(&across_elements).is_empty()?)
        }
    }
}

fn is_fixed(leaf: &Leaf, levels: usize, depth: usize) -> bool {
    let fixes = |level| leaf.coordinate(level).axis() == Some(depth) && leaf.coordinate(level).0[0].size == 1;
    (0..levels).any(fixes)
}

/// Copies can run in step only if the inner loops are plain and the same for all of them.
fn jams_are_uniform(model: &Model, leaf: &Leaf) -> bool {
    let Some(level) = leaf.levels.iter().position(|level| matches!(level.execution, Execution::Jammed { .. })) else {
        return true;
    };
    let Some(axis) = leaf.coordinate(level).axis() else { return false };
    let (number, statement) = (leaf.work.statement, &model.statements[leaf.work.statement]);
    let is_plain =
        |inner: usize| leaf.levels[inner].is_serial() && leaf.coordinate(inner).iterators().all(|depth| depth != axis);
    let is_independent = |depth| depth == axis || is_fixed(leaf, level, depth) || !model.couples(number, axis, depth);
    leaf.work.only.is_empty()
        && leaf.work.product.is_none()
        && !has_loop(&statement.body)
        && statement.guards.iter().all(|guard| !guard.iterators.contains(&axis))
        && (level + 1..leaf.levels.len()).all(is_plain)
        && (0..statement.depth()).all(is_independent)
}

/// A kernel reads its operands early and holds its results in registers, so each element that it writes must be
/// reached through one access alone.
fn is_product(dependences: &Dependences, leaf: &Leaf, axes: Axes) -> Verdict {
    let number = leaf.work.statement;
    let statement = &dependences.model.statements[number];
    require((0..statement.depth()).all(|depth| axes.contains(depth) || is_fixed(leaf, leaf.levels.len(), depth)))?;
    require(leaf.levels.iter().all(|level| level.is_serial() || level.execution == Execution::Shared))?;
    let Some(overlaps) = dependences.overlaps(number) else { return Ok(()) };
    let in_one_call = (0..leaf.levels.len())
        .map(|level| format!("{} = {}", leaf.coordinate(level).text('i'), leaf.coordinate(level).text('j')));
    let share = instances(dependences, leaf);
    let pairs =
        dependences.pairs(number, number, &conjunction(in_one_call)).intersect_domain(&share).intersect_range(&share);
    require(overlaps.intersect(&pairs).is_empty()?)
}
