! RUN: %fortile -Wall -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning:
! RUN: %fortile -fsyntax-only %s 2>&1 | count 0
! RUN: %fortile -Wno-conversion -Wall -fsyntax-only %s 2>&1 | not grep 'this converts'
! RUN: %fortile -Wimplicit-save -fsyntax-only -fdiagnostics-format=short %s 2>&1 | count 1
! CHECK: [[@LINE+1]]:27: warning: the argument 'spare' is never used [-Wunused-dummy-argument]
subroutine doubtful(x, n, spare)
  implicit none
  ! CHECK: [[@LINE+1]]:30: warning: 3.14159265358979 has single precision, so here it is 3.1415927410125732
  real(8), parameter :: pi = 3.14159265358979
  real(8) :: x, never, late
  integer :: n, spare
  ! CHECK: [[@LINE+1]]:14: warning: 'idle' is never used [-Wunused-variable]
  integer :: idle
  ! CHECK: [[@LINE+1]]:14: warning: 'calls' gets this value only once
  integer :: calls = 0
  ! CHECK: [[@LINE+1]]:7: warning: 'late' is read before it is set [-Wuninitialized]
  x = late
  ! CHECK: [[@LINE+1]]:10: warning: 'never' is read, but never set
  late = never
  calls = calls + 1
  ! CHECK: [[@LINE+1]]:7: warning: this converts real(8) to integer(4), which may change the value [-Wconversion]
  n = x*pi
  ! CHECK: [[@LINE+1]]:9: warning: 0.1 has single precision
  x = x*0.1
  call elsewhere(x, n)
  ! CHECK: [[@LINE+1]]:18: warning: 'elsewhere' is given integer(4) here, and real(8) in another call
  call elsewhere(n, n)
  call counted(x)
  ! CHECK: [[@LINE+1]]:8: warning: 'counted' is given 2 arguments here, and 1 in another call [-Wargument-mismatch]
  call counted(x, n)
end subroutine

subroutine sound(x, n, only_shape)
  implicit none
  real(8), parameter :: pi = 3.14159265358979d0
  real(8) :: x, filled, model, table(3), only_shape(3), running
  integer :: n, i
  integer, save :: calls = 0
  real :: single
  integer :: index, setting
  namelist /settings/ setting
  read (*, settings)
  forall (index=1:3) table(index) = 0
  call fill(filled, table)
  call fill(x, table(2))
  do i = 1, size(only_shape)
    if (i > 1) x = running
    running = i
  end do
  calls = calls + kind(model)
  n = int(x*pi)
  single = real(filled) + 0.1
  x = single*0.5 + 2*x + 0.1d0 + x*1e3 + real(0.1, 8)
end subroutine
