! RUN: %fortile -fopenmp -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning
subroutine racy(n, a, x, y)
  integer :: n, i
  real :: a(n), x, y
  !$omp parallel
  !$omp single
  !$omp task depend(out: x)
  ! CHECK: [[@LINE+1]]:3: warning: data race on 'x': one task writes x, which another reads; {{.*}} depend(in: x)
  x = 1
  !$omp end task
  !$omp task depend(out: y)
  ! CHECK: [[@LINE+1]]:3: warning: data race on 'y'{{.*}}; wait for the task with 'taskwait'
  y = x
  !$omp end task
  a(1) = y
  !$omp taskwait
  do i = 2, n
    !$omp task firstprivate(i) depend(out: a(i))
    ! CHECK: [[@LINE+1]]:5: warning: data race on 'a': one task writes a(2), which another reads
    a(i) = a(i - 1)
    !$omp end task
  end do
  !$omp end single
  !$omp end parallel
end subroutine

subroutine grandchild(x)
  !$omp task shared(x)
  !$omp task shared(x)
  ! CHECK: [[@LINE+1]]:3: warning: data race on 'x'
  x = 1
  !$omp end task
  !$omp end task
  !$omp taskwait
  x = x + 1
end subroutine

subroutine outlived
  real :: local
  !$omp task shared(local)
  ! CHECK: [[@LINE+1]]:3: warning: data race on 'local': a task may use it after it has ceased to exist
  local = 1
  !$omp end task
end subroutine

recursive integer function fibonacci(n) result(total)
  integer :: n, first, second
  total = n
  if (n < 2) return
  !$omp task shared(first)
  first = fibonacci(n - 1)
  !$omp end task
  !$omp task shared(second)
  second = fibonacci(n - 2)
  !$omp end task
  !$omp taskwait
  total = first + second
end function

subroutine sound(n, a, x, y, z)
  integer :: n, i
  real :: a(n), x, y, z
  !$omp parallel
  !$omp single
  !$omp task depend(out: x)
  x = 1
  z = 1
  !$omp end task
  !$omp task depend(in: x) depend(out: y)
  y = x
  !$omp end task
  !$omp task depend(in: y)
  z = y
  !$omp end task
  !$omp taskwait depend(in: y)
  x = 2
  !$omp taskgroup
  do i = 2, n
    !$omp task firstprivate(i) depend(in: a(i - 1)) depend(out: a(i))
    a(i) = a(i - 1)
    !$omp end task
  end do
  !$omp end taskgroup
  !$omp task if(.false.)
  x = a(2)
  !$omp end task
  a(2) = x
  !$omp end single
  !$omp end parallel
end subroutine
