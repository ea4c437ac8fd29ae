! Each outermost loop is told whether it ended up in vectors.
! RUN: %fortile -O2 -Rpass=polyhedral -Rpass-missed=polyhedral -c %s 2>&1 | FileCheck %s --implicit-check-not=remark:
subroutine three_loops(a, n)
  real :: a(n)
  ! CHECK: remark: vectorised
  ! CHECK-NEXT: vectors.f90:[[#@LINE+1]]:
  do i = 1, n
    a(i) = 2*a(i)
  end do
  ! CHECK: remark: not vectorised
  ! CHECK-NEXT: vectors.f90:[[#@LINE+1]]:
  do i = 2, n
    a(i) = a(i)/a(i - 1)
  end do
  ! CHECK: remark: not vectorised
  ! CHECK-NEXT: vectors.f90:[[#@LINE+2]]:
  ! CHECK: it makes this call
  do i = 1, n
    call work(a(i))
  end do
end subroutine
