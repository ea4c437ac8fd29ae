//! Each test types a small file, and reads the dump of its symbols or its errors.

use fortile_names::{Library, ModuleSource, resolve};
use fortile_source::{Fallible, ScanOptions, SourceMap, fail, prescan};
use fortile_syntax::ast::{Name, Nature};
use fortile_types::{Options, describe_symbols, type_file};

struct NoModules;

impl<'a> Library<'a> for NoModules {
    fn find(&mut self, module: &Name, _: Option<Nature>, _: &[&str]) -> Fallible<ModuleSource<'a>> {
        fail(module.span, "no such module")
    }
}

/// The dump, or the errors. `;` stands for the end of a line.
fn typed(text: &str) -> Result<String, Vec<String>> {
    let mut sources = SourceMap::default();
    let file = sources.add("case.f90", text.replace(';', "\n").as_bytes());
    let (units, _) = fortile_syntax::parse(&prescan(&mut sources, file, &ScanOptions::default()).0);
    let (names, problems) = resolve(&units, &mut NoModules);
    assert_eq!(problems, [], "in {text}");
    match type_file(&names, &Options::default()).1 {
        errors if errors.is_empty() => Ok(describe_symbols(&names, &Options::default())),
        errors => Err(errors.into_iter().map(|error| error.message).collect()),
    }
}

fn symbol(text: &str, name: &str) -> String {
    let dump = typed(text).unwrap();
    dump.lines().find_map(|line| line.strip_prefix(&format!("  {name}: {name} "))).unwrap().into()
}

#[test]
fn a_bound_may_use_a_dummy_that_is_declared_later() {
    assert_eq!(symbol("subroutine s(a, n); real a(n); integer(8) n; end", "a"), "real(4) (1_8:n) dummy");
}

#[test]
fn a_value_may_ask_for_the_type_and_the_shape_of_its_own_name() {
    assert_eq!(symbol("integer(1), parameter :: k = huge(k); end", "k"), "integer(1) = 127_1");
    let text = "integer, parameter :: a(2) = [(i, i = 1, size(a))]; end";
    assert_eq!(symbol(text, "a"), "integer(4) (1_8:2_8) = [integer(4)::1_4,2_4]");
}

#[test]
fn a_constant_takes_the_extents_and_the_length_of_its_value() {
    let text = "character(*), parameter :: c(0:*, *) = reshape(['ab', 'cd'], [1, 2]); end";
    assert!(symbol(text, "c").starts_with("character len=2_8 (0_8:0_8,1_8:2_8) = "));
}

#[test]
fn a_pointer_component_may_name_what_holds_its_own_type() {
    let text = "type a; type(b), pointer :: p; procedure(f), pointer, nopass :: q; integer n; end type;\
                type b; type(a) :: inner; end type;\
                interface; subroutine f(x, y); import; type(a) x; real y(x%p%inner%n); end; end interface; end";
    assert!(symbol(text, "b").starts_with("type of 56 bytes"));
}

#[test]
fn a_default_value_may_have_an_implied_loop() {
    let text = "type t; integer :: i(2) = [(i, i = 3, 4)]; end type; end";
    assert!(symbol(text, "t").ends_with("= [integer(4)::3_4,4_4])"));
}

#[test]
fn save_with_no_list_spares_dummies_and_automatic_arrays() {
    let text = "subroutine s(n); save; real a(n), b(2); end";
    assert_eq!(["n", "a", "b"].map(|name| symbol(text, name).ends_with("save")), [false, false, true]);
}

#[test]
fn a_cycle_is_one_error() {
    for (text, message) in [
        ("integer, parameter :: a = b, b = a; end", "the value of 'a' depends on itself"),
        ("integer(kind(j)) i; integer(kind(i)) j; end", "the declaration of 'i' depends on itself"),
        ("subroutine s(a, b); real a(size(b)), b(size(a)); end", "'a' is used in its own bounds or length"),
        (
            "type t; type(t) :: inner; end type; end",
            "a component needs a complete type, constant bounds and a constant length",
        ),
        ("procedure(q), pointer :: p; procedure(p), pointer :: q; end", "the interface of 'q' depends on itself"),
        ("f(x) = g(x); g(x) = f(x); end", "the declaration of 'f' depends on itself"),
    ] {
        assert_eq!(typed(text), Err(vec![message.into()]), "in {text}");
    }
}

#[test]
fn a_declaration_in_error_is_reported_once_however_often_it_is_used() {
    assert_eq!(typed("real(5) x; x = 1; print *, x + x; end"), Err(vec!["5 is not a kind of this type".into()]));
}

#[test]
fn a_long_chain_of_later_declarations_is_refused() {
    let chain: String = (0..600).map(|n| format!("integer, parameter :: k{n} = k{};", n + 1)).collect();
    let text = chain + "integer, parameter :: k600 = 0; end";
    let errors = std::thread::Builder::new().stack_size(64 << 20).spawn(move || typed(&text)).unwrap().join().unwrap();
    assert_eq!(errors, Err(vec!["at most 500 declarations may each depend on a later one".into()]));
}

#[test]
fn default_none_demands_a_locality_for_each_variable() {
    let text = |locality: &str| {
        format!("real a(3), t; do concurrent (i = 1:3) default(none) {locality}; t = i; a(i) = t; end do; end")
    };
    assert_eq!(typed(&text("shared(a)")), Err(vec!["default(none) needs a locality for 't'".into()]));
    assert!(typed(&text("shared(a) local(t)")).is_ok());
}
