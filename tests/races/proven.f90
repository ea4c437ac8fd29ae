! RUN: %fortile -fopenmp -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning
! RUN: not %fortile -fopenmp -O3 -Werror=race -c %s 2>&1 | grep 'error: data race'
! RUN: %fortile -fopenmp -Wno-race -c %s 2>&1 | count 0
subroutine proven(n, a, b, total)
  implicit none
  integer, intent(in) :: n
  real, intent(inout) :: a(n, n), b(n), total
  real :: saved, work(3)
  integer :: i, j

  !$omp parallel do
  do i = 2, n
    ! CHECK: [[@LINE+2]]:5: warning: data race on 'b': i = 2 writes b(2), which i = 3 reads{{$}}
    ! CHECK-NEXT: [[@LINE+1]]:12: note: another iteration reads it here
    b(i) = b(i - 1) + a(i, 1)
  end do

  !$omp parallel do collapse(2)
  do j = 1, n
    do i = 1, n
      ! CHECK: [[@LINE+1]]:7: warning: {{.*}} j = 1, i = 1 writes b(1), which j = 1, i = 2 reads; use collapse(1)
      b(j) = b(j) + a(i, j)
    end do
  end do

  !$omp target teams distribute parallel do collapse(2)
  do j = 2, n - 1
    do i = 1, n
      ! CHECK: [[@LINE+1]]:7: warning: {{.*}} j = 2, i = 1 writes a(1, 2), which j = 3, i = 1 reads
      a(i, j) = a(i, j - 1) + a(i, j + 1)
    end do
  end do

  !$omp parallel do
  do i = n, 1, -2
    ! CHECK: [[@LINE+2]]:5: warning: data race on 'saved'{{.*}}; add private(saved)
    ! CHECK-NEXT: [[@LINE+2]]:12: note
    saved = b(i)
    b(i) = saved
    ! CHECK: [[@LINE+1]]:5: warning: data race on 'total'{{.*}}; add reduction(max: total)
    total = max(total, b(i))
    ! CHECK: [[@LINE+1]]:5: warning: data race on 'work'{{.*}}; add private(work)
    work(:) = a(1:3, i)
    a(1:3, i) = work
  end do

  !$omp parallel
  !$omp do
  do i = 1, n
    ! CHECK: [[@LINE+2]]:5: warning: {{.*}} with n = 10, i = 1 writes b(1), which i = 10 reads; drop 'nowait'
    ! CHECK-NEXT: [[@LINE+6]]:15: note
    b(i) = 2 * b(i)
  end do
  !$omp end do nowait
  !$omp do
  do i = 1, n
    a(i, 1) = b(n + 1 - i)
  end do
  !$omp end parallel

  !$omp simd safelen(8)
  do i = 5, n
    ! CHECK: [[@LINE+1]]:5: warning: {{.*}} i = 5 writes b(5), which i = 9 reads
    b(i) = b(i - 4)
  end do

  !$omp parallel do
  do i = 1, n
    !$omp critical (one)
    ! CHECK: [[@LINE+1]]:5: warning: data race on 'total'
    total = total + 1
    !$omp end critical (one)
    !$omp critical (other)
    total = total * 2
    !$omp end critical (other)
  end do

  !$omp parallel do private(saved)
  do i = 1, n
    ! CHECK: [[@LINE+1]]:13: warning: 'saved' is private, and is read before it is set
    saved = saved + b(i)
  end do
end subroutine
