! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(x, n)
  real :: x
  integer :: n
  ! CHECK-DAG: omp.private {type = private} @private.f32 : f32
  ! CHECK-DAG: omp.private {type = firstprivate} @firstprivate.i32 : i32 copy
  ! CHECK: omp.parallel private(@private.f32 %{{.*}}, @firstprivate.i32 %
  !$omp parallel private(x) firstprivate(n)
  x = n
  call work(x)
  !$omp end parallel
end subroutine
