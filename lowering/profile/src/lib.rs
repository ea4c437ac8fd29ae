//! Follows each outermost nest through the optimiser by its place in the source, and then describes and times it.

mod instrument;
mod record;

pub use record::{Compilation, Records};

use fortile_analysis::Nest;
use fortile_hir::{self as hir, Block, Stmt, StmtKind};
use fortile_polyhedral::Survey;
use fortile_source::Span;
use fortile_tree::Program;
use std::ops::Range;

/// The outermost nests of one source, as they were before the optimiser.
pub struct Profile<'a> {
    program: &'a Program,
    regions: Vec<Region<'a>>,
}

impl<'a> Profile<'a> {
    pub fn survey(program: &'a Program, nests: Vec<Nest<'a>>, module: &mut hir::Module) -> Profile<'a> {
        Profile { program, regions: regions(program, nests, module) }
    }

    /// For when the optimiser is done.
    pub fn records(mut self, module: &mut hir::Module, compilation: &Compilation) -> Records<'a> {
        note_fusions(&mut self.regions, module);
        Records::of(self.program, self.regions, compilation)
    }
}

struct Region<'a> {
    nest: Nest<'a>,
    /// The name of its function in the object file.
    function: String,
    function_id: hir::FunctionId,
    survey: Option<Survey>,
    /// The numbers of the later nests that were fused into it.
    members: Vec<usize>,
    is_fused_away: bool,
}

fn holds(whole: Span, part: Span) -> bool {
    (whole.start..whole.end).contains(&part.start)
}

/// Calls `change` with the block that has a nest's code, and the stretch that it takes there.
fn with_code<T>(block: &mut Block, span: Span, change: &mut impl FnMut(&mut Block, Range<usize>) -> T) -> Option<T> {
    // A label before the nest is a way into it.
    let starts = |statement: &Stmt| holds(span, statement.span) && !matches!(statement.kind, StmtKind::Label(_));
    let Some(start) = block.iter().position(starts) else {
        return block.iter_mut().flat_map(Stmt::blocks_mut).find_map(|inner| with_code(inner, span, change));
    };
    let last = block.iter().rposition(|statement| statement.any(|inner| holds(span, inner.span))).unwrap_or(start);
    Some(change(block, start..last + 1))
}

fn function_of(module: &mut hir::Module, id: hir::FunctionId) -> Option<&mut hir::Function> {
    module.functions.iter_mut().find(|function| function.id == id)
}

/// Looks at the nests before they are optimised.
fn regions<'a>(program: &Program, nests: Vec<Nest<'a>>, module: &mut hir::Module) -> Vec<Region<'a>> {
    let region = |nest: Nest<'a>| {
        let function = program.symbols[nest.procedure.symbol].link_name.clone().unwrap_or_default();
        let function_id = module.symbols.declare(&function);
        let survey = function_of(module, function_id).and_then(|function| {
            let code = with_code(&mut function.body, nest.span, &mut |block, stretch| block[stretch].to_vec())?;
            fortile_polyhedral::survey(function, &code)
        });
        Region { nest, function, function_id, survey, members: Vec::new(), is_fused_away: false }
    };
    nests.into_iter().map(region).collect()
}

/// Finds out which nests the optimiser has made one.
fn note_fusions(regions: &mut [Region], module: &mut hir::Module) {
    for number in 0..regions.len() {
        let (region, later) = regions[number..].split_first_mut().expect("it is in range");
        let Some(function) = function_of(module, region.function_id).filter(|_| !region.is_fused_away) else {
            continue;
        };
        with_code(&mut function.body, region.nest.span, &mut |block, stretch| {
            let is_inside = |other: &Region| {
                block[stretch.clone()].iter().any(|part| part.any(|inner| holds(other.nest.span, inner.span)))
            };
            for (other, number) in later
                .iter_mut()
                .zip(number + 1..)
                .take_while(|entry| entry.0.function_id == region.function_id && is_inside(entry.0))
            {
                other.is_fused_away = true;
                region.members.push(number);
            }
        });
    }
}
