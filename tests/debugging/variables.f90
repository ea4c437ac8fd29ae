! REQUIRES: gdb
! RUN: %fortile -g %s
! RUN: sed -n 's/^ *! gdb: //p' %s > commands
! RUN: gdb -batch -nx -x commands a.out | FileCheck %s
! RUN: %fortile -g -O1 %s && ./a.out && %fortile -g -O3 %s && ./a.out
module state
  implicit none
  type :: node
    integer :: key = 3
    real(8), allocatable :: weights(:)
    character(4) :: tag = 'leaf'
    type(node), pointer :: next => null()
  end type
  real :: scale = 2.5
  integer, allocatable :: counts(:)
contains
  subroutine inspect(shaped, explicit, n, word)
    integer, intent(in) :: shaped(0:), n, explicit(n, 2)
    character(*), intent(in) :: word
    ! gdb: break inspect
    ! gdb: run
    ! gdb: print shaped
    ! CHECK: = (1, 3, 5)
    ! gdb: print shaped(1)
    ! CHECK: = 3
    ! gdb: print explicit(3, 2) + n
    ! CHECK: = 9
    ! gdb: print word
    ! CHECK: = 'hello'
    ! gdb: print counts
    ! CHECK: = (7, 8)
    ! gdb: print state::scale
    ! CHECK: = 2.5
    if (n < 0) print *, shaped, explicit, word
  end subroutine
end module

program variables
  use state
  implicit none
  integer, target :: a(6) = [1, 2, 3, 4, 5, 6]
  integer, pointer :: every_other(:)
  real(8), allocatable :: grid(:, :), unallocated(:)
  character(:), allocatable :: text
  type(node), target :: first, second
  complex :: z
  logical :: flag
  integer :: in_common(2)
  common /block/ in_common

  allocate (grid(-1:0, 2), source=0.5d0)
  every_other => a(2::2)
  first%weights = [1d0, 2d0]
  first%next => second
  second%key = 4
  text = 'deferred'
  counts = [7, 8]
  in_common = [11, 12]
  z = (1, -2)
  flag = .true.
  block
    integer :: inner
    inner = 21
    call inspect(a(1::2), a, 3, 'hello')
  end block
  ! gdb: up
  ! gdb: print a(2:4)
  ! CHECK: = (2, 3, 4)
  ! gdb: print every_other
  ! CHECK: = (2, 4, 6)
  ! gdb: whatis grid
  ! CHECK: = real(kind=8), allocatable (-1:0,2)
  ! gdb: print grid(-1, 2)
  ! CHECK: = 0.5
  ! gdb: print unallocated
  ! CHECK: = <not allocated>
  ! gdb: print text
  ! CHECK: = 'deferred'
  ! gdb: print first
  ! CHECK: = ( key = 3, weights = (1, 2), tag = 'leaf', next = 0x
  ! gdb: print first%next%key
  ! CHECK: = 4
  ! gdb: print z
  ! CHECK: = (1,-2)
  ! gdb: print flag
  ! CHECK: = .TRUE.
  ! gdb: print in_common
  ! CHECK: = (11, 12)
  ! gdb: print inner
  ! CHECK: = 21
end program
