//! OpenMP constructs whose results depend neither on the number of threads nor on their timing.

use super::assignments::{assignment, masked};
use super::generator::Generator;
use super::iterations::{Claim, accumulation, claim, claim_accumulator, claim_parts, forall, indices, isolate, settle};
use super::memory::define;
use super::objects::declaration;
use super::scope::{Access, Accumulator, Exclusion, THREADS, Variable};
use super::statements::{StatementRule, separately, statements};
use super::types::{Holding, Object};
use crate::draft::definition;

pub const CONSTRUCT_RULES: [StatementRule; 4] = [
    ("parallel loop", 6, parallel_loop),
    ("simd loop", 1, simd_loop),
    ("parallel region", 5, region),
    ("tasks", 4, tasks_of_one_thread),
];

/// Starts a comment that must become a statement where the directives are ignored.
pub const SERIAL_ONLY: &str = "!serial ";

/// Undoes what a construct does to private variables, where they are not private.
fn restoring<'a>(g: &mut Generator, privates: impl IntoIterator<Item = &'a Claim>, mut construct: String) -> String {
    for Claim { variable: Variable { name, object, .. }, .. } in privates {
        let (copy, object) = (g.name('k'), Object { holding: Holding::Allocatable, ..object.clone() });
        let declaration = format!("{SERIAL_ONLY}{}\n", declaration(g, &copy, &object, "", false));
        g.unit.declarations += &definition(&copy, &declaration);
        construct = format!("{SERIAL_ONLY}{copy} = {name}\n{construct}{SERIAL_ONLY}{name} = {copy}\n");
    }
    construct
}

/// A body that began with a `block` would end with it.
pub fn construct(directive: &str, clauses: &str, body: &str) -> String {
    format!("!$omp {directive}{clauses}\ncontinue\n{body}!$omp end {directive}\n")
}

/// Generates a construct, inside which no other may start threads.
pub fn with_threads(g: &mut Generator, inner: impl FnOnce(&mut Generator) -> String) -> Option<String> {
    g.exercise(THREADS, Access::Write).filter(|_| !g.scope.is_pure)?;
    Some(g.nested(|g| {
        g.scope.restrict(THREADS, Access::Read);
        g.scope.jumps.clear();
        g.scope.accumulators.clear();
        g.scope.neighbour = None;
        inner(g)
    }))
}

/// The variables that a construct's clauses list.
#[derive(Default)]
struct Sharing {
    clauses: String,
    private: Vec<Claim>,
    firstprivate: Vec<Claim>,
    lastprivate: Vec<Claim>,
    accumulators: Vec<Accumulator>,
}

impl Sharing {
    fn privatise(&mut self, g: &mut Generator, clauses: &[&str]) {
        for &clause in clauses {
            let Some(claim) = g.chance(35).then(|| claim(g, |_| true)).flatten() else { continue };
            self.clauses += &format!(" {clause}({})", claim.variable.name);
            match clause {
                "private" => self.private.push(claim),
                "firstprivate" => self.firstprivate.push(claim),
                _ => self.lastprivate.push(claim),
            }
        }
    }

    /// Without a clause, the threads share the accumulator.
    fn accumulate(&mut self, g: &mut Generator, clause: Option<&str>) {
        let Some(mut accumulator) = claim_accumulator(g) else { return };
        let object = &accumulator.variable.object;
        let is_scalar = object.dimensions.is_empty() && object.holding == Holding::Plain;
        match clause {
            Some(clause) => {
                self.clauses += &format!(" {clause}({}: {})", accumulator.operation, accumulator.variable.name)
            }
            None if is_scalar && g.chance(75) => accumulator.exclusion = Exclusion::Atomic,
            None => accumulator.exclusion = Exclusion::Critical,
        }
        self.accumulators.push(accumulator);
    }

    /// Gives the first statements of a body that can change nothing else.
    fn enter(&self, g: &mut Generator, access_to_copies: Access) -> String {
        isolate(g);
        g.scope.accumulators = self.accumulators.clone();
        self.firstprivate.iter().for_each(|claim| claim.grant(g, access_to_copies));
        let mut text = String::new();
        for claim in self.private.iter().chain(&self.lastprivate) {
            text += &g.at_height(1, |g| define(g, &claim.variable.name, &claim.variable.object));
            claim.grant(g, Access::Reshape);
        }
        text
    }

