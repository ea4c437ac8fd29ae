module ledgers
  implicit none
  integer :: closed = 0

  type, abstract :: account
    integer, allocatable :: entries(:)
  contains
    procedure(amount), deferred :: fee
    procedure :: balance, deposit, show
    generic :: operator(+) => deposit
    generic :: write(formatted) => show
  end type
  type, extends(account) :: plain
  contains
    procedure :: fee => plain_fee
    final :: close_plain
  end type
  type pair(k)
    integer, kind :: k
    integer(k) :: left, right
  end type

  abstract interface
    integer function amount(self)
      import :: account
      class(account), intent(in) :: self
    end function
  end interface
  interface
    module integer function elements(x)
      integer, intent(in) :: x(..)
    end function
  end interface
contains
  integer function balance(self)
    class(account), intent(in) :: self
    balance = sum(self%entries) - self%fee()
  end function
  function deposit(self, sum) result(new)
    class(account), intent(in) :: self
    integer, intent(in) :: sum
    class(account), allocatable :: new
    allocate(new, source=self)
    new%entries = [self%entries, sum]
  end function
  subroutine show(self, unit, kind, list, status, message)
    class(account), intent(in) :: self
    integer, intent(in) :: unit, list(:)
    character(*), intent(in) :: kind
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    write (unit, '(i0)', iostat=status, iomsg=message) self%balance()
  end subroutine
  integer function plain_fee(self)
    class(plain), intent(in) :: self
    plain_fee = 1
  end function
  subroutine close_plain(self)
    type(plain), intent(inout) :: self
    closed = closed + 1
  end subroutine
  subroutine open_plain(new)
    class(account), allocatable, intent(out) :: new
    allocate(plain :: new)
    new%entries = [10]
  end subroutine
  logical function is_plain(any)
    class(*), intent(in) :: any
    select type (any)
    type is (plain)
      is_plain = .true.
    class default
      is_plain = .false.
    end select
  end function
  integer function width(both)
    type(pair(8)), intent(in) :: both
    width = int(both%right - both%left)
  end function
end module

submodule (ledgers) counting
contains
  module procedure elements
    elements = size(x)
  end procedure
end submodule
