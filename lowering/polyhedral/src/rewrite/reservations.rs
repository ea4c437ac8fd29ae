//! The memory of automatic arrays and temporaries whose size is known only at run time.

use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effects, is_speculable};
use fortile_hir::{Block, Expr, Function, Op, Place, Routine, Stmt, StmtKind, VarId, jumps};
use std::collections::BTreeMap;
use std::slice;

const CACHE_LINE: i64 = 64;
const LARGEST_SIZE: usize = 200;

/// Reserves once, around each loop of the block, what its iterations would each reserve alike.
pub fn hoist(block: &mut Block) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(hoist);
        let mut releases = Vec::new();
        while let Some([reserve, release]) = take_one(&mut statement) {
            block.push(reserve);
            releases.insert(0, release);
        }
        block.push(statement);
        block.extend(releases);
    }
}

fn releases(statement: &Stmt, memory: &Place) -> bool {
    matches!(&statement.kind, StmtKind::Call { args, .. } if statement.called_routine() == Some(Routine::Release) && args[1] == memory.load())
}

fn take_one(nest: &mut Stmt) -> Option<[Stmt; 2]> {
    let StmtKind::Do(header, _, body) = &nest.kind else { return None };
    if !body.iter().any(|statement| statement.called_routine() == Some(Routine::Reserve)) || !jumps::is_closed(body) {
        return None;
    }
    let (effects, mut known) = (Effects::of(slice::from_ref(nest)), BTreeMap::<VarId, Expr>::new());
    let runs = header.step.as_int().map(|_| header.trip_count().test(Op::Gt, 0))?;
    for (position, statement) in body.iter().enumerate() {
        match &statement.kind {
            StmtKind::Call { result: Some(memory), args, .. }
                if statement.called_routine() == Some(Routine::Reserve) =>
            {
                let (bytes, mut count) = (edit::substituted(&args[1], &known), 0);
                nest.walk(&mut |inner| count += usize::from(releases(inner, memory)));
                let end = body.iter().position(|other| releases(other, memory));
                if let Some(end) = end.filter(|_| count == 1 && effects.spares(&bytes) && is_speculable(&bytes)) {
                    let (site, body) = (nest.site, nest.blocks_mut().pop()?);
                    let (release, mut reserve) = (body.remove(end), body.remove(position));
                    *reserve.expressions_mut()[1] = runs.conditional(bytes, 0.into());
                    return Some([reserve.kind.at(site), release.kind.at(site)]);
                }
            }
            // What follows may not run, and its size may then be any.
            _ if statement
                .any(|inner| matches!(inner.kind, StmtKind::Goto(_) | StmtKind::Label(_) | StmtKind::Call { .. })) =>
            {
                return None;
            }
            StmtKind::Assign(Place::Var(var, _), value) => {
                let value = edit::substituted(value, &known);
                known.remove(var);
                known.extend((value.size() <= LARGEST_SIZE && effects.spares(&value)).then_some((*var, value)));
            }
            _ => Effects::of(slice::from_ref(statement)).vars.iter().for_each(|var| drop(known.remove(var))),
        }
    }
    None
}

/// Puts calls of the C library in the place of the compiler's own.
pub fn expand(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    expand_block(function, &mut body);
    function.body = body;
}

fn expand_block(function: &Function, block: &mut Block) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(|inner| expand_block(function, inner));
        let (mut code, mut on_heap) = (Code::new(statement.site), Code::new(statement.site));
        match (statement.called_routine(), &statement.kind) {
            (Some(Routine::Reserve), StmtKind::Call { result: Some(memory), args, .. }) => {
                let room = args[0]
                    .place()
                    .and_then(Place::as_var)
                    .and_then(|buffer| function.vars[buffer].buffer)
                    .unwrap_or(0);
                let (whole_lines, mut failed) =
                    ((args[1].clone() + (CACHE_LINE - 1)).and((-CACHE_LINE).into()), code.inner());
                failed.call(None, Routine::FatalError, args[2..].to_vec());
                on_heap.call(Some(memory.clone()), Routine::AlignedAlloc, vec![CACHE_LINE.into(), whole_lines]);
                on_heap.branch(memory.load().test(Op::Eq, 0), failed.block, Vec::new());
                code.assign(memory, args[0].clone());
                code.branch(args[1].clone().test(Op::Gt, room as i64), on_heap.block, Vec::new());
            }
            (Some(Routine::Release), StmtKind::Call { args, .. }) => {
                on_heap.call(None, Routine::Free, vec![args[1].clone()]);
                code.branch(args[1].clone().binary(Op::Ne, args[0].clone()), on_heap.block, Vec::new());
            }
            _ => code.block.push(statement),
        }
        block.extend(code.block);
    }
}
