call s(y=1.0)  ! error: has no argument 'y'
call s(1.0, x=1.0)  ! error: given twice
call s(1.0, 2.0)  ! error: too many arguments
contains
subroutine s(x)
end
end
!---
call s(x=1.0, 2.0)  ! error: needs a keyword
contains
subroutine s(x)
end
end
!---
print *, s(1.0)  ! error: is a subroutine
contains
subroutine s(x)
end
end
!---
call s(1.0, *10)  ! error: alternate returns
10 continue
contains
subroutine s(x)
end
end
!---
call f()  ! error: is a function
contains
function f()
end
end
!---
print *, f(*10)  ! error: alternate return
10 continue
end
!---
print *, f(1:2, 3)  ! error: expected an argument
end
!---
call s(x=1)  ! error: explicit interface
end
!---
real a(2)
call a  ! error: subroutine
end
!---
real, parameter :: x = 1
print *, x(1)  ! error: not an array
end
!---
type t
real x
end type
type(t) v
call v%x  ! error: expected a subroutine
end
!---
f(x) = x
print *, f(1.0, 2.0)  ! error: scalar arguments
end
!---
interface g
subroutine one(x)
end
end interface
call g(1)  ! error: no specific procedure of 'g'
call g(1)  ! error: must be real(4), not integer(4)
end
!---
interface g
subroutine one(x)
end
end interface
call other(g)  ! error: is generic
end
!---
interface g
subroutine one(x)
end
subroutine two(x)
end
end interface
call g(1.0)  ! error: but only one may
end
!---
intrinsic max
call other(max)  ! error: cannot be passed
end
