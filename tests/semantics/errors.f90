! RUN: not %fortile -fsyntax-only %s 2>&1 | FileCheck %s
subroutine several()
  implicit none
  real :: pressure(3), grid(3, 3)
  ! CHECK: error: {{.*}}'presure'
  ! CHECK-NEXT: errors.f90:[[#@LINE+2]]:3
  ! CHECK: did you mean 'pressure'?
  presure = 1
  ! CHECK: error: {{.*}}rank
  ! CHECK-NEXT: errors.f90:[[#@LINE+1]]:
  pressure = grid
  ! CHECK: error: {{.*}}character
  ! CHECK-NEXT: errors.f90:[[#@LINE+1]]:
  pressure(1) = 'text'
end subroutine
