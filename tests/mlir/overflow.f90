! RUN: %fortile -emit-llvm %s -o - | FileCheck %s
! Counters and subscripts are known not to overflow, and the program's own arithmetic wraps.
! CHECK: trunc nsw i64
! CHECK: mul i32 %{{.*}}, 69069
! CHECK: mul nsw i64
! CHECK: getelementptr nusw i8
! CHECK: add nsw i64
subroutine scramble(a, n, seed)
  integer :: a(*), seed
  do i = 1, n
    seed = seed * 69069
    a(i) = seed
  end do
end subroutine
