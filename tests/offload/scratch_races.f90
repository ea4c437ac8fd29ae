! An unlisted scalar that an iteration may read before it sets it stays shared, with a warning.
! RUN: %fortile -fopenmp -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=warning
subroutine carried(a, n)
  real :: a(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    ! CHECK-DAG: warning: data race on 'x'
    if (a(i) > 0) x = a(i)
    ! CHECK-DAG: warning: data race on 'top'
    if (a(i) > top) top = a(i)
    if (a(i) < 1) z = 1
    a(i) = a(i) + x
    ! CHECK-DAG: warning: data race on 'z'
    if (a(i) < 1) a(i) = z
    if (a(i) > 2) goto 10
    w = 2
    ! CHECK-DAG: warning: data race on 'w'
10  a(i) = w
  end do
end subroutine

subroutine through_call(a, n)
  real :: a(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    ! CHECK-DAG: warning: data race on 'y'
    call halve(a(i), y)
    a(i) = y
    call elsewhere(a(i), n)
  end do
end subroutine

subroutine halve(x, half)
  half = x/2
end subroutine
