! A lock is taken and given back inside one loop, or lanes that run in step would wait for each other for ever. Intel's
! runtime makes such lanes of the vectors of a CPU.
! REQUIRES: intel-opencl
! RUN: %fortile -O3 -fopenmp --offload-arch=spirv64 %s
! RUN: %intel_opencl CL_CONFIG_CPU_VECTORIZER_MODE=8 FORTILE_DEVICE=opencl ./a.out | FileCheck %s
! CHECK: 1000 500500
program lanes_in_step
  integer :: totals(2) = 0
  !$omp target teams distribute parallel do
  do i = 1, 1000
    !$omp critical
    totals = totals + [1, i]
    !$omp end critical
  end do
  print *, totals
end program
