//! What each call of a procedure is sure to read and write, whatever its arguments are.

use super::accesses::{Access, Guard, Step};
use super::collector::{Event, Outlook, View, events};
use super::conditions::{Form, Unknown, substituted};
use super::reach::Reach;
use super::reader::Reader;
use crate::{Callee, ProcedureId, Summaries, statements};
use fortile_source::Span;
use fortile_tree::effects::{Actions, Conduct};
use fortile_tree::omp::Leaf;
use fortile_tree::{Attrs, Call, Expr, ExprKind, Linkage, Program, Shape, Stmt, StmtKind, Symbol, SymbolId};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

const MOST_DEEDS: usize = 64;
const DEEPEST_CALL: usize = 8;

/// How the subscripts of a dummy lead to an element of the actual.
#[derive(Clone, PartialEq)]
pub enum Layout {
    OfActual,
    /// With the extents of all dimensions but the last.
    Sequence(Vec<Form>),
}

/// In its forms, `Unknown::Parameter` is the argument in that position.
#[derive(Clone, PartialEq)]
pub enum Target {
    /// An element of an argument, by its distance from the first in each dimension, and components of that.
    Dummy {
        position: usize,
        offsets: Vec<Form>,
        layout: Layout,
        components: Vec<Step>,
    },
    Variable(Vec<Step>),
    /// A variable of another file that has no symbol here, with a number that tells it from the callee's others.
    Hidden(String, i64),
}

#[derive(Clone)]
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

/// Puts what a callee's reader has found into terms that its callers know.
struct Interface<'i, 'a, 'f> {
    dummies: &'i [SymbolId],
    reader: &'i Reader<'a, 'f>,
}

impl Interface<'_, '_, '_> {
    /// In the first iteration of each loop.
    fn form(&self, form: &Form, firsts: &[Option<Form>]) -> Option<Form> {
        substituted(form, |unknown| match unknown {
            Unknown::Index(depth) => self.form(firsts[depth].as_ref()?, firsts),
            Unknown::Parameter(number) => {
                let position =
                    self.dummies.iter().position(|&own| self.reader.parameters[number].as_symbol() == Some(own));
                Some(Form::unknown(Unknown::Parameter(position?)))
            }
            Unknown::OtherIndex(_) | Unknown::Element(_) | Unknown::Part(_) => None,
        })
    }

    fn path(&self, access: &Access) -> Option<Vec<Step>> {
        let mut path = access.path.clone();
        for reach in path.iter_mut().flat_map(|step| &mut step.subscripts).filter(|own| **own != Reach::All) {
            *reach = Reach::One(self.form(reach.first()?, &access.at.firsts)?);
        }
        Some(path)
    }

    fn target(&self, access: &Access) -> Option<Target> {
        let mut path = self.path(access)?;
        let Some(position) = self.dummies.iter().position(|&dummy| dummy == path[0].symbol) else {
            return Some(Target::Variable(path));
        };
        let (own, dummy) = (path.remove(0), &self.reader.program.symbols[self.dummies[position]]);
        let offset = |(dimension, reach): (usize, &Reach)| match reach.first() {
            Some(subscript) => Some(subscript.clone().minus(&Form::constant(lower_bound(dummy, dimension)?))),
            None => Some(Form::constant(0)),
        };
        let offsets: Vec<Form> = own.subscripts.iter().enumerate().map(offset).collect::<Option<_>>()?;
        let layout = match &dummy.shape {
            Shape::Explicit(bounds) if offsets.iter().any(|own| *own != Form::constant(0)) => {
                let extent = |(lower, upper): &'_ (Expr, Option<Expr>)| self.extent(lower, upper.as_ref()?);
                Layout::Sequence(bounds[..bounds.len() - 1].iter().map(extent).collect::<Option<_>>()?)
            }
            _ => Layout::OfActual,
        };
        (offsets.len() == dummy.shape.rank()).then_some(Target::Dummy { position, offsets, layout, components: path })
    }

    fn extent(&self, lower: &Expr, upper: &Expr) -> Option<Form> {
        let mut position =
            |part: &Expr| self.dummies.iter().position(|&own| part.as_symbol() == Some(own)).map(Unknown::Parameter);
        Some(Form::read(upper, &mut position)?.minus(&Form::read(lower, &mut position)?).plus(&Form::constant(1)))
    }
}

