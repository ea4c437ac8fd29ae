//! Nests executable statements into their constructs and directives.

use crate::ast::{BlockNumber, Branch, Declaration, Expr, Label, Stmt, StmtKind};
use crate::classify::{Context, Line};
use crate::omp::{Argument, Directive};
use crate::units::{Builder, Classified};
use fortile_openmp::{Association, ClauseKind, Leaf};
use fortile_source::Diagnostic;

impl Builder<'_> {
    /// Reads statements until one closes the block, or through the one labelled `last`.
    pub fn block(&mut self, last: Option<Label>) -> Vec<Stmt> {
        let mut block = Vec::new();
        self.closed_label = None;
        while self.statement(&mut block) && (last.is_none() || self.closed_label != last) {}
        block
    }

    /// Returns false, having read nothing, at a line that closes or divides a block.
    fn statement(&mut self, block: &mut Vec<Stmt>) -> bool {
        let Some(next) = self.next(Context::Body) else { return false };
        let Classified { label, ref name, span, .. } = next;
        let mut stmt = Stmt { label, name: name.clone(), kind: StmtKind::Continue, span };
        self.depth += 1;
        let after = match next.line {
            Line::Simple(kind) => {
                (stmt.kind, self.closed_label) = (kind, label);
                None
            }
            Line::Open(kind, last) => {
                stmt.kind = kind;
                self.fill(&mut stmt, last)
            }
            Line::Structure(name, fields) => {
                block.extend(self.structure(name, fields, span));
                self.depth -= 1;
                return true;
            }
            Line::Records(declarations) => {
                block.extend(self.record(declarations, span));
                self.depth -= 1;
                return true;
            }
            Line::Directive(directive) => {
                stmt.kind = self.directive(directive);
                None
            }
            _ => {
                self.put_back(next);
                self.depth -= 1;
                return false;
            }
        };
        self.depth -= 1;
        let stmt = under_allocate_directives(stmt, block);
        block.push(stmt);
        block.extend(after);
        true
    }

    /// Reads a construct's blocks. Returns the label of its `end` if a jump there leaves the construct.
    fn fill(&mut self, stmt: &mut Stmt, last: Option<Label>) -> Option<Stmt> {
        let keyword = match &mut stmt.kind {
            StmtKind::Declaration(declaration) => {
                self.fill_declaration(declaration, stmt.span);
                return None;
            }
            StmtKind::Do(_, body) => {
                *body = self.block(last);
                if last.is_none() || self.closed_label != last {
                    let closing = self.next_if(|line| matches!(line, Line::End("do", _)));
                    let last = closing.as_ref().map(|line| Stmt {
                        label: line.label,
                        name: None,
                        kind: StmtKind::Continue,
                        span: line.span,
                    });
                    closing.into_iter().for_each(|line| self.put_back(line));
                    self.end("do", stmt.name.as_ref(), stmt.span);
                    body.extend(last);
                }
                return None;
            }
            StmtKind::If(branches) => {
                self.branches(branches, |line| matches!(line, Line::Else(_)));
                "if"
            }
            StmtKind::Where(branches) => {
                self.branches(branches, |line| matches!(line, Line::ElseWhere(_)));
                "where"
            }
            StmtKind::Select(_, cases) => {
                while let Some(Line::Case(values)) =
                    self.next_if(|line| matches!(line, Line::Case(_))).map(|next| next.line)
                {
                    cases.push((values, self.block(None)));
                }
                "select"
            }
            StmtKind::SelectType(selection) | StmtKind::SelectRank(selection) => {
                while let Some(Line::Guard(guard)) =
                    self.next_if(|line| matches!(line, Line::Guard(_))).map(|next| next.line)
                {
                    selection.cases.push((guard, self.block(None)));
                }
                "select"
            }
            StmtKind::Critical(_, body) => {
                *body = self.block(None);
                "critical"
            }
            StmtKind::Forall(_, body) => {
                *body = self.block(None);
                "forall"
            }
            StmtKind::Associate(_, body) => {
                *body = self.block(None);
                "associate"
            }
            StmtKind::Block(number, body) => {
                self.block_constructs += 1;
                *number = BlockNumber(self.block_constructs);
                *body = self.block(None);
                "block"
            }
            _ => unreachable!("no other statement opens a block"),
        };
        self.end(keyword, stmt.name.as_ref(), stmt.span)
    }

    fn branches(&mut self, branches: &mut Vec<Branch>, divides: fn(&Line) -> bool) {
        branches[0].1 = self.block(None);
        while branches.last().is_some_and(|branch| branch.0.is_some()) {
            let Some(Line::Else(condition) | Line::ElseWhere(condition)) = self.next_if(divides).map(|next| next.line)
            else {
                break;
            };
            branches.push((condition, self.block(None)));
        }
    }

    fn directive(&mut self, mut directive: Directive) -> StmtKind {
        let mut body = Vec::new();
        let association = directive.association();
        let mut needs_end = false;
        match association {
            Association::Declarative => return StmtKind::Declaration(Box::new(Declaration::Directive(directive))),
            Association::Standalone => {
                self.closed_label = None;
                return StmtKind::Omp(Box::new(directive), body);
            }
            Association::Loop => drop(self.statement(&mut body)),
            Association::Statement => {
                self.statement(&mut body);
                if directive.leaves == [Leaf::Atomic] && takes_second_statement(&directive, &body) {
                    self.statement(&mut body);
                }
            }
            Association::Block => {
                // A `block` construct is the whole region, and needs no end directive.
                let strict = self.next_if(|line| matches!(line, Line::Open(StmtKind::Block(..), _)));
                needs_end = strict.is_none() || directive.leaves.contains(&Leaf::Sections);
                if let Some(opening) = strict {
                    self.put_back(opening);
                    self.statement(&mut body);
                }
                if needs_end {
                    body.extend(self.block(None));
                }
            }
        }
        let closed = self.closed_label;
        // An end directive after a plain metadirective belongs to a `begin metadirective` around it.
        let closes = |line: &Line| matches!(line, Line::EndDirective(end) if directive.leaves != [Leaf::Metadirective] && end.name() == directive.name().trim_start_matches("begin "));
        match self.next_if(closes).map(|next| next.line) {
            Some(Line::EndDirective(end)) => self.merge_end(&mut directive, end),
            _ if needs_end => {
                self.mismatch(Diagnostic::error(
                    directive.span,
                    format!("this has no '!$omp end {}'", directive.name()),
                ));
            }
            _ => {}
        }
        self.closed_label = closed;
        StmtKind::Omp(Box::new(directive), body)
    }

    fn merge_end(&mut self, directive: &mut Directive, end: Directive) {
        let lock = |directive: &Directive| match &directive.argument {
            Argument::Lock(name) => Some(name.text.clone()),
            _ => None,
        };
        if lock(&end) != lock(directive) {
            self.mismatch(
                Diagnostic::error(end.span, "the name differs from that of the opening directive")
                    .with_note(directive.span, "opened here"),
            );
        }
        for clause in end.clauses {
            if !matches!(clause.kind, ClauseKind::Nowait | ClauseKind::Copyprivate) {
                self.mismatch(Diagnostic::error(
                    clause.span,
                    "only 'nowait' and 'copyprivate' may stand on an end directive",
                ));
            }
            directive.clauses.push(clause);
        }
    }
}

