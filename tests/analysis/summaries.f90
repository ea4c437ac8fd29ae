! RUN: %fortile -fopenmp -fsyntax-only -fdebug-dump-summaries %s | FileCheck --match-full-lines %s
module state
  real :: scale, total
  integer :: calls
  !$omp threadprivate(calls)
contains
  ! CHECK:      scaled: pure
  ! CHECK-NEXT:   dummy x: read
  ! CHECK-NEXT:   module scale: read
  real function scaled(x)
    scaled = scale * x
  end function

  ! CHECK-NEXT: add: impure
  ! CHECK-NEXT:   calls: scaled
  ! CHECK-NEXT:   dummy x: read
  ! CHECK-NEXT:   module calls: read, write
  ! CHECK-NEXT:   module scale: read
  ! CHECK-NEXT:   module total: read, write
  ! CHECK-NEXT:   does: synchronisation, threadprivate
  subroutine add(x)
    calls = calls + 1
    !$omp atomic
    total = total + scaled(x)
  end subroutine
end module

! CHECK-NEXT: report: impure
! CHECK-NEXT:   calls: fill
! CHECK-NEXT:   dummy n: read
! CHECK-NEXT:   common table: read, write
! CHECK-NEXT:   does: io, thread query
subroutine report(n)
  use omp_lib
  common /tables/ table(10)
  call fill(n, table)
  print *, omp_get_thread_num(), table
end subroutine

! CHECK-NEXT: fill: pure
! CHECK-NEXT:   dummy n: read
! CHECK-NEXT:   dummy a: write
subroutine fill(n, a)
  real :: a(n)
  a = 0
end subroutine
