//! Which instances of statements touch the same element, one of them to write it.

use crate::model::{Access, Array, Model, conjunction};
use fortile_isl::{Context, Map, Set};
use std::cell::OnceCell;

/// Each relation is computed when it is first needed: most nests are left alone without any.
pub struct Dependences<'a> {
    pub model: &'a Model,
    pub context: &'a Context,
    domains: Vec<OnceCell<Set<'a>>>,
    relations: Vec<OnceCell<Option<Map<'a>>>>,
}

impl<'a> Dependences<'a> {
    pub fn new(model: &'a Model, context: &'a Context) -> Dependences<'a> {
        let count = model.statements.len();
        Dependences {
            model,
            context,
            domains: vec![OnceCell::new(); count],
            relations: vec![OnceCell::new(); count * count],
        }
    }

    pub fn domain(&self, statement: usize) -> &Set<'a> {
        self.domains[statement].get_or_init(|| self.instances(statement, &self.model.domain(statement)).coalesce())
    }

    /// The tuples of the statement's iterators `i0`, `i1` and so on that meet a condition.
    pub fn instances(&self, statement: usize, condition: &str) -> Set<'a> {
        self.context
            .set(&self.model.notation(&format!("{} : {condition}", self.model.statements[statement].tuple('i'))))
    }

    /// The pairs of the source's iterators `i0`... and the sink's `j0`... that meet a condition.
    pub fn pairs(&self, source: usize, sink: usize, condition: &str) -> Map<'a> {
        let (from, to) = (self.model.statements[source].tuple('i'), self.model.statements[sink].tuple('j'));
        self.context.map(&self.model.notation(&format!("{from} -> {to} : {condition}")))
    }

    /// The instances of `sink` that must follow each instance of `source`; `None` if there are plainly none.
    pub fn between(&self, source: usize, sink: usize) -> Option<&Map<'a>> {
        let compute = || {
            let conflicts = self.conflicts(source, sink, |_, _| true)?;
            let (from, to) = (&self.model.statements[source], &self.model.statements[sink]);
            let common = from.loops.iter().zip(&to.loops).take_while(|(one, other)| one == other).count();
            let carried = (0..common).map(|depth| format!("({} and i{depth} < j{depth})", same_iterations(depth)));
            let in_one_iteration = if source < sink { same_iterations(common) } else { "false".into() };
            let order = carried.fold(format!("({in_one_iteration})"), |order, case| format!("{order} or {case}"));
            let relation = conflicts.intersect(&self.pairs(source, sink, &order)).coalesce();
            // A failure is kept, to be reported by the next question.
            (relation.is_empty() != Ok(true)).then_some(relation)
        };
        self.relations[source * self.model.statements.len() + sink].get_or_init(compute).as_ref()
    }

    /// The instances of one statement, in any order, that reach an element through two different accesses.
    pub fn overlaps(&self, statement: usize) -> Option<Map<'a>> {
        self.conflicts(statement, statement, |one, other| !one.has_same_element(other))
    }

    fn conflicts(&self, source: usize, sink: usize, counts: impl Fn(&Access, &Access) -> bool) -> Option<Map<'a>> {
        let mut cases = Vec::new();
        for one in &self.model.statements[source].accesses {
            for other in &self.model.statements[sink].accesses {
                if one.array != other.array || !(one.is_write || other.is_write) || !counts(one, other) {
                    continue;
                }
                let subscripts = one.subscripts.iter().zip(&other.subscripts);
                let known = subscripts.filter(|_| self.model.arrays[one.array] != Array::Blurred);
                let equal = known.filter_map(|(from, to)| {
                    Some(format!("{} = {}", from.as_ref()?.text('i'), to.as_ref()?.text('j')))
                });
                cases.push(conjunction(equal));
            }
        }
        cases.sort();
        cases.dedup();
        let all = cases.iter().map(|case| self.pairs(source, sink, case)).reduce(|all, case| all.union(&case))?;
        Some(all.intersect_domain(self.domain(source)).intersect_range(self.domain(sink)))
    }
}

/// Says that the source and the sink agree in their outer iterators.
pub fn same_iterations(depth: usize) -> String {
    conjunction((0..depth).map(|depth| format!("i{depth} = j{depth}")))
}
