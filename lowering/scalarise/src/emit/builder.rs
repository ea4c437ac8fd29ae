//! Appends statements to the function in progress.

use super::module::ModuleBuilder;
use super::origins::Origins;
use super::scratch::{Allowance, Pool};
use super::value::int32;
use fortile_hir::effects::may_trap;
use fortile_hir::{self as hir, Block, Callee, Expr, Kind, Op, Place, Routine, Site, StmtKind, Ty};
use fortile_source::SourceMap;
use std::collections::{HashMap, HashSet};

pub struct Builder<'a> {
    sources: &'a SourceMap,
    pub module: ModuleBuilder,
    pub origins: Origins,
    /// Its body stays empty until it is finished.
    pub function: hir::Function,
    pub(super) draft: Draft,
    /// Of the statements to come.
    pub site: Site,
    /// Whether the loop optimiser will finish the code, which may then use `Routine::Reserve`.
    pub serves_optimiser: bool,
}

/// The body of the function in progress.
#[derive(Default)]
pub(super) struct Draft {
    pub block: Block,
    /// For each open scope, the code to run when it is left, last first.
    pub scopes: Vec<Vec<Block>>,
    pub pool: Pool,
    pub allowance: Allowance,
    /// Temporaries that are set once.
    frozen: HashSet<hir::VarId>,
    /// The integers that keep their values throughout a call, and can be read at its start.
    unchanging: HashSet<Expr>,
    /// The temporaries that hold what is computed from those, by their values, and the code that sets them.
    at_entry: (HashMap<Expr, Expr>, Block),
    /// While variables are declared: the depth of their scope, and the temporaries that hold their bounds and strides.
    declared: Option<(usize, HashMap<Expr, Expr>)>,
    /// The variables whose updates may be regrouped.
    accumulators: HashSet<hir::VarId>,
}

/// A function that waits while another is built.
pub struct Suspended(hir::Function, Draft);

