! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a, n)
  integer :: n, a(n, n, n), i, j, k
  ! CHECK: omp.wsloop
  ! CHECK-NEXT: omp.loop_nest (%{{[^,]*}}, %{{[^,]*}}, %{{[^,]*}}) : i64 = {{.*}} inclusive step {{.*}} collapse(3)
  !$omp do collapse(3)
  do k = 1, n
    do j = n, 1, -1
      do i = 1, n, 2
        a(i, j, k) = 0
      end do
    end do
  end do
end subroutine
