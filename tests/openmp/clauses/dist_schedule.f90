! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a)
  integer :: a(100), i
  !$omp teams
  ! CHECK: %[[CHUNK:.*]] = llvm.mlir.constant(7 : i64)
  ! CHECK: omp.distribute dist_schedule_static dist_schedule_chunk_size(%[[CHUNK]] : i64)
  !$omp distribute dist_schedule(static, 7)
  do i = 1, 100
    a(i) = i
  end do
  !$omp end teams
end subroutine
