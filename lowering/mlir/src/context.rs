//! What the emitter knows while it is in one function. Each piece of state belongs to one module.

use crate::Gpu;
use crate::aliasing::{Classes, Facts};
use crate::builder::{Builder, Regions};
use crate::declarations::Declarations;
use crate::expressions::Hints;
use crate::module::Input;
use crate::parts::Part;
use crate::slots::Slots;
use crate::statements::Labels;
use crate::{Options, omp};
use fortile_hir as hir;
use fortile_source::{Diagnostic, SourceMap};
use melior::ir::Attribute;

pub struct FunctionContext<'c, 'm> {
    pub program: &'m hir::Module,
    pub sources: &'m SourceMap,
    pub options: &'m Options,
    pub gpu: Option<Gpu>,
    pub part: &'m Part,
    pub function: &'m hir::Function,
    /// What debuggers know of the function.
    pub subprogram: Option<Attribute<'c>>,

    pub code: &'m mut Builder<'c>,
    pub declarations: &'m mut Declarations,
    pub diagnostics: Vec<Diagnostic>,

    pub slots: Slots<'c>,
    pub labels: Labels<'c>,
    pub facts: Facts,
    pub aliasing: Classes<'c>,
    pub hints: Hints<'c, 'm>,
    pub omp: omp::State<'m>,
}

impl<'c> Regions<'c> for FunctionContext<'c, '_> {
    fn builder(&mut self) -> &mut Builder<'c> {
        self.code
    }
}

impl<'c, 'm> FunctionContext<'c, 'm> {
    pub fn new(
        code: &'m mut Builder<'c>,
        declarations: &'m mut Declarations,
        Input { program, sources, options, gpu, part }: Input<'m>,
        function: &'m hir::Function,
        subprogram: Option<Attribute<'c>>,
        facts: Facts,
    ) -> Self {
        let aliasing = match facts {
            Facts::None => Classes::default(),
            Facts::ForOneCall | Facts::Lasting => Classes::of(code, program.link_name(function.id), function),
        };
        FunctionContext {
            program,
            sources,
            options,
            gpu,
            part,
            function,
            subprogram,
            code,
            declarations,
            diagnostics: Vec::new(),
            slots: Slots::default(),
            labels: Labels::default(),
            facts,
            aliasing,
            hints: Hints::default(),
            omp: omp::State::default(),
        }
    }
}
