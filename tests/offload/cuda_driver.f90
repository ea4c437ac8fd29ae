! The runtime's calls, against a stand-in for NVIDIA's driver that checks them and runs no kernel.
! RUN: cc -shared -fPIC %S/Inputs/libcuda.c -o libcuda.so && ln -s libcuda.so libcuda.so.1
! RUN: %fortile -O2 -fopenmp --offload-arch=sm_80,cpu %s
! RUN: %fortile -O2 -fopenmp --offload-arch=sm_90 %s -o newer
! RUN: export LD_LIBRARY_PATH=.
! RUN: ./a.out 2>&1 | FileCheck %s
! RUN: not env OMP_TARGET_OFFLOAD=mandatory ./newer 2>&1 | FileCheck %s --check-prefix=OLD
! RUN: not env MOCK_MEMORY=1000 ./a.out 2>&1 | FileCheck %s --check-prefix=FULL
! RUN: not env MOCK_FAULT=1 ./a.out 2>&1 | FileCheck %s --check-prefix=FAULT
!
! CHECK: launch 4 x 256, first data 1
! CHECK-NEXT: launch 4 x 256, first data 1
! CHECK-NEXT: launch 7 x 32, first data 1
! CHECK-NEXT: came back 1000
! OLD: cuda: no GPU is sm_90 or later
! FULL: error: Mock GPU has no room for the 4000 bytes of 'a': error 2
! FAULT: cuda_driver.f90:[[@LINE+8]]: error: the kernel failed: error 700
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
