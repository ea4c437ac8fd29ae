! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
module tables
  integer :: table(4)
  ! CHECK: llvm.mlir.global {{.*}}@_QMtablesEtable{{.*}}#omp.declaretarget<device_type = (nohost)
  !$omp declare target enter(table) device_type(nohost)
end module
