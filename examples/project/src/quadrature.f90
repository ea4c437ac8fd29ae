module quadrature
  use omp_lib
  implicit none
contains
  ! The integral of 4 / (1 + x**2) from 0 to 1, by the midpoint rule.
  subroutine integrate(intervals, total, threads)
    integer, intent(in) :: intervals
    real(8), intent(out) :: total
    integer, intent(out) :: threads
    integer :: i
    total = 0
    threads = 0
    !$omp parallel do num_threads(2) reduction(+: total) reduction(max: threads)
    do i = 1, intervals
      total = total + 4 / (1 + ((i - 0.5d0) / intervals)**2) / intervals
      threads = max(threads, omp_get_thread_num() + 1)
    end do
  end subroutine
end module
