subroutine bits(i, long)
  integer(8) :: long
  i = ibset(i, 32) ! error: the argument 'pos' of 'ibset' must lie between 0 and 31, not at 32
  long = ibset(long, 32)
  i = ishft(i, -33) ! error: between -32 and 32
  i = ishft(i, -32) + shiftl(i, 32) + ibits(i, 0, 32)
  i = shiftr(i, -1) ! error: between 0 and 32
  i = dshiftl(i, i, 33) ! error: the argument 'shift' of 'dshiftl' must lie between 0 and 32
  i = ishftc(i, 5, 4) ! error: the argument 'shift' of 'ishftc' must lie between -4 and 4
  i = ibits(i, 30, 3) ! error: the argument 'len' of 'ibits' must lie between 0 and 2
  call mvbits(i, 0, 8, i, 28) ! warning: the argument 'len' of 'mvbits'
end
!---
subroutine arrays(table, names, text, chosen)
  real :: table(2, 3)
  character(4) :: names(3), text
  logical :: chosen
  text = repeat(text, -1) ! warning: must be at least 0, not -1
  text = repeat('ab', -1) ! error: must be at least 0, not -1
  text = merge(text, 'no', chosen) ! error: the argument 'fsource' of 'merge' must have length 4, not 2
  names = eoshift(names, 1, '-') ! error: must have length 4, not 1
  table = cshift(table, [1, 2]) ! warning: must have an extent of 3 where it has 2
  table = cshift(table, [1, 2], dim=2)
  print *, unpack(table(:, 1), [.true., .true., .true.], 0.0) ! warning: for each of the 3 that the mask chooses
  print *, reshape(table, [2, 4]) ! warning: must have at least 8 elements, not 6
  print *, reshape(table, [2, 4], pad=[0.0])
  print *, transfer(table, names(:)(1:0)) ! error: must have elements of at least one byte
  text = names(1)(2:5) ! error: the characters 2:5 are not all within this string
  text = names(1)(7:6)
end
!---
subroutine addresses(plain, aimed, seed, maybe)
  use iso_c_binding
  real :: plain
  real, target :: aimed(2)
  real, pointer :: p
  integer :: seed(8), n
  integer, optional :: maybe
  type(c_ptr) :: address
  print *, associated(p, plain) ! error: must be a pointer or a target
  print *, associated(p, aimed) ! error: must have the type and the rank of the pointer
  print *, associated(p, aimed(1))
  address = c_loc(plain) ! error: the argument 'x' of 'c_loc' must be a variable that is a target
  address = c_loc(aimed)
  call random_seed(n, seed) ! error: takes at most one argument
  call random_seed(maybe, seed)
end
