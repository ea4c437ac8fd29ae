! RUN: %fortile -O2 -fsyntax-only -fdebug-dump-schedule %s | FileCheck %s --check-prefix=TREE
! RUN: %fortile -O2 -fsyntax-only -fdebug-dump-isl-ast %s | FileCheck %s --check-prefix=AST
! TREE: domain:
! TREE: schedule: {{.*}}[(i1)]
! TREE: schedule: {{.*}}[(i0)]
! AST: for (int [[J:c[0-9]+]] =
! AST: for (int [[I:c[0-9]+]] =
! AST-NEXT: ([[I]], [[J]]);
subroutine by_rows(a, n)
  real :: a(n, n)
  do i = 1, n
    do j = 1, n
      a(i, j) = a(i, j) + 1
    end do
  end do
end subroutine
