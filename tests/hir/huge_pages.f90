! The system is asked for huge pages for the whole pages of a large array, and for no other.
! RUN: %fortile -O2 %s -Wl,--wrap=madvise -o asks && ./asks | FileCheck %s --implicit-check-not=advice
! RUN: %fortile -O2 -fno-huge-pages %s -Wl,--wrap=madvise -o quiet && ./quiet | not grep advice

module watched
  use iso_c_binding
  integer(c_intptr_t) :: first = 0, last = 0
contains
  integer(c_int) function watch(start, bytes, advice) bind(c, name='__wrap_madvise')
    integer(c_intptr_t), value :: start, bytes
    integer(c_int), value :: advice
    print '(a, 3(1x, i0))', 'advice', advice, mod(start, 4096_8), mod(bytes, 4096_8)
    first = start
    last = start + bytes
    watch = -1
  end function
end module

program main
  use watched
  ! CHECK: small
  call try('small', 2**19 - 1, 1)
  ! CHECK: large
  ! CHECK-NEXT: advice 14 0 0
  call try('large', 513, 1025)
  ! CHECK: vast
  call try('vast', 2**27 + 1, 1)
  ! CHECK: whole pages apart
  call try('whole pages apart', 512, 1025)
contains
  subroutine try(name, n, m)
    character(*) :: name
    real(8), allocatable, target :: a(:, :)
    print '(a)', name
    first = 0
    allocate (a(n, m))
    if (first == 0) return
    if (any([first - loc(a), loc(a) + sizeof(a) - last]/4096 /= 0)) error stop 'too little'
    if (first < loc(a) .or. last > loc(a) + sizeof(a)) error stop 'too much'
  end subroutine
end program
