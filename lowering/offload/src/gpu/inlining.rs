//! Moves into a kernel the procedures that start threads, since only a kernel has threads waiting to be started.

use super::recursion;
use crate::has_construct;
use crate::procedures::Procedures;
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, Expr, Function, Leaf, Origin, Place, Role, Stmt, StmtKind, jumps};
use std::collections::BTreeMap;

fn starts_threads(function: &Function, procedures: &Procedures) -> bool {
    procedures.callees(function).into_iter().chain([function]).any(|own| has_construct(&own.body, Leaf::Parallel))
}

fn takes(callee: &Function, result: Option<&Place>, args: &[Expr]) -> bool {
    let declared = callee.parameters.iter().chain(&callee.result).map(|&var| callee.vars[var].ty);
    declared.eq(args.iter().map(Expr::ty).chain(result.map(Place::ty)))
}

/// The callee's body, with variables and labels of the caller.
fn inlined(caller: &mut Function, callee: &Function, call: &Stmt) -> Block {
    let StmtKind::Call { result, args, .. } = &call.kind else { unreachable!("only calls are inlined") };
    let names: BTreeMap<_, _> =
        callee.vars.iter().map(|(id, var)| (id, Place::Var(caller.vars.alloc(var.clone()), var.ty))).collect();
    let mut body = jumps::duplicate(caller, &callee.body);
    edit::rename(&mut body, &names);
    // The origins of the two do not speak of each other.
    edit::change_places(&mut body, &mut |place| {
        if let Place::Memory(memory) = place {
            memory.origin = Origin::Unknown;
        }
    });
    for statement in &mut body {
        statement.walk_mut(&mut |inner| {
            let StmtKind::Omp(construct) = &mut inner.kind else { return };
            construct.locals = construct.locals.iter().filter_map(|var| names[var].as_var()).collect();
            for item in construct.clauses.iter_mut().flat_map(|clause| &mut clause.items) {
                if let Role::Private(copy) | Role::Reduced(copy, ..) | Role::Argument(copy) = &mut item.role
                    && let Some(var) = copy.as_var()
                {
                    *copy = names[&var].clone();
                }
            }
        });
    }
    let mut code = Code::new(call.site);
    callee.parameters.iter().zip(args).for_each(|(parameter, arg)| code.assign(&names[parameter], arg.clone()));
    code.block.extend(body);
    result.iter().zip(&callee.result).for_each(|(result, var)| code.assign(result, names[var].load()));
    code.block
}

fn within(block: Block, function: &mut Function, procedures: &Procedures) -> Block {
    let mut all = Vec::new();
    for mut statement in block {
        let callee = statement.called_function().and_then(|id| procedures.defined(id));
        match (callee, &statement.kind) {
            (Some(callee), StmtKind::Call { result, args, .. })
                if takes(callee, result.as_ref(), args)
                    && starts_threads(callee, procedures)
                    && !recursion::is_recursive(callee, procedures) =>
            {
                let body = inlined(function, callee, &statement);
                all.extend(within(body, function, procedures));
            }
            // A nested team has one thread anyway.
            (_, StmtKind::Omp(construct)) if construct.leaf == Leaf::Parallel => all.push(statement),
            _ => {
                for inner in statement.blocks_mut() {
                    *inner = within(std::mem::take(inner), function, procedures);
                }
                all.push(statement);
            }
        }
    }
    all
}

pub fn bring_in_teams(region: &mut Function, procedures: &Procedures) {
    let body = std::mem::take(&mut region.body);
    region.body = within(body, region, procedures);
}
