! A NaN in a capture's output is matched by a NaN, and by nothing else.
! RUN: %fortile -O2 -fprofile-loops %s && env FORTILE_CAPTURE=captured ./a.out
! RUN: %fortile -O2 captured/*.f90 -o replay && ./replay captured/*.1.in captured/*.1.out 0
! RUN: sed 's/^field(i,j) = .*/field(i,j) = 1/' captured/*.f90 > wrong.f90 && %fortile -O2 wrong.f90 -o wrong
! RUN: not ./wrong captured/*.1.in captured/*.1.out 0 2>&1 | grep 'its output differs'
program p
  real :: field(200, 200)
  field = 0.5
  field(7, 9) = transfer(-1, 1.0)
  call double(field)
  print *, field(1, 1)
end program

subroutine double(field)
  real :: field(200, 200)
  do j = 1, 200
    do i = 1, 200
      field(i, j) = 2*field(i, j)
    end do
  end do
end subroutine
