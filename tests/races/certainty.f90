! What is sure to happen although it stands in a branch, a list of items or a chunk.
! RUN: %fortile -fopenmp -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning
subroutine racy(n, a, kinds, total, text)
  use omp_lib
  integer :: n, i, j, kinds(n)
  integer(omp_lock_kind) :: one, other
  real :: a(n), total, sign, factor, draw, work(9)
  character(20) :: text
  !$omp parallel do if(n > 100)
  do i = 1, n
    if (a(i) > 0) then
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'sign'
      sign = 1
    else
      sign = -1
    end if
    select case (kinds(i))
    case (1)
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'factor'
      factor = 1
    case default
      factor = 2
    end select
    where (a(1:9) > i)
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'work'
      work = 1
    elsewhere
      work = 0
    end where
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'draw'
    call random_number(draw)
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'text'
    write (text, *) sign*factor*draw*sum(work)
  end do
  !$omp parallel
  select case (omp_get_thread_num())
  case (0)
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'total': thread 0 writes total, which thread 2 reads
    total = 1
  case (2:)
    print *, total
  end select
  !$omp end parallel
  !$omp parallel sections
  call omp_set_lock(one)
  ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'total'
  total = 1
  call omp_unset_lock(one)
  !$omp section
  call omp_set_lock(other)
  total = 2
  call omp_unset_lock(other)
  !$omp end parallel sections
  !$omp parallel do collapse(2) schedule(static, 2)
  do i = 1, 1
    do j = 1, 7
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'total': i = 1, j = 1 writes total, which i = 1, j = 3 reads
      total = total + 1
    end do
  end do
  !$omp taskloop grainsize(2) shared(total)
  do i = 1, 5
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'total': i = 1 writes total, which i = 4 reads
    total = total + 1
  end do
  do i = 1, n
    !$omp task shared(a)
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'a': one task writes a(1), which another reads; {{.*}}'taskwait'
    a(i) = i
    !$omp end task
  end do
  total = sum(a)
  !$omp taskwait
end subroutine

subroutine sound(n, k, a, total, lock)
  use omp_lib
  integer :: n, k, i
  integer(omp_lock_kind) :: lock, own
  real :: a(2*n), total, first, second
  !$omp parallel do if(k >= n)
  do i = 1, n
    a(i + k) = a(i)
    if (a(i) == 7) then
      first = i
    else if (a(i) == 8) then
      second = i
    end if
  end do
  !$omp parallel
  select case (omp_get_thread_num())
  case (0)
    total = 1
  case (1)
    first = 1
  end select
  !$omp end parallel
  ! The argument may be a copy of the other lock.
  !$omp parallel sections
  call omp_set_lock(lock)
  total = 1
  call omp_unset_lock(lock)
  !$omp section
  call omp_set_lock(own)
  total = 2
  call omp_unset_lock(own)
  !$omp end parallel sections
  !$omp taskloop grainsize(2) shared(total)
  do i = 1, 3
    total = total + 1
  end do
  do i = 1, n
    !$omp task shared(a)
    a(i) = i
    !$omp end task
    if (i == n) then
      !$omp taskwait
    end if
  end do
  total = sum(a)
end subroutine
