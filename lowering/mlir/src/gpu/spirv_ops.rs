//! The `spirv` spelling of each op that the emitter makes for a GPU, branches aside.

use super::spirv::{QUERIES, QUERY_TYPE, SHARED, Typed, Writer, linkage, list, string_of};
use super::{instructions, name_of};
use crate::llvm;
use fortile_hir::{Kind, Ty};
use melior::ir::attribute::{DenseI64ArrayAttribute, IntegerAttribute};
use melior::ir::operation::{OperationLike, OperationRef, OperationResult};

const BOTH_MEMORIES: &str = "<SequentiallyConsistent|WorkgroupMemory|CrossWorkgroupMemory>";

/// The ops that keep their operands and have one type.
const PLAIN: &str = "add:IAdd sub:ISub mul:IMul sdiv:SDiv udiv:UDiv srem:SRem and:BitwiseAnd or:BitwiseOr xor:BitwiseXor \
    fadd:FAdd fsub:FSub fmul:FMul fdiv:FDiv fneg:FNegate getelementptr:IAdd intr.smin:CL.s_min intr.smax:CL.s_max \
    intr.minnum:CL.fmin intr.maxnum:CL.fmax abs:CL.s_abs sqrt:CL.sqrt fabs:CL.fabs floor:CL.floor ceil:CL.ceil \
    round:CL.round fma:CL.fma ctpop:BitCount";
const LOGICAL: &str = "and:LogicalAnd or:LogicalOr xor:LogicalNotEqual 0:LogicalEqual 1:LogicalNotEqual";
const SHIFTS: &str = "shl:ShiftLeftLogical lshr:ShiftRightLogical ashr:ShiftRightArithmetic";
const CONVERSIONS: &str = "sext:SConvert trunc:SConvert zext:UConvert sitofp:ConvertSToF fptosi:ConvertFToS \
    fpext:FConvert fptrunc:FConvert bitcast:Bitcast ptrtoint:SConvert inttoptr:UConvert";
/// By LLVM's numbers for its predicates.
const INTEGER_TESTS: &str = "0:IEqual 1:INotEqual 2:SLessThan 3:SLessThanEqual 4:SGreaterThan 5:SGreaterThanEqual";
const REAL_TESTS: &str =
    "1:FOrdEqual 13:FUnordNotEqual 4:FOrdLessThan 5:FOrdLessThanEqual 2:FOrdGreaterThan 3:FOrdGreaterThanEqual";
/// The dialect lacks these, so they come from OpenCL's library.
const IMPORTED: &str = "trunc:trunc copysign:copysign ctlz:clz cttz:ctz";
/// The functions of OpenCL's library that the dialect has ops for.
const EXTENDED: &str = "acos acosh asin asinh atan atan2 atanh cos cosh erf exp log pow sin sinh tan tanh";

fn lookup<'t>(table: &'t str, key: &str) -> Option<&'t str> {
    table.split_whitespace().find_map(|entry| entry.strip_prefix(key)?.strip_prefix(':'))
}

fn names(values: &[Typed]) -> String {
    list(values, |value| value.name.clone())
}

fn scalar(ty: &str) -> Ty {
    Ty::new(if ty.starts_with('f') { Kind::Real } else { Kind::Integer }, ty[1..].parse::<u8>().unwrap_or(64) / 8)
}

/// OpenCL has no atomic addition of reals without an extension.
fn real_addition(real: &str) -> String {
    let (bits, pointer) = (real.replace('f', "i"), format!("!spirv.ptr<{}, Generic>", real.replace('f', "i")));
    format!(
        "spirv.func @fortile_add_{real}(%address: i64, %addend: {real}) -> {real} \"None\" {{
           %place = spirv.ConvertUToPtr %address : i64 to {pointer}
           %first = spirv.Load \"Generic\" %place [\"Volatile\"] : {bits}
           spirv.Branch ^attempt(%first : {bits})
         ^attempt(%expected: {bits}):
           %old = spirv.Bitcast %expected : {bits} to {real}
           %sum = spirv.FAdd %old, %addend : {real}
           %new = spirv.Bitcast %sum : {real} to {bits}
           %seen = spirv.AtomicCompareExchange <Device> <None> <None> %place, %new, %expected : {pointer}
           %same = spirv.IEqual %seen, %expected : {bits}
           spirv.BranchConditional %same, ^done, ^again
         ^again:
           spirv.Branch ^attempt(%seen : {bits})
         ^done:
           spirv.ReturnValue %old : {real}
         }}"
    )
}

