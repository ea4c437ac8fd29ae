!$omp do
do i = 1, 8
  !$omp barrier  ! error: put a 'parallel' between them
end do
end
