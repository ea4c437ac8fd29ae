real a(2)
x = a  ! error: cannot be assigned to a scalar
where (a) a = 1  ! error: a mask is a logical array
end
!---
real a(2)
forall (i=1) a(i) = 1  ! error: index = first:last
end
!---
exit  ! error: not inside a loop
end
!---
do
exit outer  ! error: construct named
end do
end
!---
named: block
cycle named  ! error: only a loop
end block named
end
!---
logical flag
do flag = 1, 2  ! error: scalar integer
end do
end
!---
do i = 1, 2, 0  ! error: step cannot be zero
end do
end
!---
goto 10  ! error: has the label 10
end
!---
10 continue
10 continue  ! error: used twice
end
!---
goto i  ! error: assigns a label
end
!---
do concurrent (i=1:2) default(none)  ! error: needs a locality for 'x'
x = 1
end do
end
!---
stop 1.5  ! error: integer or character
end
!---
select case (1.5)  ! error: integer, logical or character
end select
end
!---
do concurrent (i=1:2) local(1)  ! error: expected a name
end do
end
!---
do concurrent (i=1:2) global(x)  ! error: 'local', 'local_init'
end do
end
!---
real, allocatable :: a(:)
real, pointer :: p(:)
allocate (a(2), size=1)  ! error: not an option
allocate (a(2), stat=i, stat=j)  ! error: given twice
allocate (a(2), source=x, mold=x)  ! error: only one of
allocate (a(:))  ! error: 'lower:upper'
allocate (a(2), stat=1:2)  ! error: expected an expression
p(1) => p  ! error: lower:
end
!---
character(:), allocatable :: text
allocate (character(:) :: text)  ! error: not ':'
end
!---
open (1, file='a', file='b')  ! error: given twice
open (file='a')  ! error: needs a unit
rewind (1.0)  ! error: a unit is a scalar integer
print 10  ! error: no format statement
print 1.5  ! error: a format is
open (1, fiel='a')  ! error: not a specifier
end
