//! Keeps LLVM's vectoriser from taking exponential time on long chains of values.
//!
//! LLVM 22 follows every path through a loop's values, and remembers no answer, to ask two things: whether a value is
//! the same in all lanes, and whether a phi is needed in only one. Forty steps of `x = x*(2 - x)` on a number that
//! cannot be read before the loop have 2^40 paths. Both searches stop at a choice that seems to differ by lane, so a
//! chain is cut by one on `i == i`, which is folded away right after the vectoriser.

use super::build::Builder;
use super::flow::Flow;
use super::ir::{Block, Module, Value};
use llvm_sys::LLVMIntPredicate::LLVMIntEQ;
use llvm_sys::LLVMOpcode::{
    LLVMAdd, LLVMGetElementPtr, LLVMLoad, LLVMMul, LLVMPHI, LLVMSExt, LLVMShl, LLVMSub, LLVMTrunc, LLVMZExt,
};
use petgraph::graph::NodeIndex;
use std::collections::HashMap;

const MOST_PATHS: u32 = 500;
/// This search is quicker, and a cut in the phis of a sum keeps its loop out of vectors.
const MOST_PATHS_OF_PHIS: u32 = 20_000;

/// How a value changes from one iteration to the next. Each kind prevails over those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lanes {
    /// LLVM may find them all the same, by this many paths.
    Alike(u32),
    Stepped,
    /// They differ for the search, but an address such as that of `a(i/64)` is known to be one for a whole vector.
    Rounded,
    Unrelated,
}

impl Lanes {
    fn with(self, other: Lanes) -> Lanes {
        match (self, other) {
            (Lanes::Alike(some), Lanes::Alike(more)) => Lanes::Alike(some.saturating_add(more)),
            _ => self.max(other),
        }
    }

    /// Those of an instruction whose operands together have these.
    fn through(self, instruction: Value) -> Lanes {
        let keeps_step = [LLVMAdd, LLVMSub, LLVMMul, LLVMShl, LLVMSExt, LLVMZExt, LLVMTrunc, LLVMGetElementPtr];
        match self {
            Lanes::Stepped if instruction.is(LLVMLoad) => Lanes::Unrelated,
            Lanes::Rounded if instruction.is(LLVMLoad) => Lanes::Alike(1),
            Lanes::Stepped if !keeps_step.into_iter().any(|opcode| instruction.is(opcode)) => Lanes::Rounded,
            _ => self.with(Lanes::Alike(1)),
        }
    }

    fn paths(self) -> u32 {
        if let Lanes::Alike(paths) = self { paths } else { 0 }
    }
}

pub fn cut(module: Module) {
    for function in module.definitions().into_iter().filter(|function| !function.has_known_attribute("optnone")) {
        let flow = Flow::of(function, Block::successors);
        for body in flow.innermost_loops() {
            if let Some(found) = Loop::starting_at(module, flow.graph[body[0]]) {
                found.cut(&flow, &body);
            }
        }
    }
}

struct Loop<'m> {
    module: Module<'m>,
    counter: Value<'m>,
    /// What is missing comes from before the loop.
    lanes: HashMap<Value<'m>, Lanes>,
    /// For each phi of a branch, the paths that lead to it through such phis alone.
    paths_of_phis: HashMap<Value<'m>, u32>,
}

impl<'m> Loop<'m> {
    /// Nothing if it has no integer to count with, which the vectoriser needs.
    fn starting_at(module: Module<'m>, header: Block<'m>) -> Option<Loop<'m>> {
        let carried: Vec<_> = header.instructions().into_iter().take_while(|first| first.is(LLVMPHI)).collect();
        let is_stepped = |phi: &Value<'m>| {
            let is_step = |operand: Value<'m>| operand == *phi || operand.is_constant();
            phi.operands().into_iter().any(|next| next.is(LLVMAdd) && next.operands().into_iter().all(is_step))
        };
        let integers =
            carried.iter().copied().filter(|phi| phi.numeric().is_some_and(|ty| ty.lanes == 1 && !ty.is_real()));
        let counter = integers.max_by_key(is_stepped)?;
        let lanes = carried.into_iter().map(|phi| (phi, Lanes::Stepped)).collect();
        Some(Loop { module, counter, lanes, paths_of_phis: HashMap::new() })
    }

    fn lanes_of(&self, value: Value<'m>) -> Lanes {
        self.lanes.get(&value).copied().unwrap_or(Lanes::Alike(0))
    }

    fn cut(mut self, flow: &Flow<'m>, body: &[NodeIndex]) {
        // A phi's operands include the conditions before it. LLVM may simplify those, so none is relied on to differ.
        let mut paths_of_exits: HashMap<NodeIndex, u32> = HashMap::new();
        for &node in body {
            let entries = flow.predecessors(node).filter_map(|before| paths_of_exits.get(&before).copied());
            let (block, mask) = (flow.graph[node], entries.fold(0, u32::saturating_add));
            self.cut_values(block, mask);
            let tested = block.terminator().operands().into_iter().map(|operand| self.lanes_of(operand).paths());
            paths_of_exits.insert(node, tested.fold(mask, u32::saturating_add));
        }
    }

    fn cut_values(&mut self, block: Block<'m>, mask: u32) {
        let instructions = block.instructions();
        for (position, &value) in instructions.iter().enumerate() {
            if self.lanes.contains_key(&value) || value == block.terminator() {
                continue;
            }
            if self.has_too_many_paths(value, mask) && !value.users().is_empty() {
                let next = instructions[position + 1..].iter().find(|next| !next.is(LLVMPHI));
                let disguised = self.disguised(value, *next.expect("the terminator follows"));
                value.replace_with(disguised);
                disguised.set_operand(1, value);
            }
        }
    }

    /// Records them too, for the values that follow.
    fn has_too_many_paths(&mut self, value: Value<'m>, mask: u32) -> bool {
        let operands = value.operands();
        let (mut lanes, mut through_phis) = (Lanes::Alike(0), 0);
        if value.is(LLVMPHI) {
            lanes = Lanes::Alike(mask);
            let before = operands.iter().filter_map(|operand| self.paths_of_phis.get(operand).copied());
            through_phis = before.fold(1, u32::saturating_add);
            self.paths_of_phis.insert(value, through_phis);
        }
        lanes = operands.into_iter().map(|operand| self.lanes_of(operand)).fold(lanes, Lanes::with).through(value);
        self.lanes.insert(value, lanes);
        lanes.paths() > MOST_PATHS || through_phis > MOST_PATHS_OF_PHIS
    }

    fn disguised(&mut self, value: Value<'m>, before: Value<'m>) -> Value<'m> {
        let code = Builder::before(self.module, before);
        let disguised = code.chosen_by(code.compare_integers(LLVMIntEQ, self.counter, self.counter), value);
        self.lanes.insert(disguised, Lanes::Unrelated);
        disguised
    }
}
