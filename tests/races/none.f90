! RUN: %fortile -fopenmp -fsyntax-only %s 2>&1 | count 0
! RUN: %fortile -fopenmp -fsyntax-only -Rpass-missed=race -fdiagnostics-format=short %s 2>&1 | FileCheck %s
module state
  real :: partial(64), mine
  !$omp threadprivate(mine)
end module

subroutine none(n, k, a, b, where, total, is_safe)
  use omp_lib
  use state
  implicit none
  integer, intent(in) :: n, k, where(n)
  real, intent(inout) :: a(n, n), b(2 * n), total
  logical, intent(in) :: is_safe
  integer(omp_lock_kind) :: lock
  integer :: i, j, me
  real :: previous, count, guarded

  ! Whether these race depends on what the caller passes.
  !$omp parallel do
  do i = 1, n
    ! CHECK: [[@LINE+1]]:5: remark: a race on 'b' is neither proven nor ruled out
    b(i + k) = b(i)
    ! CHECK: [[@LINE+1]]:5: remark: a race on 'a'
    a(where(i), 1) = 0
    if (b(i) < 0) total = 1
  end do
  !$omp parallel do if(is_safe)
  do i = 2, n
    b(i) = b(i - 1)
  end do

  !$omp parallel do private(me, previous)
  do i = 1, n
    me = omp_get_thread_num() + 1
    partial(me) = partial(me) + 1
    mine = i
    b(2 * i) = b(2 * i - 1)
    if (i == 1) total = 0
    if (i > 1) a(i, 1) = previous
    previous = 0
  end do

  !$omp parallel do ordered
  do i = 2, n
    !$omp atomic
    total = total + 1
    !$omp critical
    count = count + 1
    !$omp end critical
    call omp_set_lock(lock)
    guarded = guarded + 1
    call omp_unset_lock(lock)
    b(i) = 0
    !$omp ordered
    b(i) = b(i) + b(i - 1)
    !$omp end ordered
  end do

  !$omp parallel do simd reduction(+: total)
  do i = 1, n
    total = total + b(i)
  end do
  !$omp simd safelen(4)
  do i = 5, n
    b(i) = b(i - 4) + b(i + 1)
  end do

  !$omp parallel
  !$omp do schedule(static)
  do i = 1, n
    b(i) = 1
  end do
  !$omp end do nowait
  !$omp do schedule(static)
  do j = 1, n
    a(:, j) = b(j)
  end do
  !$omp end do nowait
  !$omp barrier
  !$omp do
  do j = 1, n
    b(j) = a(j, 1)
  end do
  !$omp end parallel
end subroutine

! Each thread of the caller's team may pass its own arguments.
subroutine orphaned(n, me, own)
  use state
  integer :: n, me, i
  real :: own
  !$omp do
  do i = 1, n
    own = own + i
    partial(me) = partial(me) + i
  end do
end subroutine
