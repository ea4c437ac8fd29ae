! RUN: %fortile -fcheck=all %s
! RUN: ./a.out none | grep -x ' done'
! DEFINE: %{fails} = not --crash ./a.out
! RUN: %{fails} element 2>&1 | grep "checks.f90:25.*'a' is not allocated"
! RUN: %{fails} whole 2>&1 | grep "'a' is not allocated"
! RUN: %{fails} scalar 2>&1 | grep "'p' is not associated"
! RUN: %{fails} store 2>&1 | grep "'p' is not associated"
! RUN: %{fails} component 2>&1 | grep "'holder.next' is not associated"
! RUN: %{fails} item 2>&1 | grep "'a' is not allocated"
! RUN: %{fails} argument 2>&1 | grep "'a' is not allocated"
! RUN: %{fails} subscript 2>&1 | grep "subscript 1 of 'holder.numbers' is 3"
! RUN: %{fails} step 2>&1 | grep "the step of a loop is zero"
! RUN: %{fails} shapes 2>&1 | grep "the shapes of .* differ"
type :: node
  integer :: key = 0, numbers(2) = 0
  type(node), pointer :: next => null()
end type
type(node) :: holder
integer, allocatable :: a(:), b(:)
integer, pointer :: p => null(), q => null()
class(node), allocatable :: many(:); character(12) :: what
call get_command_argument(1, what)
n = command_argument_count()
b = [1, 2]
if (what == 'element') a(1) = 0
if (what == 'whole') n = sum(a)
if (what == 'scalar') n = p + 1
if (what == 'store') p = 1
if (what == 'component') n = holder%next%key
if (what == 'item') print *, a
if (what == 'argument') call take(a)
if (what == 'subscript') holder%numbers(n + 2) = 0
if (what == 'shapes') b(:n) = b
do i = 1, 2, merge(0, n, what == 'step')
end do
! None of these needs the data.
q => p
if (allocated(a) .and. a(1) > 0) stop 1
if (associated(holder%next) .or. associated(p, q)) stop 2
if (.not. same_type_as(many, holder)) stop 3
call take(b, a)
a = b
print *, 'done'
contains
  subroutine take(needed, spare)
    integer :: needed(:)
    integer, optional :: spare(:)
    if (present(spare)) spare = needed
  end subroutine
end
