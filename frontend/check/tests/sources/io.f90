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
