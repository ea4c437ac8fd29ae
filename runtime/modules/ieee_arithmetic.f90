! A real(4) procedure works through the real(8) one where widening changes nothing.
module ieee_arithmetic
  use ieee_exceptions
  implicit none
  intrinsic :: ieee_is_nan, ieee_is_finite
  ! No such intrinsic exists, so each of these is refused by name.
  intrinsic :: ieee_get_underflow_mode, ieee_set_underflow_mode, ieee_int, ieee_real, ieee_fma, ieee_max_num, ieee_min_num

  type ieee_class_type
    integer(1), private :: which = 0
  end type ieee_class_type

  type ieee_round_type
    integer(1), private :: mode = 0
  end type ieee_round_type

  type(ieee_class_type), parameter :: ieee_signaling_nan = ieee_class_type(1), ieee_quiet_nan = ieee_class_type(2), &
    ieee_negative_inf = ieee_class_type(3), ieee_negative_normal = ieee_class_type(4), &
    ieee_negative_subnormal = ieee_class_type(5), ieee_negative_zero = ieee_class_type(6), &
    ieee_positive_zero = ieee_class_type(7), ieee_positive_subnormal = ieee_class_type(8), &
    ieee_positive_normal = ieee_class_type(9), ieee_positive_inf = ieee_class_type(10), &
    ieee_other_value = ieee_class_type(11), &
    ieee_negative_denormal = ieee_negative_subnormal, ieee_positive_denormal = ieee_positive_subnormal
  type(ieee_round_type), parameter :: ieee_to_zero = ieee_round_type(0), ieee_nearest = ieee_round_type(1), &
    ieee_up = ieee_round_type(2), ieee_down = ieee_round_type(3), ieee_away = ieee_round_type(4), &
    ieee_other = ieee_round_type(5)

  ! What fenv.h calls each mode.
  integer, parameter, private :: c_modes(0:3) = [3072, 0, 2048, 1024]

  interface operator(==)
    module procedure same_class, same_round
  end interface
  interface operator(/=)
    module procedure other_class, other_round
  end interface
  interface ieee_class
    module procedure class_4, class_8
  end interface
  interface ieee_value
    module procedure value_4, value_8
  end interface
  interface ieee_is_negative
    module procedure is_negative_4, is_negative_8
  end interface
  interface ieee_is_normal
    module procedure is_normal_4, is_normal_8
  end interface
  interface ieee_signbit
    module procedure signbit_4, signbit_8
  end interface
  interface ieee_unordered
    module procedure unordered_4, unordered_8
  end interface
  interface ieee_copy_sign
    module procedure copy_sign_4, copy_sign_8
  end interface
  interface ieee_next_after
    module procedure next_after_4, next_after_8
  end interface
  interface ieee_logb
    module procedure logb_4, logb_8
  end interface
  interface ieee_rem
    module procedure rem_4, rem_8
  end interface
  interface ieee_rint
    module procedure rint_4, rint_8
  end interface
  interface ieee_scalb
    module procedure scalb_4, scalb_8
  end interface
  private :: same_class, same_round, other_class, other_round, class_4, class_8, value_4, value_8, is_negative_4, &
    is_negative_8, is_normal_4, is_normal_8, signbit_4, signbit_8, unordered_4, unordered_8, copy_sign_4, copy_sign_8, &
    next_after_4, next_after_8, logb_4, logb_8, rem_4, rem_8, rint_4, rint_8, scalb_4, scalb_8, class_of, bits_of, &
    always, fegetround, fesetround, nextafter, nextafterf, logb, remainder, rint

  interface ieee_support_datatype
    module procedure always
  end interface
  interface ieee_support_denormal
    module procedure always
  end interface
  interface ieee_support_subnormal
    module procedure always
  end interface
  interface ieee_support_divide
    module procedure always
  end interface
  interface ieee_support_inf
    module procedure always
  end interface
  interface ieee_support_io
    module procedure always
  end interface
  interface ieee_support_nan
    module procedure always
  end interface
  interface ieee_support_sqrt
    module procedure always
  end interface
  interface ieee_support_standard
    module procedure always
  end interface

  interface
    integer function fegetround() bind(c)
    end function
    integer function fesetround(mode) bind(c)
      integer, value :: mode
    end function
    pure real(8) function nextafter(x, y) bind(c)
      real(8), value :: x, y
    end function
    pure real(4) function nextafterf(x, y) bind(c)
      real(4), value :: x, y
    end function
    pure real(8) function logb(x) bind(c)
      real(8), value :: x
    end function
    pure real(8) function remainder(x, y) bind(c)
      real(8), value :: x, y
    end function
    pure real(8) function rint(x) bind(c)
      real(8), value :: x
    end function
  end interface

