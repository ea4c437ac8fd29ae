//! What each call of a procedure is sure to read and write, whatever its arguments are.

use super::accesses::{Access, Guard, Reach, Step};
use super::collector::{Event, Outlook, View, events};
use super::conditions::{Form, Unknown};
use super::reader::Reader;
use crate::{Callee, ProcedureId, Summaries, statements};
use fortile_source::Span;
use fortile_tree::effects::Conduct;
use fortile_tree::omp::Leaf;
use fortile_tree::{Attrs, Call, Expr, Linkage, Program, Shape, Stmt, StmtKind, Symbol, SymbolId};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

const MOST_DEEDS: usize = 64;
const DEEPEST_CALL: usize = 8;

/// Its subscripts are constants.
#[derive(Clone, PartialEq)]
pub enum Target {
    /// The first element of the argument in this position, and components of that.
    Dummy(usize, Vec<Step>),
    Variable(Vec<Step>),
    /// A variable of another file that has no symbol here, with a number that tells it from the callee's others.
    Hidden(String, i64),
}

pub struct Deed {
    pub target: Target,
    pub is_write: bool,
    pub guards: Vec<Guard>,
    pub span: Option<Span>,
}

#[derive(Default)]
pub struct Behaviour {
    /// Those that come before anything may have waited.
    pub deeds: Vec<Deed>,
    pub may_wait: bool,
}

/// Works them out as they are asked for.
pub struct Deeds<'a, 's> {
    pub summaries: &'s Summaries<'a>,
    known: RefCell<HashMap<ProcedureId<'a>, Option<Rc<Behaviour>>>>,
    depth: Cell<usize>,
}

/// Whether each call of its procedure has its own.
pub fn is_automatic(program: &Program, variable: SymbolId) -> bool {
    let area = program.symbols[variable].area.map(|area| &program.areas[area]);
    area.is_none_or(|area| area.linkage == Linkage::Automatic || area.is_unsaved)
}

/// Whether its name may mean other memory on each thread.
pub fn is_elusive(symbol: &Symbol) -> bool {
    symbol.has(Attrs::THREADPRIVATE | Attrs::ASSOCIATE) || symbol.located_by.is_some()
}

pub fn lower_bound(array: &Symbol, dimension: usize) -> Option<i64> {
    match &array.shape {
        Shape::Explicit(bounds) => bounds.get(dimension)?.0.as_integer(),
        Shape::Open(lower) if !array.has(Attrs::INDIRECT) => lower.get(dimension).and_then(Expr::as_integer),
        Shape::Open(_) | Shape::Scalar | Shape::AssumedRank => None,
    }
}

/// The access as the first iteration of each loop makes it, if that is a constant element.
fn at_first(access: &Access) -> Option<Vec<Step>> {
    fn value(form: &Form, firsts: &[Option<Form>]) -> Option<i64> {
        form.terms().try_fold(i64::try_from(form.constant_term()).ok()?, |sum, (unknown, factor)| {
            let Unknown::Index(depth) = unknown else { return None };
            sum.checked_add(value(firsts[depth].as_ref()?, firsts)?.checked_mul(factor.try_into().ok()?)?)
        })
    }
    let constant = |reach: &Reach| match reach {
        Reach::All => Some(Reach::All),
        _ => Some(Reach::One(Form::constant(value(reach.first()?, &access.at.firsts)?))),
    };
    let step = |step: &Step| {
        Some(Step { symbol: step.symbol, subscripts: step.subscripts.iter().map(constant).collect::<Option<_>>()? })
    };
    access.path.iter().map(step).collect()
}

impl<'a, 's> Deeds<'a, 's> {
    pub fn new(summaries: &'s Summaries<'a>) -> Self {
        Deeds { summaries, known: RefCell::default(), depth: Cell::new(0) }
    }

    /// Nothing if the callee is out of sight.
    pub fn of_call(&self, call: &Call) -> Option<Rc<Behaviour>> {
        match self.summaries.graph.callee(call) {
            // A call with no interface need not agree with the definition.
            Callee::Defined(id) if self.summaries.of_procedure(id).dummies.len() == call.args.len() => {
                self.of_procedure(id)
            }
            Callee::Unknown => super::foreign::read(self.summaries.program, call.callee.as_symbol()?).map(Rc::new),
            Callee::Defined(_) | Callee::Library(_) => None,
        }
    }

