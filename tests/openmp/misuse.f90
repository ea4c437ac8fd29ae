! RUN: not %fortile -fopenmp -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:
subroutine wrong_directive()
  ! CHECK: error: 'schedule' is not allowed on 'single'
  ! CHECK-NEXT: misuse.f90:[[#@LINE+2]]:16
  ! CHECK: it takes allocate, copyprivate, firstprivate, nowait, private
  !$omp single schedule(static)
  !$omp end single
end subroutine

subroutine twice()
  ! CHECK: error: 'num_threads' may be given only once
  ! CHECK-NEXT: misuse.f90:[[#@LINE+1]]:
  !$omp parallel num_threads(1) num_threads(2)
  !$omp end parallel
end subroutine

subroutine exclusive()
  ! CHECK: error: 'num_tasks' cannot go with 'grainsize'
  ! CHECK-NEXT: misuse.f90:[[#@LINE+1]]:
  !$omp taskloop grainsize(2) num_tasks(2)
  do i = 1, 8
  end do
end subroutine

subroutine unlisted(first, second, listed)
  ! CHECK: error: default(none) needs a clause for: first, second{{$}}
  !$omp parallel default(none) shared(listed)
  first = second + listed
  !$omp end parallel
end subroutine
