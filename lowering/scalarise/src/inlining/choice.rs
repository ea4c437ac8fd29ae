//! Which calls are inlined.

use crate::calls::callees::makes_strict;
use crate::storage::Names;
use fortile_analysis::{Callee, Summaries, is_automatic};
use fortile_openmp::Leaf;
use fortile_tree::effects::{Actions, Callees};
use fortile_tree::{
    self as tree, Attrs, Call, ExprKind, Procedure, Program, Shape, Stmt, StmtKind, Subscript, Symbol, SymbolId,
};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// In nodes of expressions, with those of the callee's own callees.
const LARGEST_CALLEE: usize = 2500;
const LARGEST_WITHOUT_REALS: usize = 60;
const DEEPEST_SWEEP: usize = 3;
const MOST_FOR_ONE_CALLER: usize = 10_000;

#[derive(Default)]
pub struct Inlining<'a> {
    /// Nothing for a procedure that cannot be inlined.
    bodies: HashMap<SymbolId, Option<Body>>,
    /// The calls that can be inlined, by the address of the expression that names the callee.
    possible: HashMap<*const tree::Expr, &'a Procedure>,
    /// Those that are inlined where they were written.
    wanted: HashSet<*const tree::Expr>,
    /// What an internal procedure sees of its host.
    pub(super) host_names: Rc<Names>,
    /// Whether a callee is being lowered, all of whose own calls can be inlined.
    pub(super) is_under_way: bool,
}

/// What a procedure or a block holds, once its calls are inlined.
#[derive(Clone, Copy, Default)]
struct Body {
    size: usize,
    loop_depth: usize,
    has_team: bool,
    has_calls: bool,
    has_reals: bool,
}

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// Of the innermost loop, if inlining would leave no call in it.
    index: Option<SymbolId>,
    is_in_loop: bool,
    is_in_construct: bool,
}

impl<'a> Inlining<'a> {
    pub fn is_under_way(&self) -> bool {
        self.is_under_way
    }

    pub fn callee(&self, name: &tree::Expr) -> Option<&'a Procedure> {
        let call = std::ptr::from_ref(name);
        self.possible.get(&call).copied().filter(|_| self.is_under_way || self.wanted.contains(&call))
    }

    /// Chooses among the calls of a procedure whose variables have just been bound to `names`.
    pub fn plan(&mut self, summaries: &'a Summaries<'a>, caller: &'a Procedure, names: &Names, keeps_nests: bool) {
        // Its code is not optimised, which the callees' would be.
        if is_strict(summaries, caller) {
            return;
        }
        let known = self.wanted.len();
        Planner { inlining: self, summaries, allowance: MOST_FOR_ONE_CALLER, keeps_nests }
            .block(&caller.body, Surroundings::default());
        if self.wanted.len() > known {
            self.host_names = Rc::new(names.clone());
        }
    }

    /// Whether the procedure can be inlined in a loop that no statement has written.
    pub fn admits(&mut self, summaries: &'a Summaries<'a>, callee: &'a Procedure) -> bool {
        let mut planner = Planner { inlining: self, summaries, allowance: 0, keeps_nests: false };
        planner.body_of_procedure(callee).is_some_and(|body| !body.has_team) && !is_strict(summaries, callee)
    }
}

fn is_strict<'a>(summaries: &Summaries<'a>, procedure: &'a Procedure) -> bool {
    let named = summaries.effects().footprint_of_procedure(procedure).named;
    named.keys().any(|&id| makes_strict(summaries.program, id))
}

struct Planner<'p, 'a> {
    inlining: &'p mut Inlining<'a>,
    summaries: &'a Summaries<'a>,
    allowance: usize,
    /// Whether a nest that would be part of no other must stay in its own procedure, where it is timed.
    keeps_nests: bool,
}

fn calls_in(statement: &Stmt) -> Vec<&Call> {
    let mut calls = Vec::from_iter(if let StmtKind::Call(call) = &statement.kind { Some(call) } else { None });
    for expression in statement.expressions() {
        expression.walk(&mut |part| {
            if let ExprKind::Call(call) = &part.kind {
                calls.push(call);
            }
        });
    }
    calls
}

