! What a program says when its data or its device is not there, and what FORTILE_INFO shows.
! RUN: cp %s m.f90 && %fortile -fopenmp --offload-arch=cpu m.f90
! RUN: env FORTILE_INFO=1 ./a.out fine 2>&1 | FileCheck %s --check-prefix=INFO
! RUN: not ./a.out present 2>&1 | FileCheck %s --check-prefix=PRESENT
! RUN: not ./a.out overlap 2>&1 | FileCheck %s --check-prefix=OVERLAP
! RUN: not ./a.out memory 2>&1 | FileCheck %s --check-prefix=MEMORY
! RUN: not --crash ./a.out reshape 2>&1 | FileCheck %s --check-prefix=RESHAPE
! RUN: env OMP_TARGET_OFFLOAD=disabled ./a.out fine | FileCheck %s --check-prefix=HOST
! RUN: env OMP_DEFAULT_DEVICE=1 ./a.out fine | FileCheck %s --check-prefix=HOST
! RUN: not env OMP_DEFAULT_DEVICE=2 OMP_TARGET_OFFLOAD=MANDATORY ./a.out fine 2>&1 | FileCheck %s --check-prefix=NUMBER
! RUN: not env FORTILE_DEVICE=cuda ./a.out fine 2>&1 | FileCheck %s --check-prefix=NONE
! RUN: not env FORTILE_DEVICE=gpu ./a.out fine 2>&1 | FileCheck %s --check-prefix=TYPO
!
! HOST: on the host T
! NUMBER: error: there is no device 2: the host is number 1
! NONE: error: offload is mandatory, but there is no device
! NONE-NEXT: cuda: m.f90 was compiled without --offload-arch=sm_NN
! TYPO: FORTILE_DEVICE: error: 'gpu' is not one of cuda, opencl, cpu
program messages
  use omp_lib
  use iso_c_binding
  real(8), target :: a(100)
  real(8), pointer :: vast(:)
  real, allocatable :: b(:)
  logical :: on_host
  character(8) :: what
  call get_command_argument(1, what)
  select case (what)
  case ('fine')
    !$omp target map(to: a(11:20)) map(from: on_host)
    on_host = omp_is_initial_device()
    !$omp end target
    print *, 'on the host', on_host
    ! INFO: m.f90:[[@LINE-4]]: copy 'a' to the CPU device, 80 bytes
    ! INFO-NEXT: m.f90:[[@LINE-5]]: launch on the CPU device
    ! INFO-NEXT: m.f90:[[@LINE-6]]: finished in {{[0-9.]+}} s
    ! INFO-NEXT: m.f90:[[@LINE-7]]: copy 'on_host' from the CPU device, 4 bytes
    ! INFO-NEXT: on the host F
  case ('present')
    ! PRESENT: m.f90:[[@LINE+1]]: error: 'a' must be present on the CPU device, but is not
    !$omp target update to(present: a)
  case ('overlap')
    ! OVERLAP: m.f90:[[@LINE+2]]: error: the 800 bytes of 'a' are only partly inside the 400 bytes that m.f90:[[@LINE+1]] mapped for 'a'
    !$omp target enter data map(to: a(:50))
    !$omp target enter data map(to: a)
  case ('memory')
    call c_f_pointer(c_loc(a), vast, [2_8**55])
    ! MEMORY: m.f90:[[@LINE+1]]: error: the CPU device has no room for the 288230376151711744 bytes of 'vast'
    !$omp target enter data map(alloc: vast)
  case ('reshape')
    b = [1.]
    !$omp target
    ! RESHAPE: m.f90:[[@LINE+1]]{{.*}} this would reallocate a mapped variable on the device
    b = [1., 2.]
    !$omp end target
  end select
end program
