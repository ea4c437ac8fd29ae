! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example()
  integer, save :: n
  !$omp threadprivate(n)
  ! The primary thread's address is taken outside, and nobody goes on until all have copied.
  ! CHECK: omp.threadprivate
  ! CHECK: omp.parallel
  ! CHECK: %[[OWN:.*]] = omp.threadprivate
  ! CHECK: llvm.store %{{.*}}, %[[OWN]]
  ! CHECK: omp.barrier
  ! CHECK-NEXT: llvm.call @work_()
  !$omp parallel copyin(n)
  call work()
  !$omp end parallel
end subroutine
