! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  ! CHECK: omp.parallel proc_bind(primary)
  ! LLVM: call void @__kmpc_push_proc_bind({{.*}}, i32 2)
  !$omp parallel proc_bind(primary)
  call work()
  !$omp end parallel
  ! CHECK: omp.parallel proc_bind(close)
  ! LLVM: call void @__kmpc_push_proc_bind({{.*}}, i32 3)
  !$omp parallel proc_bind(close)
  call work()
  !$omp end parallel
  ! CHECK: omp.parallel proc_bind(spread)
  ! LLVM: call void @__kmpc_push_proc_bind({{.*}}, i32 4)
  !$omp parallel proc_bind(spread)
  call work()
  !$omp end parallel
end subroutine
