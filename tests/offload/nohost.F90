! Only code that a device may run can call a procedure that has device_type(nohost).
! RUN: %fortile -fopenmp %s && ./a.out | FileCheck %s
! RUN: %fortile -fopenmp --offload-arch=cpu %s && ./a.out | FileCheck %s
! RUN: not %fortile -fopenmp -DHOST -c %s 2>&1 | FileCheck %s --check-prefix=HOST --implicit-check-not=error:
! RUN: not %fortile -fopenmp --offload-arch=cpu -DHOST -c %s 2>&1 \
! RUN:   | FileCheck %s --check-prefix=HOST --implicit-check-not=error:
module steps
contains
  integer function doubled(n)
    !$omp declare target device_type(nohost)
    doubled = 2 * n
  end function

  integer function called_by_region(n)
    called_by_region = doubled(n) + 1
  end function

  integer function on_either_side(n)
    !$omp declare variant(doubled) match(device={kind(nohost)})
    !$omp declare target
    on_either_side = n + n
  end function

#ifdef HOST
  integer function called_by_host(n)
    ! HOST: error: 'doubled' has device_type(nohost), so the host cannot call it
    ! HOST-NEXT: nohost.F90:[[@LINE+2]]:
    ! HOST: call it inside 'target', or declare it with device_type(any)
    called_by_host = doubled(n)
  end function
#endif
end module

program nohost
  use steps
  integer :: found(4)
  !$omp target map(from: found(:3))
  found(1) = doubled(1)
  found(2) = called_by_region(2)
  found(3) = on_either_side(3)
  !$omp end target
  found(4) = on_either_side(4)
#ifdef HOST
  !$omp parallel
  ! HOST: error: 'doubled' has device_type(nohost), so the host cannot call it
  ! HOST-NEXT: nohost.F90:[[@LINE+1]]:
  print *, doubled(5)
  !$omp end parallel
#endif
  ! CHECK: 2 5 6 8
  print '(4(1x, i0))', found
end program
