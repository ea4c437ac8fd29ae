//! Turns the calls that say where variables are into debugging information.
//!
//! It runs once regions are outlined, so each variable belongs to the function that its call ended up in. A variable
//! that moves, as to a private copy and back, is reached through a slot that holds its address.

use super::ir::{Function, Value};
use super::unit::Unit;
use super::{c_string, data_types};
use fortile_hir::debugging::{Debugging, Variable};
use fortile_hir::{self as hir, Routine};
use fortile_source::SourceMap;
use llvm_sys::LLVMOpcode::{LLVMAlloca, LLVMCall};
use llvm_sys::core as c;
use llvm_sys::debuginfo as d;
use llvm_sys::prelude::{LLVMDIBuilderRef, LLVMMetadataRef, LLVMValueRef};
use std::collections::BTreeMap;
use std::ptr::null_mut;

const DW_OP_DEREF: u64 = 0x06;
const DW_OP_PLUS_UCONST: u64 = 0x23;
/// Among the operands of a compile unit. The C API has no way to add to one that exists.
const GLOBALS_OPERAND: u32 = 6;
/// Among those of a subprogram: its name, and its link name.
const NAME_OPERANDS: [u32; 2] = [2, 3];

struct Describer<'a> {
    unit: &'a Unit,
    builder: LLVMDIBuilderRef,
    debugging: &'a Debugging,
    sources: &'a SourceMap,
    types: Vec<LLVMMetadataRef>,
}

pub fn describe(unit: &Unit, program: &hir::Module, sources: &SourceMap) {
    name_regions(unit, program);
    if program.debugging.variables.is_empty() {
        return;
    }
    let text = data_types::module_text(&program.debugging.types);
    // SAFETY: metadata belongs to the context, and so outlasts the module that it is parsed in.
    let (types, builder) = unsafe {
        let holder = unit.parse(&text);
        let types = named_metadata(holder, data_types::LIST).into_iter().map(|ty| c::LLVMValueAsMetadata(ty)).collect();
        c::LLVMDisposeModule(holder);
        (types, d::LLVMCreateDIBuilder(unit.module))
    };
    let describer = Describer { unit, builder, debugging: &program.debugging, sources, types };
    describer.module_variables(program);
    if let Some(marker) = unit.ir().named(Routine::Describe.name()) {
        unit.ir().definitions().into_iter().for_each(|function| describer.locals(function, marker));
    }
    // SAFETY: it is not used again.
    unsafe { d::LLVMDisposeDIBuilder(builder) };
}

/// Calls each outlined region after the procedure that it is written in.
fn name_regions(unit: &Unit, program: &hir::Module) {
    let symbols = program.functions.iter().map(|function| &program.symbols[function.id]);
    let names: BTreeMap<&str, &str> = symbols.map(|symbol| (symbol.link_name(), symbol.shown_name())).collect();
    for function in unit.ir().definitions() {
        let Some(owner) = function.name().split_once("..omp_par").and_then(|(owner, _)| names.get(owner)) else {
            continue;
        };
        let name = format!("{owner}.omp_region");
        // SAFETY: the subprogram is a distinct node, which stays itself when its operands change.
        unsafe {
            let (subprogram, name) = (
                d::LLVMGetSubprogram(function.0),
                c::LLVMMDStringInContext2(unit.context, name.as_ptr().cast(), name.len()),
            );
            for operand in NAME_OPERANDS.into_iter().filter(|_| !subprogram.is_null()) {
                c::LLVMReplaceMDNodeOperandWith(c::LLVMMetadataAsValue(unit.context, subprogram), operand, name);
            }
        }
    }
}

/// # Safety
/// The module is live.
unsafe fn named_metadata(module: llvm_sys::prelude::LLVMModuleRef, name: &std::ffi::CStr) -> Vec<LLVMValueRef> {
    // SAFETY: the list has room for all.
    unsafe {
        let mut nodes = vec![null_mut(); c::LLVMGetNamedMetadataNumOperands(module, name.as_ptr()) as usize];
        c::LLVMGetNamedMetadataOperands(module, name.as_ptr(), nodes.as_mut_ptr());
        nodes
    }
}

