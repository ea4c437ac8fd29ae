//! A collapsed nest as one loop over its iteration numbers, for where the program can tell how those are shared out.

use super::loops::{Loops, trip_count};
use super::*;
use crate::emit::memory::word;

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

impl<'a> Lowering<'a> {
    /// Flattens the first `depth` loops, which are perfectly nested.
    pub(super) fn flatten(&mut self, loops: &mut Loops<'a>, depth: usize) {
        let (total, flat) = if depth == loops.bounds.len() {
            let grid: Vec<_> = loops.bounds.iter().map(|own| own.clone().map(|bound| self.freeze(bound))).collect();
            let total = product(&grid.iter().map(trip_count).collect::<Vec<_>>());
            (total, Flat { final_values: grid.iter().map(final_value).collect(), numbering: Numbering::Grid(grid) })
        } else {
            let controls: Vec<_> = loops.associated[..depth].iter().map(|found| found.0).collect();
            let (table, total) = (self.growable(), self.mutable("total", 0.into()));
            let indices = self.rebinding(|this| {
                let indices: Vec<Place> = controls.iter().map(|control| this.bind_register(control.variable)).collect();
                indices.iter().for_each(|index| this.set(index, Expr::number(0, index.ty())));
                this.list_rows(&controls, &indices, &table, &total);
                indices
            });
            let final_values = indices.iter().map(|index| self.freeze(index.load().convert(Ty::I64))).collect();
            (total.load(), Flat { final_values, numbering: Numbering::Rows(self.freeze(table.base.load())) })
        };
        (loops.bounds, loops.flat) = (vec![[0.into(), self.freeze(total - 1), 1.into()]], Some(flat));
    }

    fn list_rows(
        &mut self,
        controls: &[&'a sema::LoopControl],
        indices: &[Place],
        table: &memory::Growable,
        total: &Place,
    ) {
        if let [outer, _, ..] = controls {
            let header = self.header(outer);
            return self.counted_loop(header, |this| this.list_rows(&controls[1..], indices, table, total));
        }
        let bounds = self.bounds(controls[0]).map(|bound| self.freeze(bound));
        let (count, (innermost, outer)) =
            (self.freeze(trip_count(&bounds)), indices.split_last().expect("a nest has a loop"));
        self.set(innermost, Expr::Op(Op::Convert, innermost.ty(), vec![final_value(&bounds)]));
        self.when(count.clone().is_nonzero(), |this| {
            let (row, [lower, _, step]) = (this.grow(table, row_bytes(indices.len()).into()), bounds);
            let outer = outer.iter().map(|index| index.load().convert(Ty::I64));
            for (position, value) in
                (0..).zip([total.load(), total.load() + count, lower, step].into_iter().chain(outer))
            {
                this.set(&word(&row, position, Ty::I64), value);
            }
            this.set(total, word(&row, END, Ty::I64).load());
        });
    }

    /// The row in which one thread or task last was, from which it looks for the next.
    pub(super) fn row_cursor(&mut self, loops: &Loops<'a>) -> Option<Place> {
        let Numbering::Rows(table) = &loops.flat.as_ref()?.numbering else { return None };
        Some(self.mutable("row", table.clone()))
    }

    /// Gives the nest its indices, with their values in the iteration of this number.
    pub(super) fn unflatten(&mut self, loops: &Loops<'a>, cursor: Option<&Place>, number: Expr) {
        let Some(flat) = &loops.flat else { return };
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
                let (row, bytes) = (cursor.expect("rows have a cursor"), row_bytes(loops.depth()));
                let read = |position: i64| word(&row.load(), position, Ty::I64).load();
                for (op, limit, distance) in [(Op::Ge, END, bytes), (Op::Lt, FIRST, -bytes)] {
                    self.repeat_while(number.clone().binary(op, read(limit)), |this| {
                        this.set(row, row.load().offset(distance))
                    });
                }
                values.extend((OUTER..OUTER + loops.depth() as i64 - 1).map(read));
                values.push(read(LOWER) + (number - read(FIRST)) * read(STEP));
            }
        }
        for (found, value) in loops.associated.iter().zip(values) {
            let index = self.bind_register(found.0.variable);
            self.set(&index, value.narrow(index.ty()));
        }
    }
}
