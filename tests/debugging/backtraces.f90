! RUN: %fortile -g -O2 -ffpe-trap=zero %s
! RUN: not ./a.out stop 2>&1 | FileCheck %s --check-prefixes=STOP,CHECK
! RUN: not --crash ./a.out crash 2>&1 | FileCheck %s --check-prefixes=CRASH,CHECK
! RUN: not --crash ./a.out divide 2>&1 | FileCheck %s --check-prefixes=TRAP,CHECK
! RUN: ./a.out guarded 2>&1 | FileCheck %s --check-prefix=GUARDED --implicit-check-not=backtraces.f90
! RUN: %fortile -g -fno-backtrace %s && not ./a.out stop 2>&1 | not grep backtraces.f90
subroutine misbehave(what, x, n)
  character(*) :: what
  real :: x(n)
  integer, pointer, volatile :: nowhere
  nowhere => null()
  ! STOP: stops with an error
  ! STOP-NEXT: backtraces.f90:[[@LINE+1]]:{{.*}} in misbehave
  if (what == 'stop') error stop 3
  ! CRASH: an invalid access to memory
  ! CRASH-NEXT: backtraces.f90:[[@LINE+1]]:{{.*}} in misbehave
  if (what == 'crash') nowhere = 1
  ! TRAP: an arithmetic exception
  ! TRAP-NEXT: backtraces.f90:[[@LINE+1]]:{{.*}} in misbehave
  if (what == 'divide') x = 1/x
  where (x /= 0) x = 1/x
end subroutine

program caller
  character(8) :: what
  real :: x(64)
  call get_command_argument(1, what)
  x = [(mod(i, 2)*command_argument_count(), i=1, 64)]
  ! CHECK-NEXT: backtraces.f90:[[@LINE+1]]:{{.*}} in caller
  call misbehave(what, x, 64)
  ! GUARDED: 32.
  print *, sum(x)
end program
