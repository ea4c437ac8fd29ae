//! Code for the CPU device: the host's, on other memory. The loop optimiser then treats it like any other.

use crate::{bare, has_construct, outline, procedures, replace_statements, statics};
use fortile_hir::edit::{self, Code};
use fortile_hir::{
    Block, Clause, ClauseKind, Expr, Function, Global, Leaf, Module, Op, Routine, Stmt, StmtKind, Terms, Ty,
};

/// The routines that libomp would answer for the host.
const ANSWERS: [(Routine, i64); 2] = [(Routine::OmpIsInitialDevice, 0), (Routine::OmpGetDeviceNum, 0)];

/// Teams that start no threads get a processor each, where libomp would make one team.
fn spread_teams(function: &mut Function, mut statement: Stmt) -> Block {
    let mut code = Code::new(statement.site);
    if let StmtKind::Omp(teams) = &mut statement.kind
        && teams.leaf == Leaf::Teams
        && teams.clause(ClauseKind::NumTeams).is_none()
        && !has_construct(&teams.body, Leaf::Parallel)
    {
        let usual = code.query(function, Routine::OmpGetMaxThreads).min(code.query(function, Routine::OmpGetNumProcs));
        let given = code.query(function, Routine::OmpGetMaxTeams);
        let upper = given.clone().test(Op::Gt, 0).select(given, usual);
        teams.clauses.push(Clause::new(Terms::NumTeams { lower: None, upper }, statement.site.span));
    }
    code.block.push(statement);
    code.block
}

fn for_cpu(function: &Function, module: &Module, statics: &mut statics::Table) -> Function {
    let mut function = function.clone();
    let mut body = std::mem::take(&mut function.body);
    replace_statements(&mut body, &mut |statement| match (
        ANSWERS.iter().find(|known| statement.called_routine() == Some(known.0)),
        &statement.targets()[..],
    ) {
        (Some((_, answer)), &[result]) => {
            vec![StmtKind::Assign(result.clone(), Expr::number(*answer, result.ty())).at(statement.site)]
        }
        _ => spread_teams(&mut function, statement),
    });
    function.body = body;
    let table = Expr::Global(statics.for_cpu.expect("it is made first"));
    statics.read_addresses(&mut function, &table, |id| !module.globals[id].is_constant);
    function
}

pub fn add_code(
    module: &mut Module,
    regions: &mut [outline::Region],
    procedures: &procedures::Procedures,
    statics: &mut statics::Table,
) {
    statics.for_cpu =
        Some(module.globals.alloc(Global { name: ".unit.table".into(), alignment: 8, ..Global::default() }));
    for procedure in &procedures.functions {
        let function = for_cpu(procedure, module, statics);
        module.functions.push(function);
    }
    for region in regions {
        let mut function = region.function.clone();
        if region.is_bare {
            let number = edit::counter(&mut function, "team");
            bare::take_turns(&mut function.body, number);
        }
        let mut function = for_cpu(&function, module, statics);
        let (count, body) = (function.parameters.len(), std::mem::take(&mut function.body));
        function.body = outline::waiting_for_tasks(body, Vec::new(), function.site());
        outline::gather_parameters(&mut function, count, Ty::PTR);
        region.cpu = Some(function.id);
        module.functions.push(function);
    }
}
