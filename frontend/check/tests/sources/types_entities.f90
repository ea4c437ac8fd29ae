enum, bind(c)
enumerator :: big = 2_8**40  ! error: an enumerator lies between
end enum
end
!---
subroutine s(n)
character(n) :: text = 'a'  ! error: constant length
end
!---
type t
real, target :: x  ! error: cannot be declared so
end type
end
!---
subroutine s(n)
type t
real a(n)  ! error: constant bounds
end type
end
!---
procedure(p), pointer :: p  ! error: depends on itself
end
!---
real p  ! error: Cray pointer
pointer (p, x)
end
!---
real :: x => null()  ! error: only a pointer
end
!---
subroutine s(a)  ! error: only its last upper bound
real a(*, *)
end
!---
subroutine s(a)  ! error: its own bounds
real a(size(a))
end
!---
real, parameter :: x = 1
namelist /group/ x  ! error: holds variables
end
!---
integer, parameter :: n = n + 1  ! error: depends on itself
end
!---
function f()  ! error: results of entries
character e
entry e()  ! error: results of entries
end
