! RUN: %fortile -fsyntax-only %s && FileCheck %s < grid.mod
! CHECK: !mod$ v1 sum:{{[0-9a-f]+}}
! CHECK-NEXT: module grid
module grid
  ! CHECK: parameter{{.*}}cells{{ ?= ?}}12_4
  integer, parameter :: cells = 3 * 4
  ! CHECK: real(8){{.*}}allocatable{{.*}}field(:,{{ ?}}:)
  real(8), allocatable :: field(:, :)
contains
  ! CHECK: subroutine clear(value)
  ! CHECK-NOT: field
  subroutine clear(value)
    real(8), intent(in) :: value
    field = value
  end subroutine
end module
