//! Vectorises a loop over small records, such as the five unknowns of each cell in `u(5, n)`.
//!
//! Each lane takes a cell, and transpositions turn the records into one vector for each field. The last vector ends
//! with the last iteration, and so may repeat some: it computes them from what they read the first time.

mod fields;
mod transposition;

use super::Counted;
use crate::Change;
use crate::analysis::effort;
use crate::analysis::liveness::Live;
use crate::analysis::measures::size;
use crate::analysis::strides::{UnitStrides, is_contiguous};
use crate::analysis::touches::{Iterations, touches};
use crate::generate::jam::assigned;
use crate::generate::vector::{Vector, has_vector_form};
use fields::{Field, Record};
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::mentions_any;
use fortile_hir::{Block, Function, Header, Memory, Op, Place, Stmt, StmtKind, VarId};
use std::collections::BTreeSet;
use std::slice;
use transposition::Transposer;

/// In nodes of expressions.
const LARGEST_BODY: usize = 20_000;

/// Fields that are moved together, before or after the statement at this position.
struct Piece<'a> {
    position: usize,
    fields: Vec<&'a Field>,
}

impl Piece<'_> {
    fn first(&self) -> &Memory {
        &self.fields[0].memory
    }
}

struct Moves<'a> {
    loads: Vec<Piece<'a>>,
    stores: Vec<Piece<'a>>,
}

pub fn vectorise(
    function: &mut Function,
    vector_bytes: u32,
    nest: &Stmt,
    live_after: &Live,
) -> Option<(Block, Change)> {
    let whole = slice::from_ref(nest);
    let lanes = effort::lanes(whole, vector_bytes).filter(|&lanes| lanes >= 4)?;
    if size(whole) > LARGEST_BODY || !may_have_records(whole) {
        return None;
    }
    let reversed = reversed(nest);
    let mut counted = Counted::of(function, reversed.as_ref().unwrap_or(nest), live_after)?;
    let is_plain = |own: &Stmt| matches!(&own.kind, StmtKind::Assign(target, _) if has_vector_form(target.ty()));
    if !counted.body.iter().all(is_plain)
        || assigned(&counted.body).into_iter().any(|var| counted.live.contains(var))
        || counted.header.trip_count().as_int().is_some_and(|trips| trips < lanes.into())
    {
        return None;
    }
    let UnitStrides { block: dense, mut conditions } = UnitStrides::assume_of_all(&[counted.nest()]);
    let sharing = Some(Iterations::of(&dense[0])?.sharing()).filter(|sharing| sharing.origins.is_empty())?;
    conditions.extend(sharing.conditions);
    let mut body = dense[0].blocks()[0].clone();
    let records = fields::replace(function, &mut body, counted.counter)?;
    let mut varying = assigned(&body);
    varying.extend(records.iter().flat_map(Record::vars));
    let moves = Moves::of(&records, usize::from(lanes));
    if !moves.pays(&body, &varying, counted.counter, usize::from(lanes)) {
        return None;
    }

    let vector = Vector::several(function, 1, lanes, counted.counter, &Vec::from_iter(varying)).remove(0);
    let (index, mut code) = (edit::counter_place(counted.counter), Code::new(nest.site));
    let ([holds, last], mut step) = (counted.last_vector(function, lanes, conditions), code.inner());
    code.assign(&index, last.clone());
    for (position, statement) in body.iter().enumerate() {
        step.site = statement.site;
        for piece in moves.loads.iter().filter(|piece| piece.position == position) {
            let count = piece.fields.len() as u8;
            let mut values = Transposer { function, code: &mut step, vector: &vector }.load(piece.first(), count);
            if piece.fields.iter().any(|field| field.last_set.is_some()) {
                let old = Transposer { function, code: &mut code, vector: &vector }.load(piece.first(), count);
                for (value, old) in values.iter_mut().zip(old) {
                    let is_last = vector.broadcast(index.load().binary(Op::Eq, last.clone()));
                    *value = is_last.select(code.save(function, "old", old), value.clone());
                }
            }
            piece.fields.iter().zip(values).for_each(|(field, value)| step.assign(&vector.vars[&field.var], value));
        }
        let StmtKind::Assign(Place::Var(var, _), value) = &statement.kind else { return None };
        step.assign(&vector.vars[var], vector.value(value, None));
        for piece in moves.stores.iter().filter(|piece| piece.position == position) {
            let values = piece.fields.iter().map(|field| vector.vars[&field.var].load()).collect();
            Transposer { function, code: &mut step, vector: &vector }.store(piece.first(), values);
        }
    }
    code.block.extend(counted.in_overlapping_steps(function, last, lanes, step.block));
    if reversed.is_some() {
        counted.header = backward(&counted.header, -1);
    }
    Some((counted.either(holds, code.block), Change::Transposed { lanes: lanes.into() }))
}

