! The source of version_1.s, which a compiler of version 1 records made with -O2 -fopenmp --offload-arch=cpu,sm_80 -S.
integer function old_procedure(i)
  !$omp declare target
  integer :: work(100*i)
  work = i
  old_procedure = work(50*i)
end function

subroutine old_region(a)
  integer :: a(3)
  integer, external :: new_procedure
  !$omp target teams distribute parallel do
  do i = 1, 3
    a(i) = new_procedure(i)
  end do
end subroutine
