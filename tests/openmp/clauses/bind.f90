! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example(a)
  integer :: a(100), i
  ! CHECK: omp.loop bind(teams)
  ! LLVM: call void @__kmpc_for_static_init_{{.*}}, i32 92,
  !$omp loop bind(teams)
  do i = 1, 100
    a(i) = i
  end do
  ! CHECK: omp.loop bind(parallel)
  ! LLVM: call void @__kmpc_for_static_init_{{.*}}, i32 34,
  !$omp loop bind(parallel)
  do i = 1, 100
    a(i) = i
  end do
  ! CHECK: omp.loop bind(thread)
  ! LLVM-NOT: call void @__kmpc_for_static_init
  !$omp loop bind(thread)
  do i = 1, 100
    a(i) = i
  end do
end subroutine
