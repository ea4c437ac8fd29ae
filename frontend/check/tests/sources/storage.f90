subroutine blocks
  type loose
    real :: x
  end type
  type owning
    sequence
    real, allocatable :: values(:)
  end type
  type preset
    sequence
    real :: x = 1
  end type
  type pointing
    sequence
    real, pointer :: x
  end type
  type(loose) :: a ! error: is in a common block, so its type needs 'sequence' or 'bind(c)'
  type(owning) :: b ! error: cannot have an allocatable component
  type(preset) :: c ! error: cannot have default values
  type(pointing) :: d
  type(pointing) :: e ! error: is equivalenced, so its type cannot have a pointer component
  common /first/ a, /second/ b, /third/ c, /fourth/ d
  equivalence (e, x)
end
!---
subroutine overlaps
  integer :: whole(2) = [1, 2]
  integer :: part = 3 ! error: 'whole' and 'part' overlap, but have different initial values
  equivalence (whole(2), part)
  integer :: frame(2), left = 1, right = 2
  equivalence (frame(1), left), (frame(2), right)
end
!---
pure subroutine sneaks
  common /state/ level
  equivalence (level, local)
  local = 1 ! error: cannot change 'local', which is in a common block
end
