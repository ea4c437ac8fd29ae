//! The Fortran around the cases. It prints two lines for each: the folded value, then the computed one.

use crate::case::Case;

/// A line is `FORMAT|EXTENTS|BYTES`. The format is the bytes of a real number, or zero for any other type.
const PRINTING: &str = "module printing
  implicit none
  interface show
    module procedure SPECIFICS
  end interface
contains
  subroutine show_bytes(format, extents, bytes)
    integer, intent(in) :: format, extents(:)
    integer(1), intent(in) :: bytes(:)
    write (*, '(i0, \"|\", *(i0, 1x))', advance='no') format, extents
    write (*, '(\"|\", *(z2.2))') bytes
    flush (6)
  end subroutine
";

const SPECIFIC: &str = "
  subroutine show_NUMBER(extents, values)
    integer, intent(in) :: extents(:)
    TYPE, intent(in) :: values(:)
    call show_bytes(FORMAT, extents, transfer(values, [0_1]))
  end subroutine
";

pub fn printing() -> String {
    let exact = [1, 2, 4, 8].into_iter().flat_map(|kind| [format!("integer({kind})"), format!("logical({kind})")]);
    let exact = exact.chain(["integer(16)".into(), "character(*)".into()]).map(|ty| (ty, 0));
    let floating =
        [4, 8, 10, 16].into_iter().flat_map(|kind| ["real", "complex"].map(|ty| (format!("{ty}({kind})"), kind)));
    let (mut names, mut specifics) = (Vec::new(), String::new());
    for (number, (ty, format)) in exact.chain(floating).enumerate() {
        names.push(format!("show_{number}"));
        specifics += &SPECIFIC
            .replace("NUMBER", &number.to_string())
            .replace("TYPE", &ty)
            .replace("FORMAT", &format.to_string());
    }
    PRINTING.replace("SPECIFICS", &names.join(", ")) + &specifics + "end module\n"
}

/// The variables belong to a module, so that the optimiser cannot know their values. A named constant holds each
/// folded value, so that an expression that does not fold is an error.
pub fn source(cases: &[Case]) -> String {
    let (mut declarations, mut procedures, mut calls) = (String::new(), String::new(), String::new());
    for Case { number, declarations: own, folded, computed, .. } in cases {
        declarations += own;
        procedures += &format!(
            "subroutine case_{number}()
  integer :: j
  integer, parameter :: extents(*) = shape({folded})
  integer(1), parameter :: bytes(*) = transfer({folded}, [0_1])
  call show_bytes(0, extents, bytes)
  call show(shape({computed}), [{computed}])
end subroutine
"
        );
        calls += &format!("call case_{number}()\n");
    }
    let uses = "use printing\nuse ieee_arithmetic, only: ieee_is_finite\nimplicit none";
    format!("module cases\n{uses}\n{declarations}contains\n{procedures}end module\nuse cases\n{calls}end\n")
}
