subroutine s(sized)
  type box
    real, pointer :: p(:)
  end type
  type(box) held
  real, pointer :: p(:), grid(:, :)
  real, target :: t(4), one, sized(*)
  integer, target :: whole(4)
  real plain(4)
  plain => t  ! error: expected a pointer
  nullify (plain)  ! error: expected a pointer
  p => plain  ! error: a pointer can point only at a target or another pointer
  p => t([1, 2])  ! error: with no vector subscript
  p => whole  ! error: the target of 'p' must be real(4), not integer(4)
  p => one  ! error: must have rank 1, not 0
  p => sized  ! error: 'sized' has an assumed size
  grid(1:2, 1:2) => t
  grid(1:2, 1:) => t  ! error: expected bounds of one form for 2 dimensions
  grid(1:1, 1:1) => one  ! error: needs an array for its target
  held = box(t)
  held = box(plain)  ! error: only at a target
  held = box(grid)  ! error: must have rank 1, not 2
end
!---
real, pointer :: grid(:, :)
real, pointer, contiguous :: packed(:)
real, target :: t(5)
character(3), pointer :: word
character(:), pointer :: free
character(4), target :: text
grid(0:1, 1:3) => t  ! error: these bounds need a target of at least 6 elements, not 5
word => text  ! error: the target of 'word' must have length 3, not 4
word => text(2:)
free => text
grid => null(word)  ! error: must have rank 2, not 0
packed => t(::2)  ! error: the target of 'packed' must be contiguous
packed => t(2:2:2)
end
!---
subroutine undeclared_intrinsic
  implicit none
  procedure(real), pointer :: f
  f => cos
  f => iabs ! error: it must be a function that returns real(4)
end
!---
module initial_targets
  procedure(takes_real), pointer :: right => takes_real
  procedure(takes_real), pointer :: wrong => takes_integer ! error: 'wrong' cannot point at 'takes_integer'
  type table
    procedure(takes_real), pointer, nopass :: entry => takes_integer ! error: must be real(4), not integer(4)
  end type
contains
  subroutine takes_real(x)
  end
  subroutine takes_integer(n)
  end
end
