! A component whose default value is a null C address.
program p
  use handles
  use iso_c_binding, only: c_associated
  type(handle) :: h
  h = handle(uses=3)
  if (c_associated(h%address) .or. h%uses /= 3) error stop 1
  print '(a)', 'ok'
end program
