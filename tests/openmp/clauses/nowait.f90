! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example(a)
  integer :: a(100), i
  ! CHECK: omp.wsloop nowait
  ! LLVM-NOT: @__kmpc_barrier
  !$omp do
  do i = 1, 100
    a(i) = i
  end do
  !$omp end do nowait
  ! CHECK: omp.single nowait
  !$omp single nowait
  call work()
  !$omp end single
end subroutine
