! Structures, complex numbers and descriptors pass between Fortran and C as the System V convention says.
! RUN: cc -c %S/Inputs/values.c
! RUN: %fortile %s values.o && ./a.out | FileCheck %s
! RUN: %fortile -O2 %s values.o && ./a.out | FileCheck %s
! CHECK: ok
module m
  use iso_c_binding
  implicit none
  type, bind(c) :: small
    character :: tag
    integer(c_short) :: count
  end type
  type, bind(c) :: reals
    real :: v(3)
  end type
  type, bind(c) :: mixed
    real(8) :: weight
    integer :: count
  end type
  type, bind(c) :: swapped
    integer(8) :: count
    real :: weight
  end type
  type, bind(c) :: large
    real(8) :: v(5)
  end type
  interface
    type(small) function c_small(s) bind(c)
      import
      type(small), value :: s
    end function
    type(reals) function c_reals(r) bind(c)
      import
      type(reals), value :: r
    end function
    type(swapped) function c_swap(m) bind(c)
      import
      type(mixed), value :: m
    end function
    type(large) function c_large(before, l, after) bind(c)
      import
      integer, value :: before
      type(large), value :: l
      real(8), value :: after
    end function
    real(8) function c_crowded(a, b, c, d, e, s, t, f) bind(c)
      import
      integer, value :: a, b, c, d, e, f
      type(swapped), value :: s, t
    end function
    real(8) function c_complex(a, b, c, d, e, f, g, z, h) bind(c)
      real(8), value :: a, b, c, d, e, f, g, h
      complex(8), value :: z
    end function
    integer(8) function c_lower(a) bind(c)
      real :: a(:)
    end function
    integer(8) function c_length(text) bind(c)
      character(*) :: text(2)
    end function
    integer function c_calls_back() bind(c)
    end function
  end interface
contains
  type(mixed) function f_back(a, l, s, z) bind(c)
    integer, value :: a
    type(large), value :: l
    type(swapped), value :: s
    complex(8), value :: z
    f_back = mixed(l%v(5) + s%weight + z%im, a + int(s%count))
  end function
  type(large) function f_fill(r) bind(c)
    type(reals), value :: r
    f_fill%v = r%v(3)
  end function
  integer function f_length(text) bind(c)
    character(*) :: text
    f_length = merge(len(text), 0, text == 'abcd')
  end function
end module

program p
  use m
  implicit none
  type(small) :: s
  type(reals) :: r
  type(swapped) :: w
  type(large) :: l
  real :: x(4)
  s = c_small(small('A', 2))
  r = c_reals(reals([1, 2, 3]))
  w = c_swap(mixed(1.5d0, 7))
  l = c_large(1, large([1, 2, 3, 4, 5]), 2d0)
  if (s%count /= 67 .or. any(r%v /= [3, 2, 1]) .or. w%count /= 7 .or. w%weight /= 1.5) error stop 'in registers'
  if (any(l%v /= [1, 2, 3, 4, 8])) error stop 'in memory'
  if (c_crowded(1, 1, 1, 1, 1, swapped(2, 0), swapped(3, 4), 6) /= 64325) error stop 'crowded integers'
  if (c_complex(1d0, 1d0, 1d0, 1d0, 1d0, 1d0, 1d0, (2d0, 3d0), 4d0) /= 4327) error stop 'crowded reals'
  if (c_lower(x(2:)) /= 0 .or. c_length(['abc', 'def', 'ghi']) /= 32) error stop 'descriptors'
  if (c_calls_back() /= 1) error stop 'calls from C'
  print '(a)', 'ok'
end program
