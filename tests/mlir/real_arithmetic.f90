! RUN: %fortile -O2 -march=x86-64-v3 -emit-llvm %s -o - | FileCheck %s --implicit-check-not=vector.reduce.fadd
! RUN: %fortile -Ofast -march=x86-64-v3 -emit-llvm %s -o - | FileCheck %s --check-prefix=FAST
! RUN: %fortile -O2 -march=x86-64-v3 -fno-vector-math -emit-llvm %s -o - | FileCheck %s --check-prefix=SCALAR --implicit-check-not=fortile.exp
! CHECK: call {{.*}} @fortile.exp.v4f64
! FAST: call {{.*}} @_ZGVdN4v_exp
! SCALAR: @exponentials_
subroutine exponentials(a, n)
  real(8) :: a(n)
  a = exp(a)
end subroutine

! FAST: vector.reduce.fadd
real(8) function total(a, n)
  real(8) :: a(n)
  total = 0
  do i = 1, n
    total = total + a(i)
  end do
end function
