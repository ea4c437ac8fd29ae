//! The operations that only a GPU has, and its mathematical functions.

use crate::*;
use hir::{Math, Routine};

const GLOBAL_MEMORY: u32 = 1;
const SHARED_MEMORY: u32 = 3;
/// In LLVM's numbering of atomic orders and operations.
const MONOTONIC: i64 = 2;
const SEQUENTIALLY_CONSISTENT: i64 = 7;
const ADD: [i64; 2] = [1, 11];

/// Every GPU has an exact instruction or a short sequence for these; libraries have the rest.
fn is_built_in(function: Math) -> bool {
    use Math::*;
    matches!(
        function,
        Abs | Ceil
            | Copysign
            | Expect
            | Fabs
            | Floor
            | Fma
            | LeadingZeros
            | Ones
            | Round
            | Sqrt
            | TrailingZeros
            | Trunc
    )
}

/// How OpenCL's library names its function for these arguments.
pub fn mangled(name: &str, types: impl IntoIterator<Item = Ty>) -> String {
    let letter = |ty: Ty| {
        if ty.kind == Kind::Real {
            "fd".chars().nth(ty.bytes as usize / 8)
        } else {
            "csil".chars().nth(ty.bytes.ilog2() as usize)
        }
    };
    format!("_Z{}{name}{}", name.len(), types.into_iter().filter_map(letter).collect::<String>())
}

impl<'c> Emitter<'c, '_> {
    pub fn kernel_marker(&self) -> (&'static str, Attribute<'c>) {
        (super::KERNEL, self.unit())
    }

    fn generic_pointer(
        &mut self,
        name: &str,
        operands: &[Value<'c>],
        attributes: &builder::Attributes<'c>,
        space: u32,
    ) -> Value<'c> {
        let ty = self.parsed_type(format!("!llvm.ptr<{space}>"));
        let pointer = self.typed(name, operands, attributes, ty);
        self.op("llvm.addrspacecast", &[pointer], &[], Ty::PTR)
    }

    fn shared_memory(&mut self, bytes: i64) -> Value<'c> {
        let name = format!("{}_shared", self.program.link_name(self.frame.function.expect("a kernel asks").id));
        let attributes = [
            ("sym_name", self.string(&name)),
            ("global_type", self.parsed(format!("!llvm.array<{bytes} x i8>"))),
            ("linkage", self.parsed("#llvm.linkage<internal>")),
            ("alignment", self.number(16, Ty::I64)),
            ("addr_space", self.number(SHARED_MEMORY.into(), Ty::I32)),
        ];
        self.at(self.top_level, |this| {
            this.append(this.start("llvm.mlir.global", &[], &attributes).add_regions([Region::new()]))
        });
        self.generic_pointer("llvm.mlir.addressof", &[], &[("global_name", self.symbol(&name))], SHARED_MEMORY)
    }

    fn grid_query(&mut self, op: &str) -> Value<'c> {
        let (index, dimension) = (self.parsed_type("index".into()), self.parsed("#gpu<dim x>"));
        let answer = self.typed(op, &[], &[("dimension", dimension)], index);
        self.op("arith.index_cast", &[answer], &[], Ty::I64)
    }

    /// A call of one of the routines that only a GPU has.
    pub fn gpu_call(&mut self, routine: Routine, args: &[Expr]) -> Option<Value<'c>> {
        let values: Vec<Value> = args.iter().map(|arg| self.expr(arg)).collect();
        let (scope, relaxed) = (("syncscope", self.string("device")), self.number(MONOTONIC, Ty::I64));
        Some(match routine {
            Routine::GpuThread => self.grid_query("gpu.thread_id"),
            Routine::GpuThreads => self.grid_query("gpu.block_dim"),
            Routine::GpuGroup => self.grid_query("gpu.block_id"),
            Routine::GpuGroups => self.grid_query("gpu.grid_dim"),
            Routine::GpuShared => self.shared_memory(args[0].as_int().expect("the size is constant")),
            Routine::GpuIsPrivate => self.intrinsic("nvvm.isspacep.local", &values, Ty::BOOL),
            Routine::GpuAdd => {
                let operation = self.number(ADD[usize::from(args[1].ty().kind == Kind::Real)], Ty::I64);
                self.op("llvm.atomicrmw", &values, &[("bin_op", operation), ("ordering", relaxed), scope], args[1].ty())
            }
            Routine::GpuCompareAndSwap => {
                let pair = self.parsed_type(format!("!llvm.struct<({}, i1)>", builder::type_text(args[1].ty())));
                let both = self.typed(
                    "llvm.cmpxchg",
                    &values,
                    &[("success_ordering", relaxed), ("failure_ordering", relaxed), scope],
                    pair,
                );
                let first = self.parsed("array<i64: 0>");
                self.op("llvm.extractvalue", &[both], &[("position", first)], args[1].ty())
            }
            Routine::GpuFence => {
                let order = self.number(SEQUENTIALLY_CONSISTENT, Ty::I64);
                self.effect("llvm.fence", &[], &[("ordering", order), scope]);
                return None;
            }
            Routine::GpuBarrier => {
                self.effect("gpu.barrier", &[], &[]);
                return None;
            }
            _ => unreachable!("a library has this routine"),
        })
    }

    /// Nothing where a GPU does the operation as the host does.
    pub fn gpu_operation(&mut self, op: Op, ty: Ty, operands: &[Expr], values: &[Value<'c>]) -> Option<Value<'c>> {
        let is_argument = |kernel: &hir::Function| {
            kernel.is_kernel && operands[0].as_var().is_some_and(|var| kernel.parameters.contains(&var))
        };
        let name = match op {
            Op::Convert if ty == Ty::PTR && self.frame.function.is_some_and(is_argument) => {
                return Some(self.generic_pointer("llvm.inttoptr", values, &[], GLOBAL_MEMORY));
            }
            // A 128-bit product that LLVM has split across blocks would need a library.
            Op::MulHigh => return Some(self.intrinsic("nvvm.mulhi.ull", values, ty)),
            Op::Rem if ty.kind == Kind::Real => "fmod",
            Op::Math(Math::Powi) => "pown",
            Op::Math(function) if !is_built_in(function) => function.name(),
            _ => return None,
        };
        let args: Vec<(Value, Ty)> = values.iter().copied().zip(operands.iter().map(Expr::ty)).collect();
        Some(self.library_call(&mangled(name, args.iter().map(|arg| arg.1)), &args, ty))
    }
}
