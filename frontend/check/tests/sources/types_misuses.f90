subroutine declarations
  dimension bare ! error: 'bare' needs bounds in parentheses
  real :: empty() ! error: expected array bounds in these parentheses
  integer, parameter :: lacking ! error: a named constant needs a value
  parameter (3) ! error: expected 'name = value'
  type, save :: kept ! error: a type can be 'public', 'private'
  end type
  type holder
    common /state/ x ! error: expected the declaration of a component
  end type
end
!---
module circle
  use circle ! error: module 'circle' uses itself
end
!---
subroutine values(n)
  integer, parameter :: many(20000000) = 1 ! error: a constant may have at most 10000000 elements
  character(20000000), parameter :: long = '' ! error: a constant may have at most 10000000 characters
  character(n) :: varying = '' ! error: has a value here, so it needs a constant length
  character(size=2) :: odd ! error: expected 'len=' or 'kind='
  integer(4) :: short ! error: a Cray pointer is an integer of 8 bytes
  pointer (short, pointee)
  real :: plain => null() ! error: only a pointer is initialised with '=>'
  real :: vast(100000, 100000, 100000) ! error: is larger than the limit of 64 TiB
end
subroutine numbered() bind(c, name=1) ! error: expected a character constant
end
function mixed() ! error: the results of entries must be alike
  character(3) :: word
  entry word() ! error: the results of entries must be alike
end
!---
subroutine labels
1 continue
1 continue ! error: the label 1 is used twice
  goto 2 ! error: no executable statement has the label 2
end
subroutine leaving(*)
  do i = 1, 2
    exit outer ! error: this is not inside a construct named 'outer'
  end do
  test: if (i > 1) then
    cycle test ! error: only a loop can be cycled
  end if test
  goto label ! error: no statement assigns a label to 'label'
  call leaving() ! error: this procedure has 1 alternate returns
end
!---
subroutine transfers
  open (1, file='a', file='b') ! error: 'file=' is given twice
  close (status='keep') ! error: this statement needs a unit
  close (1, recl=4) ! error: this is not a specifier of this statement
  print 7, x ! error: no format statement has the label 7
  print x, x ! error: a format is '*', a label or a character expression
end
!---
subroutine memory(a, text, p)
  real, allocatable :: a(:)
  character(:), allocatable :: text
  real, pointer :: p(:)
  allocate (a(2), status=i) ! error: 'status=' is not an option of this statement
  deallocate (a, stat=i, stat=j) ! error: 'stat=' is given twice
  allocate (character(:) :: text) ! error: the length to allocate is an expression or '*'
  allocate (a, source=p, mold=p) ! error: takes only one of a type, 'source=' and 'mold='
  allocate (a(:)) ! error: each dimension to allocate is 'upper' or 'lower:upper'
  p(1) => p ! error: expected 'lower:' or 'lower:upper'
end
!---
module expressions
  type cell
    real :: values(2)
    real, pointer :: link
  end type
  interface either
    module procedure one
  end interface
contains
  subroutine one(x)
  end
  subroutine wrong(cells, rest, small)
    type(cell) :: cells(2)
    real :: rest(*)
    integer(1) :: small
    intrinsic :: max
    call one(x, x) ! error: too many arguments: 'one' takes 1
    call one(x=x, x) ! error: each argument needs a keyword
    x = undeclared(1:2, 1) ! error: if this is meant as a subscript, the array is not declared
    x = one(x) ! error: 'one' is a subroutine
    x = one ! error: 'one' has no value
    call outside(either) ! error: 'either' is generic, so it needs arguments
    call outside(max) ! error: the intrinsic 'max' cannot be passed as an argument
    print *, [] ! error: an empty array constructor needs a type
    print *, [character(*) :: 'a'] ! error: the length of an array constructor is an expression
    cells(1) = cell(0, 1.0) ! error: a pointer component takes a target
    print *, cells%values ! error: only one part of a designator may be an array
    print *, cells%value ! error: has no component 'value'; did you mean 'values'?
    print *, abs(null(cells(1)%link)) ! error: needs data, and null() has none
    print *, present(x) ! error: needs an optional dummy argument
    print *, size(rest) ! error: an assumed-size array has no last extent
    cells = eoshift(cells, 1) ! error: 'eoshift' of a derived type needs a 'boundary'
    print *, reshape(rest(:4), [(1, i = 1, small)]) ! error: needs a constant size from 1 to 15
    small = 300_1 ! error: this number does not fit integer(1)
    small = 300 ! error: this value does not fit integer(1)
  end
end
!---
subroutine initial(n)
  real :: a(2), b(2)
  data a(3) /1/ ! error: a variable with constant subscripts within its bounds
  data (b(i), i = 1, n) /2 * 1/ ! error: the loops of a data statement need constant bounds
end
!---
subroutine contradicts
  real :: a(2), b(2)
  equivalence (a(1), b(1)), (a(1), b(2)) ! error: the equivalences of 'b' contradict each other
end
subroutine precedes
  real :: a(2) ! error: cannot extend a common block before its start
  common /state/ first
  equivalence (a(2), first)
end
!---
subroutine directives(a, n)
  real :: a(4)
  !$omp atomic
  x = y + 1 ! error: an atomic update must use the variable's old value
  !$omp parallel private(/absent/) ! error: there is no common block
  !$omp end parallel
  !$omp target map(mapper(absent), to: a) ! error: no such mapper is declared
  !$omp end target
  !$omp tile sizes(2, 2) ! error: 'tile' needs as many perfectly nested loops as it has sizes
  do i = 1, n
  end do
end
!---
program main
  entry other ! error: only an external or a module procedure can have an entry
end
!---
module sealed
  type handle
    integer, private :: number = 0
  end type
end
subroutine arguments(x, wide)
  use sealed
  real(8) :: wide
  external :: action
  half(y) = y / 2
  print *, half(1) ! error: the argument 'y' must be real(4), not integer(4)
  print *, half(wide), dsqrt(wide), dmax1(wide, x), dfloat(1), dim(x, x)
  print *, dsqrt(x) ! error: 'dsqrt' takes double precision; 'sqrt' takes every kind
  print *, iand(z'f0', z'3c') ! error: this constant has no type, and 'iand' gives it none
  print *, iand(z'f0', 60)
  print *, maskl(33) ! error: a mask of this kind has from 0 to 32 bits
  print *, storage_size(z'f0') ! error: and 'storage_size' gives it none
  print *, sizeof(action) ! error: cannot be a procedure
  call action(handle(3)) ! error: the component 'number' is private
  call action(handle())
end
