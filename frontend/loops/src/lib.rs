//! What can be said about loops as they are written. Nothing here changes the program.

mod accesses;
mod affine;
mod collisions;
mod mends;
mod nests;
mod races;
mod replay;
mod unset;

pub use nests::{Nest, Runner, outermost_nests};
pub use races::check;
pub use replay::Replay;

use fortile_source::{Diagnostic, Span};
use fortile_tree::omp::{ClauseKind, Construct, Leaf};
use fortile_tree::*;
use std::collections::HashSet;

type Symbols = HashSet<SymbolId>;

fn statements(block: &[Stmt]) -> Vec<&Stmt> {
    let mut all = Vec::new();
    block.iter().for_each(|statement| statement.walk(&mut |inner| all.push(inner)));
    all
}

fn procedures(program: &Program) -> impl Iterator<Item = &Procedure> {
    program.procedures.iter().flat_map(|outer| [outer].into_iter().chain(&outer.internal))
}

/// The calls that a statement itself makes.
fn calls(statement: &Stmt) -> Vec<&Call> {
    let mut all = Vec::from_iter(if let StmtKind::Call(call) = &statement.kind { Some(call) } else { None });
    for expression in statement.expressions() {
        expression
            .walk(&mut |part| all.extend(if let ExprKind::Call(call) = &part.kind { Some(&**call) } else { None }));
    }
    all
}

fn is_pure(call: &Call) -> bool {
    call.signature.as_ref().is_some_and(|signature| signature.attrs.contains(Attrs::PURE))
}

/// Every variable that a block may set by name, or declares.
fn changed(program: &Program, block: &[Stmt]) -> Symbols {
    let mut all = Symbols::new();
    for statement in statements(block) {
        match &statement.kind {
            StmtKind::Assign(target, _) | StmtKind::PointerAssign(target, ..) => all.extend(target.root()),
            StmtKind::Do(control, _) => all.extend([control.variable]),
            StmtKind::Forall(loops, ..) => all.extend(loops.iter().map(|control| control.variable)),
            StmtKind::Block(locals, _) => all.extend(locals),
            StmtKind::Associate(names, _) => {
                all.extend(names.iter().flat_map(|name| name.1.root().into_iter().chain([name.0])))
            }
            StmtKind::Omp(construct) => all.extend(
                construct
                    .atomic
                    .iter()
                    .flat_map(|atomic| atomic.target.root().into_iter().chain(changed(program, &atomic.captures))),
            ),
            StmtKind::Intrinsic(..) | StmtKind::Io(_) | StmtKind::Allocate(_) | StmtKind::Deallocate(..) => {
                all.extend(statement.expressions().into_iter().filter_map(Expr::root))
            }
            _ => {}
        }
        for call in calls(statement) {
            let only_reads = |position: usize| {
                let dummy = call.signature.as_ref().map(|signature| &program.symbols[signature.dummies[position]]);
                dummy.is_some_and(|dummy| dummy.has(Attrs::IN | Attrs::VALUE) && !dummy.has(Attrs::OUT))
            };
            all.extend(
                call.args.iter().enumerate().filter(|arg| !only_reads(arg.0)).filter_map(|arg| arg.1.as_ref()?.root()),
            );
        }
        for expression in statement.expressions() {
            expression.walk(&mut |part| match &part.kind {
                ExprKind::ImpliedDo(_, control) => all.extend([control.variable]),
                ExprKind::Let(bindings, _) => all.extend(bindings.iter().map(|binding| binding.0)),
                _ => {}
            });
        }
    }
    all
}

/// The variables of which a construct makes copies.
fn privates(construct: &Construct) -> impl Iterator<Item = SymbolId> {
    construct
        .clauses
        .iter()
        .filter(|clause| clause.privatises())
        .flat_map(|clause| &clause.items)
        .filter_map(Expr::root)
}

/// A construct, and each one that is all there is inside the last.
fn leaves(construct: &Construct) -> impl Iterator<Item = &Construct> {
    std::iter::successors(Some(construct), |outer| match &outer.body[..] {
        [Stmt { kind: StmtKind::Omp(inner), .. }] => Some(&**inner),
        _ => None,
    })
}
