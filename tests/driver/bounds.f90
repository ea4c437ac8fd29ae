! RUN: %fortile -O3 -fcheck=bounds %s && ./a.out 0 | grep -x fine
! RUN: not --crash ./a.out 1 2>&1 | FileCheck %s --check-prefix=ELEMENT
! RUN: not --crash ./a.out 2 2>&1 | FileCheck %s --check-prefix=SECTION
! RUN: not --crash ./a.out 3 2>&1 | FileCheck %s --check-prefix=VECTOR
! RUN: not --crash ./a.out 4 2>&1 | FileCheck %s --check-prefix=TEXT
! RUN: not --crash ./a.out 5 2>&1 | FileCheck %s --check-prefix=ASSUMED
! RUN: not --crash ./a.out 6 2>&1 | FileCheck %s --check-prefix=LOOP
! RUN: %fortile -fbounds-check -fopenmp --offload-arch=cpu,spirv64 %s
! RUN: env FORTILE_DEVICE=cpu not --crash ./a.out 6 2>&1 | grep "subscript 1 of 'grid' is outside its bounds"
program bounds
  implicit none
  integer, allocatable :: grid(:, :)
  integer :: fault, i
  character(4) :: text

  call get_command_argument(1, text)
  read (text, *) fault
  allocate (grid(0:3, 2), source=0)
  grid(9:8, 1) = 1
  text(7:6) = ''
  ! ELEMENT: bounds.f90:[[@LINE+1]]): subscript 2 of 'grid' is 3, outside its bounds 1:2
  if (fault == 1) grid(0, 3 * fault) = 1
  ! SECTION: bounds.f90:[[@LINE+1]]): subscript 1 of 'grid' is 4, outside its bounds 0:3
  if (fault == 2) grid(0:5:fault, 1) = 1
  ! VECTOR: subscript 1 of 'grid' is -3, outside its bounds 0:3
  if (fault == 3) grid([1, -fault], 1) = 1
  ! TEXT: the end of a substring of 'text' is 5, outside its bounds 1:4
  if (fault == 4) text(2:fault + 1) = 'x'
  call set(grid, merge(0, 8, fault == 5))
  ! LOOP: bounds.f90:[[@LINE+3]]): subscript 1 of 'grid' is 4
  !$omp target teams distribute parallel do
  do i = 1, merge(4, 3, fault == 6)
    grid(i, 1) = i
  end do
  print '(a)', 'fine'
contains
  subroutine set(flat, at)
    integer :: flat(*), at
    ! ASSUMED: subscript 1 of 'flat' is 0, outside its bounds 1:*
    flat(at) = 1
  end subroutine
end program
