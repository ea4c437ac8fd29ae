type t
  integer :: x
end type
type(t) :: a(2)
character(2), pointer :: p
a = eoshift(a, 1) ! error: needs a 'boundary'
print *, len_trim(null(p)) ! error: null() has none
print *, reshape([1, 2], [1, 2], order=[2, 2]) ! error: each of the numbers from 1 to 2 once
print *, reshape([1, 2], [1, 2], order=[1]) ! error: each of the numbers from 1 to 2 once
print *, reshape([1, 2], [1, 2], order=[2, k])
end
!---
character(1) :: a
real, external :: f = 0 ! error: a procedure cannot be given a value
data (a(i:i), i=0, 0) /'#'/ ! error: within its bounds
end
