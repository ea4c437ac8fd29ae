//! The functions and other symbols at the top level, each declared at its first use.

use crate::Options;
use crate::builder::{Builder, Regions, Value, type_text};
use crate::convention::{self, Signature, in_registers};
use fortile_hir::{self as hir, Routine, RoutineEffects, Ty};
use melior::ir::{Attribute, Location, Region};
use std::collections::{HashMap, HashSet};

const NO_MEMORY_EFFECTS: &str = "#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, \
    errnoMem = none, targetMem0 = none, targetMem1 = none>";

/// What a call goes to, as far as its op is concerned.
#[derive(Clone, Copy)]
pub enum Destination<'a, 'c> {
    Symbol(&'a str, RoutineEffects),
    /// A function that has no effect but its result.
    Pure(&'a str),
    Pointer(Value<'c>),
}

pub struct Declarations {
    /// The signature with which each function is declared.
    signatures: HashMap<String, Signature>,
    /// The names of the `omp` declarations and of the emitter's own constants.
    others: HashSet<String>,
    has_lines: bool,
}

impl Declarations {
    /// Starts with the functions that `program` defines, since a call may come before its callee.
    pub fn new(program: &hir::Module, options: &Options) -> Declarations {
        let defined = |function: &hir::Function| (program.link_name(function.id).into(), Signature::of(function));
        let signatures = program.functions.iter().map(defined).collect();
        Declarations { signatures, others: HashSet::new(), has_lines: options.has_lines || options.finds_vectors }
    }

    /// True only the first time for each name.
    pub fn is_new(&mut self, name: &str) -> bool {
        self.others.insert(name.into())
    }

    pub fn function<'c>(
        &self,
        code: &mut Builder<'c>,
        name: &str,
        signature: &Signature,
        linkage: &str,
        traits: Vec<(&'static str, Attribute<'c>)>,
        body: Region<'c>,
    ) {
        let parameters: Vec<String> = signature.parameters.iter().map(|&ty| type_text(in_registers(ty))).collect();
        let result = signature.result.map_or("void".into(), |ty| type_text(in_registers(ty)));
        let mut attributes = vec![
            ("sym_name", code.string(name)),
            ("function_type", code.parsed(format!("!llvm.func<{result} ({})>", parameters.join(", ")))),
            ("linkage", code.parsed(format!("#llvm.linkage<{linkage}>"))),
            ("no_unwind", code.unit()),
        ];
        attributes.extend(traits);
        let is_defined = melior::ir::RegionLike::first_block(&body).is_some();
        code.at(code.top_level, |code| {
            // A function that is only declared must not claim the debugging scope of its caller.
            if !is_defined && self.has_lines {
                code.location = Location::unknown(code.context);
            }
            code.append(code.start("llvm.func", &[], &attributes).add_regions([body]))
        });
    }

    /// Whether `name` has this signature, which it is given if it has none yet.
    fn agrees(&mut self, code: &mut Builder, name: &str, signature: &Signature, effects: RoutineEffects) -> bool {
        if !self.signatures.contains_key(name) {
            self.signatures.insert(name.into(), signature.clone());
            let mut traits = Vec::new();
            if effects.contains(RoutineEffects::NEVER_RETURNS) {
                traits.push(("passthrough", code.parsed(r#"["noreturn", "cold"]"#)));
            }
            self.function(code, name, signature, "external", traits, Region::new());
        }
        self.signatures[name] == *signature
    }

    /// Its address is null unless the same program or shared library defines it. The version in another library might
    /// belong to a procedure that this one has replaced.
    pub fn optional_function(&mut self, code: &mut Builder, name: &str) {
        if !self.signatures.contains_key(name) {
            self.signatures.insert(name.into(), Signature::default());
            let traits = vec![code.hidden()];
            self.function(code, name, &Signature::default(), "extern_weak", traits, Region::new());
        }
    }

    pub fn function_address<'c>(&mut self, code: &mut Builder<'c>, name: &str) -> Value<'c> {
        self.agrees(code, name, &Signature::default(), RoutineEffects::empty());
        code.address_of(name)
    }

    /// Of a function of the C library that has no effect but its result.
    pub fn library_call<'c>(
        &mut self,
        code: &mut Builder<'c>,
        name: &str,
        args: &[(Value<'c>, Ty)],
        result: Ty,
    ) -> Value<'c> {
        self.call(code, Destination::Pure(name), args, Some(result)).expect("it was given a result")
    }

    /// For a call that HIR does not have. The table gives the types of its values.
    pub fn runtime<'c>(&mut self, code: &mut Builder<'c>, routine: Routine, args: &[Value<'c>]) -> Option<Value<'c>> {
        let typed = |(&arg, parameter): (&Value<'c>, &hir::Parameter)| match parameter.word {
            hir::Word::Of(ty) => (arg, ty),
            hir::Word::Alike => unreachable!("only the routines of a GPU are generic"),
        };
        let args: Vec<_> = args.iter().zip(routine.parameters()).map(typed).collect();
        self.call(code, Destination::Symbol(routine.name(), routine.effects()), &args, routine.result_type())
    }

    pub fn call<'c>(
        &mut self,
        code: &mut Builder<'c>,
        destination: Destination<'_, 'c>,
        args: &[(Value<'c>, Ty)],
        result: Option<Ty>,
    ) -> Option<Value<'c>> {
        let signature = Signature { parameters: args.iter().map(|arg| arg.1).collect(), result };
        let (mut operands, mut attributes) = (Vec::new(), vec![("op_bundle_sizes", code.parsed("array<i32>"))]);
        match destination {
            Destination::Symbol(name, effects) if self.agrees(code, name, &signature, effects) => {
                attributes.push(("callee", code.symbol(name)))
            }
            Destination::Pure(name) if self.agrees(code, name, &signature, RoutineEffects::empty()) => {
                attributes.push(("callee", code.symbol(name)))
            }
            // Old programs call one procedure with different arguments.
            Destination::Symbol(name, _) | Destination::Pure(name) => operands.push(code.address_of(name)),
            Destination::Pointer(address) => operands.push(address),
        }
        operands.extend(args.iter().map(|&(value, ty)| convention::sent(code, value, ty)));
        attributes.push(code.segments(&[operands.len(), 0]));
        if let Destination::Pure(_) = destination {
            attributes.extend([("memory_effects", code.parsed(NO_MEMORY_EFFECTS)), ("will_return", code.unit())]);
        }
        let Some(ty) = result else {
            code.effect("llvm.call", &operands, &attributes);
            return None;
        };
        let value = code.op("llvm.call", &operands, &attributes, in_registers(ty));
        Some(convention::received(code, value, ty))
    }

    /// Declares something at the top level, unless that is done.
    pub fn declare_once<'c>(
        &mut self,
        code: &mut Builder<'c>,
        name: &str,
        op: &str,
        describe: impl FnOnce(&mut Builder<'c>) -> (Vec<(&'static str, Attribute<'c>)>, Vec<Region<'c>>),
    ) -> Attribute<'c> {
        if self.is_new(name) {
            code.at(code.top_level, |code| {
                // Its regions are copied into every function that uses it, so they must not name this one's scope.
                if self.has_lines {
                    code.location = Location::new(code.context, "", 0, 0);
                }
                let (mut attributes, regions) = describe(code);
                attributes.push(("sym_name", code.string(name)));
                code.append(code.start(op, &[], &attributes).add_regions_vec(regions));
            });
        }
        code.symbol(name)
    }
}
