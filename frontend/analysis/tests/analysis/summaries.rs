//! What callers see of a procedure.

use crate::typed;
use fortile_analysis::Summaries;
use fortile_tree::StmtKind;
use fortile_tree::effects::Actions;

/// The lines of the dump for one procedure, without the heading's name.
fn summary(text: &str, name: &str) -> String {
    let dump = Summaries::of(&typed(text)).to_string();
    let mut lines = dump.lines().skip_while(|line| !line.starts_with(&format!("{name}: ")));
    let purity = &lines.next().expect("it is defined")[name.len() + 2..];
    let own = lines.map_while(|line| line.strip_prefix("  "));
    [purity].into_iter().chain(own).collect::<Vec<_>>().join("; ")
}

/// What the call that follows the first assignment of the first procedure may do to that assignment's target.
fn reach(text: &str) -> Actions {
    let program = typed(text);
    let body = &program.procedures[0].body;
    let (StmtKind::Assign(target, _), StmtKind::Call(call)) = (&body[0].kind, &body[1].kind) else {
        panic!("{body:?}")
    };
    Summaries::of(&program).of_call(call).actions_on(&program, target)
}

#[test]
fn locals_end_with_the_call_and_saved_variables_do_not() {
    assert_eq!(summary("subroutine s(x, y, z)\nt = x\ny = t\nend", "s"), "pure; dummy x: read; dummy y: write");
    assert_eq!(summary("subroutine s(x)\nreal :: t = 0\nt = x\nend", "s"), "impure; dummy x: read; saved t: write");
}

#[test]
fn bounds_are_read_and_outputs_lose_their_values() {
    let text = "subroutine s(n, a, h)\nreal, intent(out) :: a(n)\nreal, allocatable, intent(out) :: h(:)\nend";
    assert_eq!(summary(text, "s"), "pure; dummy n: read; dummy a: write; dummy h: write, reseat");
}

#[test]
fn a_value_argument_is_only_read() {
    assert_eq!(summary("subroutine s(x)\nvalue :: x\nx = 1\nend", "s"), "pure; dummy x: read");
}

#[test]
fn effects_go_round_a_recursion() {
    let text = "recursive subroutine first(a, b, c)\ncall other(b, c, a)\nend
                recursive subroutine other(a, b, c)\nif (a > 0) call first(a, b, c)\nend
                recursive subroutine shift(a, b, c)\nif (c > 0) call shift(b, c, 1.)\na = 0\nend";
    assert_eq!(summary(text, "first"), "pure; calls: other; dummy a: read; dummy b: read; dummy c: read");
    assert_eq!(summary(text, "shift"), "pure; calls: shift; dummy a: write; dummy b: write; dummy c: read, write");
}

#[test]
fn a_host_takes_what_its_internal_procedures_do_to_its_dummies() {
    let text = "subroutine host(x)\ncall inner\ncontains\nsubroutine inner\nx = own\nend subroutine\nend";
    let text = text.replace("call inner", "own = 1\ncall inner");
    assert_eq!(summary(&text, "inner"), "impure; host own: read; host x: write");
    assert_eq!(summary(&text, "host"), "pure; calls: inner; dummy x: write");
}

#[test]
fn a_private_copy_is_not_the_variable() {
    let text = "subroutine s\ncommon /c/ x\n!$omp simd private(x)\ndo i = 1, 2\nx = i\nend do\nend";
    assert_eq!(summary(text, "s"), "pure; common x: inquire");
}

#[test]
fn writes_through_pointers_reach_targets() {
    let text = "subroutine s(x)\ntarget :: x\nreal, pointer :: p\np => x\np = 1\nend";
    assert_eq!(summary(text, "s"), "impure; dummy x: write, inquire; pointees: write");
    let cray = "subroutine s(x)\npointer (p, y)\np = loc(x)\ny = 1\nend";
    assert_eq!(summary(cray, "s"), "impure; dummy x: write, inquire; pointees: write; anything: write");
}

#[test]
fn what_is_out_of_sight_may_do_anything() {
    let all = "read, write, inquire, reseat, refit";
    let expected = format!("dummy x: read, write; pointees: {all}; anything: {all}; does: anything");
    for callee in ["external :: f", "procedure(), pointer :: f"] {
        assert_eq!(summary(&format!("subroutine s(x)\n{callee}\ncall f(x)\nend"), "s"), format!("impure; {expected}"));
    }
    let dummy = "subroutine s(f, x)\ncall f(x)\nend\nsubroutine f(x)\nend";
    assert_eq!(summary(dummy, "s"), format!("impure; dummy f: read; {expected}"));
}

#[test]
fn a_pure_interface_only_reads() {
    let text = "function s(x)\ninterface\npure function f(x)\nintent(in) :: x\nend\nend interface\ns = f(x)\nend";
    assert!(
        summary(text, "s")
            .starts_with("pure; dummy x: read, inquire; pointees: read, inquire; anything: read, inquire;")
    );
}

#[test]
fn the_library_is_known_with_or_without_its_module() {
    for declaration in ["use omp_lib", "integer, external :: omp_get_thread_num"] {
        let text = format!("function me()\n{declaration}\nme = omp_get_thread_num()\nend");
        assert_eq!(summary(&text, "me"), "impure; does: thread query");
    }
}

#[test]
fn shared_storage_is_matched_by_place() {
    let callee = "subroutine callee\ncommon /c/ u, v\nv = 1\nend";
    let caller = |declarations| format!("subroutine s\n{declarations}\nx = 0\ncall callee\nend\n{callee}");
    assert_eq!(reach(&caller("common /c/ x, y")), Actions::empty());
    assert_eq!(reach(&caller("common /c/ y, x")), Actions::WRITE);
    assert_eq!(reach(&caller("common /c/ y(2)\nequivalence (x, y(2))")), Actions::WRITE);
    assert_eq!(reach(&caller("common /d/ y, x")), Actions::empty());
    assert_eq!(reach(&caller("real, pointer :: x")), Actions::WRITE);
}

#[test]
fn an_unknown_callee_reaches_all_but_plain_locals() {
    let caller = |declaration| reach(&format!("subroutine s\n{declaration}\nx = 0\ncall unknown\nend"));
    assert_eq!(caller("real :: x"), Actions::empty());
    for declaration in ["save :: x", "target :: x", "common x"] {
        assert!(caller(declaration).contains(Actions::UPDATE), "with {declaration}");
    }
}

#[test]
fn variables_past_the_limit_of_the_list_still_count() {
    let sets: String = (1..=600).map(|number| format!("common /c/ v{number}\n")).collect();
    let uses: String = (1..=600).map(|number| format!("v{number} = 0\n")).collect();
    let text = format!("subroutine s\n{sets}v600 = 1\ncall callee\nend\nsubroutine callee\n{sets}{uses}end");
    assert_eq!(reach(&text), Actions::WRITE);
}
