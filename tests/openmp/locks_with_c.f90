! RUN: cc -fopenmp -c %S/Inputs/locks.c -o c.o
! RUN: %fortile -O2 -fopenmp %s c.o && ./a.out | FileCheck %s
! CHECK: 42 6000
program locks_with_c
  use omp_lib
  implicit none
  interface
    integer function count_under_own_locks() bind(c)
    end function
    subroutine add_under(lock, count) bind(c)
      import :: omp_lock_kind
      integer(omp_lock_kind) :: lock
      integer :: count
    end subroutine
  end interface
  integer(omp_lock_kind) :: lock
  integer :: count, i
  count = 0
  call omp_init_lock(lock)
  !$omp parallel do num_threads(3)
  do i = 1, 3000
    call add_under(lock, count)
    call omp_set_lock(lock)
    count = count + 1
    call omp_unset_lock(lock)
  end do
  print '(i0, 1x, i0)', count_under_own_locks(), count
end program
