module stations
  use iso_c_binding, only: c_int
  implicit none
  real(8), parameter :: limits(2) = [-0.1d0, 1d300]
  character(*), parameter :: title = 'it''s "hot"'
  complex, parameter :: turn = (0.0, -1.5)
  integer :: visits = 3, first, second
  common /shared/ first, second

  type station
    character(4) :: code = 'none'
    real(8) :: height = 2.5d0
    integer(2) :: days(0:1) = [7, 8]
  end type
  type(station), parameter :: summit = station('top', 4d3, [1, 2])

  interface total
    module procedure total_real, total_matrix
  end interface
  interface operator(>)
    module procedure is_higher
  end interface

  interface assignment(=)
    module procedure raise
  end interface

  integer, allocatable :: log(:)
  type object
  contains
    procedure, nopass :: total_real
  end type
contains
  real(8) function total_real(x, scale)
    real(8), intent(in) :: x(:)
    real(8), intent(in), optional :: scale
    total_real = sum(x)
    if (present(scale)) total_real = scale * total_real
  end function
  integer function total_matrix(x)
    integer, intent(inout) :: x(0:, 2:)
    total_matrix = sum(x)
    x(1, 2) = -first
  end function
  logical function is_higher(one, other)
    type(station), intent(in) :: one, other
    is_higher = one%height > other%height
  end function
  subroutine raise(one, metres)
    type(station), intent(out) :: one
    integer, intent(in) :: metres
    one%height = one%height + metres
  end subroutine
  subroutine rename_all(names, length, name)
    character(*), intent(out) :: names(:)
    integer, value :: length
    character(*), intent(in) :: name
    names = name(:length)
    visits = visits + 1
  end subroutine
  integer(c_int) function doubled(n) bind(c, name='Doubled')
    integer(c_int), value :: n
    doubled = 2 * n
  end function
  subroutine grow(x)
    integer, allocatable :: x(:)
    allocate(x(2))
  end subroutine
  function row(n)
    integer :: n, row(n)
    row = n
  end function
end module