    fn updates(&self, g: &mut Generator) -> String {
        self.accumulators.iter().map(|_| separately(g, accumulation)).collect()
    }

    fn settle(&self, g: &mut Generator) -> String {
        self.accumulators.iter().map(|accumulator| settle(g, accumulator)).collect()
    }
}

/// Gives the loop, and what one thread must do after it.
fn shared_loop(g: &mut Generator, directive: &str) -> (String, String) {
    let mut sharing = Sharing::default();
    let text = g.nested(|g| {
        let indices = indices(g);
        let parts = claim_parts(g, &indices);
        let (is_task, is_simd) = (directive == "task", directive.ends_with("simd"));
        for _ in 0..g.between(parts.is_empty().into(), 2) {
            let has_clause = is_simd || !is_task && g.chance(75);
            sharing.accumulate(g, has_clause.then_some("reduction"));
        }
        let clauses =
            [Some("private"), (directive != "simd").then_some("firstprivate"), (!is_task).then_some("lastprivate")];
        sharing.privatise(g, &clauses.into_iter().flatten().collect::<Vec<_>>());
        // Only a task has a copy of its own for each iteration.
        let mut body = sharing.enter(g, if is_task { Access::Reshape } else { Access::Read });
        parts.iter().for_each(|part| part.grant(g, Access::Reshape));
        if is_simd {
            g.scope.room = 0;
        }
        body += &(statements(g, 1, 2) + &sharing.updates(g));
        let loops: String =
            indices.iter().map(|index| format!("do {} = {}\n", index.name, index.control.join(", "))).collect();
        let (clauses, ends) = (&sharing.clauses, "end do\n".repeat(indices.len()));
        if is_task {
            let task =
                restoring(g, sharing.private.iter().chain(&sharing.firstprivate), construct("task", clauses, &body));
            return format!("{loops}{task}{ends}!$omp taskwait\n");
        }
        let division = match directive {
            "simd" => "",
            "taskloop" => g.pick(&["", " grainsize(2)", " num_tasks(3)"]),
            _ => g.pick(&["", "", " schedule(static, 2)", " schedule(dynamic)", " schedule(guided)"]),
        };
        let collapse = if indices.len() == 2 { " collapse(2)" } else { "" };
        restoring(g, &sharing.private, format!("!$omp {directive}{collapse}{division}{clauses}\n{loops}{body}{ends}"))
    });
    (text, sharing.settle(g))
}

fn whole_loop(g: &mut Generator, directive: &str) -> String {
    let (text, afterwards) = shared_loop(g, directive);
    text + &afterwards
}

fn parallel_loop(g: &mut Generator) -> Option<String> {
    let directive = g.pick(&["parallel do", "parallel do", "parallel do", "parallel do simd"]);
    with_threads(g, |g| whole_loop(g, directive))
}

fn simd_loop(g: &mut Generator) -> Option<String> {
    with_threads(g, |g| whole_loop(g, "simd"))
}

fn single(body: &str) -> String {
    if body.is_empty() { String::new() } else { construct("single", "", body) }
}

/// Every thread gives its private variables the same values, so it does not matter which one reads them.
fn region(g: &mut Generator) -> Option<String> {
    with_threads(g, |g| {
        let mut sharing = Sharing::default();
        sharing.privatise(g, &["private", "firstprivate", "private"]);
        let start = g.nested(|g| sharing.enter(g, Access::Reshape));
        let privates: Vec<&Claim> = sharing.private.iter().chain(&sharing.firstprivate).collect();
        let steps: String = (0..g.between(1, 3)).map(|_| separately(g, |g| Some(team_step(g, &privates)))).collect();
        let barrier = if start.is_empty() { "" } else { "!$omp barrier\n" };
        restoring(g, privates, construct("parallel", &sharing.clauses, &format!("{start}{barrier}{steps}")))
    })
}

