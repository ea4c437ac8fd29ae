module contraction_kernel
  implicit none
  integer, parameter :: dp = kind(1.0d0)
contains
  subroutine contract(n, t, u, r)
    integer, intent(in) :: n
    real(dp), intent(in) :: t(n, n, n), u(n, n)
    real(dp), intent(inout) :: r(n, n, n)
    integer :: k
    do k = 1, n
      call dgemm('n', 'n', n, n, n, 1.0_dp, t(1, 1, k), n, u, n, 1.0_dp, r(1, 1, k), n)
    end do
  end subroutine contract
end module contraction_kernel
