! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example()
  ! CHECK: %[[SEVEN:.*]] = llvm.mlir.constant(7 : i32)
  ! CHECK: omp.target device(%[[SEVEN]] : i32)
  !$omp target device(7)
  call work()
  !$omp end target
end subroutine
