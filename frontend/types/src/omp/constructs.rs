//! Builds the constructs of an executable directive around its body.

use super::allocators::make_own_allocators;
use super::clauses::ListRule;
use super::splitting::Splitter;
use crate::body::Body;
use fortile_openmp::{ActionTime, Association, Binding, ClauseKind, Leaf, List, Pending, Severity, Terms};
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};
use fortile_syntax::ast;
use fortile_syntax::omp::{Argument, Directive};
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Constant, Stmt, StmtKind};

fn no_code() -> StmtKind {
    StmtKind::Block(Vec::new(), Vec::new())
}

/// An assumption permits things and requires none.
pub(super) fn process_assumptions(clauses: &mut Pending<Clause>) {
    use ClauseKind::{Absent, Contains, Holds, NoOpenmp, NoOpenmpRoutines, NoParallelism};
    clauses.take_any(&[Absent, Contains, Holds, NoOpenmp, NoOpenmpRoutines, NoParallelism]);
}

impl Body<'_, '_> {
    pub(crate) fn executable_directive(&mut self, directive: &Directive, body: &[ast::Stmt]) -> Fallible<StmtKind> {
        match directive.leaves[0] {
            Leaf::Metadirective | Leaf::BeginMetadirective => return self.metadirective(directive, body),
            Leaf::Allocate | Leaf::Allocators => return self.allocate_with(directive, body),
            Leaf::Section => return fail(directive.span, "'section' must stand directly inside 'sections'"),
            _ => {}
        }
        let leaves = self.leaves_of(directive);
        let Some(mut leaves) = self.recover(leaves) else { return Ok(no_code()) };
        let depth = self.exprs.constructs.len();
        for leaf in &mut leaves {
            settle_binding(leaf, self.exprs.constructs.last().copied());
            self.exprs.constructs.push(leaf.leaf);
        }
        let errors = self.diagnostics().len();
        let innermost = self.with_body(leaves.pop().expect("a directive has a leaf"), body);
        self.exprs.constructs.truncate(depth);
        if self.diagnostics()[errors..].iter().any(Diagnostic::is_error) {
            return Ok(no_code());
        }
        let mut built = innermost?;
        while let Some(outer) = leaves.pop() {
            built = complete(Construct { body: vec![built.at(directive.span)], ..outer });
        }
        Ok(built)
    }

    pub(crate) fn utility_in_specification(&mut self, directive: &Directive) -> Fallible {
        match self.executable_directive(directive, &[])? {
            StmtKind::Omp(_) => fail(directive.span, "'at(execution)' cannot stand among declarations"),
            _ => Ok(()),
        }
    }

    /// From the outermost in, without bodies.
    fn leaves_of(&mut self, directive: &Directive) -> Fallible<Vec<Construct>> {
        self.exprs.check_clause_list(directive)?;
        let clauses = self.exprs.typed_clauses(directive)?;
        let default_mappers = self.exprs.default_mappers()?;
        let splitter = Splitter::new(self.program(), default_mappers, &directive.leaves, directive.span);
        let mut leaves = splitter.split(clauses)?;
        leaves[0].list =
            self.exprs.list(directive.list(), ListRule::of_directive(directive.leaves[0], List::Locators))?;
        if let Argument::Lock(name) = &directive.argument {
            leaves[0].name = Some(name.text.clone());
        }
        Ok(leaves)
    }

    /// The construct, or the statement that takes its place.
    fn with_body(&mut self, mut construct: Construct, written: &[ast::Stmt]) -> Fallible<StmtKind> {
        match construct.leaf {
            Leaf::Sections => construct.body = self.sections(written, construct.span),
            Leaf::Atomic => self.atomic(&mut construct, written)?,
            Leaf::Dispatch => return self.dispatch(&construct, written),
            Leaf::Error if !matches!(construct.terms(ClauseKind::At), Some(Terms::At(ActionTime::Execution))) => {
                return self.error_at_compilation(&construct).map(|()| no_code());
            }
            Leaf::Assume | Leaf::Nothing => {
                let mut clauses = Pending::new(construct.leaf, &construct.clauses);
                process_assumptions(&mut clauses);
                return clauses.finish().map(|()| StmtKind::Block(Vec::new(), self.block(written)));
            }
            leaf if leaf.association() == Association::Loop => {
                construct.body = self.associated_loop(&construct, written)?;
                if leaf == Leaf::Tile || construct.clause(ClauseKind::Partial).is_some() {
                    return self.transform(construct);
                }
            }
            _ => construct.body = self.block(written),
        }
        Ok(complete(construct))
    }

