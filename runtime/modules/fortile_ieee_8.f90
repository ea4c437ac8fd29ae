module fortile_ieee_8
  use fortile_ieee_types
  implicit none
  integer, parameter :: k = 8
  character(*), parameter :: suffix = ''
  include 'fortile_ieee.h'
end module fortile_ieee_8
