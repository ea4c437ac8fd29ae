! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  ! CHECK: %[[SEVEN:.*]] = llvm.mlir.constant(7 : i32)
  ! CHECK: omp.masked filter(%[[SEVEN]] : i32)
  ! LLVM: call i32 @__kmpc_masked({{.*}}, i32 7)
  !$omp masked filter(7)
  call work()
  !$omp end masked
end subroutine
