! RUN: %fortile -fopenmp -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning
subroutine racy(n, a, b, total)
  use omp_lib
  implicit none
  integer :: n, i, step, me
  real :: a(n), b(n), total, factor, edge

  !$omp parallel
  ! CHECK: [[@LINE+1]]:3: warning: data race on 'total': thread 0 writes total, which thread 1 reads; add reduction(+: total)
  total = total + 1
  !$omp masked
  ! CHECK: [[@LINE+2]]:3: warning: data race on 'factor': thread 0 writes factor, {{.*}}; put a barrier between the two
  ! CHECK-NEXT: [[@LINE+5]]:12: note: another thread reads it here
  factor = 2
  !$omp end masked
  !$omp do
  do i = 1, n
    b(i) = factor
  end do
  !$omp end parallel

  !$omp parallel private(me)
  me = omp_get_thread_num()
  ! CHECK: [[@LINE+1]]:3: warning: data race on 'a': thread 0 writes a(1), which thread 1 reads
  a(me + 1) = 0
  if (me > 0) b(me) = a(me)
  !$omp end parallel

  ! The end of one step meets the start of the next.
  !$omp parallel
  do step = 1, 10
    !$omp do
    do i = 2, n
      b(i) = a(i - 1)
    end do
    !$omp do
    do i = 2, n
      ! CHECK: [[@LINE+1]]:7: warning: data race on 'a': {{.*}}; drop 'nowait'
      a(i) = b(i)
    end do
    !$omp end do nowait
  end do
  !$omp end parallel

  !$omp parallel sections
  !$omp section
  ! CHECK: [[@LINE+1]]:3: warning: data race on 'edge': one thread writes edge, which another reads; put both in one section
  edge = a(1)
  !$omp section
  b(1) = edge
  !$omp end parallel sections

  !$omp teams distribute parallel do
  do i = 1, n
    !$omp critical
    ! CHECK: [[@LINE+1]]:5: warning: data race on 'total'{{.*}} exclude only the threads of one team
    total = total + a(i)
    !$omp end critical
  end do

  !$omp parallel do
  do i = 1, n
    ! CHECK: [[@LINE+1]]:23: warning: data race on 'total'{{.*}}; add reduction(min: total)
    if (a(i) < total) total = a(i)
    ! CHECK: [[@LINE+1]]:5: warning: data race on 'b': i = 2 writes b(2), which i = 3 writes
    b(i/2 + 1) = 0
  end do

  !$omp parallel do schedule(static, 4)
  do i = 2, n
    ! CHECK: [[@LINE+1]]:5: warning: data race on 'b': i = 5 writes b(5), which i = 6 reads
    b(i) = b(i - 1)
  end do
end subroutine

subroutine sound(n, a, b, total, small, ghosts)
  use omp_lib
  implicit none
  integer :: n, i, step, me, ghosts, flag, seen
  integer(omp_lock_kind) :: lock
  real :: a(n), b(n), total, factor, small(12)

  !$omp parallel private(me)
  me = omp_get_thread_num()
  a(me + 1) = 0
  if (me == 0) factor = 1
  !$omp barrier
  do step = 1, 10
    !$omp do
    do i = 1, n
      b(i) = factor*a(i)
    end do
    !$omp end do nowait
    !$omp do
    do i = 1, n
      a(i) = b(i)
    end do
  end do
  !$omp single
  total = 0
  !$omp end single
  !$omp atomic
  total = total + 1
  !$omp end parallel

  !$omp parallel sections private(seen)
  !$omp section
  factor = 3
  !$omp atomic write seq_cst
  flag = 1
  !$omp section
  seen = 0
  do while (seen == 0)
    !$omp atomic read seq_cst
    seen = flag
  end do
  total = factor
  !$omp end parallel sections

  !$omp parallel
  if (omp_get_thread_num() == 0) call omp_set_lock(lock)
  !$omp barrier
  if (omp_get_thread_num() == 0) then
    factor = 4
    call omp_unset_lock(lock)
  else if (omp_get_thread_num() == 1) then
    call omp_set_lock(lock)
    call omp_unset_lock(lock)
    total = factor
  end if
  !$omp end parallel

  !$omp parallel
  !$omp master
  factor = 5
  !$omp end master
  call may_hold_a_barrier
  a(omp_get_thread_num() + 1) = factor
  !$omp end parallel

  !$omp parallel do
  do i = 1, ghosts
    small(8 + i) = small(i)
    a(64 + i) = a(i)
  end do

  !$omp parallel do
  do i = 1, n
    if (mod(i, 2) == 0) b(i/2) = 0
    if (a(i) < 0) flag = i
  end do
end subroutine
