! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example()
  use omp_lib
  integer(omp_event_handle_kind) :: event
  ! CHECK: omp.task {{.*}}detach(%{{.*}} : !llvm.ptr)
  ! Among libomp's flags, 1 is tied and 64 is detachable.
  ! LLVM: %[[TASK:.*]] = call ptr @fortile.task.allocate({{[^,]*}}, {{[^,]*}}, i32 65,
  ! LLVM: call ptr @__kmpc_task_allow_completion_event({{.*}}, ptr %[[TASK]])
  !$omp task detach(event)
  call work()
  !$omp end task
end subroutine