fn may_contract(op: OperationRef) -> bool {
    op.attribute("fastmathFlags").is_ok_and(|flags| flags.to_string().contains("contract"))
}

impl Writer {
    fn constant(&mut self, value: i64, ty: &str) -> String {
        self.temporary(format!("Constant {value} : {ty}"))
    }

    fn pointer(&mut self, address: &Typed, ty: &str) -> String {
        self.temporary(format!("ConvertUToPtr {} : i64 to !spirv.ptr<{ty}, Generic>", address.name))
    }

    /// The address of what `pointer`, of another storage class, points at.
    fn address(&mut self, pointer: &str, ty: &str, class: &str) -> String {
        let generic = self
            .temporary(format!("PtrCastToGeneric {pointer} : !spirv.ptr<{ty}, {class}> to !spirv.ptr<{ty}, Generic>"));
        format!("ConvertPtrToU {generic} : !spirv.ptr<{ty}, Generic> to i64")
    }

    fn query(&mut self, variable: &str) -> String {
        let address = self.temporary(format!("mlir.addressof @{variable} : {QUERY_TYPE}"));
        let all = self.temporary(format!("Load \"Input\" {address} : vector<3xi64>"));
        format!("CompositeExtract {all}[0 : i32] : vector<3xi64>")
    }

    fn private_memory(&mut self, words: u64) -> String {
        let ty = format!("!spirv.array<{words} x i64>");
        let variable = self.temporary(format!("Variable : !spirv.ptr<{ty}, Function>"));
        self.variables.push(Typed { name: variable.clone(), ty: format!("!spirv.ptr<{ty}, Function>") });
        self.address(&variable, &ty, "Function")
    }

    /// PoCL gives each thread its own variable only if it sees that used by name on both sides of a barrier.
    fn touch_variables(&mut self) {
        for Typed { name, ty } in std::mem::take(&mut self.variables) {
            let zero = self.constant(0, "i64");
            let first = self.temporary(format!("AccessChain {name}[{zero}] : {ty}, i64 -> !spirv.ptr<i64, Function>"));
            self.line(format!("spirv.Store \"Function\" {first}, {zero} [\"Volatile\"] : i64"));
        }
    }

    fn widened(&mut self, flag: &Typed, ty: &str) -> String {
        format!("Select {}, {}, {} : i1, {ty}", flag.name, self.constant(1, ty), self.constant(0, ty))
    }

    /// A boolean is a byte in memory, and a complex number is aligned as its parts are.
    fn access(op: OperationRef, ty: &str) -> (String, String) {
        let part = scalar(ty.trim_start_matches("vector<2x").trim_end_matches('>'));
        let manner = if op.has_attribute("volatile_") {
            "[\"Volatile\"]".into()
        } else {
            format!("[\"Aligned\", {}]", part.bytes.max(1))
        };
        (if ty == "i1" { "i8" } else { ty }.into(), manner)
    }

    fn load(&mut self, op: OperationRef, address: &Typed, ty: &str) -> String {
        let (stored, manner) = Self::access(op, ty);
        let load = format!("Load \"Generic\" {} {manner} : {stored}", self.pointer(address, &stored));
        if ty == stored { load } else { format!("INotEqual {}, {} : i8", self.temporary(load), self.constant(0, "i8")) }
    }

    fn store(&mut self, op: OperationRef, value: &Typed, address: &Typed) -> String {
        let (stored, manner) = Self::access(op, &value.ty);
        let byte = (stored != value.ty).then(|| self.widened(value, "i8"));
        let value = byte.map_or(value.name.clone(), |byte| self.temporary(byte));
        format!("Store \"Generic\" {}, {value} {manner} : {stored}", self.pointer(address, &stored))
    }

    fn call(&mut self, name: &str, operands: &[Typed], result: &str) -> String {
        let letters =
            name.strip_prefix("_Z").map(|rest| rest.trim_start_matches(|letter: char| letter.is_ascii_digit()));
        let plain = letters.map(|rest| &rest[..rest.len() - operands.len()]);
        if let Some(plain) = plain.filter(|&plain| EXTENDED.split(' ').any(|known| known == plain)) {
            return format!("CL.{plain} {} : {result}", names(operands));
        }
        let signature = format!("({}) -> ({result})", list(operands, |operand| operand.ty.clone()));
        let declaration = format!("spirv.func @\"{name}\"{signature} \"None\" {}", linkage(name, "Import"));
        self.helpers.entry(name.into()).or_insert(declaration);
        format!("FunctionCall @\"{name}\"({}) : {signature}", names(operands))
    }

