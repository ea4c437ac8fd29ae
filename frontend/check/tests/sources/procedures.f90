module results
  interface
    character(*) function plain()
    end
  end interface
contains
  character(*) function word() ! error: has a result of assumed length, so it must be external
  end
end
recursive character(*) function again() ! error: must be neither pure, elemental nor recursive
end
function words() ! error: must return a scalar that is no pointer
  character(*) :: words(2)
end
character(*) function plain()
  plain = ''
end
!---
subroutine sized(fresh) ! error: intent(out) cannot give it its default values
  type preset
    real :: x = 1
  end type
  type(preset), intent(out) :: fresh(*)
end
subroutine copies(a) ! error: has an assumed size, so it cannot be passed by value
  real, value :: a(*)
end
!---
module mapping
  interface
    impure elemental subroutine report(x) ! error: the argument 'x' of an elemental procedure needs an intent
      real :: x
    end
  end interface
  procedure(twice), pointer :: chosen ! error: so it cannot be elemental
contains
  elemental real function twice(x)
    real, intent(in) :: x
    twice = 2 * x
  end
  subroutine apply
    intrinsic :: sin
    real :: typed
    call integrate(twice) ! error: 'twice' is elemental, so it cannot be passed
    call integrate(sin)
    call typed() ! error: 'typed' has a type, so it is no subroutine
  end
end
!---
module sizes
  integer :: shared
contains
  integer function next()
    next = 1
  end
  subroutine bounds(n, maybe, set, filled, given)
    integer, intent(in) :: n
    integer, optional :: maybe
    integer, intent(out) :: set, filled(:)
    integer :: local
    real :: fine(n, shared, size(filled), kind(maybe), merge(1, 2, present(maybe)))
    real :: a(maybe) ! error: 'maybe' is optional, so no bounds or length may depend on it
    real :: b(set) ! error: 'set' is intent(out), so it has no value yet
    real :: c(local) ! error: 'local' is a local variable
    real :: d(next()) ! error: 'next' is not pure, so it cannot be called in bounds or a length
    real :: given(local) ! warning: 'local' is a local variable
    local = 2
    block
      real :: later(local)
    end block
  contains
    subroutine inner
      real :: hosted(local)
    end
  end
end
