//! Operations on integers, reals, booleans and vectors of them.

use crate::*;
use hir::Math;

/// The functions that LLVM knows, by their names in the C library.
fn has_intrinsic(function: Math) -> bool {
    use Math::*;
    matches!(
        function,
        Acos | Asin
            | Atan
            | Atan2
            | Ceil
            | Copysign
            | Cos
            | Cosh
            | Exp
            | Expect
            | Fabs
            | Floor
            | Fma
            | Log
            | Log10
            | Ones
            | Pow
            | Powi
            | Round
            | Sin
            | Sinh
            | Sqrt
            | Tan
            | Tanh
            | Trunc
    )
}

impl<'c> Emitter<'c, '_> {
    pub fn operation(&mut self, op: Op, ty: Ty, operands: &[Expr], may_regroup: bool) -> Value<'c> {
        let values: Vec<Value> = operands.iter().map(|operand| self.expr(operand)).collect();
        if let Some(value) = self.is_for_gpu.then(|| self.gpu_operation(op, ty, operands, &values)).flatten() {
            return value;
        }
        let from = operands[0].ty();
        match op {
            Op::Convert | Op::Narrow => self.convert(values[0], from, ty, op == Op::Narrow),
            Op::Bits => self.op("llvm.bitcast", &values, &[], ty),
            Op::Select | Op::Conditional => self.op("llvm.select", &values, &[], ty),
            Op::Offset => self.offset(values[0], values[1]),
            Op::Pack => self.pack(&values, ty),
            Op::Lane(position) => self.lane(values[0], position.into(), ty),
            Op::Math(function) => self.math(function, &values, operands, ty),
            Op::Power => self.power(values[0], operands[1].as_int().expect("the exponent is constant"), ty),
            _ => self.arithmetic(op, &values, from, may_regroup),
        }
    }

    /// `ty` is that of the operands.
    pub fn arithmetic(&mut self, op: Op, values: &[Value<'c>], ty: Ty, may_regroup: bool) -> Value<'c> {
        if ty.kind == Kind::Complex || op == Op::MakeComplex {
            return self.complex_arithmetic(op, values, ty, may_regroup);
        }
        let is_real = ty.kind == Kind::Real;
        let names = match op {
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => return self.compare(op, values, ty),
            Op::Neg if !is_real => {
                let zero = self.constant(0, ty);
                return self.arithmetic(Op::Sub, &[zero, values[0]], ty, false);
            }
            Op::Neg => ["", "fneg"],
            Op::Add => ["add", "fadd"],
            Op::Sub => ["sub", "fsub"],
            Op::Mul => ["mul", "fmul"],
            Op::Div => ["sdiv", "fdiv"],
            Op::Rem => ["srem", "frem"],
            Op::Min => ["intr.smin", "intr.minnum"],
            Op::Max => ["intr.smax", "intr.maxnum"],
            Op::And => ["and"; 2],
            Op::Or => ["or"; 2],
            Op::Xor => ["xor"; 2],
            Op::ShiftLeft => ["shl"; 2],
            Op::ShiftRight => ["lshr"; 2],
            Op::ShiftRightSigned => ["ashr"; 2],
            _ => unreachable!("{op:?} is no arithmetic"),
        };
        let attribute = is_real.then(|| self.real_flags(may_regroup));
        self.op(&format!("llvm.{}", names[usize::from(is_real)]), values, attribute.as_slice(), ty)
    }

    /// Even fast math keeps NaNs and infinities, which programs test for.
    fn real_flags(&mut self, may_regroup: bool) -> (&'static str, Attribute<'c>) {
        let flags = match (self.options.fast_math, may_regroup) {
            (true, _) => "nsz, arcp, contract, afn, reassoc",
            (false, true) => "nsz, contract, reassoc",
            (false, false) => "contract",
        };
        let flags = if self.options.contracts { flags } else { "none" };
        ("fastmathFlags", self.parsed(format!("#llvm.fastmath<{flags}>")))
    }

    pub fn compare(&mut self, op: Op, values: &[Value<'c>], ty: Ty) -> Value<'c> {
        let (integer, real) = match op {
            Op::Eq => (0, 1),
            Op::Ne => (1, 13),
            Op::Lt => (2, 4),
            Op::Le => (3, 5),
            Op::Gt => (4, 2),
            _ => (5, 3),
        };
        let (name, predicate) = if ty.kind == Kind::Real { ("llvm.fcmp", real) } else { ("llvm.icmp", integer) };
        let predicate = self.number(predicate, Ty::I64);
        self.op(name, values, &[("predicate", predicate)], Ty::BOOL.with_lanes(ty.lanes))
    }

    pub fn convert(&mut self, value: Value<'c>, from: Ty, to: Ty, fits: bool) -> Value<'c> {
        let name = match (from.kind, to.kind) {
            _ if from == to => return value,
            (_, Kind::Bool) => {
                let zero = self.constant(0, from);
                return self.compare(Op::Ne, &[value, zero], from);
            }
            (Kind::Bool, _) => "llvm.zext",
            (Kind::Pointer, _) => "llvm.ptrtoint",
            (_, Kind::Pointer) => "llvm.inttoptr",
            (Kind::Integer, Kind::Real) => "llvm.sitofp",
            (Kind::Real, Kind::Integer) => "llvm.fptosi",
            (Kind::Real, _) => {
                if from.bytes < to.bytes {
                    "llvm.fpext"
                } else {
                    "llvm.fptrunc"
                }
            }
            _ => {
                if from.bytes < to.bytes {
                    "llvm.sext"
                } else {
                    "llvm.trunc"
                }
            }
        };
        if fits && name == "llvm.trunc" {
            self.exact_truncation(value, from, to)
        } else {
            self.op(name, &[value], &[], to)
        }
    }

    fn power(&mut self, base: Value<'c>, exponent: i64, ty: Ty) -> Value<'c> {
        match exponent {
            0 => self.expr(&Expr::number(1, ty)),
            1 => base,
            _ => {
                let half = self.power(base, exponent / 2, ty);
                let even = self.arithmetic(Op::Mul, &[half, half], ty, false);
                if exponent % 2 == 0 { even } else { self.arithmetic(Op::Mul, &[even, base], ty, false) }
            }
        }
    }

    pub fn intrinsic(&mut self, name: &str, values: &[Value<'c>], ty: Ty) -> Value<'c> {
        let mut attributes = vec![
            ("intrin", self.string(&format!("llvm.{name}"))),
            ("op_bundle_sizes", self.parsed("array<i32>")),
            self.segments(&[values.len(), 0]),
        ];
        attributes.extend((ty.kind == Kind::Real).then(|| self.real_flags(false)));
        self.op("llvm.call_intrinsic", values, &attributes, ty)
    }

    fn math(&mut self, function: Math, values: &[Value<'c>], operands: &[Expr], ty: Ty) -> Value<'c> {
        let name = function.name();
        // These take a flag that makes their edge case poison.
        if matches!(function, Math::Abs | Math::LeadingZeros | Math::TrailingZeros) {
            let no = self.constant(0, Ty::BOOL);
            return self.intrinsic(name, &[values[0], no], ty);
        }
        let is_uniform = function != Math::Powi || operands[1].ty().lanes == 1;
        let is_known = has_intrinsic(function) && ty.kind != Kind::Complex;
        if is_known && is_uniform {
            return self.intrinsic(name, values, ty);
        }
        let (scalar, types) = (ty.with_lanes(1), operands.iter().map(|operand| operand.ty().with_lanes(1)));
        let symbol = function.link_name(scalar);
        let mut lanes = Vec::new();
        for position in 0..ty.lanes.into() {
            let args: Vec<(Value, Ty)> = values
                .iter()
                .zip(types.clone())
                .map(|(&value, own)| (if ty.lanes == 1 { value } else { self.lane(value, position, own) }, own))
                .collect();
            lanes.push(if is_known {
                self.intrinsic(name, &args.iter().map(|arg| arg.0).collect::<Vec<_>>(), scalar)
            } else {
                self.library_call(&symbol, &args, scalar)
            });
        }
        self.pack(&lanes, ty)
    }
}
