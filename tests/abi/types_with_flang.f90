! Each compiler's code uses the descriptors, the type information and the hidden lengths of the other's.
! REQUIRES: flang-22
! RUN: flang-22 -c %S/Inputs/shelves.f90 && %fortile %s shelves.o && ./a.out | FileCheck %s
! RUN: %fortile -c %S/Inputs/shelves.f90 && flang-22 -c %s -o main.o && %fortile main.o shelves.o && ./a.out | FileCheck %s
! RUN: %fortile -O2 %s shelves.o && ./a.out | FileCheck %s
! CHECK: ok
program p
  use shelves
  implicit none
  type(shelf), allocatable :: rack(:)
  type(shelf) :: model
  character(4), external :: word
  allocate (model%more(5))
  call make(rack, model)
  deallocate (model%more)
  if (any(rack%tag /= 7) .or. rack(3)%trays(2)%weights(2) /= 1.5 .or. allocated(rack(3)%more)) error stop 'defaults'
  if (rack(1)%more(2)%label /= 'new' .or. rack(1)%more(2)%extra /= 9 .or. size(rack(2)%more) /= 5) error stop 'parts'
  if (rack(3)%encode('A', 'xyz') /= 6503 .or. lengths(word, 'ab') /= 42) error stop 'lengths'
  print '(a)', 'ok'
end program

character(4) function word()
  word = 'abcd'
end function
