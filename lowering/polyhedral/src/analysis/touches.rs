//! Which memory the iterations of one loop share, told from their subscripts alone.

use super::strides::is_dense;
use super::sums::Sum;
use crate::plan::cost::Motion;
use fortile_hir::effects::{Effect, Effects, is_speculable};
use fortile_hir::{Expr, Header, Memory, Op, Origin, Place, Stmt, StmtKind, Ty, VarId, jumps};
use std::collections::BTreeSet;
use std::slice;

/// More tests of overlap than this cost more than they are likely to win.
pub const MOST_TESTS: usize = 24;

#[derive(Clone, PartialEq)]
pub struct Touch<'a> {
    pub memory: &'a Memory,
    pub is_write: bool,
    /// The counted loops around it, from the outermost in.
    pub loops: Vec<&'a Header>,
}

/// Of code that has no calls and no directives.
pub fn touches(block: &[Stmt]) -> Vec<Touch<'_>> {
    fn search<'a>(block: &'a [Stmt], loops: &mut Vec<&'a Header>, found: &mut Vec<Touch<'a>>) {
        for statement in block {
            statement.own_effects(&mut |effect| {
                if let Effect::Reads(Place::Memory(memory)) | Effect::Sets(Place::Memory(memory)) = effect {
                    found.push(Touch { memory, is_write: matches!(effect, Effect::Sets(_)), loops: loops.clone() });
                }
            });
            let depth = loops.len();
            if let StmtKind::Do(header, ..) = &statement.kind {
                loops.push(header);
            }
            statement.blocks().into_iter().for_each(|inner| search(inner, loops, found));
            loops.truncate(depth);
        }
    }
    let mut found = Vec::new();
    search(block, &mut Vec::new(), &mut found);
    found
}

/// The places that every run of the block sets, or with `reads` every run uses, outside its loops.
pub fn sure_places(block: &[Stmt], reads: bool) -> Vec<&Memory> {
    let mut found = Vec::new();
    for statement in block {
        statement.targets().into_iter().for_each(|target| found.extend(target.as_memory()));
        for expression in statement.expressions().into_iter().filter(|_| reads) {
            sure_reads(expression, &mut found);
        }
        if !jumps::is_closed(slice::from_ref(statement)) {
            break;
        }
        if let StmtKind::If(_, then, otherwise) = &statement.kind {
            let in_other_arm = sure_places(otherwise, reads);
            found.extend(sure_places(then, reads).into_iter().filter(|place| in_other_arm.contains(place)));
        }
    }
    found
}

pub fn sure_reads<'a>(expr: &'a Expr, found: &mut Vec<&'a Memory>) {
    match expr {
        Expr::Op(Op::Conditional, _, operands) => return sure_reads(&operands[0], found),
        Expr::Load(Place::Memory(memory)) => found.push(memory),
        _ => {}
    }
    expr.operands().into_iter().for_each(|operand| sure_reads(operand, found));
}

/// Whether equal positions in each dimension, and no others, give one element.
pub fn are_laid_out_alike(one: &Memory, other: &Memory) -> bool {
    let strides =
        |memory: &'_ Memory| memory.subscripts.iter().map(|subscript| subscript.stride.clone()).collect::<Vec<_>>();
    one.base == other.base && one.ty == other.ty && strides(one) == strides(other)
}

pub fn has_fixed_layout(memory: &Memory, effects: &Effects) -> bool {
    effects.spares(&memory.base) && memory.subscripts.iter().all(|subscript| effects.spares(&subscript.stride))
}

/// How an access moves as an index advances. What `varies` may be anything. A stride that is known only at run
/// time is taken for that of a contiguous array.
pub fn motion(memory: &Memory, index: VarId, varies: impl Fn(&Expr) -> bool) -> Motion {
    let moves = |expr: &Expr| expr.mentions(index) || varies(expr);
    let place = Place::from(memory.clone());
    match place.operands().into_iter().filter(|operand| moves(operand)).count() {
        0 => Motion::Still,
        1 if memory.subscripts.first().is_some_and(|first| {
            let (factor, rest) = Sum::of(&first.index).split(index);
            factor == 1 && rest.all(|term| !moves(term)) && (is_dense(memory) || first.stride.as_int().is_none())
        }) =>
        {
            Motion::Contiguous
        }
        _ => Motion::Strided,
    }
}

/// A counted loop with the step one.
pub struct Iterations<'a> {
    pub nest: &'a Stmt,
    pub index: VarId,
    pub effects: Effects,
    pub touches: Vec<Touch<'a>>,
}

#[derive(Default)]
pub struct Sharing {
    /// Those in which different iterations may touch one element, one of them to write it.
    pub origins: BTreeSet<Origin>,
    /// What must hold before the loop for there to be no others.
    pub conditions: Vec<Expr>,
}

