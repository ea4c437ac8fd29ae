subroutine s(n, x, held, p)
  type box
    real, pointer :: p
    real, allocatable :: a(:)
  end type
  interface
    subroutine sets(x)
      real, intent(inout) :: x
    end
  end interface
  integer, intent(in) :: n
  real, intent(in) :: x
  type(box), intent(in) :: held
  real, pointer, intent(in) :: p
  namelist /group/ n
  n = 1  ! error: 'n' is intent(in), so it cannot be changed
  read *, x  ! error: 'x' is intent(in)
  read (*, group)  ! error: 'n' is intent(in)
  write (*, *, iostat=n) x  ! error: 'n' is intent(in)
  call sets(x)  ! error: 'x' is intent(in)
  call unknown(x)
  call random_number(x)  ! error: 'x' is intent(in)
  do n = 1, 2  ! error: 'n' is intent(in)
  end do
  p = 1
  held%p = 1
  nullify (p)  ! error: 'p' is intent(in)
  held%p => p  ! error: 'held' is intent(in)
  allocate (held%a(2))  ! error: 'held' is intent(in)
  associate (y => x, z => x + 1, q => p)
    y = 1  ! error: 'x' is intent(in)
    z = 1  ! error: 'z' stands for an expression
    q = 1
  end associate
  !$omp parallel reduction(+: n)  ! error: 'n' is intent(in)
  !$omp atomic
  x = x + 1  ! error: 'x' is intent(in)
  !$omp end parallel
end
!---
module m
  integer, protected :: total
contains
  subroutine add
    total = total + 1
  contains
    subroutine reset
      total = 0
    end
  end
end
use m
total = 2  ! error: only the procedures of its module may change it
end
!---
real a(3)
do i = 1, 3
  i = 2  ! error: 'i' is the variable of an enclosing loop
  do i = 1, 2  ! error: enclosing loop
  end do
  print *, (a(i), i=1, 3)  ! error: enclosing loop
  a = [(i, i=1, 3)]
end do
i = 2
forall (j=1:3) j = 1  ! error: enclosing loop
end
!---
subroutine over_reals
  do x = 0, 1, 0.25
    do y = 0, x
      z = x + y
    end do
    x = 2 ! error: 'x' is the variable of an enclosing loop
    y = 2
  end do
  x = 3
end
