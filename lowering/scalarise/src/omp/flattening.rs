//! A collapsed nest as one loop over its iteration numbers, for where the program can tell how those are shared out.

use super::loops::{Loops, trip_count};
use crate::context::Context;
use crate::emit::{Builder, Flow, Growable, product, word};
use crate::headers;
use crate::operand::Control;
use crate::storage::variables;
use fortile_hir::{Expr, Op, Place, Ty};
use fortile_tree as tree;

/// The words of a row: its first iteration number, the number after its last, and the innermost loop's lower bound
/// and step. The outer indices follow.
const FIRST: i64 = 0;
const END: i64 = 1;
const LOWER: i64 = 2;
const STEP: i64 = 3;
const OUTER: i64 = 4;

pub struct Flat {
    /// What each index is after the nest has run serially.
    pub final_values: Vec<Expr>,
    numbering: Numbering,
}

enum Numbering {
    /// The bounds of a rectangular nest.
    Grid(Vec<[Expr; 3]>),
    /// A table with a row for each run of the innermost loop that is not empty.
    Rows(Expr),
}

fn row_bytes(depth: usize) -> i64 {
    8 * (OUTER + depth as i64 - 1)
}

pub fn final_value(bounds: &[Expr; 3]) -> Expr {
    bounds[0].clone() + trip_count(bounds) * bounds[2].clone()
}

impl<'a> Loops<'a> {
    /// Flattens the first `depth` loops, which are perfectly nested.
    pub fn flatten(&mut self, cx: &mut Context<'a>, depth: usize) {
        let (total, flat) = if depth == self.bounds.len() {
            let grid: Vec<_> = self.bounds.iter().map(|own| own.clone().map(|bound| cx.code.freeze(bound))).collect();
            let total = product(&grid.iter().map(trip_count).collect::<Vec<_>>());
            (total, Flat { final_values: grid.iter().map(final_value).collect(), numbering: Numbering::Grid(grid) })
        } else {
            let controls: Vec<_> = self.associated[..depth].iter().map(|found| found.0).collect();
            let (table, total) = (cx.code.growable(), cx.code.mutable("total", 0.into()));
            let indices = cx.rebinding(|cx| {
                let indices: Vec<Place> =
                    controls.iter().map(|control| variables::bind_register(cx, control.variable)).collect();
                indices.iter().for_each(|index| cx.code.set(index, Expr::number(0, index.ty())));
                list_rows(cx, &controls, &indices, &table, &total);
                indices
            });
            let final_values = indices.iter().map(|index| cx.code.freeze(index.load().convert(Ty::I64))).collect();
            (total.load(), Flat { final_values, numbering: Numbering::Rows(cx.code.freeze(table.base.load())) })
        };
        (self.bounds, self.flat) = (vec![[0.into(), cx.code.freeze(total - 1), 1.into()]], Some(flat));
    }

    /// The row in which one thread or task last was, from which it looks for the next.
    pub fn row_cursor(&self, code: &mut Builder) -> Option<Place> {
        let Numbering::Rows(table) = &self.flat.as_ref()?.numbering else { return None };
        Some(code.mutable("row", table.clone()))
    }

    /// Gives the nest its indices, with their values in the iteration of this number.
    pub fn unflatten(&self, cx: &mut Context<'a>, cursor: Option<&Place>, number: Expr) {
        let Some(flat) = &self.flat else { return };
        let mut values = Vec::new();
        match (&flat.numbering, cursor) {
            (Numbering::Grid(grid), _) => {
                let mut rest = number;
                for (depth, bounds) in grid.iter().enumerate().rev() {
                    let own = if depth == 0 { rest.clone() } else { rest.clone().binary(Op::Rem, trip_count(bounds)) };
                    values.insert(0, bounds[0].clone() + own * bounds[2].clone());
                    rest = rest.binary(Op::Div, trip_count(bounds));
                }
            }
            (Numbering::Rows(_), cursor) => {
                let (row, bytes) = (cursor.expect("rows have a cursor"), row_bytes(self.depth()));
                let read = |position: i64| word(&row.load(), position, Ty::I64).load();
                for (op, limit, distance) in [(Op::Ge, END, bytes), (Op::Lt, FIRST, -bytes)] {
                    cx.repeat_while(number.clone().binary(op, read(limit)), |cx| {
                        cx.code.set(row, row.load().offset(distance))
                    });
                }
                values.extend((OUTER..OUTER + self.depth() as i64 - 1).map(read));
                values.push(read(LOWER) + (number - read(FIRST)) * read(STEP));
            }
        }
        for (found, value) in self.associated.iter().zip(values) {
            let index = variables::bind_register(cx, found.0.variable);
            cx.code.set(&index, value.narrow(index.ty()));
        }
    }
}

fn list_rows<'a>(
    cx: &mut Context<'a>,
    controls: &[&'a tree::LoopControl],
    indices: &[Place],
    table: &Growable,
    total: &Place,
) {
    if let [outer, _, ..] = controls {
        let header = headers::header(cx, Control::of(outer));
        return cx.counted_loop(header, |cx| list_rows(cx, &controls[1..], indices, table, total));
    }
    let bounds = headers::bounds(cx, Control::of(controls[0])).map(|bound| cx.code.freeze(bound));
    let (count, (innermost, outer)) =
        (cx.code.freeze(trip_count(&bounds)), indices.split_last().expect("a nest has a loop"));
    cx.code.set(innermost, Expr::Op(Op::Convert, innermost.ty(), vec![final_value(&bounds)]));
    cx.when(count.clone().is_nonzero(), |cx| {
        let (row, [lower, _, step]) = (cx.code.grow(table, row_bytes(indices.len()).into()), bounds);
        let outer = outer.iter().map(|index| index.load().convert(Ty::I64));
        for (position, value) in (0..).zip([total.load(), total.load() + count, lower, step].into_iter().chain(outer)) {
            cx.code.set(&word(&row, position, Ty::I64), value);
        }
        cx.code.set(total, word(&row, END, Ty::I64).load());
    });
}
