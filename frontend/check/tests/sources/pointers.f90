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
