real x
integer x  ! error: already declared
end
!---
implicit none
x = 1  ! error: has no declared type
end
!---
parameter (1)  ! error: name = value
end
!---
sequence  ! error: belongs in a derived type
end
!---
real, parameter :: x  ! error: needs a value
end
!---
real, allocatable :: x = 1  ! error: cannot be given a value
end
!---
real, intent(in) :: x  ! error: dummy argument
end
!---
subroutine s(x)
real, intent(up) :: x  ! error: 'in', 'out' or 'inout'
end
!---
real, pointer(p) :: x  ! error: no parentheses
end
!---
real, alocatable :: x  ! error: unknown attribute
end
!---
subroutine s() bind(c, name=1)  ! error: character constant
end
!---
integer, parameter :: many(20000000) = 1  ! error: elements
end
!---
character(20000000), parameter :: long = 'a'  ! error: characters
end
!---
real :: a(2) = [1, 2, 3]  ! error: shape of this value differs
end
!---
implicit real (ab)  ! error: a letter or a range
end
!---
subroutine s(x)
common x  ! error: common block
end
!---
namelist x  ! error: namelist group
end
!---
type, odd :: t  ! error: unknown attribute
end type
end
!---
type t
x = 1  ! error: component
end type
end
!---
type t
type(t) inner  ! error: needs a complete type
end type
end
!---
type t
real x
real x  ! error: already declared
end type
end
!---
real(7) x  ! error: is not a kind
end
!---
real(4, 8) x  ! error: expected one kind
end
!---
character(size=3) x  ! error: 'len=' or 'kind='
end
!---
type(1) x  ! error: name of a type
end
!---
type(missing) x  ! error: is not a derived type
end
!---
real a(1:2:3)  ! error: array bounds
end
!---
real a(2, :)  ! error: all explicit or all ':'
end
!---
real(1.5) x  ! error: scalar integer
end
!---
integer, parameter :: n = i  ! error: constant expression
end
!---
x = 1
real y  ! error: cannot follow an executable statement
end
