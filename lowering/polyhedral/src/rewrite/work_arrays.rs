//! Proves that an array carries nothing from one iteration of a loop to the next.
//!
//! Each element that an iteration reads must have been set earlier in it, and each that it may set must be one that
//! every iteration sets. Then iterations can have arrays of their own, and the last one leaves what all would have.

use crate::analysis::sums::Sum;
use crate::analysis::touches::{Iterations, sure_places};
use crate::generate::ast::Names;
use crate::model::conjunction;
use fortile_hir::effects::{Effect, is_harmless};
use fortile_hir::{Expr, Header, Kind, Memory, Op, Origin, Place, Stmt, StmtKind, Ty, VarId, jumps};
use fortile_isl::{Context, Set};
use std::collections::BTreeSet;
use std::slice;

const LARGEST_FACTOR: i64 = 64;

/// The affine loops and branches around a statement. Texts have `#` for the letter of the iterators.
#[derive(Clone, Default, PartialEq)]
struct Scope {
    /// Each with a number of its own, and whether it counts upward.
    loops: Vec<(VarId, usize, bool)>,
    bounds: Vec<String>,
    guards: Vec<String>,
    /// Whether other conditions may keep it from running.
    is_unsure: bool,
}

#[derive(PartialEq)]
enum Action {
    Reads,
    Sets,
    MaySet,
}

struct Event {
    origin: Origin,
    action: Action,
    scope: Scope,
    element: Vec<String>,
}

impl Event {
    /// Whether a later one needs no proof of its own, once this one has.
    fn settles(&self, later: &Event) -> bool {
        (self.action == Action::Sets || self.action == later.action)
            && (self.origin, &self.element, &self.scope) == (later.origin, &later.element, &later.scope)
    }
}

/// What must hold before the loop for the arrays of these origins to be such. Each is laid out in one way.
pub fn condition(
    context: &Context,
    iterations: &Iterations,
    body: &[Stmt],
    origins: &BTreeSet<Origin>,
) -> Option<Expr> {
    let mut lister = Lister { iterations, origins, parameters: Vec::new(), events: Vec::new(), loops: 0 };
    lister.block(body, &Scope::default())?;
    covering(context, lister)
}

/// What must hold before the loop for `body` to be sure to set each element of an array that `others` sets.
pub fn sets_all_of(
    context: &Context,
    iterations: &Iterations,
    body: &[Stmt],
    others: &[Stmt],
    origin: Origin,
) -> Option<Expr> {
    let origins = &BTreeSet::from([origin]);
    let mut lister = Lister { iterations, origins, parameters: Vec::new(), events: Vec::new(), loops: 0 };
    lister.block(body, &Scope::default())?;
    lister.events.retain(|event| event.action == Action::Sets);
    lister.block(others, &Scope { is_unsure: true, ..Scope::default() })?;
    covering(context, lister)
}

fn covering(context: &Context, lister: Lister) -> Option<Expr> {
    let names: Vec<String> = (0..lister.parameters.len()).map(|number| format!("p{number}")).collect();
    let prover = Prover { context, parameters: names.join(", "), events: &lister.events };
    let (mut fails, mut all_loops_run) = (prover.set(" : false"), prover.set(" : true"));
    for (position, event) in lister.events.iter().enumerate().filter(|entry| entry.1.action != Action::Sets) {
        if lister.events[..position].iter().any(|earlier| earlier.settles(event)) {
            continue;
        }
        fails = fails.union(&prover.uncovered(position)?.parameters()).coalesce();
        all_loops_run = all_loops_run
            .intersect(&prover.instances(&Scope { guards: Vec::new(), ..event.scope.clone() }).parameters());
    }
    if all_loops_run.subtract(&fails).is_empty().ok()? {
        return None;
    }
    let names = Names::default().with(names.into_iter().zip(lister.parameters));
    Some(!names.condition(&fails.condition(&prover.set(" : true")).ok()?).ok()?)
}

