! RUN: %fortile -O2 -march=x86-64-v3 -fopenmp -Rpass=polyhedral -c %s 2>&1 | FileCheck %s
! RUN: %fortile -O2 -march=x86-64-v3 -fopenmp -fno-inline -Rpass=polyhedral -c %s 2>&1 | not grep "' inlined"
module physics
  implicit none
contains
  subroutine solve(levels, a, x)
    integer, intent(in) :: levels
    real(8), intent(in) :: a(:)
    real(8), intent(inout) :: x(:)
    real(8) :: factor(levels)
    integer :: k
    factor(1) = 1/a(1)
    do k = 2, levels
      factor(k) = 1/(a(k) - factor(k - 1))
      x(k) = x(k) - factor(k - 1)*x(k - 1)
    end do
    do k = levels - 1, 1, -1
      x(k) = (x(k) - x(k + 1))*factor(k)
    end do
  end subroutine

  subroutine columns(a, x, n, levels)
    integer, intent(in) :: n, levels
    real(8) :: a(n, levels), x(n, levels)
    integer :: i
    ! CHECK: remark: one iteration of 'i' in each lane; one work array widened
    ! CHECK-NEXT: applications.f90:[[#@LINE+1]]:
    do i = 1, n
      ! CHECK: remark: 'solve' inlined
      ! CHECK-NEXT: applications.f90:[[#@LINE+1]]:
      call solve(levels, a(i, :), x(i, :))
    end do
  end subroutine

  subroutine through_fluxes(q, change, n)
    integer, intent(in) :: n
    real(8) :: q(n, n), change(n, n), flux(n, n)
    integer :: i, j
    !$omp parallel
    ! CHECK: remark: fused with the next nest; 'flux' shrunk to 2 rows
    ! CHECK-NEXT: applications.f90:[[#@LINE+1]]:
    !$omp do
    do j = 2, n
      do i = 1, n
        flux(i, j) = q(i, j) - q(i, j - 1)
      end do
    end do
    ! CHECK: remark: fused with the nest before
    ! CHECK-NEXT: applications.f90:[[#@LINE+1]]:
    !$omp do
    do j = 2, n - 1
      do i = 1, n
        change(i, j) = flux(i, j + 1) - flux(i, j)
      end do
    end do
    !$omp end parallel
  end subroutine

  subroutine time_step(speed, sound, n, dt, place)
    integer :: n, place, i
    real(8) :: speed(n), sound(n), dt, own
    ! CHECK: remark: innermost loop run in 4 lanes, with its updates in order
    ! CHECK-NEXT: applications.f90:[[#@LINE+1]]:
    do i = 1, n
      own = 1/(abs(speed(i)) + sqrt(sound(i)))
      if (own < dt) then
        dt = own
        place = i
      end if
    end do
  end subroutine

  subroutine sparse(first, column, a, x, y, n)
    integer :: n, first(n + 1), column(*), j, k
    real(8) :: a(*), x(n), y(n), total
    ! CHECK: remark: the sums of 2 iterations of 'j' interleaved
    ! CHECK-NEXT: applications.f90:[[#@LINE+1]]:
    do j = 1, n
      total = 0
      do k = first(j), first(j + 1) - 1
        total = total + a(k)*x(column(k))
      end do
      y(j) = total
    end do
  end subroutine

  subroutine constant_sizes(a, b)
    integer, parameter :: n = 1500
    real(8) :: a(n, n), b(n, n)
    integer :: i, j, step
    ! CHECK: remark: tiled in time across 'step'
    ! CHECK-NEXT: applications.f90:[[#@LINE+1]]:
    do step = 1, 20
      do j = 2, n - 1
        do i = 2, n - 1
          b(i, j) = a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1)
        end do
      end do
      a(2:n - 1, 2:n - 1) = b(2:n - 1, 2:n - 1)
    end do
  end subroutine
end module
