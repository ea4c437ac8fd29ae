! RUN: %fortile -fopenmp %s && ./a.out 1 | grep Inf
! RUN: %fortile -O3 -fopenmp -ffpe-trap=invalid,zero,overflow %s -ffast-math 2>&1 | grep "'-ffast-math' has no effect"
! RUN: ./a.out | grep '0\.5'
! RUN: not --crash ./a.out 1
program traps
  implicit none
  real :: x(64), y(64)
  integer :: i

  x = [(2 * mod(i, 2), i = 1, 64)]
  y = 0
  where (x /= 0) y = 1 / x
  !$omp parallel do num_threads(2)
  do i = 1, 64
    if (i == 64 .and. command_argument_count() > 0) y(i) = 1 / x(i)
  end do
  print '(f9.1)', maxval(y)
end program
