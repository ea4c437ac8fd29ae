//! Code for a GPU: every thread runs the kernel from its start, and no construct is left in it.

mod atomics;
mod calls;
mod constructs;
mod definitions;
mod failure;
mod inlining;
mod kernel;
mod lead;
mod library;
mod loops;
mod memory;
mod needs;
mod output;
mod recursion;
mod reductions;
mod unchanging;

use crate::procedures::Procedures;
use crate::{outline, refusal, statics};
use fortile_abi::{Footprint, Needs};
use fortile_hir::edit::Code;
use fortile_hir::{Block, Expr, Function, FunctionId, Memory, Module, Origin, Place, Routine, Stmt, Ty};
use fortile_polyhedral::NestReport;
use fortile_source::{Diagnostic, SourceMap, Span};
use std::collections::BTreeMap;

/// What the runtime must know to launch a kernel.
#[derive(Clone, Default)]
pub struct Kernel {
    pub needs: Needs,
    pub most_threads: u64,
    pub shared_bytes: u64,
    /// The host's function that counts the groups that have work.
    pub groups: Option<FunctionId>,
    pub footprint: Footprint,
    /// The host's function that adds what depends on the arguments.
    pub add_footprint: Option<FunctionId>,
    pub partials: i64,
}

pub struct Generator<'a> {
    host: &'a mut Module,
    sources: &'a SourceMap,
    procedures: &'a Procedures,
    statics: &'a mut statics::Table,
    optimises: bool,
    /// The functions of `library` that are called.
    library: Vec<(library::Helper, FunctionId)>,
    frames: memory::Frames,
    /// What each procedure that is built takes itself, without its callees.
    usages: BTreeMap<FunctionId, memory::Usage>,
    /// What each procedure needs, with its callees.
    needs: BTreeMap<FunctionId, Needs>,
    pub diagnostics: Vec<Diagnostic>,
    pub reports: Vec<NestReport>,
}

/// How the threads of a group stand to the team that runs some code.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    /// The team is this thread alone.
    Alone,
    /// Likewise, but each thread of the group is such a team, and all run this.
    Flat,
    /// The team's first thread runs this, and the others wait for a `parallel`.
    Lead,
    /// In a `parallel`, with the whole group, or with only its first threads.
    Whole,
    Part,
    /// In a procedure, whose caller's team may be any of those.
    Called,
}

#[derive(Clone)]
struct Team {
    level: Level,
    thread: Expr,
    threads: Expr,
    number: Expr,
    count: Expr,
    /// Whether the next `do` is shared among the threads of all teams.
    spans_teams: bool,
    /// Whether every group comes here, and just once.
    is_common: bool,
}

impl Team {
    /// For code that may run any number of times.
    fn in_branch(&self) -> Team {
        Team { is_common: false, ..self.clone() }
    }

    fn alone(&self) -> Team {
        Team { level: Level::Alone, thread: 0.into(), threads: 1.into(), is_common: false, ..self.clone() }
    }
}

/// What every function is passed beside its team.
#[derive(Clone)]
struct Services {
    table: Expr,
    /// The launch's `Control`.
    control: Expr,
    /// This thread's part of the heap.
    arena: Expr,
}

impl Services {
    /// Adds them to the function's parameters.
    fn received_by(function: &mut Function) -> Services {
        let [table, control, arena] = ["table", "control", "arena"].map(|name| function.parameter(name, Ty::PTR));
        Services { table, control, arena }
    }
}

/// Rewrites one function.
struct Builder<'g, 'a> {
    generator: &'g mut Generator<'a>,
    function: Function,
    services: Services,
    /// Only a kernel has one.
    grid: Option<kernel::Grid>,
}

fn is_barrier(statement: &Stmt) -> bool {
    statement.called_routine() == Some(Routine::GpuBarrier)
}

fn word(address: &Expr, position: i64, ty: Ty) -> Place {
    Place::at(address.clone().offset(8 * position), ty, Origin::Unknown)
}

