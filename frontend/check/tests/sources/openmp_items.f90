subroutine s(sized, n, row)
  use omp_lib
  integer, intent(in) :: n
  real sized(*), row(3)
  integer, save :: own
  !$omp threadprivate(own)
  !$omp parallel private(own)  ! error: 'own' is threadprivate, so it cannot be in 'private'
  !$omp end parallel
  !$omp target map(own)  ! error: is threadprivate, so it cannot be in 'map'
  !$omp end target
  !$omp target update to(row([1, 2]))  ! error: has a vector subscript
  !$omp parallel firstprivate(sized)  ! error: has an assumed size
  !$omp end parallel
  !$omp single
  !$omp end single copyprivate(sized)  ! error: has an assumed size
  !$omp parallel copyin(x)  ! error: 'x' is not threadprivate
  !$omp end parallel
  !$omp sections lastprivate(n)  ! error: 'n' is intent(in)
  !$omp end sections
  !$omp sections lastprivate(conditional: row)  ! error: is not a plain scalar
  !$omp end sections
  !$omp simd linear(x)  ! error: is not a scalar integer
  do i = 1, 2
  end do
  !$omp task detach(i)  ! error: is not of kind omp_event_handle_kind
  !$omp end task
  !$omp taskwait depend(depobj: i)  ! error: is not of kind omp_depend_kind
  !$omp depobj(i) destroy  ! error: expected one scalar variable of kind omp_depend_kind
end
