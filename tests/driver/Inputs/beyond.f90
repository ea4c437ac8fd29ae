module beyond
  implicit none
  integer, parameter :: limit = 21
  real(2) :: rough
  type sample
    real(2) :: value
  end type

  interface twice
    module procedure twice_integer, twice_rough
  end interface
contains
  integer function twice_integer(n)
    integer :: n
    twice_integer = 2 * n
  end function
  real(2) function twice_rough(x)
    real(2) :: x
    twice_rough = x
  end function
end module