impl<'a> Planner<'_, 'a> {
    fn block(&mut self, block: &'a [Stmt], around: Surroundings) {
        let sweeps: Vec<bool> = block.iter().map(|statement| self.sweeps(statement)).collect();
        for (position, statement) in block.iter().enumerate() {
            let is_beside_sweep =
                [position.wrapping_sub(1), position + 1].iter().any(|&next| sweeps.get(next) == Some(&true));
            let may_be_fused = sweeps[position] && is_beside_sweep && (around.is_in_loop || !self.keeps_nests);
            let mut inside = around;
            match &statement.kind {
                StmtKind::Omp(construct) if !is_plain_construct(construct.leaf) => continue,
                StmtKind::Omp(_) => inside.is_in_construct = true,
                _ => calls_in(statement).into_iter().for_each(|call| self.consider(call, around, may_be_fused)),
            }
            if let StmtKind::Do(control, body) = &statement.kind {
                (inside.index, inside.is_in_loop) = (self.measure(body).map(|_| control.variable), true);
            }
            statement.blocks().into_iter().for_each(|inner| self.block(inner, inside));
        }
    }

    /// Whether the statement is a nest, or calls a procedure that holds one.
    fn sweeps(&mut self, statement: &'a Stmt) -> bool {
        matches!(statement.kind, StmtKind::Do(..) | StmtKind::Omp(_))
            || calls_in(statement).into_iter().any(|call| self.body_of(call).is_some_and(Body::is_sweep))
    }

    fn consider(&mut self, call: &'a Call, around: Surroundings, may_be_fused: bool) {
        let Some(body) = self.body_of(call).filter(|body| !(body.has_team && around.is_in_construct)) else { return };
        // One with nests of its own has all the loops that matter, unless they run across the caller's, or are sweeps.
        let mut arguments = call.args.iter().flatten();
        let is_useful = match around.index {
            _ if !body.has_reals && body.size > LARGEST_WITHOUT_REALS => false,
            Some(_) if body.loop_depth <= 1 => true,
            Some(index) if arguments.clone().any(|arg| arg.mentions(index)) => {
                arguments.any(|arg| selects_column(arg, index))
            }
            Some(_) => body.is_sweep(),
            None => may_be_fused && body.is_sweep(),
        };
        if is_useful && let Some(left) = self.allowance.checked_sub(body.size) {
            self.allowance = left;
            self.inlining.wanted.insert(std::ptr::from_ref(&call.callee));
        }
    }

    /// Nothing if the call cannot be inlined.
    fn body_of(&mut self, call: &'a Call) -> Option<Body> {
        let callee = match self.summaries.graph.callee(call) {
            Callee::Defined(id) => self.summaries.graph.procedure(id),
            Callee::Library(_) | Callee::Unknown => self.summaries.program.twins.get(&call.callee.as_symbol()?)?,
        };
        let body = self.body_of_procedure(callee)?;
        can_be_bound(self.summaries, call, callee).then(|| {
            self.inlining.possible.insert(std::ptr::from_ref(&call.callee), callee);
            body
        })
    }

    fn body_of_procedure(&mut self, callee: &'a Procedure) -> Option<Body> {
        if !self.inlining.bodies.contains_key(&callee.symbol) {
            // A procedure that reaches itself finds this.
            self.inlining.bodies.insert(callee.symbol, None);
            let body =
                has_plain_variables(self.summaries.program, callee).then(|| self.measure(&callee.body)).flatten();
            self.inlining.bodies.insert(callee.symbol, body.filter(|body| body.size <= LARGEST_CALLEE));
        }
        self.inlining.bodies[&callee.symbol]
    }

    /// Nothing if the block does more than compute.
    fn measure(&mut self, block: &'a [Stmt]) -> Option<Body> {
        let mut total = Body::default();
        for statement in block {
            let mut own = Body::default();
            match &statement.kind {
                StmtKind::Omp(construct) if is_plain_construct(construct.leaf) => {
                    own.has_team = construct.leaf != Leaf::Simd
                }
                StmtKind::Block(variables, _) if variables.iter().all(|&id| is_plain(self.summaries.program, id)) => {}
                StmtKind::Assign(..)
                | StmtKind::Call(_)
                | StmtKind::If(_)
                | StmtKind::Select(..)
                | StmtKind::Where(_) => {}
                StmtKind::Do(..)
                | StmtKind::Repeat(_)
                | StmtKind::Associate(..)
                | StmtKind::Label(_)
                | StmtKind::Goto(_) => {}
                _ => return None,
            }
            for expression in statement.expressions() {
                expression.walk(&mut |part| {
                    own.size += 1;
                    own.has_calls |= matches!(part.kind, ExprKind::Call(_));
                    own.has_reals |= matches!(part.ty, tree::Type::Real(_) | tree::Type::Complex(_));
                });
            }
            own.has_calls |= matches!(statement.kind, StmtKind::Call(_));
            if let StmtKind::Assign(target, _) = &statement.kind {
                own.loop_depth = target.rank;
            }
            let callees: Vec<Body> =
                calls_in(statement).into_iter().map(|call| self.body_of(call)).collect::<Option<_>>()?;
            let inner: Vec<Body> =
                statement.blocks().into_iter().map(|inner| self.measure(inner)).collect::<Option<_>>()?;
            own = callees.into_iter().chain(inner).fold(own, Body::beside);
            own.loop_depth += usize::from(matches!(statement.kind, StmtKind::Do(..)));
            total = total.beside(own);
        }
        Some(total)
    }
}

