! RUN: %fortile -O0 -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -O0 -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
! RUN: %fortile -O0 -emit-mlir %s -o - | FileCheck %s --check-prefix=SERIAL --implicit-check-not=omp.
! CHECK: omp.parallel
! CHECK: omp.wsloop
! CHECK-NEXT: omp.loop_nest ({{[^,]*}}, {{[^,]*}}, {{[^,]*}}) : i64 {{.*}} collapse(3)
! LLVM-DAG: call {{.*}} @__kmpc_fork_call
! LLVM-DAG: call {{.*}} @__kmpc_for_static_init_8
! SERIAL: llvm.func @fill_
subroutine fill(a, n)
  real :: a(n, n, n)
  !$omp parallel do collapse(3)
  do k = 1, n
    do j = 1, n
      do i = 1, n
        a(i, j, k) = 0
      end do
    end do
  end do
end subroutine
