//! Chooses the reads that a group of threads shares, or that it would make across a column, and the tiles for them.

use super::Band;
use crate::Change;
use crate::analysis::measures::{has_loop, size};
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effects, is_speculable, mentions_any};
use fortile_hir::{Block, Expr, Function, Header, Kind, Op, Place, Stmt, StmtKind, VarId, jumps};
use std::collections::BTreeSet;

const MOST_STAGED_BYTES: i64 = 24 << 10;
/// Sixteen copies of more code than this would not fit the registers.
const LARGEST_JAMMED: usize = 120;

/// A tile's axes: the band's last loop, the one before it, and the sequential loop inside.
pub const X: usize = 0;
pub const Y: usize = 1;
pub const K: usize = 2;

/// A read whose values a group fetches together.
pub struct Staged {
    pub place: Place,
    /// Those that it varies with, the one along which its elements are adjacent first.
    pub axes: Vec<usize>,
}

pub struct Plan {
    /// The threads along `X` and `Y`, and the iterations that each takes along them.
    pub threads: [i64; 2],
    pub copies: [i64; 2],
    /// The iterations of the sequential loop that are staged at once.
    pub depth: i64,
    pub staged: Vec<Staged>,
    pub before: Block,
    pub sequential: Option<Header>,
    pub inside: Block,
    pub after: Block,
    /// Whether `inside` can do no harm in an iteration that lies outside the nest.
    pub is_harmless: bool,
    /// The variables of which each iteration has its own.
    pub private: BTreeSet<VarId>,
}

impl Plan {
    pub fn extent(&self, axis: usize) -> i64 {
        if axis == K { self.depth } else { self.threads[axis] * self.copies[axis] }
    }

    /// Rows are one element longer than they need be, so that a column lies in different banks.
    pub fn bytes(&self, staged: &Staged) -> i64 {
        let rows = staged.axes.get(1).map_or(1, |&axis| self.extent(axis));
        ((self.extent(staged.axes[0]) + 1) * rows * i64::from(staged.place.ty().bytes) + 15) & !15
    }

    pub fn changes(&self) -> Vec<Change> {
        let [rows, columns] = self.copies.map(|copies| copies as usize);
        let product = (rows > 1).then_some(Change::InRegisters { rows, columns });
        [Change::Staged { reads: self.staged.len() }].into_iter().chain(product).collect()
    }
}

