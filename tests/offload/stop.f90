! A kernel that stops, or that fails, ends the program with the line and the cause.
! REQUIRES: opencl
! RUN: %fortile -O2 -fopenmp --offload-arch=spirv64 %s
! RUN: ./a.out 0 100 | FileCheck %s --check-prefix=FINE
! RUN: not ./a.out 7 100 2>&1 | FileCheck %s --check-prefix=STOP
! RUN: not env FORTILE_GPU_HEAP=1 ./a.out 0 100000 2>&1 | FileCheck %s --check-prefix=HEAP
! RUN: not ./a.out -1 100 2>&1 | FileCheck %s --check-prefix=KEPT
! FINE: total 50500000
program stopping
  character(9) :: text
  integer :: bad, length, total
  integer, pointer :: kept
  call get_command_argument(1, text)
  read (text, *) bad
  call get_command_argument(2, text)
  read (text, *) length
  total = 0
  ! KEPT: stop.f90:[[@LINE+1]]: error: memory that is allocated on a GPU must be freed in the same region
  !$omp target teams distribute parallel do reduction(+: total) private(kept)
  do i = 1, 100
    if (bad < 0) allocate (kept)
    total = total + checked(i, bad, length)
  end do
  print *, 'total', 100*total
contains
  ! HEAP: stop.f90:[[@LINE+1]]: error: this thread's part of the GPU's heap is full; raise FORTILE_GPU_HEAP
  integer function checked(i, bad, length)
    integer :: i, bad, length, column(length)
    ! STOP: stop.f90:[[@LINE+1]]: ERROR STOP bad index
    if (i == bad) error stop 'bad index'
    column = i
    checked = sum(column)
  end function
end program
