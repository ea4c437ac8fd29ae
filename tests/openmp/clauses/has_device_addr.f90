! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a)
  integer :: a(100)
  ! CHECK: %[[A:.*]] = omp.map.info {{.*}} {name = "a"}
  ! CHECK: omp.target has_device_addr(%[[A]] ->
  !$omp target has_device_addr(a)
  a(1) = 0
  !$omp end target
end subroutine
