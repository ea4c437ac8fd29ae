! REQUIRES: gfortran
! RUN: gfortran -c %S/Inputs/gfortran.module.f90 -o module.o
! RUN: %fortile -O2 %s module.o -lgfortran && ./a.out | grep -x ok

! RUN: %python %S/Inputs/operators.py && gfortran -c operators.f90
! RUN: %fortile checks.f90 operators.o && ./a.out | grep -x ok

! What the two compilers lay out or pass in other ways is refused where it is used.
! DEFINE: %{refused} = > t.f90 && not %fortile -c t.f90 2>&1 | grep 'not supported: .*gfortran'
! RUN: printf 'use stations\nprint *, log\nend\n' %{refused}
! RUN: printf 'use stations\ntype(object) :: o\nend\n' %{refused}
! RUN: printf 'use stations\ninteger, allocatable :: x(:)\ncall grow(x)\nend\n' %{refused}
! RUN: printf 'use stations\nprint *, row(2)\nend\n' %{refused}
! RUN: printf 'use stations\ncall other(rename_all)\nend\n' %{refused}

! RUN: truncate -s 300 stations.mod && not %fortile -c %s 2>&1 | grep 'damaged module file of gfortran'
program caller
  use stations
  implicit none
  type(station) :: all(3)
  integer :: matrix(4, 3), i
  character(5) :: names(3) = 'kept'

  if (any(limits /= [-0.1d0, 1d300]) .or. title /= 'it''s "hot"' .or. turn /= (0.0, -1.5)) error stop 1
  if (all(1)%code /= 'none' .or. all(2)%days(1) /= 8 .or. summit%code /= 'top' .or. all(3) > summit) error stop 2
  all%height = [1, 2, 4]
  if (total(all%height) /= 7 .or. total(all(3:1:-2)%height, scale=2d0) /= 10) error stop 3
  matrix = reshape([(i, i = 1, 12)], shape(matrix))
  first = 9
  if (total(matrix(::2, 3:2:-1)) /= 32) error stop 4
  if (matrix(3, 3) /= -9) error stop 5
  call rename_all(names(::2), 3, 'summit')
  if (any(names /= ['sum ', 'kept', 'sum ']) .or. visits /= 4 .or. doubled(21) /= 42) error stop 6
  all(1) = 10
  if (all(1)%height /= 12.5d0) error stop 7
  print '(a)', 'ok'
end program
