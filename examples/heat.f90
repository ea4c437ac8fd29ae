! Heat spreads through a square plate from its warm edge.
program heat
  implicit none
  integer, parameter :: n = 1000, steps = 200
  real(8), allocatable :: now(:, :), next(:, :)
  integer :: i, j, step

  allocate (now(0:n + 1, 0:n + 1), source=0d0)
  now(:, 0) = 100
  next = now
  do step = 1, steps
    !$omp parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        next(i, j) = (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1))/4
      end do
    end do
    !$omp parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        now(i, j) = next(i, j)
      end do
    end do
  end do
  print '(a, f8.5)', 'mean temperature', sum(now(1:n, 1:n))/n**2
end program heat
