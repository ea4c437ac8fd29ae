//! Vectorises a loop whose iterations are independent, whatever loops and branches each one holds.
//!
//! Control that is the same in all lanes stays as it is. Other control becomes masks: a vector of booleans says
//! which lanes are at the statement being run, and a lane that jumps waits in the mask of its label.

use super::vector::{SurePlaces, Vector, any_lane, has_vector_form, quiet_nan};
use super::{complex, jam};
use crate::analysis::effort::{self, DIVISION};
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::touches::sure_places;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effects, is_harmless, mentions_any};
use fortile_hir::{Block, Expr, Function, Header, Label, Memory, Op, Place, Stmt, StmtKind, Ty, VarId, jumps};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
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
    let mut wide = Vec::new();
    for count in BTreeSet::from([1, copies]).into_iter().rev() {
        wide.push((count as i64 * i64::from(lanes), at_once(function, index, &in_parts, &[], lanes, count)?));
    }
    jam::in_strides(function, header, wide, body)
}

/// Runs `body` in `count` vectors of iterations from the index on, and then `tail` for each of them in turn.
pub fn at_once(
    function: &mut Function,
    index: VarId,
    body: &[Stmt],
    tail: &[Stmt],
    lanes: u8,
    count: usize,
) -> Option<Block> {
    let prepared = without_uneven_counts(function, body.to_vec(), index)?;
    let (varying, after) = (Vec::from_iter(jam::assigned(&prepared)), Liveness::at_start(tail, &Live::default()));
    let changed = Effects::of(&prepared);
    let has_one_address =
        |memory: &&Memory| Place::from((*memory).clone()).operands().into_iter().all(|operand| changed.spares(operand));
    let [used, set] =
        [true, false].map(|reads| sure_places(&prepared, reads).into_iter().filter(has_one_address).cloned().collect());
    let (sure, liveness) = (Rc::new(SurePlaces { used, set }), Liveness::of(&prepared, &after));
    let mut vectors = Vector::several(function, count, lanes, index, &varying);
    vectors.iter_mut().for_each(|vector| vector.sure = sure.clone());
    let (awaited, waiting) = Default::default();
    let mut vectoriser = Vectoriser { function, vectors, liveness: &liveness, awaited, waiting, are_all_active: false };
    let mut block = vectoriser.block(&prepared, &after)?;
    for vector in &vectoriser.vectors {
        let (function, mut in_turn) = (&mut *vectoriser.function, Vec::new());
        for lane in 0..lanes {
            let mut own = jumps::duplicate(function, tail);
            edit::substitute(&mut own, &vector.lane_values(lane));
            in_turn.extend(own);
        }
        // A search seldom finds a better value.
        let tests: Option<Vec<Expr>> = tail.iter().map(|own| Some(vector.value(search_test(own)?, None))).collect();
        match tests.into_iter().flatten().reduce(Expr::or) {
            Some(finds) => {
                let mut code = Code { block, site: tail[0].site };
                let finds = code.save(function, "finds", finds);
                code.branch(any_lane(&finds), in_turn, Vec::new());
                block = code.block;
            }
            None => block.extend(in_turn),
        }
    }
    Some(block)
}

/// The test of `if (new < best) ...`, under which `best` is set. While it fails, nothing changes.
pub fn search_test(statement: &Stmt) -> Option<&Expr> {
    fn only_compares(test: &Expr) -> bool {
        match test {
            Expr::Op(Op::And | Op::Or, _, sides) => sides.iter().all(only_compares),
            Expr::Op(Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Eq | Op::Ne, _, sides) => {
                sides.iter().all(|side| is_harmless(side) && has_vector_form(side.ty()))
            }
            _ => false,
        }
    }
    let StmtKind::If(test, then, otherwise) = &statement.kind else { return None };
    let effects = Effects::of(then);
    let ranks = |part: &Expr| matches!(part, Expr::Op(Op::Lt | Op::Le | Op::Gt | Op::Ge, ..)) && !effects.spares(part);
    (otherwise.is_empty() && only_compares(test) && test.any(ranks)).then_some(test)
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
    liveness: &'a Liveness,
    /// The variables that the idle lanes will read when they go on.
    awaited: Live,
    /// The lanes that have jumped to each label that is still ahead.
    waiting: BTreeMap<Label, Masks>,
    /// Whether the next statement's mask is full. A mask on its test would hide a clamp from the code generator.
    are_all_active: bool,
}

