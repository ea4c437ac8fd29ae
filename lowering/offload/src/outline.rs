//! Copies each `target` region into a function of its own.

use crate::{bare, gpu, has_construct, procedures, refusal, replace_statements, statements};
use fortile_hir::edit::Code;
use fortile_hir::{
    Block, Clause, ClauseKind, Construct, Expr, Function, FunctionId, Global, GlobalId, Item, Kind, Leaf, Module,
    Origin, Place, Role, Routine, Site, Stmt, StmtKind, Ty, VarId,
};
use fortile_source::{Diagnostic, SourceMap};

pub struct Region {
    pub record: GlobalId,
    /// It takes one 64-bit integer for each argument.
    pub function: Function,
    pub has_thread_limit: bool,
    pub is_bare: bool,
    /// Whether its procedure is seen to be given one array under two names.
    pub is_given_overlaps: bool,
    pub cpu: Option<FunctionId>,
    pub kernel: Option<gpu::Kernel>,
}

pub fn is_for_device(statement: &Stmt) -> bool {
    statement.as_construct().is_some_and(|construct| construct.leaf.is_for_device())
}

/// The arguments, in the order in which the `omp` dialect lists them.
fn arguments(construct: &Construct) -> impl Iterator<Item = &Item> {
    let kinds = [ClauseKind::HasDeviceAddr, ClauseKind::Map, ClauseKind::UseDeviceAddr, ClauseKind::UseDevicePtr];
    let clauses =
        kinds.into_iter().flat_map(|kind| construct.clauses.iter().filter(move |clause| clause.kind() == kind));
    clauses.flat_map(|clause| &clause.items).filter(|item| item.private_copy().is_some())
}

fn substitute_address(body: &mut Block, buffer: &Place, address: &Expr) {
    let inside = buffer.address();
    body.iter_mut().for_each(|statement| statement.rewrite(&mut |part| (*part == inside).then(|| address.clone())));
}

/// As a region does. Teams wait by themselves, and may stand in no other construct.
pub fn waiting_for_tasks(body: Block, locals: Vec<VarId>, site: Site) -> Block {
    if has_construct(&body, Leaf::Teams) {
        return body;
    }
    vec![Construct { locals, ..Construct::new(Leaf::Taskgroup, Vec::new(), body) }.at(site)]
}

/// Code that is on a device already stays there, with the data that it has.
pub fn stay_on_device(block: &mut Block) {
    replace_statements(block, &mut |statement| {
        if statement.called_routine() == Some(Routine::TaskWaitsForDevice) {
            return Vec::new();
        }
        let Some(construct) = statement.as_construct().filter(|_| is_for_device(&statement)) else {
            return vec![statement];
        };
        let mut body = construct.body.clone();
        for item in arguments(construct) {
            if let Role::Argument(buffer) = &item.role {
                substitute_address(&mut body, buffer, &item.address);
            }
        }
        let waits: Vec<Clause> =
            construct.clauses.iter().filter(|clause| clause.kind() == ClauseKind::Depend).cloned().collect();
        if waits.is_empty() {
            return waiting_for_tasks(body, construct.locals.clone(), statement.site);
        }
        vec![Construct::new(Leaf::Taskwait, waits, body).at(statement.site)]
    });
}

fn outlined(target: &Construct, mut function: Function, diagnostics: &mut Vec<Diagnostic>) -> Function {
    let (mut start, mut body) = (Code::new(function.site()), target.body.clone());
    for item in arguments(target) {
        let word = function.temporary("argument", Ty::I64);
        function.parameters.extend(word.as_var());
        match &item.role {
            Role::Argument(buffer) => {
                let address = start.save(&mut function, &item.name, word.load().convert(Ty::PTR));
                substitute_address(&mut body, buffer, &address);
            }
            Role::Private(copy @ Place::Var(var, ty))
                if function.vars[*var].buffer.is_none() && ty.kind != Kind::Complex =>
            {
                start.assign(copy, word.load().reinterpret(*ty))
            }
            _ => diagnostics
                .push(refusal(function.span, format!("using '{}' on a device unless it is mapped", item.name))),
        }
    }
    stay_on_device(&mut body);
    if target.clause(ClauseKind::Bare).is_some() {
        bare::start_all_threads(&mut body);
    }
    Function { body: [start.block, body].concat(), ..function }
}

/// Also names each region's record in its construct.
pub fn regions(module: &mut Module, sources: &SourceMap, diagnostics: &mut Vec<Diagnostic>) -> Vec<Region> {
    let mut regions = Vec::new();
    for Function { id: host, vars, body, next_label, is_given_overlaps, .. } in &mut module.functions {
        for statement in body {
            statement.walk_mut(&mut |Stmt { kind, site }| {
                let StmtKind::Omp(target) = kind else { return };
                if target.leaf != Leaf::Target {
                    return;
                }
                let line = sources.position(site.span).map_or(0, |at| at.line);
                let host = module.symbols[*host].link_name();
                let name = procedures::plain_name(&format!("fortile{}_{host}_line{line}", regions.len()));
                let id = module.symbols.declare(&name);
                let record = Global { name: format!("{name}.region"), ..Global::default() };
                target.name = Some(record.name.clone());
                let empty = Function {
                    id,
                    vars: vars.clone(),
                    next_label: *next_label,
                    span: site.span,
                    ..Function::default()
                };
                let function = outlined(target, empty, diagnostics);
                let inner = statements(&target.body).into_iter().filter_map(Stmt::as_construct);
                let has_thread_limit =
                    inner.chain([&**target]).any(|own| own.clause(ClauseKind::ThreadLimit).is_some());
                regions.push(Region {
                    record: module.globals.alloc(record),
                    function,
                    has_thread_limit,
                    is_given_overlaps: *is_given_overlaps,
                    is_bare: target.clause(ClauseKind::Bare).is_some(),
                    cpu: None,
                    kernel: None,
                });
            });
        }
    }
    regions
}

/// Makes the function take the address of its first `count` parameters in their place.
pub fn gather_parameters(function: &mut Function, count: usize, ty: Ty) {
    let (list, mut start) = (function.temporary("arguments", ty), Code::new(function.site()));
    for (position, parameter) in (0..).zip(function.parameters.splice(..count, list.as_var())) {
        let word = Place::at(list.load().convert(Ty::PTR).offset(8 * position), Ty::I64, Origin::Unknown);
        start.assign(&Place::Var(parameter, Ty::I64), word.load());
    }
    function.body.splice(0..0, start.block);
}
