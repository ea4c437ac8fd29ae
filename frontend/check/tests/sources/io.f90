type box
  real, allocatable :: a(:)
end type
type(box) held
character(8) text
namelist /group/ i
write (*, group) i  ! error: this statement takes no list of items
write (text) i  ! error: this unit needs a format
write ('abc', *) i  ! error: expected a variable
read ('12', *) i
read *, (i + 1, j=1, 2)  ! error: expected a variable
read (*, *, iostat=1) i  ! error: expected a variable
inquire (file='a', opened=.true.)  ! error: expected a variable
print *, held  ! error: cannot be read or written whole
end
!---
module opaque
  type handle
    integer, private :: number
  end type
contains
  subroutine show(h)
    type(handle) :: h
    print *, h
  end
end
subroutine outside(h, lines, rest)
  use opaque
  type(handle) :: h
  character(8) :: lines(3)
  real :: rest(*)
  namelist /group/ rest ! error: has an assumed size, so it cannot be in a namelist
  print *, h ! error: the component 'number' is private
  read (lines([3, 1]), *) n ! error: cannot have a vector subscript
  read (*, '(i0)') n ! error: a format for input needs widths of at least 1
  write (*, '(i0)') n
  read (*, 1) n
1 format (i0, a) ! warning: a format for input needs widths
end
!---
subroutine structures
  type owner
    real, allocatable :: values(:)
  end type
  type(owner) :: held
  namelist /group/ held
  write (*, group) ! error: cannot be read or written whole
end
