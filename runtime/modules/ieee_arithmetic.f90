module ieee_arithmetic
  use ieee_exceptions
  use fortile_ieee_types
  use fortile_ieee_4
  use fortile_ieee_8
  use fortile_ieee_10
  use fortile_ieee_16
  implicit none
  intrinsic :: ieee_is_nan, ieee_is_finite, ieee_int, ieee_real, ieee_selected_real_kind, ieee_support_rounding
  intrinsic :: ieee_support_datatype, ieee_support_denormal, ieee_support_divide, ieee_support_inf, ieee_support_io
  intrinsic :: ieee_support_nan, ieee_support_sqrt, ieee_support_standard, ieee_support_subnormal
  intrinsic :: ieee_support_underflow_control

  ! The rounding modes, and what fenv.h calls each.
  type(ieee_round_type), parameter, private :: modes(4) = [ieee_to_zero, ieee_nearest, ieee_up, ieee_down]
  integer, parameter, private :: c_modes(4) = [3072, 0, 2048, 1024]
  ! The bit of the vector unit's control word, which is the second of the modes.
  integer, parameter, private :: flush_to_zero = 15

  private :: is_binary, fegetround, fesetround, fegetmode, fesetmode

  interface
    integer function fegetround() bind(c)
    end function
    integer function fesetround(mode) bind(c)
      integer, value :: mode
    end function
    integer function fegetmode(words) bind(c)
      integer :: words(2)
    end function
    integer function fesetmode(words) bind(c)
      integer :: words(2)
    end function
  end interface

contains

  ! No real has another radix, so a rounding mode for one changes nothing.
  pure logical function is_binary(radix)
    integer, intent(in), optional :: radix
    is_binary = .true.
    if (present(radix)) is_binary = radix == 2
  end function

  subroutine ieee_get_rounding_mode(round_value, radix)
    type(ieee_round_type), intent(out) :: round_value
    integer, intent(in), optional :: radix
    round_value = ieee_other
    if (is_binary(radix)) round_value = modes(findloc(c_modes, fegetround(), 1))
  end subroutine

  subroutine ieee_set_rounding_mode(round_value, radix)
    type(ieee_round_type), intent(in) :: round_value
    integer, intent(in), optional :: radix
    if (.not. is_binary(radix)) return
    if (.not. ieee_support_rounding(round_value)) error stop 'this processor has no such rounding mode'
    if (fesetround(c_modes(findloc(modes == round_value, .true., 1))) /= 0) error stop 'the mode could not be set'
  end subroutine

  subroutine ieee_get_underflow_mode(gradual)
    logical, intent(out) :: gradual
    integer :: words(2), status
    status = fegetmode(words)
    gradual = .not. btest(words(2), flush_to_zero)
  end subroutine

  subroutine ieee_set_underflow_mode(gradual)
    logical, intent(in) :: gradual
    integer :: words(2), status
    status = fegetmode(words)
    words(2) = merge(ibclr(words(2), flush_to_zero), ibset(words(2), flush_to_zero), gradual)
    status = fesetmode(words)
  end subroutine

end module ieee_arithmetic
