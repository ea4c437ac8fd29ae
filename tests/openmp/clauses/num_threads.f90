! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  ! CHECK: %[[SEVEN:.*]] = llvm.mlir.constant(7 : i32)
  ! CHECK: omp.parallel num_threads(%[[SEVEN]] : i32)
  ! LLVM: call void @__kmpc_push_num_threads({{.*}}, i32 7)
  !$omp parallel num_threads(7)
  call work()
  !$omp end parallel
end subroutine