fn backward(header: &Header, step: i64) -> Header {
    Header { index: header.index.clone(), lower: header.upper.clone(), upper: header.lower.clone(), step: step.into() }
}

/// The same iterations upward, if the loop counts down by one.
fn reversed(nest: &Stmt) -> Option<Stmt> {
    let StmtKind::Do(header, unroll, body) = &nest.kind else { return None };
    let upward = || StmtKind::Do(Box::new(backward(header, 1)), *unroll, body.clone()).at(nest.site);
    (header.step.as_int() == Some(-1)).then(upward)
}

/// A quick test for two elements of one array with different constant first subscripts.
fn may_have_records(block: &[Stmt]) -> bool {
    let row = |memory: &Memory| Some((memory.origin, memory.subscripts.first()?.index.as_int()?));
    let rows: BTreeSet<_> = touches(block).iter().filter_map(|touch| row(touch.memory)).collect();
    rows.iter().zip(rows.iter().skip(1)).any(|(one, next)| one.0 == next.0)
}

impl<'a> Moves<'a> {
    fn of(records: &'a [Record], lanes: usize) -> Moves<'a> {
        let mut moves = Moves { loads: Vec::new(), stores: Vec::new() };
        for record in records {
            for fields in record.pieces(lanes, |field| field.first_read.is_some()) {
                let position = fields.iter().filter_map(|field| field.first_read).min().unwrap_or_default();
                moves.loads.push(Piece { position, fields });
            }
            for fields in record.pieces(lanes, |field| field.last_set.is_some()) {
                let position = fields.iter().filter_map(|field| field.last_set).max().unwrap_or_default();
                moves.stores.push(Piece { position, fields });
            }
        }
        moves
    }

    /// `body` is what is left when the fields are variables.
    fn pays(&self, body: &[Stmt], varying: &BTreeSet<VarId>, index: VarId, lanes: usize) -> bool {
        let changes = |expr: &_| mentions_any(expr, varying) || expr.mentions(index);
        let [arithmetic, scalar_arithmetic] = effort::of_those(body, changes);
        let (mut alone, mut together) =
            (lanes * (arithmetic + scalar_arithmetic), arithmetic + lanes * scalar_arithmetic);
        let mut others: Vec<&Memory> = Vec::new();
        for touch in touches(body).into_iter().filter(|touch| changes(&Place::from(touch.memory.clone()).load())) {
            others.extend((!others.contains(&touch.memory)).then_some(touch.memory));
        }
        let pieces = || self.loads.iter().chain(&self.stores).map(|piece| (piece.first(), piece.fields.len()));
        for (memory, fields) in pieces().chain(others.into_iter().map(|memory| (memory, 1))) {
            // Even alone, an iteration may move a piece at once.
            alone += lanes;
            together += if is_contiguous(memory, index) { 1 } else { transposition::cost(fields, lanes) };
        }
        3 * together <= 2 * alone && pieces().any(|(_, fields)| fields > 1)
    }
}