impl Body {
    fn is_sweep(self) -> bool {
        (2..=DEEPEST_SWEEP).contains(&self.loop_depth) && !self.has_calls
    }

    fn beside(self, other: Body) -> Body {
        Body {
            size: self.size + other.size,
            loop_depth: self.loop_depth.max(other.loop_depth),
            has_team: self.has_team || other.has_team,
            has_calls: self.has_calls || other.has_calls,
            has_reals: self.has_reals || other.has_reals,
        }
    }
}

fn is_plain_construct(leaf: Leaf) -> bool {
    matches!(leaf, Leaf::Parallel | Leaf::Do | Leaf::Simd)
}

/// Whether successive iterations pass neighbouring elements, or nothing but the number of one.
fn selects_column(actual: &tree::Expr, index: SymbolId) -> bool {
    match &actual.kind {
        ExprKind::Index(_, subscripts) => matches!(&subscripts[0], Subscript::Value(value) if value.mentions(index)),
        _ => actual.as_symbol() == Some(index),
    }
}

fn is_plain(program: &Program, id: SymbolId) -> bool {
    let variable = &program.symbols[id];
    let is_special = Attrs::INDIRECT | Attrs::OPTIONAL | Attrs::TARGET | Attrs::VOLATILE | Attrs::EQUIVALENCED;
    let ty = variable.data_type();
    let is_record = matches!(ty, tree::Type::Derived(_))
        && !program.has_lengths(ty)
        && variable.has(Attrs::DUMMY)
        && !variable.has(Attrs::VALUE)
        && (variable.has(Attrs::IN) || !variable.has(Attrs::OUT));
    let is_static = !is_automatic(program, id);
    is_static
        || ((ty.is_plain() || is_record)
            && !variable.has(is_special)
            && variable.area.is_none()
            && variable.located_by.is_none()
            && variable.allocator.is_none()
            && variable.cobounds.rank() == 0
            && !matches!(variable.shape, Shape::AssumedRank))
}

fn has_plain_variables(program: &Program, procedure: &Procedure) -> bool {
    let Some(signature) = program.symbols[procedure.symbol].signature.as_deref() else { return false };
    // Those of other entries are among its variables too.
    let is_own = |id: &SymbolId| {
        !program.symbols[*id].has(Attrs::DUMMY | Attrs::RESULT)
            || signature.dummies.contains(id)
            || signature.result == Some(*id)
    };
    let mut variables = procedure.variables.iter().chain(&signature.dummies).chain(&signature.result);
    procedure.internal.is_empty()
        && signature.stars.is_empty()
        && signature.result.is_none_or(|result| program.symbols[result].shape.rank() == 0)
        && variables.all(|id| is_own(id) && is_plain(program, *id))
}

