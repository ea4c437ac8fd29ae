! What a polymorphic component owns is freed, and so is what each element of an array component owns.
! REQUIRES: gfortran
! RUN: %fortile %s && env LD_PRELOAD=liblsan.so.0 ./a.out 2>&1 | count 0
module families
  implicit none
  type cell
    integer, allocatable :: values(:)
  end type
  type base
  end type
  type, extends(base) :: grid
    type(cell) :: cells(2, 0:2)
    class(*), allocatable :: extras(:)
  contains
    final :: finish
  end type
  type box
    class(base), allocatable :: item
  end type
contains
  impure elemental subroutine finish(self)
    type(grid), intent(inout) :: self
    if (size(self%cells(2, 2)%values) /= 3) error stop
  end subroutine

  subroutine work(replaced)
    type(box), intent(out) :: replaced
    type(box) :: boxes(2)
    class(base), allocatable :: many(:)
    type(grid) :: model
    model%cells = cell([1, 2, 3])
    model%extras = [cell([4]), cell([5, 6])]
    boxes(2)%item = model
    boxes(1) = boxes(2)
    boxes = boxes(2:1:-1)
    allocate(many(3), source=model)
    many = many(:2)
    replaced = boxes(1)
  end subroutine
end module

use families
block
  type(box) :: one
  call work(one)
  call work(one)
end block
end
