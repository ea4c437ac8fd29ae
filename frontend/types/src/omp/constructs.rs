//! Builds the constructs of an executable directive around its body.

use super::*;
use crate::analyser::Analyser;
use fortile_source::{Diagnostic, Fallible, fail, unsupported};
use fortile_syntax::ast;

impl Analyser<'_> {
    pub(crate) fn executable_directive(&mut self, directive: &Directive, body: &[ast::Stmt]) -> Fallible<StmtKind> {
        match directive.leaves[0] {
            Leaf::Metadirective | Leaf::BeginMetadirective => return self.metadirective(directive, body),
            Leaf::Allocate | Leaf::Allocators => return self.allocate_with(directive, body),
            Leaf::Section => return fail(directive.span, "'section' must stand directly inside 'sections'"),
            _ => {}
        }
        let mut leaves = match self.split(directive) {
            Ok(leaves) => leaves,
            Err(error) => {
                self.diagnostics.push(error);
                return Ok(StmtKind::Block(Vec::new(), Vec::new()));
            }
        };
        self.take_argument(&mut leaves[0], directive)?;
        let depth = self.omp.enclosing.len();
        for leaf in &mut leaves {
            self.settle_binding(leaf);
            let outcome = nesting::check(leaf, &self.omp.enclosing);
            self.recover(outcome);
            self.omp.enclosing.push(leaf.clone());
        }
        let mut innermost = leaves.pop().expect("a directive has a leaf");
        let errors = self.diagnostics.len();
        let outcome = self.fill(&mut innermost, body);
        self.omp.enclosing.truncate(depth);
        if errors < self.diagnostics.len() {
            return Ok(StmtKind::Block(Vec::new(), Vec::new()));
        }
        allocators::make_own_allocators(&mut innermost);
        let mut built = outcome?.unwrap_or_else(|| StmtKind::Omp(Box::new(innermost)));
        while let Some(mut outer) = leaves.pop() {
            outer.body = vec![built.at(directive.span)];
            allocators::make_own_allocators(&mut outer);
            built = StmtKind::Omp(Box::new(outer));
        }
        check_depth(&built).map(|()| built)
    }

    fn take_argument(&mut self, construct: &mut Construct, directive: &Directive) -> Fallible {
        match (construct.leaf, &directive.argument.concat()[..]) {
            (Leaf::Depobj, []) => return fail(directive.span, "'depobj' needs the object in parentheses"),
            (Leaf::Depobj, [_]) if construct.clauses.len() != 1 => {
                return fail(directive.span, "'depobj' takes exactly one of 'depend', 'update' and 'destroy'");
            }
            (_, []) => {}
            (Leaf::Critical, [name]) => construct.name = Some(name.text.clone()),
            (Leaf::Flush | Leaf::Depobj, list) => {
                let items = self.locators(list)?;
                if construct.leaf == Leaf::Depobj
                    && !matches!(&items[..], [object] if object.ty == Type::INDEX && object.rank == 0)
                {
                    return fail(list[0].span, "expected one scalar variable of kind omp_depend_kind");
                }
                construct.clauses.push(Clause { items, ..Clause::new(ClauseKind::Shared, directive.span) });
            }
            (leaf, [first, ..]) => return fail(first.span, format!("'{}' takes no such argument", leaf.name())),
        }
        let needs: &[ClauseKind] = match construct.leaf {
            Leaf::TargetEnterData | Leaf::TargetExitData => &[ClauseKind::Map],
            Leaf::TargetData => &[ClauseKind::Map, ClauseKind::UseDeviceAddr, ClauseKind::UseDevicePtr],
            Leaf::TargetUpdate => &[ClauseKind::To, ClauseKind::From],
            Leaf::Tile => &[ClauseKind::Sizes],
            Leaf::Scan => &[ClauseKind::Inclusive, ClauseKind::Exclusive],
            Leaf::Taskwait if construct.clause(ClauseKind::Nowait).is_some() => &[ClauseKind::Depend],
            _ => &[],
        };
        if !needs.is_empty() && !needs.iter().any(|&kind| construct.clause(kind).is_some()) {
            return fail(
                directive.span,
                format!(
                    "this needs a '{}' clause",
                    needs.iter().map(|kind| kind.name()).collect::<Vec<_>>().join("' or '")
                ),
            );
        }
        let forbidden = match construct.leaf {
            Leaf::TargetEnterData => ["from", "release", "delete"],
            Leaf::TargetExitData => ["to", "alloc", "close"],
            _ => ["release", "delete", "delete"],
        };
        match construct
            .clauses
            .iter()
            .filter(|clause| clause.kind == ClauseKind::Map)
            .find_map(|clause| Some((clause.span, forbidden.iter().find(|word| clause.says(word))?)))
        {
            Some((span, word)) => fail(span, format!("'{word}' is not a map type of '{}'", construct.leaf.name())),
            None => Ok(()),
        }
    }

    fn settle_binding(&self, construct: &mut Construct) {
        if construct.leaf == Leaf::Loop && construct.clause(ClauseKind::Bind).is_none() {
            let binding = match self.omp.enclosing.last().map(|outer| outer.leaf) {
                Some(Leaf::Teams) => "teams",
                Some(Leaf::Parallel) => "parallel",
                _ => "thread",
            };
            construct
                .clauses
                .push(Clause { words: vec![binding.into()], ..Clause::new(ClauseKind::Bind, construct.span) });
        }
    }

    /// Returns a statement if that replaces the construct.
    fn fill(&mut self, construct: &mut Construct, written: &[ast::Stmt]) -> Fallible<Option<StmtKind>> {
        match construct.leaf {
            Leaf::Sections => construct.body = self.sections(written, construct.span),
            Leaf::Atomic => self.atomic(construct, written)?,
            Leaf::Dispatch => return self.dispatch(construct, written).map(Some),
            Leaf::Error => return self.error_directive(construct),
            // An assumption permits and requires nothing.
            Leaf::Assume | Leaf::Nothing => return Ok(Some(StmtKind::Block(Vec::new(), self.block(written)))),
            leaf if leaf.association() == Association::Loop => {
                construct.body = self.associated_loop(construct, written)?;
                if matches!(leaf, Leaf::Tile | Leaf::Unroll) {
                    return self.transform(construct);
                }
            }
            _ => construct.body = self.block(written),
        }
        Ok(None)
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

    pub(super) fn error_directive(&mut self, construct: &Construct) -> Fallible<Option<StmtKind>> {
        let says = |kind: ClauseKind, word: &str| construct.clause(kind).is_some_and(|clause| clause.says(word));
        if says(ClauseKind::At, "execution") {
            return Ok(None);
        }
        let message =
            construct.clause(ClauseKind::Message).map(|clause| self.constant(&clause.values[0])).transpose()?;
        let text =
            message.as_ref().and_then(Constant::as_text).map_or("'error' directive".into(), String::from_utf8_lossy);
        if !says(ClauseKind::Severity, "warning") {
            return fail(construct.span, text);
        }
        self.diagnostics.push(Diagnostic::warning(construct.span, text));
        Ok(Some(StmtKind::Block(Vec::new(), Vec::new())))
    }
}

