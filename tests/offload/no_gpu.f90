! A program starts where no GPU library is, and runs on the next best thing.
! RUN: %fortile -fopenmp --offload-arch=sm_80,spirv64 %s -o gpus
! RUN: %fortile -fopenmp --offload-arch=sm_80 --offload-arch=spirv64,cpu %s -o all
! RUN: %fortile -fopenmp %s -o none
! RUN: mkdir vendors
! RUN: export OCL_ICD_VENDORS=vendors
! RUN: export CUDA_VISIBLE_DEVICES=-1
! RUN: ./gpus | FileCheck %s --check-prefix=HOST
! RUN: ./none | FileCheck %s --check-prefix=HOST
! RUN: ./all | FileCheck %s --check-prefix=CPU
! RUN: not env OMP_TARGET_OFFLOAD=mandatory ./gpus 2>&1 | FileCheck %s --check-prefix=MANDATORY
! HOST: devices 0 T
! CPU: devices 1 F
! MANDATORY: no_gpu.f90:[[@LINE+6]]: error: offload is mandatory, but there is no device
! MANDATORY-DAG: cuda:
! MANDATORY-DAG: opencl:
program no_gpu
  use omp_lib
  logical :: on_host
  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  print *, 'devices', omp_get_num_devices(), on_host
end program
