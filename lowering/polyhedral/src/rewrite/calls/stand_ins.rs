//! Puts assignments in the place of calls that have vector versions, so that the usual analyses see what they touch.

use fortile_hir::edit::Code;
use fortile_hir::effects::{Effects, mentions_any};
use fortile_hir::{
    Block, Callee, Expr, Function, FunctionId, FunctionSymbols, Kind, Passing, Place, Stmt, StmtKind, Ty, VarId, jumps,
};
use std::collections::BTreeSet;
use std::slice;

pub struct Call {
    pub name: String,
    pub version: FunctionId,
    /// An assignment to this marks where the call is made.
    pub mark: VarId,
    /// The result, if any, and then the arguments.
    pub words: Vec<Word>,
}

/// The variables that stand for an argument or a result.
pub struct Word {
    pub passing: Passing,
    /// It is set before the mark.
    pub sent: Option<Place>,
    /// It is read after the mark.
    pub returned: Option<Place>,
}

impl Call {
    pub fn marked_by<'c>(calls: &'c [Call], statement: &Stmt) -> Option<&'c Call> {
        let StmtKind::Assign(Place::Var(var, _), _) = &statement.kind else { return None };
        calls.iter().find(|call| call.mark == *var)
    }
}

/// Nothing unless the nest has such a call. One that cannot be replaced stays.
pub fn replace(function: &mut Function, symbols: &FunctionSymbols, nest: &Stmt) -> Option<(Block, Vec<Call>)> {
    fn within(function: &mut Function, symbols: &FunctionSymbols, block: Block, calls: &mut Vec<Call>) -> Block {
        let mut plain = Vec::new();
        for mut statement in block {
            if let Some((code, call)) = stand_in(function, symbols, &statement) {
                plain.extend(code);
                calls.push(call);
                continue;
            }
            for inner in statement.blocks_mut() {
                *inner = within(function, symbols, std::mem::take(inner), calls);
            }
            plain.push(statement);
        }
        plain
    }
    let has_version = |inner: &Stmt| inner.called_function().is_some_and(|id| symbols[id].vector_version.is_some());
    let copy = nest.any(has_version).then(|| jumps::duplicate(function, slice::from_ref(nest)))?;
    let mut calls = Vec::new();
    Some((within(function, symbols, copy, &mut calls), calls))
}

fn stand_in(function: &mut Function, symbols: &FunctionSymbols, statement: &Stmt) -> Option<(Block, Call)> {
    let StmtKind::Call { result, callee: Callee::Function(id), args } = &statement.kind else { return None };
    let version = symbols[*id].vector_version.as_ref().filter(|version| version.arguments.len() == args.len())?;
    let ([mut before, mut after], mut words) = ([(); 2].map(|()| Code::new(statement.site)), Vec::new());
    let mut updated = Vec::new();
    for (arg, &(passing, ty)) in args.iter().zip(&version.arguments) {
        let place = if arg.ty().kind == Kind::Pointer { Some(arg.place()?) } else { None };
        let is_addressed = place.is_some() == matches!(arg, Expr::Address(_));
        let value = Some(place.map_or(arg.clone(), Place::load)).filter(|value| is_addressed && value.ty() == ty)?;
        let value = if passing == Passing::Array { place?.as_memory().map(|_| arg.clone())? } else { value };
        let sent = function.temporary("sent", value.ty());
        before.assign(&sent, value);
        let returned = (passing == Passing::Updated).then(|| function.temporary("returned", ty));
        if let Some(returned) = &returned {
            after.assign(place?, returned.load());
            updated.push(place?);
        }
        words.push(Word { passing, sent: Some(sent), returned });
    }
    // An argument stays the element that it was when the call began.
    let changed = Effects::of(&after.block);
    if !updated.into_iter().flat_map(Place::operands).all(|operand| changed.spares(operand)) {
        return None;
    }
    if let Some(result) = result {
        let returned = function.temporary("returned", result.ty());
        after.assign(result, returned.load());
        words.insert(0, Word { passing: Passing::Updated, sent: None, returned: Some(returned) });
    }
    let mark = function.temporary("mark", Ty::BOOL);
    before.assign(&mark, true.into());
    let call = Call { name: symbols[*id].shown_name().into(), version: version.id, mark: mark.as_var()?, words };
    Some(([before.block, after.block].concat(), call))
}

/// Whether all iterations of a loop with these effects give the same for what the versions take only once.
pub fn are_uniform(body: &[Stmt], calls: &[Call], effects: &Effects) -> bool {
    let returned = calls.iter().flat_map(|call| &call.words).filter_map(|word| word.returned.as_ref()?.as_var());
    holds_in(body, calls, effects, effects.vars.iter().copied().chain(returned).collect())
}

fn holds_in(block: &[Stmt], calls: &[Call], effects: &Effects, mut varying: BTreeSet<VarId>) -> bool {
    let at_labels = varying.union(&effects.vars).copied().collect::<BTreeSet<_>>();
    block.iter().all(|statement| {
        if let Some(call) = Call::marked_by(calls, statement) {
            let once = call.words.iter().filter(|word| matches!(word.passing, Passing::Uniform | Passing::Array));
            return once.filter_map(|word| word.sent.as_ref()?.as_var()).all(|var| !varying.contains(&var));
        }
        let holds = statement.blocks().into_iter().all(|inner| holds_in(inner, calls, effects, varying.clone()));
        match &statement.kind {
            StmtKind::Assign(Place::Var(var, _), value) if is_same_in_all(value, effects, &varying) => {
                varying.remove(var);
            }
            StmtKind::Label(_) => varying.clone_from(&at_labels),
            _ => varying.extend(Effects::of(slice::from_ref(statement)).vars),
        }
        holds
    })
}

/// An address stands for the array that is read through it.
fn is_same_in_all(value: &Expr, effects: &Effects, varying: &BTreeSet<VarId>) -> bool {
    let read = if let Expr::Address(first) = value { &first.load() } else { value };
    effects.spares_memory_of(read) && !mentions_any(read, varying)
}
