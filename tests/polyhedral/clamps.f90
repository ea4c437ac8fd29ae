! A clamp in a loop that the optimiser vectorises is one instruction.
! RUN: %fortile -O2 -march=x86-64-v3 -S %s -o - | FileCheck %s --implicit-check-not=vcmp

! CHECK: vmaxpd {{.*}}%ymm
! CHECK: vminpd {{.*}}%ymm
subroutine clamp(n, a, b, c)
  real(8) :: a(n), b(n), c(n)
  do i = 1, n
    a(i) = 2*b(i) - a(i)
    if (a(i) < 0) a(i) = 0
    c(i) = c(i) + b(i)
    if (c(i) > 1) c(i) = 1
  end do
end subroutine