impl<'a> Iterations<'a> {
    pub fn of(nest: &'a Stmt) -> Option<Iterations<'a>> {
        let StmtKind::Do(header, _, body) = &nest.kind else { return None };
        let index = header
            .index
            .as_var()
            .filter(|index| header.step.as_int() == Some(1) && !Effects::of(body).vars.contains(index))?;
        let mut touches = touches(slice::from_ref(nest));
        touches.retain(|touch| !touch.loops.is_empty());
        Some(Iterations { nest, index, effects: Effects::of(slice::from_ref(nest)), touches })
    }

    pub fn sharing(&self) -> Sharing {
        let written: BTreeSet<_> =
            self.touches.iter().filter(|touch| touch.is_write).map(|touch| touch.memory.origin).collect();
        let mut sharing = Sharing::default();
        for origin in written {
            let mut arrays: Vec<Vec<&Touch>> = Vec::new();
            for touch in self.touches.iter().filter(|touch| touch.memory.origin == origin) {
                match arrays.iter_mut().find(|array| are_laid_out_alike(array[0].memory, touch.memory)) {
                    Some(array) => array.extend((!array.contains(&touch)).then_some(touch)),
                    None => arrays.push(vec![touch]),
                }
            }
            // Views of one variable are there to overlap.
            let tests = (arrays.iter().all(|array| self.is_divided(array))
                && (arrays.len() == 1 || origin == Origin::Target))
                .then(|| self.overlap_tests(&arrays));
            match tests.flatten() {
                Some(tests) => sharing.conditions.extend(tests),
                None => sharing.origins.extend([origin]),
            }
        }
        sharing
    }

    /// Whether each element of the array that is written belongs to one iteration.
    fn is_divided(&self, array: &[&Touch]) -> bool {
        /// The factor of the index, and the rest.
        type Position = Option<(i64, Sum)>;
        let position = |subscript| {
            Some(Sum::position(subscript).split(self.index))
                .filter(|(_, rest)| rest.all(|term| self.effects.spares(term)))
        };
        let positions: Vec<Vec<_>> =
            array.iter().map(|touch| touch.memory.subscripts.iter().map(position).collect()).collect();
        let tells_apart = |pair: (&Position, &Position)| match pair {
            (Some((factor, one)), Some((other_factor, other))) if factor == other_factor => {
                match (one.clone() - other).as_constant() {
                    Some(0) => *factor != 0,
                    Some(distance) => *factor == 0 || distance % factor != 0,
                    None => false,
                }
            }
            _ => false,
        };
        let mut writes = array.iter().zip(&positions).filter(|pair| pair.0.is_write);
        writes.all(|(write, own)| {
            has_fixed_layout(write.memory, &self.effects)
                && positions.iter().all(|other| own.iter().zip(other).any(tells_apart))
        })
    }

    fn overlap_tests(&self, arrays: &[Vec<&Touch>]) -> Option<Vec<Expr>> {
        let is_written = |array: usize| arrays[array].iter().any(|touch| touch.is_write);
        let pairs = (0..arrays.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
        let pairs: Vec<_> = pairs.filter(|&(one, other)| is_written(one) || is_written(other)).collect();
        let test = |(one, other): (usize, usize)| {
            let ([start, end], [other_start, other_end]) =
                (self.byte_range(&arrays[one])?, self.byte_range(&arrays[other])?);
            Some(end.binary(Op::Le, other_start).or(other_end.binary(Op::Le, start)))
        };
        (pairs.len() <= MOST_TESTS).then(|| pairs.into_iter().map(test).collect()).flatten()
    }

    fn byte_range(&self, array: &[&Touch]) -> Option<[Expr; 2]> {
        let memory = array[0].memory;
        let base = Some(memory.base.clone().convert(Ty::I64)).filter(|base| self.is_known_before(base))?;
        let (mut start, mut end) = (base.clone(), base + i64::from(memory.ty.bytes));
        for (subscript, bounds) in memory.subscripts.iter().zip(self.hull(array)?) {
            let stride = Some(&subscript.stride).filter(|stride| self.is_known_before(stride))?;
            let [low, high] = bounds.map(|bound| bound * stride.clone());
            (start, end) = (start + low.clone().min(high.clone()), end + low.max(high));
        }
        Some([start, end])
    }

    pub fn is_known_before(&self, expr: &Expr) -> bool {
        self.effects.spares(expr) && is_speculable(expr)
    }

    /// For each dimension, a least and a greatest position that the accesses do not pass.
    pub fn hull(&self, array: &[&Touch]) -> Option<Vec<[Expr; 2]>> {
        let bound = |dimension: usize, is_above: bool| {
            let mut extremes: Vec<Sum> = Vec::new();
            for touch in array {
                let extreme =
                    self.extreme(Sum::position(&touch.memory.subscripts[dimension]), &touch.loops, is_above)?;
                match extremes.iter_mut().find_map(|known| Some(((extreme.clone() - known).as_constant()?, known))) {
                    Some((beyond, known)) => known.constant += if is_above { beyond.max(0) } else { beyond.min(0) },
                    None => extremes.push(extreme),
                }
            }
            extremes.iter().map(Sum::expression).reduce(if is_above { Expr::max } else { Expr::min })
        };
        (0..array[0].memory.subscripts.len())
            .map(|dimension| Some([bound(dimension, false)?, bound(dimension, true)?]))
            .collect()
    }

    fn extreme(&self, mut sum: Sum, loops: &[&Header], is_above: bool) -> Option<Sum> {
        for header in loops.iter().rev() {
            let (factor, rest) = sum.split(header.index.as_var()?);
            let is_last = factor != 0 && is_above == ((factor > 0) == (header.step.as_int()? > 0));
            sum = rest - &Sum::of(&(if is_last { &header.upper } else { &header.lower }.clone() * -factor));
        }
        Some(sum).filter(|sum| sum.all(|term| self.is_known_before(term)))
    }
}
