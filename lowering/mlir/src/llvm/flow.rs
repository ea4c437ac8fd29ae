//! The graph of a function's blocks, with its dominators.

use super::ir::{Block, Function};
use petgraph::Direction::Incoming;
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};
use std::collections::{HashMap, HashSet};

pub struct Flow<'m> {
    pub graph: DiGraph<Block<'m>, ()>,
    /// The blocks that can be reached, each after those that dominate it.
    pub order: Vec<NodeIndex>,
    /// The position of each block in that order, and its immediate dominator.
    tree: HashMap<NodeIndex, (usize, Option<NodeIndex>)>,
}

impl<'m> Flow<'m> {
    pub fn of(function: Function<'m>, successors: fn(Block<'m>) -> Vec<Block<'m>>) -> Flow<'m> {
        let (mut graph, blocks) = (DiGraph::new(), function.blocks());
        let nodes: HashMap<_, _> = blocks.iter().map(|&block| (block, graph.add_node(block))).collect();
        for block in &blocks {
            for next in successors(*block) {
                graph.add_edge(nodes[block], nodes[&next], ());
            }
        }
        let entry = nodes[&blocks[0]];
        let mut order: Vec<_> = DfsPostOrder::new(&graph, entry).iter(&graph).collect();
        order.reverse();
        let dominators = simple_fast(&graph, entry);
        let place = |(position, &node)| (node, (position, dominators.immediate_dominator(node)));
        Flow { tree: order.iter().enumerate().map(place).collect(), graph, order }
    }

    pub fn parent(&self, node: NodeIndex) -> Option<NodeIndex> {
        self.tree[&node].1
    }

    fn dominates(&self, one: NodeIndex, other: NodeIndex) -> bool {
        self.tree.get(&other).is_some_and(|place| place.0 >= self.tree[&one].0)
            && self.common_dominator(one, other) == one
    }

    pub fn common_dominator(&self, mut one: NodeIndex, mut other: NodeIndex) -> NodeIndex {
        while one != other {
            let later = if self.tree[&one].0 > self.tree[&other].0 { &mut one } else { &mut other };
            *later = self.parent(*later).expect("only the entry has no dominator, and it comes first");
        }
        one
    }

    pub fn predecessors(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        self.graph.neighbors_directed(node, Incoming)
    }

    /// The blocks that branch back to this one. There are none unless it starts a loop.
    pub fn latches(&self, header: NodeIndex) -> Vec<NodeIndex> {
        self.predecessors(header).filter(|&node| self.dominates(header, node)).collect()
    }

    pub fn body(&self, header: NodeIndex, latches: &[NodeIndex]) -> HashSet<NodeIndex> {
        let (mut body, mut waiting) = (HashSet::from([header]), latches.to_vec());
        while let Some(node) = waiting.pop() {
            if self.tree.contains_key(&node) && body.insert(node) {
                waiting.extend(self.predecessors(node));
            }
        }
        body
    }

    /// The blocks of each loop that holds no other, in order, so with the header first.
    pub fn innermost_loops(&self) -> Vec<Vec<NodeIndex>> {
        let (mut headers, mut innermost) = (HashSet::new(), Vec::new());
        // Backwards, a loop comes after those inside it.
        for &header in self.order.iter().rev() {
            let latches = self.latches(header);
            if latches.is_empty() {
                continue;
            }
            let body = self.body(header, &latches);
            if body.is_disjoint(&headers) {
                let mut body = Vec::from_iter(body);
                body.sort_by_key(|node| self.tree[node].0);
                innermost.push(body);
            }
            headers.insert(header);
        }
        innermost.reverse();
        innermost
    }
}