/// A word of a record that the runtime shares, by its offset.
fn field(record: &Expr, offset: usize, ty: Ty) -> Place {
    Place::at(record.clone().offset(offset as i64), ty, Origin::Unknown)
}

fn volatile(place: Place) -> Place {
    place.as_memory().map_or(place.clone(), |memory| Memory { is_volatile: true, ..memory.clone() }.into())
}

impl Builder<'_, '_> {
    fn refuse(&mut self, span: Span, feature: impl std::fmt::Display) {
        let error = refusal(span, format!("{feature} on a GPU"));
        let known = &mut self.generator.diagnostics;
        known.extend(known.iter().all(|other| (other.span, &other.message) != (span, &error.message)).then_some(error));
    }

    fn ask(&mut self, code: &mut Code, routine: Routine, args: Vec<Expr>, ty: Ty) -> Expr {
        let result = self.function.temporary("result", ty);
        code.call(Some(result.clone()), routine, args);
        result.load()
    }

    fn finish(mut self, mut body: Block) -> Function {
        self.leave_for_end(&mut body);
        self.function.body = body;
        self.generator.statics.read_addresses(&mut self.function, &self.services.table, |_| true);
        self.function
    }
}

impl<'a> Generator<'a> {
    pub fn new(
        host: &'a mut Module,
        sources: &'a SourceMap,
        procedures: &'a Procedures,
        statics: &'a mut statics::Table,
        optimises: bool,
    ) -> Generator<'a> {
        let (library, frames, usages, needs, diagnostics, reports) = Default::default();
        Generator {
            host,
            sources,
            procedures,
            statics,
            optimises,
            library,
            frames,
            usages,
            needs,
            diagnostics,
            reports,
        }
    }

    fn procedure(&mut self, source: &Function) -> Function {
        let mut function = source.clone();
        let services = Services::received_by(&mut function);
        let [thread, threads, number, count] =
            ["thread", "threads", "team", "teams"].map(|name| function.parameter(name, Ty::I64));
        let team = Team { level: Level::Called, thread, threads, number, count, spans_teams: false, is_common: false };
        let is_recursive = recursion::is_recursive(source, self.procedures);
        let mut builder = Builder { generator: self, function, services, grid: None };
        let mut body = builder.block(&source.body, &team);
        let usage = if is_recursive { memory::Usage::open_ended() } else { builder.place_private_memory(&mut body) };
        builder.generator.usages.insert(source.id, usage);
        builder.finish(body)
    }

    /// With what its exported procedures need.
    pub fn module(&mut self, regions: &mut [outline::Region]) -> (Module, Needs, Footprint) {
        let (mut module, procedures) = (Module::default(), self.procedures);
        regions.iter_mut().for_each(|region| inlining::bring_in_teams(&mut region.function, procedures));
        let exported = || procedures.functions.iter().filter(|source| source.is_exported);
        let roots: Vec<&Function> = procedures
            .functions
            .iter()
            .filter(|source| source.is_exported)
            .chain(regions.iter().map(|region| &region.function))
            .collect();
        self.frames = memory::Frames::plan(&roots, procedures);
        self.needs = procedures.functions.iter().map(|source| (source.id, self.needs_of(source))).collect();
        module.functions.extend(procedures.functions.iter().map(|source| self.procedure(source)));
        self.remove_recursion(&mut module.functions);
        for region in regions {
            let (function, kernel) = self.kernel(region);
            module.functions.push(function);
            region.kernel = Some(kernel);
        }
        self.add_library(&mut module.functions);
        module.symbols = self.host.symbols.clone();
        let reached = exported().flat_map(|source| procedures.callees(source).into_iter().chain([source]));
        let usage = self.usage_of(reached.map(|source| source.id).collect());
        (module, exported().map(|source| self.needs[&source.id]).collect::<Needs>() | usage.open, usage.known)
    }
}
