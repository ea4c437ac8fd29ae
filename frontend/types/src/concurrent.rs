//! `do concurrent`, as a loop nest or as an OpenMP construct.

use crate::analyser::Analyser;
use fortile_openmp::{Leaf, Mapping, Terms};
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, ArgValue, Locality, LoopKind};
use fortile_syntax::omp::{Argument, Clause, Directive, Item};
use fortile_tree::affine::Affine;
use fortile_tree::effects::{Effect, Effects};
use fortile_tree::{Call, Expr, ExprKind, Stmt, StmtKind, Subscript, SymbolId};

/// Where the iterations run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Concurrency {
    #[default]
    Serial,
    Host,
    Device,
}

/// Whether `subscript` differs for each value of `index`, given that the rest is constant.
fn follows(subscript: &Expr, index: SymbolId) -> bool {
    Affine::read(subscript, &mut Expr::as_symbol).is_some_and(|form| form.unknowns().eq([index]))
}

impl Analyser<'_> {
    pub fn serially<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.flow.is_serial, true);
        let result = work(self);
        self.flow.is_serial = outer;
        result
    }

    pub fn do_concurrent(
        &mut self,
        header: &[Arg],
        locality: &[Locality],
        written: &[ast::Stmt],
        span: Span,
    ) -> Fallible<StmtKind> {
        let known = self.diagnostics.len();
        let nest =
            self.serially(|this| this.in_construct(|this| this.in_order(header, locality, written, span)))?.at(span);
        if self.flow.is_serial || self.options.concurrency == Concurrency::Serial || self.diagnostics.len() > known {
            return Ok(nest.kind);
        }
        if let Some((place, reason)) = self.obstacle(&nest, locality) {
            let warning = Diagnostic::warning(span, "this loop runs on one thread").with_note(place, reason);
            self.diagnostics
                .push(warning.with_help("name each variable that it sets in 'local', 'shared' or 'reduce'"));
            return Ok(nest.kind);
        }
        self.serially(|this| this.in_construct(|this| this.in_parallel(header, locality, written, span)))
    }

    /// Iterations may all use one variable as scratch, each setting it before it reads it. Threads cannot.
    fn obstacle(&self, nest: &Stmt, locality: &[Locality]) -> Option<(Span, String)> {
        let (mut indices, mut own, mut changed, mut transfer) = (None, Vec::new(), Vec::new(), None);
        nest.walk(&mut |statement| {
            match &statement.kind {
                StmtKind::Block(variables, _) => indices = indices.or(Some(variables)),
                StmtKind::Do(control, _) => own.push(control.variable),
                StmtKind::Call(Call { signature: None, .. })
                | StmtKind::Intrinsic(..)
                | StmtKind::Io(_)
                | StmtKind::Omp(_) => {
                    transfer = transfer.or(Some(statement.span));
                    return;
                }
                _ => {}
            }
            for effect in Effects::by_interfaces(&self.program).of_statement(statement) {
                match effect {
                    Effect::Uses(used) if used.may_change() => changed.extend(used.designator()),
                    Effect::Declares(variable) => own.push(variable),
                    Effect::Uses(_) | Effect::Aliases(..) | Effect::Calls(_) | Effect::Does(_) => {}
                }
            }
        });
        let named: Vec<String> =
            locality.iter().flat_map(|clause| &clause.variables).filter_map(|arg| Some(arg.name()?.text)).collect();
        let is_apart = |target: &Expr| {
            let has = |index: SymbolId| {
                std::iter::successors(Some(target), |part| part.parent()).any(|part| {
                    matches!(&part.kind, ExprKind::Index(_, subscripts)
                        if subscripts.iter().any(|subscript| matches!(subscript, Subscript::Value(value) if follows(value, index))))
                })
            };
            let is_declared =
                target.root().is_some_and(|root| own.contains(&root) || named.contains(&self.symbol(root).name));
            is_declared || indices.into_iter().flatten().all(|&index| has(index))
        };
        let shared = changed.into_iter().find(|target| !is_apart(target));
        let shared = shared.map(|target| (target.span, "several iterations may set this".into()));
        shared.or(transfer.map(|span| (span, "the effects of this are not known".into())))
    }

    /// The loops are counted ones, around a `do concurrent` of one iteration that keeps the mask and the locality.
    fn in_parallel(
        &mut self,
        header: &[Arg],
        locality: &[Locality],
        written: &[ast::Stmt],
        span: Span,
    ) -> Fallible<StmtKind> {
        let indices: Vec<SymbolId> = self.index_header(header)?.0.iter().map(|control| control.variable).collect();
        let statement = |name, kind| ast::Stmt { label: None, name, kind, span };
        let mask = header.iter().filter(|arg| arg.keyword.is_none()).cloned().collect();
        let point = LoopKind::Concurrent { header: mask, locality: locality.to_vec() };
        let mut nest = statement(self.construct_name(span), ast::StmtKind::Do(point, written.to_vec()));
        for arg in header {
            if let (Some(variable), ArgValue::Range(Some(lower), Some(upper), step)) =
                (arg.keyword.clone(), arg.value.clone())
            {
                let control = ast::LoopControl { variable, lower, upper, step: step.map(|step| *step) };
                nest = statement(None, ast::StmtKind::Do(LoopKind::Counted(Box::new(control)), vec![nest]));
            }
        }
        let depth = ast::ExprKind::Integer(ast::Literal { digits: indices.len().to_string(), kind: None });
        let mut clauses = vec![Clause::new(Terms::Collapse(ast::Expr { kind: depth, span }), Vec::new(), span)];
        clauses.extend(locality.iter().filter_map(|clause| clause.reduction.clone()));
        let mut leaves = vec![Leaf::Parallel, Leaf::Do];
        if self.options.concurrency == Concurrency::Device {
            leaves.splice(0..0, [Leaf::Target, Leaf::Teams, Leaf::Distribute]);
            // A scalar that one iteration sets must come back.
            for shared in locality.iter().filter(|clause| clause.word.text == "shared") {
                let items = shared.variables.iter().filter_map(Arg::expr).cloned().map(Item::Expr).collect();
                clauses.push(Clause::new(Terms::Map(Mapping::default()), items, shared.word.span));
            }
        }
        let directive = Directive { leaves, argument: Argument::None, clauses, text: String::new(), span };
        let construct = self.executable_directive(&directive, &[nest])?;
        Ok(StmtKind::Block(indices, vec![construct.at(span)]))
    }

    fn in_order(
        &mut self,
        header: &[Arg],
        locality: &[ast::Locality],
        written: &[ast::Stmt],
        span: Span,
    ) -> Fallible<StmtKind> {
        let (mut loops, mask) = self.index_header(header)?;
        let indices: Vec<SymbolId> = loops.iter().map(|control| control.variable).collect();
        let (mut locals, mut body, mut frozen) = (Vec::new(), Vec::new(), Vec::new());
        for ast::Locality { word, variables: args, .. } in
            locality.iter().filter(|clause| clause.word.text != "default")
        {
            for name in args.iter().map(|arg| arg.name().map_or_else(|| fail(arg.span, "expected a variable"), Ok)) {
                let outer = name.as_ref().map_err(Clone::clone).and_then(|name| self.variable(name))?;
                match word.text.as_str() {
                    // Run in order, the iterations reduce into the variable itself.
                    "shared" | "reduce" => continue,
                    "local" | "local_init" if !self.symbol(outer).has_descriptor() => {}
                    "local" | "local_init" => {
                        return unsupported(word.span, "a local copy of a pointer or an assumed-shape array");
                    }
                    _ => {
                        return fail(
                            word.span,
                            "expected 'local', 'local_init', 'shared', 'reduce' or 'default(none)'",
                        );
                    }
                }
                let local = self.statement_entity(&name?)?;
                self.symbol_mut(local).shape = self.symbol(outer).shape.clone();
                locals.push(local);
                body.extend(
                    (word.text == "local_init").then(|| {
                        StmtKind::Assign(self.symbol_expr(local, span), self.symbol_expr(outer, span)).at(span)
                    }),
                );
            }
        }
        body.extend(self.loop_body(written, span));
        let mut nest = StmtKind::Block(locals, body).at(span);
        if mask.is_some() {
            nest = StmtKind::If(vec![(mask, vec![nest])]).at(span);
        }
        while let Some(mut control) = loops.pop() {
            for bound in [&mut control.lower, &mut control.upper, &mut control.step]
                .into_iter()
                .filter(|bound| bound.as_constant().is_none())
            {
                let (name, value) = self.frozen(bound.clone())?;
                *bound = self.symbol_expr(name, span);
                frozen.push((name, value));
            }
            nest = StmtKind::Do(control, vec![nest]).at(span);
        }
        Ok(StmtKind::Associate(frozen, vec![StmtKind::Block(indices, vec![nest]).at(span)]))
    }
}