    pub fn of_procedure(&self, id: ProcedureId<'a>) -> Option<Rc<Behaviour>> {
        if !self.known.borrow().contains_key(&id) && self.depth.get() < DEEPEST_CALL {
            // A procedure that reaches itself finds this.
            self.known.borrow_mut().insert(id, None);
            self.depth.update(|depth| depth + 1);
            let behaviour = self.work_out(id).map(Rc::new);
            self.depth.update(|depth| depth - 1);
            self.known.borrow_mut().insert(id, behaviour);
        }
        self.known.borrow().get(&id)?.clone()
    }

    fn work_out(&self, id: ProcedureId<'a>) -> Option<Behaviour> {
        let (summaries, program) = (self.summaries, self.summaries.program);
        let procedure = summaries.graph.procedure(id);
        let is_plain = |inner: &&Stmt| !matches!(&inner.kind, StmtKind::Omp(own) if !matches!(own.leaf, Leaf::Atomic | Leaf::Critical | Leaf::Simd));
        let dummies = &program.symbols[procedure.symbol].signature.as_ref()?.dummies;
        if !statements(&procedure.body).iter().all(is_plain) {
            return None;
        }
        let footprint = summaries.effects().footprint_of_procedure(procedure);
        let is_own = |variable: SymbolId| {
            let symbol = &program.symbols[variable];
            let is_passed = symbol.has(Attrs::DUMMY) && !symbol.has(Attrs::VALUE | Attrs::INDIRECT);
            is_elusive(symbol)
                || (footprint.declared.contains(&variable) && !is_passed && is_automatic(program, variable))
        };
        let is_fixed = |variable| !footprint.varies(variable);
        let outlook = Outlook { summaries, deeds: Some(self), view: View::Iterations, is_own: &is_own };
        let mut behaviour = Behaviour::default();
        for event in events(outlook, &mut Reader::new(program, &is_fixed), &procedure.body) {
            let Event::Access(access) = event else {
                behaviour.may_wait = true;
                break;
            };
            let Some(path) = at_first(&access).filter(|_| !access.at.is_doubtful && !access.at.is_conditional) else {
                continue;
            };
            let target = match (
                dummies.iter().position(|&dummy| dummy == path[0].symbol),
                access.inside.as_ref().and_then(|inside| inside.hidden_name.clone()),
            ) {
                (Some(position), _) => {
                    let is_first = |(dimension, reach): (usize, &Reach)| {
                        *reach == Reach::All
                            || Some(reach)
                                == lower_bound(&program.symbols[path[0].symbol], dimension)
                                    .map(|lower| Reach::One(Form::constant(lower)))
                                    .as_ref()
                    };
                    if !path[0].subscripts.iter().enumerate().all(is_first) {
                        continue;
                    }
                    Target::Dummy(position, path[1..].to_vec())
                }
                (None, Some(name)) => Target::Hidden(name, behaviour.deeds.len() as i64),
                (None, None) => Target::Variable(path),
            };
            let is_known = |known: &Deed| {
                known.target == target && known.is_write == access.is_write && known.guards == access.at.guards
            };
            if behaviour.deeds.len() < MOST_DEEDS && !behaviour.deeds.iter().any(is_known) {
                let span = Some(access.inside.as_ref().and_then(|inside| inside.span).unwrap_or(access.expr.span));
                behaviour.deeds.push(Deed {
                    target,
                    is_write: access.is_write,
                    guards: access.at.guards.clone(),
                    span,
                });
            }
        }
        // It may spin, or leave a lock set.
        let is_loop = |inner: &&Stmt| matches!(inner.kind, StmtKind::Repeat(_) | StmtKind::Goto(_));
        let sets_lock =
            footprint.calls.iter().any(|call| summaries.graph.callee(call) == Callee::Library(crate::Routine::SetLock));
        let synchronises = footprint.conduct.intersects(Conduct::SYNCHRONISATION | Conduct::VOLATILE);
        behaviour.may_wait |= sets_lock || (synchronises && statements(&procedure.body).iter().any(is_loop));
        Some(behaviour)
    }
}
