//! How much private memory code takes, so that the runtime can launch as many threads as there is room for.

use super::{Stack, frames};
use crate::gpu::definitions::Definitions;
use crate::gpu::library::{BLOCK_HEADER_BYTES, Helper};
use crate::gpu::{Builder, Generator, field};
use crate::{outline, statements};
use fortile_abi::{Footprint, Needs};
use fortile_hir::edit::Code;
use fortile_hir::{Expr, Function, FunctionId, Place, Stmt, StmtKind, Ty};
use std::collections::BTreeSet;
use std::mem::offset_of;

/// A block's header, and its rounding.
const OVERHEAD: i64 = BLOCK_HEADER_BYTES + 16;
/// More than any device has, and far from overflow.
const LARGEST_COUNTED: i64 = 1 << 44;

/// A bound: the sum of all that is allocated, as if nothing were freed before the end.
#[derive(Clone, Default)]
pub struct Usage {
    pub known: Footprint,
    /// Names the stacks from which more may be taken.
    pub open: Needs,
    pub has_arena: bool,
    /// The sizes that are not constant, of blocks that are freed before they are allocated again.
    varying: Vec<(Stack, Expr)>,
}

impl Stack {
    fn need(self) -> Needs {
        if self == Stack::Arena { Needs::HEAP } else { Needs::COLUMNS }
    }
}

impl Usage {
    pub fn open_ended() -> Usage {
        Usage { open: Needs::HEAP, has_arena: true, ..Usage::default() }
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Usage) {
        self.known.frame += other.known.frame;
        self.known.arena += other.known.arena;
        self.known.column += other.known.column;
        self.open |= other.open | other.varying.iter().map(|site| site.0.need()).collect();
        self.has_arena |= other.has_arena;
    }
}

impl Builder<'_, '_> {
    pub(super) fn usage(&self, body: &[Stmt]) -> Usage {
        let (mut taken, mut freed): (Vec<(Stack, &Place, &Expr)>, Vec<&Expr>) = Default::default();
        for statement in statements(body) {
            let StmtKind::Call { result, args, .. } = &statement.kind else { continue };
            let stack = match self.generator.helper_of(statement) {
                Some(Helper::Malloc) => Stack::Arena,
                Some(Helper::TakeColumn) => Stack::Column,
                Some(Helper::Free | Helper::DropColumn | Helper::ResetColumn) => {
                    freed.extend(args.last());
                    continue;
                }
                _ => continue,
            };
            // Calls with one result are the branches of one allocation, and the last rounds up most.
            taken.retain(|earlier| Some(earlier.1) != result.as_ref());
            taken.extend(result.iter().map(|memory| (stack, memory, &args[1])));
        }
        let mut usage = Usage::default();
        usage.known.frame = frames::buffers(&self.function, body).into_values().sum::<u64>() as usize;
        for (stack, memory, bytes) in taken {
            usage.has_arena |= stack == Stack::Arena;
            if !freed.contains(&&memory.load()) {
                usage.open |= stack.need();
            }
            let known = if stack == Stack::Arena { &mut usage.known.arena } else { &mut usage.known.column };
            match bytes.as_int() {
                Some(bytes) => *known += (bytes.clamp(0, LARGEST_COUNTED) + OVERHEAD) as usize,
                None => usage.varying.push((stack, bytes.clone())),
            }
        }
        usage
    }
}

impl Generator<'_> {
    pub(in crate::gpu) fn usage_of(&self, procedures: BTreeSet<FunctionId>) -> Usage {
        let mut total = Usage::default();
        procedures.iter().for_each(|id| total += self.usages[id].clone());
        total
    }

    /// Gives the host a function for those sizes of a kernel's that follow from its arguments.
    pub(in crate::gpu) fn footprint_adder(
        &mut self,
        region: &Function,
        kernel: &Function,
        usage: &mut Usage,
    ) -> Option<FunctionId> {
        let mut function = Function { parameters: region.parameters.clone(), ..kernel.clone() };
        let (definitions, mut code) = (Definitions::of(&function, &function.body), Code::new(region.site()));
        let footprint = function.parameter("footprint", Ty::PTR);
        for (stack, bytes) in std::mem::take(&mut usage.varying) {
            let offset =
                if stack == Stack::Arena { offset_of!(Footprint, arena) } else { offset_of!(Footprint, column) };
            let total = field(&footprint, offset, Ty::I64);
            match definitions.in_parameters(&bytes) {
                Some(bytes) => {
                    code.assign(&total, total.load() + bytes.max(0.into()).min(LARGEST_COUNTED.into()) + OVERHEAD)
                }
                None => usage.open |= stack.need(),
            }
        }
        if code.block.is_empty() {
            return None;
        }
        let id = self.host.symbols.declare(&format!("{}.footprint", self.host.link_name(region.id)));
        (function.id, function.body) = (id, code.block);
        outline::gather_parameters(&mut function, region.parameters.len(), Ty::PTR);
        self.host.functions.push(function);
        Some(id)
    }
}
