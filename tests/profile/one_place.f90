! Two nests that come from one macro have one place in the source, and each is still timed and described alone.
! RUN: %fortile -cpp -O2 -fprofile-loops -fsave-optimization-record -fdebug-dump-hir -c %s | FileCheck %s
! CHECK: call @fortile_nest_begin
! CHECK: call @first_
! CHECK: call @fortile_nest_end
! CHECK: call @between_
! CHECK: call @fortile_nest_begin
! CHECK: call @last_
! CHECK: call @fortile_nest_end
! RUN: FileCheck %s --check-prefix=RECORD < one_place.opt.json
! RECORD: "loopnest_index": 0
! RECORD: "loopnest_index": 1
#define BOTH do i = 1, n; call first; end do; call between; do i = 1, n; call last; end do
subroutine both(n)
  BOTH
end subroutine
