module m
contains
  subroutine takes(i, r, v, a, p, o)
    integer, optional :: i
    real(8), optional :: r
    real, optional :: v(:)
    real, allocatable, optional :: a(:)
    real, pointer, optional :: p
    real, intent(out), optional :: o
  end
  subroutine needs(x, s)
    real x, s(2, *)
  end
  subroutine aims(p)
    real, pointer, intent(in) :: p
  end
end
subroutine caller(sized)
  use m
  real sized(*), grid(2, 2), row(4)
  real, target :: t
  call takes(1.0)  ! error: the argument 'i' of 'takes' must be integer(4), not real(4)
  call takes(r=1.0)  ! error: must be real(8), not real(4)
  call takes(v=grid)  ! error: must have rank 1, not 2
  call takes(v=sized)  ! error: cannot be an assumed-size array
  call takes(v=sized(:3), i=null())
  call takes(a=row)  ! error: must be allocatable
  call takes(p=t)  ! error: must be a pointer
  call takes(o=1.0)  ! error: must be a variable
  call needs(x)  ! error: the argument 's' of 'needs' is missing
  call needs(null(), row)  ! error: cannot be null()
  call needs(x, x)  ! error: must have rank 2, not 0
  call needs(x, row(2))
  call needs(x, sized)
  call aims(t)
  call aims(x)  ! error: must be a pointer or a target
end
!---
module m
contains
  pure integer function count_of(n)
    integer, intent(in) :: n
    count_of = n
  end
  subroutine s(x)
    real work(count_of(x))  ! error: must be integer(4), not real(4)
  end
end
