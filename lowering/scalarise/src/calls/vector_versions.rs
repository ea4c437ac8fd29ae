//! The vector versions that `declare simd` asks for.
//!
//! A version is a loop around the procedure's body, so it takes the vectors of the processor that it is compiled for,
//! whatever its callers' is. Its name spells how it takes each argument, so a caller finds only the one that it expects.

use super::Actual;
use crate::context::Context;
use crate::emit::{Flow, Reference, stored};
use crate::inlining;
use crate::storage::Binding;
use fortile_analysis::{Callee, Summary};
use fortile_hir::{Expr, FunctionId, Passing, Ty, VectorVersion};
use fortile_tree::effects::Actions;
use fortile_tree::{Attrs, Procedure, Program, Shape, Symbol, SymbolId, Type};

fn holds_numbers(symbol: &Symbol) -> bool {
    let ty = symbol.data_type();
    ty.is_plain()
        && !stored(ty).is_wide()
        && !symbol.has_descriptor()
        && !symbol.has(Attrs::OPTIONAL | Attrs::TARGET | Attrs::VOLATILE)
}

/// One without an intent is taken for an input. If it is none, the definition makes no version.
fn passing(dummy: &Symbol) -> Option<Passing> {
    let passing = match (&dummy.shape, dummy.has(Attrs::OUT), dummy.has(Attrs::UNIFORM)) {
        (Shape::Scalar, true, _) => Passing::Updated,
        (Shape::Scalar, false, true) => Passing::Uniform,
        (Shape::Scalar, false, false) => Passing::Varying,
        (Shape::Explicit(_), false, _) if !dummy.has(Attrs::VALUE) => Passing::Array,
        _ => return None,
    };
    holds_numbers(dummy).then_some(passing)
}

fn spelling(passing: Passing, ty: Type) -> String {
    let manner = match passing {
        Passing::Varying => 'v',
        Passing::Updated => 'w',
        Passing::Uniform => 'u',
        Passing::Array => 'a',
    };
    let class = match ty {
        Type::Real(_) => 'r',
        Type::Complex(_) => 'c',
        _ => 'i',
    };
    format!("{manner}{class}{}", ty.kind())
}

/// Notes the version of `function`, which stands for `procedure`, if its interface allows one.
pub fn declare(cx: &mut Context, procedure: SymbolId, function: FunctionId) -> Option<VectorVersion> {
    let symbol = Some(cx.symbol(procedure)).filter(|own| own.has(Attrs::SIMD) && cx.code.serves_optimiser)?;
    let signature = symbol.signature.as_deref().filter(|signature| signature.stars.is_empty())?;
    let (mut name, mut arguments) = (format!("{}.simd.", symbol.procedure_link_name()), Vec::new());
    for dummy in signature.dummies.iter().map(|&id| cx.symbol(id)) {
        let passing = passing(dummy)?;
        name += &spelling(passing, dummy.data_type());
        arguments.push((passing, stored(dummy.data_type())));
    }
    if let Some(result) = signature.result.map(|id| cx.symbol(id)) {
        let is_number = holds_numbers(result) && result.shape.rank() == 0;
        name += &is_number.then(|| format!(".{}", spelling(Passing::Updated, result.data_type())))?;
    }
    let version = VectorVersion { id: cx.code.module.declare(&name), arguments };
    cx.code.module.hir.symbols[function].vector_version = Some(version.clone());
    Some(version)
}

/// Whether its calls may be put off: it changes only what the version passes back, and reads nothing that a caller sets.
fn keeps_to_itself(program: &Program, summary: &Summary, procedure: &Procedure, version: &VectorVersion) -> bool {
    let is_own_table = |(variable, actions): (SymbolId, Actions)| {
        !actions.intersects(Actions::CHANGES)
            && procedure.variables.contains(&variable)
            && !program.symbols[variable].has(Attrs::COMMON | Attrs::EQUIVALENCED | Attrs::TARGET)
    };
    let is_as_passed = |(actions, (passing, _)): (&Actions, &(Passing, Ty))| {
        *passing == Passing::Updated || !actions.intersects(Actions::CHANGES)
    };
    summary.conduct.is_empty()
        && (summary.pointees | summary.anything).is_empty()
        && summary.variables().all(is_own_table)
        && summary.dummies.iter().zip(&version.arguments).all(is_as_passed)
}

pub fn define<'a>(cx: &mut Context<'a>, procedure: &'a Procedure, function: FunctionId) {
    let Some(version) = declare(cx, procedure.symbol, function) else { return };
    let Callee::Defined(id) = cx.summaries.graph.named(procedure.symbol) else { return };
    if cx.nests.are_followed()
        || !keeps_to_itself(cx.program, cx.summaries.of_procedure(id), procedure, &version)
        || !cx.inlining.admits(cx.summaries, procedure)
    {
        return;
    }
    let symbol = cx.symbol(procedure.symbol);
    let signature = symbol.signature.as_deref().expect("the version follows it");
    cx.code.site.span = symbol.span;
    cx.code.module.hir.symbols[version.id].source_name = Some(symbol.name.clone());
    cx.function(version.id, |cx| {
        cx.code.function.is_exported = true;
        let count = cx.code.parameter("count", Ty::I64);
        let results = signature.result.map(|result| received(cx, result, Passing::Updated, &count));
        let dummies = signature.dummies.iter().zip(&version.arguments);
        let given: Vec<Reference> = dummies.map(|(&id, &(passing, _))| received(cx, id, passing, &count)).collect();
        cx.times(count, |cx, call| {
            let own = |data: &Reference| data.element(std::slice::from_ref(&call));
            let actuals = given.iter().map(|data| Actual::Located(Box::new(Binding::Direct(own(data))), None));
            let result = inlining::expand(cx, procedure.symbol, procedure, actuals.collect());
            if let Some((results, result)) = results.as_ref().zip(result) {
                cx.code.set(&own(results).place(), result.data().place().load());
            }
        });
    });
}

/// Adds a parameter. An array is given by its first element.
fn received(cx: &mut Context, id: SymbolId, passing: Passing, count: &Expr) -> Reference {
    let (name, ty) = (&cx.symbol(id).name, cx.symbol(id).data_type());
    if passing == Passing::Uniform {
        let value = cx.code.parameter(name, stored(ty));
        return Reference::to_register(&cx.code.mutable(name, value), ty);
    }
    let first = Reference::scalar(cx.code.parameter(name, Ty::PTR), ty, cx.type_size(ty), cx.code.origins.fresh());
    if passing == Passing::Array { first } else { first.packed([(0.into(), count.clone())]) }
}
