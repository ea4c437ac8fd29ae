//! What the parts of scalarisation share. Each piece of state belongs to one module, which alone sees inside it.

use crate::calls::{Carried, Linked};
use crate::debugging::Described;
use crate::emit::{Builder, Flow};
use crate::inlining::Inlining;
use crate::jumps::Labels;
use crate::nests::Nests;
use crate::storage::{Aliasing, Names, Statics};
use crate::{Options, omp};
use fortile_analysis::{Nest, Summaries};
use fortile_hir::{self as hir, Expr, Ty};
use fortile_source::{Diagnostic, SourceMap, Span};
use fortile_tree::effects::Conduct;
use fortile_tree::{Program, Symbol, SymbolId, Type};
use std::collections::HashSet;
use std::mem::take;

pub struct Context<'a> {
    pub program: &'a Program,
    pub summaries: &'a Summaries<'a>,
    pub options: Options,
    pub code: Builder<'a>,
    pub diagnostics: Vec<Diagnostic>,

    // Of the whole source.
    pub statics: Statics,
    pub aliasing: Aliasing<'a>,
    pub carried: Carried,
    pub linked: Linked,
    /// The procedures that may call themselves through others of the file.
    pub recursive: HashSet<SymbolId>,
    pub nests: Nests<'a>,
    pub inlining: Inlining<'a>,
    pub described: Described,

    // Of the procedure whose body is being lowered.
    pub names: Names,
    pub labels: Labels<'a>,
    pub omp: omp::State<'a>,

    /// In the current statement.
    pub checks_bounds: bool,
    pub checks_status: bool,
}

impl<'a> Flow<'a> for Context<'a> {
    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.code
    }
}

impl<'a> Context<'a> {
    pub fn new(
        summaries: &'a Summaries<'a>,
        nests: &'a [Nest<'a>],
        sources: &'a SourceMap,
        mut options: Options,
    ) -> Self {
        // A device takes its code from the host's, and has no debugger.
        options.describes_variables = options.describes_variables && !(options.offloads && has_device_code(summaries));
        let mut code = Builder::new(sources);
        // Devices take their code from the host's, before the loop optimiser has finished it.
        code.serves_optimiser = options.optimises_loops && !options.checks_bounds && !has_device_code(summaries);
        Context {
            program: summaries.program,
            summaries,
            nests: Nests::declare(nests, &mut code.module.hir),
            inlining: Inlining::default(),
            options,
            code,
            diagnostics: Vec::new(),
            statics: Statics::default(),
            aliasing: Aliasing::new(summaries.program),
            carried: Carried::default(),
            linked: Linked::default(),
            recursive: summaries.graph.recursive().into_iter().map(|id| summaries.graph.procedure(id).symbol).collect(),
            names: Names::default(),
            labels: Labels::default(),
            omp: omp::State::default(),
            checks_bounds: false,
            checks_status: false,
            described: Described::default(),
        }
    }

    pub fn symbol(&self, id: SymbolId) -> &'a Symbol {
        &self.program.symbols[id]
    }

    pub fn type_size(&self, ty: Type) -> Expr {
        (self.program.type_size(ty) as i64).into()
    }

    pub fn refuse(&mut self, span: Span, feature: impl std::fmt::Display) {
        self.diagnostics.extend(fortile_source::unsupported::<()>(span, feature).err());
    }

    /// Whatever `build` binds is forgotten afterwards.
    pub fn rebinding<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.names.clone();
        let result = build(self);
        self.names = outer;
        result
    }

    /// Lowers a body that has names, labels and constructs of its own, into the function in progress.
    pub fn body(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = (take(&mut self.names), take(&mut self.labels), take(&mut self.omp));
        self.scoped(build);
        (self.names, self.labels, self.omp) = outer;
    }

    /// Defines a function, even in the middle of another.
    pub fn function(&mut self, id: hir::FunctionId, build: impl FnOnce(&mut Self)) {
        let outer = self.code.begin_function(id);
        self.body(build);
        self.code.finish_function(outer);
    }

    /// A function of pointers, made the first time that it is needed.
    pub fn helper<const N: usize>(
        &mut self,
        name: String,
        build: impl FnOnce(&mut Self, [Expr; N]),
    ) -> hir::FunctionId {
        let id = self.code.module.declare(&name);
        if self.code.module.add_helper(id) {
            self.function(id, |cx| {
                let parameters = std::array::from_fn(|_| cx.code.parameter("object", Ty::PTR));
                build(cx, parameters);
            });
        }
        id
    }
}

fn has_device_code(summaries: &Summaries) -> bool {
    let offloads =
        |(_, procedure)| summaries.effects().footprint_of_procedure(procedure).conduct.contains(Conduct::OFFLOAD);
    !summaries.program.device_declarations.is_empty() || summaries.graph.procedures().any(offloads)
}
