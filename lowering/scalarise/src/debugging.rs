//! Tells debuggers where the user's variables are, each time that a name comes to stand for other memory.

use crate::context::Context;
use crate::emit::Slot;
use crate::storage::{Binding, statics, variables};
use fortile_analysis::is_automatic;
use fortile_hir::debugging::{DataType, Encoding, ModuleVariable, Variable};
use fortile_hir::{Expr, Routine};
use fortile_tree::omp::{Construct, Leaf};
use fortile_tree::{self as tree, Attrs, Class, Linkage, Procedure, Shape, Stmt, StmtKind, Symbol, SymbolId, Type};
use std::collections::{BTreeSet, HashMap};

#[derive(Default)]
pub struct Described {
    /// Nothing for one whose type cannot be described.
    variables: HashMap<SymbolId, Option<usize>>,
    types: HashMap<(Type, Option<i64>), usize>,
    /// To be described before the next statement that is no directive.
    waiting: BTreeSet<SymbolId>,
    /// Whether the code is for a device, whose variables are not described.
    is_muted: bool,
}

fn constant_bounds(symbol: &Symbol) -> Option<Vec<(i64, i64)>> {
    let Shape::Explicit(bounds) = &symbol.shape else { return matches!(symbol.shape, Shape::Scalar).then(Vec::new) };
    let constant = |(lower, upper): &(tree::Expr, Option<tree::Expr>)| {
        Some((lower.as_integer()?, (upper.as_ref()?.as_integer()? - lower.as_integer()? + 1).max(0)))
    };
    bounds.iter().map(constant).collect()
}

/// Whether a debugger finds it through a descriptor, its own or one that is made for that.
fn is_described(symbol: &Symbol) -> bool {
    let has_any_length = symbol.data_type().is_character() && symbol.static_length().is_none();
    symbol.has(Attrs::INDIRECT) || constant_bounds(symbol).is_none() || has_any_length
}

fn add_type(cx: &mut Context, ty: DataType) -> usize {
    let types = &mut cx.code.module.hir.debugging.types;
    types.push(ty);
    types.len() - 1
}

fn element_type(cx: &mut Context, ty: Type, length: Option<i64>) -> Option<usize> {
    if let Some(&known) = cx.described.types.get(&(ty, length)) {
        return Some(known);
    }
    let bytes = cx.program.type_size(ty);
    let basic = |name: &str, encoding| DataType::Basic { name: format!("{name}(kind={})", ty.kind()), encoding, bytes };
    let own = match ty {
        Type::Integer(_) => basic("integer", Encoding::Integer),
        Type::Real(_) => basic("real", Encoding::Real),
        Type::Complex(_) => basic("complex", Encoding::Complex),
        Type::Logical(_) => basic("logical", Encoding::Logical),
        Type::Character(1) => DataType::Text { bytes: length.map(|length| length as u64) },
        Type::Derived(id) => DataType::Record { name: cx.program.types[id].name.clone(), bytes, members: Vec::new() },
        Type::Character(_) | Type::Class(_) | Type::Procedure | Type::Typeless => return None,
    };
    // A type may point to itself.
    let number = add_type(cx, own);
    cx.described.types.insert((ty, length), number);
    let program = cx.program;
    for component in ty.derived().iter().flat_map(|&id| &program.types[id].components).map(|&id| &program.symbols[id]) {
        if let Some(own) = type_of(cx, component)
            && let DataType::Record { members, .. } = &mut cx.code.module.hir.debugging.types[number]
        {
            members.push((component.name.clone(), component.offset, own));
        }
    }
    Some(number)
}

fn type_of(cx: &mut Context, symbol: &Symbol) -> Option<usize> {
    let (ty, rank) = (symbol.data_type().declared(), symbol.shape.rank());
    let is_text = ty.is_character();
    if matches!(symbol.shape, Shape::AssumedRank) || (is_text && rank > 0 && symbol.static_length().is_none()) {
        return None;
    }
    let is_described_text = is_text && rank == 0 && is_described(symbol);
    let element = element_type(cx, ty, symbol.static_length().filter(|_| is_text && !is_described_text))?;
    Some(match constant_bounds(symbol) {
        _ if is_described_text || (rank == 0 && !is_described(symbol)) => element,
        Some(bounds) if !is_described(symbol) => add_type(cx, DataType::Array { element, bounds }),
        _ => add_type(cx, DataType::Described { element, rank, is_allocatable: !symbol.has(Attrs::POINTER) }),
    })
}

