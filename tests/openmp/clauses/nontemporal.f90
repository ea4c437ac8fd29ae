! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example(a)
  integer :: a(100), i
  ! CHECK: omp.simd nontemporal(%{{.*}} : !llvm.ptr)
  ! LLVM: store i32 {{.*}} !nontemporal
  !$omp simd nontemporal(a)
  do i = 1, 100
    a(i) = i
  end do
end subroutine
