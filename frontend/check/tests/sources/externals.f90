real row(2)
call shaped(row)  ! error: 'shaped' needs an explicit interface: its argument 'v' has an assumed shape
call lenient(x)  ! error: its argument 'x' is optional
call each(x)  ! error: it is elemental
row = pair()  ! error: its result is an array
x = held()  ! error: its result is allocatable or a pointer
x = wide()  ! error: 'wide' is a function that returns real(8), but is used as a function that returns real(4)
call total(x)  ! error: but is used as a subroutine
call plain(x, row)
call plain(x, row(1))
call plain(x)  ! warning: 'plain' takes 2 arguments, not 1
call plain(i, row)  ! warning: the argument 'x' of 'plain' must be real(4), not integer(4)
call plain(x, x)  ! warning: must have rank 1, not 0
call chooses(*10)
10 end
subroutine shaped(v)
  real v(:)
end
subroutine lenient(x)
  optional x
end
elemental subroutine each(x)
  intent(in) x
end
function pair()
  real pair(2)
end
function held()
  pointer held
end
real(8) function wide()
end
function total(x)
end
subroutine plain(x, v)
  real v(*)
end
subroutine chooses(*)
end
!---
subroutine receives(plain)
  call plain(1, 2)
end
subroutine plain()
end
!---
interface
  subroutine agrees(v)
    real v(:)
  end
  subroutine differs(x)
  end
  subroutine returns()
  end
  function acts()
  end
end interface
end
subroutine agrees(w)
  real w(:)
end
subroutine differs(i)  ! warning: 'differs' differs from its interface: its argument 'i' must be real(4)
end
function returns()  ! warning: it must be a subroutine
end
subroutine acts()  ! warning: it must be a function
end
!---
subroutine aims(x)
  real, target :: x
end
subroutine watches(x)
  real, volatile :: x
end
subroutine locates(x)
  print *, loc(x)
end
subroutine caller
  call aims(x) ! error: its argument 'x' is a target, volatile or asynchronous
  call watches(x) ! error: needs an explicit interface
  call locates(x)
end
