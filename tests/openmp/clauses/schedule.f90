! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a)
  integer :: a(100), i
  ! CHECK: %[[CHUNK:.*]] = llvm.mlir.constant(7 : i64)
  ! CHECK: omp.wsloop schedule(dynamic = %[[CHUNK]] : i64, monotonic, simd)
  !$omp do schedule(monotonic, simd: dynamic, 7)
  do i = 1, 100
    a(i) = i
  end do
  ! CHECK: omp.wsloop schedule(static)
  !$omp do schedule(static)
  do i = 1, 100
    a(i) = i
  end do
  ! CHECK: omp.wsloop schedule(guided)
  !$omp do schedule(guided)
  do i = 1, 100
    a(i) = i
  end do
  ! CHECK: omp.wsloop schedule(auto)
  !$omp do schedule(auto)
  do i = 1, 100
    a(i) = i
  end do
  ! CHECK: omp.wsloop schedule(runtime)
  !$omp do schedule(runtime)
  do i = 1, 100
    a(i) = i
  end do
end subroutine
