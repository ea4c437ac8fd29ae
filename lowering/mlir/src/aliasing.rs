//! Tells LLVM which accesses cannot overlap, in a form that survives outlining and inlining.

use crate::builder::Builder;
use crate::context::FunctionContext;
use fortile_hir::{self as hir, Expr, Kind, Origin, Place};
use melior::ir::Attribute;
use std::collections::{BTreeMap, HashMap};

/// Each access lists every other class, so the cost grows with the square of this.
const MOST_CLASSES: usize = 48;
const VARIABLES: usize = 0;
const READ_ONLY: usize = 1;

#[derive(Default)]
pub struct Classes<'c> {
    /// The class of real parts and of all else, and the class of imaginary parts.
    by_origin: HashMap<Origin, [usize; 2]>,
    scopes: Vec<Attribute<'c>>,
    tags: Vec<[(&'static str, Attribute<'c>); 2]>,
}

struct Usage {
    is_written: bool,
    /// The one base of all accesses, if they are all complex. Then no real part overlaps an imaginary one, which LLVM
    /// must be told: its run-time tests compare ranges of addresses, and those always overlap.
    complex_base: Option<Expr>,
}

fn usages(function: &hir::Function) -> BTreeMap<Origin, Usage> {
    let mut usages = BTreeMap::new();
    for statement in &function.body {
        statement.walk_places(&mut |place, is_written| {
            let Some(memory) = place.as_memory().filter(|memory| memory.origin != Origin::Unknown) else { return };
            let is_complex = memory.ty.kind == Kind::Complex && matches!(memory.origin, Origin::Object(_));
            let base = is_complex.then_some(&memory.base);
            let usage =
                usages.entry(memory.origin).or_insert_with(|| Usage { is_written, complex_base: base.cloned() });
            usage.is_written |= is_written;
            usage.complex_base.take_if(|known| Some(&*known) != base);
        });
    }
    usages
}

impl<'c> Classes<'c> {
    pub fn of(code: &mut Builder<'c>, link_name: &str, function: &hir::Function) -> Classes<'c> {
        let mut free = (READ_ONLY + 1..MOST_CLASSES).cycle();
        let mut take = || free.next().expect("endless");
        let by_origin: HashMap<_, _> = usages(function)
            .into_iter()
            .map(|(origin, usage)| match usage {
                Usage { is_written: false, .. } => (origin, [READ_ONLY; 2]),
                Usage { complex_base: Some(_), .. } => (origin, [take(), take()]),
                _ => (origin, [take(); 2]),
            })
            .collect();
        let name = code.string(link_name).to_string();
        let scope = |class: usize| {
            format!("#llvm.alias_scope<id = {}, domain = <id = {name}>>", code.string(&format!("{link_name}.{class}")))
        };
        let texts: Vec<String> =
            (0..=by_origin.values().flatten().copied().max().unwrap_or(READ_ONLY)).map(scope).collect();
        let scopes: Vec<Attribute> = texts.into_iter().map(|text| code.parsed(text)).collect();
        let list = |keep: &dyn Fn(&Attribute) -> bool| {
            melior::ir::attribute::ArrayAttribute::new(
                code.context,
                &scopes.iter().copied().filter(keep).collect::<Vec<_>>(),
            )
            .into()
        };
        let tags = scopes
            .iter()
            .map(|own| [("alias_scopes", list(&|scope| scope == own)), ("noalias_scopes", list(&|scope| scope != own))])
            .collect();
        Classes { by_origin, scopes, tags }
    }
}

/// The facts hold for one call, even when the function is inlined into a loop.
pub fn declare_scopes(cx: &FunctionContext) {
    cx.aliasing
        .scopes
        .iter()
        .for_each(|&scope| cx.code.effect("llvm.intr.experimental.noalias.scope.decl", &[], &[("scope", scope)]));
}

/// `part` is 1 for an imaginary part, and otherwise 0.
pub fn tags<'c>(cx: &FunctionContext<'c, '_>, place: &Place, part: usize) -> Vec<(&'static str, Attribute<'c>)> {
    let class = match place {
        Place::Memory(memory) => cx.aliasing.by_origin.get(&memory.origin).map(|classes| classes[part]),
        Place::Var(var, _) => {
            let is_shared = cx.slots.is_shared(*var);
            (is_shared || !cx.function.vars[*var].is_temporary).then_some(VARIABLES)
        }
    };
    class.and_then(|class| cx.aliasing.tags.get(class)).map_or(Vec::new(), |tags| tags.to_vec())
}