impl Describer<'_> {
    fn line(&self, variable: &Variable) -> u32 {
        self.sources.position(variable.span).map_or(0, |at| at.line as u32)
    }

    /// Each is known by its own name, and as `module::name`.
    fn module_variables(&self, program: &hir::Module) {
        // SAFETY: each node is of the kind that is asked for, and the names outlast the calls.
        unsafe {
            let Some(&compile_unit) = named_metadata(self.unit.module, c"llvm.dbg.cu").first() else { return };
            let (top, mut all) = (c::LLVMValueAsMetadata(compile_unit), Vec::new());
            for own in &self.debugging.of_modules {
                let global =
                    c::LLVMGetNamedGlobal(self.unit.module, c_string(&program.globals[own.global].name).as_ptr());
                if global.is_null() || c::LLVMIsDeclaration(global) != 0 {
                    continue;
                }
                let (variable, none) = (&self.debugging.variables[own.variable], c"".as_ptr());
                let module = d::LLVMDIBuilderCreateModule(
                    self.builder,
                    top,
                    own.module.as_ptr().cast(),
                    own.module.len(),
                    none,
                    0,
                    none,
                    0,
                    none,
                    0,
                );
                for scope in [top, module] {
                    let mut steps = [DW_OP_PLUS_UCONST, own.offset];
                    let place = d::LLVMDIBuilderCreateExpression(
                        self.builder,
                        steps.as_mut_ptr(),
                        if own.offset == 0 { 0 } else { 2 },
                    );
                    let (name, file, ty) = (&variable.name, d::LLVMDIScopeGetFile(top), self.types[variable.ty]);
                    let described = d::LLVMDIBuilderCreateGlobalVariableExpression(
                        self.builder,
                        scope,
                        name.as_ptr().cast(),
                        name.len(),
                        none,
                        0,
                        file,
                        self.line(variable),
                        ty,
                        0,
                        place,
                        null_mut(),
                        0,
                    );
                    c::LLVMGlobalAddDebugInfo(global, described);
                    all.push(described);
                }
            }
            let list = c::LLVMMDNodeInContext2(self.unit.context, all.as_mut_ptr(), all.len());
            c::LLVMReplaceMDNodeOperandWith(compile_unit, GLOBALS_OPERAND, list);
        }
    }

    fn locals(&self, function: Function, marker: Function) {
        let instructions = function.instructions();
        let mut calls: BTreeMap<i64, Vec<Value>> = BTreeMap::new();
        for &call in instructions.iter().filter(|instruction| instruction.callee() == Some(marker)) {
            calls.entry(call.operands()[0].as_integer().expect("it is a constant")).or_default().push(call);
        }
        // SAFETY: the values are live, and no call is used once it is erased.
        unsafe {
            let subprogram = d::LLVMGetSubprogram(function.0);
            if !subprogram.is_null() && !calls.is_empty() {
                // A debugger stops at the first instruction with a line, by when the arguments must be in place.
                let is_of_heading =
                    |own: &&Value| [0, d::LLVMDISubprogramGetLine(subprogram)].contains(&c::LLVMGetDebugLocLine(own.0));
                let (slots, code) = instructions.split_at(function.blocks()[0].instructions().len());
                let prologue = slots
                    .iter()
                    .chain(code.iter().take_while(is_of_heading))
                    .filter(|own| !own.is(LLVMCall) || own.callee().and_then(Function::intrinsic).is_some());
                prologue.for_each(|own| d::LLVMInstructionSetDebugLoc(own.0, null_mut()));
                let is_outlined = function.name().contains('.');
                calls.iter().for_each(|(&number, own)| {
                    self.local(
                        &self.debugging.variables[number as usize],
                        own,
                        subprogram,
                        instructions[0],
                        is_outlined,
                    )
                });
            }
        }
        calls.into_values().flatten().for_each(Value::erase);
    }

    /// # Safety
    /// `scope` is the subprogram of the function that has the calls, and `first` is that one's first instruction.
    unsafe fn local(
        &self,
        variable: &Variable,
        calls: &[Value],
        scope: LLVMMetadataRef,
        first: Value,
        is_outlined: bool,
    ) {
        let (address, context) = (calls[0].operands()[1], self.unit.context);
        let stays = address.is(LLVMAlloca) && calls.iter().all(|call| call.operands()[1] == address);
        // SAFETY: as the caller promises; the builder is disposed of after its last use.
        unsafe {
            let mut storage = address.0;
            if !stays {
                let (code, pointer) = (c::LLVMCreateBuilderInContext(context), c::LLVMPointerTypeInContext(context, 0));
                c::LLVMPositionBuilderBefore(code, first.0);
                storage = c::LLVMBuildAlloca(code, pointer, c"".as_ptr());
                let store = |value| d::LLVMInstructionSetDebugLoc(c::LLVMBuildStore(code, value, storage), null_mut());
                store(c::LLVMConstNull(pointer));
                for call in calls {
                    c::LLVMPositionBuilderBefore(code, call.0);
                    store(call.operands()[1].0);
                }
                c::LLVMDisposeBuilder(code);
            }
            let (name, length, line) = (variable.name.as_ptr().cast(), variable.name.len(), self.line(variable));
            let (file, ty) = (d::LLVMDIScopeGetFile(scope), self.types[variable.ty]);
            // A dummy of the host is a plain variable in an internal procedure.
            let is_own = line >= d::LLVMDISubprogramGetLine(scope);
            let described = match variable.position.filter(|_| is_own && !is_outlined) {
                Some(position) => d::LLVMDIBuilderCreateParameterVariable(
                    self.builder,
                    scope,
                    name,
                    length,
                    position,
                    file,
                    line,
                    ty,
                    0,
                    0,
                ),
                None => d::LLVMDIBuilderCreateAutoVariable(self.builder, scope, name, length, file, line, ty, 0, 0, 0),
            };
            let steps = d::LLVMDIBuilderCreateExpression(self.builder, [DW_OP_DEREF].as_mut_ptr(), usize::from(!stays));
            let place = d::LLVMDIBuilderCreateDebugLocation(context, line, 0, scope, null_mut());
            d::LLVMDIBuilderInsertDeclareRecordBefore(self.builder, storage, described, steps, place, calls[0].0);
        }
    }
}
