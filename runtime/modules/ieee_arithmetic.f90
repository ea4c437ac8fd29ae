! A real(4) procedure works through the real(8) one where widening changes nothing.
module ieee_arithmetic
  use ieee_exceptions
  use fortile_ieee_order
  implicit none
  intrinsic :: ieee_is_nan, ieee_is_finite, ieee_int, ieee_real, ieee_selected_real_kind, ieee_support_rounding
  intrinsic :: ieee_support_datatype, ieee_support_denormal, ieee_support_divide, ieee_support_inf, ieee_support_io
  intrinsic :: ieee_support_nan, ieee_support_sqrt, ieee_support_standard, ieee_support_subnormal
  intrinsic :: ieee_support_underflow_control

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
  ! The bit of the vector unit's control word, which is the second of the modes.
  integer, parameter, private :: flush_to_zero = 15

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
    module procedure unordered_4, unordered_8, unordered_4_8, unordered_8_4
  end interface
  interface ieee_copy_sign
    module procedure copy_sign_4, copy_sign_8, copy_sign_4_8, copy_sign_8_4
  end interface
  interface ieee_next_after
    module procedure next_after_4, next_after_8, next_after_4_8, next_after_8_4
  end interface
  interface ieee_logb
    module procedure logb_4, logb_8
  end interface
  interface ieee_rem
    module procedure rem_4, rem_8, rem_4_8, rem_8_4
  end interface
  interface ieee_rint
    module procedure rint_4, rint_8
  end interface
  interface ieee_scalb
    module procedure scalb_4_1, scalb_4_2, scalb_4_4, scalb_4_8, scalb_8_1, scalb_8_2, scalb_8_4, scalb_8_8
  end interface
  interface ieee_next_up
    module procedure next_up_4, next_up_8
  end interface
  interface ieee_next_down
    module procedure next_down_4, next_down_8
  end interface
  interface ieee_fma
    module procedure fma_4, fma_8
  end interface
  private :: same_class, same_round, other_class, other_round, class_4, class_8, value_4, value_8, is_negative_4, &
    is_negative_8, is_normal_4, is_normal_8, signbit_4, signbit_8, logb_4, logb_8, rint_4, rint_8, next_up_4, &
    next_up_8, next_down_4, next_down_8, fma_4, fma_8, unordered_4, unordered_8, unordered_4_8, unordered_8_4, &
    copy_sign_4, copy_sign_8, copy_sign_4_8, copy_sign_8_4, next_after_4, next_after_8, next_after_4_8, &
    next_after_8_4, rem_4, rem_8, rem_4_8, rem_8_4, scalb_4_1, scalb_4_2, scalb_4_4, scalb_4_8, scalb_8_1, &
    scalb_8_2, scalb_8_4, scalb_8_8, class_of, bits_of, whole_number, is_binary, fegetround, fesetround, &
    fegetmode, fesetmode, feraiseexcept, nextafter, nextafterf, nextup, nextupf, fma, fmaf, logb, remainder, rint, &
    roundeven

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
    pure integer function feraiseexcept(bits) bind(c)
      integer, value :: bits
    end function
    pure real(8) function nextup(x) bind(c)
      real(8), value :: x
    end function
    pure real(4) function nextupf(x) bind(c)
      real(4), value :: x
    end function
    pure real(8) function fma(a, b, c) bind(c)
      real(8), value :: a, b, c
    end function
    pure real(4) function fmaf(a, b, c) bind(c)
      real(4), value :: a, b, c
    end function
    pure real(8) function roundeven(x) bind(c)
      real(8), value :: x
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

  elemental logical function unordered_4_8(x, y)
    real(4), intent(in) :: x
    real(8), intent(in) :: y
    unordered_4_8 = unordered_8(real(x, 8), y)
  end function

  elemental logical function unordered_8_4(x, y)
    real(8), intent(in) :: x
    real(4), intent(in) :: y
    unordered_8_4 = unordered_8(x, real(y, 8))
  end function

  elemental real(4) function copy_sign_4_8(x, y)
    real(4), intent(in) :: x
    real(8), intent(in) :: y
    copy_sign_4_8 = sign(x, merge(-1.0, 1.0, signbit_8(y)))
  end function

  elemental real(8) function copy_sign_8_4(x, y)
    real(8), intent(in) :: x
    real(4), intent(in) :: y
    copy_sign_8_4 = sign(x, merge(-1.0_8, 1.0_8, signbit_4(y)))
  end function

  elemental real(4) function next_after_4_8(x, y)
    real(4), intent(in) :: x
    real(8), intent(in) :: y
    if (x == y .or. unordered_4_8(x, y)) then
      next_after_4_8 = nextafterf(x, real(y, 4))
    else
      next_after_4_8 = nextafterf(x, value_4(x, merge(ieee_positive_inf, ieee_negative_inf, y > x)))
    end if
  end function

  elemental real(8) function next_after_8_4(x, y)
    real(8), intent(in) :: x
    real(4), intent(in) :: y
    next_after_8_4 = nextafter(x, real(y, 8))
  end function

  elemental real(8) function rem_4_8(x, y)
    real(4), intent(in) :: x
    real(8), intent(in) :: y
    rem_4_8 = remainder(real(x, 8), y)
  end function

  elemental real(8) function rem_8_4(x, y)
    real(8), intent(in) :: x
    real(4), intent(in) :: y
    rem_8_4 = remainder(x, real(y, 8))
  end function

  elemental real(4) function next_up_4(x)
    real(4), intent(in) :: x
    next_up_4 = nextupf(x)
  end function

  elemental real(4) function next_down_4(x)
    real(4), intent(in) :: x
    next_down_4 = -nextupf(-x)
  end function

  elemental real(4) function fma_4(a, b, c)
    real(4), intent(in) :: a, b, c
    fma_4 = fmaf(a, b, c)
  end function

  elemental real(8) function next_up_8(x)
    real(8), intent(in) :: x
    next_up_8 = nextup(x)
  end function

  elemental real(8) function next_down_8(x)
    real(8), intent(in) :: x
    next_down_8 = -nextup(-x)
  end function

  elemental real(8) function fma_8(a, b, c)
    real(8), intent(in) :: a, b, c
    fma_8 = fma(a, b, c)
  end function

  elemental real(4) function rint_4(x, round)
    real(4), intent(in) :: x
    type(ieee_round_type), intent(in), optional :: round
    rint_4 = real(rint_8(real(x, 8), round), 4)
  end function

  elemental real(8) function rint_8(x, round)
    real(8), intent(in) :: x
    type(ieee_round_type), intent(in), optional :: round
    if (.not. present(round)) then
      rint_8 = rint(x)
    else if (round == ieee_nearest .or. .not. ieee_is_finite(x)) then
      rint_8 = roundeven(x)
    else if (round == ieee_away) then
      rint_8 = anint(x)
    else
      rint_8 = aint(x)
      if (round == ieee_up .and. rint_8 < x) rint_8 = rint_8 + 1
      if (round == ieee_down .and. rint_8 > x) rint_8 = rint_8 - 1
    end if
  end function

  ! What ieee_int gives for a kind whose largest integer is `largest`. Out of range, that is the nearest end of it.
  elemental integer(8) function whole_number(a, round, largest)
    real(8), intent(in) :: a
    type(ieee_round_type), intent(in) :: round
    integer(8), intent(in) :: largest
    real(8) :: rounded, least
    integer :: status
    rounded = rint_8(a, round)
    least = real(-largest - 1, 8)
    if (rounded >= least .and. rounded < -least) then
      whole_number = int(rounded, 8)
    else
      whole_number = merge(-largest - 1, largest, signbit_8(a))
      status = feraiseexcept(1)
    end if
  end function

  elemental real(4) function scalb_4_1(x, i)
    real(4), intent(in) :: x
    integer(1), intent(in) :: i
    scalb_4_1 = scale(x, i)
  end function

  elemental real(4) function scalb_4_2(x, i)
    real(4), intent(in) :: x
    integer(2), intent(in) :: i
    scalb_4_2 = scale(x, i)
  end function

  elemental real(4) function scalb_4_4(x, i)
    real(4), intent(in) :: x
    integer(4), intent(in) :: i
    scalb_4_4 = scale(x, i)
  end function

  elemental real(4) function scalb_4_8(x, i)
    real(4), intent(in) :: x
    integer(8), intent(in) :: i
    scalb_4_8 = scale(x, max(-9999_8, min(i, 9999_8)))
  end function

  elemental real(8) function scalb_8_1(x, i)
    real(8), intent(in) :: x
    integer(1), intent(in) :: i
    scalb_8_1 = scale(x, i)
  end function

  elemental real(8) function scalb_8_2(x, i)
    real(8), intent(in) :: x
    integer(2), intent(in) :: i
    scalb_8_2 = scale(x, i)
  end function

  elemental real(8) function scalb_8_4(x, i)
    real(8), intent(in) :: x
    integer(4), intent(in) :: i
    scalb_8_4 = scale(x, i)
  end function

  elemental real(8) function scalb_8_8(x, i)
    real(8), intent(in) :: x
    integer(8), intent(in) :: i
    scalb_8_8 = scale(x, max(-9999_8, min(i, 9999_8)))
  end function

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
    if (is_binary(radix)) round_value%mode = int(findloc(c_modes, fegetround(), 1) - 1, 1)
  end subroutine

  subroutine ieee_set_rounding_mode(round_value, radix)
    type(ieee_round_type), intent(in) :: round_value
    integer, intent(in), optional :: radix
    if (.not. is_binary(radix)) return
    if (.not. ieee_support_rounding(round_value)) error stop 'this processor has no such rounding mode'
    if (fesetround(c_modes(round_value%mode)) /= 0) error stop 'the rounding mode could not be set'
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
