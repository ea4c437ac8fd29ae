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
