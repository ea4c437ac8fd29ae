! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
! RUN: %fortile -fopenmp -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
subroutine example(a)
  integer :: a(3)
  ! CHECK: omp.task depend(taskdependin -> %{{.*}} : !llvm.ptr, taskdependout -> %{{.*}} : !llvm.ptr, taskdependmutexinoutset ->
  ! LLVM: call i32 @__kmpc_omp_task_with_deps({{[^,]*}}, {{[^,]*}}, {{[^,]*}}, i32 3,
  !$omp task depend(in: a(1)) depend(out: a(2)) depend(mutexinoutset: a(3))
  call work()
  !$omp end task
  ! CHECK: omp.taskwait depend(taskdependinout ->
  ! LLVM: call void @__kmpc_omp_wait_deps(
  !$omp taskwait depend(inout: a(2))
end subroutine