    /// The dialect has no copy, and its canonicaliser removes this.
    fn same(&mut self, value: &Typed) -> String {
        format!("IAdd {}, {} : {}", value.name, self.constant(0, &value.ty), value.ty)
    }

    fn intrinsic(&mut self, name: &str, operands: &[Typed], ty: &str) -> Option<String> {
        let numbers: Vec<Typed> = operands.iter().filter(|operand| operand.ty == ty).cloned().collect();
        Some(match name {
            "nvvm.isspacep.local" => "Constant false".into(),
            // It is never reached, since a warp has one lane.
            "nvvm.shfl.sync.down.i32" => self.same(&operands[1]),
            // PoCL cannot run `UMulExtended`.
            "nvvm.mulhi.ull" => self.call("_Z6mul_himm", operands, ty),
            "arithmetic.fence" => {
                format!("Select {}, {1}, {1} : i1, {ty}", self.temporary("Constant true".into()), operands[0].name)
            }
            "expect" => format!("LogicalOr {0}, {0} : i1", operands[0].name),
            _ if let Some(own) = lookup(IMPORTED, name) => {
                self.call(&instructions::mangled(own, numbers.iter().map(|_| scalar(ty))), &numbers, ty)
            }
            _ => format!("{} {} : {ty}", lookup(PLAIN, name)?, names(&numbers)),
        })
    }

    /// A sum or difference with a product as one operation, if both allow that.
    fn fused(&mut self, sum: OperationRef, name: &str, operands: &[Typed], ty: &str) -> Option<String> {
        let product = |position: usize| {
            let result = OperationResult::try_from(sum.operand(position).ok()?).ok()?;
            let product = result.owner();
            let factors = (name_of(product) == "llvm.fmul" && may_contract(product)).then(|| product.operands())?;
            Some((position, factors.map(llvm::lasting_value).collect::<Vec<_>>()))
        };
        let (position, factors) = (0..2).filter(|_| may_contract(sum)).find_map(product)?;
        let mut terms = [self.value(factors[0]).name, self.value(factors[1]).name, operands[1 - position].name.clone()];
        if name == "fsub" {
            let subtracted = &mut terms[if position == 0 { 2 } else { 0 }];
            *subtracted = self.temporary(format!("FNegate {subtracted} : {ty}"));
        }
        Some(format!("CL.fma {} : {ty}", terms.join(", ")))
    }

    fn computation(&mut self, op: OperationRef, name: &str, operands: &[Typed], ty: &str) -> Option<String> {
        let (first, all) = (operands.first()?, names(operands));
        let attribute = |name: &str| op.attribute(name).ok();
        let predicate = || Some(IntegerAttribute::try_from(attribute("predicate")?).ok()?.value().to_string());
        let position = || DenseI64ArrayAttribute::try_from(attribute("position")?).ok()?.element(0).ok();
        let from = &first.ty;
        Some(match name {
            "ptrtoint" | "inttoptr" | "addrspacecast" | "arith.index_cast" | "extractvalue" if from == ty => {
                self.same(first)
            }
            "fadd" | "fsub" if let Some(fused) = self.fused(op, name, operands, ty) => fused,
            "zext" if from == "i1" => self.widened(first, ty),
            "icmp" => {
                format!("{} {all} : {from}", lookup(if from == "i1" { LOGICAL } else { INTEGER_TESTS }, &predicate()?)?)
            }
            "fcmp" => format!("{} {all} : {from}", lookup(REAL_TESTS, &predicate()?)?),
            "select" if ty.starts_with("vector") => {
                let both =
                    self.temporary(format!("CompositeConstruct {0}, {0} : (i1, i1) -> vector<2xi1>", first.name));
                format!("Select {both}, {} : vector<2xi1>, {ty}", names(&operands[1..]))
            }
            "select" => format!("Select {all} : i1, {ty}"),
            "extractvalue" => format!("CompositeExtract {all}[{} : i32] : {from}", position()?),
            "insertvalue" => format!(
                "CompositeInsert {}, {}[{} : i32] : {} into {ty}",
                operands[1].name,
                first.name,
                position()?,
                operands[1].ty
            ),
            "extractelement" => format!("VectorExtractDynamic {}[{}] : {from}, i32", first.name, operands[1].name),
            "insertelement" => {
                format!("VectorInsertDynamic {}, {}[{}] : {ty}, i32", operands[1].name, first.name, operands[2].name)
            }
            "getelementptr" if operands.len() == 1 => {
                let offset = attribute("rawConstantIndices")?.to_string();
                let offset = self.constant(offset.strip_prefix("array<i32: ")?.strip_suffix('>')?.parse().ok()?, "i64");
                format!("IAdd {all}, {offset} : i64")
            }
            _ if let Some(own) = lookup(SHIFTS, name) => format!("{own} {all} : {ty}, {ty}"),
            _ if let Some(own) = lookup(CONVERSIONS, name) => format!("{own} {all} : {from} to {ty}"),
            _ => format!("{} {all} : {ty}", lookup(if ty == "i1" { LOGICAL } else { PLAIN }, name)?),
        })
    }

