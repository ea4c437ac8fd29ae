//! Emits statements into the function in progress, and tracks what must be cleaned up.

use crate::*;
use std::collections::HashSet;

#[derive(Default)]
pub struct Frame<'a> {
    pub function: hir::Function,
    pub block: Block,
    pub bindings: HashMap<SymbolId, Binding>,
    /// Whether each optional dummy argument is present.
    pub presence: HashMap<SymbolId, Expr>,
    /// The table of the host's variables.
    pub link: Option<Expr>,
    pub omp: omp::State<'a>,
    scopes: Vec<Scope<'a>>,
    labels: HashMap<sema::Label, hir::Label>,
    /// Temporaries that are set once.
    frozen: HashSet<hir::VarId>,
}

#[derive(Default)]
struct Scope<'a> {
    cleanups: Vec<Block>,
    /// A jump to a label in here stays inside the scope.
    body: &'a [sema::Stmt],
}

impl<'a> Lowering<'a> {
    pub fn emit(&mut self, kind: StmtKind) {
        self.frame.block.push(kind.at(self.span));
    }

    pub fn set(&mut self, place: &Place, value: Expr) {
        self.emit(StmtKind::Assign(place.clone(), value));
    }

    /// A temporary that starts at `value` and may change.
    pub fn mutable(&mut self, name: &str, value: Expr) -> Place {
        let place = self.frame.function.temporary(name, value.ty());
        self.set(&place, value);
        place
    }

    /// What `value` is now, whatever happens later.
    pub fn freeze(&mut self, value: Expr) -> Expr {
        match &value {
            Expr::Int(..) | Expr::Real(..) | Expr::Function(_) | Expr::Address(Place::Var(..)) => value,
            Expr::Load(Place::Var(var, _)) if self.frame.frozen.contains(var) => value,
            _ => {
                let place = self.mutable("t", value);
                self.frame.frozen.extend(place.as_var());
                place.load()
            }
        }
    }

    /// Like `freeze`, but a value that no store to an array can change stays in sight of the loop optimiser.
    pub fn stable(&mut self, value: Expr) -> Expr {
        let may_change = |part: &Expr| match part {
            Expr::Load(Place::Memory(memory)) => {
                !memory.always_exists || memory.is_volatile || !self.origins.is_apart(memory.origin)
            }
            Expr::Op(Op::Math(_), ..) => true,
            _ => false,
        };
        if value.any(may_change) { self.freeze(value) } else { value }
    }

    pub fn parameter(&mut self, name: &str, ty: Ty) -> Expr {
        let value = self.frame.function.parameter(name, ty);
        self.frame.frozen.extend(value.as_var());
        value
    }

    pub fn call(&mut self, callee: Callee, args: Vec<Expr>, result: Option<Ty>) -> Option<Expr> {
        let result = result.map(|ty| self.frame.function.temporary("result", ty));
        self.frame.frozen.extend(result.as_ref().and_then(Place::as_var));
        self.emit(StmtKind::Call { result: result.clone(), callee, args });
        result.map(|result| result.load())
    }

    pub fn run(&mut self, routine: Routine, args: impl Into<Vec<Expr>>) {
        self.call(routine.into(), args.into(), routine.result_type());
    }

    pub fn ask(&mut self, routine: Routine, args: impl Into<Vec<Expr>>) -> Expr {
        self.call(routine.into(), args.into(), routine.result_type()).expect("the routine has a result")
    }

    /// The file and the line of the current statement, for the runtime's messages.
    pub fn position(&mut self) -> [Expr; 2] {
        let (path, line) =
            self.sources.position(self.span).map_or((String::new(), 0), |at| (at.path.display().to_string(), at.line));
        [self.c_string(&path), int32(line as i64)]
    }

    pub fn c_string(&mut self, text: &str) -> Expr {
        self.constant_bytes([text.as_bytes(), b"\0"].concat())
    }

    pub fn fatal(&mut self, message: &str) {
        let message = self.c_string(message);
        self.fatal_text(message);
    }

    pub fn fatal_text(&mut self, message: Expr) {
        let [file, line] = self.position();
        self.run(Routine::FatalError, [message, file, line]);
    }

