//! Small tools that build and rewrite HIR.

use crate::{
    Block, Callee, Expr, Function, Header, Memory, Op, Origin, Place, Routine, Site, Stmt, StmtKind, Subscript, Ty,
    Unroll, VarId,
};
use std::collections::BTreeMap;

/// Changes every place that is read, set or addressed, inner ones first.
pub fn change_places(block: &mut [Stmt], change: &mut impl FnMut(&mut Place)) {
    fn within(expr: &mut Expr, change: &mut impl FnMut(&mut Place)) {
        expr.operands_mut().into_iter().for_each(|operand| within(operand, change));
        if let Expr::Load(place) | Expr::Address(place) = expr {
            change(place);
        }
    }
    for statement in block {
        statement.walk_mut(&mut |inner| {
            inner.expressions_mut().into_iter().for_each(|expression| within(expression, change));
            inner.targets_mut().into_iter().for_each(&mut *change);
        });
    }
}

/// Like `change_places`, for those whose values are read.
pub fn change_loads(block: &mut [Stmt], change: &mut impl FnMut(&mut Place)) {
    fn within(expr: &mut Expr, change: &mut impl FnMut(&mut Place)) {
        expr.operands_mut().into_iter().for_each(|operand| within(operand, change));
        if let Expr::Load(place) = expr {
            change(place);
        }
    }
    for statement in block {
        statement.walk_mut(&mut |inner| inner.expressions_mut().into_iter().for_each(|own| within(own, change)));
    }
}

pub fn rename(block: &mut [Stmt], names: &BTreeMap<VarId, Place>) {
    change_places(block, &mut |place| {
        if let Some(new) = place.as_var().and_then(|var| names.get(&var)) {
            *place = new.clone();
        }
    });
}

/// Replaces the reads of variables, all at once.
pub fn substitute(block: &mut [Stmt], values: &BTreeMap<VarId, Expr>) {
    block.iter_mut().for_each(|statement| statement.rewrite(&mut |part| values.get(&part.as_var()?).cloned()));
}

pub fn substituted(expr: &Expr, values: &BTreeMap<VarId, Expr>) -> Expr {
    let mut expr = expr.clone();
    expr.rewrite(&mut |part| values.get(&part.as_var()?).cloned());
    expr
}

pub fn substituted_place(place: &Place, values: &BTreeMap<VarId, Expr>) -> Place {
    let mut place = place.clone();
    place.operands_mut().into_iter().for_each(|operand| *operand = substituted(operand, values));
    place
}

/// For code that seldom runs. A loop with a constant count is left to LLVM, which may do away with it.
pub fn keep_rolled(block: &mut [Stmt], how: Unroll) {
    for statement in block {
        statement.walk_mut(&mut |inner| match &mut inner.kind {
            StmtKind::Do(header, unroll @ Unroll::AsLlvmChooses, _) if header.trip_count().as_int().is_none() => {
                *unroll = how
            }
            _ => {}
        });
    }
}

/// A new variable with the name and type of another.
pub fn twin(function: &mut Function, var: VarId) -> Place {
    let copy = function.vars[var].clone();
    let ty = copy.ty;
    Place::Var(function.vars.alloc(copy), ty)
}

pub fn twins(function: &mut Function, vars: impl IntoIterator<Item = VarId>) -> BTreeMap<VarId, Place> {
    vars.into_iter().map(|var| (var, twin(function, var))).collect()
}

pub fn counter(function: &mut Function, name: &str) -> VarId {
    function.vars.alloc(crate::Var { name: name.into(), ty: Ty::I64, buffer: None, is_temporary: true })
}

pub fn counter_place(counter: VarId) -> Place {
    Place::Var(counter, Ty::I64)
}

pub fn value(counter: VarId) -> Expr {
    counter_place(counter).load()
}

pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().fold(true.into(), Expr::and)
}

/// Rounds down. The divisor is positive.
pub fn floor_quotient(dividend: Expr, divisor: i64) -> Expr {
    match dividend.as_int() {
        Some(value) => value.div_euclid(divisor).into(),
        None if divisor == 1 => dividend,
        None if divisor.count_ones() == 1 => dividend.binary(Op::ShiftRightSigned, i64::from(divisor.ilog2()).into()),
        None => {
            let adjusted = dividend.clone().test(Op::Lt, 0).select(dividend.clone() - (divisor - 1), dividend);
            adjusted.binary(Op::Div, divisor.into())
        }
    }
}

/// Gives the optimiser's own memory alias classes that nothing else has.
pub struct Origins {
    pub last: u32,
}

impl Origins {
    pub fn fresh(&mut self) -> Origin {
        self.last += 1;
        Origin::Object(self.last)
    }
}

