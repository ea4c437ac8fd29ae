module beyond
  use iso_fortran_env
  use iso_c_binding
  implicit none
  integer, parameter :: limit = 21
  real(10) :: exact
  type(c_ptr) :: handle

  type animal
  contains
    procedure :: speak
  end type
  type, extends(animal) :: dog
  end type
  type sized(n)
    integer, len :: n
  end type
  type plain
    integer :: value
  end type

  interface twice
    module procedure twice_integer, twice_exact
  end interface
  interface assignment(=)
    module procedure copy
  end interface
  interface write(formatted)
    module procedure show
  end interface
  interface
    module subroutine elsewhere
    end subroutine
  end interface
contains
  subroutine speak(self)
    class(animal) :: self
  end subroutine
  subroutine show(self, unit, kind, list, status, message)
    class(animal), intent(in) :: self
    integer, intent(in) :: unit, list(:)
    character(*), intent(in) :: kind
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    status = 0
  end subroutine
  subroutine any_rank(x)
    integer :: x(..)
  end subroutine
  subroutine copy(to, from)
    class(plain), intent(out) :: to
    type(plain), intent(in) :: from
    to%value = -from%value
  end subroutine
  integer function twice_integer(n)
    integer :: n
    twice_integer = 2 * n
  end function
  real(10) function twice_exact(x)
    real(10) :: x
    twice_exact = 2 * x
  end function
end module
