! A real sum has the same bits in whatever order the groups and their threads run.
! RUN: %fortile -O2 -fopenmp --offload-arch=sm_90 %s
! RUN: env PTX_PROCESSORS=5 %ptx_on_cpu ./a.out > forward
! RUN: env PTX_PROCESSORS=5 PTX_REVERSE=1 %ptx_on_cpu ./a.out | diff forward -
! RUN: FileCheck %s < forward
! CHECK-COUNT-3: T
program repeatable_sums
  implicit none
  integer, parameter :: n = 30000
  real :: terms(n), total, bins(3)
  integer :: i
  terms = [(sin(real(i))*10.0**mod(i, 5), i = 1, n)]
  call report()
  !$omp target teams distribute parallel do reduction(+: total, bins)
  do i = 1, n
    total = total + terms(i)
    bins(1 + mod(i, 3)) = bins(1 + mod(i, 3)) + terms(i)
  end do
  call report()
  !$omp target teams loop reduction(+: total, bins)
  do i = 1, n
    total = total + terms(i)
    bins(1 + mod(i, 3)) = bins(1 + mod(i, 3)) + terms(i)
  end do
  call report()
  !$omp target teams distribute num_teams(50) reduction(+: total, bins)
  do i = 1, n
    total = total + terms(i)
    bins(1 + mod(i, 3)) = bins(1 + mod(i, 3)) + terms(i)
  end do
  call report()
contains
  subroutine report()
    logical, save :: has_run = .false.
    if (has_run) print '(l1, 4z9)', all(abs([total, sum(bins)] - sum(real(terms, 8))) < 5), total, bins
    total = 0; bins = 0; has_run = .true.
  end subroutine
end program
