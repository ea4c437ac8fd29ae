//! Respells a GPU module in the `spirv` dialect, for OpenCL. MLIR has no such conversion from the `llvm` dialect.
//!
//! A pointer becomes a 64-bit integer, which is cast to a generic pointer at each access, and a complex number becomes
//! a vector of two.

use super::{KERNEL, blocks, name_of, ops};
use melior::ir::attribute::{FlatSymbolRefAttribute, StringAttribute};
use melior::ir::operation::{OperationLike, OperationRef};
use melior::ir::{BlockLike, BlockRef, ValueLike};
use std::collections::{BTreeMap, HashMap};

const ENVIRONMENT: &str =
    "#spirv.vce<v1.2, [Kernel, Addresses, GenericPointer, Linkage, Int8, Int16, Int64, Float64, Int64Atomics], []>";
pub const QUERIES: [(&str, &str); 4] = [
    ("gpu.thread_id", "LocalInvocationId"),
    ("gpu.block_dim", "WorkgroupSize"),
    ("gpu.block_id", "WorkgroupId"),
    ("gpu.grid_dim", "NumWorkgroups"),
];
pub const QUERY_TYPE: &str = "!spirv.ptr<vector<3xi64>, Input>";
/// A kernel's last parameter. As a global, an OpenCL runtime for the CPU might share it among the groups.
pub const SHARED: (&str, &str) = ("%shared", "!spirv.ptr<i64, Workgroup>");

/// A value's name and its type.
#[derive(Clone)]
pub struct Typed {
    pub name: String,
    pub ty: String,
}

#[derive(Default)]
pub struct Writer {
    lines: Vec<String>,
    /// By the identity of each value and block.
    numbers: HashMap<usize, usize>,
    temporaries: usize,
    /// Those of the current function that stay in memory.
    pub variables: Vec<Typed>,
    /// The functions that the writer itself came to need, by name.
    pub helpers: BTreeMap<String, String>,
}

fn spelled_type(ty: impl ToString) -> String {
    match &*ty.to_string() {
        text if text.starts_with("!llvm.ptr") || text == "index" => "i64".into(),
        // Of the pair that a comparison and swap gives, only the value is used.
        text if let Some(parts) = text.strip_prefix("!llvm.struct<(") => {
            let first = parts.split(',').next().unwrap_or_default();
            if first.starts_with('f') { format!("vector<2x{first}>") } else { first.into() }
        }
        text => text.into(),
    }
}

pub fn list<T>(items: impl IntoIterator<Item = T>, spell: impl FnMut(T) -> String) -> String {
    items.into_iter().map(spell).collect::<Vec<_>>().join(", ")
}

pub fn linkage(name: &str, kind: &str) -> String {
    format!(
        "attributes {{linkage_attributes = #spirv.linkage_attributes<linkage_name = \"{name}\", linkage_type = <{kind}>>}}"
    )
}

pub fn string_of<'c>(op: OperationRef<'c, 'c>, name: &str) -> &'c str {
    let attribute = op.attribute(name).expect("the emitter gives the op this attribute");
    let symbol = || FlatSymbolRefAttribute::try_from(attribute).expect("it is a string or a symbol").value();
    StringAttribute::try_from(attribute).map_or_else(|_| symbol(), |string| string.value())
}

