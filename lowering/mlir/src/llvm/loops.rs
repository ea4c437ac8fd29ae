//! Finds the loops of a function, and the blocks that run in every iteration of each.

use super::flow::Flow;
use super::ir::{Block, Function, Value};
use llvm_sys::LLVMOpcode::{LLVMGetElementPtr, LLVMICmp, LLVMLoad, LLVMPHI, LLVMRet, LLVMStore};
use petgraph::graph::NodeIndex;
use std::collections::{HashMap, HashSet};

/// A loop with a constant count up to this may be unrolled, and so is taken for a part of the code around it.
const MOST_UNROLLED: i64 = 128;

#[derive(Default)]
pub struct Loops<'m> {
    /// The blocks that can be reached, each after those that dominate it.
    pub order: Vec<Block<'m>>,
    /// The header of the innermost loop around each block that is in one.
    headers: HashMap<Block<'m>, Block<'m>>,
    unguarded: HashSet<Block<'m>>,
    positions: HashMap<Block<'m>, usize>,
    /// Those of the loops that may be unrolled too.
    all_headers: HashSet<Block<'m>>,
}

impl<'m> Loops<'m> {
    pub fn of(function: Function<'m>) -> Loops<'m> {
        // No pass will move anything in it.
        if function.has_known_attribute("optnone") {
            return Loops::default();
        }
        let flow = Flow::of(function, possible_successors);
        let returns: Vec<_> =
            flow.order.iter().copied().filter(|&node| flow.graph[node].terminator().is(LLVMRet)).collect();
        let mut regions = vec![(None, returns)];
        let (mut headers, mut all_headers, mut cut_short) = (HashMap::new(), HashSet::new(), HashMap::new());
        let walks = |node: &NodeIndex| flow.graph[*node].instructions().into_iter().any(accesses_element);
        let walkers: HashSet<_> = flow.order.iter().copied().filter(walks).collect();
        // An outer loop comes before those inside it.
        for &header in &flow.order {
            let latches = flow.latches(header);
            if latches.is_empty() {
                continue;
            }
            all_headers.insert(flow.graph[header]);
            let body = flow.body(header, &latches);
            let leaves = |node: NodeIndex| flow.graph.neighbors(node).any(|next| !body.contains(&next));
            let leaves_early = |&node: &NodeIndex| leaves(node) && !tests_count(flow.graph[node], flow.graph[header]);
            // Once such a loop is unrolled, each iteration but the first is under the conditions of those before it.
            if body.iter().filter(|&&node| leaves(node)).count() > 1 {
                cut_short.extend(body.iter().map(|&node| (flow.graph[node], flow.graph[header])));
            }
            if latches.iter().all(|&latch| is_short_count(flow.graph[latch])) {
                continue;
            }
            // LLVM may find that an inner loop which walks no array need run only once. Then it is a branch like any other.
            if !headers.contains_key(&flow.graph[header]) || body.iter().any(|node| walkers.contains(node)) {
                regions.push((
                    Some(flow.graph[header]),
                    body.iter().copied().filter(leaves_early).chain(latches).collect(),
                ));
            }
            headers.extend(body.iter().map(|&node| (flow.graph[node], flow.graph[header])));
        }
        let mut unguarded = HashSet::new();
        for (header, ends) in regions {
            let last_sure = ends.into_iter().reduce(|one, other| flow.common_dominator(one, other));
            let sure = std::iter::successors(last_sure, |&node| {
                flow.parent(node).filter(|_| Some(flow.graph[node]) != header)
            });
            unguarded.extend(sure.map(|node| flow.graph[node]).filter(|block| headers.get(block).copied() == header));
        }
        unguarded.retain(|block| cut_short.get(block).is_none_or(|header| headers.get(header) != headers.get(block)));
        let order: Vec<_> = flow.order.iter().map(|&node| flow.graph[node]).collect();
        Loops { positions: order.iter().copied().zip(0..).collect(), order, headers, unguarded, all_headers }
    }

    /// Of two blocks of which one dominates the other, whether that is the first and they differ.
    pub fn precedes(&self, one: Block<'m>, other: Block<'m>) -> bool {
        self.positions[&one] < self.positions[&other]
    }

    pub fn is_loop_header(&self, block: Block<'m>) -> bool {
        self.all_headers.contains(&block)
    }

    /// Nothing outside all loops.
    pub fn header_of(&self, block: Block<'m>) -> Option<Block<'m>> {
        self.headers.get(&block).copied()
    }

    /// Whether an iteration of the innermost loop around the block, or else a call of the function, may skip it.
    pub fn is_guarded(&self, block: Block<'m>) -> bool {
        !self.unguarded.contains(&block)
    }
}

fn possible_successors(block: Block) -> Vec<Block> {
    let successors = block.successors();
    match block.condition().and_then(Value::as_integer) {
        Some(0) => vec![successors[1]],
        Some(_) => vec![successors[0]],
        None => successors,
    }
}

fn accesses_element(instruction: Value) -> bool {
    let is_element = |address: &Value| address.is(LLVMGetElementPtr);
    (instruction.is(LLVMLoad) || instruction.is(LLVMStore)) && instruction.operands().last().is_some_and(is_element)
}

fn is_short_count(latch: Block) -> bool {
    let test = latch.condition().filter(|condition| condition.is(LLVMICmp)).map(Value::operands).unwrap_or_default();
    let is_stepped = |counter: Value| {
        counter.operands().first().is_some_and(|last| last.is(LLVMPHI))
            && counter.operands().get(1).and_then(|step| step.as_integer()) == Some(1)
    };
    matches!(test[..], [counter, count] if is_stepped(counter) && count.as_integer().is_some_and(|count| (1..=MOST_UNROLLED).contains(&count)))
}

/// Whether the block ends by comparing the loop's counter, as the loops of OpenMP do at their start.
fn tests_count<'m>(block: Block<'m>, header: Block<'m>) -> bool {
    let is_counter = |value: Value<'m>| value.is(LLVMPHI) && value.block() == Some(header);
    block
        .condition()
        .is_some_and(|condition| condition.is(LLVMICmp) && condition.operands().into_iter().any(is_counter))
}
