! The comparisons and extremes of ieee_arithmetic. A real(4) is widened, which changes no order.
module fortile_ieee_order
  implicit none
  private
  public :: ieee_quiet_eq, ieee_quiet_ne, ieee_quiet_lt, ieee_quiet_le, ieee_quiet_gt, ieee_quiet_ge, &
    ieee_signaling_eq, ieee_signaling_ne, ieee_signaling_lt, ieee_signaling_le, ieee_signaling_gt, &
    ieee_signaling_ge, ieee_max, ieee_min, ieee_max_mag, ieee_min_mag, ieee_max_num, ieee_min_num, ieee_max_num_mag, &
    ieee_min_num_mag

  integer, parameter :: less = 1, equal = 2, greater = 4, unordered = 8
  integer, parameter :: invalid = 1

  interface ieee_quiet_eq
    module procedure quiet_eq_4, quiet_eq_8
  end interface
  interface ieee_quiet_ne
    module procedure quiet_ne_4, quiet_ne_8
  end interface
  interface ieee_quiet_lt
    module procedure quiet_lt_4, quiet_lt_8
  end interface
  interface ieee_quiet_le
    module procedure quiet_le_4, quiet_le_8
  end interface
  interface ieee_quiet_gt
    module procedure quiet_gt_4, quiet_gt_8
  end interface
  interface ieee_quiet_ge
    module procedure quiet_ge_4, quiet_ge_8
  end interface
  interface ieee_signaling_eq
    module procedure signaling_eq_4, signaling_eq_8
  end interface
  interface ieee_signaling_ne
    module procedure signaling_ne_4, signaling_ne_8
  end interface
  interface ieee_signaling_lt
    module procedure signaling_lt_4, signaling_lt_8
  end interface
  interface ieee_signaling_le
    module procedure signaling_le_4, signaling_le_8
  end interface
  interface ieee_signaling_gt
    module procedure signaling_gt_4, signaling_gt_8
  end interface
  interface ieee_signaling_ge
    module procedure signaling_ge_4, signaling_ge_8
  end interface
  interface ieee_max
    module procedure max_4, max_8
  end interface
  interface ieee_min
    module procedure min_4, min_8
  end interface
  interface ieee_max_mag
    module procedure max_mag_4, max_mag_8
  end interface
  interface ieee_min_mag
    module procedure min_mag_4, min_mag_8
  end interface
  interface ieee_max_num
    module procedure max_num_4, max_num_8
  end interface
  interface ieee_min_num
    module procedure min_num_4, min_num_8
  end interface
  interface ieee_max_num_mag
    module procedure max_num_mag_4, max_num_mag_8
  end interface
  interface ieee_min_num_mag
    module procedure min_num_mag_4, min_num_mag_8
  end interface

  interface
    pure integer function feraiseexcept(bits) bind(c)
      integer, value :: bits
    end function
  end interface

