! REQUIRES: gdb
! RUN: %fortile -g -fopenmp %s
! RUN: sed -n 's/^ *! gdb: //p' %s > commands
! RUN: gdb -batch -nx -x commands a.out | FileCheck %s
program regions
  implicit none
  integer, allocatable :: shared(:)
  integer :: i, own, copied(2)
  shared = [1, 2, 3]
  own = 5
  copied = [8, 9]
  ! gdb: break look
  !$omp parallel num_threads(1)
  !$omp do private(own)
  do i = 2, 2
    own = 10*shared(i)
    call look
    ! gdb: run
    ! gdb: up
    ! gdb: print i + own
    ! CHECK: = 22
    ! gdb: print shared(2:3)
    ! CHECK: = (2, 3)
  end do
  call look
  ! gdb: continue
  ! gdb: up
  ! gdb: print own
  ! CHECK: = 5
  !$omp task firstprivate(copied)
  copied(1) = shared(3)
  call look
  ! gdb: continue
  ! gdb: up
  ! gdb: print copied
  ! CHECK: = (3, 9)
  !$omp end task
  !$omp end parallel
  call internal
contains
  subroutine internal
    own = own + 1
    call look
    ! gdb: continue
    ! gdb: up
    ! gdb: print own
    ! CHECK: = 6
  end subroutine
end program

subroutine look
end subroutine
