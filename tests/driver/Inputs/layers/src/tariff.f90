module tariff
  implicit none
  private
  public :: price
  integer, parameter :: base = 100
  interface
    module integer function price()
    end function
  end interface
end module
