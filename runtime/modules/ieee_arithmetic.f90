! The part of the module that tells finite numbers from the rest, and makes the special values.
module ieee_arithmetic
  implicit none
  intrinsic :: ieee_is_nan, ieee_is_finite, ieee_value

  ! Each class is held as the bits of a double-precision value of that class.
  type ieee_class_type
    integer(8), private :: bits
  end type ieee_class_type

  type(ieee_class_type), parameter :: ieee_quiet_nan = ieee_class_type(z'7FF8000000000000')
  type(ieee_class_type), parameter :: ieee_positive_inf = ieee_class_type(z'7FF0000000000000')
  type(ieee_class_type), parameter :: ieee_negative_inf = ieee_class_type(z'FFF0000000000000')
  type(ieee_class_type), parameter :: ieee_positive_zero = ieee_class_type(0)
  type(ieee_class_type), parameter :: ieee_negative_zero = ieee_class_type(z'8000000000000000')
end module ieee_arithmetic
