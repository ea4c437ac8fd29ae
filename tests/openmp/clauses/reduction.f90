! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a, total, largest)
  integer :: a(100), largest, i
  real(8) :: total
  ! CHECK-DAG: omp.declare_reduction @add.f64 : f64
  ! CHECK-DAG: omp.declare_reduction @max.i32 : i32
  ! CHECK-DAG: llvm.mlir.constant(-2147483648 : i32)
  ! CHECK: omp.wsloop {{.*}}reduction(@add.f64 %{{.*}}, @max.i32 %{{.*}} : !llvm.ptr, !llvm.ptr)
  !$omp do reduction(+: total) reduction(max: largest)
  do i = 1, 100
    total = total + a(i)
    largest = max(largest, a(i))
  end do
end subroutine