/// The reads that happen whenever the block runs, in each of its assignments up to its first label or jump.
fn certain_reads(block: &[Stmt]) -> Vec<&Place> {
    fn within<'a>(expr: &'a Expr, found: &mut Vec<&'a Place>) {
        match expr {
            Expr::Load(place @ Place::Memory(_)) if !found.contains(&place) => found.push(place),
            Expr::Op(Op::Conditional | Op::Select, _, operands) => within(&operands[0], found),
            Expr::Op(_, _, operands) => operands.iter().for_each(|operand| within(operand, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    for statement in block.iter().take_while(|statement| jumps::is_closed(std::slice::from_ref(statement))) {
        if let StmtKind::Assign(_, value) = &statement.kind {
            within(value, &mut found);
        }
    }
    found
}

struct Planner<'a> {
    effects: Effects,
    indices: [Option<VarId>; 3],
    reduced: &'a BTreeSet<VarId>,
}

impl Planner<'_> {
    /// Nothing if the nest may change what is read, or where.
    fn staged(&self, place: &Place) -> Option<Staged> {
        let mut changing = self.effects.vars.clone();
        changing.retain(|var| !self.indices.contains(&Some(*var)));
        if !self.effects.spares_memory_of(&place.load()) || mentions_any(&place.load(), &changing) {
            return None;
        }
        let varies = |expr: &Expr, axis: usize| self.indices[axis].is_some_and(|index| expr.mentions(index));
        let first = &place.as_memory()?.subscripts.first()?.index;
        let mut axes: Vec<usize> = [X, Y, K].into_iter().filter(|&axis| varies(&place.load(), axis)).collect();
        axes.sort_by_key(|&axis| !varies(first, axis));
        Some(Staged { place: place.clone(), axes })
    }

    /// Keeps in a variable each element that every iteration of the sequential loop updates.
    fn accumulate_in_variables(&self, function: &mut Function, plan: &mut Plan, runs: Expr) {
        let inside = Effects::of(&plan.inside);
        let mut places: Vec<Place> = Vec::new();
        plan.inside.iter().for_each(|statement| statement.walk_places(&mut |place, _| places.push(place.clone())));
        let updated: Vec<Place> = certain_reads(&plan.inside)
            .into_iter()
            .filter(|place| !inside.spares_memory_of(&place.load()))
            .cloned()
            .collect();
        for element in updated {
            let origin = |place: &Place| place.as_memory().map(|memory| memory.origin);
            let is_fixed =
                |part: &Expr| inside.spares(part) && self.indices[K].is_none_or(|index| !part.mentions(index));
            if element.operands().into_iter().all(is_fixed)
                && places.iter().all(|other| *other == element || origin(other) != origin(&element))
            {
                let (total, site) = (function.temporary("total", element.ty()), plan.inside[0].site);
                edit::change_places(&mut plan.inside, &mut |place| {
                    *place = if *place == element { total.clone() } else { place.clone() }
                });
                for (block, to, from) in [(&mut plan.before, &total, &element), (&mut plan.after, &element, &total)] {
                    let mut code = Code::new(site);
                    code.branch(runs.clone(), vec![StmtKind::Assign(to.clone(), from.load()).at(site)], Vec::new());
                    let at = if *to == total { block.len() } else { 0 };
                    block.splice(at..at, code.block);
                }
                plan.private.extend(total.as_var());
            }
        }
    }

    fn is_harmless(&self, plan: &Plan) -> bool {
        let is_safe_read = |place: &Place| {
            plan.staged.iter().any(|staged| staged.place == *place)
                || self.staged(place).is_none() && place.as_memory().is_some_and(|memory| memory.always_exists)
        };
        fn is_safe(expr: &Expr, is_safe_read: &dyn Fn(&Place) -> bool) -> bool {
            match expr {
                Expr::Load(place @ Place::Memory(_)) => is_safe_read(place),
                Expr::Op(Op::Conditional, ..) => false,
                Expr::Op(Op::Div | Op::Rem, ty, _) if ty.kind == Kind::Integer => false,
                _ => expr.operands().into_iter().all(|operand| is_safe(operand, is_safe_read)),
            }
        }
        plan.inside.iter().all(|statement| {
            matches!(&statement.kind, StmtKind::Assign(Place::Var(var, _), value) if !self.reduced.contains(var) && is_safe(value, &is_safe_read))
        })
    }

    /// Every iteration runs one sequential loop, in which many read the same elements.
    fn for_reuse(&mut self, function: &mut Function, band: &Band, mut plan: Plan) -> Option<Plan> {
        let position = band.body.iter().position(|statement| matches!(statement.kind, StmtKind::Do(..)))?;
        let StmtKind::Do(header, _, inside) = &band.body[position].kind else { return None };
        (plan.before, plan.inside, plan.after) =
            (band.body[..position].to_vec(), inside.clone(), band.body[position + 1..].to_vec());
        let (whole, index) = (Effects::of(&band.serial()), header.index.as_var()?);
        let is_uniform =
            band.body[position].expressions().into_iter().all(|bound| whole.spares(bound) && is_speculable(bound));
        let uses_index = |block: &Block| {
            block.iter().any(|outer| outer.any(|inner| inner.expressions().iter().any(|part| part.mentions(index))))
        };
        if !is_uniform
            || ![&plan.before, inside, &plan.after].iter().all(|part| jumps::is_closed(part))
            || uses_index(&plan.after)
        {
            return None;
        }
        (self.indices[K], plan.sequential) = (Some(index), Some((**header).clone()));
        let shared_by = band.headers.len().min(2);
        let reads = certain_reads(inside).into_iter().filter_map(|place| self.staged(place));
        plan.staged = reads.filter(|staged| staged.axes.contains(&K) && staged.axes.len() <= shared_by).collect();
        self.accumulate_in_variables(function, &mut plan, header.trip_count().test(Op::Gt, 0));
        plan.is_harmless = self.is_harmless(&plan);
        let has_operand = |axis: usize| plan.staged.iter().any(|staged| staged.axes.contains(&axis));
        let is_product = has_operand(X) && has_operand(Y) && plan.is_harmless && size(&band.body) <= LARGEST_JAMMED;
        (plan.threads, plan.depth) =
            if shared_by == 2 { ([16, 16], 16) } else { ([super::TILE_THREADS, 1], super::TILE_THREADS) };
        plan.copies = if is_product { [4, 4] } else { [1, 1] };
        Some(plan)
    }

    /// Adjacent threads would read elements that lie a column apart.
    fn for_transposition(&self, band: &Band, plan: Plan) -> Plan {
        let reads = certain_reads(&band.body).into_iter().filter_map(|place| self.staged(place));
        let staged = reads.filter(|staged| staged.axes == [Y, X]).collect();
        Plan { threads: [32, 8], copies: [1, 4], staged, inside: band.body.clone(), ..plan }
    }
}

/// The band's loops are proven free of dependences, so all that an iteration sets is its own or a reduction.
pub fn plan(function: &mut Function, band: &Band, reduced: &BTreeSet<VarId>) -> Option<Plan> {
    let index = |axis: usize| band.headers.iter().rev().nth(axis)?.index.as_var();
    let mut planner = Planner { effects: Effects::of(&band.body), indices: [index(X), index(Y), None], reduced };
    let private =
        planner.effects.vars.iter().copied().chain(index(X)).chain(index(Y)).filter(|var| !reduced.contains(var));
    let (staged, before, inside, after) = Default::default();
    let empty = Plan {
        threads: [1; 2],
        copies: [1; 2],
        depth: 1,
        staged,
        before,
        sequential: None,
        inside,
        after,
        is_harmless: false,
        private: private.collect(),
    };
    let plan = if has_loop(&band.body) {
        planner.for_reuse(function, band, empty)?
    } else {
        planner.for_transposition(band, empty)
    };
    let bytes: i64 = plan.staged.iter().map(|staged| plan.bytes(staged)).sum();
    (1..=MOST_STAGED_BYTES).contains(&bytes).then_some(plan)
}
