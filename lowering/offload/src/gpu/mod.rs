//! Code for a GPU: every thread runs the kernel from its start, and no construct is left in it.

mod atomics;
mod calls;
mod constructs;
mod failure;
mod kernel;
mod lead;
mod library;
mod loops;
mod needs;
mod reductions;

use crate::procedures::Procedures;
use crate::{outline, refusal, statics};
use fortile_abi::Needs;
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
}

pub struct Generator<'a> {
    host: &'a mut Module,
    sources: &'a SourceMap,
    procedures: &'a Procedures,
    statics: &'a mut statics::Table,
    optimises: bool,
    /// The functions of `library` that are called.
    library: BTreeMap<library::Helper, FunctionId>,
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
}

impl Team {
    fn alone(&self) -> Team {
        Team { level: Level::Alone, thread: 0.into(), threads: 1.into(), ..self.clone() }
    }
}

/// What every function is passed beside its team.
#[derive(Clone)]
struct Services {
    table: Expr,
    failure: Expr,
    /// This thread's part of the heap.
    arena: Expr,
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
        let (library, diagnostics, reports) = Default::default();
        Generator { host, sources, procedures, statics, optimises, library, diagnostics, reports }
    }

    fn procedure(&mut self, source: &Function) -> Function {
        let mut function = source.clone();
        let [table, failure, arena] = ["table", "failure", "arena"].map(|name| function.parameter(name, Ty::PTR));
        let [thread, threads, number, count] =
            ["thread", "threads", "team", "teams"].map(|name| function.parameter(name, Ty::I64));
        let mut builder =
            Builder { generator: self, function, services: Services { table, failure, arena }, grid: None };
        if needs::is_recursive(source, builder.generator.procedures) {
            let feature = format!("the recursive '{}'", builder.generator.host.symbols[source.id].shown_name());
            builder.refuse(source.span, feature);
        }
        let body = builder
            .block(&source.body, &Team { level: Level::Called, thread, threads, number, count, spans_teams: false });
        builder.finish(body)
    }

    /// With what its exported procedures need.
    pub fn module(&mut self, regions: &mut [outline::Region]) -> (Module, Needs) {
        let (mut module, sources) = (Module::default(), &self.procedures.functions);
        module.functions.extend(sources.iter().map(|source| self.procedure(source)));
        for region in regions {
            let (function, kernel) = self.kernel(region);
            module.functions.push(function);
            region.kernel = Some(kernel);
        }
        module.functions.extend(self.library.iter().map(|(helper, &id)| helper.definition(id)));
        module.symbols = self.host.symbols.clone();
        let exported = sources.iter().filter(|source| source.is_exported);
        (module, exported.map(|source| needs::of(source, self.procedures)).collect())
    }
}
