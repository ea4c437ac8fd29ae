//! A module file with parts that the compiler lacks is usable for the rest.

use fortile_modfile::{Search, Units, resolve_names};
use fortile_source::{ScanOptions, SourceMap, prescan};
use fortile_types::{Options, type_file};
use std::hash::Hasher;

const MODULE: &str = "module m
real(2)::half
real(4)::beside_half
real(4)::plain
!$omp threadprivate(beside_half,half)
type::plant
real(2)::height
end type
type::garden
type(plant),pointer::first
integer(4)::count
end type
interface g
procedure::of_half,of_plain
end interface
contains
subroutine of_half(x)
real(2)::x
end
subroutine of_plain(x)
real(4)::x
end
subroutine base()
!$omp declare variant(of_plain) match(construct={dispatch}) append_args(interop(target))
end
end
";

fn errors(statement: &str) -> Vec<String> {
    let (folder, mut sum) = (tempfile::tempdir().unwrap(), fnv::FnvHasher::default());
    sum.write(MODULE.as_bytes());
    std::fs::write(folder.path().join("m.mod"), format!("!mod$ v1 sum:{:016x}\n{MODULE}", sum.finish())).unwrap();
    let mut sources = SourceMap::default();
    let file = sources.add("user.f90", format!("use m\ntype(garden) :: mine\n{statement}\nend\n").as_bytes());
    let (units, _) = fortile_syntax::parse(&prescan(&mut sources, file, &ScanOptions::default()).0);
    let (search, modules) = (Search { folders: vec![folder.path().into()], ..Search::default() }, Units::new());
    let ((names, _), problems) = resolve_names(&units, &search, &mut sources, &modules);
    assert_eq!(problems, []);
    let errors = type_file(&names, &Options::default()).1;
    assert!(errors.iter().all(|error| sources.position(error.span).unwrap().path.ends_with("user.f90")), "{errors:?}");
    errors.into_iter().map(|error| error.message).collect()
}

#[test]
fn what_needs_nothing_unsupported_can_be_used() {
    assert_eq!(errors("plain = mine%count\ncall g(plain)"), [""; 0]);
}

#[test]
fn the_rest_is_refused_where_it_is_used() {
    assert_eq!(errors("half = 1"), ["not supported: half precision"]);
    assert_eq!(errors("allocate (mine%first)"), ["not supported: half precision"]);
}

#[test]
fn so_is_the_subject_of_a_directive_that_cannot_be_obeyed() {
    assert_eq!(errors("beside_half = 1"), ["not supported: half precision"]);
    assert_eq!(errors("call base"), ["not supported: 'append_args' on 'declare variant'"]);
}
