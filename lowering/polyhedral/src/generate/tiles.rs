//! The loops over the tiles of skewed sweeps.
//!
//! isl takes seconds to find their exact bounds. These run over a box instead, in which some tiles are empty, and leave
//! to isl only the points of one tile.

use super::share;
use crate::model::Model;
use crate::model::affine::{Bound, Linear, Symbol};
use crate::recipe::{Coordinate, Execution, Level, Recipe, Term};
use fortile_hir::edit::{self, Code, floor_quotient, value};
use fortile_hir::{Block, Expr, Function, Header, Site, VarId};
use std::collections::{BTreeMap, BTreeSet};

/// One way to cut space: a term for each statement, all of one size.
type Cut<'a> = BTreeMap<usize, &'a Term>;

pub struct Tiles<'a> {
    /// From the outermost in, each with the cuts whose numbers it adds up.
    levels: Vec<(&'a Level, Vec<usize>)>,
    cuts: Vec<Cut<'a>>,
    points: &'a Recipe,
}

impl<'a> Tiles<'a> {
    /// Nothing unless the recipe starts with tiles, of which some slide, around plain loops.
    pub fn of(mut recipe: &'a Recipe) -> Option<Tiles<'a>> {
        let (mut levels, mut cuts) = (Vec::new(), Vec::<Cut>::new());
        while let Recipe::Loop(level, body) = recipe
            && level.coordinates.values().flat_map(|own| &own.0).all(|term| term.size > 1 && term.factor == 1)
        {
            let cut = |position: usize| {
                level.coordinates.iter().map(|(&statement, own)| Some((statement, own.0.get(position)?))).collect()
            };
            let own: Vec<Cut> = (0..).map_while(cut).collect();
            cuts.extend(own.iter().filter(|cut| !cuts.contains(cut)).cloned().collect::<Vec<_>>());
            levels.push((level, own.iter().filter_map(|cut| cuts.iter().position(|known| known == cut)).collect()));
            recipe = body;
        }
        let slides = cuts.iter().flat_map(Cut::values).any(|term| term.value.iterators().count() > 1);
        let is_plain = recipe
            .leaves()
            .iter()
            .all(|leaf| leaf.work.product.is_none() && leaf.levels.iter().all(|level| level.is_serial()));
        (slides && is_plain && levels.len() == cuts.len()).then_some(Tiles { levels, cuts, points: recipe })
    }

    /// A model with the numbers of a tile for parameters, the recipe for its points, and the variables for those numbers.
    pub fn one_tile(&self, function: &mut Function, model: &Model) -> (Model, Recipe, Vec<VarId>) {
        let (mut model, mut recipe) = (model.clone(), self.points.clone());
        let numbers: Vec<VarId> = self.cuts.iter().map(|_| edit::counter(function, "tile")).collect();
        for (cut, &number) in self.cuts.iter().zip(&numbers) {
            let tile = Linear::from(Symbol::Parameter(model.parameters.len()));
            model.parameters.push(value(number));
            for (&statement, term) in cut {
                let within = term.value.clone() - tile.clone() * term.size;
                recipe.restrict(statement, &Coordinate::from(within.clone() * -1 + (term.size - 1)));
                recipe.restrict(statement, &within.into());
            }
        }
        (model, recipe, numbers)
    }

    /// The first and the last tile of a cut. `time` is the number of the tile of the first cut, where that is settled.
    fn range(&self, model: &Model, cut: usize, time: Option<VarId>) -> [Expr; 2] {
        let end = |is_above: bool| {
            let mut ends = Vec::new();
            for (&statement, term) in &self.cuts[cut] {
                let (mut rest, mut slid) = (term.value.clone(), Expr::from(0));
                let step = self.cuts[0][&statement];
                if let Some((time, axis)) = time.zip(Coordinate(vec![step.clone()]).axis()) {
                    let slope = rest.coefficient(axis);
                    let last_step = if is_above == (slope > 0) { step.size - 1 } else { 0 };
                    (rest, slid) = (rest - step.value.clone() * slope, (value(time) * step.size + last_step) * slope);
                }
                let end = floor_quotient(
                    model.extreme(&Bound::Linear(rest), &model.statements[statement].loops, is_above) + slid,
                    term.size,
                );
                ends.extend((!ends.contains(&end)).then_some(end));
            }
            ends.into_iter().reduce(if is_above { Expr::max } else { Expr::min }).unwrap_or(0.into())
        };
        [end(false), end(true)]
    }

    /// Runs `body` for each tile. `private` says which of its variables each thread has for itself at a level.
    pub fn around(
        &self,
        function: &mut Function,
        model: &Model,
        (numbers, mut body): (&[VarId], Block),
        private: impl Fn(&Block, usize) -> BTreeSet<VarId>,
        site: Site,
    ) -> Block {
        let diagonal = edit::counter(function, "diagonal");
        for (position, (level, cuts)) in self.levels.iter().enumerate().rev() {
            let time = (position > 0 && self.levels[0].1 == [0]).then_some(numbers[0]);
            let (mut code, [first, last]) = (Code::new(site), self.range(model, cuts[0], time));
            let across = self.levels[..position].iter().find(|outer| outer.1.len() == 2).map(|outer| outer.1[1]);
            let (index, lower, upper) = match (
                cuts.get(1).or(across.as_ref()).map(|&other| (other, self.range(model, other, time))),
                cuts.len(),
            ) {
                (None, _) => (numbers[cuts[0]], first, last),
                (Some((_, [other_first, other_last])), 2) => (diagonal, first + other_first, last + other_last),
                (Some((other, [other_first, other_last])), _) => {
                    code.assign(&edit::counter_place(numbers[other]), value(diagonal) - value(numbers[cuts[0]]));
                    body.splice(0..0, std::mem::take(&mut code.block));
                    (numbers[cuts[0]], first.max(value(diagonal) - other_last), last.min(value(diagonal) - other_first))
                }
            };
            if level.execution == Execution::Shared {
                let (header, own) = (
                    Header { index: edit::counter_place(index), lower, upper, step: 1.into() },
                    private(&body, position),
                );
                code.block = share(function, header, body, own, site);
            } else {
                code.count(index, lower, upper, 1, body);
            }
            body = code.block;
        }
        body
    }
}
