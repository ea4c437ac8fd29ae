module shared
  use iso_c_binding
  character(2), bind(c) :: word ! error: is shared with C, so its length must be 1
  character, bind(c) :: letters(2)
  integer(c_int), bind(c, name="not a name") :: spaced ! error: is not a name that C can have
  integer(c_int), bind(c, name="count") :: first
  integer(c_int), bind(c, name="count") :: second ! error: both have the global name 'count'
  type, bind(c) :: node
    type(c_ptr) :: next
    real(c_float), pointer :: values(:) ! error: can be neither a pointer nor allocatable
  end type
end
!---
subroutine named(text) bind(c) ! error: its length must be 1
  character(8) :: text
end
subroutine described(text) bind(c)
  character(*) :: text
end
subroutine maybe(n) bind(c) ! error: cannot be both optional and passed by value
  integer, optional, value :: n
end
subroutine pointing(a) bind(c) ! error: cannot be both a pointer and contiguous
  real, pointer, contiguous :: a(:)
end
function pair() bind(c) ! error: the result of a bind(c) function is a scalar
  real :: pair(2)
end
!---
subroutine solve
end
subroutine solve_for_c() bind(c, name="solve") ! error: both have the global name 'solve'
end
! A module's procedure has no global name of its own.
module library
contains
  subroutine step
  end
  subroutine step_for_c() bind(c, name="step")
  end
end
