module fortile_ieee_16
  use fortile_ieee_types
  implicit none
  integer, parameter :: k = 16
  character(*), parameter :: suffix = 'f128'
  include 'fortile_ieee.h'
end module fortile_ieee_16
