//! Finds the elements that each iteration has side by side, and puts variables in their place.

use crate::analysis::strides::is_contiguous;
use crate::analysis::sums::Sum;
use crate::analysis::touches::{are_laid_out_alike, sure_places, touches};
use crate::generate::vector::has_vector_form;
use fortile_hir::effects::Effects;
use fortile_hir::{Expr, Function, Memory, Place, Stmt, VarId};
use std::collections::BTreeMap;
use std::slice;

/// An element of a record. Statements are numbered by their positions in the body.
pub struct Field {
    pub memory: Memory,
    pub var: VarId,
    /// The statement that reads it before any has set it.
    pub first_read: Option<usize>,
    pub last_set: Option<usize>,
}

/// Elements that keep their distances from one iteration to the next, by those distances in bytes.
pub struct Record {
    /// What the distances are from.
    anchor: Memory,
    fields: BTreeMap<i64, Field>,
}

impl Record {
    /// Covers the wanted fields with runs of adjacent ones, whose lengths are powers of two up to `longest`.
    pub fn pieces(&self, longest: usize, is_wanted: impl Fn(&Field) -> bool) -> Vec<Vec<&Field>> {
        let wanted: Vec<_> = self.fields.iter().filter(|(_, field)| is_wanted(field)).collect();
        let mut pieces = Vec::new();
        for mut run in wanted.chunk_by(|one, next| next.0 - one.0 == i64::from(self.anchor.ty.bytes)) {
            while !run.is_empty() {
                let (piece, rest) = run.split_at(longest.min(1 << run.len().ilog2()));
                pieces.push(piece.iter().map(|(_, field)| *field).collect());
                run = rest;
            }
        }
        pieces
    }

    pub fn vars(&self) -> impl Iterator<Item = VarId> {
        self.fields.values().map(|field| field.var)
    }
}

/// The body is a list of assignments, in a loop whose iterations share nothing that they write, and whose arrays do
/// not overlap. Fails unless every element that is written becomes a field.
pub fn replace(function: &mut Function, body: &mut [Stmt], index: VarId) -> Option<Vec<Record>> {
    let (effects, mut records) = (Effects::of(body), Vec::<Record>::new());
    let has_one_address =
        |memory: &Memory| Place::from(memory.clone()).operands().into_iter().all(|operand| effects.spares(operand));
    let mut distinct: Vec<(Memory, bool)> = Vec::new();
    for touch in touches(body) {
        match distinct.iter_mut().find(|known| known.0 == *touch.memory) {
            Some(known) => known.1 |= touch.is_write,
            None => distinct.push((touch.memory.clone(), touch.is_write)),
        }
    }
    for (written, _) in distinct.iter().filter(|known| known.1) {
        let is_settled = |(other, _): &(Memory, bool)| {
            !are_laid_out_alike(written, other) || has_one_address(other) && is_same_or_apart(written, other)
        };
        if !has_vector_form(written.ty) || !distinct.iter().all(is_settled) {
            return None;
        }
    }

    let is_set = |memory: &Memory| distinct.iter().any(|known| known.1 && distance(&known.0, memory) == Some(0));
    let sure: Vec<Memory> = sure_places(body, true).into_iter().cloned().collect();
    let is_in_record = |memory: &Memory| {
        let moves = Place::from(memory.clone()).load().mentions(index) && !is_contiguous(memory, index);
        moves && has_vector_form(memory.ty) && has_one_address(memory) && sure.contains(memory)
    };
    let mut homes: Vec<(&Memory, usize, i64)> = Vec::new();
    for (memory, _) in distinct.iter().filter(|(memory, _)| is_set(memory) || is_in_record(memory)) {
        let joins = |(number, record): (usize, &Record)| {
            let distance = distance(&record.anchor, memory)?;
            (distance == 0 || !is_contiguous(memory, index)).then_some((number, distance))
        };
        let (number, distance) = records.iter().enumerate().find_map(joins).unwrap_or_else(|| {
            records.push(Record { anchor: memory.clone(), fields: BTreeMap::new() });
            (records.len() - 1, 0)
        });
        let var = function.temporary("field", memory.ty).as_var()?;
        let field = Field { memory: memory.clone(), var, first_read: None, last_set: None };
        records[number].fields.entry(distance).or_insert(field);
        homes.push((memory, number, distance));
    }

    let home = |memory: &Memory| homes.iter().find(|home| home.0 == memory).map(|home| (home.1, home.2));
    for (position, statement) in body.iter_mut().enumerate() {
        let mut own = touches(slice::from_ref(statement));
        own.sort_by_key(|touch| touch.is_write);
        for touch in own {
            let Some((number, distance)) = home(touch.memory) else { continue };
            let field = records[number].fields.get_mut(&distance)?;
            if touch.is_write {
                field.last_set = Some(position);
            } else if field.last_set.is_none() {
                field.first_read.get_or_insert(position);
            }
        }
        change_outermost_places(statement, &|memory| {
            let (number, distance) = home(memory)?;
            Some(Place::Var(records[number].fields[&distance].var, memory.ty))
        });
    }
    Some(records)
}

/// The subscripts of a field are evaluated where it is loaded, so they stay as they are.
fn change_outermost_places(statement: &mut Stmt, new: &impl Fn(&Memory) -> Option<Place>) {
    fn within(expr: &mut Expr, new: &impl Fn(&Memory) -> Option<Place>) {
        match expr {
            Expr::Load(Place::Memory(memory)) if let Some(place) = new(memory) => *expr = place.load(),
            _ => expr.operands_mut().into_iter().for_each(|operand| within(operand, new)),
        }
    }
    for target in statement.targets_mut() {
        if let Some(place) = target.as_memory().and_then(new) {
            *target = place;
        }
    }
    statement.expressions_mut().into_iter().for_each(|expr| within(expr, new));
}

/// For each dimension, how far the second element is beyond the first, if that is a constant.
fn steps(from: &Memory, to: &Memory) -> impl Iterator<Item = Option<i64>> {
    let pairs = from.subscripts.iter().zip(&to.subscripts);
    pairs.map(|(from, to)| (Sum::position(to) - &Sum::position(from)).as_constant())
}

fn is_same_or_apart(one: &Memory, other: &Memory) -> bool {
    steps(one, other).all(|step| step == Some(0)) || steps(one, other).any(|step| step.is_some_and(|step| step != 0))
}

/// In bytes, if it is a constant.
fn distance(from: &Memory, to: &Memory) -> Option<i64> {
    if from.origin != to.origin || !are_laid_out_alike(from, to) {
        return None;
    }
    steps(from, to).zip(&from.subscripts).try_fold(0_i64, |total, (step, subscript)| match step? {
        0 => Some(total),
        step => total.checked_add(step.checked_mul(subscript.stride.as_int()?)?),
    })
}
