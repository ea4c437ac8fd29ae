! RUN: %fortile -O2 -march=x86-64-v3 -fopenmp -Rpass=polyhedral -c %s 2>&1 | FileCheck %s
! RUN: %fortile -O2 -fno-polyhedral -fopenmp -Rpass=polyhedral -c %s 2>&1 | count 0
! RUN: %fortile -O1 -fopenmp -Rpass=polyhedral -c %s 2>&1 | count 0
subroutine by_rows(a, n)
  real :: a(n, n)
  ! CHECK: remark: 'i' made the innermost loop
  ! CHECK-NEXT: transformations.f90:[[#@LINE+1]]:
  do i = 1, n
    do j = 1, n
      a(i, j) = a(i, j) + 1
    end do
  end do
end subroutine

subroutine transposed(a, b, n)
  real :: a(n, n), b(n, n)
  ! CHECK: remark: {{.*}}tiled
  ! CHECK-NEXT: transformations.f90:[[#@LINE+1]]:
  b = transpose(a)
end subroutine

subroutine through_a_scalar(a, b, c, n)
  real(8) :: a(n, n), b(n, n), c(n, n), total
  ! CHECK: remark: distributed; {{.*}}'total' expanded to an array
  !$omp parallel do collapse(2) private(total)
  do j = 1, n
    do i = 1, n
      total = 0
      do k = 1, n
        total = total + a(i, k) * b(k, j)
      end do
      c(i, j) = total
    end do
  end do
end subroutine

subroutine intrinsic_product(a, b, c)
  complex :: a(:, :), b(:, :), c(:, :)
  ! CHECK: remark: versioned for contiguous arrays; {{.*}}packed product
  ! CHECK-NEXT: transformations.f90:[[#@LINE+1]]:
  c = matmul(a, b)
end subroutine

subroutine sweeps(a, b, n, steps)
  integer :: steps, t
  real :: a(n, n), b(n, n)
  ! CHECK: remark: tiled in time across 't'
  ! CHECK-NEXT: transformations.f90:[[#@LINE+1]]:
  do t = 1, steps
    b(2:n-1, 2:n-1) = (a(1:n-2, 2:n-1) + a(3:n, 2:n-1) + a(2:n-1, 1:n-2) + a(2:n-1, 3:n)) / 4
    a(2:n-1, 2:n-1) = b(2:n-1, 2:n-1)
  end do
end subroutine

subroutine elimination(a, n)
  real :: a(n, n)
  ! CHECK: remark: {{.*}}blocked across 'k'
  ! CHECK-NEXT: transformations.f90:[[#@LINE+1]]:
  do k = 1, n
    do i = k + 1, n
      a(i, k) = a(i, k) / a(k, k)
    end do
    do j = k + 1, n
      do i = k + 1, n
        a(i, j) = a(i, j) - a(i, k) * a(k, j)
      end do
    end do
  end do
end subroutine

subroutine column_sums(a, sums, n)
  real :: a(n, n), sums(n)
  ! CHECK: remark: 'j' unrolled and jammed
  ! CHECK-NEXT: transformations.f90:[[#@LINE+1]]:
  do j = 1, n
    do i = 1, n
      sums(j) = sums(j) + a(i, j)
    end do
  end do
end subroutine

subroutine roots(a, n)
  real :: a(n), x
  ! CHECK: remark: outer loop 'i' vectorised by
  ! CHECK-NEXT: transformations.f90:[[#@LINE+1]]:
  do i = 1, n
    x = a(i)
    y = x
    do while (abs(x * x - y) > 1e-3)
      x = (x + y / x) / 2
    end do
    a(i) = x
  end do
end subroutine
