subroutine known(n, a, b, c)
  integer :: n, i, j, k
  real(8) :: a(n, n), b(n, n), c(n, n), t
  !$omp parallel do private(t)
  do j = 1, n
    do i = 1, n
      t = a(i, j) + 1
      b(i, j) = t * t
    end do
  end do
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
  print *, c(1, 1)
  do j = 2, n, 2
    k = 0
    do while (k < j)
      k = k + 1
      if (c(k, j) < 0) return
    end do
    if (j == n) print *, k
  end do
end subroutine

subroutine fused(n, a, b, c)
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n), c(n, n)
  do j = 1, n
    do i = 1, n
      b(i, j) = a(i, j) * 2
    end do
  end do
  do j = 1, n
    do i = 1, n
      c(i, j) = b(i, j) + a(i, j)
    end do
  end do
end subroutine

program nests
  real(8) :: a(100, 100) = 1, b(100, 100), c(100, 100) = 0
  integer :: i
  call known(100, a, b, c)
  c = -1d9
  call known(100, a, b, c)
  call fused(100, a, b, c)
  !$omp parallel num_threads(2)
  !$omp do
  do i = 1, 100
    a(i, 1) = a(i, 2) * 3
  end do
  !$omp barrier
  !$omp end parallel
  !$omp target teams distribute parallel do map(tofrom: b)
  do i = 1, 100
    b(i, 1) = i
  end do
end program
