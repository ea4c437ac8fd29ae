module handles
  use iso_c_binding, only: c_ptr, c_null_ptr
  implicit none
  type handle
    type(c_ptr) :: address = c_null_ptr
    integer :: uses = 2
  end type
end module
