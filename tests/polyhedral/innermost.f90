! Innermost loops over records, with ends that differ, and with searches and sequences.
! RUN: %fortile -O2 -march=x86-64-v3 -Rpass=polyhedral -c %s 2>&1 | FileCheck %s \
! RUN:   --implicit-check-not='{{transposed|run as one|run apart|jumps ahead|listed}}'

subroutine fluxes(n, u, f)
  real(8) :: u(5, n), f(5, n), speed, pressure
  ! CHECK: the records of 4 iterations transposed into vectors
  ! CHECK-NEXT: innermost.f90:[[@LINE+1]]:
  do i = n, 1, -1
    speed = u(2, i)/u(1, i)
    pressure = 0.4d0*(u(5, i) - (u(2, i)**2 + u(3, i)**2 + u(4, i)**2)/(2*u(1, i)))
    f(1, i) = u(2, i)
    f(2, i) = u(2, i)*speed + pressure
    f(3, i) = u(3, i)*speed
    f(4, i) = u(4, i)*speed
    f(5, i) = (u(5, i) + pressure)*speed
  end do
end subroutine

subroutine each_cell_needs_the_last(n, u)
  real(8) :: u(5, 0:n)
  do i = 1, n
    u(1, i) = (u(2, i)**2 + u(3, i)**2 + u(4, i)**2)/(2*u(5, i - 1))
    u(5, i) = sqrt(u(2, i)/u(1, i))/u(3, i)
  end do
end subroutine

subroutine damp(n, rows, u, r)
  integer :: rows
  real(8) :: u(rows, 0:n + 1), r(rows, n), padded(6, 100)
  common padded
  ! CHECK: loops 'm' and 'i' run as one
  ! CHECK-NEXT: innermost.f90:[[@LINE+1]]:
  do i = 1, n
    do m = 1, 5
      r(m, i) = r(m, i) - (u(m, i - 1) - 2*u(m, i) + u(m, i + 1))
    end do
  end do
  call output
  do i = 1, n
    do m = 1, 5
      r(m, i) = r(m, i) - 2*padded(m, i)
    end do
  end do
end subroutine

subroutine periodic(n, a, b)
  real(8) :: a(n), b(n)
  ! CHECK: the iterations near the ends run apart
  ! CHECK-NEXT: innermost.f90:[[@LINE+1]]:
  do i = 1, n
    b(i) = a(mod(i, n) + 1) - a(max(i - 1, 1))
  end do
  call output
  ! CHECK: the iterations near the ends run apart
  ! CHECK-NEXT: innermost.f90:[[@LINE+1]]:
  b = cshift(a, 1) - cshift(a, -1)
  call output
  do i = 1, n
    b(i) = a(mod(i, 2) + 1)
  end do
end subroutine

subroutine residual(n, old, new, worst, at)
  real(8) :: old(0:n + 1), new(n), worst
  integer :: at
  ! CHECK: innermost loop run in 4 lanes{{$}}
  ! CHECK-NEXT: innermost.f90:[[@LINE+1]]:
  do i = 1, n
    new(i) = (old(i - 1) + old(i + 1))/2
    worst = max(worst, abs(new(i) - old(i)))
  end do
  ! CHECK: innermost loop run in 4 lanes, with its updates in order
  ! CHECK-NEXT: innermost.f90:[[@LINE+1]]:
  at = maxloc(new, 1)
end subroutine

subroutine counts(n, a, worst)
  real(8) :: a(n), worst
  i = 1
  ! CHECK: innermost loop run in 4 lanes
  ! CHECK-NEXT: innermost.f90:[[@LINE+1]]:
  do while (i <= n)
    a(i) = 2*a(i)
    worst = max(worst, a(i))
    i = i + 1
  end do
end subroutine

subroutine draw(n, seed, x)
  integer(8) :: seed, state
  real(8) :: x(n)
  state = seed
  ! CHECK: each lane jumps ahead in a congruential sequence
  ! CHECK-NEXT: innermost.f90:[[@LINE+1]]:
  do i = 1, n
    state = iand(25214903917_8*state + 11, 2_8**48 - 1)
    x(i) = state*0.5d0**48
  end do
  call output
  do i = 1, n
    state = iand(25214903917_8*state + 11, 2_8**48 - 2)
    x(i) = state*0.5d0**48
  end do
  seed = state
end subroutine

subroutine reject(n, x, bins)
  real(8) :: x(n), bins(0:99)
  ! CHECK: the iterations that update listed first
  ! CHECK-NEXT: innermost.f90:[[@LINE+1]]:
  do i = 1, n
    if (x(i) >= 1) cycle
    k = int(sqrt(-log(x(i))))
    bins(k) = bins(k) + 1
  end do
end subroutine
