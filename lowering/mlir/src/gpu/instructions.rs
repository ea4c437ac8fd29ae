//! The operations that only a GPU has, and its mathematical functions.

use crate::builder::{Attributes, Builder, Regions, Value, type_text};
use crate::context::FunctionContext;
use crate::{Gpu, arithmetic, expressions};
use fortile_hir::{self as hir, Expr, Kind, Math, Op, Routine, Ty};
use melior::ir::Region;

const WARP: i64 = 32;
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

fn generic_pointer<'c>(
    code: &mut Builder<'c>,
    name: &str,
    operands: &[Value<'c>],
    attributes: &Attributes<'c>,
    space: u32,
) -> Value<'c> {
    let ty = code.parsed_type(format!("!llvm.ptr<{space}>"));
    let pointer = code.typed(name, operands, attributes, ty);
    code.op("llvm.addrspacecast", &[pointer], &[], Ty::PTR)
}

fn shared_memory<'c>(cx: &mut FunctionContext<'c, '_>, bytes: i64) -> Value<'c> {
    let name = format!("{}_shared", cx.program.link_name(cx.function.id));
    let attributes = [
        ("sym_name", cx.code.string(&name)),
        ("global_type", cx.code.parsed(format!("!llvm.array<{bytes} x i8>"))),
        ("linkage", cx.code.parsed("#llvm.linkage<internal>")),
        ("alignment", cx.code.number(16, Ty::I64)),
        ("addr_space", cx.code.number(SHARED_MEMORY.into(), Ty::I32)),
    ];
    cx.at(cx.code.top_level, |cx| {
        cx.code.append(cx.code.start("llvm.mlir.global", &[], &attributes).add_regions([Region::new()]))
    });
    generic_pointer(cx.code, "llvm.mlir.addressof", &[], &[("global_name", cx.code.symbol(&name))], SHARED_MEMORY)
}

fn grid_query<'c>(code: &mut Builder<'c>, op: &str) -> Value<'c> {
    let (index, dimension) = (code.parsed_type("index".into()), code.parsed("#gpu<dim x>"));
    let answer = code.typed(op, &[], &[("dimension", dimension)], index);
    code.op("arith.index_cast", &[answer], &[], Ty::I64)
}

/// A call of one of the routines that only a GPU has.
pub fn call<'c>(cx: &mut FunctionContext<'c, '_>, routine: Routine, args: &[Expr]) -> Option<Value<'c>> {
    let values: Vec<Value> = args.iter().map(|arg| expressions::emit(cx, arg)).collect();
    let (scope, relaxed) = (("syncscope", cx.code.string("device")), cx.code.number(MONOTONIC, Ty::I64));
    Some(match routine {
        Routine::GpuThread => grid_query(cx.code, "gpu.thread_id"),
        Routine::GpuThreads => grid_query(cx.code, "gpu.block_dim"),
        Routine::GpuGroup => grid_query(cx.code, "gpu.block_id"),
        Routine::GpuGroups => grid_query(cx.code, "gpu.grid_dim"),
        Routine::GpuLanes => cx.code.constant(if cx.gpu == Some(Gpu::Spirv) { 1 } else { WARP }, Ty::I64),
        Routine::GpuShuffle => {
            let [all_lanes, last_lane] = [-1, WARP - 1].map(|value| cx.code.constant(value, Ty::I32));
            arithmetic::intrinsic(
                cx.code,
                "nvvm.shfl.sync.down.i32",
                &[all_lanes, values[0], values[1], last_lane],
                Ty::I32,
            )
        }
        Routine::GpuShared => shared_memory(cx, args[0].as_int().expect("the size is constant")),
        Routine::GpuIsPrivate => arithmetic::intrinsic(cx.code, "nvvm.isspacep.local", &values, Ty::BOOL),
        Routine::GpuAdd => {
            let operation = cx.code.number(ADD[usize::from(args[1].ty().kind == Kind::Real)], Ty::I64);
            cx.code.op("llvm.atomicrmw", &values, &[("bin_op", operation), ("ordering", relaxed), scope], args[1].ty())
        }
        Routine::GpuCompareAndSwap => {
            let pair = cx.code.parsed_type(format!("!llvm.struct<({}, i1)>", type_text(args[1].ty())));
            let both = cx.code.typed(
                "llvm.cmpxchg",
                &values,
                &[("success_ordering", relaxed), ("failure_ordering", relaxed), scope],
                pair,
            );
            let first = cx.code.parsed("array<i64: 0>");
            cx.code.op("llvm.extractvalue", &[both], &[("position", first)], args[1].ty())
        }
        Routine::GpuFence => {
            let order = cx.code.number(SEQUENTIALLY_CONSISTENT, Ty::I64);
            cx.code.effect("llvm.fence", &[], &[("ordering", order), scope]);
            return None;
        }
        Routine::GpuBarrier => {
            cx.code.effect("gpu.barrier", &[], &[]);
            return None;
        }
        _ => unreachable!("a library has this routine"),
    })
}

/// Nothing where a GPU does the operation as the host does.
pub fn operation<'c>(
    cx: &mut FunctionContext<'c, '_>,
    op: Op,
    ty: Ty,
    operands: &[Expr],
    values: &[Value<'c>],
) -> Option<Value<'c>> {
    let is_argument = |kernel: &hir::Function| {
        kernel.is_kernel && operands[0].as_var().is_some_and(|var| kernel.parameters.contains(&var))
    };
    let name = match op {
        Op::Convert if ty == Ty::PTR && is_argument(cx.function) => {
            return Some(generic_pointer(cx.code, "llvm.inttoptr", values, &[], GLOBAL_MEMORY));
        }
        // A 128-bit product that LLVM has split across blocks would need a library.
        Op::MulHigh => return Some(arithmetic::intrinsic(cx.code, "nvvm.mulhi.ull", values, ty)),
        // Our version may only mend the library's.
        Op::Math(function)
            if let Some(own) = function.own_gpu_name(ty).filter(|own| own != cx.program.link_name(cx.function.id)) =>
        {
            let args: Vec<(Value, Ty)> = values.iter().map(|&value| (value, ty)).collect();
            return Some(cx.declarations.library_call(cx.code, &own, &args, ty));
        }
        // In single precision libclc takes subnormal numbers for zero.
        Op::Rem if ty == Ty::F32 => {
            let wide: Vec<_> =
                values.iter().map(|&value| (cx.code.op("llvm.fpext", &[value], &[], Ty::F64), Ty::F64)).collect();
            let remainder = cx.declarations.library_call(cx.code, &mangled("fmod", [Ty::F64; 2]), &wide, Ty::F64);
            return Some(cx.code.op("llvm.fptrunc", &[remainder], &[], ty));
        }
        Op::Rem if ty.kind == Kind::Real => "fmod",
        Op::Math(Math::Powi) => "pown",
        Op::Math(function) if !is_built_in(function) => function.name(),
        _ => return None,
    };
    let args: Vec<(Value, Ty)> = values.iter().copied().zip(operands.iter().map(Expr::ty)).collect();
    Some(cx.declarations.library_call(cx.code, &mangled(name, args.iter().map(|arg| arg.1)), &args, ty))
}