fn number(cx: &mut Context, id: SymbolId, position: Option<u32>) -> Option<usize> {
    if let Some(&known) = cx.described.variables.get(&id) {
        return known;
    }
    let symbol = cx.symbol(id);
    let is_users = matches!(symbol.class, Class::Variable) && !symbol.name.is_empty() && !symbol.name.contains('$');
    let number = is_users.then(|| type_of(cx, symbol)).flatten().map(|ty| {
        let all = &mut cx.code.module.hir.debugging.variables;
        all.push(Variable { name: symbol.name.clone(), span: symbol.span, ty, position });
        all.len() - 1
    });
    cx.described.variables.insert(id, number);
    number
}

fn describe(cx: &mut Context, id: SymbolId) {
    let symbol = cx.symbol(id);
    let exists = (cx.names.is_bound(id) || !is_automatic(cx.program, id)) && symbol.located_by.is_none();
    let Some(number) = exists.then(|| number(cx, id, None)).flatten() else { return };
    let address = match variables::lookup(cx, id) {
        Binding::Indirect(slot) if symbol.has(Attrs::INDIRECT) => slot.address,
        // To take its address would keep the optimiser from it.
        binding if cx.options.optimises_loops && binding.data().place().as_var().is_some() => return,
        binding if !is_described(symbol) => binding.data().address(),
        binding => {
            let data = binding.data();
            let mut slot = Slot::at(Expr::NULL, Type::Integer(1), data.rank());
            slot.address = cx.code.buffer("described", slot.bytes());
            cx.code.point(&slot, crate::emit::Reference { ty: slot.ty, dynamic: None, ..data });
            slot.address
        }
    };
    cx.code.run(Routine::Describe, [(number as i64).into(), address]);
}

fn describe_waiting(cx: &mut Context) {
    std::mem::take(&mut cx.described.waiting).into_iter().for_each(|id| describe(cx, id));
}

/// After its prologue. The optimiser is left only the arguments to get in its way.
pub fn start_procedure<'a>(cx: &mut Context<'a>, procedure: &'a Procedure) {
    if !cx.options.describes_variables {
        return;
    }
    let dummies = cx.symbol(procedure.symbol).signature.iter().flat_map(|own| &own.dummies);
    for (&dummy, position) in dummies.zip(1..) {
        number(cx, dummy, Some(position));
        cx.described.waiting.insert(dummy);
    }
    if !cx.options.optimises_loops {
        let named = cx.summaries.effects().footprint_of_procedure(procedure).named;
        cx.described.waiting.extend(named.into_keys().chain(procedure.variables.iter().copied()));
    }
    describe_waiting(cx);
}

fn is_outlined(construct: &Construct) -> bool {
    matches!(construct.leaf, Leaf::Parallel | Leaf::Teams | Leaf::Task | Leaf::Taskloop)
}

/// Describes what the statement needs, and what it gives other memory to, around its code.
pub fn around<'a>(cx: &mut Context<'a>, statement: &'a Stmt, lower: impl FnOnce(&mut Context<'a>)) {
    if !cx.options.describes_variables || cx.options.optimises_loops || cx.described.is_muted {
        return lower(cx);
    }
    if !matches!(statement.kind, StmtKind::Omp(_)) {
        describe_waiting(cx);
    }
    let mut afterwards = cx.described.waiting.clone();
    match &statement.kind {
        StmtKind::Block(locals, _) => cx.described.waiting.extend(locals),
        StmtKind::Associate(names, _) => cx.described.waiting.extend(names.iter().map(|(name, _)| name)),
        StmtKind::Omp(construct) => {
            if is_outlined(construct) {
                let footprint = cx.summaries.effects().footprint(&construct.body);
                cx.described.waiting =
                    footprint.named.into_keys().filter(|id| !footprint.declared.contains(id)).collect();
            } else {
                afterwards.extend(construct.privatised());
            }
            cx.described.waiting.extend(construct.privatised());
            cx.described.is_muted = matches!(construct.leaf, Leaf::Target | Leaf::Atomic);
        }
        _ => {}
    }
    lower(cx);
    (cx.described.waiting, cx.described.is_muted) = (afterwards, false);
}

pub fn describe_module_variables(cx: &mut Context) {
    for (id, symbol) in cx.program.symbols.iter().filter(|(_, symbol)| symbol.has(Attrs::MODULE)) {
        let area = symbol.area.filter(|&area| {
            cx.program.areas[area].linkage == Linkage::Exported && !cx.program.areas[area].is_threadprivate
        });
        if let Some((area, module)) = area.zip(symbol.module.clone()).filter(|_| cx.options.describes_variables)
            && let (Expr::Global(global), Some(variable)) = (statics::address(cx, area), number(cx, id, None))
        {
            cx.code.module.hir.debugging.of_modules.push(ModuleVariable {
                variable,
                module,
                global,
                offset: symbol.offset,
            });
        }
    }
}
