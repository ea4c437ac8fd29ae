! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(n)
  integer :: n
  ! CHECK: %[[IS_SMALL:.*]] = llvm.icmp "slt"
  ! CHECK: omp.task final(%[[IS_SMALL]])
  !$omp task final(n < 10)
  call work()
  !$omp end task
end subroutine
