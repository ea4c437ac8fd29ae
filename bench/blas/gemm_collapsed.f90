module gemm_collapsed_kernel
  implicit none
  integer, parameter :: dp = kind(1.0d0)
contains
  subroutine multiply(n, a, b, c)
    integer, intent(in) :: n
    real(dp), intent(in) :: a(n, n), b(n, n)
    real(dp), intent(inout) :: c(n, n)
    call dgemm('n', 'n', n, n, n, 1.5_dp, a, n, b, n, 0.5_dp, c, n)
  end subroutine multiply
end module gemm_collapsed_kernel
