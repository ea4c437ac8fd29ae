! A directive turns the preprocessor on, from the top of the file, unless a flag forbids it.
! RUN: %fortile -DSIZE=3 %s && ./a.out | FileCheck %s
! CHECK: 3
! CHECK-NEXT: given
! RUN: not %fortile -nocpp %s 2>&1 | FileCheck %s --check-prefix=FORBIDDEN
! RUN: not %fortile -x f95 %s 2>&1 | FileCheck %s --check-prefix=FORBIDDEN
! FORBIDDEN: preprocessor directive in a file that is not preprocessed
! RUN: printf '# 1 "a.F90"\nSIZE = 2\nprint *, SIZE\nend\n' > marked.f90
! RUN: %fortile -DSIZE=3 marked.f90 && ./a.out | grep -F 2.
print *, SIZE
#ifdef SIZE
print *, 'given'
#else
print *, 'missing'
#endif
end
