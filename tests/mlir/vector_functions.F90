! Prints the worst error of each function in a vectorised loop. An argument sets the number of rounds.
! RUN: cc -c %S/Inputs/units_off.c
! RUN: %fortile -O2 -DKIND=4 %s units_off.o && ./a.out | FileCheck %s
! RUN: %fortile -O2 -DKIND=8 %s units_off.o && ./a.out | FileCheck %s
! RUN: %fortile -O2 -DKIND=4 -march=native %s units_off.o && ./a.out | FileCheck %s
! RUN: %fortile -O2 -DKIND=8 -march=native %s units_off.o && ./a.out | FileCheck %s
! RUN: %fortile -O2 -DKIND=8 -march=x86-64-v3 -emit-llvm %s -o - | FileCheck %s --check-prefix=CODE
! CHECK: exp 0.
! CHECK-NEXT: log 0.
! CHECK-NEXT: sin 0.
! CHECK-NEXT: cos 0.
! CHECK-NEXT: pow 0.
! CHECK-NEXT: the flags agree
! CODE-DAG: call {{.*}} @fortile.exp.v4f64
! CODE-DAG: call {{.*}} @fortile.log.v4f64
! CODE-DAG: call {{.*}} @fortile.sin.v4f64
! CODE-DAG: call {{.*}} @fortile.cos.v4f64
! CODE-DAG: call {{.*}} @fortile.pow.v4f64
module functions
  implicit none
contains
  subroutine evaluate(function, n, x, y, z)
    integer :: function, n
    real(KIND) :: x(n), y(n), z(n)
    select case (function)
    case (1); z = exp(x)
    case (2); z = log(x)
    case (3); z = sin(x)
    case (4); z = cos(x)
    case (5); z = x**y
    end select
  end subroutine
end module

program vector_functions
  use functions
  use ieee_arithmetic
  implicit none
  interface
    real(8) function units_off(function, x, y, found, digits, least_exponent) bind(c)
      integer, value :: function, digits, least_exponent
      real(8), value :: x, y, found
    end function
  end interface
  integer, parameter :: n = 4096, w = KIND
  character(3), parameter :: names(5) = ['exp', 'log', 'sin', 'cos', 'pow']
  real(w) :: x(n), y(n), z(n), edges(24)
  real(8) :: worst
  integer :: function, round, rounds, i, j
  character(20) :: text

  rounds = 24
  call get_command_argument(1, text)
  if (text /= '') read (text, *) rounds
  edges(:12) = [0.0_w, 1.0_w, 2.0_w, 0.5_w, 87.5_w, 709.0_w, 1e-20_w, tiny(x), tiny(x)/8, huge(x), &
                ieee_value(x(1), ieee_positive_inf), ieee_value(x(1), ieee_quiet_nan)]
  edges(13:) = -edges(:12)
  call random_init(.true., .true.)
  do function = 1, 5
    worst = 0
    do round = 0, rounds
      call draw(round)
      call evaluate(function, n, x, y, z)
      do i = 1, n
        worst = max(worst, units_off(function, real(x(i), 8), real(y(i), 8), real(z(i), 8), digits(x), minexponent(x)))
      end do
    end do
    print '(a, f6.3)', names(function), worst
  end do

  ! A single element takes the scalar function.
  do function = 1, 5
    do i = 1, size(edges)
      do j = 1, size(edges)
        x(:256) = edges(i)
        y(:256) = edges(j)
        if (any(raised(256) .neqv. raised(1))) print *, names(function), x(1), y(1), raised(256), raised(1)
      end do
    end do
  end do
  print '(a)', 'the flags agree'
contains
  subroutine draw(round)
    integer :: round
    real(8) :: u(n), v(n)
    call random_number(u)
    call random_number(v)
    y = real(250*(v - 0.5d0)/4**mod(round/8, 4), w)
    select case (merge(-1, mod(round, 8), round == 0))
    case (-1)
      x = [(edges(mod(i, 24) + 1), i = 1, n)]
      y = [(edges(mod(i/24, 24) + 1), i = 1, n)]
    case (0); x = real(2*u, w)
    case (1); x = real(20*(u - 0.5d0), w)
    case (2); x = real(2.2d0*log(huge(x))*(u - 0.5d0), w)
    case (3); x = real(4d6*u, w)
    case (4); x = real(1 + (u - 0.5d0)*2**(-digits(x)*v), w)
    case (5); x = real(acos(0d0)*int(1d6**u), w)
    case (6); x = real(acos(0d0)*(int(100*u) + 0.45d0 + v/10), w)
    case (7); x = real(huge(x)**(2*u - 1), w)
    end select
  end subroutine

  function raised(count)
    integer :: count
    logical :: raised(4)
    call ieee_set_flag(ieee_all, .false.)
    call evaluate(function, count, x, y, z)
    call ieee_get_flag([ieee_usual, ieee_underflow], raised)
  end function
end program
