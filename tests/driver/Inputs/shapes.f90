module shapes
  use iso_c_binding
  use ieee_arithmetic
  implicit none
  type polygon
    character(:), allocatable :: name
    real(8), allocatable :: corners(:, :)
    integer :: colour = 3
  end type
  type(polygon), allocatable :: kept(:)
  type(c_ptr) :: handle = c_null_ptr
  interface operator(*)
    module procedure scaled
  end interface
contains
  function scaled(shape, factor)
    type(polygon), intent(in) :: shape
    real(8), intent(in) :: factor
    type(polygon) :: scaled
    scaled = polygon('big ' // shape%name, shape%corners * factor)
  end function

  subroutine keep(shapes, *, label)
    type(polygon), intent(in) :: shapes(:)
    character(*), intent(in), optional :: label
    kept = shapes
    if (.not. present(label)) return 1
    kept(1)%name = label
  end subroutine

  complex function centre(corners)
    real(8), intent(in) :: corners(:, :)
    centre = cmplx(sum(corners(1, :)), sum(corners(2, :))) / size(corners, 2)
  end function

  logical function is_undefined(class)
    type(ieee_class_type), intent(in) :: class
    is_undefined = class == ieee_quiet_nan
  end function
end module
