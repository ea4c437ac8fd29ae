! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a, n)
  integer :: a(100), i, n
  ! CHECK: %[[IS_LARGE:.*]] = llvm.icmp "sgt"
  ! CHECK: omp.parallel if(%[[IS_LARGE]])
  ! CHECK: omp.simd {
  !$omp parallel do simd if(parallel: n > 10)
  do i = 1, 100
    a(i) = i
  end do
  ! CHECK: omp.parallel {
  ! CHECK: omp.simd if(
  !$omp parallel do simd if(simd: n > 10)
  do i = 1, 100
    a(i) = i
  end do
  ! CHECK: omp.parallel if(
  ! CHECK: omp.simd if(
  !$omp parallel do simd if(n > 10)
  do i = 1, 100
    a(i) = i
  end do
end subroutine