impl Writer {
    fn number(&mut self, identity: usize) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(identity).or_insert(next)
    }

    pub fn value(&mut self, value: melior::ir::Value) -> Typed {
        Typed { name: format!("%v{}", self.number(value.to_raw().ptr.addr())), ty: spelled_type(value.r#type()) }
    }

    fn label(&mut self, block: BlockRef) -> String {
        format!("^b{}", self.number(BlockLike::to_raw(&block).ptr.addr()))
    }

    pub fn line(&mut self, text: String) {
        self.lines.push(text);
    }

    /// Writes an op that has a result, and returns the name of that.
    pub fn temporary(&mut self, text: String) -> String {
        self.temporaries += 1;
        self.line(format!("%t{} = spirv.{text}", self.temporaries));
        format!("%t{}", self.temporaries)
    }

    fn jump(&mut self, to: BlockRef, values: &[Typed]) -> String {
        let (names, types) = (list(values, |value| value.name.clone()), list(values, |value| value.ty.clone()));
        format!(
            "spirv.Branch {}{}",
            self.label(to),
            if values.is_empty() { String::new() } else { format!("({names} : {types})") }
        )
    }

    /// Each edge gets a block of its own, so that no block is reached twice from one predecessor.
    fn fork(&mut self, op: OperationRef, operands: &[Typed]) {
        let targets: Vec<BlockRef> = op.successors().collect();
        let (first, second) = operands[1..].split_at(targets[0].argument_count());
        self.temporaries += 1;
        let edge = self.temporaries;
        self.line(format!("spirv.BranchConditional {}, ^yes{edge}, ^no{edge}", operands[0].name));
        for (side, target, values) in [("yes", targets[0], first), ("no", targets[1], second)] {
            let jump = self.jump(target, values);
            self.line(format!("^{side}{edge}: {jump}"));
        }
    }

    fn arguments(&mut self, block: BlockRef) -> Vec<String> {
        let values = (0..block.argument_count()).filter_map(|position| block.argument(position).ok());
        values.map(|value| self.value(value.into())).map(|value| format!("{}: {}", value.name, value.ty)).collect()
    }

    fn function<'c>(&mut self, function: OperationRef<'c, 'c>) -> Result<(), String> {
        let (name, body, is_kernel) =
            (string_of(function, "sym_name"), blocks(function), function.has_attribute(KERNEL));
        // A declaration is written where it is called, with the types that are known there.
        let Some(&entry) = body.first() else { return Ok(()) };
        self.variables.clear();
        let mut parameters = self.arguments(entry);
        parameters.extend(is_kernel.then(|| format!("{}: {}", SHARED.0, SHARED.1)));
        let returned = body.iter().flat_map(|&block| ops(block)).find(|&op| name_of(op) == "llvm.return");
        let result =
            returned.and_then(|op| op.operand(0).ok()).map(|value| format!("-> {}", spelled_type(value.r#type())));
        let is_exported =
            !is_kernel && !function.attribute("linkage").is_ok_and(|own| own.to_string().contains("internal"));
        let attributes = if is_exported { linkage(name, "Export") } else { String::new() };
        self.line(format!(
            "spirv.func @\"{name}\"({}) {} \"None\" {attributes} {{",
            parameters.join(", "),
            result.unwrap_or_default()
        ));
        for &block in &body {
            if block != entry {
                let heading = format!("{}({}):", self.label(block), self.arguments(block).join(", "));
                self.line(heading);
            }
            for op in ops(block) {
                let operands: Vec<Typed> = op.operands().map(|value| self.value(value)).collect();
                match &*name_of(op) {
                    "llvm.br" => {
                        let jump = self.jump(op.successor(0).expect("it has one"), &operands);
                        self.line(jump)
                    }
                    "llvm.cond_br" => self.fork(op, &operands),
                    name => self.operation(op, name, &operands)?,
                }
            }
        }
        self.line("}".into());
        if is_kernel {
            self.line(format!(
                "spirv.EntryPoint \"Kernel\" @\"{name}\", {}",
                list(QUERIES, |query| format!("@{}", query.1))
            ));
            // OpenCL would fuse across parentheses, so what may be fused is spelled out.
            self.line(format!("spirv.ExecutionMode @\"{name}\" \"ContractionOff\""));
        }
        Ok(())
    }
}

pub fn wrapped(contents: &str) -> String {
    format!(
        "gpu.module @device [#spirv.target_env<{ENVIRONMENT}, api=OpenCL, #spirv.resource_limits<>>] {{
         spirv.module Physical64 OpenCL requires {ENVIRONMENT} {{\n{contents}\n}} }}"
    )
}

pub fn translate<'c>(module: OperationRef<'c, 'c>) -> Result<String, String> {
    let (mut writer, all) = (Writer::default(), ops(blocks(module)[0]));
    let functions = || all.iter().copied().filter(|&op| name_of(op) == "llvm.func");
    functions().try_for_each(|function| writer.function(function))?;
    functions()
        .filter(|&own| !blocks(own).is_empty())
        .for_each(|own| drop(writer.helpers.remove(string_of(own, "sym_name"))));
    let queries = QUERIES.map(|(_, name)| format!("spirv.GlobalVariable @{name} built_in(\"{name}\") : {QUERY_TYPE}"));
    // SPIR-V wants declarations before definitions.
    let (definitions, declarations): (Vec<_>, Vec<_>) =
        writer.helpers.into_values().partition(|text| text.contains('\n'));
    Ok(wrapped(&[queries.into(), declarations, definitions, writer.lines].concat().join("\n")))
}
