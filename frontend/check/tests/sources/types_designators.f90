type t
end type
t = 1  ! error: is not a variable
end
!---
real x
print *, x(1:2)  ! error: is not an array
end
!---
real a(2)
print *, a(1, 1)  ! error: subscripts are given
end
!---
real a(2)
print *, a(1.0)  ! error: a subscript is an integer
end
!---
real a(2)
print *, a(::0)  ! error: stride cannot be zero
end
!---
real a(2)
print *, a(i=1)  ! error: expected a subscript
end
!---
type t
real a(2)
end type
type(t) v(2)
print *, v%a  ! error: only one part
print *, v%a(:)  ! error: only one part
end
!---
type t
real x
end type
type(t) v
print *, v%y  ! error: has no component
end
!---
type t
real, pointer :: p
end type
type(t) v(2)
print *, v%p  ! error: whole array
end
!---
module m
type t
real, private :: x
end type
end
use m
type(t) v
print *, v%x  ! error: is private
end
!---
real, parameter :: x = 1
x = 2  ! error: variable
end
!---
print *, 1
a(1) = 2  ! error: is not a declared array
end