impl<'a> Builder<'a> {
    pub fn new(sources: &'a SourceMap) -> Builder<'a> {
        Builder {
            sources,
            module: ModuleBuilder::default(),
            origins: Origins::default(),
            function: hir::Function::default(),
            draft: Draft::default(),
            site: Site::default(),
            serves_optimiser: false,
        }
    }

    pub fn begin_function(&mut self, id: hir::FunctionId) -> Suspended {
        let function = hir::Function { id, span: self.site.span, ..hir::Function::default() };
        Suspended(std::mem::replace(&mut self.function, function), std::mem::take(&mut self.draft))
    }

    pub fn finish_function(&mut self, Suspended(function, draft): Suspended) {
        let Draft { at_entry: (_, mut body), block, .. } = std::mem::replace(&mut self.draft, draft);
        body.extend(block);
        let finished = hir::Function { body, ..std::mem::replace(&mut self.function, function) };
        self.module.hir.functions.push(finished);
    }

    /// The number of open scopes.
    pub fn depth(&self) -> usize {
        self.draft.scopes.len()
    }

    /// Whether any of the `depth` outermost scopes has something to clean up.
    pub fn has_cleanups_within(&self, depth: usize) -> bool {
        self.draft.scopes[..depth].iter().any(|cleanups| !cleanups.is_empty())
    }

    /// Cleans up all but the `depth` outermost scopes, and jumps.
    pub fn jump_out(&mut self, depth: usize, label: hir::Label) {
        let Draft { block, scopes, .. } = &mut self.draft;
        block.extend(scopes[depth..].iter().flatten().rev().flatten().cloned());
        self.emit(StmtKind::Goto(label));
    }

    pub fn extend(&mut self, statements: impl IntoIterator<Item = hir::Stmt>) {
        self.draft.block.extend(statements);
    }

    /// Puts statements at the start of the current block.
    pub fn prepend(&mut self, statements: Block) {
        self.draft.block.splice(0..0, statements);
    }

    /// A temporary that has no value yet.
    pub fn variable(&mut self, name: &str, ty: Ty) -> Place {
        self.function.temporary(name, ty)
    }

    pub fn emit(&mut self, kind: StmtKind) {
        self.draft.block.push(kind.at(self.site));
    }

    pub fn set(&mut self, place: &Place, value: Expr) {
        self.emit(StmtKind::Assign(place.clone(), value));
    }

    /// A temporary that starts at `value` and may change.
    pub fn mutable(&mut self, name: &str, value: Expr) -> Place {
        let place = self.variable(name, value.ty());
        self.set(&place, value);
        place
    }

    /// What `value` is now, whatever happens later.
    pub fn freeze(&mut self, value: Expr) -> Expr {
        match &value {
            Expr::Int(..) | Expr::Real(..) | Expr::Function(_) | Expr::Address(Place::Var(..)) => value,
            Expr::Load(Place::Var(var, _)) if self.draft.frozen.contains(var) => value,
            _ if self.is_unchanging(&value) => self.set_at_entry(value),
            _ if let Some(held) = self.declared_values().and_then(|known| known.get(&value)) => held.clone(),
            _ => {
                let place = self.mutable("t", value.clone());
                self.draft.frozen.extend(place.as_var());
                self.declared_values().filter(|_| value.ty() == Ty::I64).map(|known| known.insert(value, place.load()));
                place.load()
            }
        }
    }

    fn declared_values(&mut self) -> Option<&mut HashMap<Expr, Expr>> {
        let depth = self.depth();
        self.draft.declared.as_mut().filter(|declared| declared.0 == depth).map(|declared| &mut declared.1)
    }

    /// Between the two, no variable of the program changes, so bounds that are written alike share a temporary.
    pub fn begin_declarations(&mut self) {
        self.draft.declared = self.serves_optimiser.then(|| (self.depth(), HashMap::new()));
    }

    pub fn end_declarations(&mut self) {
        self.draft.declared = None;
    }

    pub fn note_unchanging(&mut self, value: Expr) {
        self.draft.unchanging.insert(value);
    }

    pub fn is_unchanging(&self, value: &Expr) -> bool {
        match value {
            _ if self.draft.unchanging.is_empty() => false,
            Expr::Op(_, ty, operands) => {
                ty.kind == Kind::Integer
                    && !may_trap(value)
                    && operands.iter().all(|operand| self.is_unchanging(operand))
            }
            _ => value.as_int().is_some() || self.draft.unchanging.contains(value),
        }
    }

    /// Equal values share a temporary, by which the optimiser knows two arrays to be laid out alike.
    pub fn set_at_entry(&mut self, value: Expr) -> Expr {
        let (known, code) = &mut self.draft.at_entry;
        let held = known.entry(value).or_insert_with_key(|value| {
            let place = self.function.temporary("t", value.ty());
            code.push(StmtKind::Assign(place.clone(), value.clone()).at(self.function.site()));
            place.load()
        });
        self.draft.frozen.extend(held.as_var());
        self.draft.unchanging.insert(held.clone());
        held.clone()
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

    /// Lets the sums and products that update `place` be regrouped, if it is a register.
    pub fn allow_regrouping(&mut self, place: &Place) {
        self.draft.accumulators.extend(place.as_var());
    }

    /// Marks each operation between an accumulator and its next value.
    pub fn regrouped(&self, target: &Place, value: Expr) -> Expr {
        match (target.as_var().filter(|var| self.draft.accumulators.contains(var)), value) {
            (Some(var), Expr::Op(op @ (Op::Add | Op::Sub | Op::Mul), ty, operands))
                if ty.kind != Kind::Integer && operands.iter().any(|operand| operand.mentions(var)) =>
            {
                Expr::Op(op, ty, operands.into_iter().map(|operand| self.regrouped(target, operand)).collect())
                    .unary(Op::Regroup)
            }
            (Some(var), Expr::Op(Op::Parenthesised, _, mut operands)) if operands[0].mentions(var) => {
                self.regrouped(target, operands.remove(0))
            }
            (_, value) => value,
        }
    }

    /// A value that is cheap to use more than once.
    pub fn shared(&mut self, value: Expr) -> Expr {
        if value.size() > 8 { self.freeze(value) } else { value }
    }

    pub fn parameter(&mut self, name: &str, ty: Ty) -> Expr {
        let value = self.function.parameter(name, ty);
        self.draft.frozen.extend(value.as_var());
        value
    }

    pub fn call(&mut self, callee: Callee, args: Vec<Expr>, result: Option<Ty>) -> Option<Expr> {
        let result = result.map(|ty| self.variable("result", ty));
        self.draft.frozen.extend(result.as_ref().and_then(Place::as_var));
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
        let (path, line) = self
            .sources
            .position(self.site.span)
            .map_or((String::new(), 0), |at| (at.path.display().to_string(), at.line));
        [self.c_string(&path), int32(line as i64)]
    }

    pub fn c_string(&mut self, text: &str) -> Expr {
        self.module.constant([text.as_bytes(), b"\0"].concat())
    }

    pub fn fatal(&mut self, message: &str) {
        let message = self.c_string(&message.replace('%', "%%"));
        self.fatal_text(message);
    }

    /// The runtime takes the message for a format of C's.
    pub fn fatal_text(&mut self, message: Expr) {
        let [file, line] = self.position();
        self.run(Routine::FatalError, [message, file, line]);
    }
}
