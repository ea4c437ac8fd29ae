!$omp do
do i = 1, 8
  !$omp barrier  ! error: put a 'parallel' between them
end do
end
!---
!$omp simd
do i = 1, 8
  !$omp flush  ! error: 'simd' may hold only
end do
!$omp teams
!$omp barrier  ! error: 'teams' may hold only
!$omp end teams
!$omp parallel
!$omp teams  ! error: 'teams' stands outside all constructs, or directly inside 'target'
!$omp end teams
!$omp distribute  ! error: 'distribute' stands directly inside 'teams'
do i = 1, 8
end do
!$omp ordered  ! error: 'ordered' needs an enclosing 'do'
!$omp end ordered
!$omp cancel do  ! error: this must stand directly inside 'do'
!$omp scan inclusive(x)  ! error: 'scan' needs an enclosing loop
!$omp end parallel
!$omp critical
!$omp critical  ! error: a thread would wait for the lock that it holds
!$omp end critical
!$omp end critical
!$omp do
do i = 1, 8
  !$omp ordered  ! error: it needs a 'do' with a plain 'ordered' clause
  !$omp end ordered
  !$omp ordered doacross(source:)  ! error: it needs a 'do' with 'ordered(n)'
end do
!$omp do ordered(1)
do i = 1, 8
  !$omp ordered doacross(sink: i - 1, j)  ! error: 'sink' takes 1 indices
  !$omp cancel do  ! error: cannot be cancelled
end do
end
