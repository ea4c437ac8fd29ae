subroutine similar(m, p, q, r)
  implicit none
  integer :: m, x, y, z
  real(8) :: p(m, m), q(m, m), r(m, m)
  do y = 1, m
    do x = 1, m
      q(y, x) = p(x, y) * 3 + 1
    end do
  end do
  print *, q(1, 1)
  do y = 1, m
    do z = 1, m
      do x = 1, m
        r(x, y) = r(x, y) + p(x, z) * q(z, y)
      end do
    end do
  end do
end subroutine
