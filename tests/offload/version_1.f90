! Device code with records of version 1 runs, and calls and is called by today's.
! RUN: cc -c %S/Inputs/version_1.s && %fortile -O2 -fopenmp --offload-arch=cpu,sm_80 %s version_1.o
! RUN: env FORTILE_DEVICE=cpu ./a.out | FileCheck %s
! RUN: %ptx_on_cpu ./a.out | FileCheck %s
! CHECK: 11 22 33
integer function new_procedure(i)
  !$omp declare target
  integer :: work(200*i)
  work = 10*i
  new_procedure = work(77*i)
end function

program today
  integer :: a(3)
  integer, external :: old_procedure
  call old_region(a)
  !$omp target teams loop
  do i = 1, 3
    a(i) = a(i) + old_procedure(i)
  end do
  print *, a
end program