fn check_depth(built: &StmtKind) -> Fallible {
    let StmtKind::Omp(construct) = built else { return Ok(()) };
    let found = construct.loops().len();
    for clause in
        construct.clauses.iter().filter(|clause| matches!(clause.kind, ClauseKind::Collapse | ClauseKind::Ordered))
    {
        if let Some(wanted) = construct.count(clause.kind).filter(|&wanted| wanted > found) {
            let error = Diagnostic::error(
                clause.span,
                format!("'{}({wanted})' needs {wanted} nested loops, but there are only {found}", clause.kind.name()),
            );
            return Err(error.with_help(format!("at most {found} is allowed here")));
        }
    }
    if let Some(depth) = construct.count(ClauseKind::Ordered).filter(|&depth| construct.rectangular_depth() < depth) {
        return fail(construct.span, format!("with 'ordered({depth})' no loop's bounds may depend on another's index"));
    }
    if construct
        .count(ClauseKind::Ordered)
        .zip(construct.count(ClauseKind::Collapse))
        .is_some_and(|(ordered, collapsed)| ordered < collapsed)
    {
        return fail(construct.span, "'ordered(n)' must cover at least the collapsed loops");
    }
    if construct
        .count(ClauseKind::Simdlen)
        .zip(construct.count(ClauseKind::Safelen))
        .is_some_and(|(length, safe)| length > safe)
    {
        return fail(construct.span, "'simdlen' cannot exceed 'safelen'");
    }
    match &construct.body[..] {
        [inner] if inner.span == construct.span => check_depth(&inner.kind),
        _ => Ok(()),
    }
}
