integer, parameter :: fixed = 0
real, allocatable :: a(:), grid(:, :)
character(:), allocatable :: text
real plain(2)
allocate (plain(2))  ! error: expected an allocatable or a pointer
deallocate (plain)  ! error: expected an allocatable or a pointer
allocate (grid(2))  ! error: expected bounds for 2 dimensions
allocate (a, source=1.0)  ! error: expected bounds for 1 dimensions
allocate (a, source=plain)
allocate (a(2), source=grid)  ! error: must be a scalar or have the rank of what is allocated
allocate (a(2), source=1)  ! error: this is real(4), so the statement must give that type, not integer(4)
allocate (real(8) :: a(2))  ! error: not real(8)
allocate (text)  ! error: a deferred length needs a type
allocate (a(2), stat=fixed)  ! error: expected a variable
end
!---
subroutine lengths(assumed)
  character(*), allocatable :: assumed
  character(4), allocatable :: fixed
  integer, allocatable :: numbers(:)
  allocate (character(*) :: assumed)
  allocate (character(4) :: assumed) ! error: must give the length '*' for an assumed length
  allocate (character(*) :: fixed) ! error: and only for that
  allocate (character(5) :: fixed) ! error: has length 4, so the statement must give that length, not 5
  allocate (numbers(2), numbers(3)) ! warning: names this twice
  deallocate (numbers, stat=numbers(1)) ! warning: cannot hold the outcome
end
