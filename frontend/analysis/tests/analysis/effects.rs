//! What each kind of statement does to its variables.

use crate::typed;
use fortile_tree::effects::{Actions, Conduct, Effects};

const DECLARATIONS: &str = "subroutine s
    use iso_c_binding
    integer :: i, j, k, a(9)
    integer, allocatable :: h(:), g(:)
    integer, pointer :: p
    integer, target :: t
    integer, volatile :: v
    character(9) :: c
    type(c_ptr) :: address
    type holder
      integer, allocatable :: part(:)
    end type
    type(holder) :: whole
    namelist /list/ j, k
    interface
      subroutine three(x, y, z)
        integer, intent(in) :: x
        integer, intent(out) :: y
        integer, pointer, intent(in) :: z
      end subroutine
    end interface";

/// The variables from outside on which the statements act, and their conduct.
fn footprint(statements: &str) -> (String, Conduct) {
    let program = typed(&format!("{DECLARATIONS}\n{statements}\nend"));
    let footprint = Effects::by_interfaces(&program).footprint(&program.procedures[0].body);
    let mut found = Vec::new();
    for (&id, usage) in &footprint.named {
        let symbol = &program.symbols[id];
        if !symbol.is_procedure() && !footprint.declared.contains(&id) && usage.actions != Actions::empty() {
            let actions: Vec<&str> = usage.actions.iter_names().map(|flag| flag.0).collect();
            found.push(format!("{} {}", symbol.name, actions.join("+").to_lowercase()));
        }
    }
    found.sort();
    (found.join(", "), footprint.conduct)
}

#[test]
fn statements_act_on_their_variables() {
    for (statements, expected) in [
        ("a(i) = j", "a write, i read, j read"),
        ("h = a", "a read, h write+refit"),
        ("p => t", "p reseat, t inquire+expose"),
        ("k = size(h, i)", "h inquire, i read, k write"),
        ("if (c_associated(address)) k = 0", "address read, k write"),
        ("do i = 1, j\nend do", "i write, j read"),
        ("forall (i = 1:j) a(i) = i", "a write, j read"),
        ("a = [(i, i = 1, 9)] + k", "a write, k read"),
        ("select case (i)\ncase (1)\nj = 0\nend select", "i read, j write"),
        ("associate (x => a(i), y => j)\nx = y\nend associate", "a write+inquire, i read, j read+inquire"),
        ("block\ninteger :: local(k)\nlocal = 0\nend block", "k read"),
        ("allocate (h(i), stat=k)", "h reseat, i read, k write"),
        ("allocate (h, mold=a)", "a inquire, h reseat"),
        ("allocate (whole%part(2))", "whole write"),
        ("call move_alloc(h, g)", "g reseat, h read+reseat"),
        ("call mvbits(i, 0, 1, j, 0)", "i read, j read+write"),
        ("call system_clock(k)", "k write"),
        ("read (i, *, iostat=k) (a(j), j = 1, 2)", "a write, i read, j read+write, k write"),
        ("read (*, nml=list)", "j write, k write"),
        ("write (c, *) i", "c write, i read"),
        ("inquire (file=c, number=i)", "c read, i write"),
        ("call unknown(i, (j))", "i read+write, j read"),
        ("call three(i, j, p)", "i read+inquire, j read+write+inquire, p read+write+inquire+hand_on"),
        ("!$omp atomic capture\ni = j\nj = j + k\n!$omp end atomic", "i write, j read+write, k read"),
        ("!$omp atomic read\ni = j", "i write, j read"),
        ("!$omp task firstprivate(i) shared(j)\ni = 1\n!$omp end task", "i read+hand_on"),
    ] {
        assert_eq!(footprint(statements).0, expected, "of {statements}");
    }
}

#[test]
fn statements_have_their_conduct() {
    for (statements, expected) in [
        ("i = j", Conduct::empty()),
        ("i = v", Conduct::VOLATILE),
        ("print *, i", Conduct::IO),
        ("read (c, *) i", Conduct::INTERNAL_IO),
        ("call system_clock(k)", Conduct::ENVIRONMENT),
        ("stop", Conduct::STOP),
        ("error stop", Conduct::ERROR_STOP),
        ("!$omp barrier", Conduct::SYNCHRONISATION),
        ("!$omp simd\ndo i = 1, 2\nend do", Conduct::empty()),
    ] {
        assert_eq!(footprint(statements).1, expected, "of {statements}");
    }
}
