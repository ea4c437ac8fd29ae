subroutine conflicts(kept, copied, watched, started)
  real, save :: kept ! error: cannot be both a dummy argument and saved
  real, value, intent(inout) :: copied ! error: 'copied' cannot be both
  real, intent(in) :: watched
  volatile :: watched ! error: cannot be both intent(in) and volatile
  real, pointer :: started => null() ! error: cannot be both a dummy argument and given an initial value
  real, pointer, target :: both ! error: 'both' cannot be both
  real, parameter, save :: fixed = 1 ! error: 'fixed' cannot be both
  real, target :: aimed
  equivalence (aimed, other) ! error: cannot be both a target and equivalenced
  common /state/ shared
  save shared ! error: cannot be both in a common block and saved
  real :: twice(2) = 1
  data twice /2, 3/ ! error: cannot be both given an initial value and in a data statement
end
!---
function counted() result(count)
  integer :: count = 0 ! error: cannot be both a function's result and given an initial value
end
subroutine procedures(step)
  external :: step, solver
  intent(in) :: step ! error: is a procedure but no pointer, so it cannot be intent(in)
  target :: solver ! error: cannot be both a procedure and a target
  external :: norm
  external :: norm ! error: 'norm' is external already
  procedure(), pointer, save :: chosen
end
subroutine defined
  real, target :: square ! error: cannot be both a statement function and a target
  square(x) = x * x
end
!---
! What compilers overlook, or the standard allows.
subroutine harmless(pending, copied)
  real, asynchronous, intent(in) :: pending
  real, value, intent(in) :: copied
  real, save :: total = 0
  real :: partly(2)
  data partly(1) /1/
  data partly(2) /2/
  common /state/ shared
  save /state/
end
!---
module settings
  integer, public :: level
  private :: level ! error: cannot be both public and private
  integer, bind(c), pointer :: address ! error: cannot be both a pointer and bind(c)
  real, protected :: guarded
  equivalence (guarded, open) ! error: all protected, or none is
  real, private :: secret
  namelist /shown/ secret ! error: 'secret' is private, so its group must be too
  private :: hidden
  namelist /hidden/ secret
end
subroutine outside
  integer, protected :: guarded ! error: can be protected only in the specification part of a module
  integer, public :: shown ! error: can be public only in
  integer, bind(c) :: shared ! error: can be bind(c) only in
  save /absent/ ! error: no common statement here declares the block 'absent'
  equivalence (alone) ! error: at least two variables
end
!---
module binding
  abstract interface
    subroutine action() bind(c)
    end
  end interface
  external :: plain
  bind(c) :: plain ! error: the procedure 'plain' cannot be made bind(c) here
  procedure(action), bind(c, name="c_action") :: labelled
  procedure(action), pointer, bind(c, name="c_pointer") :: held ! error: so it has no name for C
end
!---
module operators
  interface operator(.plus.)
    real function plus(a, b)
      real, intent(in) :: a, b
    end
  end interface
end
subroutine renames
  use operators, operator(.add.) => operator(.plus.)
  use operators, operator(//) => operator(.plus.) ! error: between two defined operators
end
