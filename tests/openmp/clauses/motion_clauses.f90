! RUN: %fortile -fopenmp -emit-mlir %s -o - | mlir-opt | FileCheck %s
subroutine example(a, b)
  integer :: a(100), b
  ! CHECK: %[[A:.*]] = omp.map.info {{.*}} map_clauses(to) {{.*}} {name = "a"}
  ! CHECK: %[[B:.*]] = omp.map.info {{.*}} map_clauses(present, from) {{.*}} {name = "b"}
  ! CHECK: omp.target_update map_entries(%[[A]], %[[B]] :
  !$omp target update to(a) from(present: b)
end subroutine
