! RUN: %fortile -O2 -march=x86-64-v3 -S %s -o - | FileCheck %s
! RUN: %fortile -O2 -fopenmp --offload-arch=sm_80 --offload-device-only -S %s -o - | FileCheck %s --check-prefix=PTX
! RUN: %fortile -Ofast -S %s -o - | FileCheck %s --check-prefix=FAST

! CHECK-LABEL: {{^}}rounded_:
! CHECK-NOT: vfmadd
! CHECK: vmulpd {{.*}}ymm
! CHECK-NOT: vfmadd
! PTX-LABEL: rounded_
! PTX-NOT: fma.rn
! PTX: mul.rn.f64
subroutine rounded(x, y, n)
  !$omp declare target
  real(8) :: x(n), y(n)
  x = (x*y) + y
end subroutine

! CHECK-LABEL: {{^}}fused_:
! CHECK: vfmadd{{.*}}ymm
! PTX: fma.rn.f64
subroutine fused(x, y, n)
  !$omp declare target
  real(8) :: x(n), y(n)
  x = (x*y + y)/3
end subroutine

! FAST-LABEL: {{^}}lost_part_:
! FAST: addsd
! FAST: subsd
real(8) function lost_part(large, small)
  real(8) :: large, small
  lost_part = (large + small) - large
end function
