program smooth
  implicit none
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: i, j, n
  n = 300 + command_argument_count()
  allocate (a(n, n), b(n, n))
  call random_number(a)
  do j = 1, n
    do i = 1, n
      b(j, i) = a(i, j) * 2
    end do
  end do
  if (any(b /= 2 * transpose(a))) error stop
end program