contains

  elemental logical function same_class(a, b)
    type(ieee_class_type), intent(in) :: a, b
    same_class = a%which == b%which
  end function

  elemental logical function other_class(a, b)
    type(ieee_class_type), intent(in) :: a, b
    other_class = a%which /= b%which
  end function

  elemental logical function same_round(a, b)
    type(ieee_round_type), intent(in) :: a, b
    same_round = a%mode == b%mode
  end function

  elemental logical function other_round(a, b)
    type(ieee_round_type), intent(in) :: a, b
    other_round = a%mode /= b%mode
  end function

  ! Of a number with this many bits in all and in its fraction.
  elemental type(ieee_class_type) function class_of(bits, width, fraction_width) result(class)
    integer(8), intent(in) :: bits
    integer, intent(in) :: width, fraction_width
    integer(8) :: biased, fraction_bits
    logical :: is_negative
    is_negative = bits < 0
    biased = ibits(bits, fraction_width, width - fraction_width - 1)
    fraction_bits = ibits(bits, 0, fraction_width)
    if (biased == maskr(width - fraction_width - 1, 8)) then
      class = merge(ieee_negative_inf, ieee_positive_inf, is_negative)
      if (fraction_bits /= 0) class = merge(ieee_quiet_nan, ieee_signaling_nan, btest(bits, fraction_width - 1))
    else if (biased /= 0) then
      class = merge(ieee_negative_normal, ieee_positive_normal, is_negative)
    else if (fraction_bits /= 0) then
      class = merge(ieee_negative_subnormal, ieee_positive_subnormal, is_negative)
    else
      class = merge(ieee_negative_zero, ieee_positive_zero, is_negative)
    end if
  end function

  ! The inverse of class_of. A normal number is 1 or -1.
  elemental integer(8) function bits_of(class, width, fraction_width) result(bits)
    type(ieee_class_type), intent(in) :: class
    integer, intent(in) :: width, fraction_width
    bits = shiftl(maskr(width - fraction_width - 1, 8), fraction_width)
    select case (class%which)
    case (1)
      bits = ibset(bits, fraction_width - 2)
    case (2)
      bits = ibset(bits, fraction_width - 1)
    case (4, 9)
      bits = ibclr(bits, width - 2)
    case (5, 8)
      bits = ibset(0_8, fraction_width - 1)
    case (6, 7)
      bits = 0
    end select
    if (class%which >= 3 .and. class%which <= 6) bits = ior(bits, shiftl(-1_8, width - 1))
  end function

  elemental type(ieee_class_type) function class_4(x)
    real(4), intent(in) :: x
    class_4 = class_of(int(transfer(x, 0_4), 8), 32, 23)
  end function

  elemental type(ieee_class_type) function class_8(x)
    real(8), intent(in) :: x
    class_8 = class_of(transfer(x, 0_8), 64, 52)
  end function

  elemental real(4) function value_4(x, class)
    real(4), intent(in) :: x
    type(ieee_class_type), intent(in) :: class
    value_4 = transfer(int(bits_of(class, 32, 23), 4), x)
  end function

  elemental real(8) function value_8(x, class)
    real(8), intent(in) :: x
    type(ieee_class_type), intent(in) :: class
    value_8 = transfer(bits_of(class, 64, 52), x)
  end function

  elemental logical function signbit_4(x)
    real(4), intent(in) :: x
    signbit_4 = transfer(x, 0_4) < 0
  end function

  elemental logical function signbit_8(x)
    real(8), intent(in) :: x
    signbit_8 = transfer(x, 0_8) < 0
  end function

  elemental logical function is_negative_4(x)
    real(4), intent(in) :: x
    is_negative_4 = signbit_4(x) .and. .not. ieee_is_nan(x)
  end function

  elemental logical function is_negative_8(x)
    real(8), intent(in) :: x
    is_negative_8 = signbit_8(x) .and. .not. ieee_is_nan(x)
  end function

  elemental logical function is_normal_4(x)
    real(4), intent(in) :: x
    is_normal_4 = any(class_4(abs(x)) == [ieee_positive_zero, ieee_positive_normal])
  end function

  elemental logical function is_normal_8(x)
    real(8), intent(in) :: x
    is_normal_8 = any(class_8(abs(x)) == [ieee_positive_zero, ieee_positive_normal])
  end function

  elemental logical function unordered_4(x, y)
    real(4), intent(in) :: x, y
    unordered_4 = ieee_is_nan(x) .or. ieee_is_nan(y)
  end function

  elemental logical function unordered_8(x, y)
    real(8), intent(in) :: x, y
    unordered_8 = ieee_is_nan(x) .or. ieee_is_nan(y)
  end function

  elemental real(4) function copy_sign_4(x, y)
    real(4), intent(in) :: x, y
    copy_sign_4 = sign(x, y)
  end function

  elemental real(8) function copy_sign_8(x, y)
    real(8), intent(in) :: x, y
    copy_sign_8 = sign(x, y)
  end function

  elemental real(4) function next_after_4(x, y)
    real(4), intent(in) :: x, y
    next_after_4 = nextafterf(x, y)
  end function

  elemental real(8) function next_after_8(x, y)
    real(8), intent(in) :: x, y
    next_after_8 = nextafter(x, y)
  end function

  elemental real(4) function logb_4(x)
    real(4), intent(in) :: x
    logb_4 = real(logb(real(x, 8)), 4)
  end function

  elemental real(8) function logb_8(x)
    real(8), intent(in) :: x
    logb_8 = logb(x)
  end function

  elemental real(4) function rem_4(x, y)
    real(4), intent(in) :: x, y
    rem_4 = real(remainder(real(x, 8), real(y, 8)), 4)
  end function

  elemental real(8) function rem_8(x, y)
    real(8), intent(in) :: x, y
    rem_8 = remainder(x, y)
  end function

  elemental real(4) function rint_4(x)
    real(4), intent(in) :: x
    rint_4 = real(rint(real(x, 8)), 4)
  end function

  elemental real(8) function rint_8(x)
    real(8), intent(in) :: x
    rint_8 = rint(x)
  end function

  elemental real(4) function scalb_4(x, i)
    real(4), intent(in) :: x
    integer, intent(in) :: i
    scalb_4 = scale(x, i)
  end function

  elemental real(8) function scalb_8(x, i)
    real(8), intent(in) :: x
    integer, intent(in) :: i
    scalb_8 = scale(x, i)
  end function

  subroutine ieee_get_rounding_mode(round_value)
    type(ieee_round_type), intent(out) :: round_value
    round_value%mode = int(findloc(c_modes, fegetround(), 1) - 1, 1)
  end subroutine

  subroutine ieee_set_rounding_mode(round_value)
    type(ieee_round_type), intent(in) :: round_value
    if (.not. ieee_support_rounding(round_value)) error stop 'this processor has no such rounding mode'
    if (fesetround(c_modes(round_value%mode)) /= 0) error stop 'the rounding mode could not be set'
  end subroutine

  pure logical function ieee_support_rounding(round_value, x)
    type(ieee_round_type), intent(in) :: round_value
    type(*), intent(in), optional :: x
    ieee_support_rounding = round_value%mode <= ubound(c_modes, 1)
  end function

  ! Both kinds of real conform in full.
  pure logical function always(x)
    type(*), intent(in), optional :: x
    always = .true.
  end function

end module ieee_arithmetic
