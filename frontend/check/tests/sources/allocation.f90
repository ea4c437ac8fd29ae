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
