! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a, b)
  integer :: a(100), b
  ! CHECK: llvm.mlir.constant(39 : i64)
  ! CHECK: %[[BYTES:.*]] = llvm.mlir.constant(40 : i64)
  ! CHECK: %[[BOUNDS:.*]] = omp.map.bounds {{.*}} extent(%[[BYTES]] : i64)
  ! CHECK: %[[A:.*]] = omp.map.info {{.*}} map_clauses(always, to) {{.*}} bounds(%[[BOUNDS]]) {{.*}} {name = "a"}
  ! CHECK: %[[B:.*]] = omp.map.info {{.*}} map_clauses(from) {{.*}} {name = "b"}
  ! CHECK: omp.target map_entries(%[[A]] -> %{{[^,]*}}, %[[B]] ->
  !$omp target map(always, to: a(11:20)) map(from: b)
  b = a(11)
  !$omp end target
  ! CHECK: %[[A:.*]] = omp.map.info {{.*}} map_clauses(storage)
  ! CHECK: omp.target_enter_data map_entries(%[[A]] :
  !$omp target enter data map(alloc: a)
  ! CHECK: %[[A:.*]] = omp.map.info {{.*}} map_clauses(delete)
  ! CHECK: omp.target_exit_data map_entries(%[[A]] :
  !$omp target exit data map(delete: a)
end subroutine
