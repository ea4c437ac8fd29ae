//! `ompx_bare`, under which every thread runs the body of `teams`, and the program counts on how many they are.

use crate::{replace_statements, statements};
use fortile_hir::edit::{self, Code};
use fortile_hir::{
    Block, Clause, ClauseKind, Construct, Function, Leaf, Module, Routine, Stmt, StmtKind, Terms, Ty, VarId,
};

pub fn start_all_threads(body: &mut Block) {
    replace_statements(body, &mut |mut statement| {
        if let StmtKind::Omp(teams) = &mut statement.kind
            && teams.leaf == Leaf::Teams
        {
            let limit = teams.value(ClauseKind::ThreadLimit).cloned();
            let limit = limit.map(|limit| Clause::new(Terms::NumThreads(limit), statement.site.span));
            let (locals, body) = (std::mem::take(&mut teams.locals), std::mem::take(&mut teams.body));
            teams.body = vec![
                Construct { locals, ..Construct::new(Leaf::Parallel, Vec::from_iter(limit), body) }.at(statement.site),
            ];
        }
        vec![statement]
    });
}

/// libomp gives a league no more threads than there are processors, so there the teams take turns. That cannot be where
/// a procedure might ask libomp for its team. `number` is a variable for the turn.
pub fn take_turns(body: &mut Block, number: VarId) {
    let may_ask =
        |statement: &Stmt| matches!(statement.kind, StmtKind::Call { .. }) && statement.called_routine().is_none();
    replace_statements(body, &mut |statement| {
        let teams = statement
            .as_construct()
            .filter(|own| own.leaf == Leaf::Teams && !statements(&own.body).into_iter().any(may_ask));
        let Some((teams, count)) = teams.and_then(|own| Some((own, own.value(ClauseKind::NumTeams)?))) else {
            return vec![statement];
        };
        let (count, mut turn, mut code) =
            (count.clone().convert(Ty::I64), teams.body.clone(), Code::new(statement.site));
        replace_statements(&mut turn, &mut |inner| {
            let answer = match inner.called_routine() {
                Some(Routine::OmpGetTeamNum) => edit::value(number),
                Some(Routine::OmpGetNumTeams) => count.clone(),
                _ => return vec![inner],
            };
            vec![StmtKind::Assign(inner.targets()[0].clone(), answer.convert(Ty::I32)).at(inner.site)]
        });
        code.count(number, 0.into(), count - 1, 1, turn);
        code.block
    });
}

/// For the regions that find no device.
pub fn prepare_host(module: &mut Module) {
    for function in &mut module.functions {
        let mut body = std::mem::take(&mut function.body);
        body.iter_mut().for_each(|statement| statement.walk_mut(&mut |inner| prepare_region(function, inner)));
        function.body = body;
    }
}

fn prepare_region(function: &mut Function, statement: &mut Stmt) {
    if let StmtKind::Omp(target) = &mut statement.kind
        && target.clause(ClauseKind::Bare).is_some()
    {
        let number = edit::counter(function, "team");
        target.locals.push(number);
        start_all_threads(&mut target.body);
        take_turns(&mut target.body, number);
    }
}
