module m
  integer, target :: total
contains
  subroutine noisy
  end
  pure subroutine s(x, kept, p)
    real, intent(inout) :: x
    real, intent(in), target :: kept
    real, pointer, intent(in) :: p
    integer, pointer :: q
    real, pointer :: r
    character(8) text
    common /block/ shared
    x = total + shared
    total = 1  ! error: a pure procedure cannot change 'total', which is a variable of a module
    shared = 1  ! error: which is in a common block
    p = 1  ! error: cannot change 'p', which is intent(in)
    q => total  ! error: cannot point at 'total'
    r => kept  ! error: cannot point at 'kept'
    associate (alias => total)
      alias = 1  ! error: cannot change 'total'
    end associate
    call noisy  ! error: 'noisy' is not pure, so it cannot be called in a pure procedure
    x = elsewhere(x)  ! error: 'elsewhere' is not pure
    call random_number(x)  ! error: 'random_number' is not pure
    call mvbits(1, 0, 1, i, 0)
    print *, x  ! error: a pure procedure may read and write only internal files
    write (text, *) x
    if (x > 1) stop  ! error: may stop only by 'error stop'
    if (x > 2) error stop
    block
      integer :: count = 0  ! error: cannot save 'count'
    end block
  contains
    pure subroutine inner
      x = 1  ! error: which is a variable of its host
    end
    subroutine careless  ! error: 'careless' must be pure, since its host is
    end
  end
  pure function f(p, n)
    real, pointer :: p
    integer, value :: n
    n = 1
    p = 1  ! error: which is an argument of a function
    f = 1
  end
end
!---
pure function f(x)  ! error: the argument 'x' of a pure function needs intent(in) or 'value'
  real :: start = 0  ! error: an initial value implies 'save'
  real, parameter :: one = 1
end
pure subroutine s(x)  ! error: of a pure subroutine needs an intent or 'value'
end
pure subroutine t(callback)  ! error: needs an interface that says 'pure'
  external callback
end
elemental subroutine e(v)  ! error: in an elemental procedure, 'v' must be a scalar variable
  real, intent(in) :: v(2)
end
impure elemental subroutine shows(x)
  real, intent(in) :: x
  print *, x
end
!---
real a(3)
do concurrent (i=1:number())
  a(i) = sqrt(a(i))
  print *, i
  if (i == 1) cycle
  call update(a(i))  ! error: 'update' is not pure, so it cannot be called in 'do concurrent'
  if (i == 2) exit  ! error: this branches out of a 'do concurrent'
  do j = 1, 2
    if (j == i) exit
  end do
end do
forall (i=1:3) a(i) = next()  ! error: cannot be called in 'forall'
forall (i=1:3, next() > 0) a(i) = 0  ! error: cannot be called in 'forall'
end
!---
module links
  type link
    real, pointer :: to
  end type
contains
  pure subroutine ties(given, tied)
    real, target, intent(in) :: given
    type(link), intent(out) :: tied
    tied = link(given) ! error: cannot point at 'given', which is intent(in)
  end
end
