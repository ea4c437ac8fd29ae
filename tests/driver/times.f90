! Each stage and pass that runs has a line on standard error, in the order of the pipeline.
! RUN: %fortile -ftime-report -O2 -fopenmp --offload-arch=cpu,spirv64 -fprofile-loops %s 2>times
! RUN: FileCheck %s < times
! CHECK: time for {{.*}}times.f90:
! CHECK-NEXT: {{^ +[0-9]+\.[0-9]+ s +[0-9]+\.[0-9]%}} prescan
! CHECK-NEXT: % parse
! CHECK: % types
! CHECK: % check
! CHECK: % summaries
! CHECK-NEXT: % races
! CHECK-NEXT: % find nests
! CHECK-NEXT: % scalarise
! CHECK: % survey nests
! CHECK-NEXT: % offload
! CHECK: % generate SPIR-V
! CHECK-NEXT: % embed device code
! CHECK-NEXT: % optimise loops
! CHECK-NEXT: % record nests
! CHECK-NEXT: % instrument nests
! CHECK: % emit MLIR
! CHECK: % translate to LLVM IR
! CHECK-NEXT: % optimise LLVM IR
! CHECK-NEXT: % generate code
! CHECK-NEXT: % join objects
! CHECK-NEXT: 100.0% total
! CHECK-NEXT: time for linking:
! CHECK: % link

! A stage that does not run has none, and nothing is said unless it is asked for.
! RUN: %fortile -ftime-report -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=CHECKED --implicit-check-not=LLVM \
! RUN:   --implicit-check-not=races --implicit-check-not=loops
! CHECKED: % check
! RUN: %fortile -fsyntax-only %s 2>&1 | count 0
program times
  real :: a(100)
  integer :: i
  !$omp target teams distribute parallel do
  do i = 1, 100
    a(i) = i
  end do
  print *, a(7)
end program
