//! Writes a recipe as an isl schedule tree, in which each leaf is a statement of its own.

use crate::Reason;
use crate::model::{Model, conjunction};
use crate::recipe::{Execution, Leaf, Level, LoopType, Recipe, Term};
use crate::storage::Home;

/// A leaf as isl sees it.
pub struct Unit<'a> {
    pub leaf: Leaf<'a>,
    pub name: String,
    /// The depths of the iterators whose values isl supplies.
    pub iterators: Vec<usize>,
    /// The levels whose tile numbers it supplies after those, as `t` and the level.
    pub tiles: Vec<usize>,
    /// Relates the statement's iterators and the tile numbers.
    pub constraints: String,
}

impl<'a> Unit<'a> {
    pub fn all(model: &Model, recipe: &'a Recipe, homes: &[Home]) -> Result<Vec<Unit<'a>>, Reason> {
        let mut units: Vec<Unit> = Vec::new();
        for leaf in recipe.leaves() {
            let (number, statement) = (leaf.work.statement, &model.statements[leaf.work.statement]);
            let is_in_kernel = |depth| leaf.work.product.is_some_and(|axes| axes.contains(depth));
            let places_scalar = |level| {
                homes.iter().any(|home| statement.touches(home.array) && home.tiles.iter().any(|tile| tile.0 == level))
            };
            let tiles = (0..leaf.levels.len())
                .filter(|&level| places_scalar(level) || leaf.coordinate(level).iterators().any(is_in_kernel));
            let name = match units.iter().filter(|unit| unit.leaf.work.statement == number).count() {
                0 => format!("S{number}"),
                earlier => format!("S{number}_{earlier}"),
            };
            let iterators = (0..statement.depth()).filter(|&depth| !is_in_kernel(depth)).collect();
            let mut unit = Unit { name, iterators, tiles: tiles.collect(), leaf, constraints: String::new() };
            let named = unit.named_tiles();
            if named.len() != unit.tiles.len() {
                return Err(Reason::IslFailed);
            }
            let in_tiles = named
                .iter()
                .map(|(name, Term { value, size, .. })| format!("0 <= {} - {size}{name} < {size}", value.text('i')));
            let only =
                unit.leaf.work.only.iter().map(|coordinate| format!("{} >= 0", coordinate.text_with('i', &named)));
            unit.constraints = conjunction([model.domain(number)].into_iter().chain(in_tiles).chain(only));
            units.push(unit);
        }
        Ok(units)
    }

    fn named_tiles(&self) -> Vec<(String, &'a Term)> {
        self.tiles
            .iter()
            .filter_map(|&level| Some((format!("t{level}"), self.leaf.coordinate(level).as_term()?)))
            .collect()
    }

    pub fn dimensions(&self) -> Vec<String> {
        let iterators = self.iterators.iter().map(|depth| format!("i{depth}"));
        iterators.chain(self.tiles.iter().map(|level| format!("t{level}"))).collect()
    }

    fn tuple(&self) -> String {
        format!("{}[{}]", self.name, self.dimensions().join(", "))
    }

    fn domain(&self) -> String {
        match self.leaf.work.product {
            Some(axes) => format!(
                "{} : exists (i{}, i{}, i{} : {})",
                self.tuple(),
                axes.row,
                axes.column,
                axes.sum,
                self.constraints
            ),
            None => format!("{} : {}", self.tuple(), self.constraints),
        }
    }
}

/// The mark above a level that is not run serially. It ends in the name that isl gives the level's iterator.
pub fn mark(level: &Level, position: usize) -> Option<String> {
    Some(match level.execution {
        Execution::Serial(_) => return None,
        Execution::Shared => format!("shared c{position}"),
        Execution::Lanes { lanes, copies } => format!("{copies} x {lanes} lanes c{position}"),
        Execution::Jammed { copies } => format!("{copies} jammed c{position}"),
    })
}

pub fn tree(model: &Model, recipe: &Recipe, units: &[Unit]) -> String {
    let domain = model.notation(&units.iter().map(Unit::domain).collect::<Vec<_>>().join("; "));
    format!("{{ domain: \"{domain}\"{} }}", child(model, recipe, units, 0))
}

/// `units` are the recipe's own, and `position` counts the levels around it.
fn child(model: &Model, recipe: &Recipe, mut units: &[Unit], position: usize) -> String {
    match recipe {
        Recipe::Work(_) => String::new(),
        Recipe::Sequence(parts) => {
            let filters = parts.iter().map(|part| {
                let own;
                (own, units) = units.split_at(part.leaves().len());
                let tuples: Vec<_> = own.iter().map(Unit::tuple).collect();
                format!("{{ filter: \"{{ {} }}\"{} }}", tuples.join("; "), child(model, part, own, position))
            });
            format!(", child: {{ sequence: [{}] }}", filters.collect::<Vec<_>>().join(", "))
        }
        Recipe::Loop(level, body) => {
            let place = |unit: &Unit| {
                format!(
                    "{} -> [({})]",
                    unit.tuple(),
                    unit.leaf.coordinate(position).text_with('i', &unit.named_tiles())
                )
            };
            // isl would take an empty list of parameters for the band itself.
            let names = model.parameter_names().join(", ");
            let parameters = if names.is_empty() { names } else { format!("[{names}] -> ") };
            let band = format!("{parameters}[{{ {} }}]", units.iter().map(place).collect::<Vec<_>>().join("; "));
            let loop_type = match level.execution {
                Execution::Serial(LoopType::Separate) => "separate",
                Execution::Serial(LoopType::Unroll) => "unroll",
                _ => "atomic",
            };
            let node = format!(
                "{{ schedule: \"{band}\", options: \"{{ {loop_type}[0] }}\"{} }}",
                child(model, body, units, position + 1)
            );
            match mark(level, position) {
                Some(mark) => format!(", child: {{ mark: \"{mark}\", child: {node} }}"),
                None => format!(", child: {node}"),
            }
        }
    }
}
