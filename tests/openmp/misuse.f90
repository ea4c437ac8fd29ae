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

subroutine wrong_word()
  ! CHECK: error: 'dinamic' is not allowed here: 'schedule' takes static, dynamic, guided, auto, runtime
  ! CHECK: did you mean 'dynamic'?
  !$omp do schedule(dinamic)
  do i = 1, 8
  end do
end subroutine

subroutine nesting()
  !$omp do
  do i = 1, 8
    ! CHECK: error: 'barrier' cannot stand inside 'do'
    ! CHECK-NEXT: misuse.f90:[[#@LINE+2]]:
    ! CHECK: put a 'parallel' between them
    !$omp barrier
  end do
end subroutine

subroutine too_deep()
  ! CHECK: error: 'collapse(3)' needs 3 nested loops, but there are only 2
  ! CHECK-NEXT: misuse.f90:[[#@LINE+2]]:
  ! CHECK: at most 2 is allowed here
  !$omp do collapse(3)
  do j = 1, 8
    do i = 1, 8
    end do
  end do
end subroutine

subroutine leaves_loop()
  !$omp do
  do i = 1, 8
    ! CHECK: error: this branches out of an OpenMP 'do' loop
    ! CHECK-NEXT: misuse.f90:[[#@LINE+1]]:
    if (i == 4) exit
  end do
end subroutine

subroutine leaves_region()
  !$omp parallel
  ! CHECK: error: this branches out of an OpenMP
  ! CHECK-NEXT: misuse.f90:[[#@LINE+1]]:
  return
  !$omp end parallel
end subroutine

subroutine unlisted(first, second, listed)
  ! CHECK: error: default(none) needs a clause for: first, second{{$}}
  !$omp parallel default(none) shared(listed)
  first = second + listed
  !$omp end parallel
end subroutine
