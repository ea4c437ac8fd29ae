//! Keeps LLVM from raising a floating-point flag that the program would not, apart from the one for inexact results.
//!
//! LLVM takes arithmetic to have no effects, and so runs it ahead of its condition: in the idle lanes of a vector, for a
//! selection, or before a loop that has no iteration. Its strict operations would put an end to vectorisation. So the
//! operands of what might be run early get markers instead, which stay under their condition or turn it into a mask.

mod lanes;

pub use lanes::fill_unused;

use super::build::Builder;
use super::ir::{Block, Function, Module, Value};
use super::loops::Loops;
use super::markers::{Marker, fenced};
use llvm_sys::LLVMOpcode::{
    LLVMCall, LLVMFAdd, LLVMFCmp, LLVMFDiv, LLVMFMul, LLVMFNeg, LLVMFPExt, LLVMFPToSI, LLVMFPTrunc, LLVMFRem, LLVMFSub,
    LLVMPHI, LLVMSelect,
};
use llvm_sys::LLVMRealPredicate::{LLVMRealOEQ, LLVMRealONE, LLVMRealORD, LLVMRealUEQ, LLVMRealUNE, LLVMRealUNO};
use std::collections::{HashMap, HashSet};

/// Where the code outside a function's loops may end up once it is inlined.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Inlined {
    #[default]
    Plainly,
    InLoop,
    UnderCondition,
}

pub fn guard_operations(module: Module) {
    let definitions = module.definitions();
    let loops: HashMap<_, _> = definitions.iter().map(|&function| (function, Loops::of(function))).collect();
    let inlined = places_of_calls(&loops);
    let mut place = 0;
    for function in definitions {
        let inlined = inlined.get(&function).copied().unwrap_or_default();
        let [varying, carried, choices_of_constants, from_guarded] = Default::default();
        let mut guard = Guard {
            module,
            loops: &loops[&function],
            inlined,
            place,
            varying,
            carried,
            choices_of_constants,
            from_guarded,
        };
        loops[&function].order.iter().for_each(|&block| guard.block(block));
        place = guard.place;
    }
}

fn places_of_calls<'m>(loops: &HashMap<Function<'m>, Loops<'m>>) -> HashMap<Function<'m>, Inlined> {
    let (mut worst, mut waiting) = (HashMap::new(), Vec::from_iter(loops.keys().copied()));
    while let Some(caller) = waiting.pop() {
        let (own, around) = (&loops[&caller], worst.get(&caller).copied().unwrap_or_default());
        for &block in &own.order {
            let place = match own.header_of(block) {
                _ if own.is_guarded(block) => Inlined::UnderCondition,
                Some(_) => Inlined::InLoop,
                None => around,
            };
            for callee in
                block.instructions().into_iter().filter_map(Value::callee).filter(|callee| callee.is_defined())
            {
                let known = worst.entry(callee).or_default();
                if *known < place {
                    *known = place;
                    waiting.push(callee);
                }
            }
        }
    }
    worst
}

/// The marker that makes the operands of an instruction harmless, if it can raise a flag.
fn marker_for(instruction: Value) -> Option<Marker> {
    match instruction.opcode()? {
        LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFRem | LLVMFPExt | LLVMFPTrunc => Some(Marker::NanWhereIdle),
        LLVMFPToSI => Some(Marker::OneWhereIdle),
        LLVMFCmp => match instruction.real_predicate()? {
            LLVMRealOEQ | LLVMRealONE | LLVMRealUEQ | LLVMRealUNE | LLVMRealORD | LLVMRealUNO => None,
            _ => Some(Marker::OneWhereIdle),
        },
        LLVMCall if instruction.is_real() => match instruction.callee()?.intrinsic()? {
            "fabs" | "copysign" => None,
            "sqrt" | "fma" => Some(Marker::NanWhereIdle),
            _ => Some(Marker::OneWhereIdle),
        },
        _ => None,
    }
}

fn intrinsic_of(instruction: Value<'_>) -> Option<&str> {
    instruction.callee()?.intrinsic()
}

fn is_extreme(instruction: Value) -> bool {
    matches!(intrinsic_of(instruction), Some("maxnum" | "minnum"))
}

/// Whether it is a division or a function: most arguments that raise a flag are those that guards are written for.
fn has_poles(instruction: Value) -> bool {
    instruction.is(LLVMFDiv) || instruction.is(LLVMCall) && !is_extreme(instruction)
}

/// Whether it keeps a NaN in its first operand, and raises no flag whatever that is.
fn only_moves_bits(instruction: Value) -> bool {
    instruction.is(LLVMFNeg)
        || matches!(intrinsic_of(instruction), Some("fabs" | "copysign"))
        || instruction.callee().and_then(Marker::of) == Some(Marker::Fence)
}

struct Guard<'a, 'm> {
    module: Module<'m>,
    loops: &'a Loops<'m>,
    inlined: Inlined,
    /// The number of the current block in its module.
    place: u64,
    /// The instructions so far that may change from one iteration of their innermost loop to the next.
    varying: HashSet<Value<'m>>,
    /// The values so far that a loop carries, and the choices that may give one.
    carried: HashSet<Value<'m>>,
    /// The choices so far that may give a constant.
    choices_of_constants: HashSet<Value<'m>>,
    /// The reals so far that may come of a guarded operation.
    from_guarded: HashSet<Value<'m>>,
}

