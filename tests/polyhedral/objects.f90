! A nest over the fields of an object is optimised, and a binding whose type is known costs no call.
! RUN: %fortile -O3 -Rpass=polyhedral -emit-llvm %s -o code.ll 2>&1 | FileCheck %s
! RUN: not grep 'call [^@]*%%[0-9a-z]*(\|call .*@_QM' code.ll
module grids
  type grid
    real(8), allocatable :: old(:, :), new(:, :)
  contains
    procedure :: smooth, corner
    procedure, non_overridable :: weight
  end type
contains
  subroutine smooth(self)
    class(grid), intent(inout) :: self
    ! CHECK: remark: 'i' made the innermost loop
    ! CHECK-NEXT: objects.f90:[[@LINE+1]]:
    do i = 2, size(self%old, 1) - 1
      do j = 1, size(self%old, 2)
        self%new(i, j) = self%old(i - 1, j) + self%old(i + 1, j)
      end do
    end do
  end subroutine

  real(8) function corner(self)
    class(grid), intent(in) :: self
    corner = self%weight() * self%old(1, 1)
  end function

  real(8) function weight(self)
    class(grid), intent(in) :: self
    weight = 0.25d0
  end function

  real(8) function doubled(fixed)
    type(grid), intent(in) :: fixed
    doubled = 2 * fixed%corner()
  end function
end module
