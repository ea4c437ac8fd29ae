! A module file that version 0.1.0 wrote is read whole.
! RUN: cp %S/Inputs/released_grid.txt grid.mod && %fortile -fsyntax-only -fdebug-dump-symbols %s | FileCheck %s
! CHECK:      dp: grid::dp integer(4) = 8_4
! CHECK-NEXT: field: grid::field type of 80 bytes (values real(8) (1_8:,1_8:) allocatable,halo integer(4) = 1_4)
! CHECK-NEXT: on_device: grid::on_device linked as _QMgridPon_device procedure(a real(8) (1_8:,1_8:) in dummy)
! CHECK-NEXT: total: grid::total generic(grid::total_of_field {{.*}}procedure(f type(field) in dummy) result(s real(8) result))
use grid
end