struct Prover<'a> {
    context: &'a Context,
    parameters: String,
    /// In the order of the source.
    events: &'a [Event],
}

impl Scope {
    fn tuple(&self) -> String {
        format!("[{}]", (0..self.loops.len()).map(|depth| format!("#{depth}")).collect::<Vec<_>>().join(", "))
    }
}

impl<'a> Prover<'a> {
    fn set(&self, text: &str) -> Set<'a> {
        self.context.set(&format!("[{}] -> {{ {} }}", self.parameters, text.replace('#', "i")))
    }

    fn instances(&self, scope: &Scope) -> Set<'a> {
        self.set(&format!("{} : {}", scope.tuple(), conjunction(scope.bounds.iter().chain(&scope.guards).cloned())))
    }

    /// The instances of an event whose elements are not sure to be set in time.
    fn uncovered(&self, position: usize) -> Option<Set<'a>> {
        let event = &self.events[position];
        let mut left = self.instances(&event.scope);
        // The nearest write before it is the likeliest to cover it.
        for other in (0..position).rev().chain(position + 1..self.events.len()) {
            let write = &self.events[other];
            let differs = |(one, other): (&String, &String)| {
                one != other && one.parse::<i64>().is_ok() && other.parse::<i64>().is_ok()
            };
            let common =
                event.scope.loops.iter().zip(&write.scope.loops).take_while(|(one, other)| one == other).count();
            let is_later = event.action == Action::Reads && other > position && common == 0;
            if write.action != Action::Sets
                || write.origin != event.origin
                || is_later
                || write.element.iter().zip(&event.element).any(differs)
            {
                continue;
            }
            let same = |depths: usize| conjunction((0..depths).map(|depth| format!("i{depth} = j{depth}")));
            let carried = |depth: usize| {
                format!(
                    "({} and i{depth} {} j{depth})",
                    same(depth),
                    if event.scope.loops[depth].2 { '<' } else { '>' }
                )
            };
            let in_one_iteration = if other < position { same(common) } else { "false".into() };
            let order = match event.action {
                Action::Reads => (0..common)
                    .map(carried)
                    .fold(format!("({in_one_iteration})"), |order, case| format!("{order} or {case}")),
                Action::Sets | Action::MaySet => "true".into(),
            };
            let equal = write
                .element
                .iter()
                .zip(&event.element)
                .map(|(set, used)| format!("{} = {}", set.replace('#', "i"), used.replace('#', "j")));
            let (from, to) = (write.scope.tuple().replace('#', "i"), event.scope.tuple().replace('#', "j"));
            let covers = self.context.map(&format!(
                "[{}] -> {{ {from} -> {to} : {} and ({order}) }}",
                self.parameters,
                conjunction(equal)
            ));
            left = left.subtract(&self.instances(&write.scope).apply(&covers)).coalesce();
            if left.is_empty().ok()? {
                break;
            }
        }
        Some(left)
    }
}

struct Lister<'a> {
    iterations: &'a Iterations<'a>,
    origins: &'a BTreeSet<Origin>,
    parameters: Vec<Expr>,
    events: Vec<Event>,
    loops: usize,
}

