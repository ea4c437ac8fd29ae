! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example(a)
  integer :: a(100), i
  ! CHECK: omp.simd safelen(4)
  ! LLVM: !{!"llvm.loop.vectorize.width", i64 4}
  !$omp simd safelen(4)
  do i = 1, 100
    a(i) = i
  end do
end subroutine
