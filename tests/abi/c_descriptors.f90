! RUN: cc -I%llvm/include/flang -c %S/Inputs/descriptors.c
! RUN: %fortile -O2 %s descriptors.o && ./a.out | grep -x ok
program c_descriptors
  use iso_c_binding
  implicit none
  interface
    real(c_double) function add_up(x) bind(c)
      import
      type(*), intent(in) :: x(..)
    end function
    subroutine make_name(name) bind(c)
      character(:), allocatable, intent(out) :: name
    end subroutine
    subroutine make_levels(levels) bind(c)
      integer, allocatable, intent(out) :: levels(:)
    end subroutine
    integer function last_of_every_other() bind(c)
    end function
  end interface
  real(c_double) :: field(3, 2) = reshape([1, 2, 3, 4, 5, 6], [3, 2])
  character(:), allocatable :: name
  integer, allocatable :: levels(:)

  if (add_up(field(2, 2)) /= 5 .or. add_up(field(3, :)) /= 9 .or. add_up(field(3:1:-2, :)) /= 14) error stop 1
  if (add_up([1, 2]) /= -1) error stop 2
  call make_name(name)
  if (name /= 'ozone' .or. len(name) /= 5) error stop 3
  levels = [0]
  call make_levels(levels)
  if (lbound(levels, 1) /= -1 .or. any(levels /= [7, 8, 9])) error stop 4
  if (last_of_every_other() /= 5) error stop 5
  print '(a)', 'ok'
end program

integer function last_of(x) bind(c)
  integer, intent(in) :: x(:)
  last_of = x(size(x))
end function