contains

  ! Whether the relation of a to b is one of those wanted.
  elemental logical function quietly(a, b, wanted)
    real(8), intent(in) :: a, b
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
    real(8), intent(in) :: a, b
    integer, intent(in) :: wanted
    integer :: status
    if (quietly(a, b, unordered)) status = feraiseexcept(invalid)
    signalling = quietly(a, b, wanted)
  end function

  ! The one that is `less` or `greater` than the other, of which a negative zero is less. A NaN gives a NaN.
  elemental real(8) function extreme(x, y, relation, by_magnitude)
    real(8), intent(in) :: x, y
    integer, intent(in) :: relation
    logical, intent(in) :: by_magnitude
    if (quietly(x, y, unordered)) then
      extreme = x + y
    else if (by_magnitude .and. abs(x) /= abs(y)) then
      extreme = merge(x, y, quietly(abs(x), abs(y), relation))
    else if (x == y) then
      extreme = merge(x, y, quietly(sign(1.0_8, x), sign(1.0_8, y), relation))
    else
      extreme = merge(x, y, quietly(x, y, relation))
    end if
  end function

  ! Likewise, but a number goes before a NaN.
  elemental real(8) function extreme_number(x, y, relation, by_magnitude)
    real(8), intent(in) :: x, y
    integer, intent(in) :: relation
    logical, intent(in) :: by_magnitude
    extreme_number = extreme(merge(x, y, x == x), merge(y, x, y == y), relation, by_magnitude)
  end function

  elemental logical function quiet_eq_4(a, b)
    real(4), intent(in) :: a, b
    quiet_eq_4 = quietly(real(a, 8), real(b, 8), equal)
  end function

  elemental logical function quiet_eq_8(a, b)
    real(8), intent(in) :: a, b
    quiet_eq_8 = quietly(a, b, equal)
  end function

  elemental logical function quiet_ne_4(a, b)
    real(4), intent(in) :: a, b
    quiet_ne_4 = quietly(real(a, 8), real(b, 8), less + greater + unordered)
  end function

  elemental logical function quiet_ne_8(a, b)
    real(8), intent(in) :: a, b
    quiet_ne_8 = quietly(a, b, less + greater + unordered)
  end function

  elemental logical function quiet_lt_4(a, b)
    real(4), intent(in) :: a, b
    quiet_lt_4 = quietly(real(a, 8), real(b, 8), less)
  end function

  elemental logical function quiet_lt_8(a, b)
    real(8), intent(in) :: a, b
    quiet_lt_8 = quietly(a, b, less)
  end function

  elemental logical function quiet_le_4(a, b)
    real(4), intent(in) :: a, b
    quiet_le_4 = quietly(real(a, 8), real(b, 8), less + equal)
  end function

  elemental logical function quiet_le_8(a, b)
    real(8), intent(in) :: a, b
    quiet_le_8 = quietly(a, b, less + equal)
  end function

  elemental logical function quiet_gt_4(a, b)
    real(4), intent(in) :: a, b
    quiet_gt_4 = quietly(real(a, 8), real(b, 8), greater)
  end function

  elemental logical function quiet_gt_8(a, b)
    real(8), intent(in) :: a, b
    quiet_gt_8 = quietly(a, b, greater)
  end function

  elemental logical function quiet_ge_4(a, b)
    real(4), intent(in) :: a, b
    quiet_ge_4 = quietly(real(a, 8), real(b, 8), greater + equal)
  end function

  elemental logical function quiet_ge_8(a, b)
    real(8), intent(in) :: a, b
    quiet_ge_8 = quietly(a, b, greater + equal)
  end function

  elemental logical function signaling_eq_4(a, b)
    real(4), intent(in) :: a, b
    signaling_eq_4 = signalling(real(a, 8), real(b, 8), equal)
  end function

  elemental logical function signaling_eq_8(a, b)
    real(8), intent(in) :: a, b
    signaling_eq_8 = signalling(a, b, equal)
  end function

  elemental logical function signaling_ne_4(a, b)
    real(4), intent(in) :: a, b
    signaling_ne_4 = signalling(real(a, 8), real(b, 8), less + greater + unordered)
  end function

  elemental logical function signaling_ne_8(a, b)
    real(8), intent(in) :: a, b
    signaling_ne_8 = signalling(a, b, less + greater + unordered)
  end function

  elemental logical function signaling_lt_4(a, b)
    real(4), intent(in) :: a, b
    signaling_lt_4 = signalling(real(a, 8), real(b, 8), less)
  end function

  elemental logical function signaling_lt_8(a, b)
    real(8), intent(in) :: a, b
    signaling_lt_8 = signalling(a, b, less)
  end function

  elemental logical function signaling_le_4(a, b)
    real(4), intent(in) :: a, b
    signaling_le_4 = signalling(real(a, 8), real(b, 8), less + equal)
  end function

  elemental logical function signaling_le_8(a, b)
    real(8), intent(in) :: a, b
    signaling_le_8 = signalling(a, b, less + equal)
  end function

  elemental logical function signaling_gt_4(a, b)
    real(4), intent(in) :: a, b
    signaling_gt_4 = signalling(real(a, 8), real(b, 8), greater)
  end function

  elemental logical function signaling_gt_8(a, b)
    real(8), intent(in) :: a, b
    signaling_gt_8 = signalling(a, b, greater)
  end function

  elemental logical function signaling_ge_4(a, b)
    real(4), intent(in) :: a, b
    signaling_ge_4 = signalling(real(a, 8), real(b, 8), greater + equal)
  end function

  elemental logical function signaling_ge_8(a, b)
    real(8), intent(in) :: a, b
    signaling_ge_8 = signalling(a, b, greater + equal)
  end function

  elemental real(4) function max_4(x, y)
    real(4), intent(in) :: x, y
    max_4 = real(max_8(real(x, 8), real(y, 8)), 4)
  end function

  elemental real(8) function max_8(x, y)
    real(8), intent(in) :: x, y
    max_8 = extreme(x, y, greater, by_magnitude=.false.)
  end function

  elemental real(4) function min_4(x, y)
    real(4), intent(in) :: x, y
    min_4 = real(min_8(real(x, 8), real(y, 8)), 4)
  end function

  elemental real(8) function min_8(x, y)
    real(8), intent(in) :: x, y
    min_8 = extreme(x, y, less, by_magnitude=.false.)
  end function

  elemental real(4) function max_mag_4(x, y)
    real(4), intent(in) :: x, y
    max_mag_4 = real(max_mag_8(real(x, 8), real(y, 8)), 4)
  end function

  elemental real(8) function max_mag_8(x, y)
    real(8), intent(in) :: x, y
    max_mag_8 = extreme(x, y, greater, by_magnitude=.true.)
  end function

  elemental real(4) function min_mag_4(x, y)
    real(4), intent(in) :: x, y
    min_mag_4 = real(min_mag_8(real(x, 8), real(y, 8)), 4)
  end function

  elemental real(8) function min_mag_8(x, y)
    real(8), intent(in) :: x, y
    min_mag_8 = extreme(x, y, less, by_magnitude=.true.)
  end function

  elemental real(4) function max_num_4(x, y)
    real(4), intent(in) :: x, y
    max_num_4 = real(max_num_8(real(x, 8), real(y, 8)), 4)
  end function

  elemental real(8) function max_num_8(x, y)
    real(8), intent(in) :: x, y
    max_num_8 = extreme_number(x, y, greater, by_magnitude=.false.)
  end function

  elemental real(4) function min_num_4(x, y)
    real(4), intent(in) :: x, y
    min_num_4 = real(min_num_8(real(x, 8), real(y, 8)), 4)
  end function

  elemental real(8) function min_num_8(x, y)
    real(8), intent(in) :: x, y
    min_num_8 = extreme_number(x, y, less, by_magnitude=.false.)
  end function

  elemental real(4) function max_num_mag_4(x, y)
    real(4), intent(in) :: x, y
    max_num_mag_4 = real(max_num_mag_8(real(x, 8), real(y, 8)), 4)
  end function

  elemental real(8) function max_num_mag_8(x, y)
    real(8), intent(in) :: x, y
    max_num_mag_8 = extreme_number(x, y, greater, by_magnitude=.true.)
  end function

  elemental real(4) function min_num_mag_4(x, y)
    real(4), intent(in) :: x, y
    min_num_mag_4 = real(min_num_mag_8(real(x, 8), real(y, 8)), 4)
  end function

  elemental real(8) function min_num_mag_8(x, y)
    real(8), intent(in) :: x, y
    min_num_mag_8 = extreme_number(x, y, less, by_magnitude=.true.)
  end function

end module fortile_ieee_order
