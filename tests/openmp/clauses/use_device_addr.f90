! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a)
  integer :: a(100)
  ! CHECK: %[[A:.*]] = omp.map.info {{.*}} map_clauses(return_param) {{.*}} {name = "a"}
  ! CHECK: omp.target_data use_device_addr(%[[A]] ->
  !$omp target data use_device_addr(a)
  call work(a)
  !$omp end target data
end subroutine
