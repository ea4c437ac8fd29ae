//! `target` and `target data`.

use super::clauses::Clauses;
use super::passing::{Passing, named_in, passing_terms};
use super::privates::{self, Operands};
use super::usage::Usage;
use super::{operands, regions, tasks};
use crate::context::Context;
use crate::emit::{Builder, Flow, Reference, Storage};
use crate::operand::Operand;
use crate::storage::{Binding, variables};
use crate::{statements, values};
use fortile_hir::{self as hir, Expr, Origin, Place, Role, Routine, Ty};
use fortile_openmp::{ClauseKind, DeviceModifier, Leaf, Terms};
use fortile_tree::Attrs;
use fortile_tree::omp::Construct;

/// The region is in a task of its own if it may be deferred or has a thread limit.
pub fn lower<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let (construct, environment) = (clauses.construct, clauses.process_data_sharing());
    let has = |kind: ClauseKind| construct.clause(kind).is_some();
    let usage = Usage::of(cx.summaries, &construct.body);
    let mut clauses = operands::hand_on_with(cx, clauses, Some(&usage));
    clauses.iter_mut().for_each(|clause| pin_clause(&mut cx.code, clause));
    let limit = clauses.iter().find(|clause| clause.kind() == ClauseKind::ThreadLimit);
    let limit = limit.and_then(|clause| clause.terms.value()).cloned();
    let (mut passing, mut launch) = (Passing::default(), None);
    if cx.options.offloads {
        clauses.retain(|clause| !matches!(clause.kind(), ClauseKind::HasDeviceAddr | ClauseKind::IsDevicePtr));
        check_for_device(cx, construct, &usage);
        passing.variables(cx, construct, &usage);
        launch = Some(launch_limits(cx, usage.teams, limit.clone()));
    }
    let (mut task_clauses, clauses): (Vec<_>, Vec<_>) =
        clauses.into_iter().partition(|clause| clause.kind() == ClauseKind::Depend);
    let region = |cx: &mut Context<'a>| lower_region(cx, construct, &usage, clauses, passing, launch);
    if !has(ClauseKind::Nowait) && !has(ClauseKind::Depend) && !has(ClauseKind::InReduction) && limit.is_none() {
        privates::private_copies(cx, &environment, &Operands::default(), &Storage::Automatic);
        return region(cx);
    }
    if !has(ClauseKind::Nowait) {
        task_clauses.push(hir::Clause::new(Terms::If(None, false.into()), cx.code.site.span));
    }
    let surely_leaves_host = cx.options.offloads && !has(ClauseKind::If) && !has(ClauseKind::InReduction);
    tasks::in_task(cx, &environment, task_clauses, |cx, _| {
        if surely_leaves_host && has(ClauseKind::Nowait) {
            cx.code.run(Routine::TaskWaitsForDevice, []);
        }
        if let Some(limit) = limit {
            let [location, thread] = regions::current_thread(&mut cx.code);
            cx.code.run(Routine::SetThreadLimit, [location, thread, limit.convert(Ty::I32)]);
        }
        region(cx);
    });
}

fn pin_clause(code: &mut Builder, clause: &mut hir::Clause) {
    for value in clause.items.iter_mut().flat_map(hir::Item::expressions_mut).chain(clause.terms.values_mut()) {
        *value = code.freeze(value.clone());
    }
}

fn check_for_device(cx: &mut Context, construct: &Construct, usage: &Usage) {
    if let Some(clause) = construct.clause(ClauseKind::Device)
        && let Terms::Device(Some(DeviceModifier::Ancestor), _) = clause.terms
    {
        cx.refuse(clause.span, "reverse offload from a device");
    }
    for (&id, &span) in &usage.named {
        let (symbol, name) = (cx.symbol(id), &cx.symbol(id).name);
        if cx.linked.contains(id) {
            cx.refuse(span, format!("calling '{name}', which uses its host's variables, on a device"));
        } else if symbol.has(Attrs::THREADPRIVATE) {
            cx.refuse(span, format!("the threadprivate '{name}' on a device"));
        } else if symbol.is_procedure() && symbol.has(Attrs::POINTER | Attrs::DUMMY) && !usage.reseated.contains(&id) {
            cx.refuse(span, format!("calling the host's procedure through '{name}' on a device"));
        }
    }
}

