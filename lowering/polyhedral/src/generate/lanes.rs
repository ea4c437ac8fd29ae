//! Vectorises a loop whose iterations are independent, whatever loops and branches each one holds.
//!
//! Control that is the same in all lanes stays as it is. Other control becomes masks: a vector of booleans says
//! which lanes are at the statement being run, and a lane that jumps waits in the mask of its label.

use super::vector::{Vector, has_vector_form, lane_of};
use super::{complex, jam};
use fortile_hir::edit::Code;
use fortile_hir::effects::{Effects, mentions_any};
use fortile_hir::{Block, Expr, Function, Header, Label, Op, Place, Stmt, StmtKind, Ty, VarId, jumps};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

/// Fails if the body sets a variable that is not `private`, or has no vector form.
pub fn vectorise(
    function: &mut Function,
    header: &Header,
    body: &[Stmt],
    private: &BTreeSet<VarId>,
    lanes: u8,
    copies: usize,
) -> Option<Block> {
    let (index, mut private) = (header.index.as_var()?, private.clone());
    if !Effects::of(body).vars.is_subset(&private) {
        return None;
    }
    let in_parts = complex::split(function, body, &mut private);
    let prepared = without_uneven_counts(function, in_parts, index)?;
    let varying: Vec<_> = jam::assigned(&prepared).into_iter().collect();
    let mut wide = Vec::new();
    for count in BTreeSet::from([1, copies]).into_iter().rev() {
        let vectors = Vector::several(function, count, lanes, index, &varying);
        let mut vectoriser = Vectoriser { function, vectors, waiting: BTreeMap::new() };
        wide.push((count as i64 * i64::from(lanes), vectoriser.block(&prepared)?));
    }
    jam::in_strides(function, header, wide, body)
}

/// Turns each counted loop that lanes may leave at different times into a `Repeat`.
fn without_uneven_counts(function: &mut Function, block: Block, index: VarId) -> Option<Block> {
    let mut differing = jam::assigned(&block);
    differing.insert(index);
    uncount(function, block, &mut differing, false)
}

fn uncount(function: &mut Function, block: Block, differing: &mut BTreeSet<VarId>, is_masked: bool) -> Option<Block> {
    let is_masked = is_masked || !block.iter().all(|statement| jumps::is_closed(slice::from_ref(statement)));
    let mut code = Code::new(block.first().map(|first| first.site).unwrap_or_default());
    for mut statement in block {
        let differs = |control: &Expr| mentions_any(control, differing);
        let is_uneven = is_masked || statement.expressions().into_iter().any(differs);
        differing.extend(statement.targets().into_iter().filter_map(Place::as_var).filter(|_| is_uneven));
        for inner in statement.blocks_mut() {
            *inner = uncount(function, std::mem::take(inner), differing, is_uneven)?;
        }
        match statement.kind {
            StmtKind::Do(header, _, body) if is_uneven => {
                let (index, step, done) = (&header.index, header.step.as_int()?, function.new_label());
                let (last, mut round) = (code.save(function, "last", header.upper), code.inner());
                let is_past = index.load().convert(Ty::I64).binary(if step > 0 { Op::Gt } else { Op::Lt }, last);
                round.branch(is_past, vec![StmtKind::Goto(done).at(code.site)], Vec::new());
                round.block.extend(body);
                round.assign(index, index.load() + Expr::Int(step, index.ty()));
                code.assign(index, header.lower.narrow(index.ty()));
                code.push(StmtKind::Repeat(round.block));
                code.push(StmtKind::Label(done));
            }
            _ => code.block.push(statement),
        }
    }
    Some(code.block)
}

/// One for each vector.
type Masks = Vec<Place>;

struct Vectoriser<'a> {
    function: &'a mut Function,
    vectors: Vec<Vector>,
    /// The lanes that have jumped to each label that is still ahead.
    waiting: BTreeMap<Label, Masks>,
}

