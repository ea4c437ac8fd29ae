! RUN: %fortile -std=f2023 -fsyntax-only %s 2>&1 | count 0
! DEFINE: %{warnings} = -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning
! RUN: %fortile -std=f2018 %{warnings} --check-prefixes=F23
! RUN: %fortile -std=f2008 %{warnings} --check-prefixes=F23,F18
! RUN: %fortile -std=f2003 %{warnings} --check-prefixes=F23,F18,F08
! RUN: %fortile -std=f95 %{warnings} --check-prefixes=F23,F18,F08,F03
subroutine revisions(a, any_rank, n, z)
  ! F08: [[@LINE+1]]:{{.*}} warning: 'contiguous' needs Fortran 2008
  real, contiguous :: a(:)
  ! F18: [[@LINE+1]]:{{.*}} warning: an assumed rank needs Fortran 2018
  real :: any_rank(..)
  ! F03: [[@LINE+1]]:{{.*}} warning: 'value' needs Fortran 2003
  integer, value :: n
  complex :: z
  ! F03: [[@LINE+1]]:{{.*}} warning: 'associate' needs Fortran 2003
  associate (first => a(1))
    ! F08: [[@LINE+1]]:{{.*}} warning: the intrinsic 'norm2' needs Fortran 2008
    first = norm2(a)
  end associate
  ! F08: [[@LINE+1]]:{{.*}} warning: 'do concurrent' needs Fortran 2008
  do concurrent (i=1:n)
    ! F23: [[@LINE+1]]:{{.*}} warning: a conditional expression needs Fortran 2023
    a(i) = (i > 1 ? 1. : 2.)
  end do
  ! F08: [[@LINE+1]]:{{.*}} warning: '%re' or '%im' needs Fortran 2008
  z%re = 0
  ! F08: [[@LINE+1]]:{{.*}} warning: 'error stop' needs Fortran 2008
  if (n < 0) error stop
end subroutine

module of_1995
  type :: cell
    real, pointer :: values(:) => null()
  end type
contains
  elemental real function gamma(x)
    real, intent(in) :: x
    gamma = x
  end function
  subroutine work(a, z, extra)
    real :: a(:)
    real, optional :: extra
    complex :: z
    real, allocatable :: copy(:)
    allocate (copy(size(a)))
    forall (i=1:size(a)) copy(i) = gamma(a(i)) + aimag(z)
    if (present(extra)) a = merge(copy, extra, a > 0)
  end subroutine
end module
