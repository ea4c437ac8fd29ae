!$omp parallel num_threads(0)  ! error: must be positive
!$omp end parallel
end
!---
!$omp do collapse(0)  ! error: must lie between
do i = 1, 2
end do
end
!---
!$omp parallel private(/missing/)  ! error: no common block
!$omp end parallel
end
!---
external f
!$omp parallel private(f)  ! error: a procedure cannot be in 'private'
!$omp end parallel
end
!---
real a(2)
!$omp parallel private(a(1))  ! error: a part of a variable
!$omp end parallel
end
!---
integer, parameter :: n = 1
!$omp parallel private(n)  ! error: the named constant 'n'
!$omp end parallel
end
!---
!$omp target update to(x + 1)  ! error: an expression cannot be in
end
!---
integer(8) handle
!$omp target uses_allocators(traits(x): handle)  ! error: omp_alloctrait
!$omp end target
end
!---
!$omp parallel private(x) shared(x)  ! error: more than one data-sharing clause
!$omp end parallel
end
!---
!$omp parallel if(.true.) if(.false.)  ! error: only once
!$omp end parallel
end
!---
!$omp parallel private(x) allocate(y)  ! error: not made private here
!$omp end parallel
end
!---
!$omp parallel default(none)  ! error: needs a clause for: x
x = 1
!$omp end parallel
end
!---
!$omp parallel reduction(.and.: x)  ! error: there is no reduction
!$omp end parallel
end
!---
type t
real x
end type
type(t) v
!$omp parallel reduction(+: v%x)  ! error: can be reduced
!$omp end parallel
end
!---
!$omp declare reduction(odd: real: omp_out + omp_in)  ! error: subroutine
!$omp parallel reduction(odd: x)
!$omp end parallel
end
!---
!$omp declare mapper(real :: x) map(x)  ! error: only a derived type
end
!---
!$omp target update to(mapper(missing): x)  ! error: no such mapper
end
!---
type t
end type
!$omp declare mapper(own: t :: v) map(v)
!$omp target update to(mapper(own): x)  ! error: is not for real
end
