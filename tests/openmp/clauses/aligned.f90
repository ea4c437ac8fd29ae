! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example(a)
  integer, allocatable :: a(:)
  integer :: i
  ! CHECK: omp.simd aligned(%{{.*}} : !llvm.ptr -> 64 : i64)
  ! LLVM: call void @llvm.assume(i1 true) [ "align"(ptr %{{.*}}, i64 64) ]
  !$omp simd aligned(a : 64)
  do i = 1, 100
    a(i) = i
  end do
end subroutine
