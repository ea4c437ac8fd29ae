! What a device cannot do is an error at the place that asks for it.
! RUN: not %fortile -fopenmp --offload-arch=cpu -DREGION -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=REGION
! RUN: not %fortile -fopenmp --offload-arch=cpu -DSTATIC -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=STATIC
! RUN: not %fortile -fopenmp --offload-arch=sm_80 -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=GPU
! RUN: %fortile -fopenmp --offload-arch=cpu -c %s
! RUN: not %fortile -fopenmp --offload-arch=gfx90a %s 2>&1 | FileCheck %s --check-prefix=NAME
! RUN: not %fortile --offload-arch=cpu %s 2>&1 | FileCheck %s --check-prefix=OPENMP
! RUN: not %fortile -fopenmp --offload-arch=sm_80,spirv64 --offload-device-only -S %s 2>&1 | FileCheck %s --check-prefix=ONLY
! NAME: 'gfx90a' for '--offload-arch <LIST>': the devices are cpu, spirv64, sm_70
! OPENMP: -fopenmp
! ONLY: --offload-device-only needs -S, -emit-llvm or -emit-mlir, and one of sm_NN and spirv64
module code
  integer :: undeclared
contains
  recursive subroutine descend(n)
    if (n > 0) call descend(n - 1)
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
    ! GPU: not supported: input or output other than formatted writes to a unit on a GPU
    ! GPU-NEXT: refusals.F90:[[@LINE+1]]:
    read *, z
    ! GPU: not supported: handling errors of input and output on a GPU
    write (*, *, iostat=i) z
    ! GPU: not supported: 'bessel_j0' on a GPU
    z = bessel_j0(real(z))
    ! GPU: not supported: 'random_number' on a GPU
    call random_number(x)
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
