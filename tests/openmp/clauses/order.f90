! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a)
  integer :: a(100), i
  ! CHECK: omp.wsloop order(reproducible:concurrent)
  !$omp do order(reproducible: concurrent)
  do i = 1, 100
    a(i) = i
  end do
  ! CHECK: omp.simd order(concurrent)
  !$omp simd order(concurrent)
  do i = 1, 100
    a(i) = i
  end do
end subroutine
