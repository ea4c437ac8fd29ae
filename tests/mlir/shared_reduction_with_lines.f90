! Two procedures share the declaration of a reduction, which must belong to the debugging scope of neither.
! RUN: %fortile -g -O2 -fopenmp %s && ./a.out | grep -x 110
subroutine evenly(total)
  integer :: total
  !$omp parallel do reduction(+: total)
  do i = 1, 10
    total = total + i
  end do
end subroutine

subroutine in_chunks(total)
  integer :: total
  !$omp parallel do schedule(static, 3) lastprivate(last) reduction(+: total)
  do i = 1, 10
    last = i
    total = total + i
  end do
end subroutine

n = 0
call evenly(n)
call in_chunks(n)
print '(i0)', n
end
