! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(address)
  use iso_c_binding
  type(c_ptr) :: address
  ! CHECK: omp.target is_device_ptr(%{{.*}} : !llvm.ptr)
  !$omp target is_device_ptr(address)
  call work(address)
  !$omp end target
end subroutine
