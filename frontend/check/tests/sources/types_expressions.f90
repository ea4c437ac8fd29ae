i = 1_  ! error: expected a kind
end
!---
i = 99999999999  ! error: does not fit
end
!---
print *, (1, 'a')  ! error: complex constant
end
!---
x = (i, i=1, 2)  ! error: an implied do belongs
end
!---
external f
print *, f  ! error: has no value
end
!---
subroutine s(a)
real a(*)
print *, a  ! error: assumed size
end
!---
if (1) stop  ! error: expected a scalar
end
!---
x = 'a'  ! error: cannot convert
end
!---
integer(1), parameter :: small = 300  ! error: does not fit
end
!---
print *, [integer ::], []  ! error: needs a type
end
!---
print *, [character(*) :: 'a']  ! error: length
end
!---
print *, ['a', 'bc']  ! error: lengths in an array constructor differ
end
!---
print *, [1, 2.0]  ! error: in an array of
end
!---
print *, 1 + 'a'  ! error: is not defined for
end
!---
print *, .true. == .false.  ! error: .eqv.
end
!---
real a(2), b(2, 2)
print *, a + b  ! error: rank
end
!---
real a(2), b(3)
print *, a + b  ! error: extent
end
!---
type t
real x
end type
print *, t([1.0])  ! error: has rank 0
end
!---
type t
real x
end type
print *, t()  ! error: needs a value
end
!---
type t
real, pointer :: p
end type
type(t) v
v = t(1.0)  ! error: target
end
