//! Advice for the planner that carries over from one nest to a similar one. It chooses among plans, and never makes
//! one: whatever it says, `legality` judges the result.

use crate::Machine;
use crate::model::{Access, Model, Statement};
use crate::plan::cost::{self, Motion};
use fortile_hir::Site;
use serde::{Deserialize, Serialize};

/// How many numbers describe a region. A change to them needs a new version of the database.
pub const FEATURES: usize = 14;
/// Advice from further away than this is not taken.
const FARTHEST: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    Product,
    Factorisation,
    TimeTiles,
    Reorder,
    Interleave,
    Jam,
    Wavefront,
    Fuse,
    Columns,
    Vectorise,
}

/// Zero leaves a number to the cost model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    /// The strategies that are not tried.
    pub without: Vec<Strategy>,
    /// Tiles and strips are sized for caches that are larger by two to these powers.
    pub l1_shift: i8,
    pub l2_shift: i8,
    /// Likewise the steps of a tile in time, the length of its rows, and the vectors that the optimiser makes.
    pub steps_shift: i8,
    pub row_shift: i8,
    pub vector_shift: i8,
    /// The register tile of a product is this many vectors tall.
    pub tile_vectors: u8,
    /// How many iterations are jammed, or how many vectors run together.
    pub copies: u8,
}

/// Times two to a power, and at least two.
pub(crate) fn scaled(size: i64, shift: i8) -> i64 {
    ((size << (shift.clamp(-4, 4) + 4)) >> 4).max(2)
}

/// What a tuning run found best for a region.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub features: [f64; FEATURES],
    pub recipe: Tuning,
    pub session: String,
    /// For people: where the nest was, and its times.
    pub nest: String,
    pub default_seconds: f64,
    pub tuned_seconds: f64,
}

/// A region that the planner looked at.
#[derive(Clone, Debug)]
pub struct Planned {
    pub site: Site,
    pub features: [f64; FEATURES],
    pub model: String,
    pub tuning: Tuning,
    /// The run that the tuning came from, and how far its nest is from this one.
    pub source: Option<(String, f64)>,
}

impl Strategy {
    pub const ALL: [Strategy; 10] = [
        Self::Product,
        Self::Factorisation,
        Self::TimeTiles,
        Self::Reorder,
        Self::Interleave,
        Self::Jam,
        Self::Wavefront,
        Self::Fuse,
        Self::Columns,
        Self::Vectorise,
    ];
}

impl Tuning {
    pub(crate) fn allows(&self, strategy: Strategy) -> bool {
        !self.without.contains(&strategy)
    }

    /// A power of two.
    pub(crate) fn copies_or(&self, usual: usize) -> usize {
        if self.copies == 0 { usual } else { usize::from(self.copies.min(16).next_power_of_two()) }
    }

    pub(crate) fn applied_to(&self, machine: Machine) -> Machine {
        let scaled = |bytes: u64, shift: i8| scaled(bytes as i64, shift).clamp(1 << 10, 1 << 30) as u64;
        Machine {
            l1_bytes: scaled(machine.l1_bytes, self.l1_shift),
            l2_bytes: scaled(machine.l2_bytes, self.l2_shift),
            vector_bytes: self::scaled(machine.vector_bytes.into(), self.vector_shift).clamp(16, 128) as u32,
            ..machine
        }
    }
}

impl Planned {
    pub(crate) fn of(model: &Model, site: Site, known: &[Entry]) -> Planned {
        let features = features(model);
        let distance = |entry: &Entry| {
            entry.features.iter().zip(features).map(|(one, other)| (one - other).powi(2)).sum::<f64>().sqrt()
        };
        let near = known.iter().rev().map(|entry| (entry, distance(entry))).filter(|found| found.1 <= FARTHEST);
        let nearest = near.min_by(|one, other| one.1.total_cmp(&other.1));
        Planned {
            site,
            features,
            model: model.to_string(),
            tuning: nearest.map(|found| found.0.recipe.clone()).unwrap_or_default(),
            source: nearest.map(|(entry, distance)| (entry.session.clone(), distance)),
        }
    }
}

/// The shape of the region, with no name or size in it. What makes a different kind of nest weighs more than
/// `FARTHEST`, and counts go by their logarithms.
pub(crate) fn features(model: &Model) -> [f64; FEATURES] {
    let depth = model.statements.iter().map(Statement::depth).max().unwrap_or(0);
    let deepest = || model.statements.iter().filter(|statement| statement.depth() == depth && depth > 0);
    let accesses =
        || deepest().flat_map(|statement| &statement.accesses).filter(|access| access.place.as_memory().is_some());
    let count = |number: usize| (1.0 + number as f64).log2();
    let such = |test: &dyn Fn(&Access) -> bool| count(accesses().filter(|access| test(access)).count());
    let moving = |depth: usize, motion: Motion| such(&|access| cost::motion(model, access, depth) == motion);
    let kind = |holds: bool| if holds { 3.0 } else { 0.0 };
    [
        3.0 * depth as f64,
        kind(model.loops.iter().any(|known| known.is_shared)),
        kind(!deepest().all(cost::is_affine)),
        kind(deepest().any(|statement| (0..depth).any(|loop_depth| cost::recurs(statement, loop_depth)))),
        count(model.loops.len()),
        count(
            model
                .loops
                .iter()
                .filter(|known| (0..depth).any(|outer| known.lower.uses(outer) || known.upper.uses(outer)))
                .count(),
        ),
        count(deepest().map(crate::survey::operations).sum()),
        count(deepest().map(cost::widest_bytes).max().unwrap_or(0) as usize),
        such(&|access| access.is_write),
        such(&|access| !access.is_write),
        moving(depth.max(1) - 1, Motion::Still),
        moving(depth.max(1) - 1, Motion::Strided),
        moving(0, Motion::Still),
        moving(0, Motion::Contiguous),
    ]
}
