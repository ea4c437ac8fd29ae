! The ops that drive the host, and the dialects that device code passes through.
! RUN: %fortile -fopenmp --offload-arch=cpu -emit-mlir %s -o - | mlir-opt | FileCheck %s --check-prefix=HOST
! RUN: %fortile -fopenmp --offload-arch=sm_80 --offload-device-only -emit-mlir %s -o - | mlir-opt | FileCheck %s --check-prefix=GPU
! RUN: %fortile -fopenmp --offload-arch=sm_90,sm_80 --offload-device-only -emit-llvm %s -o - | FileCheck %s --check-prefix=NVVM
! RUN: %fortile -fopenmp --offload-arch=sm_90,sm_80 --offload-device-only -S %s -o - | FileCheck %s --check-prefix=PTX
! RUN: %fortile -fopenmp --offload-arch=spirv64 --offload-device-only -emit-mlir %s -o - | mlir-opt | FileCheck %s --check-prefix=SPIRV
! HOST-DAG: omp.map.info {{.*}} map_clauses(always, tofrom) capture(ByRef) bounds({{.*}}) {{.*}}name = "x"
! HOST-DAG: omp.map.info {{.*}} map_clauses(literal) capture(ByCopy) {{.*}}name = "n"
! HOST: omp.target
! HOST: fortile.region = @fortile0_scale__line[[@LINE+11]].region
! GPU: gpu.module
! GPU: gpu.thread_id
! NVVM: define ptx_kernel void @fortile0_scale__line
! NVVM: @llvm.nvvm.read.ptx.sreg.tid.x
! PTX: .target sm_80
! SPIRV: spirv.module Physical64 OpenCL
! SPIRV: spirv.CL.exp
! SPIRV: spirv.EntryPoint "Kernel"
subroutine scale(x, n)
  real(8) :: x(n)
  !$omp target teams distribute parallel do map(always, tofrom: x)
  do i = 1, n
    x(i) = exp(x(i))
  end do
end subroutine