/// A dense array on the heap, indexed from zero.
#[derive(Clone)]
pub struct Scratch {
    pub base: Expr,
    pub ty: Ty,
    pub origin: Origin,
}

impl Scratch {
    /// Each index comes with its stride in elements.
    pub fn at(&self, indices: impl IntoIterator<Item = (Expr, i64)>) -> Memory {
        let bytes = i64::from(self.ty.bytes);
        let subscript =
            |(index, stride): (Expr, i64)| Subscript { index, lower: 0.into(), stride: (stride * bytes).into() };
        let subscripts = indices.into_iter().map(subscript).collect();
        let Scratch { base, ty, origin } = self.clone();
        Memory { base, subscripts, ty, origin, always_exists: false, is_volatile: false }
    }
}

/// One allocation that is divided into arrays, each on a cache line of its own.
pub struct Heap {
    pointer: Place,
    aligned: Place,
    bytes: i64,
}

impl Heap {
    const LINE: i64 = 64;

    pub fn new(function: &mut Function) -> Heap {
        Heap { pointer: function.temporary("heap", Ty::PTR), aligned: function.temporary("scratch", Ty::PTR), bytes: 0 }
    }

    pub fn reserve(&mut self, elements: i64, ty: Ty, origin: Origin) -> Scratch {
        let base = self.aligned.load().offset(self.bytes);
        self.bytes += (elements * i64::from(ty.bytes) + Heap::LINE - 1) / Heap::LINE * Heap::LINE;
        Scratch { base, ty, origin }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// Runs `body` with the memory, or `otherwise` if there is none to be had.
    pub fn lend(&self, body: Block, otherwise: Block, site: Site) -> Block {
        let address = self.pointer.load().convert(Ty::I64);
        let padding = (Expr::from(0) - address.clone()).binary(Op::And, (Heap::LINE - 1).into());
        let mut granted = Code::new(site);
        granted.assign(&self.aligned, self.pointer.load().offset(padding));
        granted.block.extend(body);
        granted.call(None, Routine::Free, vec![self.pointer.load()]);
        let mut code = Code::new(site);
        code.call(Some(self.pointer.clone()), Routine::Malloc, vec![(self.bytes + Heap::LINE).into()]);
        code.branch(address.is_nonzero(), granted.block, otherwise);
        code.block
    }
}

/// A block under construction, all of it at one place in the source.
pub struct Code {
    pub block: Block,
    pub site: Site,
}

impl Code {
    pub fn new(site: Site) -> Code {
        Code { block: Vec::new(), site }
    }

    pub fn inner(&self) -> Code {
        Code::new(self.site)
    }

    pub fn push(&mut self, kind: StmtKind) {
        self.block.push(kind.at(self.site));
    }

    pub fn assign(&mut self, target: &Place, value: Expr) {
        self.push(StmtKind::Assign(target.clone(), value));
    }

    /// Evaluates an expression here, and returns what stands for its value.
    pub fn save(&mut self, function: &mut Function, name: &str, value: Expr) -> Expr {
        if value.as_int().is_some() {
            return value;
        }
        let saved = function.temporary(name, value.ty());
        self.assign(&saved, value);
        saved.load()
    }

    pub fn with_saved_bounds(&mut self, function: &mut Function, header: &Header) -> Header {
        let [lower, upper, step] =
            [&header.lower, &header.upper, &header.step].map(|bound| self.save(function, "bound", bound.clone()));
        Header { index: header.index.clone(), lower, upper, step }
    }

    pub fn call(&mut self, result: Option<Place>, callee: impl Into<Callee>, args: Vec<Expr>) {
        self.push(StmtKind::Call { result, callee: callee.into(), args });
    }

    /// Calls one of OpenMP's queries that count threads.
    pub fn query(&mut self, function: &mut Function, routine: Routine) -> Expr {
        let answer = function.temporary("threads", Ty::I32);
        self.call(Some(answer.clone()), routine, Vec::new());
        answer.load().convert(Ty::I64)
    }

    pub fn branch(&mut self, condition: Expr, then: Block, otherwise: Block) {
        match condition.as_int() {
            Some(0) => self.block.extend(otherwise),
            Some(_) => self.block.extend(then),
            None => self.push(StmtKind::If(condition, then, otherwise)),
        }
    }

    /// Adds a loop whose body is large or cold, so that unrolling it would only cost time to compile.
    pub fn count(&mut self, index: VarId, lower: Expr, upper: Expr, step: impl Into<Expr>, body: Block) {
        let header = Header { index: counter_place(index), lower, upper, step: step.into() };
        self.push(StmtKind::Do(Box::new(header), Unroll::Never, body));
    }
}