/// `atomic capture` covers two statements, unless it is the one `if` with an `else` that captures.
fn takes_second_statement(directive: &Directive, body: &[Stmt]) -> bool {
    let captures_in_else = matches!(body, [Stmt { kind: StmtKind::If(branches), .. }] if branches.len() == 2);
    directive.has(ClauseKind::Capture) && !captures_in_else
}

/// `allocate` directives are declarations, unless they are about the objects of an allocate statement that follows.
fn under_allocate_directives(mut stmt: Stmt, earlier: &mut Vec<Stmt>) -> Stmt {
    let StmtKind::Allocate(_, objects) = &stmt.kind else { return stmt };
    let roots: Vec<String> = objects.iter().filter_map(|object| object.expr()?.root_name()).collect();
    while let Some(Stmt { kind: StmtKind::Declaration(declaration), span, .. }) = earlier.last()
        && let Declaration::Directive(directive) = &**declaration
        && directive.leaves == [Leaf::Allocate]
        && directive
            .list()
            .iter()
            .all(|item| item.expr().and_then(Expr::root_name).is_some_and(|root| roots.contains(&root)))
    {
        let (label, span) = (stmt.label.take(), *span);
        stmt = Stmt { label, name: None, kind: StmtKind::Omp(Box::new(directive.clone()), vec![stmt]), span };
        earlier.pop();
    }
    stmt
}
