! RUN: %fortile -O3 -fcheck=bounds %s && ./a.out 0 | grep -x fine
! RUN: seq 8 | xargs -n 1 not --crash ./a.out 2>&1 | FileCheck %s
program shapes
  implicit none
  integer, allocatable :: three(:), four(:)
  real, allocatable :: square(:, :)
  integer :: fault
  character(4) :: text

  call get_command_argument(1, text)
  read (text, *) fault
  allocate (three(3), four(4), source=1)
  allocate (square(3, 3), source=1.0)
  three(:) = four(2:) + 1
  select case (fault)
  case (1)
    ! CHECK: shapes.f90:[[@LINE+1]]): the shapes of the two sides of this assignment differ
    three(:) = four
  case (2)
    ! CHECK: shapes.f90:[[@LINE+1]]): the shapes of the operands differ
    print *, sum(three + four)
  case (3)
    ! CHECK: the shapes of the arrays and the mask of this assignment differ
    where (four > 0) three = 0
  case (4)
    ! CHECK: the shapes of the arguments of 'sum' differ
    print *, sum(three, mask=four > 0)
  case (5)
    ! CHECK: the shapes of the factors of 'matmul' differ
    print *, matmul(square, real(four))
  case (6)
    ! CHECK: the vector of 'pack' is too short
    print *, pack(four, .true., three)
  case (7)
    ! CHECK: the source of 'reshape' has too few elements
    print *, reshape(three, [2, 2])
  case (8)
    ! CHECK: the lengths in this array constructor differ
    print *, [text(:fault - 6), text(:fault - 5)]
  end select
  print '(a)', 'fine'
end program