/// It ends with a barrier.
fn team_step(g: &mut Generator, privates: &[&Claim]) -> String {
    g.nested(|g| {
        let step =
            g.pick(&["all", "copy", "do", "do", "do simd", "single", "master", "sections", "workshare", "tasks"]);
        if step == "all" && !privates.is_empty() {
            isolate(g);
            privates.iter().for_each(|private| private.grant(g, Access::Reshape));
            return statements(g, 1, 2) + "!$omp barrier\n";
        }
        if let ("copy", [broadcast, ..]) = (step, privates) {
            broadcast.grant(g, Access::Reshape);
            let single = construct("single", "", &statements(g, 1, 2));
            return format!("{} copyprivate({})\n", single.trim_end(), broadcast.variable.name);
        }
        privates.iter().for_each(|private| private.grant(g, Access::Read));
        match step {
            "single" => single(&statements(g, 1, 2)),
            "master" => construct("master", "", &statements(g, 1, 2)) + "!$omp barrier\n",
            "sections" => sections(g),
            "workshare" => workshare(g),
            "tasks" => single(&tasks(g)),
            _ => {
                let (text, afterwards) = shared_loop(g, if step == "do simd" { step } else { "do" });
                text + &single(&afterwards)
            }
        }
    })
}

fn sections(g: &mut Generator) -> String {
    let mut sharing = Sharing::default();
    let sections: String = g.nested(|g| {
        let owned = [claim(g, |_| true), claim(g, |_| true)];
        if g.chance(50) {
            sharing.accumulate(g, Some("reduction"));
        }
        sharing.enter(g, Access::Read);
        let section = |owned: &Option<Claim>| {
            g.nested(|g| {
                owned.iter().for_each(|claim| claim.grant(g, Access::Reshape));
                format!("!$omp section\ncontinue\n{}", statements(g, 1, 2))
            })
        };
        owned.iter().map(section).collect()
    });
    format!("!$omp sections{}\n{sections}!$omp end sections\n{}", sharing.clauses, single(&sharing.settle(g)))
}

fn workshare(g: &mut Generator) -> String {
    g.restrict_all(Access::Write);
    g.scope.forbids_calls = true;
    let rules: [fn(&mut Generator) -> Option<String>; 4] = [assignment, assignment, masked, forall];
    let statement = |_| {
        let rule = g.pick(&rules);
        separately(g, rule)
    };
    format!("!$omp workshare\n{}!$omp end workshare\n", (0..2).map(statement).collect::<String>())
}

fn tasks_of_one_thread(g: &mut Generator) -> Option<String> {
    with_threads(g, |g| construct("parallel", "", &single(&tasks(g))))
}

fn tasks(g: &mut Generator) -> String {
    match g.pick(&["task", "taskloop", "graph", "graph"]) {
        "graph" => task_graph(g),
        directive => whole_loop(g, directive),
    }
}

/// Tasks that `depend` clauses order, while the thread that makes them changes what they have copied.
fn task_graph(g: &mut Generator) -> String {
    let mut group = Sharing::default();
    let tasks: String = g.nested(|g| {
        let has_storage =
            |object: &Object| object.holding == Holding::Plain && object.dimensions.iter().all(|own| own.least > 0);
        let ordered: Vec<Claim> = (0..2).filter_map(|_| claim(g, has_storage)).collect();
        let captured = claim(g, |_| true);
        if g.chance(40) {
            group.accumulate(g, Some("task_reduction"));
        }
        isolate(g);
        let mut text = String::new();
        for _ in 0..g.between(2, 3) {
            text += &separately(g, |g| Some(g.nested(|g| task(g, &ordered, captured.as_ref(), &group))));
            if let Some(captured) = captured.as_ref().filter(|_| g.chance(50)) {
                text += &g.nested(|g| {
                    captured.grant(g, Access::Reshape);
                    statements(g, 1, 1)
                });
            }
        }
        text
    });
    construct("taskgroup", &group.clauses, &tasks) + &group.settle(g)
}

fn task(g: &mut Generator, ordered: &[Claim], captured: Option<&Claim>, group: &Sharing) -> String {
    let mut clauses = g.pick(&["", "", "", " if(.false.)", " untied", " final(.true.)"]).to_string();
    let captured = captured.filter(|_| g.chance(60));
    if let Some(captured) = captured {
        clauses += &format!(" firstprivate({})", captured.variable.name);
        captured.grant(g, Access::Reshape);
    }
    for claim in ordered {
        let (dependence, access) =
            g.pick(&[("in", Access::Read), ("inout", Access::Reshape), ("inout", Access::Reshape)]);
        clauses += &format!(" depend({dependence}: {})", claim.variable.name);
        claim.grant(g, access);
    }
    clauses += &group.clauses.replace("task_reduction", "in_reduction");
    g.scope.accumulators = group.accumulators.clone();
    let body = statements(g, 1, 1) + &group.updates(g);
    restoring(g, captured, construct("task", &clauses, &body))
}
