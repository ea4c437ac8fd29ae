real a(3), b(4)
where (a > 0) b = 1  ! error: this has an extent of 4 where 3 is needed
where (a > 0) b(2:) = 1
end
!---
real a(3), b(4), grid(3, 3)
real, allocatable :: free(:)
a = b  ! error: this has an extent of 4 where 3 is needed
free = b
where (a > 0) grid = 1  ! error: this has rank 2 where rank 1 is needed
where (a > 0) free = b  ! error: an extent of 4
where (a > 0) x = 1  ! error: 'where' may hold only array assignments
where (a > 0)
elsewhere (b > 0)  ! error: an extent of 4
end where
where (a > 0)
  where (b > 0) b = 0  ! error: an extent of 4
end where
forall (i=1:3)
  print *, i  ! error: 'forall' may hold only assignments
end forall
end
!---
real a(3), b(4), grid(3, 4)
real, allocatable :: free(:), table(:, :)
print *, a + free + b  ! error: an extent of 4 where 3 is needed
print *, sum(max(free, a, -b))  ! error: an extent of 4 where 3 is needed
print *, a + free + sum(b + free)
print *, table(1:3, :) + table(:, 1:2) + table + grid  ! error: an extent of 4 where 2 is needed
print *, matmul(grid, a)  ! error: the first extent of this must be 4, not 3
print *, a + matmul(grid, b)
end
!---
subroutine triangle(a, n)
  real :: a(n, n)
  forall (i = 1:n, j = 1:i) a(i, j) = 0 ! error: cannot depend on an index of the same list
  do concurrent (i = 1:n, j = i:n) ! error: cannot depend on an index of the same list
    a(i, j) = 0
  end do
  do concurrent (i = 1:n)
    forall (j = 1:i) a(i, j) = 0
  end do
end
!---
module makers
  type point
    real :: x
  end type
contains
  type(point) function origin()
    origin%x = 0
  end
  subroutine show
    print *, origin()%x ! error: cannot be taken from a function's result
  end
end
!---
module masks
  type cell
    real :: x
  end type
  interface assignment(=)
    module procedure from_real, from_integers
  end interface
contains
  elemental subroutine from_real(to, from)
    type(cell), intent(out) :: to
    real, intent(in) :: from
    to%x = from
  end
  subroutine from_integers(to, from)
    type(cell), intent(out) :: to(:)
    integer, intent(in) :: from(:)
    to%x = from
  end
  subroutine fill(cells, mask)
    type(cell) :: cells(3)
    logical :: mask(2)
    where (mask) cells(:2) = 1.0
    where (mask) cells = 1.0 ! error: has an extent of 3 where 2 is needed
    where (mask) cells(:2) = [1, 2] ! error: a defined assignment in 'where' must be elemental
    forall (i = 1:3) cells(i) = 1.0
    forall (i = 1:3) cells(i:i) = [i] ! error: 'from_integers' is not pure
  end
end
