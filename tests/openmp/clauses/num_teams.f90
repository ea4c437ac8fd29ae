! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  ! CHECK-DAG: %[[LEAST:.*]] = llvm.mlir.constant(2 : i32)
  ! CHECK-DAG: %[[MOST:.*]] = llvm.mlir.constant(7 : i32)
  ! CHECK: omp.teams num_teams(%[[LEAST]] : i32 to %[[MOST]] : i32)
  ! LLVM: call void @__kmpc_push_num_teams_51({{.*}}, i32 2, i32 7, i32 0)
  !$omp teams num_teams(2 : 7)
  call work()
  !$omp end teams
end subroutine