impl<'m> Guard<'_, 'm> {
    fn block(&mut self, block: Block<'m>) {
        self.place += 1;
        let header = self.loops.header_of(block);
        let inlined = if header.is_some() { Inlined::Plainly } else { self.inlined };
        let is_guarded = self.loops.is_guarded(block) || inlined == Inlined::UnderCondition;
        // The markers of this block, by what they stand for.
        let mut marked = HashMap::new();
        for instruction in block.instructions() {
            self.note_if_choice(instruction, block);
            let is_invariant = header.is_some_and(|header| !self.note_if_varying(instruction, header));
            // LLVM may let some paths skip an operation. The lanes that take them can hold our NaNs.
            let may_meet_nans = instruction.operands().iter().any(|operand| self.from_guarded.contains(operand));
            let (marker, is_inlined_pole) =
                (marker_for(instruction), inlined == Inlined::InLoop && has_poles(instruction));
            if instruction.is_real() && (may_meet_nans || is_guarded && marker == Some(Marker::NanWhereIdle)) {
                self.from_guarded.insert(instruction);
            }
            let is_nan_where_idle = match marker {
                Some(marker)
                    if is_guarded
                        || is_invariant
                        || is_inlined_pole
                        || (may_meet_nans && marker == Marker::OneWhereIdle) =>
                {
                    self.mark_operands(instruction, marker, &mut marked);
                    marker == Marker::NanWhereIdle
                }
                Some(_) => {
                    self.fence_choices(instruction);
                    false
                }
                None => {
                    only_moves_bits(instruction) && {
                        let operand = instruction.operands()[0];
                        marked.get(&(Marker::NanWhereIdle, operand)) == Some(&operand)
                    }
                }
            };
            if is_nan_where_idle {
                marked.insert((Marker::NanWhereIdle, instruction), instruction);
            }
        }
    }

    fn note_if_choice(&mut self, instruction: Value<'m>, block: Block<'m>) {
        if !instruction.is_real() || !(instruction.is(LLVMPHI) || instruction.is(LLVMSelect)) {
            return;
        }
        let (choices, is_start) = (instruction.operands(), instruction.is(LLVMPHI) && self.loops.is_loop_header(block));
        // A loop that is unrolled leaves its variables as ordinary values.
        if (is_start && self.loops.header_of(block) == Some(block))
            || choices.iter().any(|choice| self.carried.contains(choice))
        {
            self.carried.insert(instruction);
        }
        if !is_start && choices.iter().any(|choice| choice.is_constant() || self.choices_of_constants.contains(choice))
        {
            self.choices_of_constants.insert(instruction);
        }
    }

    /// Memory is taken not to change, since a marker that is not needed does little harm.
    fn note_if_varying(&mut self, instruction: Value<'m>, header: Block<'m>) -> bool {
        let varies = |operand: Value<'m>| {
            self.varying.contains(&operand) && operand.block().is_some_and(|block| !self.loops.precedes(block, header))
        };
        let is_opaque = instruction.is(LLVMCall)
            && instruction.callee().is_none_or(|callee| callee.intrinsic().is_none() && Marker::of(callee).is_none());
        let is_varying = instruction.is(LLVMPHI) || is_opaque || instruction.operands().into_iter().any(varies);
        if is_varying {
            self.varying.insert(instruction);
        }
        is_varying
    }

    fn mark_operands(
        &self,
        instruction: Value<'m>,
        marker: Marker,
        marked: &mut HashMap<(Marker, Value<'m>), Value<'m>>,
    ) {
        let (operands, code) = (instruction.operands(), Builder::before(self.module, instruction));
        // A marker on the running value would hide a reduction, so the other operand has to do.
        let running = operands.iter().position(|operand| self.carried.contains(operand));
        let running = running.filter(|_| instruction.may_be_regrouped() || is_extreme(instruction));
        for (position, &operand) in operands.iter().enumerate() {
            if operand.is_real() && running.map_or(!operand.is_constant(), |running| running != position) {
                let guarded = *marked.entry((marker, operand)).or_insert_with(|| marker.on(&code, operand, self.place));
                instruction.set_operand(position, guarded);
            }
        }
    }

    /// LLVM would turn `1 / merge(x, 1.0, x /= 0)` into a choice between `1 / x` and 1.
    fn fence_choices(&self, instruction: Value<'m>) {
        for (position, operand) in
            instruction.operands().into_iter().enumerate().filter(|(_, operand)| operand.is_real())
        {
            let may_be_choice = has_poles(instruction) && operand.callee().is_some_and(Function::is_defined);
            if (self.choices_of_constants.contains(&operand) && !instruction.may_be_regrouped()) || may_be_choice {
                instruction.set_operand(position, fenced(&Builder::before(self.module, instruction), operand));
            }
        }
    }
}
