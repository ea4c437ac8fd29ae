//! `do concurrent`, as a loop nest or as an OpenMP construct.

use super::Body;
use crate::omp;
use crate::options::Concurrency;
use fortile_openmp::{Leaf, Mapping, Terms};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{self, IndexHeader, Locality, LoopKind, Name};
use fortile_syntax::omp::{Argument, Clause, Directive, Item};
use fortile_tree::affine::Affine;
use fortile_tree::effects::{Effect, Effects};
use fortile_tree::{Attrs, Call, Expr, ExprKind, Intrinsic, Shape, Stmt, StmtKind, Subscript, SymbolId, Type};

/// Whether `subscript` differs for each value of `index`, given that the rest is constant.
fn follows(subscript: &Expr, index: SymbolId) -> bool {
    Affine::read(subscript, &mut Expr::as_symbol).is_some_and(|form| form.unknowns().eq([index]))
}

impl Body<'_, '_> {
    pub fn serially<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.flow.is_serial, true);
        let result = work(self);
        self.flow.is_serial = outer;
        result
    }

    pub fn do_concurrent(
        &mut self,
        header: &IndexHeader,
        locality: &[Locality],
        written: &[ast::Stmt],
        span: Span,
    ) -> Fallible<StmtKind> {
        let known = self.diagnostics().len();
        let indices = self.indices(header)?;
        let nest = self
            .serially(|this| this.binding(&indices, |this| this.in_order(header, &indices, locality, written, span)))?
            .at(span);
        if self.flow.is_serial
            || self.exprs.typer.options.concurrency == Concurrency::Serial
            || self.diagnostics().len() > known
        {
            return Ok(nest.kind);
        }
        if let Some((place, reason)) = self.obstacle(&nest, locality) {
            let warning = Diagnostic::warning(span, "this loop runs on one thread").with_note(place, reason);
            self.diagnostics()
                .push(warning.with_help("name each variable that it sets in 'local', 'shared' or 'reduce'"));
            return Ok(nest.kind);
        }
        let indices = self.indices(header)?;
        let construct =
            self.serially(|this| this.binding(&indices, |this| this.in_parallel(header, locality, written, span)))?;
        Ok(StmtKind::Block(indices, vec![construct.at(span)]))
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
            for effect in Effects::by_interfaces(self.program()).of_statement(statement) {
                match effect {
                    Effect::Uses(used) if used.may_change() => changed.extend(used.designator()),
                    Effect::Declares(variable) => own.push(variable),
                    Effect::Uses(_) | Effect::Aliases(..) | Effect::Calls(_) | Effect::Does(_) => {}
                }
            }
        });
        let named: Vec<&String> = locality.iter().flat_map(Locality::variables).map(|name| &name.text).collect();
        let is_apart = |target: &Expr| {
            let has = |index: SymbolId| {
                std::iter::successors(Some(target), |part| part.parent()).any(|part| {
                    matches!(&part.kind, ExprKind::Index(_, subscripts)
                        if subscripts.iter().any(|subscript| matches!(subscript, Subscript::Value(value) if follows(value, index))))
                })
            };
            let is_declared =
                target.root().is_some_and(|root| own.contains(&root) || named.contains(&&self.symbol(root).name));
            is_declared || indices.into_iter().flatten().all(|&index| has(index))
        };
        let shared = changed.into_iter().find(|target| !is_apart(target));
        let shared = shared.map(|target| (target.span, "several iterations may set this".into()));
        shared.or(transfer.map(|span| (span, "the effects of this are not known".into())))
    }

    /// The loops are counted ones, around a `do concurrent` of one iteration that keeps the mask and the locality.
    fn in_parallel(
        &mut self,
        header: &IndexHeader,
        locality: &[Locality],
        written: &[ast::Stmt],
        span: Span,
    ) -> Fallible<StmtKind> {
        let statement = |name, kind| ast::Stmt { label: None, name, kind, span };
        let point = Box::new(IndexHeader { ty: None, indices: Vec::new(), mask: header.mask.clone() });
        let point = LoopKind::Concurrent { header: point, locality: locality.to_vec() };
        let name = self.flow.enclosing.last().and_then(|own| own.name.clone()).map(|text| Name { text, span });
        let mut nest = statement(name, ast::StmtKind::Do(point, written.to_vec()));
        for control in &header.indices {
            nest = statement(None, ast::StmtKind::Do(LoopKind::Counted(Box::new(control.clone())), vec![nest]));
        }
        let depth = ast::ExprKind::Integer(ast::Literal { digits: header.indices.len().to_string(), kind: None });
        let mut clauses = vec![Clause::new(Terms::Collapse(ast::Expr { kind: depth, span }), Vec::new(), span)];
        let is_on_device = self.exprs.typer.options.concurrency == Concurrency::Device;
        for specification in locality {
            match specification {
                Locality::Reduce(_, clause) => clauses.push(Clause::clone(clause)),
                // A scalar that one iteration sets must come back.
                Locality::Shared(names) if is_on_device => {
                    let items = names.iter().map(|name| Item::Expr(name.clone().into())).collect();
                    clauses.push(Clause::new(Terms::Map(Mapping::default()), items, span));
                }
                _ => {}
            }
        }
        let outer: &[Leaf] = if is_on_device { &[Leaf::Target, Leaf::Teams, Leaf::Distribute] } else { &[] };
        let leaves = [outer, &[Leaf::Parallel, Leaf::Do]].concat();
        self.executable_directive(
            &Directive { leaves, argument: Argument::None, clauses, text: String::new(), span },
            &[nest],
        )
    }

    /// The variables of which each iteration has its own, and the statements that give some of them their values.
    fn locals(&mut self, locality: &[Locality], span: Span) -> Fallible<(Vec<SymbolId>, Vec<Stmt>)> {
        let (mut locals, mut copies) = (Vec::new(), Vec::new());
        for specification in locality {
            // Run in order, the iterations reduce into the variable itself.
            specification.variables().iter().try_for_each(|name| self.exprs.variable(name).map(drop))?;
            for name in specification.own_variables() {
                let (outer, local) = (self.exprs.variable(name)?, self.exprs.statement_entity(name)?);
                let attrs =
                    self.symbol(outer).attrs & (Attrs::POINTER | Attrs::TARGET | Attrs::CONTIGUOUS | Attrs::VOLATILE);
                if self.symbol(outer).has(Attrs::ALLOCATABLE) {
                    return fail(name.span, "an allocatable cannot be local to the iterations");
                }
                let shape = self.shape_of_copy(outer, name.span);
                let copy = self.exprs.symbol_mut(local);
                (copy.shape, copy.attrs) =
                    (shape, if attrs.contains(Attrs::POINTER) { attrs } else { attrs - Attrs::CONTIGUOUS });
                locals.push(local);
                if let Locality::LocalInit(_) = specification {
                    let [to, from] = [local, outer].map(|id| self.exprs.symbol_expr(id, span));
                    let is_pointer = attrs.contains(Attrs::POINTER);
                    copies.push(
                        if is_pointer {
                            StmtKind::PointerAssign(to, Vec::new(), from)
                        } else {
                            StmtKind::Assign(to, from)
                        }
                        .at(span),
                    );
                }
            }
        }
        Ok((locals, copies))
    }

    /// The bounds are those that the array has, whatever has become of the variables in its declaration.
    fn shape_of_copy(&self, array: SymbolId, span: Span) -> Shape {
        let own = self.symbol(array);
        if own.has(Attrs::POINTER) || own.static_bounds().is_some() {
            return own.shape.clone();
        }
        let bound = |inquiry: Intrinsic, dim: usize| {
            let args = vec![
                Some(self.exprs.symbol_expr(array, span)),
                Some(Expr::integer(dim as i64, Type::INDEX, span)),
                None,
            ];
            Expr::scalar(ExprKind::Intrinsic(inquiry, args), Type::INDEX, span)
        };
        Shape::Explicit(
            (1..=own.shape.rank())
                .map(|dim| (bound(Intrinsic::Lbound, dim), Some(bound(Intrinsic::Ubound, dim))))
                .collect(),
        )
    }

    /// Under `default(none)` each variable from outside needs a locality. `own` are the indices and the local copies.
    fn check_all_listed(&self, locality: &[Locality], own: &[SymbolId], body: &[Stmt]) -> Fallible {
        let Some(&Locality::DefaultNone(span)) = locality.iter().find(|one| matches!(one, Locality::DefaultNone(_)))
        else {
            return Ok(());
        };
        let listed = locality.iter().flat_map(Locality::variables);
        let listed: Vec<SymbolId> =
            listed.filter_map(|name| self.exprs.typer.table.symbol(self.exprs.lookup(&name.text)?)).collect();
        match omp::uses_in(self.exprs.typer, body).into_iter().find(|(id, _)| !own.contains(id) && !listed.contains(id))
        {
            Some((id, place)) => {
                let error =
                    Diagnostic::error(span, format!("default(none) needs a locality for '{}'", self.symbol(id).name));
                Err(error
                    .with_note(place, "it is used here")
                    .with_help("name it in 'local', 'local_init', 'shared' or 'reduce'"))
            }
            None => Ok(()),
        }
    }

    fn in_order(
        &mut self,
        header: &IndexHeader,
        indices: &[SymbolId],
        locality: &[Locality],
        written: &[ast::Stmt],
        span: Span,
    ) -> Fallible<StmtKind> {
        let ((mut loops, mask), (locals, mut body)) =
            (self.index_loops(header, indices)?, self.locals(locality, span)?);
        let (iteration, mut frozen) = (self.binding(&locals, |this| this.loop_body(written, span)), Vec::new());
        // With no index it is the point inside a parallel loop, which has been checked as a whole.
        if !indices.is_empty() {
            self.check_all_listed(locality, &[indices, &locals].concat(), &iteration)?;
        }
        body.extend(iteration);
        let mut nest = StmtKind::Block(locals, body).at(span);
        if mask.is_some() {
            nest = StmtKind::If(vec![(mask, vec![nest])]).at(span);
        }
        while let Some(mut control) = loops.pop() {
            for bound in [&mut control.lower, &mut control.upper, &mut control.step]
                .into_iter()
                .filter(|bound| bound.as_constant().is_none())
            {
                let (name, value) = self.frozen(bound.clone());
                *bound = self.exprs.symbol_expr(name, span);
                frozen.push((name, value));
            }
            nest = StmtKind::Do(control, vec![nest]).at(span);
        }
        Ok(StmtKind::Associate(
            frozen,
            vec![StmtKind::Block(indices.iter().rev().copied().collect(), vec![nest]).at(span)],
        ))
    }
}
