! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  ! CHECK: %[[SEVEN:.*]] = llvm.mlir.constant(7 : i32)
  ! CHECK: omp.task priority(%[[SEVEN]] : i32)
  ! LLVM: call ptr @fortile.task.allocate({{[^,]*}}, {{[^,]*}}, i32 33,
  !$omp task priority(7)
  call work()
  !$omp end task
end subroutine
