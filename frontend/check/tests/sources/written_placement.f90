module nothing
end
subroutine late_use
  integer :: n
  use nothing ! error: this statement comes too late
end
subroutine late_implicit
  integer :: n
  implicit real (a-z) ! error: the order is 'use', 'import', 'implicit'
end
subroutine mixed
  use nothing
  implicit integer (a)
  parameter (n = 1)
1 format (i5)
  implicit real (b)
  real :: x
  parameter (m = 2)
end
!---
subroutine repeated
  implicit none
  implicit none ! error: at most one 'implicit none'
end
subroutine contradicted
  implicit real (x)
  implicit none ! error: allows no other implicit statement
end
subroutine overlapping
  implicit real (a-h)
  implicit integer (h-n) ! error: the letter 'h' has a type already
end
subroutine externals_only
  implicit none (external)
  implicit real (a-z)
end
!---
module holder
  twice(x) = 2 * x ! error: a module cannot hold executable statements or statement functions
1 format (i5) ! error: a module cannot hold a format
  interface
    subroutine declared
      print *, 1 ! error: an interface body cannot hold executable statements
    end
  end interface
end
block data start
  common /state/ level
  namelist /shown/ level ! error: block data cannot hold a namelist group
  data level /1/
  data stray /2/ ! error: 'stray' is in none
end
subroutine nested
  private ! error: a procedure cannot hold 'public' or 'private'
  block
    common /state/ level ! error: a block construct cannot hold a common block
  end block
end
!---
pure impure subroutine torn ! error: cannot be both pure and impure
end
subroutine gives() result(value) ! error: is a subroutine, so it has no result
end
elemental subroutine mapped() bind(c) ! error: cannot be both elemental and bind(c)
end
subroutine branching(*) bind(c) ! error: cannot have an alternate return
end
subroutine host
contains
  subroutine inner() bind(c, name="inner") ! error: so it has no name for C
  end
  subroutine callback() bind(c)
  end
end
!---
subroutine constructs
  real :: part
  do concurrent (i = 1:4) local(part) shared(part) ! error: 'part' is an index or has a locality already
  end do
  print *, z'ff' ! error: this constant has no type
  associate (bits => z'ff') ! error: this constant has no type
  end associate
  print *, int(z'ff')
end
!---
module definitions
  type real ! error: has the name of an intrinsic type
  end type
  type, bind(c) :: doubly ! error: cannot be both bind(c) and a sequence type
    sequence
    integer :: n
  end type
  type, abstract :: packed ! error: can be neither bind(c) nor a sequence type
    sequence
    integer :: n
  end type
end
!---
module objects
  type, abstract :: shape
  end type
  type record
    sequence
    class(shape), pointer :: form ! error: cannot be polymorphic in a bind(c) or sequence type
  end type
  type(shape) :: concrete ! error: is abstract, so only 'class' may name it
  class(shape) :: loose ! error: must be allocatable, a pointer or a dummy argument
  class(record), pointer :: closed ! error: so 'class' cannot name it
  class(absent), pointer :: unknown ! error: 'absent' is not a derived type
end
