! What a device cannot do is an error at the place that asks for it.
! RUN: not %fortile -fopenmp --offload-arch=cpu -DREGION -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=REGION
! RUN: not %fortile -fopenmp --offload-arch=cpu -DSTATIC -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=STATIC
! RUN: not %fortile -fopenmp --offload-arch=sm_80 -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=GPU
! RUN: not %fortile -fopenmp --offload-arch=spirv64 -DSHARED -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=SHARED
! RUN: %fortile -fopenmp --offload-arch=cpu -c %s
! RUN: not %fortile -fopenmp --offload-arch=gfx90a %s 2>&1 | FileCheck %s --check-prefix=NAME
! RUN: not %fortile --offload-arch=cpu %s 2>&1 | FileCheck %s --check-prefix=OPENMP
! RUN: not %fortile -fopenmp --offload-arch=sm_80,spirv64 --offload-device-only -S %s 2>&1 | FileCheck %s --check-prefix=ONLY
! NAME: 'gfx90a' for '--offload-arch <LIST>': the devices are cpu, spirv64, sm_70
! OPENMP: -fopenmp
! ONLY: --offload-device-only needs -S, -emit-llvm or -emit-mlir, and one of sm_NN and spirv64
module code
#ifdef SHARED
  ! SHARED: not supported: 'unified_shared_memory' on a GPU
  !$omp requires unified_shared_memory
#endif
  integer :: undeclared
contains
  ! GPU: not supported: the recursive 'descend' on a GPU
  ! GPU-NEXT: refusals.F90:[[@LINE+1]]:
  recursive subroutine descend(n)
    if (n > 0) call descend(n - 1)
    ! GPU: not supported: a barrier in a procedure, outside its own 'parallel', on a GPU
    ! GPU-NEXT: refusals.F90:[[@LINE+1]]:
    !$omp barrier
#ifdef STATIC
    ! STATIC: error: a device runs this, but does not have 'undeclared'
    ! STATIC-NEXT: refusals.F90:[[@LINE+2]]:
    ! STATIC: !$omp declare target(undeclared)
    undeclared = 1
#endif
  end subroutine

  subroutine region(z, callback)
    use omp_lib
    complex :: z
    !$omp target
    call descend(3)
    ! GPU: not supported: input and output on a GPU
    ! GPU-NEXT: refusals.F90:[[@LINE+1]]:
    print *, z
    ! GPU: not supported: complex 'sqrt' on a GPU
    z = sqrt(z)
    ! GPU: not supported: calling 'omp_get_wtime' on a GPU
    z = omp_get_wtime()
#ifdef REGION
    ! REGION-DAG: not supported: calling the host's procedure through 'callback' on a device
    call callback()
    ! REGION-DAG: not supported: calling 'inner', which uses its host's variables, on a device
    call inner()
#endif
    !$omp end target
  contains
    subroutine inner()
      z = 0
    end subroutine
  end subroutine
end module
