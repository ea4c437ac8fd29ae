real, allocatable :: a(2)  ! error: ':'
end
!---
real a(:)  ! error: 'a'
end
!---
real a(*)  ! error: assumed size
end
!---
character(:) text  ! error: deferred length
end
!---
character(*) text  ! error: assumed length
end
!---
real, optional :: x  ! error: is not a dummy argument
end
!---
type(*) x  ! error: assumed type
end
!---
real, allocatable, pointer :: x  ! error: both allocatable and a pointer
end
!---
real a(2_8**50)  ! error: 64 TiB
end
!---
subroutine s(x)
equivalence (x, y)  ! error: can be equivalenced
end
!---
subroutine s(n)
real, save :: a(n)  ! error: constant bounds
end
!---
real a(2)  ! error: before its start
common x
equivalence (x, a(2))
end
!---
subroutine s
common /c/ x
!$omp threadprivate(/c/)
end
subroutine t
common /c/ x  ! error: threadprivate in one place
end
!---
real :: a(100000000) = 1  ! error: 256 MiB
!$omp threadprivate(a)
end
!---
data x /1, 2/  ! error: more values than variables
end
!---
real, parameter :: pair(2) = 1
data x /pair/  ! error: scalar constant
end
!---
real a(2)
data a(3) /1/  ! error: constant subscripts
end
!---
real a(2)
data (a(i), i=1, n) /1/  ! error: constant bounds
end
!---
subroutine s(x)
data x /1/  ! error: initial value
end
!---
real a(2)
data a /1/  ! warning: fewer values than variables
end
