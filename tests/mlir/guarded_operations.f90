! Each guard keeps its operation from raising a flag, and loops with guards are still vectorised.
! RUN: %fortile -O0 %s && ./a.out | FileCheck %s
! RUN: %fortile -O2 %s && ./a.out | FileCheck %s
! RUN: %fortile -O3 -march=native -fno-polyhedral %s && ./a.out | FileCheck %s
! RUN: %fortile -O3 -march=native %s && ./a.out | FileCheck %s
! RUN: %fortile -O2 -march=x86-64-v3 -emit-llvm %s -o - | FileCheck %s --check-prefix=CODE
! CHECK-NOT: raises
! CHECK: done
module guarded
  implicit none
contains
  ! CODE-LABEL: define {{.*}}Pquotients(
  ! CODE: fdiv {{.*}}<4 x double>
  subroutine quotients(n, x, y)
    integer :: n
    real(8) :: x(n), y(n)
    where (x /= 0) y = y/x
  end subroutine

  ! CODE-LABEL: define {{.*}}Pfunctions(
  ! CODE: @fortile.log.v4f64
  subroutine functions(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n)
    do i = 1, n
      y(i) = 0
      if (x(i) > 0) y(i) = log(x(i)) + sqrt(x(i))
    end do
  end subroutine

  subroutine nested(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n)
    do i = 1, n
      if (x(i) >= 0) then
        y(i) = 3*x(i)
        if (x(i) /= 0) y(i) = 1/x(i)
      end if
    end do
  end subroutine

  subroutine products(n, x, y)
    integer :: n
    real(8) :: x(n), y(n)
    where (x < 1d100) y = 3*x*x + 1
  end subroutine

  subroutine conversions(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n)
    do i = 1, n
      y(i) = 0
      if (x(i) < 1d9) y(i) = int(x(i)) + real(x(i), 4)
    end do
  end subroutine

  subroutine comparisons(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n)
    do i = 1, n
      y(i) = 0
      if (x(i) == x(i)) then
        if (x(i) > 1) y(i) = max(x(i), 3d0)
      end if
    end do
  end subroutine

  subroutine safe_divisors(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n), d
    y = 1/merge(x, 1d0, x /= 0)
    do i = 1, n
      d = x(i)
      if (d == 0) d = 1
      y(i) = y(i) + 2/d
    end do
  end subroutine

  elemental real(8) function inverse(x)
    real(8), intent(in) :: x
    inverse = 1/x
  end function

  subroutine inlined(n, x, y)
    integer :: n
    real(8) :: x(n), y(n)
    y = 0
    where (x /= 0) y = inverse(x)
  end subroutine

  subroutine unrolled(n, x, y)
    integer :: n, i, k
    real(8) :: x(n), y(n), s
    do i = 1, n
      s = 0
      if (x(i) /= 0) then
        do k = 1, 2
          s = s + k/x(i)
        end do
      end if
      y(i) = s
    end do
  end subroutine

  subroutine invariant(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n), d
    d = x(2)
    do i = 1, n
      if (x(i) > 100) call record(y(i), 1/d)
    end do
    do i = 1, n
      if (x(i) > 100) y(i) = y(i)*(2/d)
    end do
  end subroutine

  subroutine record(to, from)
    real(8), volatile :: to
    real(8) :: from
    to = from
  end subroutine

  subroutine no_iterations(n, x, y)
    integer :: n, i, j
    real(8) :: x(n), y(n), d
    d = x(2)
    do j = 1, n
      do i = 1, int(x(j)) - 100
        y(i) = y(i)*(1/d)
      end do
    end do
  end subroutine

  subroutine early_exit(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n)
    do i = 1, n
      if (x(i) == 0) exit
      if (1/x(i) > 100) exit
    end do
    y(1) = i
  end subroutine

  ! CODE-LABEL: define {{.*}}Pouter_loop(
  ! CODE: fdiv {{.*}}<4 x double>
  subroutine outer_loop(n, x, y)
    integer :: n, i, j
    real(8) :: x(n), y(n), s
    do i = 1, n
      s = 0
      do j = 1, n
        if (x(i) /= x(j)) s = s + 1/(x(i) - x(j))
      end do
      y(i) = s
    end do
  end subroutine

  ! The conversion comes before the exit, but after that of the iteration before.
  subroutine unrolled_exit(n, x, y)
    integer :: n, i, p
    real(8) :: x(n), y(n), s, t
    do i = 1, n
      s = x(i)
      do p = 1, 4
        t = int(s)
        if (t == 0) exit
        s = s/t + 0.5d0
      end do
      y(i) = s + p
    end do
  end subroutine

  subroutine short_vectors(n, x, y)
    integer :: n
    real(8) :: x(n), y(n)
    real(4), save :: a(2) = 3, b(2) = 5
    a(1) = a(1)/b(1)
    a(2) = a(2)/b(2)
    b = b + 1
    y(1) = y(1)/x(1)
    y(2) = y(2)*x(2)
  end subroutine

  ! The rows past the edge of a register tile must not overflow.
  subroutine padded_product(n, x, y)
    integer :: n
    real(8) :: x(n), y(n), a(n - 3, n), b(n, n - 3), c(n - 3, n - 3)
    a = 1d-300
    b = x(2)
    c = matmul(a, b)
    y(1) = c(1, 1)
  end subroutine

  ! The dependence allows two lanes, and the other two of the register repeat a NaN.
  subroutine half_registers(n, x, y)
    integer :: n
    real(8) :: x(n), y(n)
    real(4) :: a(n), b(n + 2)
    a = real(x, 4)
    b = 1
    call limit(n, a, b)
    y = a
  contains
    subroutine limit(n, a, b)
      integer :: n, i
      real(4) :: a(n), b(n + 2), s, t
      do i = 1, n
        s = (b(i) + 1)/(1 + abs(a(i)))
        t = a(i)
        if (s > t) t = min(s/2/abs(s - t), 0.5)
        if (s < -0.5) cycle
        a(i) = s + t
        b(i + 2) = t/2
      end do
    end subroutine
  end subroutine
end module

program guarded_operations
  use guarded
  use ieee_arithmetic
  implicit none
  call try('quotients', quotients, 0d0)
  call try('functions', functions, -1d0)
  call try('functions of zero', functions, 0d0)
  call try('nested', nested, 0d0)
  call try('products', products, 1d300)
  call try('conversions', conversions, 1d300)
  call try('comparisons', comparisons, ieee_value(1d0, ieee_quiet_nan))
  call try('safe divisors', safe_divisors, 0d0)
  call try('inlined', inlined, 0d0)
  call try('unrolled', unrolled, 0d0)
  call try('invariant', invariant, 0d0)
  call try('no iterations', no_iterations, 0d0)
  call try('early exit', early_exit, 0d0)
  call try('outer loop', outer_loop, 0d0)
  call try('unrolled exit', unrolled_exit, 0d0)
  call try('short vectors', short_vectors, 0d0)
  call try('padded product', padded_product, 1d308)
  call try('half registers', half_registers, 0d0)
  print '(a)', 'done'
contains
  subroutine try(name, work, hazard)
    character(*) :: name
    procedure(quotients) :: work
    real(8) :: hazard, x(128), y(128)
    logical :: raised(4)
    x = 2
    x(2::3) = hazard
    y = 5
    call ieee_set_flag(ieee_all, .false.)
    call work(size(x), x, y)
    call ieee_get_flag([ieee_usual, ieee_underflow], raised)
    if (any(raised) .or. any(y /= y)) print *, name, ' raises ', raised
  end subroutine
end program
