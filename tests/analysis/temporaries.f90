! An array assignment needs a temporary only if its function can see the target.
! RUN: %fortile -fsyntax-only -fdebug-dump-hir %s | FileCheck %s
module fields
  real, allocatable :: a(:), b(:)
contains
  elemental real function plus_first(x)
    real, intent(in) :: x
    plus_first = x + a(1)
  end function

  ! CHECK-LABEL: _QMfieldsPapart
  ! CHECK-NOT: malloc
  subroutine apart
    b(:) = plus_first(b(:))
  end subroutine

  ! CHECK-LABEL: _QMfieldsPseen
  ! CHECK: malloc
  subroutine seen
    a(:) = plus_first(a(:))
  end subroutine
end module
