//! Moves to the end of an iteration what must run in order: sums, searches, and updates of shared elements. The rest
//! can then run for several iterations at once, and nothing is regrouped.

use crate::analysis::liveness::{Live, Liveness};
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effect, Effects};
use fortile_hir::{Block, Expr, Function, Kind, Op, Origin, Place, Stmt, StmtKind, Ty, VarId, jumps};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

/// The variables and the memory that only the tail may touch.
struct Serial {
    vars: BTreeSet<VarId>,
    origins: BTreeSet<Origin>,
}

impl Serial {
    fn holds(&self, place: &Place) -> bool {
        match place {
            Place::Var(var, _) => self.vars.contains(var),
            Place::Memory(memory) => self.origins.contains(&memory.origin),
        }
    }

    fn is_in(&self, expr: &Expr) -> bool {
        expr.any(|part| part.place().is_some_and(|place| self.holds(place)))
    }

    fn takes(&self, statement: &Stmt) -> bool {
        statement.targets().into_iter().any(|target| self.holds(target))
            || statement.expressions().into_iter().any(|expr| self.is_in(expr))
    }

    /// Adds what its statements set, and the written memory that they may read at the end of the iteration.
    fn grow(&mut self, block: &[Stmt], written: &BTreeSet<Origin>) {
        for statement in block {
            if !self.takes(statement) {
                statement.blocks().into_iter().for_each(|inner| self.grow(inner, written));
                continue;
            }
            let is_lazy = |expr: &Expr| expr.any(|part| matches!(part, Expr::Op(Op::Conditional, ..)));
            let reads_late = !statement.blocks().is_empty() || statement.expressions().into_iter().any(is_lazy);
            statement.walk_effects(&mut |effect| match effect {
                Effect::Sets(Place::Var(var, _)) => self.vars.extend([*var]),
                Effect::Sets(Place::Memory(memory)) => self.origins.extend([memory.origin]),
                Effect::Reads(place @ Place::Memory(memory)) if reads_late || self.is_in(&place.load()) => {
                    self.origins.extend(written.get(&memory.origin))
                }
                _ => {}
            });
        }
    }
}

/// Returns the part of a body without loops that is free, and its tail. `shared` is the memory that iterations share.
pub fn split(function: &mut Function, mut body: Block, live: &Live, shared: BTreeSet<Origin>) -> Option<[Block; 2]> {
    let site = body.first()?.site;
    let carried: BTreeSet<VarId> = Effects::of(&body).vars.into_iter().filter(|&var| live.contains(var)).collect();
    // Of one that each iteration sets afresh, only the last value matters.
    let needed = Liveness::at_start(&body, &carried.iter().copied().collect());
    let fresh = edit::twins(function, carried.iter().copied().filter(|&var| !needed.contains(var)));
    edit::rename(&mut body, &fresh);
    body.extend(fresh.iter().map(|(&var, own)| StmtKind::Assign(Place::Var(var, own.ty()), own.load()).at(site)));

    let mut written = BTreeSet::new();
    body.iter().for_each(|statement| {
        statement.walk_places(&mut |place, is_set| {
            written.extend(place.as_memory().filter(|_| is_set).map(|memory| memory.origin))
        })
    });
    let mut serial = Serial { vars: carried, origins: shared };
    loop {
        let known = serial.vars.len() + serial.origins.len();
        serial.grow(&body, &written);
        if serial.vars.len() + serial.origins.len() == known {
            break;
        }
    }
    let mut splitter =
        Splitter { function, serial, changed: Effects::of(&body), flags: Code::new(site), tail: Vec::new() };
    let free = splitter.block(body, false)?;
    Some([[splitter.flags.block, free].concat(), splitter.tail])
}

struct Splitter<'a> {
    function: &'a mut Function,
    serial: Serial,
    changed: Effects,
    /// Clears the flags that say which parts of the tail an iteration has reached.
    flags: Code,
    tail: Block,
}

impl Splitter<'_> {
    fn block(&mut self, block: Block, mut is_conditional: bool) -> Option<Block> {
        let (mut free, mut follows_tail) = (Vec::new(), false);
        for mut statement in block {
            if !self.serial.takes(&statement) {
                for inner in statement.blocks_mut() {
                    *inner = self.block(std::mem::take(inner), true)?;
                }
                is_conditional |= !jumps::is_closed(slice::from_ref(&statement));
                free.push(statement);
                follows_tail = false;
                continue;
            }
            let mut code = Code::new(statement.site);
            self.save_operands(&mut statement, &mut code)?;
            match self.tail.last_mut().map(|last| &mut last.kind) {
                _ if !is_conditional => self.tail.push(statement),
                Some(StmtKind::If(_, then, _)) if follows_tail => then.push(statement),
                _ => {
                    let is_reached = self.function.temporary("is_reached", Ty::BOOL);
                    self.flags.assign(&is_reached, false.into());
                    code.assign(&is_reached, true.into());
                    self.tail.push(StmtKind::If(is_reached.load(), vec![statement], Vec::new()).at(code.site));
                }
            }
            free.extend(code.block);
            follows_tail = true;
        }
        Some(free)
    }

    /// Evaluates in `code` what the statement needs from the free part.
    fn save_operands(&mut self, statement: &mut Stmt, code: &mut Code) -> Option<()> {
        let whole = slice::from_ref(&*statement);
        if jumps::labels(whole) != jumps::destinations(whole) {
            return None;
        }
        statement.expressions_mut().into_iter().for_each(|expr| self.save_parts(expr, code));
        let mut late = BTreeMap::new();
        statement.rewrite(&mut |part| {
            let var = part.as_var().filter(|var| self.changed.vars.contains(var) && !self.serial.vars.contains(var))?;
            Some(late.entry(var).or_insert_with(|| code.save(self.function, "operand", part.clone())).clone())
        });
        Some(())
    }

    fn save_parts(&mut self, expr: &mut Expr, code: &mut Code) {
        let is_worth_a_vector = matches!(expr, Expr::Op(..)) && expr.ty().kind == Kind::Real;
        let is_read_too_late = matches!(expr, Expr::Load(Place::Memory(_))) && !self.changed.spares_memory_of(expr);
        if (is_worth_a_vector || is_read_too_late) && !self.serial.is_in(expr) {
            *expr = code.save(self.function, "operand", expr.clone());
        } else if !matches!(expr, Expr::Op(Op::Conditional, ..)) {
            expr.operands_mut().into_iter().for_each(|operand| self.save_parts(operand, code));
        }
    }
}
