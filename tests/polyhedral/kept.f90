! RUN: %fortile -O2 -fopenmp -Rpass=polyhedral -Rpass-missed=polyhedral -c %s 2>&1 | FileCheck %s --implicit-check-not="loops kept"
subroutine dependence(a, n)
  real :: a(0:n, n + 1)
  ! CHECK: remark: loops kept: a dependence forbids the better order
  ! CHECK-NEXT: kept.f90:[[#@LINE+1]]:
  do i = 1, n
    do j = 1, n
      a(i, j) = a(i - 1, j + 1)
    end do
  end do
end subroutine

subroutine calls(a, n)
  real :: a(n, n)
  ! CHECK: remark: loops kept: the nest calls a procedure
  do i = 1, n
    do j = 1, n
      call work(a(i, j))
    end do
  end do
end subroutine

subroutine watched(a, n)
  real, volatile :: a(n, n)
  ! CHECK: remark: loops kept: the nest uses volatile data
  do i = 1, n
    do j = 1, n
      a(i, j) = 0
    end do
  end do
end subroutine

subroutine scratch_element(a, work, n)
  real :: a(n, n), work(n)
  ! CHECK: remark: loops kept: no other order
  ! CHECK-NEXT: kept.f90:[[#@LINE+1]]:
  do j = 1, n
    do i = 1, n
      work(j) = 2*a(i, j)
      a(i, j) = work(j) + 1
    end do
  end do
end subroutine

subroutine shallow_sum(a, total, n)
  real :: a(n, n, n), total(n)
  ! CHECK: remark: loops kept: no other order
  ! CHECK-NEXT: kept.f90:[[#@LINE+1]]:
  do k = 1, n
    do j = 1, n
      a(:, j, k) = 2*a(:, j, k)
      total(k) = total(k) + a(1, j, k)
    end do
  end do
end subroutine
