module padding
  integer :: counter
contains
  pure integer function one_more(n)
    integer, intent(in) :: n
    one_more = n + 1
  end function
  function padded(values)
    real :: values(:), padded(one_more(size(values)))
    padded = [values, 0.]
  end function
end module
