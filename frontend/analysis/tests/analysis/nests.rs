//! The properties of nests that call functions.

use crate::typed;
use fortile_analysis::{Summaries, outermost_nests};

/// Whether the loop is a map, and whether it has side effects, if its function has this body.
fn properties(body: &str) -> (bool, bool) {
    let program = typed(&format!(
        "module m\nreal :: a(9), b(9)\ncontains\nsubroutine s\ndo i = 2, 9\na(i) = f(i)\nend do\nend subroutine\n\
         function f(i)\n{body}\nend function\nend"
    ));
    let nests = outermost_nests(&Summaries::of(&program));
    (nests[0].maps == 1, nests[0].has_side_effects)
}

#[test]
fn a_callee_counts_with_what_it_does() {
    assert_eq!(properties("f = b(i - 1)"), (true, false));
    assert_eq!(properties("f = a(i - 1)"), (false, false));
    assert_eq!(properties("f = 0\nb(1) = i"), (false, true));
    assert_eq!(properties("read *, f"), (false, true));
}