    fn associated_loop(&mut self, construct: &Construct, written: &[ast::Stmt]) -> Fallible<Vec<Stmt>> {
        let mut body = self.block(written);
        if let Some(Stmt { kind: StmtKind::Label(exit), .. }) =
            body.pop_if(|last| matches!(last.kind, StmtKind::Label(_)))
        {
            let mut leaving = None;
            body.iter().for_each(|statement| {
                statement
                    .walk(&mut |inner| leaving = leaving.or(inner.jump_targets().contains(&exit).then_some(inner.span)))
            });
            if let Some(span) = leaving {
                return fail(span, format!("this branches out of an OpenMP '{}' loop", construct.leaf.name()));
            }
        }
        body.retain(|statement| !matches!(statement.kind, StmtKind::Label(_)));
        match (&body[..], written) {
            ([Stmt { kind: StmtKind::Do(..), .. }], _) => Ok(body),
            ([Stmt { kind: StmtKind::Omp(inner), .. }], _) if inner.leaf == Leaf::Unroll => {
                fail(inner.span, "only 'unroll partial' leaves a loop for another directive")
            }
            (_, [ast::Stmt { kind: ast::StmtKind::Do(ast::LoopKind::Concurrent { .. }, _), span, .. }]) => {
                unsupported(*span, "an OpenMP directive on 'do concurrent'")
            }
            _ => fail(construct.span, format!("'{}' must be followed by a counted do loop", construct.leaf.name())),
        }
    }

    fn sections(&mut self, written: &[ast::Stmt], span: Span) -> Vec<Stmt> {
        let is_divider = |statement: &ast::Stmt| matches!(&statement.kind, ast::StmtKind::Omp(directive, _) if directive.leaves == [Leaf::Section]);
        let parts = written.split(is_divider).filter(|part| !part.is_empty());
        parts
            .map(|part| Construct { body: self.block(part), ..Construct::new(Leaf::Section, span) }.at_own_span())
            .collect()
    }

    fn error_at_compilation(&mut self, construct: &Construct) -> Fallible {
        let mut clauses = Pending::new(construct.leaf, &construct.clauses);
        clauses.take(ClauseKind::At);
        let message = clauses.take_one(ClauseKind::Message).and_then(|clause| clause.terms.value());
        let severity = clauses.take_one(ClauseKind::Severity).map(|clause| &clause.terms);
        clauses.finish()?;
        let message = message.map(|text| self.exprs.constant(text)).transpose()?;
        let text =
            message.as_ref().and_then(Constant::as_text).map_or("'error' directive".into(), String::from_utf8_lossy);
        if !matches!(severity, Some(Terms::Severity(Severity::Warning))) {
            return fail(construct.span, text);
        }
        self.diagnostics().push(Diagnostic::warning(construct.span, text));
        Ok(())
    }
}

fn complete(mut construct: Construct) -> StmtKind {
    make_own_allocators(&mut construct);
    StmtKind::Omp(Box::new(construct))
}

fn settle_binding(construct: &mut Construct, parent: Option<Leaf>) {
    if construct.leaf == Leaf::Loop && construct.clause(ClauseKind::Bind).is_none() {
        let binding = match parent {
            Some(Leaf::Teams) => Binding::Teams,
            Some(Leaf::Parallel) => Binding::Parallel,
            _ => Binding::Thread,
        };
        construct.clauses.push(Clause::implicit(Terms::Bind(binding), Vec::new(), construct.span));
    }
}
