! RUN: %fortile -fsyntax-only -fdebug-dump-names %s | FileCheck %s
! CHECK:      Module sizes
! CHECK-NEXT:   n: variable
! CHECK-NEXT: Main user
! CHECK-NEXT:   inner: procedure, internal
! CHECK-NEXT:   count: uses sizes::n
! CHECK-NEXT:   k: variable, captured
! CHECK-NEXT: Procedure user::inner
! CHECK-NEXT:   k: the host's user::k
module sizes
  integer :: n
end module

program user
  use sizes, count => n
  k = count
contains
  subroutine inner
    k = 1
  end subroutine
end program
