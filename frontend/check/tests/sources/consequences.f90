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
module objects
  implicit none
  type base
    type(holder), pointer :: owner
  end type
  type, extends(base) :: child
    real(2) :: own ! error: not supported: half precision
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
subroutine teams
  change team (own) ! error: not supported: teams of images
  end team
end
