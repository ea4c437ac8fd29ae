//! Finds private variables that are read before anything can have set them.

use crate::*;

pub fn check(program: &Program) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for statement in procedures(program).flat_map(|procedure| statements(&procedure.body)) {
        let StmtKind::Omp(construct) = &statement.kind else { continue };
        for clause in
            construct.clauses.iter().filter(|clause| clause.kind == ClauseKind::Private && !clause.says("implicit"))
        {
            for id in clause.items.iter().filter_map(Expr::as_symbol) {
                let symbol = &program.symbols[id];
                // A pointer or a procedure that is called may set it out of sight.
                let is_plain = symbol.data_type().is_plain()
                    && !symbol.has(Attrs::INDIRECT | Attrs::TARGET | Attrs::CAPTURED | Attrs::EQUIVALENCED);
                if let Err(Some(span)) =
                    first_use(&construct.body, id).or_else(|read| if is_plain { Err(read) } else { Ok(()) })
                {
                    let warning = Diagnostic::warning(
                        span,
                        format!("'{}' is private, and is read before it is set", symbol.name),
                    );
                    let help = "'firstprivate' copies its value in, and 'reduction' gathers one from all threads";
                    warnings.push(
                        warning.with_note(clause.span, "this gives each thread one with no value").with_help(help),
                    );
                }
            }
        }
    }
    warnings
}

fn read_in(expr: &Expr, id: SymbolId) -> Option<Span> {
    match &expr.kind {
        _ if expr.root() == Some(id) => Some(expr.span),
        ExprKind::Intrinsic(intrinsic, _)
            if intrinsic.category() == Category::Inquiry || *intrinsic == Intrinsic::Merge =>
        {
            None
        }
        ExprKind::Call(_) | ExprKind::ImpliedDo(..) | ExprKind::Binary(Operator::And | Operator::Or, ..) => None,
        _ => expr.operands().into_iter().find_map(|operand| read_in(operand, id)),
    }
}

/// Stops at the first mention, or the first jump, with the place if that is sure to be a read.
fn first_use(block: &[Stmt], id: SymbolId) -> Result<(), Option<Span>> {
    for statement in block {
        let (evaluated, entered): (Vec<&Expr>, Option<&[Stmt]>) = match &statement.kind {
            StmtKind::Assign(target, value) => {
                ([value].into_iter().chain(target.operands().into_iter().skip(1)).collect(), None)
            }
            StmtKind::If(branches) => (branches.iter().take(1).filter_map(|branch| branch.0.as_ref()).collect(), None),
            StmtKind::Do(control, body) => {
                (control.bounds().into(), Some(&body[..]).filter(|_| control.variable != id))
            }
            StmtKind::Omp(inner) if inner.is_loop() && !inner.clauses.iter().any(|clause| clause.names(id)) => {
                (Vec::new(), Some(&inner.body))
            }
            _ => (Vec::new(), None),
        };
        if let Some(span) = evaluated.into_iter().find_map(|part| read_in(part, id)) {
            return Err(Some(span));
        }
        entered.map_or(Ok(()), |inner| first_use(inner, id))?;
        let stops = |inner: &&Stmt| {
            !inner.jump_targets().is_empty()
                || matches!(&inner.kind, StmtKind::Do(control, _) if control.variable == id)
                || matches!(inner.kind, StmtKind::Io(_))
                || inner.expressions().iter().any(|part| part.mentions(id))
        };
        if statements(std::slice::from_ref(statement)).iter().any(stops) {
            return Err(None);
        }
    }
    Ok(())
}
