module premiums
  use ledgers
  implicit none
  type, extends(plain) :: premium
    integer :: rate = 5
  contains
    procedure :: fee => premium_fee
  end type
contains
  integer function premium_fee(self)
    class(premium), intent(in) :: self
    premium_fee = self%rate * self%plain%fee()
  end function
end module

program objects
  use premiums
  implicit none
  class(account), allocatable :: theirs, ours
  character(8) :: text

  call open_plain(theirs)
  select type (theirs)
  type is (plain)
  class default
    error stop 1
  end select
  allocate(premium :: ours)
  ours%entries = [100]
  ours = ours + 20
  if (theirs%balance() /= 9 .or. ours%balance() /= 115) error stop 2
  if (is_plain(ours) .or. .not. is_plain(theirs) .or. .not. extends_type_of(ours, theirs)) error stop 3
  write (text, '(dt)') ours
  if (text /= '115') error stop 4
  closed = 0
  deallocate(ours, theirs)
  if (closed /= 2) error stop 5
  if (elements(7) /= 1 .or. elements(reshape([1, 2, 3, 4, 5, 6], [2, 3])) /= 6) error stop 6
  if (width(pair(8)(2_8**40, 2_8**40 + 3)) /= 3) error stop 7
  print '(a)', 'ok'
end program