impl Deed {
    /// Whether the two are the same to a caller, though one may name a component through the type's parent.
    fn is_like(&self, other: &Deed, program: &Program) -> bool {
        let direct = |deed: &Deed| {
            let mut target = deed.target.clone();
            if let Target::Dummy { components, .. } = &mut target {
                let last = components.pop();
                components.retain(|step| !program.symbols[step.symbol].has(Attrs::PARENT));
                components.extend(last);
            }
            target
        };
        self.is_write == other.is_write && self.guards == other.guards && direct(self) == direct(other)
    }
}

impl<'a, 's> Deeds<'a, 's> {
    pub fn new(summaries: &'s Summaries<'a>) -> Self {
        Deeds { summaries, known: RefCell::default(), depth: Cell::new(0) }
    }

    /// Nothing if the callee is out of sight.
    pub fn of_call(&self, call: &Call) -> Option<Rc<Behaviour>> {
        let program = self.summaries.program;
        let ExprKind::Selected(binding) = call.callee.kind else { return self.of_name(call.callee.as_symbol()?, call) };
        let object = call.args[program.symbols[binding].passed_object?].as_ref()?;
        let overriders =
            program.overriders(object.ty, binding).filter(|_| program.symbols[binding].has(Attrs::BINDING));
        let all: Vec<_> = overriders.map(|procedure| self.of_name(procedure?, call)).collect::<Option<_>>()?;
        let is_common = |deed: &&Deed| all.iter().all(|own| own.deeds.iter().any(|other| other.is_like(deed, program)));
        let deeds = all.first()?.deeds.iter().filter(is_common).cloned().collect();
        Some(Rc::new(Behaviour { deeds, may_wait: all.iter().any(|own| own.may_wait) }))
    }

    fn of_name(&self, procedure: SymbolId, call: &Call) -> Option<Rc<Behaviour>> {
        match self.summaries.graph.named(procedure) {
            // A call with no interface need not agree with the definition.
            Callee::Defined(id) if self.summaries.of_procedure(id).dummies.len() == call.args.len() => {
                self.of_procedure(id)
            }
            Callee::Unknown => super::foreign::read(self.summaries.program, procedure).map(Rc::new),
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
        let is_fixed = |variable| {
            let is_changed = footprint.actions_on(variable).intersects(Actions::CHANGES);
            !footprint.varies(variable) || (dummies.contains(&variable) && !is_changed)
        };
        let outlook = Outlook { summaries, deeds: Some(self), view: View::Iterations, is_own: &is_own };
        let (mut behaviour, mut reader) = (Behaviour::default(), Reader::new(program, &is_fixed));
        for event in events(outlook, &mut reader, &procedure.body) {
            let Event::Access(access) = event else {
                behaviour.may_wait = true;
                break;
            };
            let target = match access.inside.as_ref().and_then(|inside| inside.hidden_name.clone()) {
                _ if access.at.is_doubtful || access.at.is_conditional => None,
                Some(name) => Some(Target::Hidden(name, behaviour.deeds.len() as i64)),
                None => Interface { dummies, reader: &reader }.target(&access),
            };
            let Some(target) = target else { continue };
            let span = Some(access.inside.as_ref().and_then(|inside| inside.span).unwrap_or(access.expr.span));
            let deed = Deed { target, is_write: access.is_write, guards: access.at.guards, span };
            if behaviour.deeds.len() < MOST_DEEDS && !behaviour.deeds.iter().any(|known| known.is_like(&deed, program))
            {
                behaviour.deeds.push(deed);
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
