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
  real, pointer :: gappy(:)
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
  call needs(x, gappy(1))  ! error: an element of one that may have gaps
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
!---
module m
  abstract interface
    subroutine pattern
    end
  end interface
contains
  subroutine takes(fixed, out, word, free, sized)
    real, optional :: fixed(2, 3)
    real, intent(out), optional :: out(:)
    character(4), optional :: word
    character(:), allocatable, optional :: free
    character(2), allocatable, optional :: sized
  end
  elemental subroutine add(total, a, b)
    real, intent(inout) :: total
    real, intent(in) :: a, b
  end
end
use m
real row(5), more(6)
real, allocatable :: any_size(:)
character(2), allocatable :: pair
character(:), allocatable :: text
call takes(row)  ! error: must have at least 6 elements, not 5
call takes(more)
call takes(out=row([1, 2]))  ! error: must have no vector subscript
call takes(word='abc')  ! warning: must have at least 4 characters, not 3
call takes(word='abc', free=pair)  ! error: must have a deferred length
call takes(sized=text)  ! error: must not have a deferred length
call takes(word='abcde', free=text, sized=pair)
call add(x, row, 1.0)  ! error: must be an array, since it is set for each element
call add(row([1, 2]), x, 1.0)
call add(any_size, row, more)  ! error: an extent of 6 where 5 is needed
call pattern  ! error: 'pattern' is an abstract interface
end
!---
module sequences
contains
  subroutine four(a)
    real :: a(4)
  end
  subroutine words(a)
    character(2) :: a(4)
  end
  subroutine resize(a)
    real, allocatable :: a(:)
  end
  function made()
    real, allocatable :: made(:)
  end
  subroutine caller(old)
    real :: table(3, 2), old(1)
    character(3) :: names(3)
    call four(table(3, 1))
    call four(table(1, 2)) ! error: must have at least 4 elements, not 3
    call four(old(1))
    call words(names)
    call words(names(2)) ! error: must have at least 8 characters, not 6
    call resize(made()) ! error: must be an allocatable variable
  end
end