/// The number of teams and the thread limit, which the host evaluates; zero where there is none.
fn launch_limits<'a>(cx: &mut Context<'a>, teams: Option<&'a Construct>, own_limit: Option<Expr>) -> [Expr; 2] {
    let [count, limit] = [ClauseKind::NumTeams, ClauseKind::ThreadLimit].map(|kind| {
        let upper = teams?.terms(kind)?.value()?;
        Some(cx.settled(|cx| values::index(cx, Operand::of(upper))))
    });
    [count, limit.into_iter().chain(own_limit).reduce(Expr::min)].map(|given| cx.code.freeze(given.unwrap_or(0.into())))
}

fn lower_region<'a>(
    cx: &mut Context<'a>,
    construct: &'a Construct,
    usage: &Usage,
    clauses: Vec<hir::Clause>,
    mut passing: Passing,
    launch: Option<[Expr; 2]>,
) {
    if launch.is_some() {
        passing.copies(cx, construct, usage);
    }
    let limits = launch.clone().map(|limits| limits.map(|limit| cx.code.mutable("limit", limit)));
    cx.names.bind_all(passing.bindings);
    let outer = std::mem::replace(&mut cx.omp.launch, limits.clone());
    let clauses = [clauses, passing.clauses].concat();
    let mut built = regions::enclose(cx, Leaf::Target, clauses, &construct.body, |cx| {
        passing.unset.into_iter().for_each(|id| drop(variables::bind_register(cx, id)));
        statements::block(cx, &construct.body)
    });
    cx.omp.launch = outer;
    if let Some(limits) = limits {
        let by_value = built.captured().into_iter().filter(|place| !limits.contains(place)).chain(limits.clone());
        let vars = &cx.code.function.vars;
        let item = |place: Place| hir::Item {
            name: place.as_var().map_or(String::new(), |var| vars[var].name.clone()),
            address: place.address(),
            role: Role::Private(place),
        };
        built.clauses.push(hir::Clause::listing(
            passing_terms(ClauseKind::Map),
            by_value.map(item).collect(),
            cx.code.site.span,
        ));
    }
    regions::emit(&mut cx.code, built);
}

pub fn lower_data<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let construct = clauses.construct;
    let (mut clauses, mut passing, mut pointers) = (operands::hand_on(cx, clauses), Passing::default(), Vec::new());
    let kinds: &[ClauseKind] =
        if cx.options.offloads { &[ClauseKind::UseDeviceAddr, ClauseKind::UseDevicePtr] } else { &[] };
    clauses.retain(|clause| !kinds.contains(&clause.kind()));
    for (clause, id) in named_in(construct, kinds) {
        let (symbol, data) = (cx.symbol(id), variables::lookup(cx, id).data());
        if clause.kind() == ClauseKind::UseDevicePtr && cx.program.is_c_address(data.ty) && data.rank() == 0 {
            let pointer = Place::at(data.address(), Ty::PTR, Origin::Unknown).load();
            pointers.push((id, passing.address(&mut cx.code, clause.kind(), &symbol.name, pointer), data));
        } else {
            passing.bounded(cx, clause.kind(), id, data);
        }
    }
    let built = regions::enclose(cx, Leaf::TargetData, [clauses, passing.clauses].concat(), &construct.body, |cx| {
        for (id, binding) in passing.bindings {
            let binding = match variables::lookup(cx, id) {
                Binding::Indirect(slot) => Binding::Indirect(cx.code.describe(binding.data(), slot.attrs)),
                Binding::Direct(_) => binding,
            };
            cx.names.bind(id, binding);
        }
        for (id, pointer, data) in pointers {
            let base = cx.code.table(&cx.symbol(id).name, vec![pointer]);
            cx.names.bind(id, Binding::Direct(Reference { base, origin: Origin::Unknown, ..data }));
        }
        statements::block(cx, &construct.body);
    });
    regions::emit(&mut cx.code, built);
}
