! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  ! CHECK: %[[SEVEN:.*]] = llvm.mlir.constant(7 : i32)
  ! CHECK: omp.teams thread_limit(%[[SEVEN]] : i32)
  ! LLVM: call void @__kmpc_push_num_teams_51({{.*}}, i32 7)
  !$omp teams thread_limit(7)
  call work()
  !$omp end teams
end subroutine
