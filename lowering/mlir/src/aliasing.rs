//! Tells LLVM which accesses cannot overlap, in a form that survives outlining and inlining.
//!
//! The facts hold for one call, but once a function is inlined into a loop LLVM applies them across its iterations.
//! Where that could be wrong, the function has no facts or is not inlined.

use crate::builder::Builder;
use crate::context::FunctionContext;
use crate::module::Input;
use fortile_hir::{self as hir, Callee, Expr, FunctionId, Kind, Origin, Place, Stmt, StmtKind};
use melior::ir::Attribute;
use std::collections::{BTreeMap, HashMap, HashSet};

/// Each access lists every other class, so the cost grows with the square of this.
const MOST_CLASSES: usize = 48;
/// A function up to this size, with loops no longer than this, gains more from inlining than from its facts.
const SMALL_BODY: usize = 400;
const SHORT_LOOP: i64 = 16;
const DEEPEST_CALL: u32 = 2;
const VARIABLES: usize = 0;
const READ_ONLY: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Facts {
    None,
    /// They hold for one call alone, so the function must not be inlined.
    ForOneCall,
    /// They hold across all the calls that can be inlined.
    Lasting,
}

/// The functions whose callers cannot be listed.
pub fn with_address_taken(program: &hir::Module) -> HashSet<FunctionId> {
    let mut found = HashSet::new();
    let mut note = |expr: &Expr| {
        expr.walk(&mut |part| {
            if let Expr::Function(id) = part {
                found.insert(*id);
            }
        })
    };
    program.globals.values().flat_map(|global| global.addresses.iter().map(|address| &address.1)).for_each(&mut note);
    for statement in program.functions.iter().flat_map(|function| &function.body) {
        statement.walk(&mut |inner| inner.expressions().into_iter().for_each(&mut note));
    }
    found
}

impl Facts {
    pub fn of(function: &hir::Function, input: Input, address_taken: &HashSet<FunctionId>) -> Facts {
        if input.options.level == 0 {
            Facts::None
        } else if has_lasting_facts(function, address_taken) {
            Facts::Lasting
        } else if input.gpu.is_some() || is_small(function, input.program, address_taken, DEEPEST_CALL) {
            Facts::None
        } else {
            Facts::ForOneCall
        }
    }
}

fn has_lasting_facts(function: &hir::Function, address_taken: &HashSet<FunctionId>) -> bool {
    !function.is_given_overlaps && !address_taken.contains(&function.id)
}

/// A callee's facts would be inlined along with its caller, so it must have none.
fn is_small(function: &hir::Function, program: &hir::Module, address_taken: &HashSet<FunctionId>, depth: u32) -> bool {
    let has_no_facts = |callee: &hir::Function| {
        !has_lasting_facts(callee, address_taken) && is_small(callee, program, address_taken, depth - 1)
    };
    let mut size = 0;
    let mut is_large = |statement: &Stmt| {
        size += statement.expressions().into_iter().map(Expr::size).sum::<usize>();
        match &statement.kind {
            StmtKind::Call { callee: Callee::Function(id), .. } => {
                depth == 0 || size > SMALL_BODY || !program.function(*id).is_some_and(has_no_facts)
            }
            StmtKind::Call { callee: Callee::Pointer(_), .. } | StmtKind::Omp(_) => true,
            StmtKind::Do(header, ..) => header.trip_count().as_int().is_none_or(|trips| trips > SHORT_LOOP),
            _ => size > SMALL_BODY,
        }
    };
    !function.body.iter().any(|statement| statement.any(&mut is_large))
}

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

/// Each inlined copy of the function gets scopes of its own.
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
