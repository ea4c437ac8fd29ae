! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  integer :: n
  ! CHECK: omp.single copyprivate(%{{.*}} -> @{{.*}} : !llvm.ptr)
  ! LLVM: call void @__kmpc_copyprivate(
  !$omp single
  n = 7
  !$omp end single copyprivate(n)
end subroutine
