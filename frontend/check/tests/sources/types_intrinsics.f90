real, allocatable :: free(:), grid(:, :)
real a(2)
print *, mod(1)  ! error: is missing
print *, sin(1)  ! error: cannot be integer
print *, sum(1.0)  ! error: must be an array
print *, repeat('a', [1])  ! error: must be a scalar
print *, allocated(a)  ! error: needs an allocatable
call move_alloc(free, grid)  ! error: same type and rank
print *, sum(a, dim=2)  ! error: 'dim' must lie between
print *, transpose(a)  ! error: ranks of the arguments
print *, reshape(a, int(free))  ! error: constant size
print *, matmul([.true.], grid)  ! error: do not go together
call random_number(1.0)  ! error: variable
end
!---
use iso_c_binding
type(c_ptr) address
real, pointer :: p(:)
call c_f_pointer(address, p)  ! error: 'shape' is given for an array pointer
end
!---
intrinsic cpu_time
print *, cpu_time(x)  ! error: function
end
!---
print *, present(x)  ! error: optional dummy argument
end
!---
subroutine s(a)
real a(*)
print *, size(a)  ! error: no last extent
end
