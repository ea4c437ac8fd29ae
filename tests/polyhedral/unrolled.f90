! Loops that were written out by hand.
! RUN: %fortile -O2 -march=x86-64-v3 -Rpass=polyhedral -c %s 2>&1 | FileCheck %s --implicit-check-not=packed

subroutine columns(a, b, c)
  real(8) :: a(5, 2), b(2), c(5)
  ! CHECK: 5 statements on adjacent rows packed in vectors
  ! CHECK-NEXT: unrolled.f90:[[@LINE+1]]:
  c(1) = c(1) - a(1, 1)*b(1) - a(1, 2)*b(2)
  c(2) = c(2) - a(2, 1)*b(1) - a(2, 2)*b(2)
  c(3) = c(3) - a(3, 1)*b(1) - a(3, 2)*b(2)
  c(4) = c(4) - a(4, 1)*b(1) - a(4, 2)*b(2)
  c(5) = c(5) - a(5, 1)*b(1) - a(5, 2)*b(2)
end subroutine

subroutine each_feeds_the_next(a, c)
  real(8) :: a(5), c(0:4)
  c(1) = c(1) - a(1)*c(0) - a(5)
  c(2) = c(2) - a(2)*c(1) - a(5)
  c(3) = c(3) - a(3)*c(2) - a(5)
  c(4) = c(4) - a(4)*c(3) - a(5)
end subroutine

subroutine one_is_read_by_all(a, c)
  real(8) :: a(5), c(4)
  c(1) = c(1) - a(1)*c(2) - a(5)
  c(2) = c(2) - a(2)*c(2) - a(5)
  c(3) = c(3) - a(3)*c(2) - a(5)
  c(4) = c(4) - a(4)*c(2) - a(5)
end subroutine

subroutine one_is_out_of_step(a, b, c)
  real(8) :: a(5), b(2), c(4)
  c(1) = c(1) - a(1)*b(1) - b(2)
  c(2) = c(2) - a(2)*b(1) - b(2)
  c(3) = c(3) - a(5)*b(1) - b(2)
  c(4) = c(4) - a(4)*b(1) - b(2)
end subroutine
