//! Calls, and the declarations of what is called.

use crate::builder::type_text;
use crate::*;
use hir::{Callee, Library, Routine, RoutineEffects};

/// What a call goes to, as far as its op is concerned.
#[derive(Clone, Copy)]
enum Destination<'a> {
    Symbol(&'a str, RoutineEffects),
    Pointer(&'a Expr),
}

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

    pub fn define_function(&mut self, function: &hir::Function, body: Region<'c>) {
        let mut traits = Vec::new();
        if function.is_kernel {
            traits.push(self.kernel_marker());
        }
        if function.is_strict && !self.is_for_gpu {
            traits.extend([("optimize_none", self.unit()), ("no_inline", self.unit())]);
        }
        let name = self.program.link_name(function.id);
        self.function_op(name, &Signature::of(function), function.is_exported, traits, body);
    }

    fn function_op(
        &mut self,
        name: &str,
        signature: &Signature,
        is_external: bool,
        traits: Vec<(&'static str, Attribute<'c>)>,
        body: Region<'c>,
    ) {
        let parameters: Vec<String> = signature.parameters.iter().map(|&ty| type_text(in_registers(ty))).collect();
        let result = signature.result.map_or("void".into(), |ty| type_text(in_registers(ty)));
        let mut attributes = vec![
            ("sym_name", self.string(name)),
            ("function_type", self.parsed(format!("!llvm.func<{result} ({})>", parameters.join(", ")))),
            ("linkage", self.parsed(if is_external { "#llvm.linkage<external>" } else { "#llvm.linkage<internal>" })),
            ("no_unwind", self.unit()),
        ];
        attributes.extend(traits);
        let is_defined = melior::ir::RegionLike::first_block(&body).is_some();
        self.at(self.top_level, |this| {
            // A function that is only declared must not claim the debugging scope of its caller.
            if !is_defined && this.options.has_lines {
                this.location = Location::unknown(this.context);
            }
            this.append(this.start("llvm.func", &[], &attributes).add_regions([body]))
        });
    }

    /// Whether `name` has this signature, which it is given if it has none yet.
    fn agrees(&mut self, name: &str, signature: &Signature, effects: RoutineEffects) -> bool {
        if !self.signatures.contains_key(name) {
            self.signatures.insert(name.into(), signature.clone());
            let mut traits = Vec::new();
            if effects.contains(RoutineEffects::NEVER_RETURNS) {
                traits.push(("passthrough", self.parsed(r#"["noreturn", "cold"]"#)));
            }
            self.function_op(name, signature, true, traits, Region::new());
        }
        self.signatures[name] == *signature
    }

    pub fn function_address(&mut self, id: hir::FunctionId) -> Value<'c> {
        let name = self.program.link_name(id);
        self.agrees(name, &Signature::default(), RoutineEffects::empty());
        self.address_of(name)
    }

    pub fn call(&mut self, callee: &Callee, args: &[Expr], result: Option<Ty>) -> Option<Value<'c>> {
        if let Callee::Routine(routine) = callee
            && routine.library() == Library::Gpu
        {
            return self.gpu_call(*routine, args);
        }
        let mut values: Vec<(Value, Ty)> = args.iter().map(|arg| (self.expr(arg), arg.ty())).collect();
        match (callee, &values[..]) {
            (Callee::Routine(Routine::AliasBarrier), &[(pointer, _)]) => {
                let attributes = [
                    ("asm_string", self.string("")),
                    ("constraints", self.string("r,~{memory}")),
                    ("has_side_effects", self.unit()),
                ];
                self.effect("llvm.inline_asm", &[pointer], &attributes);
            }
            (
                &Callee::Routine(routine @ (Routine::Memmove | Routine::Memset)),
                &[(to, _), (mut from, ty), (bytes, _)],
            ) => {
                if routine == Routine::Memset {
                    from = self.convert(from, ty, Ty::I8, false);
                }
                let is_volatile = self.parsed("false");
                self.effect(
                    &format!("llvm.intr.{}", routine.name()),
                    &[to, from, bytes],
                    &[("isVolatile", is_volatile)],
                );
            }
            _ => {
                // C expects its small arguments widened.
                let is_ours = values.iter().any(|value| value.1.bytes < 4)
                    && (self.is_for_gpu
                        || matches!(callee, Callee::Function(id) if self.program.function(*id).is_some()));
                for value in values.iter_mut().filter(|value| value.1.bytes < 4 && !is_ours) {
                    *value = (self.convert(value.0, value.1, Ty::I32, false), Ty::I32);
                }
                let destination = match callee {
                    Callee::Routine(routine) => Destination::Symbol(routine.name(), routine.effects()),
                    Callee::Function(id) => Destination::Symbol(self.program.link_name(*id), RoutineEffects::empty()),
                    Callee::Pointer(address) => Destination::Pointer(address),
                };
                return self.call_values(destination, &values, result, false);
            }
        }
        None
    }

    /// Of a function of the C library that has no effect but its result.
    pub fn library_call(&mut self, name: &str, args: &[(Value<'c>, Ty)], result: Ty) -> Value<'c> {
        self.call_values(Destination::Symbol(name, RoutineEffects::empty()), args, Some(result), true)
            .expect("it was given a result")
    }

    /// For a call that HIR does not have. The table gives the types of its values.
    pub fn runtime(&mut self, routine: Routine, args: &[Value<'c>]) -> Option<Value<'c>> {
        let typed = |(&arg, parameter): (&Value<'c>, &hir::Parameter)| match parameter.word {
            hir::Word::Of(ty) => (arg, ty),
            hir::Word::Alike => unreachable!("only the routines of a GPU are generic"),
        };
        let args: Vec<_> = args.iter().zip(routine.parameters()).map(typed).collect();
        self.call_values(Destination::Symbol(routine.name(), routine.effects()), &args, routine.result_type(), false)
    }

    fn call_values(
        &mut self,
        destination: Destination,
        args: &[(Value<'c>, Ty)],
        result: Option<Ty>,
        is_pure: bool,
    ) -> Option<Value<'c>> {
        let signature = Signature { parameters: args.iter().map(|arg| arg.1).collect(), result };
        let (mut operands, mut attributes) = (Vec::new(), vec![("op_bundle_sizes", self.parsed("array<i32>"))]);
        match destination {
            Destination::Symbol(name, effects) if self.agrees(name, &signature, effects) => {
                attributes.push(("callee", self.symbol(name)))
            }
            // Old programs call one procedure with different arguments.
            Destination::Symbol(name, _) => operands.push(self.address_of(name)),
            Destination::Pointer(address) => operands.push(self.expr(address)),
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