    /// The last op of what stands for `op`, without its dialect. `ty` is that of its result.
    fn spelled<'c>(&mut self, op: OperationRef<'c, 'c>, name: &str, operands: &[Typed], ty: &str) -> Option<String> {
        let atomic = |this: &mut Self| (this.pointer(&operands[0], ty), format!("!spirv.ptr<{ty}, Generic>"));
        Some(match name {
            "mlir.constant" | "arith.constant" => format!("Constant {}", op.attribute("value").ok()?),
            "mlir.zero" => "Constant 0 : i64".into(),
            "mlir.poison" | "mlir.undef" => format!("Undef : {ty}"),
            "mlir.addressof" => self.address(SHARED.0, "i64", "Workgroup"),
            "alloca" => {
                let element = op.attribute("elem_type").ok()?.to_string();
                let bytes = element
                    .strip_prefix("!llvm.array<")
                    .map_or(Some(16), |rest| rest.split(' ').next()?.parse::<u64>().ok())?;
                self.private_memory(bytes.div_ceil(8))
            }
            "load" => self.load(op, &operands[0], ty),
            "store" => self.store(op, &operands[0], &operands[1]),
            "return" => {
                operands.first().map_or("Return".into(), |value| format!("ReturnValue {} : {}", value.name, value.ty))
            }
            "call" => self.call(string_of(op, "callee"), operands, ty),
            "call_intrinsic" => self.intrinsic(string_of(op, "intrin").strip_prefix("llvm.")?, operands, ty)?,
            "gpu.barrier" => format!("ControlBarrier <Workgroup>, <Workgroup>, {BOTH_MEMORIES}"),
            "fence" => format!("MemoryBarrier <Device>, {BOTH_MEMORIES}"),
            "atomicrmw" if ty.starts_with('f') => {
                self.helpers.insert(format!("fortile_add_{ty}"), real_addition(ty));
                self.call(&format!("fortile_add_{ty}"), operands, ty)
            }
            "atomicrmw" => {
                let (place, pointer) = atomic(self);
                format!("AtomicIAdd <Device> <None> {place}, {} : {pointer}", operands[1].name)
            }
            "cmpxchg" => {
                let (place, pointer) = atomic(self);
                format!(
                    "AtomicCompareExchange <Device> <None> <None> {place}, {}, {} : {pointer}",
                    operands[2].name, operands[1].name
                )
            }
            _ if let Some((_, variable)) = QUERIES.iter().find(|query| query.0 == name) => self.query(variable),
            _ => self.computation(op, name, operands, ty)?,
        })
    }

    pub(super) fn operation<'c>(
        &mut self,
        op: OperationRef<'c, 'c>,
        name: &str,
        operands: &[Typed],
    ) -> Result<(), String> {
        if name == "llvm.intr.experimental.noalias.scope.decl" {
            return Ok(());
        }
        if name == "llvm.return" {
            self.touch_variables();
        }
        let result = op.results().last().map(|result| self.value(result.into()));
        let text = self.spelled(
            op,
            name.trim_start_matches("llvm."),
            operands,
            result.as_ref().map_or("", |result| &result.ty),
        );
        let text = text.ok_or_else(|| format!("internal error: no SPIR-V for {op}"))?;
        self.line(format!("{}spirv.{text}", result.map_or(String::new(), |result| result.name + " = ")));
        Ok(())
    }
}
