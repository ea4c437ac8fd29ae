module m
  interface same
    module procedure first, second
  end interface
  interface by_keyword
    module procedure real_integer, integer_real
  end interface
  interface by_count
    module procedure first, real_integer, by_rank, holds, points
  end interface
  interface by_optional
    module procedure first, lenient
  end interface
contains
  subroutine first(x)
  end
  subroutine second(y)  ! error: a reference to 'same' cannot tell 'second' from 'first'
  end
  subroutine real_integer(x, i)
  end
  subroutine integer_real(i, x)  ! error: both by position and by keyword
  end
  subroutine by_rank(x)
    real x(:)
  end
  subroutine holds(x)
    real, allocatable :: x(:, :)
  end
  subroutine points(x)
    real, pointer :: x(:, :)
  end
  subroutine lenient(x, y)  ! warning: cannot tell 'lenient' from 'first'
    optional y
  end
end
!---
module one
  interface g
    module procedure a
  end interface
contains
  subroutine a(x)
  end
end
module other
  interface g
    module procedure b
  end interface
contains
  subroutine b(x)
  end
end
use one
use other
end
!---
module m
  type t
  end type
  interface operator(*)
    module procedure left, right, again, reals, ranks, lonely, acts, sets
  end interface
  interface assignment(=)
    module procedure from_real, converts, backwards, lonely_subroutine
  end interface
contains
  real function left(x, v)
    intent(in) x, v
    type(t) v
  end
  real function right(v, x)
    intent(in) x, v
    type(t) v
  end
  real function again(w, y)  ! error: cannot tell 'again' from 'right'
    intent(in) y, w
    type(t) w
  end
  real function reals(x, y)  ! error: 'reals' may define only what has no intrinsic meaning
    intent(in) x, y
  end
  real function ranks(x, y)
    real, intent(in) :: x(:), y(:, :)
  end
  real function lonely(v)  ! error: must have one argument for each operand
    type(t), intent(in) :: v
  end
  subroutine acts(v, w)  ! error: defines an operator, so it must be a function
    type(t), intent(in) :: v, w
  end
  real function sets(v, w)  ! error: its arguments must be intent(in)
    type(t), intent(out) :: v, w
  end
  subroutine from_real(v, x)
    type(t), intent(out) :: v
    real, intent(in) :: x
  end
  subroutine converts(i, x)  ! error: may define only what has no intrinsic meaning
    intent(out) i
    intent(in) x
  end
  subroutine backwards(v, i)  ! error: it must set its first argument and only read its second
    type(t), intent(in) :: v
    intent(out) i
  end
  subroutine lonely_subroutine(v)  ! error: it must be a subroutine with two arguments
    type(t), intent(out) :: v
  end
end
!---
interface g
  subroutine a(x)
    type node
      sequence
      real value
      type(node), pointer :: next
    end type
    type(node) x
  end
  subroutine b(x)
    type node
      sequence
      integer value
      type(node), pointer :: next
    end type
    type(node) x
  end
  subroutine c(x)  ! error: cannot tell 'c' from 'a'
    type node
      sequence
      real value
      type(node), pointer :: next
    end type
    type(node) x
  end
end interface
end
