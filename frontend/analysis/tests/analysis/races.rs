//! What is proven, and what is left open.

use crate::typed;
use fortile_analysis::{RaceOptions, Summaries, check_races};

const CALLEES: &str = "subroutine look(x)\ny = x\nend\nsubroutine set(x)\nx = 0\nend\n";

/// The messages about the body of a parallel loop.
fn messages(clauses: &str, body: &str) -> Vec<String> {
    let program = typed(&format!(
        "subroutine s(n, k, a, t)\nreal, target :: a(9 * n)\nreal, pointer :: p\n\
         !$omp parallel do {clauses}\ndo i = 1, n\n{body}\nend do\nend\n{CALLEES}"
    ));
    let options = RaceOptions { proven_are_errors: false, reports_unproven: true, finds_unproven: true };
    check_races(&Summaries::of(&program), options).1.into_iter().map(|diagnostic| diagnostic.message).collect()
}

#[test]
fn subscripts_are_compared_as_sums() {
    assert_eq!(messages("", "a(2 * i + k) = a(k + i + i)"), [""; 0]);
    assert_eq!(messages("", "a(i + k * k) = a(k*k + i)"), [""; 0]);
    assert_eq!(messages("", "a(i + 1) = a(i)"), ["data race on 'a': i = 1 writes a(2), which i = 2 reads"]);
}

#[test]
fn an_argument_races_only_if_the_callee_may_write_it() {
    assert_eq!(messages("", "call look(t)"), [""; 0]);
    assert_eq!(messages("", "call set(t)"), ["data race on 't': i = 1 writes t, which i = 2 writes"]);
    assert_eq!(messages("", "call unknown(t)"), ["a race on 't' is neither proven nor ruled out"]);
}

#[test]
fn only_callees_that_may_synchronise_hide_a_race() {
    let between = |callee| messages("", &format!("call {callee}(1.)\nt = i\ncall {callee}(1.)"));
    assert_eq!(between("look"), ["data race on 't': i = 1 writes t, which i = 2 writes"]);
    assert_eq!(between("unknown"), ["a race on 't' is neither proven nor ruled out"]);
}

#[test]
fn a_shared_pointer_cannot_be_pointed_by_all() {
    assert_eq!(messages("", "p => a(i)"), ["data race on 'p': i = 1 writes p, which i = 2 writes"]);
    assert_eq!(messages("private(p)", "p => a(i)"), [""; 0]);
}

#[test]
fn a_private_variable_must_be_set_first() {
    assert_eq!(messages("private(t)", "a(i) = t"), ["'t' is private, and is read before it is set"]);
    assert_eq!(messages("private(t)", "call set(t)\na(i) = t"), [""; 0]);
}
