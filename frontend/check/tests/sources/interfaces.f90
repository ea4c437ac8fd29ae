module m
  abstract interface
    real function curve(x)
      real, intent(in) :: x
    end
    pure subroutine step(v, n)
      real, intent(inout) :: v(:)
      integer, value :: n
    end
  end interface
contains
  subroutine plot(f)
    procedure(curve) f
  end
  subroutine run(s)
    procedure(step) s
  end
  subroutine hand_on(anything)
    external anything
  end
  real function fits(y)
    real, intent(in) :: y
  end
  real function loose(y)
  end
  real(8) function wide(y)
    real, intent(in) :: y
  end
  real function two(x, y)
  end
  real function whole(k)
  end
  function held(x)
    real, intent(in) :: x
    real, pointer :: held
  end
  subroutine impure_step(v, n)
    real, intent(inout) :: v(:)
    integer, value :: n
  end
  pure subroutine sized(v, n)
    real, intent(inout) :: v(*)
    integer, value :: n
  end
  pure subroutine square(v, n)
    real, intent(inout) :: v(:, :)
    integer, value :: n
  end
  pure subroutine by_reference(v, n)
    real, intent(inout) :: v(:)
    integer, intent(in) :: n
  end
end
use m
procedure(curve), pointer :: p
procedure(), pointer :: any_procedure
real, external :: elsewhere
external unknown
intrinsic sin
call plot(fits)
call plot(sin)
call plot(elsewhere)
call plot(loose)  ! warning: its argument 'y' must have intent(in)
call plot(wide)  ! error: must be a function that returns real(4), not a function that returns real(8)
call plot(two)  ! error: cannot be 'two': it must take 1 arguments, not 2
call plot(whole)  ! error: its argument 'k' must be real(4), not integer(4)
call plot(held)  ! error: its result must not be a pointer
call plot(curve)  ! error: it is only an abstract interface
call plot(1.0)  ! error: must be procedure
call run(impure_step)  ! error: it must be pure
call run(unknown)  ! error: and have an interface that says so
call run(sized)  ! error: its argument 'v' must have an assumed shape
call run(square)  ! error: must have rank 1, not 2
call run(by_reference)  ! error: its argument 'n' must be passed by value
call hand_on(wide)
p => fits
p => elsewhere
p => loose  ! warning: 'p' should not point at 'loose'
p => two  ! error: 'p' cannot point at 'two': it must take 1 arguments
p => sized  ! error: it must be a function that returns real(4), not a subroutine
any_procedure => fits
end
!---
procedure(free), pointer :: p
p => fixed  ! error: its argument 'text' must have a deferred length
contains
subroutine free(text)
  character(:), pointer :: text
end
subroutine fixed(text)
  character(3), pointer :: text
end
end
!---
module nesting
contains
  subroutine pair(a)
    real :: a(2)
  end
  subroutine triple(a)
    real :: a(3)
  end
  subroutine takes_pair(f)
    procedure(pair) :: f
  end
  subroutine takes_caller(f)
    procedure(caller) :: f
  end
  subroutine drives(g)
    procedure(takes_pair) :: g
  end
  subroutine caller
    call takes_pair(triple) ! error: its argument 'a' must have 2 elements, not 3
    call drives(takes_pair)
    call drives(takes_caller) ! error: its argument 'f' must have another interface
  end
end
!---
module intents
contains
  subroutine reads(x)
    real, intent(in) :: x
  end
  subroutine sets(x)
    real, intent(out) :: x
    x = 0
  end
  subroutine caller
    procedure(reads), pointer :: chosen
    chosen => sets ! error: its argument 'x' must have intent(in), not intent(out)
  end
end
