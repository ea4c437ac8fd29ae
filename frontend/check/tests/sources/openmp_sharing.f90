integer, save :: own
!$omp threadprivate(own)
!$omp parallel private(x)
!$omp do reduction(+: x)  ! error: 'x' is private in the team, so it cannot be in 'reduction'
do i = 1, 2
end do
!$omp do reduction(+: y) lastprivate(i)
do i = 1, 2
end do
!$omp single firstprivate(x)  ! error: it takes shared variables
!$omp end single
!$omp single
!$omp end single copyprivate(y)  ! error: 'y' is shared in the team
block
  real local
  !$omp single
  !$omp end single copyprivate(x, own, local)
end block
!$omp parallel
!$omp do reduction(+: x)
do i = 1, 2
end do
!$omp end parallel
!$omp end parallel
end
