! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example()
  ! CHECK: omp.target ompx_bare
  ! CHECK: omp.teams num_teams
  !$omp target teams ompx_bare num_teams(2) thread_limit(8)
  call work()
  !$omp end target teams
end subroutine
