! RUN: %fortile -fopenmp -E %s | FileCheck %s -DDATE=202111
! RUN: %fortile -fopenmp -fopenmp-version=45 -E %s | FileCheck %s -DDATE=201511
! RUN: %fortile -fopenmp -fopenmp-version=51 -fsyntax-only %s
! RUN: not %fortile -fopenmp -fopenmp-version=50 -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=OLD
! CHECK: {{^}}print *, [[DATE]]
print *, _OPENMP
! OLD: error: 'masked' needs OpenMP 5.1
! OLD: pass -fopenmp-version=51 or later
!$omp masked
!$omp end masked
end