    /// The statements that `build` emits. What it defers is left to the enclosing scope.
    pub fn capture(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.frame.block);
        build(self);
        std::mem::replace(&mut self.frame.block, outer)
    }

    pub fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        self.capture(|this| this.scoped(&[], build))
    }

    /// Runs `build`, and then what it defers.
    pub fn scoped<T>(&mut self, body: &'a [sema::Stmt], build: impl FnOnce(&mut Self) -> T) -> T {
        let (result, cleanup) = self.withholding(body, build);
        self.frame.block.extend(cleanup);
        result
    }

    /// Runs `build`, and hands over what it defers.
    pub fn withholding<T>(&mut self, body: &'a [sema::Stmt], build: impl FnOnce(&mut Self) -> T) -> (T, Block) {
        self.frame.scopes.push(Scope { cleanups: Vec::new(), body });
        let result = build(self);
        let scope = self.frame.scopes.pop().expect("pushed above");
        (result, scope.cleanups.into_iter().rev().flatten().collect())
    }

    /// A value whose temporaries are already gone.
    pub fn settled(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let (value, cleanup) = self.withholding(&[], build);
        let value = if cleanup.is_empty() { value } else { self.freeze(value) };
        self.frame.block.extend(cleanup);
        value
    }

    pub fn defer(&mut self, build: impl FnOnce(&mut Self)) {
        let cleanup = self.nested(build);
        self.frame
            .scopes
            .last_mut()
            .expect("a function is a scope")
            .cleanups
            .extend((!cleanup.is_empty()).then_some(cleanup));
    }

    pub fn branch(&mut self, condition: Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match condition.as_int() {
            Some(0) => self.scoped(&[], otherwise),
            Some(_) => self.scoped(&[], then),
            None => {
                let (then, otherwise) = (self.nested(then), self.nested(otherwise));
                self.emit(StmtKind::If(condition, then, otherwise));
            }
        }
    }

    pub fn when(&mut self, condition: Expr, then: impl FnOnce(&mut Self)) {
        self.branch(condition, then, |_| {});
    }

    /// Like `when`, but what `then` defers lasts as long as the enclosing scope.
    pub fn provided<T>(&mut self, condition: Option<Expr>, then: impl FnOnce(&mut Self) -> T) -> T {
        let Some(condition) = condition else { return then(self) };
        let (condition, outer) = (self.freeze(condition), std::mem::take(&mut self.frame.block));
        let (result, cleanup) = self.withholding(&[], then);
        let block = std::mem::replace(&mut self.frame.block, outer);
        self.emit(StmtKind::If(condition.clone(), block, Vec::new()));
        if !cleanup.is_empty() {
            self.defer(|this| this.emit(StmtKind::If(condition, cleanup, Vec::new())));
        }
        result
    }

    /// What `build` yields if `condition` holds or is absent, and zero if not.
    pub fn or_zero(&mut self, condition: Option<Expr>, build: impl FnOnce(&mut Self) -> Vec<Expr>) -> Vec<Expr> {
        if condition.is_none() {
            return build(self);
        }
        let start = self.frame.block.len();
        let places: Vec<Place> = self
            .provided(condition, |this| build(this).into_iter().map(|value| this.mutable("given", value)).collect());
        let clear =
            places.iter().map(|place| StmtKind::Assign(place.clone(), Expr::number(0, place.ty())).at(self.span));
        self.frame.block.splice(start..start, clear.collect::<Block>());
        places.iter().map(Place::load).collect()
    }

    /// Loops from 0 to `count - 1`.
    pub fn times(&mut self, count: Expr, body: impl FnOnce(&mut Self, Expr)) {
        let index = self.frame.function.temporary("i", Ty::I64);
        let body = self.nested(|this| body(this, index.load()));
        let header = hir::Header { index, lower: 0.into(), upper: count - 1, step: 1.into() };
        self.emit(StmtKind::Do(Box::new(header), hir::Unroll::default(), body));
    }

    /// Visits the zero-based indices of an array in the order of its elements.
    pub fn each(&mut self, extents: &[Expr], body: &mut dyn FnMut(&mut Self, &[Expr])) {
        match extents.split_last() {
            None => self.scoped(&[], |this| body(this, &[])),
            Some((last, inner)) => self.times(last.clone(), |this, index| {
                this.each(inner, &mut |this, indices| body(this, &[indices, std::slice::from_ref(&index)].concat()));
            }),
        }
    }

    pub fn repeat_while(&mut self, condition: Expr, body: impl FnOnce(&mut Self)) {
        let end = self.frame.function.new_label();
        let body = self.nested(|this| this.branch(condition, body, |this| this.emit(StmtKind::Goto(end))));
        self.emit(StmtKind::Repeat(body));
        self.emit(StmtKind::Label(end));
    }

    pub fn label(&mut self, label: sema::Label) -> hir::Label {
        *self.frame.labels.entry(label).or_insert_with(|| self.frame.function.new_label())
    }

    /// Cleans up the scopes that the jump leaves.
    pub fn jump(&mut self, label: sema::Label) {
        let stays_in = |scope: &Scope| {
            let mut found = false;
            scope.body.iter().for_each(|statement| {
                statement.walk(&mut |inner| found |= matches!(inner.kind, sema::StmtKind::Label(here) if here == label))
            });
            found
        };
        let left = self
            .frame
            .scopes
            .iter()
            .rev()
            .filter(|scope| !scope.cleanups.is_empty())
            .take_while(|scope| !stays_in(scope));
        let cleanup: Block = left.flat_map(|scope| scope.cleanups.iter().rev().flatten().cloned()).collect();
        self.frame.block.extend(cleanup);
        let label = self.label(label);
        self.emit(StmtKind::Goto(label));
    }

    pub fn function(
        &mut self,
        id: hir::FunctionId,
        is_exported: bool,
        body: &'a [sema::Stmt],
        build: impl FnOnce(&mut Self),
    ) {
        let function = hir::Function { id, is_exported, span: self.span, ..hir::Function::default() };
        let outer = std::mem::replace(&mut self.frame, Frame { function, ..Frame::default() });
        self.scoped(body, build);
        let frame = std::mem::replace(&mut self.frame, outer);
        self.module.functions.push(hir::Function { body: frame.block, ..frame.function });
    }

    /// A function of pointers, made the first time that it is needed.
    pub fn helper<const N: usize>(
        &mut self,
        name: String,
        build: impl FnOnce(&mut Self, [Expr; N]),
    ) -> hir::FunctionId {
        let id = self.module.symbols.declare(&name);
        if !self.helpers.contains(&id) {
            self.helpers.push(id);
            self.function(id, false, &[], |this| {
                let parameters = std::array::from_fn(|_| this.parameter("object", Ty::PTR));
                build(this, parameters);
            });
        }
        id
    }
}
