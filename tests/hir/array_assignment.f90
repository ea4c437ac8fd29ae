! RUN: %fortile -fdebug-dump-hir -fsyntax-only %s | FileCheck %s
! CHECK-LABEL: direct_
! CHECK: do
! CHECK-NOT: {{ do }}
subroutine direct(a, b)
  real :: a(100), b(100)
  a = 2 * a + b
end subroutine

! The right side is saved first, since the assignment would overwrite it.
! CHECK-LABEL: reversed_
! CHECK-COUNT-2: {{ do }}
subroutine reversed(a)
  real :: a(100)
  a = a(100:1:-1)
end subroutine
