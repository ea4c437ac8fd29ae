//! Settles which way code goes that asks whether it runs on the host, as a context selector may.

use crate::replace_statements;
use fortile_hir::edit::Code;
use fortile_hir::{Block, Callee, Expr, Op, StmtKind};

/// A branch that is not taken goes, so that a device needs nothing that only the host calls.
pub fn settle(block: &mut Block, is_host: bool) {
    let asks = |expr: &Expr| expr.any(|part| matches!(part, Expr::Op(Op::IsOnHost, ..)));
    fn settled(expr: &Expr, is_host: bool) -> Expr {
        let own = |operand: &Expr| settled(operand, is_host);
        match expr {
            Expr::Op(Op::IsOnHost, ..) => is_host.into(),
            Expr::Op(op @ (Op::And | Op::Or | Op::Xor), _, operands) => {
                own(&operands[0]).binary(*op, own(&operands[1]))
            }
            Expr::Op(Op::Conditional, _, operands) => {
                own(&operands[0]).conditional(own(&operands[1]), own(&operands[2]))
            }
            Expr::Op(op, ty, operands) => Expr::Op(*op, *ty, operands.iter().map(own).collect()),
            _ => expr.clone(),
        }
    }
    replace_statements(block, &mut |mut statement| {
        let (mut code, mut has_asked) = (Code::new(statement.site), false);
        for expression in statement.expressions_mut().into_iter().filter(|expression| asks(expression)) {
            (*expression, has_asked) = (settled(expression, is_host), true);
        }
        match statement.kind {
            StmtKind::If(condition, then, otherwise) if has_asked => code.branch(condition, then, otherwise),
            StmtKind::Call { result, callee: Callee::Pointer(Expr::Function(variant)), args } => {
                code.call(result, variant, args)
            }
            kind => code.push(kind),
        }
        code.block
    });
}

#[cfg(test)]
mod tests {
    use super::settle;
    use fortile_hir::edit::Code;
    use fortile_hir::{Expr, Op, Routine, Site, Stmt, Ty};

    #[test]
    fn each_side_keeps_only_its_own_branch() {
        let call = |routine: Routine| {
            let mut code = Code::new(Site::default());
            code.call(None, routine, Vec::new());
            code.block
        };
        let mut code = Code::new(Site::default());
        code.branch(!Expr::Op(Op::IsOnHost, Ty::BOOL, Vec::new()), call(Routine::GpuLeave), call(Routine::Pause));
        for (is_host, kept) in [(true, Routine::Pause), (false, Routine::GpuLeave)] {
            let mut block = code.block.clone();
            settle(&mut block, is_host);
            assert_eq!(Vec::from_iter(block.iter().map(Stmt::called_routine)), [Some(kept)]);
        }
    }
}
