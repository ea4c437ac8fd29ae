! RUN: %fortile -fopenmp -fdebug-dump-parse-tree -fsyntax-only %s | FileCheck %s
! CHECK: leaves: [
! CHECK-NEXT: Parallel,
! CHECK-NEXT: Do,
! CHECK-NEXT: Simd,
! CHECK: kind: Reduction,
! CHECK: "total",
! CHECK: details: Reduction(
! CHECK-NEXT: Operator(
! CHECK-NEXT: Add,
! CHECK: kind: Schedule,
! CHECK: kind: Dynamic,
! CHECK: chunk: Some(
! CHECK: Multiply,
subroutine example(total, n)
  !$omp parallel do simd reduction(+: total), &
  !$omp& schedule(dynamic, 2 * n)
  do i = 1, n
    total = total + i
  end do
end subroutine
