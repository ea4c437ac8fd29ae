! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(address)
  use iso_c_binding
  type(c_ptr) :: address
  ! CHECK: %[[ADDRESS:.*]] = omp.map.info {{.*}} map_clauses(return_param) {{.*}} {name = "address"}
  ! CHECK: omp.target_data use_device_ptr(%[[ADDRESS]] ->
  !$omp target data use_device_ptr(address)
  call work(address)
  !$omp end target data
end subroutine
