!$omp do schedule(dinamic)  ! error: 'schedule' takes static, dynamic, guided, auto, runtime; did you mean 'dynamic'?
do i = 1, 8
end do
end
!---
!$omp do collapse(3)  ! error: 'collapse(3)' needs 3 nested loops, but there are only 2; at most 2 is allowed here
do j = 1, 8
  do i = 1, 8
  end do
end do
end
!---
!$omp do
do i = 1, 8
  if (i == 4) exit  ! error: this branches out of an OpenMP 'do' loop
end do
end
!---
integer, save :: own
!$omp threadprivate(own)
!$omp do
do own = 1, 2  ! error: 'own' is threadprivate, but the index of this loop must not be
end do
!$omp do reduction(+: i)  ! error: 'i' is the loop's index, so it cannot be in 'reduction'
do i = 1, 2
end do
!$omp do ordered schedule(nonmonotonic: dynamic)  ! error: needs a monotonic schedule
do i = 1, 2
end do
!$omp simd simdlen(8) safelen(4)  ! error: 'simdlen' cannot exceed 'safelen'
do i = 1, 2
end do
!$omp do ordered(2)  ! error: no loop's bounds may depend on another's index
do i = 1, 2
  do j = 1, i
  end do
end do
!$omp do ordered(1) collapse(2)  ! error: must cover at least the collapsed loops
do i = 1, 2
  do j = 1, 2
  end do
end do
end
