! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example(a)
  integer :: a(100), i
  ! CHECK: omp.wsloop ordered(0)
  ! CHECK: omp.ordered.region
  ! LLVM: call void @__kmpc_ordered(
  !$omp do ordered
  do i = 1, 100
    !$omp ordered
    call work()
    !$omp end ordered
  end do
  ! CHECK: omp.wsloop {{.*}}ordered(1)
  ! LLVM: call void @__kmpc_doacross_init(
  ! LLVM-DAG: call void @__kmpc_doacross_wait(
  ! LLVM-DAG: call void @__kmpc_doacross_post(
  !$omp do ordered(1)
  do i = 2, 100
    !$omp ordered doacross(sink: i - 1)
    a(i) = a(i - 1)
    !$omp ordered doacross(source:)
  end do
end subroutine