impl Vectoriser<'_> {
    /// All lanes run the block.
    fn block(&mut self, mut block: &[Stmt]) -> Option<Block> {
        let mut code = Code::new(block.first().map(|first| first.site).unwrap_or_default());
        while let Some(first) = block.first() {
            let length = (1..=block.len()).find(|&length| jumps::is_closed(&block[..length]))?;
            let is_uniform = first.expressions().into_iter().all(|control| self.vectors[0].is_uniform(control));
            let sets_vector = first.targets().into_iter().any(|target| !self.vectors[0].is_uniform(&target.load()));
            match &first.kind {
                StmtKind::Assign(target, value) => self.assign(&mut code, target, value, None)?,
                StmtKind::Do(..) | StmtKind::If(..) if length == 1 && is_uniform && !sets_vector => {
                    let mut shared = first.clone();
                    for inner in shared.blocks_mut() {
                        *inner = self.block(inner)?;
                    }
                    code.block.push(shared);
                }
                _ => {
                    let all = self.masks(&mut code, |vector, _| vector.broadcast(true.into()));
                    self.masked(&mut code, &block[..length], &all)?;
                }
            }
            block = &block[length..];
        }
        Some(code.block)
    }

    /// Leaves in `active` the lanes that reach the end of the block.
    fn masked(&mut self, code: &mut Code, block: &[Stmt], active: &Masks) -> Option<()> {
        for label in block.iter().filter_map(|statement| jumps::as_label(&statement.kind)) {
            let none = self.masks(code, |vector, _| vector.broadcast(false.into()));
            self.waiting.insert(label, none);
        }
        for statement in block {
            match &statement.kind {
                StmtKind::Assign(target, value) => self.assign(code, target, value, Some(active))?,
                StmtKind::Goto(label) => {
                    let waiting = self.waiting.get(label)?;
                    join(code, waiting, waiting, active);
                    active.iter().for_each(|mask| code.assign(mask, self.vectors[0].broadcast(false.into())));
                }
                StmtKind::Label(label) => join(code, active, active, &self.waiting.remove(label)?),
                StmtKind::If(condition, then, otherwise) => {
                    // A selection, because the condition is arbitrary in the lanes that are not here.
                    let both = |vector: &Vector, mask: &Place, test: Expr| {
                        mask.load().select(test, vector.broadcast(false.into()))
                    };
                    let taken = self.masks(code, |vector, copy| {
                        both(vector, &active[copy], vector.value(condition, Some(&active[copy].load())))
                    });
                    let rest = self.masks(code, |_, copy| active[copy].load().binary(Op::Xor, taken[copy].load()));
                    self.masked(code, then, &taken)?;
                    self.masked(code, otherwise, &rest)?;
                    join(code, active, &taken, &rest);
                }
                StmtKind::Repeat(body) => {
                    let (done, mut round) = (self.function.new_label(), code.inner());
                    self.masked(&mut round, body, active)?;
                    let anywhere =
                        round.save(self.function, "active", active.iter().map(Place::load).reduce(Expr::or)?);
                    let is_any_left =
                        (0..self.vectors[0].lanes).map(|lane| lane_of(&anywhere, lane)).reduce(Expr::or)?;
                    round.branch(is_any_left, Vec::new(), vec![StmtKind::Goto(done).at(code.site)]);
                    code.push(StmtKind::Repeat(round.block));
                    code.push(StmtKind::Label(done));
                }
                _ => return None,
            }
        }
        Some(())
    }

    fn masks(&mut self, code: &mut Code, value: impl Fn(&Vector, usize) -> Expr) -> Masks {
        let mask = |(copy, vector): (usize, &Vector)| {
            let mask = self.function.temporary("mask", Ty::BOOL.with_lanes(vector.lanes));
            code.assign(&mask, value(vector, copy));
            mask
        };
        self.vectors.iter().enumerate().map(mask).collect()
    }

    fn assign(&mut self, code: &mut Code, target: &Place, value: &Expr, active: Option<&Masks>) -> Option<()> {
        for (copy, vector) in self.vectors.iter().enumerate() {
            let mask = active.map(|masks| masks[copy].load());
            let value = has_vector_form(target.ty()).then(|| vector.value(value, mask.as_ref()))?;
            match (target, mask) {
                (Place::Memory(memory), mask) => vector.store(self.function, code, memory, value, mask.as_ref()),
                (Place::Var(var, _), None) => code.assign(vector.vars.get(var)?, value),
                (Place::Var(var, _), Some(mask)) => {
                    let kept = vector.vars.get(var)?;
                    code.assign(kept, mask.select(value, kept.load()));
                }
            }
        }
        Some(())
    }
}

fn join(code: &mut Code, joined: &Masks, left: &Masks, right: &Masks) {
    for (joined, (left, right)) in joined.iter().zip(left.iter().zip(right)) {
        code.assign(joined, left.load().or(right.load()));
    }
}
