; libomp discards a cancelled task without running it, and so without freeing what it owns. It does call a task's
; destructor. So while cancellation is on, each task gets one that runs it after all, with a flag set that makes it
; go straight to its end.

; The fields are the shared variables, the routine, a part's number, the destructor and the priority. Ours is the last:
; the task's own routine, until it has started.
%fortile.task = type { ptr, ptr, i32, ptr, ptr, ptr }

@fortile.task.discarding = internal thread_local global i1 false

declare i32 @omp_get_cancellation()
declare ptr @__kmpc_omp_task_alloc(ptr, i32, i32, i64, i64, ptr)
declare void @__kmpc_omp_task_begin_if0(ptr, i32, ptr)

define i1 @fortile.task.is_discarded() nounwind {
  %is_discarded = load i1, ptr @fortile.task.discarding
  store i1 false, ptr @fortile.task.discarding
  ret i1 %is_discarded
}

define private ptr @take_routine(ptr %task) nounwind {
  %field = getelementptr %fortile.task, ptr %task, i32 0, i32 5
  %routine = load ptr, ptr %field
  store ptr null, ptr %field
  ret ptr %routine
}

define private i32 @start(i32 %thread, ptr %task) nounwind {
  %routine = call ptr @take_routine(ptr %task)
  call void %routine(i32 %thread, ptr %task)
  ret i32 0
}

define private i32 @destroy(i32 %thread, ptr %task) nounwind {
  %routine = call ptr @take_routine(ptr %task)
  %has_run = icmp eq ptr %routine, null
  br i1 %has_run, label %done, label %discarded
discarded:
  store i1 true, ptr @fortile.task.discarding
  call void %routine(i32 %thread, ptr %task)
  store i1 false, ptr @fortile.task.discarding
  br label %done
done:
  ret i32 0
}

define ptr @fortile.task.allocate(ptr %place, i32 %thread, i32 %flags, i64 %size, i64 %shared, ptr %routine) nounwind {
  %cancellation = call i32 @omp_get_cancellation()
  %is_on = icmp ne i32 %cancellation, 0
  ; 8 says that there is a destructor.
  %added = select i1 %is_on, i32 8, i32 0
  %all_flags = or i32 %flags, %added
  %entry = select i1 %is_on, ptr @start, ptr %routine
  %task = call ptr @__kmpc_omp_task_alloc(ptr %place, i32 %thread, i32 %all_flags, i64 48, i64 %shared, ptr %entry)
  %destructor = getelementptr %fortile.task, ptr %task, i32 0, i32 3
  store ptr @destroy, ptr %destructor
  %own = getelementptr %fortile.task, ptr %task, i32 0, i32 5
  store ptr %routine, ptr %own
  ret ptr %task
}

; The caller goes on to run the task itself.
define void @fortile.task.begin_undeferred(ptr %place, i32 %thread, ptr %task) nounwind {
  call ptr @take_routine(ptr %task)
  call void @__kmpc_omp_task_begin_if0(ptr %place, i32 %thread, ptr %task)
  ret void
}
