//! Calls, and the declarations of what is called.

use crate::builder::type_text;
use crate::*;

const NEVER_RETURN: [&str; 5] = [
    "_FortranAReportFatalUserError",
    "_FortranAStopStatement",
    "_FortranAStopStatementText",
    "_FortranAExit",
    "_FortranAAbort",
];

#[derive(Clone, Default, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Ty>,
    pub result: Option<Ty>,
}

impl Signature {
    pub fn of(function: &hir::Function) -> Signature {
        Signature {
            parameters: function.parameters.iter().map(|&var| function.vars[var].ty).collect(),
            result: function.result.map(|var| function.vars[var].ty),
        }
    }
}

/// The type in which the C calling convention passes a value.
pub fn in_registers(ty: Ty) -> Ty {
    if ty == Ty::new(Kind::Complex, 8) { Ty::F32.with_lanes(2) } else { ty }
}

impl<'c> Emitter<'c, '_> {
    pub fn passed(&mut self, expr: &Expr) -> Value<'c> {
        let value = self.expr(expr);
        self.sent(value, expr.ty())
    }

    fn sent(&mut self, value: Value<'c>, ty: Ty) -> Value<'c> {
        if in_registers(ty) == ty {
            return value;
        }
        let parts = self.parts(value, ty);
        self.pack(&parts, in_registers(ty))
    }

    pub fn received(&mut self, value: Value<'c>, ty: Ty) -> Value<'c> {
        if in_registers(ty) == ty {
            return value;
        }
        let parts = [0, 1].map(|position| self.lane(value, position, ty.part()));
        self.joined(parts, ty)
    }

    pub fn declare_function(&mut self, name: &str, signature: &Signature, is_external: bool, body: Region<'c>) {
        let parameters: Vec<String> = signature.parameters.iter().map(|&ty| type_text(in_registers(ty))).collect();
        let result = signature.result.map_or("void".into(), |ty| type_text(in_registers(ty)));
        let mut attributes = vec![
            ("sym_name", self.string(name)),
            ("function_type", self.parsed(format!("!llvm.func<{result} ({})>", parameters.join(", ")))),
            ("linkage", self.parsed(if is_external { "#llvm.linkage<external>" } else { "#llvm.linkage<internal>" })),
            ("no_unwind", self.unit()),
        ];
        attributes
            .extend(NEVER_RETURN.contains(&name).then(|| ("passthrough", self.parsed(r#"["noreturn", "cold"]"#))));
        let is_kernel = self.frame.function.is_some_and(|function| function.is_kernel && function.name == name);
        attributes.extend(is_kernel.then(|| self.kernel_marker()));
        let is_defined = melior::ir::RegionLike::first_block(&body).is_some();
        let own = self.frame.function.filter(|function| function.name == name);
        if own.is_some_and(|function| function.is_strict && !self.is_for_gpu) {
            attributes.extend([("optimize_none", self.unit()), ("no_inline", self.unit())]);
        }
        self.at(self.top_level, |this| {
            // A function that is only declared must not claim the debugging scope of its caller.
            if !is_defined && this.options.has_lines {
                this.location = Location::unknown(this.context);
            }
            this.append(this.start("llvm.func", &[], &attributes).add_regions([body]))
        });
    }

    /// Whether `name` has this signature, which it is given if it has none yet.
    fn agrees(&mut self, name: &str, signature: &Signature) -> bool {
        if !self.signatures.contains_key(name) {
            self.signatures.insert(name.into(), signature.clone());
            self.declare_function(name, signature, true, Region::new());
        }
        self.signatures[name] == *signature
    }

    pub fn function_address(&mut self, name: &str) -> Value<'c> {
        self.agrees(name, &Signature::default());
        self.address_of(name)
    }

    pub fn call(&mut self, callee: &Expr, args: &[Expr], result: Option<Ty>) -> Option<Value<'c>> {
        let name = if let Expr::Function(name) = callee { &**name } else { "" };
        if self.is_for_gpu && name.starts_with("gpu.") {
            return self.gpu_call(name, args);
        }
        let mut values: Vec<(Value, Ty)> = args.iter().map(|arg| (self.expr(arg), arg.ty())).collect();
        match (name, &values[..], result) {
            (hir::BARRIER, &[(pointer, _)], _) => {
                let attributes = [
                    ("asm_string", self.string("")),
                    ("constraints", self.string("r,~{memory}")),
                    ("has_side_effects", self.unit()),
                ];
                self.effect("llvm.inline_asm", &[pointer], &attributes);
            }
            ("memmove" | "memset", &[(to, Ty::PTR), (mut from, ty), (bytes, Ty::I64)], None) => {
                if name == "memset" {
                    from = self.convert(from, ty, Ty::I8, false);
                }
                let is_volatile = self.parsed("false");
                self.effect(&format!("llvm.intr.{name}"), &[to, from, bytes], &[("isVolatile", is_volatile)]);
            }
            _ => {
                // C expects its small arguments widened.
                let is_ours = values.iter().any(|value| value.1.bytes < 4)
                    && (self.is_for_gpu || self.program.functions.iter().any(|function| function.name == name));
                for value in values.iter_mut().filter(|value| value.1.bytes < 4 && !is_ours) {
                    *value = (self.convert(value.0, value.1, Ty::I32, false), Ty::I32);
                }
                return self.call_values(callee, &values, result, false);
            }
        }
        None
    }

    /// Of a function of the C library that has no effect but its result.
    pub fn library_call(&mut self, name: &str, args: &[(Value<'c>, Ty)], result: Ty) -> Value<'c> {
        self.call_values(&Expr::Function(name.into()), args, Some(result), true).expect("it was given a result")
    }

    pub fn call_values(
        &mut self,
        callee: &Expr,
        args: &[(Value<'c>, Ty)],
        result: Option<Ty>,
        is_pure: bool,
    ) -> Option<Value<'c>> {
        let signature = Signature { parameters: args.iter().map(|arg| arg.1).collect(), result };
        let (mut operands, mut attributes) = (Vec::new(), vec![("op_bundle_sizes", self.parsed("array<i32>"))]);
        match callee {
            Expr::Function(name) if self.agrees(name, &signature) => attributes.push(("callee", self.symbol(name))),
            // Old programs call one procedure with different arguments.
            _ => operands.push(self.expr(callee)),
        }
        operands.extend(args.iter().map(|&(value, ty)| self.sent(value, ty)));
        attributes.push(self.segments(&[operands.len(), 0]));
        if is_pure {
            let none = "#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>";
            attributes.extend([("memory_effects", self.parsed(none)), ("will_return", self.unit())]);
        }
        let Some(ty) = result else {
            self.effect("llvm.call", &operands, &attributes);
            return None;
        };
        let value = self.op("llvm.call", &operands, &attributes, in_registers(ty));
        Some(self.received(value, ty))
    }
}
