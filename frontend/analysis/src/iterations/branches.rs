//! Follows `if`, `select case` and `where`.

use super::accesses::{Access, Circumstances};
use super::collector::{Collector, Event};
use super::conditions::{Condition, Form};
use fortile_tree::{Branch, Case, CaseValue, Expr, ExprKind, Operator, Stmt, StmtKind};
use std::ops::Range;

/// The accesses of branches with more events than this are not compared with each other.
const MOST_COMPARED: usize = 400;

/// For `if (new > best) best = new` and its like: the assignment, `new`, and whether it seeks the largest.
pub fn as_search(statement: &Stmt) -> Option<(&Stmt, &Expr, bool)> {
    let StmtKind::If(branches) = &statement.kind else { return None };
    let [(Some(Expr { kind: ExprKind::Binary(operator, left, right), .. }), body)] = &branches[..] else { return None };
    let [smaller, larger] = match operator {
        Operator::Lt | Operator::Le => [left, right],
        Operator::Gt | Operator::Ge => [right, left],
        _ => return None,
    };
    body.iter().find_map(|inner| {
        let StmtKind::Assign(best, new) = &inner.kind else { return None };
        let seeks_largest = best.is_same_as(smaller) && new.is_same_as(larger);
        (seeks_largest || (best.is_same_as(larger) && new.is_same_as(smaller))).then_some((inner, new, seeks_largest))
    })
}

/// When a case is chosen, and when it is not.
fn chooses(selector: &Form, case: &Case) -> Option<[Condition; 2]> {
    let (mut holds, mut fails) = (Vec::new(), Vec::new());
    for value in &case.values {
        let ends = match value {
            CaseValue::Single(only) => [Some(only); 2],
            CaseValue::Range(least, most) => [least.as_ref(), most.as_ref()],
        };
        let mut margins = Vec::new();
        for (end, sign) in ends.into_iter().zip([1, -1]).filter_map(|(end, sign)| Some((end?, sign))) {
            margins.push(selector.clone().minus(&Form::constant(end.as_integer()?)).times(sign));
        }
        fails.push(Condition::Any(margins.iter().map(|own| Condition::less(own, &Form::constant(0))).collect()));
        holds.push(Condition::All(margins.into_iter().map(Condition::NotNegative).collect()));
    }
    Some([Condition::Any(holds), Condition::All(fails)])
}

/// The branches of one construct, as they are walked.
struct Choice<'a> {
    /// What holds if none so far was taken.
    rest: Circumstances<'a>,
    /// The events of each, from the first whose condition is not understood.
    open: Vec<Range<usize>>,
    /// Whether one is sure to be taken.
    is_whole: bool,
}

enum Test {
    Otherwise,
    Understood([Condition; 2]),
    OnData,
}

impl<'a> Collector<'a, '_, '_, '_> {
    /// Of an `if` or a `where`.
    pub fn branches(&mut self, branches: &'a [Branch], statement: &'a Stmt, at: &Circumstances<'a>) {
        let (effects, mut choice) = (self.outlook.summaries.effects(), Choice::at(at));
        for (condition, body) in branches {
            let test = condition.as_ref().map_or(Test::Otherwise, |condition| {
                let is_doubtful = at.is_doubtful || !choice.open.is_empty();
                let rest = &Circumstances { is_doubtful, ..choice.rest.clone() };
                self.add(effects.of_expression(condition), statement, rest);
                let cases = self.condition(condition, rest).filter(|_| condition.rank == 0);
                // A search finds something.
                if let (None, Some((assignment, new, _))) = (&cases, as_search(statement))
                    && !self.reader.is_invariant(new, &rest.indices)
                {
                    self.add(effects.of_statement(assignment), statement, rest);
                }
                cases.map_or(Test::OnData, Test::Understood)
            });
            self.branch(test, body, &mut choice);
        }
        self.doubt_all_but_the_common(&choice);
    }

    pub fn cases(&mut self, selector: &'a Expr, cases: &'a [Case], at: &Circumstances<'a>) {
        let is_known = |form: &Form| !at.has_unknown_index(|index| form.unknowns().any(|own| own == index));
        let (selector, mut choice) = (self.reader.integer(selector, &at.indices).filter(is_known), Choice::at(at));
        for case in cases {
            let test = match &selector {
                _ if case.values.is_empty() => Test::Otherwise,
                Some(selector) => chooses(selector, case).map_or(Test::OnData, Test::Understood),
                None => Test::OnData,
            };
            self.branch(test, &case.body, &mut choice);
        }
        self.doubt_all_but_the_common(&choice);
    }

    fn branch(&mut self, test: Test, body: &'a [Stmt], choice: &mut Choice<'a>) {
        let (mut inside, from) = (choice.rest.clone(), self.events.len());
        let is_open = matches!(test, Test::OnData) || !choice.open.is_empty();
        choice.is_whole = matches!(test, Test::Otherwise);
        if let Test::Understood([holds, fails]) = test {
            inside.constraints.push(holds);
            choice.rest.constraints.push(fails);
            (inside.is_conditional, choice.rest.is_conditional) = (true, true);
        }
        self.forgetting(|this| this.block(body, &inside));
        choice.open.extend(is_open.then_some(from..self.events.len()));
    }

    /// Whatever the data are, an access that each branch makes is made.
    fn doubt_all_but_the_common(&mut self, choice: &Choice) {
        let (Some(first), Some(last)) = (choice.open.first(), choice.open.last()) else { return };
        let as_access =
            |position: usize| if let Event::Access(own) = &self.events[position] { Some(&**own) } else { None };
        let all = first.start..last.end;
        let is_compared =
            choice.is_whole && all.len() <= MOST_COMPARED && all.clone().all(|at| as_access(at).is_some());
        let is_common = |access: &Access| {
            choice.open.iter().all(|own| own.clone().filter_map(as_access).any(|other| other.is_like(access)))
        };
        let positions = choice.open.iter().flat_map(Range::clone);
        for position in Vec::from_iter(positions.filter(|&at| !(is_compared && as_access(at).is_some_and(is_common)))) {
            if let Event::Access(access) = &mut self.events[position] {
                access.at.is_doubtful = true;
            }
        }
    }
}

impl<'a> Choice<'a> {
    fn at(outer: &Circumstances<'a>) -> Self {
        Choice { rest: outer.clone(), open: Vec::new(), is_whole: false }
    }
}
