//! Turns an approved recipe into HIR: isl generates the loops, and the rest is built around them.

pub mod ast;
mod complex;
pub mod jam;
mod kernel;
pub mod lanes;
mod product;
mod schedule;
mod shape;
mod tiles;
pub mod vector;

use crate::model::Model;
use crate::recipe::{Execution, Recipe};
use crate::storage::Home;
use crate::{Change, Machine, Reason};
use ast::{Client, Names};
use fortile_hir::edit::{self, Heap, Origins, Scratch};
use fortile_hir::effects::Effects;
use fortile_hir::{Block, Clause, Construct, Expr, Function, Header, Leaf, Place, Site, StmtKind, VarId, jumps};
use fortile_isl::Context;
use fortile_openmp::{Schedule, ScheduleKind, Terms};
use schedule::Unit;
use std::collections::{BTreeMap, BTreeSet};
use tiles::Tiles;

pub struct Output {
    pub block: Block,
    /// The memory for expanded scalars, which the block needs lent to it.
    pub heap: Heap,
    pub changes: Vec<Change>,
    pub schedule: String,
    pub ast: String,
}

/// What new code is made with.
pub struct Workshop<'a> {
    pub function: &'a mut Function,
    pub origins: &'a mut Origins,
    pub context: &'a Context,
    pub machine: Machine,
    /// The height of register tiles, unless it is zero.
    pub tile_vectors: usize,
    pub site: Site,
}

pub fn generate(workshop: &mut Workshop, model: &Model, recipe: &Recipe, homes: &[Home]) -> Result<Output, Reason> {
    let parts = if let Recipe::Sequence(parts) = recipe { &parts[..] } else { std::slice::from_ref(recipe) };
    if homes.iter().any(|home| !home.tiles.is_empty()) || !parts.iter().any(|part| Tiles::of(part).is_some()) {
        return with_isl(workshop, model, recipe, homes);
    }
    let schedule =
        workshop.context.spelled_schedule(&schedule::tree(model, recipe, &Unit::all(model, recipe, homes)?))?;
    let mut whole = Output {
        block: Vec::new(),
        heap: Heap::new(workshop.function),
        changes: Vec::new(),
        schedule,
        ast: String::new(),
    };
    for part in parts {
        let Some(tiles) = Tiles::of(part) else {
            whole.block.extend(with_isl(workshop, model, part, homes)?.block);
            continue;
        };
        let (tile, points, numbers) = tiles.one_tile(workshop.function, model);
        let Output { block, ast, .. } = with_isl(workshop, &tile, &points, homes)?;
        let private = |body: &Block, level: usize| private_at(body, homes, level);
        whole.block.extend(tiles.around(workshop.function, model, (&numbers, block), private, workshop.site));
        whole.ast += &ast;
    }
    Ok(whole)
}

/// The variables that a body sets, and whose values stay inside one iteration of the level.
fn private_at(body: &Block, homes: &[Home], level: usize) -> BTreeSet<VarId> {
    let mut private = Effects::of(body).vars;
    private.retain(|var| homes.iter().all(|home| home.var != *var || home.private_levels > level));
    private
}

fn with_isl(workshop: &mut Workshop, model: &Model, recipe: &Recipe, homes: &[Home]) -> Result<Output, Reason> {
    let units = Unit::all(model, recipe, homes)?;
    let generated =
        workshop.context.generate(&schedule::tree(model, recipe, &units), &workshop.context.set("{ : }"))?;
    let (mut heap, mut changes, mut expansions) = (Heap::new(workshop.function), Vec::new(), BTreeMap::new());
    for home in homes.iter().filter(|home| !home.tiles.is_empty()) {
        let (scalar, elements) =
            (&workshop.function.vars[home.var], home.tiles.iter().map(|tile| tile.1.size).product());
        expansions.insert(home.var, heap.reserve(elements, scalar.ty, workshop.origins.fresh()));
        changes.push(Change::Expanded { scalar: scalar.name.clone() });
    }
    let parameters = Names::default().with(model.parameter_names().into_iter().zip(model.parameters.iter().cloned()));
    let site = workshop.site;
    let mut generator =
        Generator { workshop, model, units: &units, homes, expansions, parameters: &parameters, changes };
    let block = ast::translate(&mut generator, &generated.root, &parameters, site)?;
    Ok(Output { block, heap, changes: generator.changes, schedule: generated.schedule, ast: generated.as_c })
}

struct Generator<'a, 'w> {
    workshop: &'a mut Workshop<'w>,
    model: &'a Model,
    units: &'a [Unit<'a>],
    homes: &'a [Home],
    expansions: BTreeMap<VarId, Scratch>,
    parameters: &'a Names,
    changes: Vec<Change>,
}

