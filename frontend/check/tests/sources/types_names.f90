real x
interface g
procedure x  ! error: not a procedure
end interface
end
!---
interface g
procedure missing  ! error: no procedure 'missing'
end interface
end
!---
interface
procedure f  ! error: only a generic interface
end interface
end
!---
subroutine s(x)
intent(in) x
intent(out) x  ! error: has an intent already
end
!---
real, dimension :: x  ! error: bounds
end
!---
real, abstract :: x  ! error: only a derived type
end
!---
real a(2)
dimension a(3)  ! error: has bounds already
end
!---
real a()  ! error: array bounds
end
!---
allocatable  ! error: a list of names
end
!---
common /c/ x
target /c/  ! error: only 'save' and 'bind'
end
!---
subroutine s(n)
parameter (n = 1)  ! error: cannot be a constant
end
!---
interface
subroutine s
import missing  ! error: to import
end
end interface
end
!---
implicit none (external)
call s  ! error: not declared as a procedure
end
!---
module a
real x
end
module b
real x
end
use a
use b
x = 1  ! error: is ambiguous
end
!---
module m
real x
end
use m
real x  ! error: comes from module 'm'
end