impl Lister<'_> {
    fn block(&mut self, block: &[Stmt], scope: &Scope) -> Option<()> {
        let mut scope = scope.clone();
        scope.is_unsure |= !block.iter().all(|statement| jumps::is_closed(slice::from_ref(statement)));
        for statement in block {
            let mut own = Vec::new();
            statement.own_effects(&mut |effect| match effect {
                Effect::Reads(Place::Memory(memory)) => own.push((memory, Action::Reads)),
                Effect::Sets(Place::Memory(memory)) => {
                    own.push((memory, if scope.is_unsure { Action::MaySet } else { Action::Sets }))
                }
                _ => {}
            });
            own.dedup();
            own.into_iter().try_for_each(|(memory, action)| self.note(memory, action, &scope))?;
            let unsure = Scope { is_unsure: true, ..scope.clone() };
            match &statement.kind {
                StmtKind::Do(header, _, body) if let Some(inner) = self.enter_loop(header, &scope) => {
                    self.block(body, &inner)?
                }
                StmtKind::If(condition, then, otherwise) if let Some(guard) = self.guard(condition, &scope) => {
                    for (arm, guard) in [(then, guard.clone()), (otherwise, format!("not ({guard})"))] {
                        self.block(arm, &Scope { guards: [&scope.guards[..], &[guard]].concat(), ..scope.clone() })?;
                    }
                }
                _ => {
                    statement.blocks().into_iter().try_for_each(|inner| self.block(inner, &unsure))?;
                    let is_branch = matches!(statement.kind, StmtKind::If(..)) && !scope.is_unsure;
                    let in_both_arms = sure_places(slice::from_ref(statement), false).into_iter().filter(|_| is_branch);
                    Vec::from_iter(in_both_arms)
                        .into_iter()
                        .try_for_each(|memory| self.note(memory, Action::Sets, &scope))?;
                }
            }
        }
        Some(())
    }

    fn note(&mut self, memory: &Memory, action: Action, scope: &Scope) -> Option<()> {
        if self.origins.contains(&memory.origin) {
            let element = memory
                .subscripts
                .iter()
                .map(|subscript| self.text(&Sum::position(subscript), scope))
                .collect::<Option<_>>()?;
            self.events.push(Event { origin: memory.origin, action, scope: scope.clone(), element });
        }
        Some(())
    }

    fn enter_loop(&mut self, header: &Header, scope: &Scope) -> Option<Scope> {
        let is_upward = header.step.as_int().filter(|step| step.abs() == 1)? > 0;
        let (first, last) = (self.text(&Sum::of(&header.lower), scope)?, self.text(&Sum::of(&header.upper), scope)?);
        let (mut inner, [least, most]) = (scope.clone(), if is_upward { [first, last] } else { [last, first] });
        inner.bounds.push(format!("{least} <= #{0} and #{0} <= {most}", scope.loops.len()));
        self.loops += 1;
        inner.loops.push((header.index.as_var()?, self.loops, is_upward));
        Some(inner)
    }

    fn guard(&mut self, condition: &Expr, scope: &Scope) -> Option<String> {
        let Expr::Op(op, _, operands) = condition else { return None };
        let relation = match op {
            Op::Eq => "=",
            Op::Ne => "!=",
            Op::Lt => "<",
            Op::Le => "<=",
            Op::Gt => ">",
            Op::Ge => ">=",
            _ => return None,
        };
        let difference =
            (operands[0].ty().kind == Kind::Integer).then(|| Sum::of(&operands[0]) - &Sum::of(&operands[1]))?;
        Some(format!("({} {relation} 0)", self.text(&difference, scope)?))
    }

    fn text(&mut self, sum: &Sum, scope: &Scope) -> Option<String> {
        let mut text = sum.constant.to_string();
        for (term, factor) in &sum.terms {
            let name = match scope.loops.iter().rposition(|known| term.as_var() == Some(known.0)) {
                _ if factor.abs() > LARGEST_FACTOR || term.ty().is_wide() => return None,
                Some(depth) => format!("#{depth}"),
                None if self.iterations.is_known_before(term) && is_harmless(term) => {
                    let wide = term.clone().convert(Ty::I64);
                    let number =
                        self.parameters.iter().position(|known| *known == wide).unwrap_or(self.parameters.len());
                    self.parameters.extend((number == self.parameters.len()).then_some(wide));
                    format!("p{number}")
                }
                None => return None,
            };
            text += &format!(" {} {}{name}", if *factor < 0 { '-' } else { '+' }, factor.abs());
        }
        Some(text)
    }
}
