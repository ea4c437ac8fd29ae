! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  ! CHECK: omp.task mergeable
  ! Among libomp's flags, 1 is tied and 4 is mergeable.
  ! LLVM: call ptr @fortile.task.allocate({{[^,]*}}, {{[^,]*}}, i32 5,
  !$omp task mergeable
  call work()
  !$omp end task
end subroutine
