//! What the body of a `target` region does with its names.

use super::*;
use sema::StmtKind as Source;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Usage<'a> {
    /// With the first place where each appears.
    pub named: BTreeMap<SymbolId, Span>,
    /// The names that the body itself introduces.
    pub declared: HashSet<SymbolId>,
    /// The variables whose values it may change, private copies inside aside.
    pub defined: HashSet<SymbolId>,
    /// The allocatables and pointers of which it needs the descriptor, and not only the data.
    pub reseated: HashSet<SymbolId>,
    pub teams: Option<&'a Construct>,
}

impl<'a> Usage<'a> {
    pub fn of(program: &'a Program, body: &'a [sema::Stmt]) -> Usage<'a> {
        let mut usage = Usage::default();
        body.iter().for_each(|statement| statement.walk(&mut |inner| usage.statement(program, inner)));
        usage
    }

    fn change(&mut self, object: &sema::Expr, reseats: bool) {
        self.defined.extend(object.root());
        self.reseated.extend(object.as_symbol().filter(|_| reseats));
    }

    fn call(&mut self, program: &Program, call: &sema::Call) {
        for (position, actual) in call.args.iter().enumerate().filter_map(|(at, actual)| Some((at, actual.as_ref()?))) {
            let dummy = call.signature.as_ref().map(|signature| &program.symbols[signature.dummies[position]]);
            self.reseated.extend(actual.as_symbol().filter(|_| dummy.is_some_and(|dummy| dummy.has(Attrs::INDIRECT))));
            let is_read_only = dummy.is_some_and(|dummy| dummy.has(Attrs::IN | Attrs::VALUE) && !dummy.has(Attrs::OUT));
            self.defined.extend(actual.root().filter(|_| !is_read_only));
        }
    }

    fn statement(&mut self, program: &'a Program, statement: &'a sema::Stmt) {
        let mut expressions = statement.expressions();
        match &statement.kind {
            Source::Assign(target, _) => self
                .change(target, program.entity(target).is_some_and(|own| matches!(own.length, sema::Length::Deferred))),
            Source::PointerAssign(pointer, ..) => self.change(pointer, true),
            Source::Allocate(allocate) => allocate.objects.iter().for_each(|object| self.change(&object.0, true)),
            Source::Deallocate(objects, _) => objects.iter().for_each(|object| self.change(object, true)),
            Source::Intrinsic(_, args) => args.iter().flatten().for_each(|arg| self.change(arg, true)),
            Source::Io(_) => expressions.iter().for_each(|item| self.change(item, false)),
            Source::Call(call) => self.call(program, call),
            Source::Do(control, _) => drop(self.named.entry(control.variable).or_insert(control.span)),
            Source::Associate(names, _) => {
                self.declared.extend(names.iter().map(|name| name.0));
                names.iter().for_each(|name| self.change(&name.1, false));
            }
            Source::Block(locals, _) => {
                self.declared.extend(locals);
                expressions.extend(locals.iter().flat_map(|&local| program.symbols[local].specification()));
            }
            Source::Omp(construct) => {
                self.teams = self.teams.or(Some(&**construct).filter(|inner| inner.leaf == Leaf::Teams));
                construct.atomic.iter().for_each(|atomic| self.change(&atomic.target, false));
                for clause in construct.clauses.iter().filter(|clause| clause.privatises()) {
                    let is_copied_out = !matches!(clause.kind, ClauseKind::Private | ClauseKind::Firstprivate);
                    self.reseated.extend(clause.items.iter().filter_map(sema::Expr::root));
                    self.defined.extend(clause.items.iter().filter_map(sema::Expr::root).filter(|_| is_copied_out));
                }
            }
            _ => {}
        }
        for expression in expressions {
            expression.walk(&mut |part| match &part.kind {
                ExprKind::Symbol(id) => drop(self.named.entry(*id).or_insert(part.span)),
                ExprKind::Call(call) => self.call(program, call),
                ExprKind::Let(bindings, _) => self.declared.extend(bindings.iter().map(|binding| binding.0)),
                ExprKind::ImpliedDo(_, control) => drop(self.named.entry(control.variable).or_insert(control.span)),
                _ => {}
            });
        }
    }
}
