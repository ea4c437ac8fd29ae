//! Lists the iterations that reach a conditional tail, and runs it for them once a whole strip is through.
//!
//! A branch for each lane would be guessed wrong again and again, as in rejection sampling or with a cut-off radius.

use super::stack_row::Row;
use crate::generate::jam::assigned;
use crate::generate::lanes;
use fortile_hir::edit::{self, Code, Origins, value};
use fortile_hir::{Block, Expr, Function, Header, Kind, Place, Stmt, StmtKind, Ty, Unroll, VarId};
use std::collections::BTreeMap;

/// In iterations; a multiple of any number of lanes.
const STRIP: i64 = 64;

pub struct Strips {
    /// The index at which a strip starts.
    first: VarId,
    counter: VarId,
    lanes: u8,
    /// To run before the vectors of a strip, and after them.
    start: Block,
    finish: Block,
}

impl Strips {
    /// For the iterations from `lower` on and before `end`.
    pub fn run(self, code: &mut Code, lower: Expr, end: Expr, step: Block) {
        let (mut strip, first) = (Code { block: self.start, site: code.site }, value(self.first));
        strip.count(self.counter, first.clone(), (first + STRIP).min(end.clone()) - 1, i64::from(self.lanes), step);
        code.count(self.first, lower, end - 1, STRIP, [strip.block, self.finish].concat());
    }
}

/// What to run for each vector, and around those. Nothing unless the whole tail is under one condition.
pub fn listed(
    function: &mut Function,
    origins: &mut Origins,
    counter: VarId,
    [free, tail]: [&[Stmt]; 2],
    lanes: u8,
) -> Option<(Block, Strips)> {
    let [Stmt { kind: StmtKind::If(is_reached, updates, otherwise), site }] = tail else { return None };
    let varying = assigned(free);
    let is_read = |var: &VarId| {
        updates.iter().any(|own| own.any(|inner| inner.expressions().into_iter().any(|expr| expr.mentions(*var))))
    };
    let operands: Vec<VarId> = varying.iter().copied().filter(is_read).collect();
    let is_number = |var: &VarId| matches!(function.vars[*var].ty.kind, Kind::Integer | Kind::Real);
    if !(otherwise.is_empty() && varying.contains(&is_reached.as_var()?) && operands.iter().all(is_number)) {
        return None;
    }
    let [strip, count, number, chosen] =
        ["strip", "count", "number", "chosen"].map(|name| edit::counter(function, name));
    let ([mut start, mut listing, mut finish, mut update], first) = ([(); 4].map(|()| Code::new(*site)), value(strip));
    let (list, mut stored) = (Row::new(function, origins, Ty::I64, STRIP), Code { block: free.to_vec(), site: *site });
    let mut values: BTreeMap<VarId, Expr> = BTreeMap::from([(counter, value(chosen))]);
    for var in operands {
        let ty = function.vars[var].ty;
        let row = Row::new(function, origins, ty, STRIP);
        stored.assign(&row.of(counter, &first), Place::Var(var, ty).load());
        values.insert(var, row.of(chosen, &first).load());
    }
    start.assign(&edit::counter_place(count), 0.into());
    listing.assign(&list.at(value(count)), value(counter));
    listing.assign(&edit::counter_place(count), value(count) + is_reached.clone().convert(Ty::I64));
    let step = lanes::at_once(function, counter, &stored.block, &listing.block, lanes, 1)?;

    let mut updates = updates.clone();
    edit::substitute(&mut updates, &values);
    update.assign(&edit::counter_place(chosen), list.at(value(number)).load());
    update.block.extend(updates);
    let header =
        Header { index: edit::counter_place(number), lower: 0.into(), upper: value(count) - 1, step: 1.into() };
    finish.push(StmtKind::Do(Box::new(header), Unroll::NorVectorise, update.block));
    Some((step, Strips { first: strip, counter, lanes, start: start.block, finish: finish.block }))
}
