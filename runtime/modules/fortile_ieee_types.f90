! The types of ieee_arithmetic.
module fortile_ieee_types
  implicit none
  private :: same_class, same_round, other_class, other_round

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

  interface operator(==)
    module procedure same_class, same_round
  end interface
  interface operator(/=)
    module procedure other_class, other_round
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

end module fortile_ieee_types
