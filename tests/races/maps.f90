! RUN: %fortile -fopenmp -fsyntax-only -fdiagnostics-format=short %s 2>&1 | FileCheck %s --implicit-check-not=warning
subroutine forgetful(total)
  real :: input(9), output(9), early(9)
  input = 1
  !$omp target map(alloc: input) map(to: output)
  ! CHECK: [[@LINE+1]]:12: warning: the device reads 'input', which only the host has set; map it with 'to'
  output = input
  !$omp end target
  ! CHECK: [[@LINE+1]]:15: warning: the host reads 'output', which only the device has set; map it with 'from'
  total = sum(output)
  !$omp target data map(from: early)
  !$omp target
  early = 2
  !$omp end target
  ! CHECK: [[@LINE+1]]:11: warning: the host reads 'early', {{.*}}; copy it with 'target update from(early)'
  total = early(1)
  !$omp end target data
end subroutine

subroutine careful(total, given)
  real :: input(9), output(9), scratch(9), given(9)
  !$omp target enter data map(alloc: input, output, scratch)
  input = 1
  !$omp target update to(input)
  !$omp target map(alloc: given)
  scratch = input + given
  output = scratch
  !$omp end target
  !$omp target exit data map(from: output) map(delete: input, scratch)
  total = sum(output)
end subroutine
