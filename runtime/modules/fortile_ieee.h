! The procedures of ieee_arithmetic for reals of kind `k`, whose functions in the C library end in `suffix`.
  private
  generic, public :: ieee_class => class_of
  generic, public :: ieee_value => value_of
  generic, public :: ieee_signbit => signbit
  generic, public :: ieee_is_negative => is_negative
  generic, public :: ieee_is_normal => is_normal
  generic, public :: ieee_logb => exponent_of
  generic, public :: ieee_next_up => next_up
  generic, public :: ieee_next_down => next_down
  generic, public :: ieee_fma => fused
  generic, public :: ieee_rint => rounded
  generic, public :: ieee_unordered => unordered_4, unordered_8, unordered_10, unordered_16
  generic, public :: ieee_copy_sign => copy_sign_4, copy_sign_8, copy_sign_10, copy_sign_16
  generic, public :: ieee_next_after => next_after_4, next_after_8, next_after_10, next_after_16
  generic, public :: ieee_rem => rem_4, rem_8, rem_10, rem_16
  generic, public :: ieee_scalb => scalb_1, scalb_2, scalb_4, scalb_8, scalb_16
  generic, public :: ieee_quiet_eq => quiet_eq
  generic, public :: ieee_quiet_ne => quiet_ne
  generic, public :: ieee_quiet_lt => quiet_lt
  generic, public :: ieee_quiet_le => quiet_le
  generic, public :: ieee_quiet_gt => quiet_gt
  generic, public :: ieee_quiet_ge => quiet_ge
  generic, public :: ieee_signaling_eq => signaling_eq
  generic, public :: ieee_signaling_ne => signaling_ne
  generic, public :: ieee_signaling_lt => signaling_lt
  generic, public :: ieee_signaling_le => signaling_le
  generic, public :: ieee_signaling_gt => signaling_gt
  generic, public :: ieee_signaling_ge => signaling_ge
  generic, public :: ieee_max => max_of
  generic, public :: ieee_min => min_of
  generic, public :: ieee_max_mag => max_mag_of
  generic, public :: ieee_min_mag => min_mag_of
  generic, public :: ieee_max_num => max_num_of
  generic, public :: ieee_min_num => min_num_of
  generic, public :: ieee_max_num_mag => max_num_mag_of
  generic, public :: ieee_min_num_mag => min_num_mag_of

  ! An integer of kind `word` holds the bits. Extended precision stores its leading bit, before the exponent.
  integer, parameter :: word = storage_size(1.0_k) / 8, sign_position = 8 * k - 1, fraction_width = digits(1.0_k) - 1
  integer, parameter :: exponent_start = fraction_width + merge(1, 0, k == 10)
  integer, parameter :: exponent_width = sign_position - exponent_start
  integer, parameter :: less = 1, equal = 2, greater = 4, unordered = 8
  integer, parameter :: invalid = 1

  interface
    pure integer function feraiseexcept(bits) bind(c)
      integer, value :: bits
    end function
    pure real(16) function exact_remainder(x, y) bind(c, name='remainderf128')
      real(16), value :: x, y
    end function
    pure real(k) function fma(a, b, c) bind(c, name='fma' // suffix)
      import
      real(k), value :: a, b, c
    end function
    pure real(k) function logb(x) bind(c, name='logb' // suffix)
      import
      real(k), value :: x
    end function
    pure real(k) function nextafter(x, y) bind(c, name='nextafter' // suffix)
      import
      real(k), value :: x, y
    end function
    pure real(k) function nextup(x) bind(c, name='nextup' // suffix)
      import
      real(k), value :: x
    end function
    pure real(k) function remainder(x, y) bind(c, name='remainder' // suffix)
      import
      real(k), value :: x, y
    end function
    pure real(k) function rint(x) bind(c, name='rint' // suffix)
      import
      real(k), value :: x
    end function
    pure real(k) function roundeven(x) bind(c, name='roundeven' // suffix)
      import
      real(k), value :: x
    end function
  end interface

contains

  elemental type(ieee_class_type) function class_of(x)
    real(k), intent(in) :: x
    integer(word) :: bits, biased, fraction_bits
    bits = transfer(x, bits)
    biased = ibits(bits, exponent_start, exponent_width)
    fraction_bits = ibits(bits, 0, fraction_width)
    if (biased == maskr(exponent_width, word)) then
      class_of = merge(ieee_negative_inf, ieee_positive_inf, signbit(x))
      if (fraction_bits /= 0) class_of = merge(ieee_quiet_nan, ieee_signaling_nan, btest(bits, fraction_width - 1))
    else if (biased /= 0) then
      class_of = merge(ieee_negative_normal, ieee_positive_normal, signbit(x))
    else if (fraction_bits /= 0) then
      class_of = merge(ieee_negative_subnormal, ieee_positive_subnormal, signbit(x))
    else
      class_of = merge(ieee_negative_zero, ieee_positive_zero, signbit(x))
    end if
  end function

  ! A normal number is 1 or -1.
  elemental real(k) function value_of(x, class)
    real(k), intent(in) :: x
    type(ieee_class_type), intent(in) :: class
    integer(word) :: bits
    bits = shiftl(maskr(sign_position - fraction_width, word), fraction_width)
    if (class == ieee_signaling_nan) bits = ibset(bits, fraction_width - 2)
    if (class == ieee_quiet_nan) bits = ibset(bits, fraction_width - 1)
    if (class == ieee_negative_normal .or. class == ieee_positive_normal) bits = ibclr(bits, sign_position - 1)
    if (class == ieee_negative_subnormal .or. class == ieee_positive_subnormal) bits = ibset(0_word, fraction_width - 1)
    if (class == ieee_negative_zero .or. class == ieee_positive_zero) bits = 0
    if (any(class == [ieee_negative_inf, ieee_negative_normal, ieee_negative_subnormal, ieee_negative_zero])) then
      bits = ibset(bits, sign_position)
    end if
    value_of = transfer(bits, x)
  end function

  elemental logical function signbit(x)
    real(k), intent(in) :: x
    signbit = btest(transfer(x, 0_word), sign_position)
  end function

  elemental logical function is_negative(x)
    real(k), intent(in) :: x
    is_negative = signbit(x) .and. .not. isnan(x)
  end function

  elemental logical function is_normal(x)
    real(k), intent(in) :: x
    is_normal = any(class_of(abs(x)) == [ieee_positive_zero, ieee_positive_normal])
  end function

  elemental real(k) function exponent_of(x)
    real(k), intent(in) :: x
    exponent_of = logb(x)
  end function

  elemental real(k) function next_up(x)
    real(k), intent(in) :: x
    next_up = nextup(x)
  end function

  elemental real(k) function next_down(x)
    real(k), intent(in) :: x
    next_down = -nextup(-x)
  end function

  elemental real(k) function fused(a, b, c)
    real(k), intent(in) :: a, b, c
    fused = fma(a, b, c)
  end function

  elemental real(k) function rounded(x, round)
    real(k), intent(in) :: x
    type(ieee_round_type), intent(in), optional :: round
    if (.not. present(round)) then
      rounded = rint(x)
    else if (round == ieee_nearest .or. isnan(x)) then
      rounded = roundeven(x)
    else if (round == ieee_away) then
      rounded = anint(x)
    else
      rounded = aint(x)
      if (round == ieee_up .and. rounded < x) rounded = rounded + 1
      if (round == ieee_down .and. rounded > x) rounded = rounded - 1
    end if
  end function

  ! What ieee_int gives for a kind whose largest integer is `largest`. Out of range, that is the nearest end of it.
  elemental integer(16) function whole_number(x, round, largest)
    real(k), intent(in) :: x
    type(ieee_round_type), intent(in) :: round
    integer(16), intent(in) :: largest
    real(k) :: whole, least
    integer :: status
    whole = rounded(x, round)
    least = real(-largest - 1, k)
    if (whole >= least .and. whole < -least) then
      whole_number = int(whole, 16)
    else
      whole_number = merge(-largest - 1, largest, signbit(x))
      status = feraiseexcept(invalid)
    end if
  end function

  elemental logical function unordered_4(x, y)
    real(k), intent(in) :: x
    real(4), intent(in) :: y
    unordered_4 = isnan(x) .or. isnan(y)
  end function

  elemental real(k) function copy_sign_4(x, y)
    real(k), intent(in) :: x
    real(4), intent(in) :: y
    copy_sign_4 = sign(x, real(sign(1.0_4, y), k))
  end function

  elemental real(k) function next_after_4(x, y)
    real(k), intent(in) :: x
    real(4), intent(in) :: y
    if (x == y .or. unordered_4(x, y)) then
      next_after_4 = nextafter(x, real(y, k))
    else
      next_after_4 = nextafter(x, value_of(x, merge(ieee_positive_inf, ieee_negative_inf, y > x)))
    end if
  end function

  elemental real(max(k, 4)) function rem_4(x, y)
    real(k), intent(in) :: x
    real(4), intent(in) :: y
    rem_4 = remainder(x, real(y, k))
  end function

  elemental logical function unordered_8(x, y)
    real(k), intent(in) :: x
    real(8), intent(in) :: y
    unordered_8 = isnan(x) .or. isnan(y)
  end function

  elemental real(k) function copy_sign_8(x, y)
    real(k), intent(in) :: x
    real(8), intent(in) :: y
    copy_sign_8 = sign(x, real(sign(1.0_8, y), k))
  end function

  elemental real(k) function next_after_8(x, y)
    real(k), intent(in) :: x
    real(8), intent(in) :: y
    if (x == y .or. unordered_8(x, y)) then
      next_after_8 = nextafter(x, real(y, k))
    else
      next_after_8 = nextafter(x, value_of(x, merge(ieee_positive_inf, ieee_negative_inf, y > x)))
    end if
  end function

  elemental real(max(k, 8)) function rem_8(x, y)
    real(k), intent(in) :: x
    real(8), intent(in) :: y
    rem_8 = real(exact_remainder(real(x, 16), real(y, 16)), max(k, 8))
  end function

  elemental logical function unordered_10(x, y)
    real(k), intent(in) :: x
    real(10), intent(in) :: y
    unordered_10 = isnan(x) .or. isnan(y)
  end function

  elemental real(k) function copy_sign_10(x, y)
    real(k), intent(in) :: x
    real(10), intent(in) :: y
    copy_sign_10 = sign(x, real(sign(1.0_10, y), k))
  end function

  elemental real(k) function next_after_10(x, y)
    real(k), intent(in) :: x
    real(10), intent(in) :: y
    if (x == y .or. unordered_10(x, y)) then
      next_after_10 = nextafter(x, real(y, k))
    else
      next_after_10 = nextafter(x, value_of(x, merge(ieee_positive_inf, ieee_negative_inf, y > x)))
    end if
  end function

  elemental real(max(k, 10)) function rem_10(x, y)
    real(k), intent(in) :: x
    real(10), intent(in) :: y
    rem_10 = real(exact_remainder(real(x, 16), real(y, 16)), max(k, 10))
  end function

  elemental logical function unordered_16(x, y)
    real(k), intent(in) :: x
    real(16), intent(in) :: y
    unordered_16 = isnan(x) .or. isnan(y)
  end function

  elemental real(k) function copy_sign_16(x, y)
    real(k), intent(in) :: x
    real(16), intent(in) :: y
    copy_sign_16 = sign(x, real(sign(1.0_16, y), k))
  end function

  elemental real(k) function next_after_16(x, y)
    real(k), intent(in) :: x
    real(16), intent(in) :: y
    if (x == y .or. unordered_16(x, y)) then
      next_after_16 = nextafter(x, real(y, k))
    else
      next_after_16 = nextafter(x, value_of(x, merge(ieee_positive_inf, ieee_negative_inf, y > x)))
    end if
  end function

  elemental real(max(k, 16)) function rem_16(x, y)
    real(k), intent(in) :: x
    real(16), intent(in) :: y
    rem_16 = real(exact_remainder(real(x, 16), real(y, 16)), max(k, 16))
  end function

  elemental real(k) function scalb_1(x, i)
    real(k), intent(in) :: x
    integer(1), intent(in) :: i
    scalb_1 = scale(x, i)
  end function

  elemental real(k) function scalb_2(x, i)
    real(k), intent(in) :: x
    integer(2), intent(in) :: i
    scalb_2 = scale(x, i)
  end function

  elemental real(k) function scalb_4(x, i)
    real(k), intent(in) :: x
    integer(4), intent(in) :: i
    scalb_4 = scale(x, max(-99999_4, min(i, 99999_4)))
  end function

  elemental real(k) function scalb_8(x, i)
    real(k), intent(in) :: x
    integer(8), intent(in) :: i
    scalb_8 = scale(x, max(-99999_8, min(i, 99999_8)))
  end function

  elemental real(k) function scalb_16(x, i)
    real(k), intent(in) :: x
    integer(16), intent(in) :: i
    scalb_16 = scale(x, max(-99999_16, min(i, 99999_16)))
  end function

  ! Whether the relation of a to b is one of those wanted.
  elemental logical function quietly(a, b, wanted)
    real(k), intent(in) :: a, b
    integer, intent(in) :: wanted
    integer :: relation
    if (a /= a .or. b /= b) then
      relation = unordered
    else if (a == b) then
      relation = equal
    else
      relation = merge(less, greater, a < b)
    end if
    quietly = iand(relation, wanted) /= 0
  end function

  elemental logical function signalling(a, b, wanted)
    real(k), intent(in) :: a, b
    integer, intent(in) :: wanted
    integer :: status
    if (quietly(a, b, unordered)) status = feraiseexcept(invalid)
    signalling = quietly(a, b, wanted)
  end function

  elemental logical function quiet_eq(a, b)
    real(k), intent(in) :: a, b
    quiet_eq = quietly(a, b, equal)
  end function

  elemental logical function quiet_ne(a, b)
    real(k), intent(in) :: a, b
    quiet_ne = quietly(a, b, less + greater + unordered)
  end function

  elemental logical function quiet_lt(a, b)
    real(k), intent(in) :: a, b
    quiet_lt = quietly(a, b, less)
  end function

  elemental logical function quiet_le(a, b)
    real(k), intent(in) :: a, b
    quiet_le = quietly(a, b, less + equal)
  end function

  elemental logical function quiet_gt(a, b)
    real(k), intent(in) :: a, b
    quiet_gt = quietly(a, b, greater)
  end function

  elemental logical function quiet_ge(a, b)
    real(k), intent(in) :: a, b
    quiet_ge = quietly(a, b, greater + equal)
  end function

  elemental logical function signaling_eq(a, b)
    real(k), intent(in) :: a, b
    signaling_eq = signalling(a, b, equal)
  end function

  elemental logical function signaling_ne(a, b)
    real(k), intent(in) :: a, b
    signaling_ne = signalling(a, b, less + greater + unordered)
  end function

  elemental logical function signaling_lt(a, b)
    real(k), intent(in) :: a, b
    signaling_lt = signalling(a, b, less)
  end function

  elemental logical function signaling_le(a, b)
    real(k), intent(in) :: a, b
    signaling_le = signalling(a, b, less + equal)
  end function

  elemental logical function signaling_gt(a, b)
    real(k), intent(in) :: a, b
    signaling_gt = signalling(a, b, greater)
  end function

  elemental logical function signaling_ge(a, b)
    real(k), intent(in) :: a, b
    signaling_ge = signalling(a, b, greater + equal)
  end function

  ! The one that is `less` or `greater` than the other, of which a negative zero is less. A NaN gives a NaN.
  elemental real(k) function extreme(x, y, relation, by_magnitude)
    real(k), intent(in) :: x, y
    integer, intent(in) :: relation
    logical, intent(in) :: by_magnitude
    if (quietly(x, y, unordered)) then
      extreme = x + y
    else if (by_magnitude .and. abs(x) /= abs(y)) then
      extreme = merge(x, y, quietly(abs(x), abs(y), relation))
    else if (x == y) then
      extreme = merge(x, y, quietly(sign(1.0_k, x), sign(1.0_k, y), relation))
    else
      extreme = merge(x, y, quietly(x, y, relation))
    end if
  end function

  ! Likewise, but a number goes before a NaN.
  elemental real(k) function extreme_number(x, y, relation, by_magnitude)
    real(k), intent(in) :: x, y
    integer, intent(in) :: relation
    logical, intent(in) :: by_magnitude
    extreme_number = extreme(merge(x, y, x == x), merge(y, x, y == y), relation, by_magnitude)
  end function

  elemental real(k) function max_of(x, y)
    real(k), intent(in) :: x, y
    max_of = extreme(x, y, greater, by_magnitude=.false.)
  end function

  elemental real(k) function min_of(x, y)
    real(k), intent(in) :: x, y
    min_of = extreme(x, y, less, by_magnitude=.false.)
  end function

  elemental real(k) function max_mag_of(x, y)
    real(k), intent(in) :: x, y
    max_mag_of = extreme(x, y, greater, by_magnitude=.true.)
  end function

  elemental real(k) function min_mag_of(x, y)
    real(k), intent(in) :: x, y
    min_mag_of = extreme(x, y, less, by_magnitude=.true.)
  end function

  elemental real(k) function max_num_of(x, y)
    real(k), intent(in) :: x, y
    max_num_of = extreme_number(x, y, greater, by_magnitude=.false.)
  end function

  elemental real(k) function min_num_of(x, y)
    real(k), intent(in) :: x, y
    min_num_of = extreme_number(x, y, less, by_magnitude=.false.)
  end function

  elemental real(k) function max_num_mag_of(x, y)
    real(k), intent(in) :: x, y
    max_num_mag_of = extreme_number(x, y, greater, by_magnitude=.true.)
  end function

  elemental real(k) function min_num_mag_of(x, y)
    real(k), intent(in) :: x, y
    min_num_mag_of = extreme_number(x, y, less, by_magnitude=.true.)
  end function
