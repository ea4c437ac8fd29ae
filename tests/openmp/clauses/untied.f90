! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  ! CHECK: omp.task untied
  ! Among libomp's flags, 1 would be tied.
  ! LLVM: call ptr @fortile.task.allocate({{[^,]*}}, {{[^,]*}}, i32 0,
  !$omp task untied
  call work()
  !$omp end task
end subroutine
