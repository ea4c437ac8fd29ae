module fortile_ieee_4
  use fortile_ieee_types
  implicit none
  integer, parameter :: k = 4
  character(*), parameter :: suffix = 'f'
  include 'fortile_ieee.h'
end module fortile_ieee_4
