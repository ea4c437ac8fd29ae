//! Each test resolves a small file, and reads the dump of its scopes or its errors.

use fortile_names::{Library, ModuleSource, resolve};
use fortile_source::{Fallible, ScanOptions, SourceMap, fail, prescan};
use fortile_syntax::ast::{Name, Nature};

struct NoModules;

impl<'a> Library<'a> for NoModules {
    fn find(&mut self, module: &Name, _: Option<Nature>, _: &[&str]) -> Fallible<ModuleSource<'a>> {
        fail(module.span, "no such module")
    }
}

/// `;` stands for the end of a line.
fn resolved(text: &str) -> (String, Vec<String>) {
    let mut sources = SourceMap::default();
    let file = sources.add("case.f90", text.replace(';', "\n").as_bytes());
    let (units, problems) = fortile_syntax::parse(&prescan(&mut sources, file, &ScanOptions::default()).0);
    assert_eq!(problems, [], "in {text}");
    let (names, errors) = resolve(&units, &mut NoModules);
    (names.to_string(), errors.into_iter().map(|error| error.message).collect())
}

/// The lines of the scope with this heading.
fn scope(text: &str, heading: &str) -> Vec<String> {
    let (dump, errors) = resolved(text);
    assert_eq!(errors, [""; 0], "in {text}");
    let lines = dump.lines().skip_while(|&line| line != heading).skip(1);
    lines.map_while(|line| line.strip_prefix("  ")).map(String::from).collect()
}

#[test]
fn a_rename_hides_the_original_in_every_use_of_that_module() {
    let text = "module m; integer a, b; end; program p; use m; use m, c => a; a = 1; end";
    assert_eq!(scope(text, "Main p"), ["c: uses m::a", "b: uses m::b", "a: variable"]);
}

#[test]
fn a_generic_is_extended_only_for_the_scope_that_extends_it() {
    let text = "module m; interface g; subroutine one(); end; end interface; end;\
                program p; use m; interface g; subroutine two(x); end; end interface; end";
    assert!(scope(text, "Module m").contains(&"g: generic (m::one)".into()));
    assert!(scope(text, "Main p").contains(&"g: generic (m::one, p::two)".into()));
}

#[test]
fn volatile_belongs_to_the_scope_that_says_it() {
    let text = "module m; real x; end; program p; use m; volatile x; end";
    assert_eq!(scope(text, "Module m"), ["x: variable"]);
    assert_eq!(scope(text, "Main p"), ["x: uses m::x, volatile"]);
}

#[test]
fn a_later_declaration_hides_the_host_from_an_earlier_bound() {
    let text = "module m; integer n; contains; subroutine s(a); real a(n); common /c/ n; end; end";
    assert_eq!(scope(text, "Procedure m::s"), ["a: variable, dummy", "n: variable, common", "/c/: common (m::s::n)"]);
}

#[test]
fn a_use_tells_a_function_from_a_variable() {
    let text = "subroutine s(d); real f, v, sin, st; st(x) = x; v = f(v) + sin(v) + d(v); end";
    let kinds = [
        "d: procedure with no interface, dummy",
        "f: procedure with no interface",
        "v: variable",
        "sin: intrinsic",
        "st: statement function",
    ];
    assert_eq!(scope(text, "Procedure s")[..5], kinds);
}

#[test]
fn an_internal_procedure_captures_what_it_names_and_what_that_needs() {
    let text = "subroutine s; integer a, b, c; namelist /g/ b; contains; subroutine t; a = 1; write (*, g); end; end";
    assert_eq!(scope(text, "Procedure s")[1..4], ["a: variable, captured", "b: variable, captured", "c: variable"]);
}

#[test]
fn two_modules_may_provide_a_name_that_is_not_used() {
    let text = "module a; real x; end; module b; real x; end; program p; use a; use b; end";
    assert_eq!(scope(text, "Main p").last().unwrap(), "x: ambiguous (a::x, b::x)");
}

#[test]
fn misuse_is_an_error_that_names_the_entity() {
    for (text, message) in [
        ("integer i; real i; end", "'i' is already declared"),
        ("module m; real, private :: x; end; use m, only: x; end", "'x' is private to module 'm'"),
        ("module m; end; use m, only: y; end", "'y' is not in module 'm'"),
        ("module m; real x; end; use m; integer x; end", "'x' is already declared"),
        ("real, intent(in) :: x; end", "only a dummy argument has an intent, and 'x' is none"),
        ("real x(2); external x; end", "'x' is an array, so it cannot be an external procedure"),
        ("real x(2); dimension x(3); end", "'x' has bounds already"),
        ("procedure(nothing) :: p; end", "'nothing' is not a procedure with an explicit interface"),
        ("interface g; procedure q; end interface; end", "no procedure 'q' is known here"),
        ("interface; subroutine s; import k; end; end interface; end", "the host has no 'k' to import"),
        ("implicit none (external); call s; end", "'s' is not declared as a procedure"),
        ("x = 0; y(1) = 2; end", "'y' is not a declared array"),
        ("common /a/ x /b/ x; end", "'x' cannot be put in this common block"),
        ("module m; end; module m; end", "module 'm' is defined twice, or used before its definition"),
    ] {
        assert_eq!(resolved(text).1, [message], "in {text}");
    }
}
