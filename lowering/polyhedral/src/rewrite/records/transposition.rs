//! Moves a piece of each lane's record between memory and one vector for each of its fields.

use crate::analysis::strides::is_contiguous;
use crate::analysis::sums::Sum;
use crate::generate::vector::{Vector, lane_of};
use fortile_hir::edit::{self, Code};
use fortile_hir::{Expr, Function, Memory, Op, Place, Shuffle, Subscript};

pub struct Transposer<'a> {
    pub function: &'a mut Function,
    pub code: &'a mut Code,
    pub vector: &'a Vector,
}

/// The instructions that a load or a store of so many fields takes.
pub fn cost(fields: usize, lanes: usize) -> usize {
    2 * lanes - fields + fields * fields.ilog2() as usize
}

impl Transposer<'_> {
    /// The values of `count` fields, from `first` on.
    pub fn load(&mut self, first: &Memory, count: u8) -> Vec<Expr> {
        if is_contiguous(first, self.vector.index) {
            return vec![self.vector.value(&Place::from(first.clone()).load(), None)];
        }
        let (lanes, rows) = (self.vector.lanes, self.rows(first, count));
        let in_row = |row: usize| rows.iter().skip(row).step_by(count.into()).map(Place::load).collect::<Vec<_>>();
        if count == 1 {
            return vec![Expr::Op(Op::Pack, first.ty.with_lanes(lanes), in_row(0))];
        }
        let blocks = (0..count.into()).map(|row| self.saved(joined(&in_row(row)))).collect();
        self.transposed(blocks)
    }

    pub fn store(&mut self, first: &Memory, values: Vec<Expr>) {
        if is_contiguous(first, self.vector.index) {
            return self.vector.store(self.function, self.code, first, values[0].clone(), None);
        }
        let (count, blocks) = (values.len() as u8, self.transposed(values));
        for (lane, row) in (0..).zip(self.rows(first, count)) {
            let block = &blocks[usize::from(lane % count)];
            let value = match count {
                1 => lane_of(block, lane),
                _ => shuffled(Shuffle::From(lane - lane % count), [block, block], count),
            };
            self.code.assign(&row, value);
        }
    }

    /// The piece in each lane.
    fn rows(&self, first: &Memory, count: u8) -> Vec<Place> {
        let (whole, stride) = (Memory { ty: first.ty.with_lanes(count), ..first.clone() }, self.stride(first));
        let row = |lane: u8| match &stride {
            // Added last, so that all lanes share the rest of the address.
            Some(stride) => {
                let mut own = whole.clone();
                let (index, lower) = (i64::from(lane).into(), 0.into());
                own.subscripts.insert(0, Subscript { index, lower, stride: stride.clone() });
                own.into()
            }
            None => edit::substituted_place(&whole.clone().into(), &self.vector.lane_values(lane)),
        };
        (0..self.vector.lanes).map(row).collect()
    }

    /// The bytes from one lane's element to the next one's, if they are the same throughout.
    fn stride(&self, memory: &Memory) -> Option<Expr> {
        let index = self.vector.index;
        let mut total = (!memory.base.mentions(index)).then(|| Expr::from(0))?;
        for subscript in &memory.subscripts {
            let (factor, rest) = Sum::position(subscript).split(index);
            if subscript.stride.mentions(index) || !rest.all(|term| !term.mentions(index)) {
                return None;
            }
            total = total + subscript.stride.clone() * factor;
        }
        Some(total)
    }

    /// Transposes each square of as many lanes as there are vectors.
    fn transposed(&mut self, mut vectors: Vec<Expr>) -> Vec<Expr> {
        for group in (0..vectors.len().ilog2()).map(|stage| 1_u8 << stage) {
            let bit = usize::from(group);
            let new = |number: usize| {
                let shuffle = if number & bit == 0 { Shuffle::Firsts(group) } else { Shuffle::Seconds(group) };
                shuffled(shuffle, [&vectors[number & !bit], &vectors[number | bit]], self.vector.lanes)
            };
            let stage: Vec<Expr> = (0..vectors.len()).map(new).collect();
            vectors = stage.into_iter().map(|vector| self.saved(vector)).collect();
        }
        vectors
    }

    fn saved(&mut self, value: Expr) -> Expr {
        self.code.save(self.function, "fields", value)
    }
}

fn shuffled(shuffle: Shuffle, [one, other]: [&Expr; 2], lanes: u8) -> Expr {
    Expr::Op(Op::Shuffle(shuffle), one.ty().with_lanes(lanes), vec![one.clone(), other.clone()])
}

/// The count of the vectors is a power of two.
fn joined(vectors: &[Expr]) -> Expr {
    if let [only] = vectors {
        return only.clone();
    }
    let [front, back] = <[_; 2]>::from(vectors.split_at(vectors.len() / 2)).map(joined);
    shuffled(Shuffle::From(0), [&front, &back], 2 * front.ty().lanes)
}
