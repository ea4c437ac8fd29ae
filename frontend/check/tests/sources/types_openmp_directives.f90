!$omp section  ! error: directly inside 'sections'
end
!---
!$omp do  ! error: counted do loop
x = 1
end
!---
!$omp do
!$omp unroll full  ! error: only 'unroll partial'
do i = 1, 2
end do
end
!---
!$omp tile sizes(2, 2)  ! error: perfectly nested loops
do i = 1, 2
end do
end
!---
!$omp tile sizes(2, 2)
do j = 1, 2
do i = 1, j  ! error: cannot depend on another
end do
end do
end
!---
!$omp error message('not ready')  ! error: not ready
end
!---
!$omp error at(execution)  ! error: among declarations
real x
end
!---
subroutine s(x)
!$omp threadprivate(x)  ! error: to be threadprivate
end
!---
common /c/ x
!$omp threadprivate(x)  ! error: name the whole block
end
!---
module m
!$omp declare target  ! error: needs a list
end
!---
module m
contains
subroutine s
!$omp declare variant(missing) match(construct={parallel})  ! error: 'missing'
end
subroutine t
!$omp parallel
call s
!$omp end parallel
end
end
!---
real x
!$omp allocate  ! error: argument in parentheses
real y
end
!---
real, allocatable :: a(:)
!$omp allocate(a)  ! error: directly before its allocate statement
real y
end
!---
subroutine s(x)
!$omp allocate(x)  ! error: only a local variable
real y
end
!---
!$omp allocators  ! error: followed by an allocate statement
x = 1
end
!---
real, allocatable :: a(:), b(:)
!$omp allocators allocate(b)  ! error: does not allocate 'b'
allocate (a(2))
end
!---
!$omp atomic  ! error: a form that this 'atomic' allows
print *, x
end
!---
real a(2)
!$omp atomic
a = a + 1  ! error: an atomic variable is a scalar
end
!---
!$omp atomic
x = y  ! error: old value
end
!---
!$omp atomic
x = sin(x)  ! error: may be an operand only of
end
!---
!$omp atomic compare
if (x == 1) then  ! error: one condition
x = 2
else if (x == 2) then
x = 3
end if
end
!---
!$omp atomic compare
if (x == 1) then  ! error: one assignment
x = 2
x = 3
end if
end
!---
!$omp atomic compare
if (x == 1) then
x = 2
else
print *, x  ! error: expected an assignment
end if
end
