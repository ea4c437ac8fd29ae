! How the runtime finds NVIDIA's driver, sizes its launches, and reports its failures.
! RUN: %fortile -O2 -fopenmp --offload-arch=sm_80,cpu %s
! RUN: %fortile -O2 -fopenmp --offload-arch=sm_100 %s -o newer
! RUN: env FORTILE_INFO=1 %ptx_on_cpu ./a.out 2>&1 | FileCheck %s
! RUN: not %ptx_on_cpu ./newer 2>&1 | FileCheck %s --check-prefix=OLD
! RUN: not env PTX_MEMORY=0 %ptx_on_cpu ./a.out 2>&1 | FileCheck %s --check-prefix=FULL
! RUN: not env PTX_FAIL=1 %ptx_on_cpu ./a.out 2>&1 | FileCheck %s --check-prefix=FAULT
!
! The toolkit's stub, which only serves linkers, has the plainer name.
! RUN: echo 'int cuInit(void) { return 34; }' | cc -shared -x c - -o libcuda.so
! RUN: printf '#!/bin/sh\nLD_LIBRARY_PATH=.:$LD_LIBRARY_PATH FORTILE_INFO=1 ./a.out' > beside_stub && chmod +x beside_stub
! RUN: %ptx_on_cpu ./beside_stub 2>&1 | FileCheck %s
!
! CHECK-COUNT-2: launch on emulated H100, 4 groups of 256 threads
! CHECK: launch on emulated H100, 7 groups of 32 threads
! CHECK: came back 3000
! OLD: cuda: no GPU is sm_100 or later
! FULL: error: emulated H100 has no room for the 4000 bytes of 'a': out of memory
! FAULT: cuda_driver.f90:[[@LINE+8]]: error: {{.*}}an illegal memory access was encountered
program driver
  integer :: a(1000)
  a = 1
  !$omp target data map(tofrom: a)
  a = 0
  ! Each thread needs the context made current.
  !$omp parallel num_threads(2)
  !$omp target teams distribute parallel do
  do i = 1, 1000
    a(i) = 2
  end do
  !$omp end parallel
  !$omp target teams distribute parallel do num_teams(7) thread_limit(32)
  do i = 1, 1000
    a(i) = 3
  end do
  !$omp end target data
  print '(a, i0)', 'came back ', sum(a)
end program
