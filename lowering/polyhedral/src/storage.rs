//! Finds where each private scalar can live under a recipe: in one variable, or in an array the size of a tile.
//!
//! The dependences treat such a scalar as an array over its loops. That is true only if no two of its elements that
//! share a place are ever live at once.

use crate::Reason;
use crate::model::{Array, Model};
use crate::recipe::{Leaf, Term};
use fortile_hir::VarId;

const MOST_ELEMENTS: i64 = 1 << 20;

pub struct Home {
    pub var: VarId,
    pub array: usize,
    /// Its values stay inside one iteration of this many of the outer levels.
    pub private_levels: usize,
    /// The levels whose tiles it must hold at once, the fastest dimension first.
    pub tiles: Vec<(usize, Term)>,
}

/// Leaves out the scalars that a statement outside these leaves uses too.
pub fn assign(model: &Model, leaves: &[Leaf]) -> Result<Vec<Home>, Reason> {
    let mut homes = Vec::new();
    for (array, kind) in model.arrays.iter().enumerate() {
        let Array::Scalar { var, depth } = *kind else { continue };
        let touches = |statement: usize| model.statements[statement].touches(array);
        let users: Vec<_> = leaves.iter().filter(|leaf| touches(leaf.work.statement)).collect();
        let is_present = |statement| users.iter().any(|leaf| leaf.work.statement == statement);
        if (0..model.statements.len()).filter(|&statement| touches(statement)).all(is_present) {
            homes.push(home(var, array, depth, &users).ok_or(Reason::ScalarNotPrivate)?);
        }
    }
    Ok(homes)
}

fn home(var: VarId, array: usize, depth: usize, users: &[&Leaf]) -> Option<Home> {
    let first = users.first()?;
    let common = users.iter().map(|leaf| leaf.common_levels(first)).min()?;
    let keeps_each_element_together = |&level: &usize| {
        let coordinate = first.coordinate(level);
        coordinate.iterators().all(|iterator| iterator < depth)
            && users.iter().all(|leaf| leaf.coordinate(level) == coordinate)
    };
    let private_levels = (0..common).take_while(keeps_each_element_together).count();
    let mut tiles = Vec::new();
    for iterator in (0..depth).rev() {
        let levels = (0..private_levels).filter(|&level| first.coordinate(level).axis() == Some(iterator));
        let (level, term) =
            levels.map(|level| (level, first.coordinate(level).0[0].clone())).min_by_key(|(_, term)| term.size)?;
        if term.size > 1 {
            tiles.push((level, term));
        }
    }
    // There is one array for the region, and none for each thread, lane or copy.
    let is_alone = first.levels[..private_levels].iter().all(|level| level.is_serial());
    let elements = tiles.iter().try_fold(1, |product: i64, (_, term)| product.checked_mul(term.size))?;
    (tiles.is_empty() || (is_alone && elements <= MOST_ELEMENTS)).then_some(Home { var, array, private_levels, tiles })
}