/// Whether each argument can stand for its dummy as it is, and the callee loses nothing that it knows of aliases.
fn can_be_bound(summaries: &Summaries, call: &Call, callee: &Procedure) -> bool {
    let (program, actions) = (summaries.program, |position| summaries.argument(summaries.program, call, position));
    let Some(signature) = program.symbols[callee.symbol].signature.as_deref() else { return false };
    let Some(actuals) = call.args.iter().map(Option::as_ref).collect::<Option<Vec<_>>>() else { return false };
    let is_elemental = signature.attrs.contains(Attrs::ELEMENTAL) && call.signature.is_some();
    let fits = |(actual, &dummy): (&&tree::Expr, &SymbolId)| {
        let dummy = &program.symbols[dummy];
        let is_designator = actual.root().is_some() && !actual.has_vector_subscript();
        actual.ty == dummy.data_type()
            && !matches!(actual.kind, ExprKind::Intrinsic(tree::Intrinsic::PercentVal, _))
            && actual.rank != tree::ANY_RANK
            && match &dummy.shape {
                Shape::Scalar => {
                    (actual.rank == 0 || is_elemental)
                        && (is_designator || (actual.ty.is_plain() && !program.is_variable(actual)))
                }
                Shape::Open(lowers) => is_designator && lowers.len() == actual.rank && !dummy.has(Attrs::CONTIGUOUS),
                _ => is_designator && (is_sequence(program, actual) || (actual.rank == 1 && dummy.shape.rank() == 1)),
            }
    };
    let is_array = |position: usize| program.symbols[signature.dummies[position]].shape.rank() > 0;
    let are_apart = |one: usize, other: usize| {
        !(actions(one) | actions(other)).intersects(Actions::CHANGES)
            || !(is_array(one) || is_array(other))
            || !may_share_class(program, actuals[one], actuals[other])
    };
    let result = signature.result.map(|result| program.symbols[result].data_type());
    !call.is_assignment
        && actuals.len() == signature.dummies.len()
        && (call.signature.is_some() || call.callee.as_symbol().is_some_and(|name| program.symbols[name].ty == result))
        && actuals.iter().zip(&signature.dummies).all(fits)
        && (0..actuals.len()).all(|one| (0..one).all(|other| are_apart(one, other)))
}

/// Whether the designator is known to start, or to be, contiguous elements.
fn is_sequence(program: &Program, actual: &tree::Expr) -> bool {
    let (array, subscripts) = match &actual.kind {
        ExprKind::Index(array, subscripts) => (&**array, &subscripts[..]),
        _ => (actual, &[][..]),
    };
    let is_packed =
        |whole: &Symbol| matches!(whole.shape, Shape::Explicit(_)) || whole.has(Attrs::ALLOCATABLE | Attrs::CONTIGUOUS);
    let is_whole =
        |subscript: &&Subscript| matches!(subscript, Subscript::Range(parts) if parts.iter().all(Option::is_none));
    array.whole().is_some_and(|id| program.symbols[id].shape.rank() > 0 && is_packed(&program.symbols[id]))
        && array.parent().is_none_or(|holder| holder.rank == 0)
        && subscripts.iter().skip_while(is_whole).all(|subscript| matches!(subscript, Subscript::Value(_)))
}

fn may_share_class(program: &Program, one: &tree::Expr, other: &tree::Expr) -> bool {
    let is_shared = |data: &tree::Expr| data.root().is_some() && program.can_be_pointed_at(data);
    let [first, second] = [one, other].map(|data| Vec::from_iter(data.path()));
    (is_shared(one) && is_shared(other))
        || (one.root().is_some()
            && other.root().is_some()
            && first.iter().rev().zip(second.iter().rev()).all(|(a, b)| a == b))
}
