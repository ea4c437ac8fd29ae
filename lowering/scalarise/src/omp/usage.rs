//! What the body of a `target` region does with its names.

use fortile_analysis::Summaries;
use fortile_openmp::Leaf;
use fortile_source::Span;
use fortile_tree::effects::Actions;
use fortile_tree::omp::Construct;
use fortile_tree::{self as tree, SymbolId};
use std::collections::{BTreeMap, HashSet};

#[derive(Default)]
pub struct Usage<'a> {
    /// With the first place where each appears.
    pub named: BTreeMap<SymbolId, Span>,
    /// The names that the body itself introduces.
    pub declared: HashSet<SymbolId>,
    /// The variables whose values it may change, private copies inside aside.
    pub defined: HashSet<SymbolId>,
    /// Those that it reads, and of which it lets no address out.
    pub only_read: HashSet<SymbolId>,
    /// The allocatables and pointers of which it needs the descriptor, and not only the data.
    pub reseated: HashSet<SymbolId>,
    pub teams: Option<&'a Construct>,
}

impl<'a> Usage<'a> {
    pub fn of(summaries: &Summaries<'a>, body: &'a [tree::Stmt]) -> Usage<'a> {
        let footprint = summaries.effects().footprint(body);
        let mut usage = Usage { declared: footprint.declared.into_iter().collect(), ..Usage::default() };
        for (id, used) in footprint.named {
            usage.named.insert(id, used.first);
            if used.actions.intersects(Actions::CHANGES) {
                usage.defined.insert(id);
            }
            if (Actions::READ | Actions::INQUIRE).contains(used.actions) {
                usage.only_read.insert(id);
            }
            // A device keeps the shape of a mapped array, but a new length needs a new allocation.
            let is_deferred = matches!(summaries.program.symbols[id].length, tree::Length::Deferred);
            let refits = is_deferred && used.actions.contains(Actions::REFIT);
            if refits || used.actions.intersects(Actions::RESEAT | Actions::HAND_ON) {
                usage.reseated.insert(id);
            }
        }
        for statement in body {
            statement.walk(&mut |inner| match &inner.kind {
                tree::StmtKind::Omp(construct) if construct.leaf == Leaf::Teams => {
                    usage.teams.get_or_insert(construct);
                }
                _ => {}
            });
        }
        usage
    }
}
