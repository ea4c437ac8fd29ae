! One fault draws one error, however often the program relies on what it spoils.
module passes_on
  use absent ! error: cannot find module 'absent'
  procedure(action), pointer :: chosen
contains
  subroutine fill
    table(1) = 0
  end
end
program user
  use passes_on, only: table
end
!---
module partial
end
program user
  use partial, only: table ! error: 'table' is not in module 'partial'
  table(1) = 0
end
!---
module parameters
  implicit none
  type matrix(precision) ! error: not supported: parameterised derived types
    integer, kind :: precision
    real(precision) :: values(2)
  end type
end
!---
module objects
  implicit none
  type base
    type(holder), pointer :: owner
  end type
  type, extends(base) :: child ! error: not supported: type extension
    real :: own
  end type
  type holder
    type(child) :: held
    real :: weight
  end type
contains
  subroutine visit(h, c)
    type(holder) :: h
    type(child) :: c
    h%weight = h%held%own + c%owner%weight
  end
end
!---
subroutine misspelt
  implicit none
  type point
    real(kind=dp) :: x ! error: 'dp' has no declared type
    real :: y
  end type
  type(point) :: p
  p%x = p%y
end
!---
module printing
  implicit none
  private :: write(formatted)
  interface write(formatted) ! error: not supported: defined input and output
  end interface
end
!---
subroutine ranks(a)
  select rank (a) ! error: not supported: assumed rank (select rank)
  rank (1)
    print *, a
  rank default
  end select
end
!---
subroutine teams
  change team (own) ! error: not supported: coarrays (teams)
  end team
end
