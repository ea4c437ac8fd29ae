! RUN: %fortile -std=f2018 -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning
! RUN: %fortile -std=legacy -fsyntax-only %s 2>&1 | count 0
subroutine old
  ! CHECK: [[@LINE+1]]:3: warning: a size after '*' is not standard Fortran
  real*8 x, y
  ! CHECK: [[@LINE+1]]:3: warning: 'double complex' is not
  double complex z
  ! CHECK: [[@LINE+1]]:12: warning: a Cray pointer is not
  pointer (address, y)
  ! CHECK: [[@LINE+1]]:7: warning: the intrinsic 'dimag' is not
  x = dimag(z)
  ! CHECK: [[@LINE+1]]:14: warning: a Hollerith constant is not
  call label(4habcd)
  ! CHECK: [[@LINE+1]]:6: warning: a real loop variable is not
  do x = 0, 1, 0.5
  end do
end subroutine

subroutine standard(text)
  use iso_c_binding
  character*8 text
  real(kind(1d0)) time(2)
  external getenv
  time(1) = dsqrt(time(2))
  call getenv(text)
end subroutine
