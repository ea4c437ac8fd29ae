! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example(n)
  use omp_lib
  integer :: n
  ! CHECK: omp.critical.declare @update hint(contended)
  ! CHECK: omp.critical(@update)
  ! LLVM: call void @__kmpc_critical_with_hint({{.*}}, i32 2)
  !$omp critical (update) hint(omp_sync_hint_contended)
  call work()
  !$omp end critical (update)
  ! CHECK: omp.atomic.update hint(uncontended)
  !$omp atomic hint(omp_sync_hint_uncontended)
  n = n + 1
end subroutine
