! Parentheses hold for the wide kinds too, where the processor fuses and where sums may be regrouped.
! RUN: %fortile -O3 -march=x86-64-v3 -DKIND=10 -c %s
! RUN: %fortile -O3 -march=x86-64-v3 -DKIND=16 -c %s
! RUN: %fortile -O3 -march=native -DKIND=10 %s && ./a.out | FileCheck %s
! RUN: %fortile -O3 -march=native -DKIND=16 %s && ./a.out | FileCheck %s
! RUN: %fortile -O3 -march=native -ffast-math -DKIND=10 %s && ./a.out | FileCheck %s
! RUN: %fortile -O3 -march=native -ffast-math -DKIND=16 %s && ./a.out | FileCheck %s
! CHECK: T T T 108
program wide
  real(KIND), volatile :: given(2) = [1 + epsilon(real(1, KIND)), epsilon(real(1, KIND))/4]
  real(KIND) :: near, small, x(8)
  complex(KIND) :: z
  near = given(1)
  small = given(2)
  x = [(i*near, i = 1, 8)]
  z = cmplx(near, 0, KIND)
  print '(3l2, 1x, i0)', (near*near) - (2*near - 1) == 0, (near + small) - near == 0, (z + small) - z == 0, &
    nint(sum((2*x) + x))
end program
