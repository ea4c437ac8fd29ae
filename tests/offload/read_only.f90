! Only what no thread can set goes through the read-only cache.
! RUN: %fortile -O2 -fopenmp --offload-arch=sm_80 --offload-device-only -S %s -o - | FileCheck %s
module kernels
contains
  pure real(8) function doubled(x)
    real(8), intent(in) :: x
    doubled = 2*x
  end function

  subroutine bump(x)
    real(8) :: x
    x = x + 1
  end subroutine

  ! CHECK-LABEL: .entry {{.*}}plain
  ! CHECK-DAG: ld.global.nc.b64
  ! CHECK-DAG: ld.global.b32
  subroutine plain(a, b)
    real :: a(:)
    real(8) :: b(:)
    !$omp target teams loop
    do i = 1, size(a)
      a(i) = a(i) + doubled(b(i) + 1)
    end do
  end subroutine

  ! CHECK-LABEL: .entry {{.*}}set_by_callee
  ! CHECK-NOT: .nc
  subroutine set_by_callee(a, b)
    real(8) :: a(:), b(:)
    !$omp target teams loop
    do i = 1, size(a)
      call bump(b(i))
      a(i) = b(i)
    end do
  end subroutine

  ! CHECK-LABEL: .entry {{.*}}through_pointers
  ! CHECK-NOT: .nc
  subroutine through_pointers(a, b)
    real(8), pointer :: a(:), b(:)
    !$omp target teams loop
    do i = 1, size(a)
      a(i) = b(i)
    end do
  end subroutine

  ! CHECK-LABEL: .entry {{.*}}given_twice
  ! CHECK-NOT: .nc
  subroutine given_twice(a, b)
    real(8) :: a(9), b(9)
    !$omp target teams loop
    do i = 1, 9
      a(i) = 2*b(i)
    end do
  end subroutine

  subroutine in_place(a)
    real(8) :: a(9)
    call given_twice(a, a)
  end subroutine

  ! CHECK-LABEL: .entry {{.*}}reduced_first
  ! CHECK-NOT: .nc
  subroutine reduced_first(a, total)
    real(8) :: a(:), total
    !$omp target map(total)
    !$omp parallel do reduction(+: total)
    do i = 1, size(a)
      total = total + i
    end do
    a = total
    !$omp end target
  end subroutine
end module
