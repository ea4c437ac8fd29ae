! Subscripts that are not affine, parts of strings and numbers, and associate names.
! RUN: %fortile -fopenmp -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning
subroutine racy(n, m, a, b, c, where, text, z)
  integer :: n, m, i, j, k, where(n)
  real :: a(n), b(*), c(:, :), work(100)
  character(20) :: text
  complex :: z
  !$omp parallel do private(k)
  do i = 2, n
    do j = 1, m
      k = where(j)
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'a': i = 2 writes an element of a, which i = 3 reads
      a(k) = a(k) + 1
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'b': i = 2 writes an element of b, which i = 3 reads
      b(i*m + j) = b((i - 1)*m + j)
    end do
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'work': i = 2 writes work(2)
    work(2:) = i
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'text'
    text(1:3) = 'abc'
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'z'
    z%re = z%re + 1
  end do
  !$omp parallel do
  do i = 1, n
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'a': with n = 10, i = 2 writes a(2), which i = 1 reads
    a(i) = a(mod(i, n) + 1)
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'b': i = 1 writes b(1), which i = 2 reads
    b(i) = b(max(i - 1, 1))
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'c'
    c(where(i), 1) = sum(c)
  end do
  !$omp parallel do
  do i = 1, n, 16
    do j = i, min(i + 16, n)
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'a': i = 1 writes a(17), which i = 17 writes
      a(j) = 0
    end do
    ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'work'
    forall (j=1:100) work(j) = i
  end do
  associate (v => c(:, 1))
    !$omp parallel do
    do i = 2, n
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'v'
      v(i) = v(i - 1)
    end do
  end associate
  !$omp parallel do
  do i = 2, n
    associate (column => c(:, i))
      ! CHECK: :[[@LINE+1]]:{{.*}} warning: data race on 'c': i = 2 writes c(3, 2), which i = 3 reads
      column(3) = c(3, i - 1)
    end associate
  end do
end subroutine

subroutine sound(n, m, a, b, c, where, text, z)
  integer :: n, m, i, j, k, where(n)
  real :: a(n), b(*), c(9, n), own(9)
  character(20) :: text
  complex :: z
  !$omp parallel do private(k)
  do i = 1, n
    k = where(i)
    a(k) = a(k) + 1
    do j = 1, m
      b(i*m + j) = 2*b(i*m + j)
    end do
    text(i:i) = 'a'
    c(where(i):where(i + 1), 1) = 0
  end do
  !$omp parallel do
  do i = 1, n, 16
    do j = i, min(i + 15, n)
      a(j) = 0
    end do
  end do
  !$omp parallel sections
  z%re = 1
  c(:4, 1) = 0
  !$omp section
  z%im = 1
  c(5:, 1) = 0
  !$omp end parallel sections
  !$omp parallel do private(own)
  do i = 2, n
    associate (column => c(2:, i), mine => own)
      mine = 0
      column(3) = c(3, i - 1)
    end associate
  end do
end subroutine
