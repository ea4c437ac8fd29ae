//! Removes the directives from a region, which leaves the code that a team of one thread would run. Whether a
//! larger team computes the same is for `teams` to say.

use super::Refusal;
use crate::Reason;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::Effects;
use fortile_hir::{
    Block, Clause, Construct, Expr, Function, Leaf, Origin, Place, Role, Site, Stmt, StmtKind, Unroll, VarId, jumps,
};
use fortile_openmp::{ReductionModifier, ScheduleKind, Terms};
use std::collections::{BTreeMap, BTreeSet};

/// It holds only assignments, branches, loops and jumps that stay inside.
pub struct SerialForm {
    pub body: Block,
    /// The indices of the loops that were shared among threads.
    pub shared_indices: BTreeSet<VarId>,
}

impl SerialForm {
    pub fn of(function: &mut Function, region: &[Stmt], threadprivate: &[Expr]) -> Result<SerialForm, Refusal> {
        let mut obstacle = (!jumps::is_closed(region)).then_some((Reason::EarlyExit, region[0].site));
        let has_team = region.iter().any(|statement| statement.any(starts_team));
        for statement in region {
            statement.walk(&mut |inner| {
                let forbidden = if has_team { threadprivate } else { &[] };
                obstacle = obstacle.or_else(|| Some((obstacle_in(inner, function, forbidden)?, inner.site)));
            });
        }
        if let Some(obstacle) = obstacle {
            return Err(obstacle);
        }
        let mut eraser = Eraser { function, used_labels: jumps::destinations(region), shared_indices: BTreeSet::new() };
        let body = eraser.block(region, false)?;
        Ok(SerialForm { body, shared_indices: eraser.shared_indices })
    }
}

fn starts_team(statement: &Stmt) -> bool {
    statement.as_construct().is_some_and(|construct| construct.leaf == Leaf::Parallel)
}

fn obstacle_in(statement: &Stmt, function: &Function, threadprivate: &[Expr]) -> Option<Reason> {
    let in_place = |place: &Place| match place.as_memory()? {
        memory if memory.is_volatile => Some(Reason::Volatile),
        memory => (memory.origin == Origin::Unknown).then_some(Reason::UnknownMemory),
    };
    match statement.kind {
        StmtKind::Call { .. } => return Some(Reason::Call),
        StmtKind::Omp(_) => return None,
        _ => {}
    }
    let mut found = statement.targets().into_iter().find_map(in_place);
    for expression in statement.expressions() {
        expression.walk(&mut |part| {
            found = found.or(match part {
                Expr::Address(Place::Var(var, _)) if function.vars[*var].buffer.is_none() => {
                    Some(Reason::UnknownMemory)
                }
                Expr::Load(place) => in_place(place),
                _ => threadprivate.contains(part).then_some(Reason::Threadprivate),
            });
        });
    }
    found
}

struct Eraser<'a> {
    function: &'a mut Function,
    used_labels: BTreeSet<fortile_hir::Label>,
    shared_indices: BTreeSet<VarId>,
}

impl Eraser<'_> {
    fn block(&mut self, block: &[Stmt], is_in_team: bool) -> Result<Block, Refusal> {
        let mut serial = Vec::new();
        for statement in block {
            match &statement.kind {
                StmtKind::Label(label) if !self.used_labels.contains(label) => {}
                StmtKind::Omp(construct) => serial.extend(self.construct(construct, statement, is_in_team)?),
                StmtKind::Nest(headers, body) => {
                    let mut nest = self.block(body, is_in_team)?;
                    // The bounds of collapsed loops are evaluated once, and those of nested loops again and again.
                    let effects = Effects::of(&[StmtKind::Nest(headers.clone(), nest.clone()).at(statement.site)]);
                    if !statement.expressions().into_iter().all(|bound| effects.spares(bound)) {
                        return Err((Reason::BoundNotAffine, statement.site));
                    }
                    for header in headers.iter().rev() {
                        nest = vec![StmtKind::Do(Box::new(header.clone()), Unroll::default(), nest).at(statement.site)];
                    }
                    serial.extend(nest);
                }
                _ => {
                    let mut copy = statement.clone();
                    for inner in copy.blocks_mut() {
                        *inner = self.block(inner, is_in_team)?;
                    }
                    serial.push(copy);
                }
            }
        }
        Ok(serial)
    }

    fn construct(&mut self, construct: &Construct, statement: &Stmt, is_in_team: bool) -> Result<Block, Refusal> {
        let is_erasable = match construct.leaf {
            Leaf::Parallel => !is_in_team,
            Leaf::Do | Leaf::Single | Leaf::Master | Leaf::Barrier => is_in_team,
            leaf => leaf == Leaf::Simd,
        };
        let own: BTreeSet<_> = construct.locals.iter().copied().chain(construct.private_copies()).collect();
        if !is_erasable || own.iter().any(|&var| self.function.vars[var].buffer.is_some()) {
            return Err((Reason::Directive, statement.site));
        }
        let mut body = self.block(&construct.body, is_in_team || construct.leaf == Leaf::Parallel)?;
        if construct.leaf == Leaf::Do {
            statement.walk(&mut |inner| {
                if let StmtKind::Nest(headers, _) = &inner.kind {
                    self.shared_indices.extend(headers.iter().filter_map(|header| header.index.as_var()));
                }
            });
        }
        let names = edit::twins(self.function, own);
        edit::rename(&mut body, &names);
        let renamed =
            self.shared_indices.iter().map(|index| names.get(index).and_then(Place::as_var).unwrap_or(*index));
        self.shared_indices = renamed.collect();
        let (mut before, mut after) = (Code::new(statement.site), Code::new(statement.site));
        for clause in &construct.clauses {
            erase_clause(clause, &names, &mut before, &mut after)
                .ok_or((Reason::Directive, Site { span: clause.span, ..statement.site }))?;
        }
        Ok([before.block, body, after.block].concat())
    }
}

fn erase_clause(clause: &Clause, names: &BTreeMap<VarId, Place>, before: &mut Code, after: &mut Code) -> Option<()> {
    match &clause.terms {
        Terms::Private | Terms::Nowait | Terms::Safelen(_) | Terms::Simdlen(_) => {}
        Terms::Schedule(schedule) if schedule.chunk.is_none() && schedule.kind != ScheduleKind::Runtime => {}
        Terms::Firstprivate | Terms::Reduction(ReductionModifier::Default) => {
            for item in &clause.items {
                let Expr::Address(original @ Place::Var(..)) = &item.address else { return None };
                let copy = names.get(&item.private_copy()?)?;
                if let Role::Reduced(_, op, identity) = &item.role {
                    before.assign(copy, identity.clone());
                    after.assign(original, is_arithmetic(*op).then(|| original.load().binary(*op, copy.load()))?);
                } else {
                    before.assign(copy, original.load());
                }
            }
        }
        _ => return None,
    }
    Some(())
}

fn is_arithmetic(op: fortile_hir::Op) -> bool {
    use fortile_hir::Op::{Add, Max, Min, Mul};
    matches!(op, Add | Mul | Min | Max)
}
