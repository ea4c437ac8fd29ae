! Each kind of nest is replayed to the output that was captured.
! RUN: %fortile -O3 -fopenmp -fprofile-loops -Rpass=polyhedral %s 2>&1 | grep 'fused with the next'
! RUN: env FORTILE_CAPTURE=captures OMP_NUM_THREADS=3 ./a.out
! RUN: sh -c 'for own in captures/*.f90; do key=captures/$(basename $own .f90); %fortile -O1 -fopenmp $own -o replay \
! RUN:   && ./replay $key.1.in $key.1.out 0 > /dev/null && head -1 $own; done' | sort | FileCheck %s
module kinds
  implicit none
  integer, parameter :: n = 400
  type :: grid
    integer :: rows
    real, allocatable :: u(:, :)
  end type
  real :: gain = 2
contains
  elemental real function limited(x)
    real, intent(in) :: x
    limited = x
    if (x < 30) return
    limited = 30*gain
  end function

  subroutine add(column, m, x)
    integer :: m, i
    real :: column(m), x
    do i = 1, m
      column(i) = limited(column(i) + x)
    end do
  end subroutine

  subroutine work(g, a, b)
    class(grid) :: g
    real :: a(:, :), b(n, n), shift
    integer :: i, j
    ! CHECK: captures.f90:[[@LINE+1]]{{$}}
    do j = 1, n
      call add(g%u(:, j), g%rows, real(j))
    end do
    print *, g%u(1, 1)
    ! CHECK: captures.f90:[[@LINE+1]]{{$}}
    do j = 1, n
      do i = 1, n
        a(i, j) = g%u(i, j) + 1
      end do
    end do
    do j = 1, n
      do i = 1, n
        b(i, j) = 2*a(i, j)
      end do
    end do
    !$omp parallel private(shift)
    shift = 3
    ! CHECK-NEXT: captures.f90:[[@LINE+1]]{{$}}
    !$omp do
    do j = 1, n
      do i = 1, n
        do while (b(i, j) > shift)
          b(i, j) = b(i, j)/2
        end do
      end do
    end do
    !$omp end parallel
  end subroutine
end module

use kinds
type(grid) :: g
real :: a(n, n), b(n, n)
g%rows = n
allocate (g%u(n, n), source=1.)
call work(g, a, b)
if (b(1, 1) /= 3) error stop
end
