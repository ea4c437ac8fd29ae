module gemm_columns_kernel
  implicit none
  integer, parameter :: dp = kind(1.0d0)
contains
  subroutine multiply(a, b, c)
    real(dp), contiguous, intent(in) :: a(:, :), b(:, :)
    real(dp), contiguous, intent(inout) :: c(:, :)
    call dgemm('n', 'n', size(c, 1), size(c, 2), size(a, 2), 1.0_dp, a, size(a, 1), b, size(b, 1), 1.0_dp, c, size(c, 1))
  end subroutine multiply
end module gemm_columns_kernel
