module shelves
  implicit none
  integer, target, private :: spare = 9
  type tray
    real :: weights(0:2) = 1.5
    character(3) :: label = 'new'
    integer, pointer :: extra => spare
  end type
  type shelf
    integer :: tag = 7
    type(tray) :: trays(2)
    type(tray), allocatable :: more(:)
    procedure(code), pointer, nopass :: encode => code
  end type
contains
  subroutine make(rack, model)
    type(shelf), allocatable, intent(inout) :: rack(:)
    type(shelf), intent(in) :: model
    allocate (rack(3))
    allocate (rack(1)%more(2))
    rack(2) = model
  end subroutine

  integer function code(letter, text)
    character, value :: letter
    character(*), intent(in) :: text
    code = 100*ichar(letter) + len(text)
  end function

  integer function lengths(f, text)
    character(*), external :: f
    character(*), intent(in) :: text
    lengths = 10*len_trim(f()) + len(text)
  end function
end module
