subroutine s
goto 10  ! error: this jumps into a construct from outside it
do i = 1, 2
10 print *, i
  if (i > 1) goto 20
  !$omp parallel
  if (i > 1) goto 20  ! error: this branches out of an OpenMP 'parallel' region
  if (i > 1) cycle  ! error: branches out
  if (i > 1) return  ! error: branches out
  goto 30
30 continue
  !$omp end parallel
end do
20 end
