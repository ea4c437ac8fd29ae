! A procedure that calls one whose name starts with ieee_get_ or ieee_set_ is compiled without optimisation.
module ieee_exceptions
  implicit none
  intrinsic :: ieee_support_flag, ieee_support_halting
  private :: fetestexcept, fesetexcept, feclearexcept, fegetexcept, feenableexcept, fedisableexcept
  private :: fegetenv, fesetenv, fegetmode, fesetmode

  ! The bit is that of fenv.h.
  type ieee_flag_type
    integer(1), private :: bit = 0
  end type ieee_flag_type

  type ieee_modes_type
    integer, private :: words(2)
  end type ieee_modes_type

  type ieee_status_type
    integer, private :: words(8)
  end type ieee_status_type

  type(ieee_flag_type), parameter :: ieee_invalid = ieee_flag_type(1), ieee_divide_by_zero = ieee_flag_type(4)
  type(ieee_flag_type), parameter :: ieee_overflow = ieee_flag_type(8), ieee_underflow = ieee_flag_type(16)
  type(ieee_flag_type), parameter :: ieee_inexact = ieee_flag_type(32)
  type(ieee_flag_type), parameter :: ieee_usual(3) = [ieee_overflow, ieee_divide_by_zero, ieee_invalid]
  type(ieee_flag_type), parameter :: ieee_all(5) = [ieee_usual, ieee_underflow, ieee_inexact]

  interface
    pure integer function fetestexcept(bits) bind(c)
      integer, value :: bits
    end function
    pure integer function fesetexcept(bits) bind(c)
      integer, value :: bits
    end function
    pure integer function feclearexcept(bits) bind(c)
      integer, value :: bits
    end function
    pure integer function feenableexcept(bits) bind(c)
      integer, value :: bits
    end function
    pure integer function fedisableexcept(bits) bind(c)
      integer, value :: bits
    end function
    pure integer function fegetexcept() bind(c)
    end function
    integer function fegetenv(words) bind(c)
      integer :: words(8)
    end function
    integer function fesetenv(words) bind(c)
      integer :: words(8)
    end function
    integer function fegetmode(words) bind(c)
      integer :: words(2)
    end function
    integer function fesetmode(words) bind(c)
      integer :: words(2)
    end function
  end interface

contains

  elemental subroutine ieee_get_flag(flag, flag_value)
    type(ieee_flag_type), intent(in) :: flag
    logical, intent(out) :: flag_value
    flag_value = fetestexcept(int(flag%bit)) /= 0
  end subroutine

  elemental subroutine ieee_set_flag(flag, flag_value)
    type(ieee_flag_type), intent(in) :: flag
    logical, intent(in) :: flag_value
    integer :: status
    if (flag_value) then
      status = fesetexcept(int(flag%bit))
    else
      status = feclearexcept(int(flag%bit))
    end if
  end subroutine

  elemental subroutine ieee_get_halting_mode(flag, halting)
    type(ieee_flag_type), intent(in) :: flag
    logical, intent(out) :: halting
    halting = iand(fegetexcept(), int(flag%bit)) /= 0
  end subroutine

  elemental subroutine ieee_set_halting_mode(flag, halting)
    type(ieee_flag_type), intent(in) :: flag
    logical, intent(in) :: halting
    integer :: before
    if (halting) then
      before = feenableexcept(int(flag%bit))
    else
      before = fedisableexcept(int(flag%bit))
    end if
  end subroutine

  subroutine ieee_get_status(status_value)
    type(ieee_status_type), intent(out) :: status_value
    integer :: status
    status = fegetenv(status_value%words)
  end subroutine

  subroutine ieee_set_status(status_value)
    type(ieee_status_type), intent(in) :: status_value
    integer :: status
    status = fesetenv(status_value%words)
  end subroutine

  subroutine ieee_get_modes(modes)
    type(ieee_modes_type), intent(out) :: modes
    integer :: status
    status = fegetmode(modes%words)
  end subroutine

  subroutine ieee_set_modes(modes)
    type(ieee_modes_type), intent(in) :: modes
    integer :: status
    status = fesetmode(modes%words)
  end subroutine

end module ieee_exceptions
