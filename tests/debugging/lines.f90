! REQUIRES: gdb
! RUN: printf 'counter = counter + 1\n' > step.h
! RUN: %fortile -g -fopenmp -I. %s
! RUN: gdb -batch -nx -ex 'break step.h:1' -ex run -ex backtrace a.out | FileCheck %s
! RUN: %fortile -g -O3 -fopenmp --offload-arch=cpu,spirv64 -I. %s && ./a.out | grep -x 8
program debugged
  implicit none
  integer :: counter, i
  counter = 0
  ! CHECK: #0 {{.*}}count_one {{.*}}step.h:1
  ! CHECK: #1 {{.*}}lines.f90:[[@LINE+3]]
  !$omp parallel do reduction(+: counter) num_threads(2)
  do i = 1, 8
    call count_one(counter)
  end do
  !$omp target map(tofrom: counter)
  counter = abs(counter)
  !$omp end target
  print '(i0)', counter
end program

subroutine count_one(counter)
  integer :: counter
  include 'step.h'
end subroutine
