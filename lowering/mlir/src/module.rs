//! Emits a module: its globals, its functions, and what its directives declare.

use crate::Gpu;
use crate::aliasing::{self, Facts};
use crate::builder::Builder;
use crate::context::FunctionContext;
use crate::declarations::Declarations;
use crate::parts::{Part, Presence};
use crate::{Options, functions, globals, lines, omp};
use fortile_hir as hir;
use fortile_source::{Diagnostic, SourceMap};
use melior::ir::Location;

#[derive(Clone, Copy)]
pub struct Input<'m> {
    pub program: &'m hir::Module,
    pub sources: &'m SourceMap,
    pub options: &'m Options,
    pub gpu: Option<Gpu>,
    pub part: &'m Part,
}

/// The module is usable only if there is no diagnostic.
pub fn emit(code: &mut Builder, declarations: &mut Declarations, input: Input) -> Vec<Diagnostic> {
    let (program, mut diagnostics) = (input.program, Vec::new());
    program.globals.values().for_each(|global| globals::define(code, declarations, input, global));
    program.symbols.vector_versions().for_each(|id| declarations.optional_function(code, program.link_name(id)));
    let mut subprograms = lines::debugging_scopes(code, input).into_iter();
    let address_taken = aliasing::with_address_taken(program);
    for (position, function) in program.functions.iter().enumerate() {
        // A function that stands for no source must not take over the place of the one before.
        let subprogram = subprograms.next().filter(|_| input.sources.position(function.span).is_some());
        code.location = Location::unknown(code.context);
        let presence = input.part.has_function(position, function);
        if presence == Presence::Declared {
            functions::declare(code, declarations, program, function);
            continue;
        }
        let facts = Facts::of(function, input, &address_taken);
        let mut cx = FunctionContext::new(code, declarations, input, function, subprogram, facts);
        functions::emit(&mut cx, presence);
        diagnostics.extend(cx.diagnostics);
    }
    for directive in &program.declarations {
        diagnostics.extend(omp::declare_target(code, program, directive).err());
    }
    diagnostics
}
