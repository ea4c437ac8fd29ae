! A named constant has no storage, so a clause that would set it cannot take it.
! RUN: not %fortile -fopenmp -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:
subroutine as_event()
  integer(8), parameter :: event = 1
  ! CHECK: error: the named constant 'event' cannot be in 'detach'
  ! CHECK-NEXT: named_constants.f90:[[#@LINE+1]]:21
  !$omp task detach(event)
  !$omp end task
end subroutine

subroutine as_total()
  integer, parameter :: total = 1
  ! CHECK: error: the named constant 'total' cannot be in 'reduction'
  ! CHECK-NEXT: named_constants.f90:[[#@LINE+2]]:31
  ! CHECK: it takes variables, their elements, sections and components, and common blocks
  !$omp parallel reduction(+: total)
  !$omp end parallel
end subroutine

subroutine only_read()
  integer, parameter :: one = 1, two = 2
  !$omp parallel shared(one) firstprivate(two)
  print *, one, two
  !$omp end parallel
end subroutine