impl Client for Generator<'_, '_> {
    fn function(&mut self) -> &mut Function {
        self.workshop.function
    }

    fn statement(&mut self, name: &str, arguments: Vec<Expr>) -> Result<Block, Reason> {
        let unit = self.units.iter().find(|unit| unit.name == name).ok_or(Reason::IslFailed)?;
        let (iterators, tiles) = arguments.split_at_checked(unit.iterators.len()).ok_or(Reason::IslFailed)?;
        let mut body = jumps::duplicate(self.workshop.function, &self.model.statements[unit.leaf.work.statement].body);
        let tiles = unit.tiles.iter().copied().zip(tiles).collect();
        edit::rename(
            &mut body,
            &self.homes.iter().filter_map(|home| Some((home.var, self.element(home, &tiles)?))).collect(),
        );
        edit::substitute(
            &mut body,
            &unit.iterators.iter().map(|&depth| self.model.iterators[depth]).zip(iterators.iter().cloned()).collect(),
        );
        let Some(axes) = unit.leaf.work.product else { return Ok(body) };
        let names = self.parameters.with(unit.dimensions().into_iter().zip(arguments));
        let shape = shape::Shape::new(self.workshop.context, names, axes, &unit.constraints);
        let indices = [axes.row, axes.column, axes.sum].map(|depth| self.model.iterators[depth]);
        let (block, change) = product::generate(self.workshop, &shape, indices, body)?;
        self.changes.push(change);
        Ok(block)
    }

    fn counted_loop(&mut self, marks: &[&str], iterator: &str, header: Header, body: Block, site: Site) -> Block {
        let mark = marks.iter().find(|mark| mark.rsplit(' ').next() == Some(iterator));
        let marked = mark.and_then(|&mark| {
            self.units.iter().find_map(|unit| {
                let mut levels = unit.leaf.levels.iter().enumerate();
                Some((
                    &unit.leaf,
                    levels.position(|(position, level)| schedule::mark(level, position).as_deref() == Some(mark))?,
                ))
            })
        });
        let Some((leaf, position)) = marked else { return ast::plain_loop(header, body, site) };
        let private = private_at(&body, self.homes, position);
        let axis = leaf.coordinate(position).axis();
        let index = axis.map_or_else(String::new, |axis| self.model.loop_of(leaf.work.statement, axis).name.clone());
        let function = &mut *self.workshop.function;
        let changed = match leaf.levels[position].execution {
            Execution::Shared => return share(function, header, body, private, site),
            Execution::Serial(_) => None,
            Execution::Lanes { lanes, copies } => lanes::vectorise(function, &header, &body, &private, lanes, copies)
                .zip(Some(Change::Vectorised { index, lanes: usize::from(lanes) * copies })),
            Execution::Jammed { copies } => {
                jam::jam(function, &header, &body, &private, copies).zip(Some(Change::Jammed { index, copies }))
            }
        };
        let Some((block, change)) = changed else { return ast::plain_loop(header, body, site) };
        self.changes.push(change);
        block
    }
}

impl Generator<'_, '_> {
    /// The element that stands for an expanded scalar, given the number of the tile at each level.
    fn element(&self, home: &Home, tiles: &BTreeMap<usize, &Expr>) -> Option<Place> {
        let (mut indices, mut stride) = (Vec::new(), 1);
        for (level, term) in &home.tiles {
            indices.push((self.model.expression(&term.value) - (*tiles.get(level)?).clone() * term.size, stride));
            stride *= term.size;
        }
        Some(self.expansions.get(&home.var)?.at(indices).into())
    }
}

/// A parallel region whose threads take the loop's iterations one at a time.
fn share(function: &mut Function, header: Header, body: Block, private: BTreeSet<VarId>, site: Site) -> Block {
    let index = Vec::from_iter(header.index.as_var());
    let (mut nest, own) = (vec![StmtKind::Nest(vec![header], body).at(site)], edit::twins(function, private));
    edit::rename(&mut nest, &own);
    let schedule = Clause::new(Terms::Schedule(Schedule::new(ScheduleKind::Dynamic, None)), site.span);
    let work = Construct {
        locals: index,
        ..Construct::new(Leaf::Do, vec![schedule, Clause::new(Terms::Nowait, site.span)], nest)
    };
    let locals = own.values().filter_map(Place::as_var).collect();
    vec![Construct { locals, ..Construct::new(Leaf::Parallel, Vec::new(), vec![work.at(site)]) }.at(site)]
}
