//! `stop`, and errors at run time. A GPU cannot end the program, so the kernel ends and the host does that.

use super::{Builder, is_barrier, volatile, word};
use crate::{records, replace_statements};
use fortile_hir::edit::Code;
use fortile_hir::{Block, Expr, Op, Routine, Stmt, StmtKind, Ty};

/// The routines that end the program.
pub const ENDINGS: [Routine; 3] = [Routine::FatalError, Routine::Stop, Routine::StopWithText];

fn leaves(statement: &Stmt) -> bool {
    statement.called_routine() == Some(Routine::GpuLeave)
}

fn needs_everyone(statement: &Stmt) -> bool {
    is_barrier(statement) || statement.called_routine() == Some(Routine::GpuShuffle)
}

impl Builder<'_, '_> {
    /// The first thread to fail leaves its message for the runtime.
    pub(super) fn fail(&mut self, code: &mut Code, message: &str, exit_status: Expr) {
        let at =
            self.generator.sources.position(code.site.span).map(|at| format!("{}:{}: ", at.path.display(), at.line));
        let (text, failure, mut first) =
            (at.unwrap_or_default() + message, self.services.control.clone(), code.inner());
        let address = records::bytes(self.generator.host, text.as_bytes()).convert(Ty::I64);
        let earlier = self.ask(code, Routine::GpuCompareAndSwap, vec![failure.clone(), 0.into(), address], Ty::I64);
        first.assign(&word(&failure, 1, Ty::I64), (text.len() as i64).into());
        first.assign(&word(&failure, 2, Ty::I64), exit_status);
        code.branch(earlier.test(Op::Eq, 0), first.block, Vec::new());
        code.call(None, Routine::GpuLeave, Vec::new());
    }

    pub(super) fn leave_if_failed(&mut self, code: &mut Code) {
        let mut leave = code.inner();
        leave.call(None, Routine::GpuLeave, Vec::new());
        code.branch(volatile(word(&self.services.control, 0, Ty::I64)).load().is_nonzero(), leave.block, Vec::new());
    }

    pub(super) fn end_program(&mut self, code: &mut Code, routine: Routine, args: &[Expr]) {
        let text = match &args[0] {
            Expr::Global(id) => {
                String::from_utf8_lossy(&self.generator.host.globals[*id].image).trim_end_matches('\0').into()
            }
            number => number.as_int().map_or(String::new(), |number| number.to_string()),
        };
        let stop =
            |is_error: &Expr| format!("{} {text}", if is_error.as_int() == Some(0) { "STOP" } else { "ERROR STOP" });
        let (message, exit_status) = match routine {
            Routine::Stop => (stop(&args[1]), args[0].clone()),
            Routine::StopWithText => (stop(&args[2]), args[2].clone()),
            _ => (format!("error: {}", text.replace("%%", "%")), 1.into()),
        };
        self.fail(code, message.trim_end(), exit_status.convert(Ty::I64));
    }

    /// Makes each thread that leaves go to the end of the block.
    pub(super) fn leave_for_end(&mut self, block: &mut Block) {
        let end = self.function.new_label();
        replace_statements(block, &mut |statement| {
            vec![if leaves(&statement) { StmtKind::Goto(end).at(statement.site) } else { statement }]
        });
        block.push(StmtKind::Label(end).at(self.function.site()));
    }

    /// OpenCL wants a barrier reached by all threads or by none, so one that fails waits, and its group leaves together.
    pub(super) fn leave_together(&mut self, block: Block, is_outermost: bool) -> Block {
        let (mut code, has_barrier) =
            (Code::new(self.function.site()), |statement: &Stmt| statement.any(needs_everyone));
        let mut runs = block.chunk_by(|one, next| !has_barrier(one) && !has_barrier(next)).peekable();
        while let Some(run) = runs.next() {
            let mut own = run.to_vec();
            if has_barrier(&run[0]) {
                own[0]
                    .blocks_mut()
                    .into_iter()
                    .for_each(|inner| *inner = self.leave_together(std::mem::take(inner), false));
            } else if run.iter().any(|statement| statement.any(leaves)) && (runs.peek().is_some() || !is_outermost) {
                self.leave_for_end(&mut own);
                code.block.append(&mut own);
                code.call(None, Routine::GpuBarrier, Vec::new());
                self.leave_if_failed(&mut code);
            }
            code.block.extend(own);
        }
        code.block
    }
}
