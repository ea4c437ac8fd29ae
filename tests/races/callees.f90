! Elements that a callee finds through its arguments, and calls through bindings.
! RUN: %fortile -fopenmp -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning
module callees
  real :: field(1000)
  type :: counter
    integer :: calls = 0, resets = 0
  contains
    procedure :: count => count_plainly
    procedure :: reset => reset_plainly
  end type
  type, extends(counter) :: special
  contains
    procedure :: count => count_twice
    procedure :: reset => reset_safely
  end type
contains
  subroutine count_plainly(self)
    class(counter) :: self
    self%calls = self%calls + 1
  end subroutine
  subroutine count_twice(self)
    class(special) :: self
    self%calls = self%calls + 2
  end subroutine
  subroutine reset_plainly(self)
    class(counter) :: self
    self%resets = 0
  end subroutine
  subroutine reset_safely(self)
    class(special) :: self
    !$omp atomic write
    self%resets = 0
  end subroutine
  subroutine smooth(i, by)
    integer :: i, by
    field(i) = field(i - by)
  end subroutine
  subroutine sweep(a, j, by)
    integer :: j, by
    real :: a(0:, :)
    a(:, j) = a(:, j - by)
  end subroutine
  subroutine sweep_rows(a, rows, j, by)
    integer :: rows, j, by, i
    real :: a(rows, *)
    do i = 1, rows
      a(i, j) = a(i, j - by)
    end do
  end subroutine
  subroutine set_pair(pair)
    real :: pair(2)
    pair(1) = 0
    pair(2) = 0
  end subroutine

  subroutine racy(n, a, b, c, d, object)
    real :: a(n, n), b(n, n), d(n + 1)
    real, allocatable :: c(:, :)
    class(counter) :: object
    !$omp parallel do
    do i = 2, n
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'field': i = 2 writes field(2), which i = 3 reads
      call smooth(i, 1)
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'a': i = 2 writes a(1, 2), which i = 3 reads
      call sweep(a, i, 1)
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'b': i = 2 writes b(1, 2), which i = 3 reads
      call sweep_rows(b, n, i, 1)
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'c': i = 2 writes an element of c, which i = 3 reads
      call sweep(c, i, 1)
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'd': i = 3 writes d(3), which i = 2 writes
      call set_pair(d(i))
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'object': i = 2 writes object%calls, which i = 3 reads
      call object%count
    end do
  end subroutine

  subroutine sound(n, a, b, d, object)
    real :: a(n, n), b(n, n), d(2*n)
    class(counter) :: object
    !$omp parallel do
    do i = 2, n, 2
      call smooth(i, 1)
      call sweep(a, i, 1)
      ! With half as many rows, its column 2*i - 1 starts the caller's column i.
      call sweep_rows(b, n/2, 2*i - 1, 0)
      b(1, i + 1) = 0
      call set_pair(d(i))
      call object%reset
    end do
  end subroutine
end module