impl Vectoriser<'_> {
    /// All lanes run the block.
    fn block(&mut self, mut block: &[Stmt], after: &Live) -> Option<Block> {
        let mut afters = &self.liveness.after_each(block, after)[..];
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
                        *inner = self.block(inner, &self.liveness.inside(first, &afters[0]))?;
                    }
                    code.block.push(shared);
                }
                _ => {
                    let all = self.masks(&mut code, |vector, _| vector.broadcast(true.into()));
                    self.are_all_active = true;
                    self.masked(&mut code, &block[..length], &all, &afters[length - 1], &Live::default())?;
                    self.forget_nans();
                }
            }
            (block, afters) = (&block[length..], &afters[length..]);
        }
        Some(code.block)
    }

    /// Leaves in `active` the lanes that reach the end of the block. Those that skip it will read what is `skipping`.
    fn masked(&mut self, code: &mut Code, block: &[Stmt], active: &Masks, after: &Live, skipping: &Live) -> Option<()> {
        let (outer, afters) = (self.awaited.clone(), self.liveness.after_each(block, after));
        self.awaited = outer.clone().with(skipping);
        for (statement, after) in block.iter().zip(&afters) {
            if let Some(label) = jumps::as_label(&statement.kind) {
                let none = self.masks(code, |vector, _| vector.broadcast(false.into()));
                self.waiting.insert(label, none);
                self.awaited = std::mem::take(&mut self.awaited).with(after);
            }
        }
        for (statement, after) in block.iter().zip(&afters) {
            let are_all_active = std::mem::take(&mut self.are_all_active);
            match &statement.kind {
                StmtKind::Assign(target, value) => self.assign(code, target, value, Some(active))?,
                StmtKind::Goto(label) => {
                    let waiting = self.waiting.get(label)?;
                    join(code, waiting, waiting, active);
                    active.iter().for_each(|mask| code.assign(mask, self.vectors[0].broadcast(false.into())));
                    self.forget_nans();
                }
                StmtKind::Label(label) => join(code, active, active, &self.waiting.remove(label)?),
                StmtKind::If(condition, then, otherwise) => {
                    // A selection, because the condition is arbitrary in the lanes that are not here.
                    let both = |vector: &Vector, mask: &Place, test: Expr| {
                        mask.load().select(test, vector.broadcast(false.into()))
                    };
                    let taken = self.masks(code, |vector, copy| {
                        let mask = (!are_all_active).then(|| active[copy].load());
                        both(vector, &active[copy], vector.value(condition, mask.as_ref()))
                    });
                    let rest = self.masks(code, |_, copy| active[copy].load().binary(Op::Xor, taken[copy].load()));
                    let before_otherwise = self.liveness.before_block(otherwise, after);
                    for (arm, lanes, skipping) in [(then, &taken, &before_otherwise), (otherwise, &rest, after)] {
                        self.forget_nans();
                        let (mut own, mut is_needed) = (code.inner(), Expr::from(true));
                        // It may be rare.
                        if effort::of(arm).iter().sum::<usize>() >= DIVISION {
                            is_needed = self.is_any_active(code, lanes)?;
                        }
                        self.masked(&mut own, arm, lanes, after, skipping)?;
                        code.branch(is_needed, own.block, Vec::new());
                    }
                    self.forget_nans();
                    join(code, active, &taken, &rest);
                }
                StmtKind::Repeat(body) => self.repeat(code, body, active, &self.liveness.inside(statement, after))?,
                _ => return None,
            }
        }
        self.awaited = outer;
        Some(())
    }

    fn repeat(&mut self, code: &mut Code, body: &[Stmt], active: &Masks, at_start: &Live) -> Option<()> {
        // A trial shows which vectors each round leaves with NaNs in the idle lanes. Given those NaNs before the first
        // round too, they need no mask at the start of any.
        self.forget_nans();
        self.masked(&mut code.inner(), body, active, at_start, &Live::default())?;
        for (vector, mask) in self.vectors.iter().zip(active) {
            for quiet in vector.vars.values().filter(|place| vector.is_nan_where_idle(&place.load())) {
                let nans = vector.broadcast(quiet_nan(quiet.ty().with_lanes(1)));
                code.assign(quiet, Expr::Op(Op::Masked, quiet.ty(), vec![mask.load(), quiet.load(), nans]));
            }
        }
        let (done, mut round) = (self.function.new_label(), code.inner());
        self.masked(&mut round, body, active, at_start, &Live::default())?;
        let is_any_left = self.is_any_active(&mut round, active)?;
        round.branch(is_any_left, Vec::new(), vec![StmtKind::Goto(done).at(code.site)]);
        code.push(StmtKind::Repeat(round.block));
        code.push(StmtKind::Label(done));
        Some(())
    }

    fn is_any_active(&mut self, code: &mut Code, masks: &Masks) -> Option<Expr> {
        Some(any_lane(&code.save(self.function, "active", masks.iter().map(Place::load).reduce(Expr::or)?)))
    }

    /// For when lanes may have become idle.
    fn forget_nans(&mut self) {
        self.vectors.iter_mut().for_each(|vector| vector.quiet.clear());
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
        for (copy, vector) in self.vectors.iter_mut().enumerate() {
            let mask = active.map(|masks| masks[copy].load());
            let value = has_vector_form(target.ty()).then(|| vector.value(value, mask.as_ref()))?;
            match (target, mask) {
                (Place::Memory(memory), mask) => vector.store(self.function, code, memory, value, mask.as_ref()),
                (Place::Var(var, _), None) => code.assign(vector.vars.get(var)?, value),
                (Place::Var(var, _), Some(mask)) => {
                    let (kept, is_awaited) = (vector.vars.get(var)?.clone(), self.awaited.contains(*var));
                    if !is_awaited && vector.is_nan_where_idle(&value) {
                        vector.quiet.insert(kept.as_var()?);
                    } else {
                        vector.quiet.remove(&kept.as_var()?);
                    }
                    code.assign(&kept, if is_awaited { mask.select(value, kept.load()) } else { value });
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
