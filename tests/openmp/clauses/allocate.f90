! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  use omp_lib
  integer :: a(100)
  ! CHECK: omp.parallel allocate(%{{.*}} : i64 -> %{{.*}} : !llvm.ptr)
  ! LLVM: call ptr @{{.*}}_alloc(
  ! LLVM: call void @{{.*}}_free(
  !$omp parallel private(a) allocate(omp_high_bw_mem_alloc: a)
  call work(a)
  !$omp end parallel
end subroutine
