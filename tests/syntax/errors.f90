! RUN: not %fortile -fopenmp -fsyntax-only %s 2>&1 | FileCheck %s
subroutine several(a)
  ! CHECK: errors.f90:[[#@LINE+1]]:
  a = (1 + 2
  ! CHECK: errors.f90:[[#@LINE+1]]:
  a = 1 +* 2
  ! CHECK: errors.f90:[[#@LINE+2]]:
  ! CHECK: did you mean 'parallel'?
  !$omp paralel
  ! CHECK: errors.f90:[[#@LINE+2]]:
  ! CHECK: did you mean 'collapse'?
  !$omp do colapse(2)
  do i = 1, 2
  end do
end subroutine
