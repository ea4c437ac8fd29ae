! RUN: %fortile -fdebug-dump-hir -fsyntax-only %s | FileCheck %s
subroutine words()
  integer :: if, do, end, then
  ! CHECK: do{{[.0-9]+}} = 2
  do = 2
  ! CHECK: end{{[.0-9]+}} = 3
  end = 3
  ! CHECK: do if{{[.0-9]+}} = 1,
  do if = 1, end
    ! CHECK: then{{[.0-9]+}} = 4
    if (if == do) then = 4
  end do
end subroutine
