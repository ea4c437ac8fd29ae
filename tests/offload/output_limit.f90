! What a kernel has printed comes before its end, be that a stop or a full buffer.
! RUN: %fortile -O2 -fopenmp --offload-arch=spirv64 %s
! REQUIRES: opencl
! RUN: not ./a.out > printed 2> said
! RUN: cat printed said | FileCheck %s --check-prefix=STOP
! RUN: not ./a.out flood > printed 2> said
! RUN: cat printed said | FileCheck %s --check-prefix=FULL
! STOP: first
! STOP-NEXT: ERROR STOP 3
! FULL: first
! FULL-NEXT: error: a kernel can hold 64 MiB of output, and this one made more
program output_limit
  real(8), allocatable :: flood(:)
  allocate (flood(command_argument_count()*9000000))
  !$omp target map(alloc: flood)
  print *, 'first'
  if (size(flood) == 0) error stop 3
  print *, flood
  !$omp end target
end program
