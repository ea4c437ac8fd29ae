module fortile_ieee_10
  use fortile_ieee_types
  implicit none
  integer, parameter :: k = 10
  character(*), parameter :: suffix = 'l'
  include 'fortile_ieee.h'
end module fortile_ieee_10
