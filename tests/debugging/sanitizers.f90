! RUN: %fortile -fopenmp -fsanitize=thread -O1 %s
! RUN: not ./a.out race 2>&1 | FileCheck %s --check-prefix=RACE
! RUN: ./a.out none 2>&1 | FileCheck %s --check-prefix=SOUND --implicit-check-not=Sanitizer --implicit-check-not=TSAN
! RUN: %fortile -fopenmp -fsanitize=address %s
! RUN: not ./a.out overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
! RUN: ./a.out none 2>&1 | FileCheck %s --check-prefix=SOUND --implicit-check-not=Sanitizer
program sanitized
  use omp_lib
  implicit none
  integer, allocatable :: bins(:), place(:)
  integer :: i, total
  integer(omp_lock_kind) :: lock
  character(8) :: what, text
  call get_command_argument(1, what)
  allocate (bins(100), source=0)
  place = [(merge(1, i, what == 'race'), i=1, 100)]
  if (what == 'overflow') place(7) = 101
  total = 0
  call omp_init_lock(lock)
  !$omp parallel num_threads(3) private(text)
  !$omp do
  do i = 1, 100
    ! RACE: ThreadSanitizer: data race
    ! RACE: #0 sanitized.omp_region {{.*}}sanitizers.f90:[[@LINE+3]]
    ! OVERFLOW: AddressSanitizer: heap-buffer-overflow
    ! OVERFLOW: #0 {{.*}}sanitizers.f90:[[@LINE+1]]
    bins(place(i)) = bins(place(i)) + 1
  end do
  !$omp do reduction(+: total)
  do i = 1, 100
    total = total + bins(101 - i)
  end do
  write (text, '(i0)') omp_get_thread_num()
  print '(a)', text
  call omp_set_lock(lock)
  total = total + 1
  call omp_unset_lock(lock)
  !$omp barrier
  !$omp critical
  total = total + 1
  !$omp end critical
  !$omp barrier
  !$omp single
  !$omp task depend(out: total) firstprivate(place)
  total = total + size(place)
  !$omp end task
  !$omp task depend(inout: total)
  total = total + 1
  !$omp end task
  !$omp taskwait
  !$omp taskloop reduction(+: total) num_tasks(9)
  do i = 1, 100
    total = total + bins(i)
  end do
  !$omp end single
  !$omp end parallel
  ! SOUND: total 307
  print '(a, i0)', 'total ', total
end program
